//! Renders the cases that importers commonly get wrong, in both pipelines.

mod gltf;
mod integrators;
mod models;
mod pbrt;

use lucerna_content::{Scene, load};
use lucerna_engine::World;
use lucerna_passes::hybrid;
use lucerna_passes::testing::{Harness, TestImage};

const SIDE: u32 = 16;

fn harness() -> Harness {
    Harness::new(World::default(), SIDE, SIDE)
}

/// The path-traced and the hybrid image of the first of these files, each with its name. All pixels are finite.
fn render(harness: &mut Harness, files: &[(&str, &[u8])]) -> [(&'static str, TestImage); 2] {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    let scene = load(folder.path().join(files[0].0)).unwrap();
    render_scene(harness, &scene, &folder.path().display().to_string())
}

/// The same for a scene. A `scope` of its own keeps the scene before out of the history.
fn render_scene(harness: &mut Harness, scene: &Scene, scope: &str) -> [(&'static str, TestImage); 2] {
    harness.reset(World::from_scene(scene));
    // Direct light decides every case here, and these passes take the longest to compile.
    for pass in ["global-illumination", "reflections", "denoise"] {
        harness.renderer.controls.switch(pass, false);
    }
    let real_time = harness.frames(4, |frame| frame.scope(scope, hybrid).radiance);
    let pictures = [("path", harness.path_trace(32)), ("hybrid", real_time)];
    for (mode, picture) in &pictures {
        assert!(picture.pixels.iter().all(|pixel| pixel.is_finite()), "{mode} gave a pixel that is not finite");
    }
    pictures
}

/// The green of the pixel in the middle.
fn middle(picture: &TestImage) -> f32 {
    picture.at(SIDE / 2, SIDE / 2).y
}
