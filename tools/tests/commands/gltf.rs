//! glTF files from end to end: points and lines in the image, the length of an animation, and the memory budget.

use std::io::Write;

use lucerna::files::encode_png;
use lucerna::glam::UVec2;
use serde_json::{Value, json};

use crate::support::*;

/// A document whose accessors are two places, and the times up to 1 s and up to 3 s. Node 0 is a line between the places.
fn document(folder: &Folder) -> Value {
    let floats: [f32; 10] = [-1.0, 0.03, 0.0, 1.0, 0.03, 0.0, 0.0, 1.0, 0.0, 3.0];
    std::fs::write(folder.path("a.bin"), floats.map(f32::to_le_bytes).concat()).unwrap();
    let accessor = |offset: u32, kind: &str| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 2, "type": kind});
    json!({
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}, {"camera": 0, "translation": [0, 0, 4]}],
        "cameras": [{"perspective": {"yfov": 2.0 * 0.5f32.atan(), "znear": 0.1}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 1, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}],
        "accessors": [accessor(0, "VEC3"), accessor(24, "SCALAR"), accessor(32, "SCALAR")],
        "bufferViews": [{"buffer": 0, "byteLength": 40}],
        "buffers": [{"uri": "a.bin"}],
    })
}

#[test]
fn points_and_lines_are_one_pixel_wide_in_both_pipelines() {
    let folder = Folder::new();
    let mut document = document(&folder);
    let green = json!({"pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 1]}});
    document["materials"].as_array_mut().unwrap().push(green);
    let points = json!({"primitives": [{"attributes": {"POSITION": 0}, "mode": 0, "material": 1}]});
    document["meshes"].as_array_mut().unwrap().push(points);
    document["nodes"]
        .as_array_mut()
        .unwrap()
        .push(json!({"mesh": 1, "translation": [0, 0.5, 0], "scale": [0.5, 1, 1]}));
    document["nodes"][1]["extensions"] = json!({"KHR_lights_punctual": {"light": 0}});
    document["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "point"}]}});
    folder.write("a.gltf", &document.to_string());
    for mode in ["--spp 256", "--mode hybrid --frames 64"] {
        folder.run(&format!("render a.gltf --size 32x32 {mode} -o a.exr"));
        let pixels = 32.0 * 32.0 * folder.mean("a.exr");
        assert!((pixels.x / 16.0 - 1.0).abs() < 0.15 && (pixels.y / 2.0 - 1.0).abs() < 0.25, "{mode}: {pixels}");
    }
}

#[test]
fn an_animation_lasts_as_long_as_its_longest_clip_and_names_those_left_out() {
    let folder = Folder::new();
    let mut document = document(&folder);
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
    let clip = |name: &str, input: u32| json!({"name": name, "samplers": [{"input": input, "output": 0}], "channels": [channel]});
    document["animations"] = json!([clip("walk", 1), clip("run", 2)]);
    folder.write("a.gltf", &document.to_string());
    std::fs::create_dir(folder.path("out")).unwrap();
    assert_says(&folder.run("render a.gltf --size 8x8 --spp 1 --fps 1 -o out/#.png"), "not played: 1 \"run\"");
    assert_eq!(folder.list("out"), ["0.png", "1.png", "2.png"]);
    folder.run("render a.gltf --size 8x8 --spp 1 --fps 1 --clip walk -o out/walk-#.png");
    assert_eq!(folder.list("out")[3..], ["walk-0.png"]);
}

#[test]
fn graph_plays_the_animation_unless_the_time_is_pinned() {
    let folder = Folder::new();
    let mut document = document(&folder);
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
    document["animations"] = json!([{"samplers": [{"input": 1, "output": 0}], "channels": [channel]}]);
    folder.write("a.gltf", &document.to_string());
    let graph = "graph a.gltf --size 8x8 --disable lighting --format dot";
    assert_says(&folder.run(graph), "upload instances");
    assert!(!folder.run(&format!("{graph} --time 0.5")).contains("upload instances"));
}

#[test]
fn images_and_gzip_count_against_the_budget() {
    let folder = Folder::new();
    let mut document = document(&folder);
    std::fs::write(folder.path("a.png"), encode_png(UVec2::splat(1024), &vec![0; 3 << 20]).unwrap()).unwrap();
    document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    (document["textures"], document["images"]) = (json!([{"source": 0}]), json!([{"uri": "a.png"}]));
    folder.write("a.gltf", &document.to_string());
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    gzip.write_all(&vec![b' '; 5 << 20]).unwrap();
    std::fs::write(folder.path("blank.gz"), gzip.finish().unwrap()).unwrap();
    folder.write("a.pbrt", "WorldBegin\nInclude \"blank.gz\"\nWorldEnd\n");

    for (scene, place) in [("a.gltf", "images[0]: with an image of 1024x1024"), ("a.pbrt", "a.pbrt:2")] {
        let info = |mebibytes| folder.command(&format!("info {scene}")).env("LUCERNA_SCENE_MIB", mebibytes).output();
        let refusal = printed(1, info("4").unwrap());
        assert_says(&refusal, place);
        assert_says(&refusal, "past its memory budget of 4 MiB");
        printed(0, info("32").unwrap());
    }
}
