//! Curves become tubes and ribbons of triangles, and hair gets its pigments.

use std::f32::consts::PI;

use glam::{Vec3, vec3};
use lucerna_content::{Bounds, MaterialKind};

use crate::support::*;

const STRAIGHT: &str = r#"Shape "curve" "float width" 0.5 "point3 P" [0 0 0  0 1 0  0 2 0  0 3 0]"#;

#[test]
fn a_tube_has_the_curves_girth_and_faces_outwards() {
    let scene = v4(STRAIGHT);
    let tube = mesh(object(&scene));
    assert!((areas(tube).map(Vec3::length).sum::<f32>() - 3.0 * 0.5 * PI).abs() < 1e-3);
    for (position, &normal) in tube.positions.iter().zip(&tube.normals) {
        assert_near(position.with_y(0.0).normalize(), normal);
    }
}

#[test]
fn each_basis_and_degree_passes_through_its_points() {
    for (parameters, points, middle, end) in [
        ("", "0 0 0  0 8 0  8 8 0  8 0 0", vec3(4.0, 6.0, 0.0), vec3(8.0, 0.0, 0.0)),
        (r#""integer degree" 2"#, "0 0 0  4 8 0  8 0 0", vec3(4.0, 4.0, 0.0), vec3(8.0, 0.0, 0.0)),
        (
            r#""string basis" "bspline""#,
            "0 0 0  6 0 0  12 6 0  18 0 0  24 0 0",
            vec3(12.0, 4.0, 0.0),
            vec3(18.0, 1.0, 0.0),
        ),
        (
            r#""string basis" "bspline" "integer degree" 2"#,
            "0 0 0  4 8 0  8 0 0",
            vec3(4.0, 6.0, 0.0),
            vec3(6.0, 4.0, 0.0),
        ),
    ] {
        let scene = v4(&format!(r#"Shape "curve" "float width" 0.001 {parameters} "point3 P" [{points}]"#));
        let positions = &mesh(object(&scene)).positions;
        assert!(positions.iter().any(|position| position.distance(middle) < 0.01), "{parameters}");
        assert_near(*positions.last().unwrap(), end);
    }
}

#[test]
fn a_ribbon_lies_across_its_normals() {
    let scene = v4(&format!(r#"{STRAIGHT} "string type" "ribbon" "normal N" [0 0 1  0 0 1] "float width1" 1"#));
    let ribbon = mesh(object(&scene));
    assert_near(Bounds::around(ribbon.positions.iter().copied()).size(), [1.0, 3.0, 0.0]);
    assert_near(areas(ribbon).sum::<Vec3>().abs(), [0.0, 0.0, 2.25]);
    assert_near(ribbon.normals[0], Vec3::Z);
}

#[test]
fn neighbours_share_a_mesh_until_something_about_them_differs() {
    let alone = mesh(object(&v4(STRAIGHT))).triangles.len();
    let scene = v4(&format!(
        r#"{STRAIGHT} {STRAIGHT} {STRAIGHT} Material "hair" {STRAIGHT} {STRAIGHT} Translate 1 0 0 {STRAIGHT}
           {STRAIGHT} "float alpha" 0.5 {STRAIGHT}"#
    ));
    let curves = Vec::from_iter(objects(&scene).into_iter().map(|object| mesh(object).triangles.len() / alone));
    assert_eq!((curves, scene.unsupported.len()), (vec![3, 2, 1, 1, 1], 0));
}

#[test]
fn a_faulty_curve_is_named_by_its_own_line() {
    for (fault, cause) in [
        (r#""point3 P" [0 0 0  1 1 1]"#, "needs 4 points"),
        (r#""integer degree" 5"#, "is 2 or 3"),
        (r#""string basis" "hermite""#, "not \"hermite\""),
    ] {
        let world = format!("{STRAIGHT}\nShape \"curve\" {fault}");
        assert_refused(Folder::new().load(format!("WorldBegin\n{world}")), "scene.pbrt:3", cause);
        let scene = v3(&world);
        assert_warned(&scene, 3, cause);
        assert_eq!(objects(&scene).len(), 1);
    }
}

#[test]
fn hair_takes_one_way_of_giving_its_colour() {
    let pigments = |parameters: &str| {
        let scene = v4(&format!(r#"Material "hair" {parameters} {STRAIGHT}"#));
        let MaterialKind::Hair(hair) = &object(&scene).material.kind else { panic!("not hair") };
        [&hair.absorption, &hair.color, &hair.eumelanin, &hair.pheomelanin].map(|texture| texture.average().x)
    };
    assert_eq!(pigments(""), [0.0, 1.0, 1.3, 0.0]);
    assert_eq!(pigments(r#""float pheomelanin" 2"#), [0.0, 1.0, 0.0, 2.0]);
    assert_eq!(pigments(r#""rgb reflectance" [.5 .5 .5] "float eumelanin" 2"#), [0.0, 0.5, 0.0, 0.0]);
}
