//! Saved views, opened by the commands. `version-1.lucerna` stands for the files that users have, so it never changes.

use crate::support::{Folder, ROUNDING, assert_says};

pub const TILES: &str = include_str!("tiles.gltf");
const VIEW: &str = include_str!("version-1.lucerna");

fn folder_with_view() -> Folder {
    let folder = Folder::new();
    folder.write("tiles.gltf", TILES);
    folder.write("tiles.lucerna", VIEW);
    folder
}

#[test]
fn a_saved_view_renders_as_the_scene_would_with_those_edits_in_it() {
    let folder = folder_with_view();
    let changes = [
        ("[0, 0, 4]", "[0.5, 0, 4]"),
        ("\"yfov\": 0.8", "\"yfov\": 1"),
        ("[0.75, 0, 0]", "[0.75, 0.5, 0]"),
        ("[0.8, 0.05, 0.05, 1]", "[0.05, 0.05, 0.8, 1], \"roughnessFactor\": 0.5"),
        ("[2, 0.25, 1]", "[1, 0.5, 1]"),
    ];
    folder.write("edited.gltf", &changes.iter().fold(TILES.to_owned(), |text, (old, new)| text.replace(old, new)));
    let options = "--size 32x24 --spp 4 --max-depth 2 --exposure 0.5 --tonemap reinhard --disable bloom";
    folder.run(&format!("render edited.gltf {options} -o edited.png"));

    // As Notepad saves it, and opened from another folder. One setting is of a pipeline that does not run.
    std::fs::create_dir(folder.path("über")).unwrap();
    folder.write("über/tiles.gltf", TILES);
    folder.write("über/tiles.lucerna", &format!("\u{feff}{}", VIEW.replace('\n', "\r\n")));
    let printed = folder.run("render über/tiles.lucerna -o saved.png");
    assert!(!printed.contains("warning"), "{printed}");
    assert!(folder.error("saved.png", "edited.png") < 1e3 * ROUNDING);

    for input in ["tiles.lucerna", "tiles.gltf"] {
        assert_says(&folder.fail(1, &format!("graph tiles.lucerna -o {input}")), input);
    }
    assert_eq!((folder.read("tiles.lucerna"), folder.read("tiles.gltf")), (VIEW.into(), TILES.into()));
}

#[test]
fn parts_merge_across_a_change_of_look_and_not_across_an_edit() {
    let folder = folder_with_view();
    let render_shard = |shard: u32, view: &str, output: &str| {
        folder.write("tiles.lucerna", view);
        folder.run(&format!("render tiles.lucerna --shard {shard}/2 -o {output}"));
    };
    render_shard(0, VIEW, "first.exr");
    render_shard(1, &VIEW.replace("reinhard", "aces"), "second.exr");
    render_shard(1, &VIEW.replace("roughness = 0.5", "roughness = 0.6"), "other.exr");
    folder.run("merge first.exr second.exr -o whole.exr");
    assert_says(&folder.fail(1, "merge first.exr other.exr -o mixed.exr"), "its scene is");
}

#[test]
fn an_edit_whose_entity_has_gone_is_reported_with_its_line() {
    let folder = folder_with_view();
    // The shape with no name is found again, though another now comes before it.
    folder.write("tiles.gltf", &TILES.replace("red tile", "tile").replace("[0, 1, 4]", "[4, 0, 1]"));
    let printed = folder.run("info tiles.lucerna");
    assert_says(&printed, "tiles.lucerna:34: the scene no longer has `red tile`");
    assert_eq!(printed.matches("tiles.lucerna:").count(), 1, "{printed}");

    folder.write("tiles.gltf", &TILES.replace("[0, -1, 0]", "[0, -2, 0]"));
    folder.write("tiles.lucerna", &VIEW.replace("roughness =", "sigma ="));
    let printed = folder.run("info tiles.lucerna");
    assert_says(&printed, "tiles.lucerna:34: `red tile` has no Material with `sigma`");
    assert_says(&printed, "tiles.lucerna:38: the scene no longer has the mesh from [-0.5, -0.5, 0.0]");
}

#[test]
fn each_fault_of_a_saved_view_has_its_line_and_cause() {
    let folder = folder_with_view();
    for (right, wrong, expected) in [
        (
            "version = 1",
            "version = 2\nnovel = true",
            ":2: this release of Lucerna reads version 1, and the file has version 2",
        ),
        ("version = 1", "", "missing field `version`"),
        ("scene =", "scen =", ":3: unknown field `scen`"),
        ("tiles.gltf", "gone.gltf", "gone.gltf: cannot read"),
        ("tonemap =", "tonemapp =", ":12: a saved view has no option `tonemapp`; did you mean `tonemap`?"),
        ("32x24", "32", ":10: invalid value '32' for '--size <WxH>'"),
        ("bloom = false", "bloom = \"off\"", ":15: expected true, false or a number"),
        ("bloom = false", "bloom = ", ":15: "),
        ("[0.0, 0.0, 1.0]]\nfield", "[0.0, 0.0, 0.0]]\nfield", ":18: the camera makes no image"),
        ("[0.75, 0.5, 0.0]", "[0.75, nan, 0.0]", ":30: Transform: `position`: it is not a finite number"),
        ("[0.75, 0.5, 0.0]", "[0.75, 0.5]", ":30: Transform: `position`: invalid length 2"),
        ("roughness = 0.5", "roughness = 7", ":34: Material: `roughness`: 7 is not from 0 to 1"),
    ] {
        folder.write("tiles.lucerna", &VIEW.replacen(right, wrong, 1));
        assert_says(&folder.fail(1, "info tiles.lucerna"), expected);
    }
}

#[test]
fn a_variant_is_chosen_by_the_file_unless_the_command_line_names_one() {
    let folder = folder_with_view();
    let mapping =
        r#""material": 0, "extensions": {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}}}"#;
    let names = r#""extensions": {"KHR_materials_variants": {"variants": [{"name": "plain"}, {"name": "all green"}]}}, "asset""#;
    folder.write("tiles.gltf", &TILES.replace(r#""material": 0}"#, mapping).replace(r#""asset""#, names));
    folder.write(
        "green.lucerna",
        "version = 1\nscene = 'tiles.gltf'\noptions = { variant = 'all green', size = '32x24', spp = 4 }",
    );
    let has_red = |options: &str| {
        folder.run(&format!("render green.lucerna {options} -o a.exr"));
        folder.pixels("a.exr").iter().any(|pixel| pixel.x > 3.0 * pixel.y)
    };
    assert_eq!([has_red(""), has_red("--variant 0")], [false, true]);
    assert_says(&folder.fail(1, "render tiles.gltf --variant blue -o a.exr"), "1 \"all green\"");
}
