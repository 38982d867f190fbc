//! `--alpha`.

use lucerna::glam::Vec4;

use super::channels;
use crate::support::{Folder, ROUNDING, assert_says};

/// Two red lamps, of which the right one is half there, before a background that is brighter and green.
const LAMPS: &str = r#"
Camera "orthographic"
Film "rgb" "integer xresolution" 24 "integer yresolution" 12 "float iso" 200
WorldBegin
LightSource "infinite" "rgb L" [0 4 0]
Material "diffuse" "rgb reflectance" [0 0 0]
AreaLightSource "diffuse" "rgb L" [0.25 0 0] "bool twosided" true
Shape "trianglemesh" "point3 P" [-1.9 -0.9 1  -0.1 -0.9 1  -1 0.9 1] "integer indices" [0 1 2]
Shape "trianglemesh" "point3 P" [0.1 -0.9 1  1.9 -0.9 1  1 0.9 1] "integer indices" [0 1 2] "float alpha" 0.5
"#;
/// The lamps' radiance on the film, and the share of the image that they cover.
const RED: f32 = 0.5;
const COVERED: f32 = 1.5 * (1.8 * 1.8 / 2.0) / 8.0;

fn assert_premultiplied(folder: &Folder, name: &str) {
    let channels = channels(folder, name);
    let (alpha, red, green) = (&channels["A"], &channels["R"], &channels["G"]);
    let mean = alpha.iter().sum::<f32>() / alpha.len() as f32;
    assert!((mean / COVERED - 1.0).abs() < 0.05, "{name} covers {mean}");
    assert!(alpha[0] < 1e-4 && alpha[8 * 24 + 6] > 0.999 && alpha.iter().any(|share| (0.7..0.9).contains(share)));
    for pixel in 0..alpha.len() {
        let (red, green, alpha) = (red[pixel], green[pixel], alpha[pixel]);
        assert!(green.abs() < 1e-3 && (red - RED * alpha).abs() < 2e-3, "{name} at {pixel}: {red} {green} {alpha}");
    }
}

#[test]
fn the_path_tracer_leaves_no_background_at_an_edge_in_shards_and_in_a_png() {
    let folder = Folder::new();
    folder.write("lamps.pbrt", LAMPS);
    let render = "render lamps.pbrt --spp 16 --alpha";
    folder.run(&format!("{render} -o whole.exr"));
    assert_premultiplied(&folder, "whole.exr");

    folder.run(&format!("{render} --shard 0/2 -o 0.exr"));
    folder.run(&format!("{render} --shard 1/2 -o 1.exr"));
    folder.run("merge 0.exr 1.exr -o merged.exr");
    assert!(folder.error("merged.exr", "whole.exr") < ROUNDING);
    assert_premultiplied(&folder, "merged.exr");
    assert_says(&folder.fail(2, "merge 0.exr 1.exr -o merged.pfm"), "can hold");
    assert_says(&folder.fail(1, "render lamps.pbrt --resume=merged.exr -o a.exr"), "its --alpha is on, not absent");

    folder.run("merge 0.exr 1.exr -o merged.png");
    folder.run(&format!("{render} --resume=merged.exr -o resumed.png"));
    let (pixels, alpha) = (folder.pixels("resumed.png"), &channels(&folder, "whole.exr")["A"]);
    assert_eq!(pixels, folder.pixels("merged.png"));
    let inside: Vec4 = pixels[8 * 24 + 6];
    for (pixel, alpha) in pixels.iter().zip(alpha) {
        assert!((pixel.w - alpha).abs() < 1.0 / 255.0, "{pixel} for {alpha}");
        assert!(*alpha == 0.0 || pixel.truncate().abs_diff_eq(inside.truncate(), 0.02), "{pixel} is not {inside}");
    }
}

#[test]
fn the_hybrid_pipeline_leaves_no_background_at_an_edge() {
    let folder = Folder::new();
    folder.write("lamps.pbrt", LAMPS);
    folder.run("render lamps.pbrt --mode hybrid --frames 8 --disable lighting --alpha -o a.exr");
    assert_premultiplied(&folder, "a.exr");
}
