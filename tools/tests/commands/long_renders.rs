//! Checkpoints, signals, shards and animations.

#[cfg(unix)]
use crate::running::Running;
use crate::support::{Folder, ROUNDING, assert_says};

/// A render that does not end.
const ENDLESS: &str = "render room.pbrt --spp 4000000000 --disable guide -o a.exr";

/// How many samples a part holds.
fn samples_in(folder: &Folder, name: &str) -> u64 {
    use exr::prelude::{AttributeValue, MetaData, Text};
    let meta = MetaData::read_from_file(folder.path(name), true).unwrap();
    let attributes = &meta.headers[0].own_attributes.other;
    assert_eq!(attributes[&Text::from("lucernaFormatVersion")], AttributeValue::I32(1));
    let AttributeValue::Text(text) = &attributes[&Text::from("lucernaPart")] else { panic!("no header") };
    let samples = &serde_json::from_slice::<serde_json::Value>(text.bytes()).unwrap()["samples"];
    samples["end"].as_u64().unwrap() - samples["start"].as_u64().unwrap()
}

#[test]
fn a_render_that_ran_out_of_time_resumes_to_the_same_image() {
    let folder = Folder::new();
    folder.run("render room.pbrt --spp 200 --post swap.hlsl -o whole.exr");
    assert_says(&folder.run("render room.pbrt --spp 200 --post swap.hlsl --time-limit 0.001 -o a.exr"), "--resume");
    let first = samples_in(&folder, "a.exr.checkpoint.exr");
    assert!((1..200).contains(&first) && folder.error("a.exr", "whole.exr") > 1e3 * ROUNDING);

    folder.write("other.pbrt", &folder.read("room.pbrt").replace("0.8 0.1", "0.7 0.1"));
    assert_says(&folder.fail(1, "render other.pbrt --resume -o a.exr"), "its scene is");
    let message = folder.fail(1, "render room.pbrt --seed 5 --spp 100 --resume -o a.exr");
    assert_says(&message, "its --seed is 0, not 5; its --spp is 200, not 100");

    folder.run("render room.pbrt --post swap.hlsl --resume --stats stats.json -o a.exr");
    assert_eq!(folder.json("stats.json")["samples"], 200 - first);
    assert!(folder.error("a.exr", "whole.exr") < ROUNDING);
    assert!(!folder.path("a.exr.checkpoint.exr").exists());
}

#[test]
fn a_guided_render_resumes_to_the_same_image() {
    let folder = Folder::new();
    let render = "render room.pbrt --spp 700 --set guide.training_share=0.25";
    folder.run(&format!("{render} --stats stats.json -o whole.exr"));
    assert_says(&folder.read("stats.json"), "guide_train");
    folder.run(&format!("{render} --time-limit 0.001 -o a.exr"));
    folder.run(&format!("{render} --resume -o a.exr"));
    assert!(folder.error("a.exr", "whole.exr") < ROUNDING);
}

#[cfg(unix)]
#[test]
fn signals_save_the_image_and_a_kill_loses_only_what_came_after_the_checkpoint() {
    let folder = Folder::new();
    let mut samples = 0;
    for signal in ["KILL", "INT", "TERM"] {
        let mut render =
            Running(folder.command(&format!("{ENDLESS} --resume --checkpoint-every 0.05")).spawn().unwrap());
        let checkpoint = "a.exr.checkpoint.exr";
        render.wait_until("a checkpoint", || {
            folder.path(checkpoint).exists() && samples_in(&folder, checkpoint) > samples
        });
        render.signal(signal);
        assert_eq!(render.0.wait().unwrap().code(), (signal != "KILL").then_some(1));
        samples = samples_in(&folder, checkpoint);
        if signal != "KILL" {
            assert_eq!(folder.pixels("a.exr"), folder.pixels(checkpoint));
        }
    }
}

#[cfg(unix)]
#[test]
fn two_renders_never_share_an_output() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("a.exr", folder.path("link.exr")).unwrap();
    let mut first = Running(folder.command(&format!("{ENDLESS} --checkpoint-every 0.05")).spawn().unwrap());
    first.wait_until("a checkpoint", || folder.path("a.exr.checkpoint.exr").exists());
    for output in ["a.exr", "./a.exr --resume", "link.exr", "a.exr.checkpoint.exr"] {
        assert_says(&folder.fail(1, &format!("render room.pbrt -o {output}")), "another render is writing it");
    }
    drop(first);
    folder.run("render room.pbrt -o a.exr");
}

/// Opening a pipe that has no reader never returns, which is as stuck as a device can be.
#[cfg(unix)]
#[test]
fn a_second_signal_ends_a_stuck_render_whose_samples_are_saved() {
    let folder = Folder::new();
    assert!(std::process::Command::new("mkfifo").arg(folder.path("a.exr")).status().unwrap().success());
    let mut render = Running(folder.command("render room.pbrt --post swap.hlsl -o a.exr").spawn().unwrap());
    render.wait_until("a checkpoint", || folder.path("a.exr.checkpoint.exr").exists());
    assert_eq!(render.signal_until_it_ends("TERM").code(), Some(1));
    assert_eq!(samples_in(&folder, "a.exr.checkpoint.exr"), 8);
}

