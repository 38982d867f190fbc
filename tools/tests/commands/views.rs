//! The example of a second camera.

use lucerna::glam::{UVec2, Vec3, Vec4, uvec2};

use crate::authoring::checkout;
use crate::support::{Folder, assert_says, printed};

/// The mean colour of a square, in an image of this width.
fn square(pixels: &[Vec4], width: u32, corner: UVec2, side: u32) -> Vec3 {
    let at = |index: u32| pixels[((corner.y + index / side) * width + corner.x + index % side) as usize].truncate();
    (0..side * side).map(at).sum::<Vec3>() / (side * side) as f32
}

#[test]
fn the_monitor_example_shows_the_second_cameras_picture() {
    let folder = Folder::new();
    // With no scale on the film, the screen is as bright as what its camera sees.
    folder.write("room.pbrt", &folder.read("room.pbrt").replace("\"float iso\" 200", ""));
    let run = |status, options: &str| {
        let arguments = format!("render room.pbrt --size 64x48 --frames 8 --disable real-time {options}");
        printed(status, folder.example("monitor", &arguments).output().unwrap())
    };
    run(0, "-o room.exr");
    run(0, "--show monitor/path_mean -o feed.exr");
    let (room, feed) = (folder.pixels("room.exr"), folder.pixels("feed.exr"));
    // The screen is 22 pixels wide. Its top left quarter shows the screen itself, which changes with each frame.
    for quarter in [uvec2(1, 0), uvec2(0, 1), uvec2(1, 1)] {
        let shown = square(&room, 64, uvec2(37, 7) + 11 * quarter, 10);
        let seen = square(&feed, 128, uvec2(4, 2) + 64 * quarter, 59);
        assert!((shown / seen - 1.0).abs().max_element() < 0.04, "{quarter}: {shown} for {seen}");
    }

    run(0, "--post swap.hlsl -o swapped.exr");
    let swapped_once = Vec::from_iter(room.iter().map(|pixel| pixel.with_x(pixel.z).with_z(pixel.x)));
    assert_eq!(folder.pixels("swapped.exr"), swapped_once);
    assert_says(&run(2, "--disable monitor/blom -o no.exr"), "`monitor/bloom`");
}

#[test]
fn the_manual_shows_the_monitor_and_the_integrator_as_they_are() {
    let read = |path: &str| std::fs::read_to_string(checkout().join(path)).unwrap().replace("\r\n", "\n");
    for (page, file, language) in [
        ("views", "monitor/main.rs", "rust"),
        ("integrators", "integrator/main.rs", "rust"),
        ("integrators", "integrator/direct.hlsl", "hlsl"),
    ] {
        let (page, path) = (read(&format!("docs/extending/{page}.md")), format!("tools/examples/{file}"));
        assert_says(&page, &format!("(../../{path}):\n\n```{language}\n{}```\n", read(&path)));
    }
}
