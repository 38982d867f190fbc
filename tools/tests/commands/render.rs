//! `lucerna render`, `compare` and `info`.

use std::collections::BTreeMap;

use lucerna::glam::{Vec3Swizzles, uvec2};

use crate::support::{Folder, assert_says};

#[test]
fn each_format_holds_the_same_image_and_the_scene_chooses_no_file() {
    let folder = Folder::new();
    for name in ["a.exr", "a.PFM", "a.png"] {
        folder.run(&format!("render room.pbrt -o {name}"));
    }
    assert_eq!(folder.list(""), ["a.PFM", "a.exr", "a.png", "room.pbrt", "swap.hlsl"]);
    assert_eq!(folder.list("..").len(), 1);
    assert_eq!(folder.pixels("a.exr"), folder.pixels("a.PFM"));
    for image in [folder.image("a.exr"), folder.image("a.png")] {
        assert_eq!(image.size, uvec2(32, 24));
        let (wedge, left, right) = (image.texel(16, 10), image.texel(2, 20), image.texel(29, 20));
        assert!(wedge.x > 2.0 * wedge.z && left.x > right.x, "{wedge} {left} {right}");
    }
}

#[test]
fn options_override_the_scene_and_stats_report_them() {
    let folder = Folder::new();
    folder.run("render room.pbrt --size 20x10 --spp 3 --tracer compute --stats stats.json -o a.exr");
    let stats = folder.json("stats.json");
    assert_eq!(
        (folder.image("a.exr").size, &stats["samples"], &stats["tracer"]),
        (uvec2(20, 10), &3.into(), &"compute".into())
    );
    assert!(
        ["load_seconds", "compile_seconds", "render_seconds"].iter().all(|name| stats[name].as_f64().unwrap() > 0.0)
    );
    let passes = stats["passes"].as_array().unwrap();
    assert!(
        passes.iter().any(|pass| pass["name"] == "accumulate" && pass["gpu_ms"].as_f64().unwrap() > 0.0),
        "{stats}"
    );

    folder.run("render room.pbrt --size 20x10 --spp 3 --seed 1 -o b.exr");
    assert!(folder.error("b.exr", "a.exr") > 0.0);
    // The lamp is out of view, so with no bounce there is nothing to see.
    folder.run("render room.pbrt --max-depth 0 -o dark.exr");
    assert_eq!(folder.mean("dark.exr").max_element(), 0.0);
}

#[test]
fn radiance_comes_after_post_and_before_exposure() {
    let folder = Folder::new();
    folder.run("render room.pbrt -o plain.exr");
    folder.run("render room.pbrt --post swap.hlsl --exposure 3 --tonemap aces -o swapped.exr");
    assert!(folder.mean("swapped.exr").abs_diff_eq(folder.mean("plain.exr").zyx(), 1e-6));
    folder.run("render room.pbrt --exposure -1 --disable bloom,tonemap -o shown.png");
    assert!(folder.mean("shown.png").abs_diff_eq(folder.mean("plain.exr") / 2.0, 0.01));
}

#[test]
fn mistakes_are_found_before_any_sample_is_taken() {
    let folder = Folder::new();
    folder.write("broken.hlsl", "void main( {");
    folder.write(
        "velvet.pbrt",
        &(folder.read("room.pbrt") + "Material \"velvet\"\nShape \"trianglemesh\" \"point3 P\" [0 0 0 1 0 0 0 1 0]\n"),
    );
    for (status, arguments, message) in [
        (1, "room.pbrt -o missing/a.exr", "there is no folder"),
        (1, "room.pbrt -o a.exr --stats missing/a.json", "there is no folder"),
        (1, "absent.pbrt -o a.exr", "absent.pbrt"),
        (1, "velvet.pbrt -o a.exr", "velvet.pbrt:16"),
        (1, "room.pbrt -o a.exr --post broken.hlsl", "broken.hlsl:1"),
        (1, "room.pbrt -o a.exr --show nromal", "did you mean `normal`?"),
        (1, "room.pbrt -o a.exr --size 100000x100000", "too large"),
        (2, "room.pbrt -o a.jpg", ".exr, .pfm or .png"),
        (2, "room.pbrt -o a.exr --size 0x5", "above 0"),
        (2, "room.pbrt -o a.exr --mode pth", "did you mean `path`?"),
        (2, "room.pbrt -o a.exr --disable blom", "did you mean `bloom`?"),
        (2, "room.pbrt -o a.exr --set bloom.strenght=1", "did you mean `bloom.strength`?"),
        (2, "room.pbrt -o a.exr --shard 2/2", "I/N"),
        (2, "room.pbrt -o a.png --shard 0/2", "raw samples"),
        (2, "room.pbrt -o a.png --fps 24", "####"),
        (2, "room.pbrt -o #.png --fps 1e9 --until 1", "frames are more than"),
        (2, "room.pbrt -o a.exr --layers depth --show meter", "not the frame's size"),
    ] {
        assert_says(&folder.fail(status, &format!("render {arguments} --spp 4000000000")), message);
    }
    assert_says(&folder.fail(2, "rnder room.pbrt"), "did you mean `render`?");
    assert_eq!(folder.list(""), ["broken.hlsl", "room.pbrt", "swap.hlsl", "velvet.pbrt"]);
    assert_says(&folder.run("info velvet.pbrt"), "velvet.pbrt:16");
    assert_says(&folder.run("render velvet.pbrt --allow-unsupported -o a.exr"), "velvet.pbrt:16");
}

