//! pbrt's shapes, and PLY files.

use std::f32::consts::{PI, SQRT_2};
use std::sync::Arc;

use glam::Vec3;
use lucerna_content::*;

use crate::support::*;

const PLY_SHAPE: &str = r#"Shape "plymesh" "string filename" "mesh.ply""#;

fn shape(description: &str) -> TriangleMesh {
    mesh(object(&v4(&format!("Shape {description}")))).clone()
}

/// The mesh of [`ASCII_PLY`], with doubles, an unused property and an unused element.
fn binary_ply(big_endian: bool) -> Vec<u8> {
    let mut bytes = format!(
        "ply\nformat binary_{}_endian 1.0\nelement vertex 5\nproperty double x\nproperty double y\nproperty double z\n\
        property uchar red\nelement edge 1\nproperty uchar a\nelement face 2\nproperty list uchar ushort vertex_index\nend_header\n",
        if big_endian { "big" } else { "little" }
    )
    .into_bytes();
    for vertex in [[0.0f64, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0], [2.0, 0.0, 0.0]] {
        bytes.extend(
            vertex.iter().flat_map(|it| if big_endian { it.to_be_bytes() } else { it.to_le_bytes() }).chain([7]),
        );
    }
    bytes.push(9);
    for face in [&[0u16, 1, 2, 3][..], &[1, 4, 2]] {
        bytes.push(face.len() as u8);
        bytes.extend(face.iter().flat_map(|it| if big_endian { it.to_be_bytes() } else { it.to_le_bytes() }));
    }
    bytes
}

#[test]
fn every_encoding_of_a_ply_file_gives_the_same_mesh() {
    let windows = format!("\u{feff}{}", ASCII_PLY.replace('\n', "\r\n"));
    let loose = ASCII_PLY.replace('\n', " \n\n\t").replace("2 0 0", "+2. .0\n0E+00");
    let latin = ASCII_PLY.replace("a test", "créé").chars().map(|letter| letter as u8).collect();
    let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        ASCII_PLY.into(),
        windows.into(),
        loose.into(),
        latin,
        wide,
        gzip(ASCII_PLY),
        binary_ply(false),
        binary_ply(true),
    ] {
        let scene = Folder::new().with("mesh.ply", bytes).v4(PLY_SHAPE);
        assert_eq!(mesh(object(&scene)).triangles, [[0, 1, 2], [0, 2, 3], [1, 4, 2]]);
        assert_eq!(scene.bounds().max, Vec3::new(2.0, 1.0, 0.0));
    }
}

#[test]
fn a_ply_mesh_follows_its_transform_and_is_read_once() {
    let scene =
        Folder::new().with("mesh.ply", ASCII_PLY).v3(&format!("{PLY_SHAPE} Translate 0 0 5 Scale 3 3 3 {PLY_SHAPE}"));
    assert_eq!(scene.bounds().max, Vec3::new(6.0, 3.0, 5.0));
    assert!(Arc::ptr_eq(&objects(&scene)[0].geometry, &objects(&scene)[1].geometry));
}

