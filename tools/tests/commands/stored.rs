//! The checkpoints and parts in `release-0.1.0` open, whole, in this release.

use std::path::Path;

use exr::prelude::{AttributeValue, FlatSamples, Text, WritableImage};
use lucerna::glam::{Vec4, vec4};

use crate::support::{Folder, ROUNDING, assert_says};

/// The options of `options.exr.checkpoint.exr` that decide its image.
const OPTIONS: &str = "--env sky.pfm --filter triangle --max-depth 2 --seed 3 --camera 0";
const ANIMATION: &str = "render scene.pbrt --fps 2 --until 1 --post swap.hlsl --tonemap aces --exposure auto+1 \
                         --set bloom.strength=0.5 --disable guide --resume -o frame#.png";

fn with_stored_files() -> Folder {
    let folder = Folder::new();
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/commands/release-0.1.0")).unwrap()
    {
        let entry = entry.unwrap();
        std::fs::copy(entry.path(), folder.path("").join(entry.file_name())).unwrap();
    }
    folder
}

/// Makes a part's red so strong that no render could have given it, and leaves its header alone.
fn mark(folder: &Folder, name: &str) {
    let mut image = exr::prelude::read_first_flat_layer_from_file(folder.path(name)).unwrap();
    let red = image.layer_data.channel_data.list.iter_mut().find(|channel| channel.name == *"R").unwrap();
    let FlatSamples::F32(values) = &mut red.sample_data else { panic!("a part holds 32-bit floats") };
    values.iter_mut().for_each(|value| *value += 100.0);
    image.write().to_file(folder.path(name)).unwrap();
}

#[track_caller]
fn assert_is_mean_of(folder: &Folder, name: &str, first: &[Vec4], second: &[Vec4]) {
    let mean: Vec<_> = first.iter().zip(second).map(|(first, second)| (first + second) / 2.0).collect();
    assert!(lucerna::compare::relative_mse(&folder.pixels(name), &mean) < ROUNDING, "{name}");
}

#[test]
fn checkpoints_resume_with_their_own_samples() {
    let folder = with_stored_files();
    for (name, options) in [("plain.exr", ""), ("options.exr", OPTIONS)] {
        let checkpoint = format!("{name}.checkpoint.exr");
        if name == "options.exr" {
            mark(&folder, &checkpoint);
        }
        let stored = folder.pixels(&checkpoint);
        folder.run(&format!("render scene.pbrt {options} --resume --stats stats.json -o {name}"));
        assert_eq!(folder.json("stats.json")["samples"], 16);
        folder.run(&format!("render scene.pbrt {options} --shard 1/2 -o rest.exr"));
        assert_is_mean_of(&folder, name, &stored, &folder.pixels("rest.exr"));
        assert!(!folder.path(&checkpoint).exists());
    }
}

/// Gives a shard's checkpoint the header that release 0.1.0 would have written.
fn backdate(folder: &Folder, name: &str) {
    let mut image = exr::prelude::read_first_flat_layer_from_file(folder.path(name)).unwrap();
    let attribute = image.layer_data.attributes.other.get_mut(&Text::from("lucernaPart")).unwrap();
    let AttributeValue::Text(text) = attribute else { panic!("a part's header is text") };
    let mut header: serde_json::Map<_, _> = serde_json::from_slice(text.bytes()).unwrap();
    header["identity"] = header.remove("first_release_identity").unwrap();
    header.remove("identity_version");
    *text = Text::from_slice_unchecked(&serde_json::to_vec(&header).unwrap());
    image.write().to_file(folder.path(name)).unwrap();
}

#[test]
fn a_render_that_began_with_no_caustics_ends_with_none() {
    let folder = Folder::new();
    let scene = r#"Integrator "bdpt" WorldBegin LightSource "point" Material "dielectric" Shape "sphere""#;
    folder.write("glass.pbrt", scene);
    let render = "render glass.pbrt --size 4x4 --spp 200 --shard 0/2 -o part.exr";
    folder.run(&format!("{render} --disable caustics --time-limit 0.001"));
    backdate(&folder, "part.exr.checkpoint.exr");
    folder.run(&format!("{render} --resume --stats stats.json"));
    assert_eq!(folder.json("stats.json")["samples"], 84);
    assert!(!folder.read("stats.json").contains("trace_light_paths"));
}

#[test]
fn an_animation_resumes_with_its_look() {
    let folder = with_stored_files();
    mark(&folder, "frame#.png.checkpoint.exr");
    assert_says(&folder.fail(1, &ANIMATION.replace("aces", "agx")), "its look is");
    assert_says(&folder.run(ANIMATION), "frame0.png (16 more samples");
    // The shader has swapped the mark into blue.
    let (resumed, fresh) = (folder.mean("frame0.png"), folder.mean("frame1.png"));
    assert!(resumed.y < fresh.y / 4.0 && resumed.z > fresh.z, "{resumed} {fresh}");
}

#[test]
fn a_hybrid_animation_resumes_though_its_pipeline_has_gained_switches() {
    let folder = with_stored_files();
    let resume = "render scene.pbrt --mode hybrid --fps 2 --until 1 --frames 2 \
                  --disable lighting --disable taa --disable forward --resume -o live#.png";
    assert_says(&folder.fail(1, &format!("{resume} --disable depth-of-field")), "its look is");
    let said = folder.run(resume);
    assert!(!said.contains("from the beginning") && said.contains("Wrote live1.png"), "{said}");
    assert!(!folder.path("live#.png.checkpoint.exr").exists());
}

#[test]
fn parts_merge_with_each_other_and_with_new_ones() {
    let folder = with_stored_files();
    let stored = ["part-0.exr", "part-1.exr"].map(|name| folder.pixels(name));
    assert!(stored[0].iter().all(|pixel| pixel.cmpgt(vec4(0.0, 0.0, 0.0, 0.5)).all()) && stored[0] != stored[1]);
    folder.run("merge part-1.exr part-0.exr -o merged.exr");
    assert_is_mean_of(&folder, "merged.exr", &stored[0], &stored[1]);
    folder.run("render scene.pbrt --resume=merged.exr -o finished.pfm");
    assert_eq!(folder.pixels("finished.pfm"), folder.pixels("merged.exr"));

    folder.run("render scene.pbrt --shard 1/2 --disable caustics -o new.exr");
    folder.run("merge part-0.exr new.exr -o mixed.exr");
    assert_is_mean_of(&folder, "mixed.exr", &stored[0], &folder.pixels("new.exr"));
    folder.run("render scene.pbrt --shard 1/2 --seed 1 -o other.exr");
    assert_says(&folder.fail(1, "merge part-0.exr other.exr -o bad.exr"), "its --seed is 0, not 1");
}

#[test]
fn another_render_is_still_refused() {
    let folder = with_stored_files();
    let resume = "render scene.pbrt --resume -o plain.exr";
    assert_says(&folder.fail(1, &format!("{resume} --max-depth 1 --filter box")), "its --max-depth is 5, not 1");
    assert_says(&folder.fail(1, &format!("{resume} --env sky.pfm")), "its scene is");
    std::fs::copy(folder.path("sky.pfm"), folder.path("paint.pfm")).unwrap();
    assert_says(&folder.fail(1, resume), "its scene is");
    assert_says(&folder.run(&format!("{resume} --assume-same-scene")), "16 more samples");
}
