//! What scene data can do for itself: tessellation, mip chains, animation, framing and summaries.

use glam::{Affine3A, Quat, UVec2, Vec3, Vec4};
use lucerna_content::*;
use serde_json::json;

use crate::support::asset::Asset;
use crate::support::*;

fn track(property: Property, interpolation: Interpolation, values: &[f32]) -> Track {
    let rest = (Vec3::ONE, Quat::IDENTITY, Vec3::ZERO);
    Track { node: 0, rest, property, interpolation, times: [1.0, 3.0].into(), values: values.into() }
}

#[track_caller]
fn assert_faces_its_normals(mesh: &TriangleMesh) {
    assert!(areas(mesh).zip(&mesh.triangles).all(|(face, corners)| mesh.normals[corners[0] as usize].dot(face) > 0.0));
}

#[test]
fn tessellated_quadrics_have_their_area_and_face_outwards() {
    let band = Quadric { kind: QuadricKind::Sphere { z_min: -0.5, z_max: 1.0 }, radius: 2.0, phi_max: 2.0 };
    for quadric in [Quadric::sphere(2.0), Quadric::disk(2.0), Quadric::cylinder(2.0, 3.0), band] {
        let mesh = quadric.tessellate();
        assert!((areas(&mesh).map(Vec3::length).sum::<f32>() / quadric.area() - 1.0).abs() < 2e-3, "{quadric:?}");
        assert_faces_its_normals(&mesh);
    }
    assert_faces_its_normals(&TriangleMesh::cube());
}

#[test]
fn mip_levels_keep_the_linear_mean_at_any_size() {
    let image = Bitmap::from_fn("ramp", UVec2::new(13, 6), |pixel| pixel.as_vec2().powf(2.0).extend(1.0));
    let chain = image.mip_chain();
    assert_eq!(chain.iter().map(|level| level.size.to_array()).collect::<Vec<_>>(), [[6, 3], [3, 1], [1, 1]]);
    assert_near(chain[2].texel(0, 0).truncate(), image.average().truncate());
    let bytes = Bitmap { size: UVec2::new(2, 1), pixels: Pixels::Srgb8(vec![[0; 4], [255; 4]]), ..image };
    assert_eq!(bytes.mip_chain()[0].pixels.as_bytes(), [188, 188, 188, 128]);
}

#[test]
fn float_images_keep_their_range() {
    let folder = Folder::new().with("sun.exr", exr(1e6));
    assert_eq!(Bitmap::load(folder.write("a.exr", exr(0.1))).unwrap().texel(3, 3), Vec4::new(0.1, 0.1, 0.1, 1.0));
    let scene = folder.v4(r#"LightSource "infinite" "string filename" "sun.exr""#);
    assert!(matches!(light(&scene).0, Light::Environment { map: Some(map), .. } if map.image.texel(0, 0).x == 1e6));
}

#[test]
fn tracks_interpolate_as_gltf_defines() {
    let at = |track: Track| [0.0, 1.5, 9.0].map(|time| track.sample(time)[0]);
    assert_eq!(at(track(Property::MorphWeights, Interpolation::Step, &[2.0, 6.0])), [2.0, 2.0, 6.0]);
    assert_eq!(at(track(Property::MorphWeights, Interpolation::Linear, &[2.0, 6.0])), [2.0, 3.0, 6.0]);
    // The cube of the time.
    assert_eq!(
        at(track(Property::MorphWeights, Interpolation::CubicSpline, &[0.0, 1.0, 3.0, 27.0, 27.0, 0.0])),
        [1.0, 3.375, 27.0]
    );
    let keys = [Quat::IDENTITY.to_array(), (-Quat::from_rotation_z(2.0)).to_array()].concat();
    let turned = Quat::from_slice(&track(Property::Rotation, Interpolation::Linear, &keys).sample(1.5));
    assert_near(turned * Vec3::X, Vec3::X.rotate_z(0.5));
}

#[test]
fn a_bare_model_is_lit_and_fills_the_frame() {
    for size in [Vec3::ONE, Vec3::new(900.0, 1.0, 500.0), Vec3::new(1e-3, 4e-3, 1e-4)] {
        let mut scene = Scene::default();
        let cube = Object::new(Geometry::from(TriangleMesh::cube()), Material::diffuse(Vec3::ONE));
        scene.add(Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, 3.0 * size), cube.clone());
        scene.frame_and_light();
        let (Camera { projection: Projection::Perspective { fov }, .. }, to_world) = camera(&scene) else { panic!() };
        let to_camera = to_world.inverse() * scene.nodes[0].transform;
        let on_screen =
            |corner: Vec3| corner.truncate() / (-corner.z * (0.5 * fov).tan() * glam::vec2(16.0 / 9.0, 1.0));
        let reaches =
            mesh(&cube).positions.iter().map(|&it| on_screen(to_camera.transform_point3(it)).abs().max_element());
        assert!((0.8..1.0).contains(&reaches.fold(0.0, f32::max)), "{size}");
        assert!(matches!(light(&scene).0, Light::Environment { .. }));
    }
}

#[test]
fn a_pbrt_scene_gets_no_light_and_an_environment_replaces_its_own() {
    let folder = Folder::new();
    let mut dark = v4("");
    dark.frame_and_light();
    assert_eq!(dark.summary().counts.lights, 0);
    let mut scene =
        folder.load(r#"LookAt 0 -5 1  0 0 0  0 0 1 Camera "perspective" WorldBegin LightSource "infinite""#).unwrap();
    scene.set_environment(folder.write("sky.pfm", pfm(&[1.0, 2.0]))).unwrap();
    assert_eq!(scene.summary().counts.lights, 1);
    assert_near(light(&scene).1.z_axis, Vec3::Z);
}

#[test]
fn a_camera_is_chosen_by_name_or_number() {
    let mut asset = Asset::new();
    asset.set("cameras", json!([{"perspective": {"yfov": 1}}])).set("scenes/0/nodes", json!([0, 1]));
    let scene =
        asset.set("nodes", json!([{"camera": 0}, {"camera": 0, "name": "side", "translation": [7, 0, 0]}])).load();
    for choice in ["1", "side"] {
        let mut scene = scene.clone();
        scene.select_camera(choice).unwrap();
        assert_eq!(camera(&scene).1.translation.x, 7.0);
    }
    assert!(scene.clone().select_camera("2").unwrap_err().cause.ends_with("0, 1 \"side\""));
}

#[test]
fn a_summary_counts_what_is_shared_once() {
    let summary =
        v4(&format!(r#"ObjectBegin "a" {TRIANGLE} ObjectEnd ObjectInstance "a" ObjectInstance "a" Shape "teapot""#))
            .summary();
    let counts =
        Counts { objects: 2, meshes: 1, triangles: 1, instanced_triangles: 2, materials: 1, ..Counts::default() };
    assert_eq!(summary.counts, counts);
    let text = summary.to_string();
    assert!(
        text.contains("pbrt-v4")
            && text.contains("diffuse, instancing")
            && text.contains("scene.pbrt:2: the shape \"teapot\"")
    );
}

#[test]
fn the_demo_is_light_and_well_formed() {
    let scene = demo();
    let summary = scene.summary();
    assert!(summary.counts.instanced_triangles < 20_000 && summary.cameras.len() == 1);
    assert_eq!(scene.check(), Ok(()));
    for object in objects(&scene).into_iter().filter(|object| matches!(*object.geometry, Geometry::Triangles(_))) {
        assert_faces_its_normals(mesh(object));
    }
}
