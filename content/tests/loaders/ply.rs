//! PLY files by themselves.

use glam::{Vec2, Vec3};
use lucerna_content::*;

use crate::support::*;

const XYZ: &str = "property float x\nproperty float y\nproperty float z\n";
const RGB: &str = "property uchar red\nproperty uchar green\nproperty uchar blue\n";

fn model(bytes: impl AsRef<[u8]>) -> Result<Scene, Error> {
    load(Folder::new().with("a.png", png(&[[0, 0, 255, 255]])).write("a.ply", bytes))
}

#[test]
fn polygons_keep_their_outline_and_corners_their_place_in_the_image() {
    let scene = model(PLY).unwrap();
    let mesh = mesh(object(&scene));
    assert!(areas(mesh).all(|area| area.z >= 0.0));
    assert_near(areas(mesh).sum::<Vec3>(), [0.0, 0.0, 4.0]);
    assert_eq!(mesh.uvs.last(), Some(&Vec2::new(0.5, 0.75)));
    assert_near(color(&object(&scene).material), Vec3::Z);
    assert_listed(&model(PLY.replace("a.png", "b.png")).unwrap(), "a.ply:3", "the missing image");
}

#[test]
fn vertices_and_faces_have_colours() {
    let scene = model(PLY.replace("TextureFile", "")).unwrap();
    assert_near(mesh(object(&scene)).colors[10].truncate(), [0.0, 0.216, 0.0]);
    assert!(matches!(&standard_of(object(&scene)).base_color, Texture::Node(_)));
    let faces = format!("element face 1\nproperty list uchar int vertex_index\n{RGB}property uchar alpha\n");
    let text = format!(
        "ply\nformat ascii 1.0\nelement vertex 3\n{XYZ}{faces}end_header\n0 0 0 1 0 0 0 1 0\n3 0 1 2 255 0 0 51"
    );
    let scene = model(text).unwrap();
    assert_eq!(mesh(object(&scene)).colors, [Vec3::X.extend(0.2); 3]);
    assert!(object(&scene).cutout.is_some());
}

#[test]
fn a_file_with_no_faces_is_points_or_lines() {
    let header = format!("ply\r\nformat binary_little_endian 1.0\r\nelement vertex 2\r\n{XYZ}{RGB}");
    let points = [&[0; 12][..], &[255, 0, 0], bytemuck::cast_slice(&[1f32; 3]), &[0, 0, 255]].concat();
    let scene = model([header.as_bytes(), b"end_header\n", &points].concat()).unwrap();
    let cloud = mesh(object(&scene));
    assert_eq!((cloud.stroke, cloud.colors[4].truncate()), (Some(Stroke::Points), Vec3::Z));
    assert!(areas(cloud).all(|area| area.length() > 0.0));
    assert!(matches!(object(&scene).material.kind, MaterialKind::Unlit { .. }));
    let edges = b"element edge 1\nproperty uchar vertex1\nproperty uchar vertex2\nend_header\n";
    let scene = model([header.as_bytes(), edges, &points, &[0, 1]].concat()).unwrap();
    assert_eq!(mesh(object(&scene)).stroke, Some(Stroke::Lines));
}

#[test]
fn faults_are_placed_and_splats_are_listed() {
    assert_refused(model(PLY.replace("2 2 0", "2 x 0")), "a.ply", "line 17: \"x\" is not a number");
    assert_refused(model(PLY.replace("3 0 1 3", "3 0 1 5")), "a.ply", "index 5 is out of range");
    let splats = PLY.replace("uchar red", "float f_dc_0").replace("uchar green", "float f_dc_1");
    assert_listed(&model(splats.replace("uchar blue", "float f_dc_2")).unwrap(), "a.ply", "Gaussian splats");
}
