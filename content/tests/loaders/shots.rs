//! Changes to a loaded scene that set up a shot: its camera, its sun and its clip.

use glam::{Affine3A, Quat, Vec3, vec3};
use lucerna_content::*;

use crate::support::{Folder, TRIANGLE};

/// The camera in use, and from its space to the world's.
fn camera(scene: &Scene) -> (Camera, Affine3A) {
    let mut placed = scene.nodes.iter().zip(scene.world_transforms());
    placed.find_map(|(node, transform)| Some((node.camera.clone()?, transform))).unwrap()
}

fn framed(mut scene: Scene, framing: Framing) -> Scene {
    scene.frame_and_light_for(&framing);
    scene
}

fn pbrt(before_world: &str) -> Scene {
    Folder::new().load(format!("{before_world} WorldBegin LightSource \"distant\" {TRIANGLE}")).unwrap()
}

/// A long box with no camera.
fn model() -> Scene {
    let mut scene = Scene { convention: Convention::Gltf, ..Scene::default() };
    let plank = Object::new(Geometry::from(TriangleMesh::cube()), Material::diffuse(Vec3::ONE));
    scene.add(Affine3A::from_scale(vec3(8.0, 1.0, 0.1)), plank);
    scene
}

#[test]
fn a_camera_that_is_moved_is_the_one_that_the_file_would_have_there() {
    let look_at = Some(LookAt { eye: vec3(-3.0, 1.0, 2.0), target: vec3(1.0, -2.0, 0.5) });
    for mirror in ["", "Scale -1 1 1"] {
        for up in ["0 1 0", "0 0 1", "0 -1 0"] {
            let with = |points: &str| pbrt(&format!("{mirror} LookAt {points} {up} Camera \"perspective\""));
            let moved = camera(&framed(with("5 1 1  0 0 0"), Framing { look_at, ..Framing::default() })).1;
            let expected = camera(&with("-3 1 2  1 -2 0.5")).1;
            assert!(moved.abs_diff_eq(expected, 1e-5), "{mirror} {up}: {moved} is not {expected}");
        }
    }
}

#[test]
fn the_field_of_view_spans_the_height_of_any_image() {
    let portrait = r#"Film "rgb" "integer xresolution" 100 "integer yresolution" 200 Camera "orthographic""#;
    let scene = framed(pbrt(portrait), Framing { fov: Some(1.0), ..Framing::default() });
    let Camera { projection: Projection::Perspective { fov }, window, .. } = camera(&scene).0 else { panic!() };
    let top = window.corners(scene.film.size.as_vec2())[1].y * (fov / 2.0).tan();
    assert!((top.atan() - 0.5).abs() < 1e-6, "{top}");
}

#[test]
fn a_turntable_goes_round_evenly_and_keeps_a_model_in_view() {
    let scene = framed(model(), Framing { fov: Some(0.8), turntable: Some(3.0), ..Framing::default() });
    let ([clip], start) = (&scene.animations[..], camera(&scene).1) else { panic!() };
    assert_eq!(clip.duration(), 3.0);
    for tenth in 0..=30 {
        let turn = Quat::from_slice(&clip.tracks[0].sample(tenth as f32 / 10.0));
        let expected = Quat::from_rotation_y(std::f32::consts::TAU * tenth as f32 / 30.0);
        assert!((turn * Vec3::X).abs_diff_eq(expected * Vec3::X, 1e-4), "{tenth}");
        for corner in scene.bounds().corners() {
            let seen = (Affine3A::from_quat(turn) * start).inverse().transform_point3(corner);
            let slopes = seen.truncate().abs() / -seen.z / 0.4f32.tan();
            assert!(seen.z < 0.0 && slopes.x < 16.0 / 9.0 && slopes.y < 1.0, "{tenth}: {seen}");
        }
    }
}

#[test]
fn the_sun_stands_over_the_scenes_own_ground_where_its_sky_is_brightest() {
    let z_up = pbrt("LookAt 5 1 1  0 0 0  0 0 1 Camera \"perspective\"");
    for (mut scene, up) in [(model(), Vec3::Y), (z_up, Vec3::Z)] {
        scene.set_sun(Sun { elevation: 30.0, azimuth: 90.0 });
        scene.frame_and_light();
        let lights = Vec::from_iter(scene.nodes.iter().filter_map(|node| Some((node.light.as_ref()?, node.transform))));
        let [(Light::Environment { map: Some(sky), .. }, sky_to_world), (Light::Directional { .. }, sun)] = lights[..]
        else {
            panic!("{} lights", lights.len())
        };
        let to_sun = Vec3::from(sun.z_axis);
        assert!(to_sun.abs_diff_eq(0.5 * up + 0.75f32.sqrt() * Vec3::X, 1e-5), "{to_sun}");

        let (texels, size) = (sky.image.texels(), sky.image.size.as_usizevec2());
        let row = &texels[size.y / 3 * size.x..][..size.x];
        let brightest = (0..size.x).max_by(|&a, &b| row[a].x.total_cmp(&row[b].x)).unwrap();
        let local =
            Vec3::Z.rotate_y(60f32.to_radians()).rotate_z(std::f32::consts::TAU * brightest as f32 / size.x as f32);
        assert!(sky_to_world.transform_vector3(local).abs_diff_eq(to_sun, 0.02));
    }
}

#[test]
fn a_clip_is_chosen_by_name_before_number() {
    let animations = ["walk", "0", "run"].map(|name| Animation { name: name.into(), tracks: Vec::new() });
    let select = |choice| {
        let mut scene = Scene { animations: animations.to_vec(), ..Scene::default() };
        let number = scene.select_clip(choice).map_err(|error| error.to_string())?;
        Ok::<_, String>((number, String::from_iter(scene.animations.into_iter().map(|clip| clip.name))))
    };
    assert_eq!([select("2"), select("0")], [Ok((2, "run".into())), Ok((1, "0".into()))]);
    assert_eq!(select("3").unwrap_err(), r#"clip "3": not found; the scene has 0 "walk", 1 "0", 2 "run""#);
}
