//! Faulty meshes, and singular and projective transforms, give the surfaces that pbrt's rays find.

use std::sync::Arc;

use glam::Vec3;
use lucerna_content::*;

use crate::support::*;

const PLY_SHAPE: &str = r#"Shape "plymesh" "string filename" "mesh.ply""#;

fn area(scene: &Scene) -> f32 {
    areas(mesh(object(scene))).map(Vec3::length).sum()
}

#[test]
fn attributes_and_indices_of_the_wrong_number_are_dropped() {
    for load in [v3, v4] {
        for (parameter, warning) in [
            (r#""normal N" [1 0 0]"#, "1 normals for 3 vertices"),
            (r#""point2 uv" [1 0]"#, "1 texture coordinates for 3 vertices"),
            (r#""integer indices" [0 1 2 0]"#, "a multiple of 3"),
        ] {
            let scene = load(&format!("{TRIANGLE} {parameter}"));
            let mesh = mesh(object(&scene));
            assert_warned(&scene, 2, warning);
            assert_eq!((mesh.triangles.len(), mesh.normals.len(), mesh.uvs.len()), (1, 0, 0));
        }
    }
    let scene = v3(&format!(r#"{TRIANGLE} "integer indices" [0 1 3] {TRIANGLE}"#));
    assert_warned(&scene, 2, "index 3 is out of range");
    assert_eq!(objects(&scene).len(), 1);
}

#[test]
fn numbers_that_are_not_finite_spoil_only_their_own_triangles() {
    let square = r#"Shape "trianglemesh" "integer indices" [0 1 2  0 2 3] "point3 P" [0 0 0  1 0 0  1 1 0  0 1 0]"#;
    let scene = v4(&format!(r#"{square} "normal N" [1 0 0  1 0 0  1 0 0  nan 0 0] "point2 uv" [inf 0 0 0 0 0 0 0]"#));
    assert_warned(&scene, 2, "normals are NaN or infinite at vertex 3");
    let shaded = mesh(object(&scene));
    let normals: Vec<_> = shaded.triangles.iter().map(|it| it.map(|index| shaded.normals[index as usize])).collect();
    assert_eq!(normals, [[Vec3::X; 3], [Vec3::Z; 3]]);
    scene.check().unwrap();

    let scene = Folder::new().with("mesh.ply", ASCII_PLY.replace("2 0 0", "2 0 1e50")).v4(PLY_SHAPE);
    assert_warned(&scene, 2, "positions are NaN or infinite at vertex 4");
    assert_eq!((area(&scene), scene.bounds().max), (1.0, Vec3::new(1.0, 1.0, 0.0)));
}

#[test]
fn a_ply_face_with_five_corners_is_left_out() {
    let scene = Folder::new().with("mesh.ply", ASCII_PLY.replace("4 0 1 2 3", "5 0 1 4 2 3")).v3(PLY_SHAPE);
    assert_warned(&scene, 2, "neither triangles nor quads");
    assert_eq!(area(&scene), 0.5);
}

#[test]
fn a_twisted_ply_quad_is_folded_in_v3_and_curved_in_v4() {
    let folder = Folder::new().with("mesh.ply", ASCII_PLY.replace("\n1 1 0", "\n1 1 1"));
    assert_eq!(mesh(object(&folder.v3(PLY_SHAPE))).triangles.len(), 3);
    let scene = folder.v4(PLY_SHAPE);
    let (curved, size) = (mesh(object(&scene)), scene.bounds().max.length());
    let (beside, quad) = curved.triangles.split_last().unwrap();
    assert_eq!(*beside, [1, 4, 2]);
    for triangle in quad {
        let middle = triangle.iter().map(|&index| curved.positions[index as usize]).sum::<Vec3>() / 3.0;
        assert!((middle.z - middle.x * middle.y).abs() < 1e-3 * size, "{middle}");
    }
    assert!(areas(curved).all(|area| area.z > 0.0));
}

#[test]
fn a_singular_transform_flattens_a_mesh_and_hides_a_quadric_or_an_instance() {
    let tilted = r#"Shape "trianglemesh" "point3 P" [0 0 1  2 0 2  0 1 3] "integer indices" [0 1 2]"#;
    for load in [v3, v4] {
        let scene = load(&format!(
            r#"ObjectBegin "a" {TRIANGLE} ObjectEnd Scale 1 1 0 Shape "sphere" ObjectInstance "a" {tilted}"#
        ));
        assert_warned(&scene, 2, "shape's transform is singular");
        assert_warned(&scene, 2, "instance's transform is singular");
        assert_eq!((objects(&scene).len(), area(&scene), scene.bounds().max), (1, 1.0, Vec3::new(2.0, 1.0, 0.0)));
    }
    let unused = v4(r#"LightSource "point" AttributeBegin Scale 0 1 1 AttributeEnd Shape "sphere""#);
    assert_eq!((unused.warnings, unused.unsupported), (vec![], vec![]));
}

#[test]
fn a_projective_matrix_divides_points_and_leaves_directions() {
    let matrix = "Transform [0 1 0 1  -1 0 0 0  0 0 1 0  0 0 0 1]";
    let folder = Folder::new().with("sky.pfm", pfm(&[1.0]));
    let scene = folder.v3(&format!(r#"{matrix} LightSource "infinite" "string mapname" "sky.pfm" {TRIANGLE}"#));
    assert_eq!(mesh(object(&scene)).positions, [Vec3::ZERO, 0.5 * Vec3::Y, Vec3::NEG_X]);
    assert_near(light(&scene).1.x_axis, Vec3::Y);
    assert_eq!(scene.unsupported, []);
}

#[test]
fn a_file_that_is_included_twice_has_its_meshes_once() {
    let scene = Folder::new().with("part", TRIANGLE).v4(r#"Include "part" Translate 1 0 0 Include "part""#);
    assert!(Arc::ptr_eq(&objects(&scene)[0].geometry, &objects(&scene)[1].geometry));
}
