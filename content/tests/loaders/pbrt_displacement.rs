//! pbrt-v4's displaced meshes.

use glam::Vec3;
use lucerna_content::{Error, Scene};

use crate::support::*;

/// A unit square, whose coordinates are its x and y.
const SQUARE: &str = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
    property float u\nproperty float v\nelement face 2\nproperty list uchar int vertex_indices\nend_header\n\
    0 0 0 0 0\n1 0 0 1 0\n1 1 0 1 1\n0 1 0 0 1\n3 0 1 2\n3 0 2 3\n";

fn displaced(ply: &str, texture: &str, edge: f32) -> Result<Scene, Error> {
    Folder::new().with("a.ply", ply).with("a.pfm", pfm(&[0.0, 1.0])).load(format!(
        "Option \"float displacementedgescale\" 2 WorldBegin Texture \"h\" \"float\" {texture} Scale 2 2 2\n\
         Shape \"plymesh\" \"string filename\" \"a.ply\" \"texture displacement\" \"h\" \"float edgelength\" {edge}"
    ))
}

#[test]
fn a_mesh_is_refined_in_the_world_and_moved_in_its_own_space() {
    let ramp = r#""imagemap" "string filename" "a.pfm" "string wrap" "clamp" "float scale" 3"#;
    let scene = displaced(SQUARE, ramp, 0.1).unwrap();
    let sheet = mesh(object(&scene));
    for (position, normal) in sheet.positions.iter().zip(&sheet.normals) {
        assert!((position.z - 3.0 * (2.0 * position.y - 0.5).clamp(0.0, 1.0)).abs() < 1e-4, "{position}");
        if (0.4..0.6).contains(&position.y) {
            assert_near(*normal, Vec3::new(0.0, -6.0, 1.0).normalize());
        }
    }
    // Edges of 1/16 and their diagonals are the first to be shorter than 0.1.
    assert_eq!((sheet.positions.len(), sheet.triangles.len()), (17 * 17, 2 * 16 * 16));
}

#[test]
fn what_cannot_be_displaced_is_refused_or_listed() {
    let constant = r#""constant" "float value" 1"#;
    assert_refused(displaced(SQUARE, constant, 1e-9), "scene.pbrt:2", "the limit is");
    assert_refused(displaced(SQUARE, constant, 0.0), "scene.pbrt:2", "must be above 0");
    assert_refused(displaced(ASCII_PLY, constant, 1.0), "scene.pbrt:2", "needs texture coordinates");
    assert_listed(&displaced(SQUARE, r#""fbm""#, 1.0).unwrap(), "scene.pbrt:2", "drawn undisplaced");
}
