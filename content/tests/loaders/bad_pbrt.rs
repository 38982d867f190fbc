//! A fault that stops pbrt gets an error with its line and cause. These files are pbrt-v4, unless they say otherwise.

use lucerna_content::{limits, load};

use crate::support::*;

/// Each case's text goes on line 2, after `before`.
#[track_caller]
fn assert_all_refused(before: &str, cases: &[(&str, &str)]) {
    for (text, cause) in cases {
        assert_refused(Folder::new().load(format!("{before}\n{text}")), "scene.pbrt:2", cause);
    }
}

#[test]
fn bad_syntax() {
    let cases = [
        ("Shap \"sphere\"", "expected a directive, found `Shap`"),
        ("Shape sphere", "expected a quoted string"),
        ("Shape \"sphere\nShape \"disk\"", "not closed"),
        (r#"Shape "sphere" "float radius" [1"#, "the end of the file"),
        (r#"Shape "sphere" "radius" 1"#, "a type and a name"),
        (r#"Shape "sphere" "real radius" 1"#, "unknown type"),
        (r#"Shape "sphere" "float radius" 0,5"#, "found `0,5`"),
        (r#"Shape "sphere" "rgb Kd" [1 1]"#, "a multiple of 3"),
        (r#"Shape "sphere" "integer n" 3000000000"#, "32-bit integer"),
        ("Translate 1 2", "the end of the file"),
    ];
    assert_all_refused("WorldBegin", &cases);
}

#[test]
fn numbers_that_are_not_finite() {
    let cases = [
        ("Translate nan 0 0", "a finite number"),
        ("Translate 0 -inf 0", "a finite number"),
        (r#"Shape "sphere" "float radius" 1e39"#, "a finite number"),
        (r#"Shape "sphere" "float radius" 1e30"#, "too large"),
        (r#"Scale 1e30 1e30 1e30 Shape "sphere""#, "too large"),
        (r#"LightSource "point" "rgb I" [1e30 1 1] "float scale" 1e30"#, "too large"),
    ];
    assert_all_refused("WorldBegin", &cases);
}

#[test]
fn singular_transforms() {
    let cases = [
        (r#"Scale 1 0 1 Camera "perspective" WorldBegin"#, "singular"),
        (r#"Transform [1 2 3 0  2 4 6 0  0 0 1 0  0 0 0 1] Camera "perspective" WorldBegin"#, "singular"),
        ("LookAt 0 0 0  0 1 0  0 1 0", "along the line of sight"),
        ("LookAt 1 1 1  1 1 1  0 1 0", "the eye is at"),
        ("Rotate 30 0 0 0", "no length"),
    ];
    assert_all_refused("", &cases);
}

#[test]
fn unbalanced_blocks() {
    let cases = [
        ("AttributeBegin\nShape \"sphere\"", "never closed"),
        ("ObjectEnd", "has no ObjectBegin"),
        ("ObjectBegin \"a\" AttributeEnd", "does not match the ObjectBegin"),
        ("ObjectBegin \"a\" ObjectBegin \"b\"", "inside another"),
        ("ObjectBegin \"a\" ObjectInstance \"a\"", "inside another"),
        ("Camera \"perspective\"", "after WorldBegin"),
        (&"AttributeBegin ".repeat(limits::BLOCK_NESTING + 1), "limit"),
    ];
    assert_all_refused("WorldBegin", &cases);
    assert_all_refused("", &[("Shape \"sphere\"", "before WorldBegin")]);
    assert_all_refused("Film \"rgb\" WorldBegin", &[("WorldEnd Shape \"sphere\"", "after WorldEnd")]);
    assert_refused(Folder::new().load(""), "scene.pbrt", "ends before WorldBegin");
}

#[test]
fn undefined_names_and_missing_files() {
    let cases = [
        (r#"NamedMaterial "x" Shape "sphere""#, "no material is named \"x\""),
        (r#"Material "diffuse" "texture reflectance" "x" Shape "sphere""#, "no spectrum texture is named \"x\""),
        (r#"MediumInterface "x" "" Shape "sphere""#, "no medium is named \"x\""),
        (r#"ObjectInstance "x""#, "no object is named \"x\""),
        (r#"Include "x.pbrt""#, "x.pbrt\": cannot read"),
        (r#"Include ".""#, "not an ordinary file"),
        (r#"Shape "plymesh" "string filename" "x.ply""#, "x.ply\": cannot read"),
        (r#"LightSource "point" "spectrum I" "metal-Xx-k""#, "metal-Xx-k\": cannot read"),
    ];
    assert_all_refused("WorldBegin", &cases);
    assert_refused(load("no such scene.pbrt"), "no such scene.pbrt", "cannot read");
}

#[test]
fn inconsistent_shapes() {
    let points = r#""point3 P" [0 0 0  1 0 0  0 1 0]"#;
    let cases = [
        (&*format!(r#"Shape "trianglemesh" {points} "integer indices" [0 1 3]"#), "index 3 is out of range"),
        (&format!(r#"Shape "loopsubdiv" {points} "integer indices" [0 1 -1]"#), "index -1 is out of range"),
        (&format!(r#"Shape "bilinearmesh" {points} "integer indices" [0 1 2 3]"#), "index 3 is out of range"),
        (&format!(r#"Shape "loopsubdiv" {points} "integer levels" 99"#), "the limit is"),
        (r#"Shape "heightfield" "integer nu" 70000 "integer nv" 70000 "float Pz" 1"#, "1 heights"),
        (r#"Shape "nurbs" "integer nu" 2 "integer uorder" 2"#, "4 ascending knots"),
    ];
    assert_all_refused("WorldBegin", &cases);
}

#[test]
fn impossible_cameras_and_films() {
    let cases = [
        (r#"Camera "perspective" "float fov" 180"#, "between 0 and 180"),
        (r#"Camera "orthographic" "float screenwindow" [1 1 0 1]"#, "empty"),
        (r#"Film "rgb" "integer xresolution" -4"#, "from 1 to"),
        (r#"Film "rgb" "float cropwindow" [.5 .5 0 1]"#, "no pixel"),
        (r#"Film "rgb" "string sensor" "nikon_d8500""#, "did you mean \"nikon_d850\"?"),
        (r#"Camera "perspective" "float shutterclose" 0"#, "shutter"),
        (r#"PixelFilter "box" "float xradius" 0"#, "above 0"),
    ];
    cases.iter().for_each(|(text, cause)| assert_all_refused("", &[(&format!("{text} WorldBegin"), cause)]));
}

#[test]
fn include_cycles_and_explosions() {
    let folder = Folder::new().with("a.pbrt", "Include \"b.pbrt\"").with("b.pbrt", "\nInclude \"a.pbrt\"");
    assert_refused(folder.load("Include \"a.pbrt\""), "b.pbrt:2", "a.pbrt -> b.pbrt -> a.pbrt");
    for level in 0..40 {
        folder.write(&level.to_string(), format!("Include \"{0}\" Include \"{0}\"", level + 1));
    }
    assert_refused(folder.with("40", "").load("Include \"0\""), ":1", "too many files");
}

#[test]
fn includes_that_repeat_too_much() {
    for line in ["Translate 0 0 0\n", "LightSource \"point\"\n"] {
        let folder = Folder::new().with("inner", line.repeat(1000)).with("outer", "Include \"inner\" ".repeat(1000));
        let text = format!("WorldBegin\n{}", "Include \"outer\" ".repeat(1000));
        assert_refused(folder.load(text), "scene.pbrt:2", "repeat more than the limit");
    }
}

#[test]
fn shapes_that_together_need_more_memory_than_any_machine_has() {
    let shape = r#"Shape "loopsubdiv" "point3 P" [0 0 0  1 0 0  0 1 0] "integer indices" [0 1 2] "integer levels" 13 "#;
    for film in ["image", "rgb"] {
        assert_all_refused(&format!("Film \"{film}\" WorldBegin"), &[(&shape.repeat(10_000), "memory budget")]);
    }
}

#[test]
fn files_of_other_formats_are_named() {
    let picture = png(&[[0; 4]]);
    for (name, bytes, format) in [
        ("a.obj", &b"# a comment\n"[..], "OBJ"),
        ("a", b"#usda 1.0\n(\n)", "USD"),
        ("a.USDZ", b"PK\x03\x04", "USD"),
        ("a.usdc", b"PXR-USDC", "To convert it, import it into Blender"),
        ("a.mtl", b"newmtl red", "Open the OBJ file"),
        ("a.zip", b"PK\x03\x04", "archive"),
        ("a.gz", &gzip("BLENDER-v300"), "Blender"),
        ("a.xml", b"<?xml version=\"1.0\"?>\n<scene version=\"3.0.0\">", "Mitsuba"),
        ("a.dat", &picture, "an image (PNG)"),
        ("a.exr", &exr(1.0), "an image (EXR)"),
    ] {
        assert_refused(load(Folder::new().write(name, bytes)), name, format);
    }
    assert!(load(Folder::new().write("converted.obj", "WorldBegin")).is_ok());
}

#[test]
fn definitions_made_of_themselves_or_of_too_much() {
    let chain = |operands: &[&str]| {
        let link = |level| {
            let uses: String = operands.iter().map(|name| format!(r#" "texture {name}" "{}""#, level + 1)).collect();
            format!(r#"Texture "{level}" "float" "mix"{uses} "#)
        };
        let length = if operands.len() == 1 { 100 } else { 40 };
        format!(
            r#"{} Texture "{length}" "float" "fbm" Shape "sphere" "texture alpha" "0""#,
            (0..length).map(link).collect::<String>()
        )
    };
    let cases = [
        (
            r#"MakeNamedMaterial "a" "string type" "mix" "string materials" ["a" "a"] NamedMaterial "a" Shape "sphere""#,
            "itself",
        ),
        (&chain(&["tex1"]), "nested deeper"),
        (&chain(&["tex1", "tex2"]), "parts"),
    ];
    assert_all_refused("WorldBegin", &cases);
}

#[test]
fn too_many_instances() {
    let text = format!(
        "ObjectBegin \"a\" {} ObjectEnd {}",
        "Shape \"disk\" ".repeat(4100),
        "ObjectInstance \"a\" ".repeat(4100)
    );
    assert_all_refused("WorldBegin", &[(&text, "limit")]);
}