#[test]
fn partial_quadrics_stay_procedural() {
    for (description, area) in [
        (r#""sphere" "float radius" 2 "float zmin" 9 "float zmax" 0"#, 8.0 * PI),
        (r#""disk" "float innerradius" 0.5 "float phimax" 180"#, 0.375 * PI),
        (r#""cylinder" "float phimax" 90"#, PI),
    ] {
        let scene = v3(&format!("Shape {description}"));
        let Geometry::Quadric(quadric) = &*object(&scene).geometry else { panic!("{description} was tessellated") };
        assert!((quadric.area() - area).abs() < 1e-4, "{description}");
    }
}

#[test]
fn tessellated_shapes_have_their_areas_and_face_as_in_pbrt() {
    let spline = r#""nurbs" "integer nu" 3 "integer nv" 2 "integer uorder" 3 "integer vorder" 2 "float uknots" [0 0 0 1 1 1]
        "float vknots" [0 0 1 1] "float Pw" [1 0 0 1  .70711 .70711 0 .70711  0 1 0 1  1 0 1 1  .70711 .70711 .70711 .70711  0 1 1 1]"#;
    for (description, area, facing) in [
        (r#""cone""#, PI * SQRT_2, Vec3::Z),
        (r#""paraboloid""#, PI / 6.0 * (5f32.powf(1.5) - 1.0), Vec3::NEG_Z),
        (r#""hyperboloid" "point3 p1" [1 0 0] "point3 p2" [1 0 1] "float phimax" 180"#, PI, Vec3::Y),
        (r#""heightfield" "integer nu" 2 "integer nv" 2 "float Pz" [0 1 0 1]"#, SQRT_2, Vec3::new(-1.0, 0.0, 1.0)),
        (r#""bilinearmesh" "point3 P" [0 0 0  2 0 0  0 1 0  1 1 0]"#, 1.5, Vec3::Z),
        (spline, PI / 2.0, Vec3::new(1.0, 1.0, 0.0)),
    ] {
        let mesh = shape(description);
        assert!((areas(&mesh).map(Vec3::length).sum::<f32>() / area - 1.0).abs() < 3e-3, "{description}");
        assert_near(areas(&mesh).sum::<Vec3>().normalize(), facing.normalize());
        let agrees =
            |(face, triangle): (Vec3, &[u32; 3])| mesh.normals[triangle[0] as usize].dot(face.normalize()) > 0.9;
        assert!(mesh.normals.is_empty() || areas(&mesh).zip(&mesh.triangles).all(agrees), "{description}");
    }
}

#[test]
fn a_twisted_patch_is_curved() {
    let mesh = shape(r#""bilinearmesh" "point3 P" [0 0 0  1 0 0  0 1 0  1 1 1]"#);
    assert!(
        mesh.triangles.len() > 100 && mesh.positions.iter().all(|point| (point.z - point.x * point.y).abs() < 1e-6)
    );
}

#[test]
fn loop_subdivision_reaches_the_limit_surface_under_either_spelling() {
    let octahedron = r#""loopsubdiv" "point3 P" [1 0 0  -1 0 0  0 1 0  0 -1 0  0 0 1  0 0 -1]
        "integer indices" [0 2 4  2 1 4  1 3 4  3 0 4  2 0 5  1 2 5  3 1 5  0 3 5]"#;
    for (levels, triangles) in [(r#""integer levels" 0"#, 8), (r#""integer nlevels" 2"#, 128), ("", 512)] {
        let mesh = shape(&format!("{octahedron} {levels}"));
        assert_eq!(mesh.triangles.len(), triangles);
        assert_near(mesh.positions[0], [0.5, 0.0, 0.0]);
        // pbrt's normal is opposite to the winding.
        assert_near(mesh.normals[0], Vec3::NEG_X);
    }
}

#[test]
fn alpha_is_a_mask_in_v3_and_a_chance_in_v4() {
    let half = format!("{TRIANGLE} \"float alpha\" 0.5");
    assert!(object(&v3(&half)).cutout.is_none());
    assert_eq!(object(&v4(&half)).cutout.as_ref().unwrap().mode, AlphaMode::Blend);
    let cutout = object(&v3(&format!("{TRIANGLE} \"float shadowalpha\" 0"))).cutout.clone().unwrap();
    assert_eq!((cutout.alpha.constant(), cutout.shadow_alpha.unwrap().constant()), (Some(Vec3::ONE), Some(Vec3::ZERO)));
}

#[test]
fn empty_shapes_are_dropped_and_zero_normals_repaired() {
    assert!(
        objects(&v4(r#"Shape "sphere" "float radius" 0 Shape "trianglemesh" "point3 P" [] "integer indices" []"#))
            .is_empty()
    );
    let scene = v4(&format!("{TRIANGLE} \"normal N\" [0 0 0  0 0 0  3 0 0]"));
    assert_eq!(mesh(object(&scene)).normals, [Vec3::Z, Vec3::Z, Vec3::X]);
}
