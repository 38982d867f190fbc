//! The toon and Phong examples, and the page that shows them.

use lucerna::glam::Vec4;

use crate::authoring::{checkout, run_example};
use crate::support::{Folder, assert_says};

const ONLY_DIRECT_LIGHT: &str =
    "--mode hybrid --frames 1 --disable taa --disable denoise --disable reflections --disable refraction";
/// Each of these gives a radiance of 1 to a white surface that faces +z.
const SUN: &str = r#"LightSource "distant" "point3 from" [0 0 1] "point3 to" [0 0 0] "rgb L" [3.1416 3.1416 3.1416]"#;
const LAMP: &str = r#"AreaLightSource "diffuse" "rgb L" [31416 31416 31416] "bool twosided" true
    Shape "trianglemesh" "point3 P" [-1 0 100  1 0 100  0 1 100]"#;
/// Rows of the ramp, in its shadow and in the light.
const SHADED_ROW: usize = 4;
const LIT_ROW: usize = 27;

fn ramp_under(light: &str) -> Folder {
    let folder = Folder::new();
    folder.write("room.pbrt", &[include_str!("ramp.pbrt"), light].concat());
    folder
}

fn row(pixels: &[Vec4], row: usize) -> Vec<f32> {
    pixels[32 * row..][..32].iter().map(|pixel| pixel.y).collect()
}

#[test]
fn the_toon_example_has_bands_and_shadows_in_hybrid() {
    for (light, tracer) in [(SUN, "query"), (LAMP, "pipeline")] {
        let folder = ramp_under(light);
        run_example(&folder, "toon", &format!("-o toon.exr --tracer {tracer} {ONLY_DIRECT_LIGHT}"));
        let pixels = folder.pixels("toon.exr");
        assert_eq!(row(&pixels, SHADED_ROW), [0.0; 32], "{light}");
        let mut levels = Vec::from_iter(row(&pixels, LIT_ROW).iter().map(|level| (50.0 * level).round() as u32));
        levels.sort();
        levels.dedup();
        // In fiftieths: three bands of an albedo of 0.6, and the highlight.
        assert_eq!(levels, [10, 20, 30, 40], "{light}");
    }
}

#[test]
fn the_toon_example_is_its_pattern_in_path() {
    let folder = ramp_under(SUN);
    run_example(&folder, "toon", "-o toon.exr --mode path --tracer compute");
    let pixels = folder.pixels("toon.exr");
    assert_eq!(row(&pixels, SHADED_ROW), [0.0; 32]);
    let mut lit = row(&pixels, LIT_ROW);
    lit.sort_by(f32::total_cmp);
    assert!(lit.windows(2).all(|pair| pair[1] - pair[0] < 0.04), "{lit:?}");
    assert!(lit[0] < 0.2 && (lit[31] - 0.6).abs() < 0.01, "{lit:?}");
}

#[test]
fn the_phong_example_shows_its_ball_in_the_ray_tracing_pipeline() {
    let folder = Folder::new();
    run_example(&folder, "phong", "-o phong.exr --tracer pipeline");
    let green = folder.pixels("phong.exr").iter().filter(|pixel| pixel.y > 3.0 * pixel.x).count();
    assert!((30..150).contains(&green), "{green} green pixels");
}

#[test]
fn the_manual_shows_the_materials_as_they_are() {
    let read = |path: &str| std::fs::read_to_string(checkout().join(path)).unwrap().replace("\r\n", "\n");
    let page = read("docs/extending/materials.md");
    for (path, language) in [
        ("tools/examples/toon/main.rs", "rust"),
        ("tools/examples/toon/toon.hlsl", "hlsl"),
        ("tools/examples/phong/main.rs", "rust"),
        ("tools/examples/phong/phong.hlsl", "hlsl"),
        ("tools/tests/commands/materials/stripes.rs", "rust"),
        ("tools/tests/commands/materials/stripes.hlsl", "hlsl"),
    ] {
        assert_says(&page, &format!("(../../{path}):\n\n```{language}\n{}```\n", read(path)));
    }
}
