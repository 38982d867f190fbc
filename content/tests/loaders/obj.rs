//! The geometry of OBJ files, their faults, and the ways in which they are saved.

use glam::{Vec2, Vec3};
use lucerna_content::*;

use crate::support::*;

/// Two faces that meet at a right angle along the y axis.
const FOLD: &str = "v 0 0 0\nv 0 1 0\nv 1 0 0\nv 0 0 -1\n";

fn model(text: &str) -> Result<Scene, Error> {
    load(Folder::new().write("a.obj", text))
}

#[test]
fn a_polygon_that_is_not_convex_keeps_its_outline() {
    let scene = model("v 2 2 0\nv 1 1 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf -5 -4 -3 -2 -1").unwrap();
    assert!(areas(mesh(object(&scene))).all(|area| area.z >= 0.0));
    assert_near(areas(mesh(object(&scene))).sum::<Vec3>(), [0.0, 0.0, 3.0]);
}

#[test]
fn faces_are_smooth_only_within_one_group() {
    let normals = |first: &str, second: &str| {
        mesh(object(&model(&format!("{FOLD}s {first}\nf 1 3 2\ns {second}\nf 1 2 4")).unwrap())).normals.clone()
    };
    assert_near(normals("1", "1")[0], Vec3::new(-1.0, 0.0, 1.0).normalize());
    assert_eq!(normals("1", "2"), [[Vec3::Z; 3], [Vec3::NEG_X; 3]].concat());
    assert_eq!(normals("0", "off"), []);
    let partly = model(&format!("{FOLD}vn 0 2 0\nf 1//1 3//1 2//1\nf 1 2 4")).unwrap();
    assert_eq!(mesh(object(&partly)).normals, [[Vec3::Y; 3], [Vec3::NEG_X; 3]].concat());
}

#[test]
fn groups_are_named_nodes_under_their_objects() {
    let scene = model(&format!("{FOLD}o my car\ng door\nf 1 2 3\ng roof\nf 1 2 4\ng door\nf 2 3 4\no road\nf 1 2 3"));
    let scene = scene.unwrap();
    let nodes = Vec::from_iter(scene.nodes.iter().map(|node| (node.name.as_deref().unwrap(), node.parent)));
    assert_eq!(nodes, [("my car", None), ("door", Some(0)), ("roof", Some(0)), ("road", None)]);
    assert_eq!(mesh(object(&scene)).triangles.len(), 2);
}

#[test]
fn colours_are_srgb_and_v_runs_up() {
    for (half, full) in [("0.502", "1"), ("128", "255")] {
        let scene =
            model(&format!("v 0 0 0 {half} 0 {full}\nv 1 0 0 0 0 0\nv 0 1 0 0 0 0\nvt 0.5 0.25\nf 1/1 2/1 3/1"));
        let scene = scene.unwrap();
        assert_near(mesh(object(&scene)).colors[0].truncate(), [0.216, 0.0, 1.0]);
        assert!(matches!(&standard_of(object(&scene)).base_color, Texture::Node(_)));
        assert_eq!(mesh(object(&scene)).uvs[0], Vec2::new(0.5, 0.75));
    }
}

#[test]
fn points_and_lines_are_drawn_and_bare_vertices_are_points() {
    let strokes = |text: &str| {
        let scene = model(text).unwrap();
        Vec::from_iter(objects(&scene).into_iter().map(|it| (mesh(it).stroke.unwrap(), mesh(it).triangles.len())))
    };
    assert_eq!(strokes(&format!("{FOLD}l 1 2 3\np 4")), [(Stroke::Lines, 12), (Stroke::Points, 4)]);
    assert_eq!(strokes(FOLD), [(Stroke::Points, 16)]);
}

#[test]
fn a_model_is_framed_and_lit_and_all_its_files_are_recorded() {
    let folder = Folder::new().with("a.mtl", MTL).with("a.png", png(&[[9; 4]]));
    let path = folder.write("a.obj", OBJ);
    let (mut scene, reads) = record_reads(|| load(&path).unwrap()).unwrap();
    assert_eq!((scene.files.len(), Vec::from_iter(reads.hashes.into_keys())), (3, scene.files.clone()));
    scene.frame_and_light();
    assert!(matches!(light(&scene).0, Light::Environment { .. }));
    assert!(camera(&scene).1.translation.z > 1.0);
    assert!(scene.summary().to_string().starts_with("format         OBJ"));
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let folder = Folder::new().with("a.png", png(&[[9; 4]]));
    let forms: [fn(&str) -> Vec<u8>; 7] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replace(' ', " \t").trim_end().into(),
        |text| text.replace("0\n", "0 # a note\n\n  ").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| gzip(text),
    ];
    let scenes = forms.map(|form| {
        folder.write("a.mtl", form(MTL));
        let scene = load(folder.write("no extension", form(OBJ))).unwrap();
        assert_eq!((&*scene.warnings, &*scene.unsupported), (&[][..], &[][..]));
        folder.describe(&scene)
    });
    assert!(scenes.iter().all(|scene| *scene == scenes[0]));
}

#[test]
fn faults_have_their_lines() {
    for (statement, cause) in [
        ("f 1 2 5", "index 5 is out of range: there are 4 vertices"),
        ("f 0 1 2", "index 0 is out of range"),
        ("f -5 1 2", "index -5 is out of range"),
        ("f 1//1 2//2 3//1\nvn 0 0 1", "there are 1 normals"),
        ("f 1 2 x", "\"x\" is not an index"),
        ("v 1,5 0 0\nf 1 2 3", "\"1,5\" is not a number"),
        ("v 1 0", "needs 3 numbers, not 2"),
    ] {
        assert_refused(model(&format!("{FOLD}{statement}")), "a.obj:5", cause);
    }
    let huge = format!("{FOLD}f{}", " 1 2 3".repeat(limits::POLYGON_CORNERS));
    assert_refused(model(&huge), "a.obj:5", "corners, and the limit is");
    let scene = model(&format!("{FOLD}f 1 2 3\nsurf 0 1 0 1 1 2 3 4\nshiny on")).unwrap();
    assert_listed(&scene, "a.obj:6", "free-form");
    assert!(scene.warnings[0].to_string().ends_with("a.obj:7: \"shiny\" is not a statement (ignored)"));
}