#[test]
fn hybrid_refuses_what_only_the_path_tracer_renders() {
    let folder = Folder::new();
    folder.write("direct.pbrt", "\nIntegrator \"directlighting\"\nWorldBegin\nWorldEnd\n");
    let place = "direct.pbrt:2: the integrator";
    assert_says(&folder.fail(1, "render direct.pbrt --mode hybrid -o a.exr"), place);
    assert_says(&folder.run("info direct.pbrt"), place);
    assert!(!folder.run("info room.pbrt").contains("hybrid"));
    assert!(!folder.run("render direct.pbrt --size 4x4 --spp 1 -o a.exr").contains(place));
    assert_says(
        &folder.run("render direct.pbrt --mode hybrid --allow-unsupported --size 4x4 --frames 1 -o b.exr"),
        place,
    );
}

/// Each channel's value in one pixel.
fn channels_at(folder: &Folder, name: &str, pixel: usize) -> BTreeMap<String, f32> {
    let image = exr::prelude::read_first_flat_layer_from_file(folder.path(name)).unwrap();
    let channels = image.layer_data.channel_data.list.iter();
    channels
        .map(|channel| (channel.name.to_string(), channel.sample_data.value_by_flat_index(pixel).to_f32()))
        .collect()
}

#[test]
fn layers_and_shown_images_hold_the_first_hit() {
    let folder = Folder::new();
    folder.run("render room.pbrt --layers albedo,normal,depth -o a.exr");
    let floor = channels_at(&folder, "a.exr", 23 * 32);
    // The bottom row's ray leaves a camera that is 2 above the floor and looks down by `pitch`.
    let (pitch, screen_y) = (1.7f32.atan2(4.0), 17.5f32.to_radians().tan() * 23.0 / 24.0);
    let depth = 2.0 / (pitch.sin() + screen_y * pitch.cos());
    for (channel, expected) in [("albedo.G", 0.5), ("normal.X", 0.0), ("normal.Y", 1.0), ("depth.Z", depth)] {
        assert!((floor[channel] - expected).abs() < 2e-3, "{channel}: {floor:?}");
    }

    folder.run("render room.pbrt --show normal -o normal.exr");
    assert_eq!(channels_at(&folder, "normal.exr", 23 * 32)["G"], floor["normal.Y"]);
    folder.run("render room.pbrt --show depth -o depth.png");
    let shown = folder.image("depth.png");
    assert!(shown.texel(0, 23).x > 0.9 && shown.texel(0, 0).x < 0.1);
}

#[test]
#[ignore = "needs Open Image Denoise: tools/test runs it"]
fn with_denoiser_few_samples_come_closer_to_many() {
    let folder = Folder::new();
    // A lamp that stands on the floor gives noise to remove.
    folder.write(
        "noisy.pbrt",
        &folder.read("room.pbrt").replace("[-2 3 -2  -1 3 -2  -1 3 -1  -2 3 -1]", "[-4 0 -3  -4 0 3  -4 2 3  -4 2 -3]"),
    );
    for (options, name) in [("--spp 256 --seed 1", "many"), ("--spp 1", "few"), ("--spp 1 --denoise", "denoised")] {
        folder.run(&format!("render noisy.pbrt --size 64x48 {options} -o {name}.exr"));
    }
    let (before, after) = (folder.error("few.exr", "many.exr"), folder.error("denoised.exr", "many.exr"));
    assert!(after < before / 2.0, "{before} -> {after}");
}

