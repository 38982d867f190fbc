//! Transforms, blocks, names, included files, the camera and the film.

use std::sync::{Arc, Mutex};

use glam::{UVec2, Vec2, Vec3, vec2};
use lucerna_content::*;

use crate::support::*;

fn origin(world: &str) -> Vec3 {
    v4(&format!("{world} Shape \"sphere\"")).nodes[1].transform.translation.into()
}

fn options(text: &str) -> Scene {
    Folder::new().load(if text.contains("WorldBegin") { text.into() } else { format!("{text} WorldBegin") }).unwrap()
}

#[test]
fn transforms_compose_as_in_pbrt() {
    assert_near(origin("Scale 2 2 2  Rotate 90 0 0 1  Translate 1 0 0"), [0.0, 2.0, 0.0]);
    assert_near(origin("Translate 9 9 9  Transform [1 0 0 0  0 1 0 0  0 0 1 0  1 2 3 1]"), [1.0, 2.0, 3.0]);
    assert_near(origin("Translate 1 0 0  ConcatTransform [1 0 0 0  0 1 0 0  0 0 1 0  1 2 3 1]"), [2.0, 2.0, 3.0]);
    assert_near(origin(r#"Translate 1 0 0  CoordinateSystem "a"  Identity  CoordSysTransform "a""#), Vec3::X);
}

#[test]
fn the_camera_is_left_handed_and_names_its_space() {
    let scene = options(
        r#"LookAt 0 0 5  0 0 0  0 1 0  Camera "perspective" WorldBegin CoordSysTransform "camera" Shape "sphere""#,
    );
    let to_world = camera(&scene).1;
    assert_near(-to_world.z_axis, Vec3::NEG_Z);
    assert_near(to_world.x_axis, Vec3::NEG_X);
    assert_near(scene.nodes[1].transform.translation, [0.0, 0.0, 5.0]);
}

#[test]
fn versions_are_told_apart_by_content() {
    for (text, convention) in [
        ("WorldBegin WorldEnd", Convention::PbrtV3),
        ("Film \"image\" WorldBegin", Convention::PbrtV3),
        ("WorldBegin Material \"matte\"", Convention::PbrtV3),
        ("Film \"rgb\" WorldBegin # WorldEnd", Convention::PbrtV4),
        ("", Convention::PbrtV4),
    ] {
        assert_eq!(options(text).convention, convention, "{text}");
    }
}

#[test]
fn a_transform_block_restores_only_the_transform_in_v3_and_everything_in_v4() {
    let world = r#"TransformBegin Translate 1 0 0 ReverseOrientation TransformEnd Shape "sphere""#;
    for (scene, reversed) in [(v3(world), true), (v4(world), false)] {
        assert_eq!(object(&scene).sides.reversed, reversed);
        assert_near(scene.nodes[1].transform.translation, Vec3::ZERO);
    }
}

#[test]
fn v3_names_are_scoped_and_v4_names_may_come_later() {
    let named = |grey| format!(r#"MakeNamedMaterial "m" "string type" "matte" "rgb Kd" [{grey} {grey} {grey}]"#);
    let user = r#"NamedMaterial "m" Shape "sphere""#;
    let scene = v3(&format!("{} AttributeBegin {} {user} AttributeEnd {user}", named(0.1), named(0.2)));
    assert_eq!(objects(&scene).iter().map(|it| color(&it.material).x).collect::<Vec<_>>(), [0.2, 0.1]);
    assert_eq!(color(&object(&v4(&format!("{user} {}", named(0.3)))).material).x, 0.3);
}

#[test]
fn instances_share_their_geometry_and_material() {
    let scene = v4(&format!(
        r#"ObjectBegin "a" Translate 1 0 0 {TRIANGLE} ObjectEnd ObjectInstance "a" Scale 2 2 2 ObjectInstance "a""#
    ));
    let [first, second] = objects(&scene)[..] else { panic!("expected two objects") };
    assert!(Arc::ptr_eq(&first.geometry, &second.geometry) && Arc::ptr_eq(&first.material, &second.material));
    assert_near(scene.nodes[2].transform.translation, [2.0, 0.0, 0.0]);
}

#[test]
fn includes_start_from_the_main_file_and_an_import_keeps_its_state_to_itself() {
    let folder = Folder::new()
        .with("parts/a.pbrt", r#"Include "parts/b.pbrt.gz""#)
        .with("parts/b.pbrt.gz", gzip("Translate 1 0 0"));
    for (keyword, x) in [("Include", 1.0), ("Import", 0.0)] {
        let scene = folder.v4(&format!(r#"{keyword} "parts/a.pbrt" Shape "sphere""#));
        assert_eq!((scene.nodes[1].transform.translation.x, scene.files.len()), (x, 3));
    }
}

#[test]
fn attributes_give_defaults() {
    let scene = v4(r#"Attribute "shape" "float radius" 3 Shape "sphere" Shape "sphere" "float radius" 2"#);
    assert_eq!(objects(&scene).iter().map(|it| it.geometry.bounds().max.x).collect::<Vec<_>>(), [3.0, 2.0]);
}

#[test]
fn film_and_filter_have_each_versions_defaults() {
    assert_eq!(v3("").film.filter, Filter { kind: FilterKind::Box, radius: Vec2::splat(0.5) });
    assert_eq!(v4("").film.filter, Filter { kind: FilterKind::Gaussian { sigma: 0.5 }, radius: Vec2::splat(1.5) });
    let film = options(
        r#"Film "rgb" "integer xresolution" 100 "integer yresolution" 50 "float iso" 400 "integer pixelbounds" [10 30 0 25]
        Camera "perspective" "float shutterclose" 0.5  Sampler "stratified" "integer xsamples" 2
        Integrator "bdpt" "integer maxdepth" 9  PixelFilter "triangle" "float xradius" 1"#,
    )
    .film;
    assert_eq!((film.scale, film.samples, film.max_depth, film.filter.radius), (2.0, 8, 9, vec2(1.0, 2.0)));
    assert_eq!(
        film.crop.map(|it| (it * film.size.as_vec2()).ceil().as_uvec2()),
        [UVec2::new(10, 0), UVec2::new(30, 25)]
    );
}

#[test]
fn integrators_that_change_the_image_are_honoured_or_listed() {
    let occlusion = |max_distance, scale| Integrator::AmbientOcclusion { max_distance, scale };
    for (film, integrator, expected, gaps) in [
        ("image", r#""directlighting""#, Integrator::DirectLighting, 0),
        ("image", r#""whitted""#, Integrator::Whitted, 0),
        ("image", r#""ambientocclusion""#, occlusion(f32::INFINITY, std::f32::consts::PI), 0),
        ("rgb", r#""ambientocclusion" "float maxdistance" 2"#, occlusion(2.0, 1.0), 0),
        ("rgb", r#""sppm""#, Integrator::Path, 0),
        ("rgb", r#""lightpath""#, Integrator::Path, 1),
        ("image", r#""path" "integer pixelbounds" [0 9 0 9]"#, Integrator::Path, 1),
    ] {
        let scene = options(&format!("Film \"{film}\" Integrator {integrator}"));
        assert_eq!((scene.film.integrator, scene.unsupported.len()), (expected, gaps), "{integrator}");
    }
}

#[test]
fn paths_start_at_the_lights_only_if_they_do_in_pbrt() {
    for (integrator, light_paths) in
        [("bdpt", true), ("sppm", true), ("mlt", true), ("path", false), ("volpath", false)]
    {
        let world = r#"WorldBegin LightSource "point" Material "dielectric" Shape "sphere""#;
        let scene = Folder::new().load(format!(r#"Integrator "{integrator}" {world}"#)).unwrap();
        assert_eq!((scene.film.light_paths, scene.unsupported.len()), (light_paths, 0), "{integrator}");
    }
}

#[test]
fn a_field_of_view_past_a_half_turn_is_upside_down() {
    let scene = options(r#"Camera "perspective" "float fov" 270"#);
    assert_eq!(camera(&scene).0.projection, Projection::Perspective { fov: 90f32.to_radians() });
    assert_near(camera(&scene).1.transform_vector3(Vec3::ONE), Vec3::NEG_ONE);
}

#[test]
fn cameras_have_their_projections_and_windows() {
    let of = |text: &str| camera(&options(&format!("Camera {text}"))).0.clone();
    assert_eq!(of(r#""spherical""#).projection, Projection::Spherical(SphereLayout::EqualArea));
    assert_eq!(of(r#""environment""#).projection, Projection::Spherical(SphereLayout::LatLong));
    let window = ScreenWindow::Fixed { min: vec2(-2.0, -1.0), max: vec2(2.0, 1.0) };
    assert_eq!(of(r#""orthographic" "float screenwindow" [-2 2 -1 1]"#).window, window);
    assert_eq!(of(r#""perspective" "float frameaspectratio" 2"#).window, window);
}

#[test]
fn unsupported_features_are_listed_with_their_lines() {
    let scene = v4(&format!("Material \"velvet\"\nShape \"sphere\"\n{}", "Shape \"teapot\"\n".repeat(100)));
    assert!(scene.unsupported[0].location.ends_with("scene.pbrt:2") && scene.unsupported[0].feature.contains("velvet"));
    assert!(scene.unsupported[8].feature.ends_with("in 92 more places"));
    assert_eq!((objects(&scene).len(), scene.unsupported.len()), (1, 9));
    assert_eq!(
        v4(r#"MakeNamedMaterial "unused" "string type" "velvet" Shape "sphere" "float unknown" 1"#).unsupported,
        []
    );
}

#[test]
fn progress_runs_from_nothing_to_all() {
    let (folder, shares) = (Folder::new(), Mutex::new(Vec::new()));
    let path = folder.write("scene.pbrt", format!("WorldBegin {TRIANGLE}"));
    load_with_progress(path, &|share| shares.lock().unwrap().push(share)).unwrap();
    assert_eq!(*shares.lock().unwrap(), [0.0, 0.5, 1.0]);
}