#[test]
fn forgetting_resume_loses_no_checkpoint() {
    let folder = Folder::new();
    folder.run(&format!("{ENDLESS} --time-limit 0.001"));
    let first = folder.pixels("a.exr.checkpoint.exr");
    folder.run("render room.pbrt -o a.exr");
    assert_says(&folder.run(&format!("{ENDLESS} --time-limit 0.001 --seed 1")), "a.exr.checkpoint-2.exr");
    assert_eq!(folder.pixels("a.exr.checkpoint-2.exr"), first);
}

#[test]
fn shards_merge_into_the_whole_render_which_can_then_be_finished() {
    let folder = Folder::new();
    for shard in 0..3 {
        folder.run(&format!("render room.pbrt --shard {shard}/3 -o {shard}.exr"));
    }
    folder.run("render room.pbrt -o whole.exr");
    folder.run("merge 2.exr 0.exr 1.exr -o merged.exr");
    assert!(folder.error("merged.exr", "whole.exr") < ROUNDING && folder.error("0.exr", "whole.exr") > 1e3 * ROUNDING);

    folder.run("merge 2.exr 0.exr 1.exr -o merged.png");
    folder.run("render room.pbrt -o whole.png");
    assert!(folder.error("merged.png", "whole.png") < 1e-5);

    folder.run("render room.pbrt --resume=merged.exr --post swap.hlsl --stats stats.json -o finished.exr");
    assert_eq!(folder.json("stats.json")["samples"], 0);
    assert_eq!(folder.mean("finished.exr").x, folder.mean("merged.exr").z);

    folder.run("render room.pbrt --shard 2/3 --max-depth 1 -o shallow.exr");
    let message = folder.fail(1, "merge 0.exr 0.exr shallow.exr -o bad.exr");
    for expected in
        ["shard 0/3 is repeated", "shard 1/3 is missing", "shallow.exr does not match", "--max-depth is 1, not 3"]
    {
        assert_says(&message, expected);
    }
    assert!(!folder.path("bad.exr").exists());
}

/// A glowing triangle that slides from x = -1 to 1 in one second.
fn sliding_triangle(folder: &Folder) {
    let floats: [f32; 17] = [-0.3, -0.3, 0.0, 0.3, -0.3, 0.0, 0.0, 0.3, 0.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0, 0.0];
    std::fs::write(folder.path("slide.bin"), floats.map(f32::to_le_bytes).concat()).unwrap();
    let accessor = |offset: u32, count: u32, kind: &str| serde_json::json!({ "bufferView": 0, "byteOffset": 4 * offset, "componentType": 5126, "count": count, "type": kind });
    let mut accessors = [accessor(0, 3, "VEC3"), accessor(9, 2, "SCALAR"), accessor(11, 2, "VEC3")];
    (accessors[0]["min"], accessors[0]["max"]) = ([-0.3, -0.3, 0.0].into(), [0.3, 0.3, 0.0].into());
    let document = serde_json::json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0, 1] }],
        "nodes": [{ "mesh": 0 }, { "camera": 0, "translation": [0, 0, 3] }],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 0.8, "znear": 0.1 } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{ "emissiveFactor": [1, 0, 0] }],
        "animations": [{
            "samplers": [{ "input": 1, "output": 2 }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
        }],
        "accessors": accessors,
        "bufferViews": [{ "buffer": 0, "byteLength": 68 }],
        "buffers": [{ "uri": "slide.bin", "byteLength": 68 }],
    });
    folder.write("slide.gltf", &document.to_string());
}

#[test]
fn an_animation_is_split_by_frames_and_resumes_at_its_frame() {
    let folder = Folder::new();
    sliding_triangle(&folder);
    std::fs::create_dir(folder.path("out")).unwrap();
    let render = "render slide.gltf --size 16x16 --spp 40";
    folder.run(&format!("{render} --fps 4 --shard 1/2 --time-limit 0.001 -o out/##.exr"));
    assert_eq!(folder.list("out"), ["##.exr.checkpoint-1.exr"]);
    folder.run(&format!("{render} --fps 4 --shard 1/2 --resume -o out/##.exr"));
    assert_eq!(folder.list("out"), ["02.exr", "03.exr"]);
    folder.run(&format!("{render} --time 0.5 -o still.exr"));
    assert!(folder.error("out/02.exr", "still.exr") < ROUNDING && folder.error("out/03.exr", "still.exr") > 1e-3);

    let hybrid = "render room.pbrt --mode hybrid --frames 1 --fps 2 --until 1 -o out/h#.png";
    folder.run(&format!("{hybrid} --time-limit 0.001"));
    assert_says(&folder.fail(1, &format!("{hybrid} --resume --tonemap aces")), "its --tonemap is agx, not aces");
    folder.run(&format!("{hybrid} --resume"));
    assert_eq!(folder.list("out"), ["02.exr", "03.exr", "h0.png", "h1.png"]);
}

#[cfg(target_os = "linux")]
#[test]
fn memory_stays_flat_through_resizes_reloads_and_scene_changes() {
    let report = Folder::new().run("bench soak room.pbrt --size 24x16 --frames 200 --validate");
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    let growth = |name: &str| report[name][9].as_f64().unwrap() / report[name][4].as_f64().unwrap();
    assert!(
        report["reloads"].as_u64().unwrap() > 0 && growth("gpu_mb") < 1.05 && growth("peak_rss_mb") < 1.1,
        "{report}"
    );
}
