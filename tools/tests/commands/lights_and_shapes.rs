//! The examples of a light and of a procedural shape, and their page of the manual.

use crate::authoring::{checkout, run_example};
use crate::support::{Folder, assert_says};

const WIDTH: usize = 32;

#[test]
fn the_distance_shape_example_is_a_ring() {
    let folder = Folder::new();
    run_example(&folder, "distance_shape", "-o ring.exr");
    let is_green = Vec::from_iter(folder.pixels("ring.exr").iter().map(|pixel| pixel.y > 3.0 * pixel.x));
    let runs = |row: &[bool]| row.chunk_by(|a, b| a == b).filter(|run| run[0]).count();
    let rows_through_the_hole = is_green.chunks(WIDTH).filter(|row| runs(row) == 2).count();
    let green = is_green.iter().filter(|&&is_green| is_green).count();
    assert!((30..100).contains(&green) && rows_through_the_hole >= 3, "{green} pixels, {rows_through_the_hole} rows");
}

#[test]
fn the_striped_light_example_throws_stripes() {
    let folder = Folder::new();
    run_example(&folder, "striped_light", "-o stripes.exr");
    let pixels = folder.pixels("stripes.exr");
    let floor = Vec::from_iter(pixels[20 * WIDTH..][..WIDTH].iter().map(|pixel| pixel.z - pixel.y > 0.25));
    let stripes = floor.chunk_by(|a, b| a == b).filter(|run| run[0]).count();
    assert!((3..=6).contains(&stripes), "{floor:?}");
}

#[test]
fn the_manual_shows_both_examples_as_they_are() {
    let read = |path: &str| std::fs::read_to_string(checkout().join(path)).unwrap().replace("\r\n", "\n");
    let manual = read("docs/extending/lights-and-shapes.md");
    for (example, shader) in [("distance_shape", "ring.hlsl"), ("striped_light", "blind.hlsl")] {
        for (file, language) in [("main.rs", "rust"), (shader, "hlsl")] {
            let path = format!("tools/examples/{example}/{file}");
            assert_says(&manual, &format!("(../../{path}):\n\n```{language}\n{}```\n", read(&path)));
        }
    }
}
