//! glTF's points and lines become solids that are one pixel wide.

use glam::{UVec2, Vec3};
use serde_json::json;

use crate::support::asset::Asset;
use crate::support::*;

/// The corners of a unit square, seen along -z by a parallel camera in whose 100 rows a pixel is 0.04 wide.
fn square(mode: u32) -> Asset {
    let mut asset = Asset::new();
    asset.attribute("POSITION", "VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0]);
    asset.primitive("mode", json!(mode)).set("cameras", json!([{"orthographic": {"xmag": 2, "ymag": 2}}]));
    asset.set("scenes", json!([])).push("nodes", json!({"camera": 0, "translation": [0.5, 0.5, 4]}));
    asset
}

/// The area, in those pixels, of the triangles that face +z.
fn pixels_covered(asset: &mut Asset) -> f32 {
    let mut scene = asset.load();
    scene.film.size = UVec2::splat(100);
    scene.frame_and_light();
    scene.check().unwrap();
    assert_eq!(scene.unsupported, []);
    let (mut mesh, to_world) = (mesh(object(&scene)).clone(), scene.nodes[0].transform);
    mesh.positions.iter_mut().for_each(|position| *position = to_world.transform_point3(*position));
    areas(&mesh).map(|area| area.z.max(0.0)).sum::<f32>() / (0.04 * 0.04)
}

#[track_caller]
fn assert_covers(asset: &mut Asset, expected: f32) {
    let covered = pixels_covered(asset);
    assert!((covered / expected - 1.0).abs() < 0.01, "{covered} pixels, not {expected}");
}

#[test]
fn a_point_covers_a_pixel_and_a_line_a_pixel_for_each_of_its_length() {
    for (mode, pixels) in [(0, 4.0), (1, 50.0), (2, 100.0), (3, 75.0)] {
        assert_covers(&mut square(mode), pixels);
    }
    assert_covers(square(3).indices(&[0, 1, u16::MAX, 2, 3]), 50.0);
    assert_covers(square(2).set("nodes/0/scale", json!([3, 1, 100])), 200.0);
}

#[test]
fn in_perspective_the_width_follows_the_depth_and_never_swells_near_the_camera() {
    let camera = json!([{"perspective": {"yfov": 2.0 * 0.5f32.atan()}}]);
    assert_covers(square(1).set("cameras", camera.clone()), 50.0);
    assert_covers(square(1).set("cameras", camera.clone()).set("nodes/0/translation", json!([0, 0, -4])), 100.0);

    let mut passing = square(1);
    passing.set("cameras", camera).attribute("POSITION", "VEC3", &[0.0, -1.0, 1000.0, 0.0, -1.0, -1000.0]);
    assert!(passing.load().bounds().size().x < 0.01);
}

#[test]
fn with_no_normals_they_show_their_colour_plus_their_emission_and_with_normals_they_are_lit() {
    let mut asset = square(0);
    asset.material(json!({
        "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.25, 0, 1]}, "emissiveFactor": [1, 0, 0.5],
        "normalTexture": {"index": 0},
    }));
    let scene = asset.attribute("COLOR_0", "VEC3", &[0.5; 12]).load();
    let unlit = object(&scene);
    assert_eq!((unlit.material.kind.label(), unlit.emission.is_none(), mesh(unlit).colors.len()), ("unlit", true, 16));
    assert_near(color(&unlit.material), [1.5, 0.25, 0.5]);

    let scene = asset.attribute("NORMAL", "VEC3", &[1.0, 0.0, 0.0].repeat(4)).load();
    let lit = object(&scene);
    assert!(
        lit.material.kind.label() == "metallic-roughness" && lit.emission.is_some() && lit.material.relief.is_none()
    );
    assert_near(areas(mesh(lit)).next().unwrap().normalize(), Vec3::X);
}