#[test]
fn compare_measures_two_files_and_draws_their_difference() {
    use lucerna::files::{ImageFormat, Picture};
    let folder = Folder::new();
    for (name, width, value) in [("a.exr", 8, 0.5), ("b.pfm", 8, 0.3), ("wide.exr", 9, 0.3)] {
        let picture = Picture::new(uvec2(width, 4), &vec![lucerna::glam::Vec4::splat(value); 4 * width as usize]);
        std::fs::write(folder.path(name), picture.encode(ImageFormat::of(name.as_ref()).unwrap()).unwrap()).unwrap();
    }
    let result: serde_json::Value = serde_json::from_str(&folder.run("compare a.exr b.pfm --json -o d.exr")).unwrap();
    assert!((result["relative_mse"].as_f64().unwrap() - 0.4).abs() < 1e-5 && result["flip"].as_f64().unwrap() > 0.1);
    assert!((folder.mean("d.exr").x - 0.2).abs() < 1e-6);
    assert_says(&folder.run("compare a.exr a.exr -o same.png"), "FLIP          0.0000");
    assert!(folder.mean("same.png").max_element() < 0.01);
    assert_says(&folder.fail(1, "compare a.exr wide.exr"), "a.exr is 8x4, and wide.exr is 9x4");
}

#[test]
fn with_no_display_the_viewer_writes_both_pipelines_images() {
    let folder = Folder::new();
    folder.write("room-path.png", "someone's work");
    folder.run("view room.pbrt --size 32x24 --frames 4");
    assert_eq!(folder.read("room-path.png"), "someone's work");
    let (hybrid, path) = (folder.mean("room-hybrid.png"), folder.mean("room-path-2.png"));
    assert!(path.x > 0.05 && hybrid.abs_diff_eq(path, 0.05), "{hybrid} {path}");
}

/// A black strip, a quarter of the image wide, crosses the whole image from its left edge in two seconds.
#[test]
fn a_shutter_blurs_what_moves_while_it_is_open() {
    let folder = Folder::new();
    folder.write(
        "strip.pbrt",
        r#"PixelFilter "box" TransformTimes 0 2 Camera "orthographic" "float screenwindow" [0 8 0 1] WorldBegin
           LightSource "infinite" Material "diffuse" "rgb reflectance" [0 0 0] ActiveTransform EndTime Translate 8 0 0
           Shape "trianglemesh" "point3 P" [-2 -9 1  0 -9 1  0 9 1  -2 9 1] "integer indices" [0 1 2  0 2 3]"#,
    );
    let shadow = |options: &str| {
        folder.run(&format!("render strip.pbrt --size 8x1 --spp 256 -o a.exr {options}"));
        Vec::from_iter(folder.pixels("a.exr").iter().map(|pixel| ((1.0 - pixel.x) * 8.0).round() as u32))
    };
    assert_eq!(shadow(""), [4, 4, 3, 1, 0, 0, 0, 0]);
    assert_eq!(shadow("--shutter 1 --time 1"), [0, 0, 1, 3, 4, 4, 3, 1]);
    assert_eq!(shadow("--shutter 0 --time 1"), [0, 0, 8, 8, 0, 0, 0, 0]);

    // The real-time blur reaches an eighth of the image to each side, so it gets a shorter exposure.
    let switches = "--disable shadows,global-illumination,reflections,refraction,taa,lighting";
    folder.run(&format!(
        "render strip.pbrt --mode hybrid --frames 1 {switches} --shutter 0.5 --time 1 --size 64x8 -o b.exr"
    ));
    let row = folder.pixels("b.exr");
    let shadow =
        Vec::from_iter(row[..64].chunks(8).map(|part| 1.0 - part.iter().map(|pixel| pixel.x).sum::<f32>() / 8.0));
    let expected = [0.0, 0.0, 0.25, 0.75, 0.75, 0.25, 0.0, 0.0];
    assert!(shadow.iter().zip(expected).all(|(found, wanted)| (found - wanted).abs() < 0.06), "{shadow:?}");
}
