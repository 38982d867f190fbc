//! The example of a pass that writes a mesh's vertices, and its page of the manual.

use crate::authoring::checkout;
use crate::support::{Folder, assert_says, printed};

#[test]
fn the_waves_example_throws_the_shadow_of_its_waves() {
    let folder = Folder::new();
    // With direct light alone, the sun's shadows are black.
    let shadows = |options: &str| {
        let arguments = format!("render --size 64x36 --spp 1 --max-depth 1 {options} -o waves.exr");
        printed(0, folder.example("waves", &arguments).output().unwrap());
        Vec::from_iter(folder.pixels("waves.exr").iter().map(|pixel| pixel.y < 0.01))
    };
    let differences = |a: &[bool], b: &[bool]| a.iter().zip(b).filter(|(a, b)| a != b).count();
    let [start, half_a_period, whole_period] = ["--time 0", "--time 1", "--time 2"].map(shadows);
    assert!(differences(&start, &half_a_period) > 100);
    assert!(differences(&start, &whole_period) < 5);
}

#[test]
fn the_manual_shows_the_waves_as_they_are() {
    let read = |path: &str| std::fs::read_to_string(checkout().join(path)).unwrap().replace("\r\n", "\n");
    for (file, language) in [("main.rs", "rust"), ("waves.hlsl", "hlsl")] {
        let path = format!("tools/examples/waves/{file}");
        assert_says(
            &read("docs/extending/meshes.md"),
            &format!("(../../{path}):\n\n```{language}\n{}```\n", read(&path)),
        );
    }
}
