//! Which side of a pbrt shape is its front, and scenes with next to nothing in them.

use lucerna_passes::testing::{Harness, TestImage};

use crate::{SIDE, harness, middle, render};

const SQUARE: &str =
    r#"Shape "trianglemesh" "point3 P" [-1 -1 0  1 -1 0  1 1 0  -1 1 0] "integer indices" [0 1 2  0 2 3]"#;
const NORMALS_UP: &str = r#""normal N" [0 0 1  0 0 1  0 0 1  0 0 1]"#;
const NORMALS_DOWN: &str = r#""normal N" [0 0 -1  0 0 -1  0 0 -1  0 0 -1]"#;
const DISK: &str = r#"Shape "disk""#;

/// Looks down -z at a window 4 wide. The film's type sets the version.
fn view(harness: &mut Harness, film: &str, world: &str) -> [(&'static str, TestImage); 2] {
    let camera = r#"LookAt 0 0 5  0 0 0  0 1 0  Camera "orthographic" "float screenwindow" [-2 2 -2 2]"#;
    render(harness, &[("scene.pbrt", format!("{camera} Film \"{film}\" WorldBegin {world}").as_bytes())])
}

/// Checks whether a lamp at the origin shines at the camera, and whether at a wall behind it.
#[track_caller]
fn assert_shines(harness: &mut Harness, film: &str, lamp: &str, expected: [bool; 2]) {
    let wall = format!("AttributeBegin Translate 0 0 -1 Scale 3 3 3 {SQUARE} AttributeEnd");
    let black = r#"Material "matte" "rgb Kd" [0 0 0]"#;
    for (mode, picture) in view(harness, film, &format!(r#"{wall} {black} AreaLightSource "diffuse" {lamp}"#)) {
        let seen = [middle(&picture) > 0.5, picture.at(2, SIDE / 2).y > 0.005];
        assert_eq!(seen, expected, "{mode}, film {film}: {lamp}");
    }
}

#[test]
fn a_one_sided_light_keeps_its_side_under_a_mirror() {
    let harness = &mut harness();
    for (transform, shape, normals, faces_camera) in [
        ("", SQUARE, "", true),
        ("Scale -1 1 1", SQUARE, "", true),
        ("Scale 1 1 -1", SQUARE, "", false),
        ("Scale -1 1 1 ReverseOrientation", SQUARE, "", false),
        ("Scale -1 1 1", SQUARE, NORMALS_UP, true),
        ("Scale -1 1 1", SQUARE, NORMALS_DOWN, false),
        ("Scale 1 1 -1", SQUARE, NORMALS_UP, false),
        ("ReverseOrientation", SQUARE, NORMALS_DOWN, true),
        ("", DISK, "", true),
        ("Scale -1 1 1", DISK, "", true),
        ("Scale 1 1 -1", DISK, "", false),
        ("ReverseOrientation", DISK, "", false),
    ] {
        assert_shines(harness, "rgb", &format!("{transform} {shape} {normals}"), [faces_camera, !faces_camera]);
    }
}

#[test]
fn a_light_with_no_material_shines_only_in_v3() {
    let harness = &mut harness();
    assert_shines(harness, "image", &format!("Material \"none\" {SQUARE}"), [true, false]);
    assert_shines(harness, "image", &format!("Material \"none\" ReverseOrientation {SQUARE}"), [false, true]);
    assert_shines(harness, "rgb", &format!("Material \"interface\" {SQUARE}"), [false, false]);
}

#[test]
fn a_mirrored_glass_solid_keeps_its_inside() {
    let harness = &mut harness();
    let pyramid = r#"Shape "trianglemesh" "point3 P" [-2 -2 0  2 -2 0  2 2 0  -2 2 0  0 0 1.5]
        "integer indices" [0 1 4  1 2 4  2 3 4  3 0 4  0 2 1  0 3 2]"#;
    let lamp = format!(r#"AttributeBegin Translate 0 0 -2 AreaLightSource "diffuse" {SQUARE} AttributeEnd"#);
    for solid in [pyramid, r#"Shape "sphere" "float radius" 1.8"#] {
        let [plain, mirrored, inside_out] = ["", "Scale -1 1 1", "ReverseOrientation"]
            .map(|transform| view(harness, "image", &format!(r#"{lamp} Material "glass" {transform} {solid}"#)));
        for (index, (mode, plain)) in plain.iter().enumerate() {
            let errors = [&mirrored, &inside_out].map(|other| other[index].1.error_from(plain));
            assert!(errors[0] < 0.1 && errors[1] > 0.3, "{mode}, {solid}: {errors:?}");
        }
    }
}

#[test]
fn empty_and_degenerate_scenes_render() {
    let harness = &mut harness();
    let sky = r#"LightSource "infinite""#;
    let slivers = r#"AreaLightSource "diffuse" Shape "trianglemesh" "point3 P" [0 0 0  1 1 0  2 2 0] "integer indices" [0 1 2  0 0 0]"#;
    for (world, expected) in [
        (String::new(), 0.0),
        (sky.to_owned(), 1.0),
        (slivers.to_owned(), 0.0),
        (format!("{sky} {slivers}"), 1.0),
        (format!(r#"{sky} {SQUARE} "normal N" [0 0 0  0 0 0  0 0 0  0 0 0] "point2 uv" [0 0  0 0  0 0  0 0]"#), 0.5),
    ] {
        for (mode, picture) in view(harness, "rgb", &world) {
            assert!((middle(&picture) - expected).abs() < 0.12, "{mode} gave {} for: {world}", middle(&picture));
        }
    }
}

/// A slide of 90 degrees covers the square from 1 away. Its upper row is 0.75, and its lower row 0.25.
#[test]
fn a_projector_throws_its_slide_upright_and_nothing_beyond_it() {
    let slide = [&b"Pf\n2 2\n-1.0\n"[..], bytemuck::cast_slice(&[0.25f32, 0.25, 0.75, 0.75])].concat();
    let scene = format!(
        r#"LookAt 0 0 5  0 0 0  0 1 0  Camera "orthographic" "float screenwindow" [-2 2 -2 2] WorldBegin
           AttributeBegin Scale 3 3 3 {SQUARE} AttributeEnd
           Translate 0 0 1 Rotate 180 0 1 0 LightSource "projection" "string filename" "slide.pfm""#
    );
    for (mode, picture) in render(&mut harness(), &[("scene.pbrt", scene.as_bytes()), ("slide.pfm", &slide)]) {
        for (row, factor) in [(SIDE / 8, 0.0), (3 * SIDE / 8, 0.75), (5 * SIDE / 8, 0.25)] {
            let [x, y] = [SIDE / 2, row].map(|pixel| 4.0 * (pixel as f32 + 0.5) / SIDE as f32 - 2.0);
            let expected = 0.5 / std::f32::consts::PI * factor / (1.0 + x * x + y * y).powf(1.5);
            let found = picture.at(SIDE / 2, row).y;
            assert!((found - expected).abs() <= 0.05 * expected, "{mode}, row {row}: {found} is not {expected}");
        }
    }
}
