//! A fault that pbrt reads past gets a warning with its line, and the scene that pbrt makes of it.

use glam::Vec3;
use lucerna_content::*;

use crate::support::*;

const SPHERE: &str = r#"Shape "sphere""#;
const RED: &str = r#"Material "matte" "rgb Kd" [1 0 0]"#;
const NAMED: &str = r#"MakeNamedMaterial "x" "string type" "matte" "rgb Kd" [0 1 0]"#;

/// Each faulty text gets its warning, and makes the same scene as the sound text.
#[track_caller]
fn assert_read_as(load: fn(&Folder, &str) -> Scene, cases: &[(&str, &str, &str)]) {
    let folder = Folder::new();
    for (faulty, sound, warning) in cases {
        let (faulty_scene, sound_scene) = (load(&folder, faulty), load(&folder, sound));
        assert_warned(&faulty_scene, 2, warning);
        assert_eq!(folder.describe(&faulty_scene), folder.describe(&sound_scene), "{faulty}");
        assert_eq!(faulty_scene.unsupported, [], "{faulty}");
    }
}

#[test]
fn v3_keeps_its_material_when_a_name_is_undefined_out_of_scope_or_defined_later() {
    let (user, red) = (format!(r#"NamedMaterial "x" {SPHERE}"#), format!("{RED} {SPHERE}"));
    let cases = [
        (&*format!("{RED} {user}"), &*red, "no material is named \"x\""),
        (&format!("{RED} {user} {NAMED}"), &red, "no material"),
        (&format!("{RED} AttributeBegin {NAMED} {NAMED} AttributeEnd {user}"), &red, "no material"),
        (&format!("{NAMED} {NAMED} {user}"), &format!("{NAMED} {user}"), "defined again"),
    ];
    assert_read_as(Folder::v3, &cases);
}

#[test]
fn v3_does_without_other_things_that_are_undefined_or_missing() {
    let matte = format!(r#"Material "matte" {SPHERE}"#);
    let textured = format!(r#"Material "matte" "texture Kd" "t" {SPHERE}"#);
    let cases = [
        (&*textured, &*matte, "no spectrum texture is named \"t\""),
        (&format!(r#"Texture "t" "float" "fbm" {textured}"#), &matte, "no spectrum texture"),
        (&format!(r#"Texture "t" "color" "chequerboard" {textured}"#), &matte, "did you mean \"checkerboard\""),
        (&format!(r#"Texture "t" "color" "checkerboard" "integer dimension" 4 {textured}"#), &matte, "2 or 3"),
        (&format!(r#"Texture "t" "colour" "fbm" {textured}"#), &matte, "not \"colour\""),
        (&format!(r#"Material "velvet" "rgb Kd" [1 0 0] {SPHERE}"#), &format!("{RED} {SPHERE}"), "\"velvet\""),
        (&format!(r#"MediumInterface "x" "" {SPHERE}"#), SPHERE, "no medium is named"),
        (&format!(r#"AreaLightSource "difuse" {SPHERE}"#), SPHERE, "did you mean \"diffuse\""),
        (r#"ObjectInstance "x" ObjectBegin "x" Shape "sphere" ObjectEnd"#, "", "no object is named"),
        (r#"Shape "cube""#, "", "no shape is of type \"cube\""),
        (r#"LightSource "sun""#, "", "no light is of type"),
        (r#"Include "gone.pbrt""#, "", "gone.pbrt"),
        (r#"Shape "plymesh" "string filename" "gone.ply""#, "", "gone.ply"),
        (r#"LightSource "point" "spectrum I" "gone.spd""#, r#"LightSource "point" "rgb I" [0 0 0]"#, "gone.spd"),
    ];
    assert_read_as(Folder::v3, &cases);

    let mixed =
        v3(&format!(r#"{NAMED} Material "mix" "string namedmaterial1" "x" "string namedmaterial2" "y" {SPHERE}"#));
    let MaterialKind::Mix { first, second, .. } = &object(&mixed).material.kind else { panic!("not a mix") };
    assert_eq!([color(first), color(second)], [Vec3::splat(0.5), Vec3::Y]);
    assert_eq!(color(&object(&v3(&format!(r#"Material "fourier" {SPHERE}"#))).material), Vec3::ZERO);
}

#[test]
fn v3_blocks_need_not_balance_or_nest() {
    let moved = format!("Translate 1 0 0 {SPHERE}");
    let cases = [
        (&*format!("AttributeBegin {moved}"), &*moved, "AttributeBegin is never closed"),
        (&format!("TransformBegin {moved}"), &moved, "TransformBegin is never closed"),
        (&format!("Translate 1 0 0 AttributeEnd {SPHERE}"), &moved, "no block to close"),
        (&format!("Translate 1 0 0 TransformEnd {SPHERE}"), &moved, "has no TransformBegin"),
        // The end takes the transform that was saved last, whichever block saved it.
        (
            &format!("AttributeBegin {RED} Translate 1 0 0 TransformBegin Scale 2 2 2 AttributeEnd {SPHERE}"),
            &moved,
            "never",
        ),
        (&format!("AttributeBegin {RED} ObjectEnd {SPHERE}"), SPHERE, "has no ObjectBegin"),
        // Only `ObjectEnd` ends an object.
        (&format!(r#"ObjectBegin "a" ObjectInstance "a" AttributeEnd {SPHERE}"#), "", "instanced inside another"),
        (&format!(r#"ObjectBegin "a" ObjectBegin "b" ObjectEnd {SPHERE} ObjectEnd"#), SPHERE, "defined inside another"),
    ];
    assert_read_as(Folder::v3, &cases);
}

#[test]
fn v3_ignores_what_is_out_of_place() {
    let cases = [
        (r#"Camera "orthographic""#, "", "Camera cannot come after WorldBegin"),
        (&*format!("Translate 1 0 0 WorldBegin {SPHERE}"), &*format!("Translate 1 0 0 {SPHERE}"), "cannot come after"),
        (&format!("WorldEnd {SPHERE}"), "", "after WorldEnd"),
        ("WorldEnd \u{1a}", "", "after WorldEnd"),
        (&format!("LookAt 0 0 0  0 1 0  0 1 0 {SPHERE}"), SPHERE, "along the line of sight"),
    ];
    assert_read_as(Folder::v3, &cases);
    let before_world =
        |folder: &Folder, text: &str| folder.load(format!("\n{text} WorldBegin {SPHERE} WorldEnd")).unwrap();
    assert_read_as(before_world, &[(RED, "", "before WorldBegin"), (SPHERE, "", "before WorldBegin")]);
    assert!(v3("WorldEnd WorldBegin").unsupported[0].feature.contains("second world"));
}

#[test]
fn v4_reads_past_a_few_faults_too() {
    let boundary = format!(r#"Material "interface" {SPHERE}"#);
    let cases = [
        ("AttributeEnd", "", "no block to close"),
        (r#"CoordSysTransform "x""#, "", "no coordinate system"),
        (r#"ColorSpace "x""#, "", "no colour space"),
        ("TransformBegin TransformEnd", "", "deprecated"),
        (r#"Option "bool forcedifuse" true"#, "", "did you mean \"forcediffuse\""),
        (&*format!(r#"AreaLightSource "diffuse" {boundary}"#), &*boundary, "left dark"),
    ];
    assert_read_as(Folder::v4, &cases);
    assert_warned(&v4(SPHERE), 1, "no lights");
    assert_warned(&v4(r#"ColorSpace "rec2020" LightSource "point" "rgb I" [0 1 0]"#), 2, "gamut");
}
