//! What tells one render from another, and what does not.

use crate::support::{Folder, ROUNDING, assert_says};

#[test]
fn a_file_counts_by_its_name_and_its_bytes() {
    let folder = Folder::new();
    folder.add_textures("textured.pbrt", &["a.png", "b.png"]);
    folder.run("render textured.pbrt --shard 0/2 -o 0.exr");
    std::fs::create_dir(folder.path("moved")).unwrap();
    let copy = |from, to| std::fs::copy(folder.path(from), folder.path("moved").join(to)).unwrap();
    for (from, to) in [("textured.pbrt", "renamed.pbrt"), ("a.png", "a.png"), ("b.png", "b.png")] {
        copy(from, to);
    }
    folder.run("render moved/renamed.pbrt --shard 1/2 -o 1.exr");
    folder.run("merge 0.exr 1.exr -o merged.exr");

    copy("a.png", "b.png");
    copy("b.png", "a.png");
    folder.run("render moved/renamed.pbrt --shard 1/2 -o 1.exr");
    assert_says(&folder.fail(1, "merge 0.exr 1.exr -o merged.exr"), "its file a.png is");
    assert_says(
        &folder.fail(1, "render textured.pbrt --env a.png --resume=merged.exr -o no.exr"),
        "its --env is absent",
    );
}

#[test]
fn what_cannot_change_the_result_may_differ() {
    let folder = Folder::new();
    folder.run("render room.pbrt --spp 40 -o whole.exr");
    folder.run("render room.pbrt --spp 40 --set path.stages=2 --camera 0 --time 3 --time-limit 0.001 -o a.exr");
    assert_says(&folder.run("render room.pbrt --disable bloom --resume -o a.exr"), "more samples");
    assert!(folder.error("a.exr", "whole.exr") < 1e-6);
}

#[test]
fn an_animation_knows_its_shaders_includes_and_makes_up_for_lost_frames() {
    let folder = Folder::new();
    folder.write("outer.hlsl", "#include \"swap.hlsl\"");
    let render = "render room.pbrt --spp 40 --fps 1 --until 3 --post outer.hlsl --resume -o #.exr";
    folder.run(&format!("{render} --time-limit 0.001"));
    let original = folder.read("swap.hlsl");
    folder.write("swap.hlsl", &original.replace("bgra", "grba"));
    assert_says(&folder.fail(1, render), "its shader text is");
    folder.write("swap.hlsl", &original);

    // The checkpoint moves on to frame 1, though frame 0 is not there.
    let mut bytes = std::fs::read(folder.path("#.exr.checkpoint.exr")).unwrap();
    let (from, to) = (br#""frame":0"#, br#""frame":1"#);
    let place = bytes.windows(from.len()).position(|window| window == from).unwrap();
    bytes[place..][..to.len()].copy_from_slice(to);
    std::fs::write(folder.path("#.exr.checkpoint.exr"), bytes).unwrap();
    assert_says(&folder.run(&format!("{render} --tonemap aces")), "1.exr (24 more samples");
    assert!(folder.error("0.exr", "1.exr") < ROUNDING && folder.error("2.exr", "1.exr") < ROUNDING);
}

#[test]
fn a_hybrid_frame_is_the_same_in_any_shard() {
    let folder = Folder::new();
    // The radiance cache sums in the order in which threads happen to run.
    let render = "render room.pbrt --mode hybrid --disable global-illumination --frames 2 --fps 1 --until 2";
    folder.run(&format!("{render} -o whole#.png"));
    folder.run(&format!("{render} --shard 1/2 -o shard#.png"));
    assert!(folder.error("shard1.png", "whole1.png") < 1e-6);
}

#[test]
fn a_resumed_render_shows_all_its_samples() {
    let folder = Folder::new();
    folder.run("render room.pbrt --spp 40 --time-limit 0.001 -o a.exr");
    for image in ["path_mean", "path_sum"] {
        folder.run(&format!("render room.pbrt --spp 40 --show {image} -o whole.exr"));
        folder.run(&format!("render room.pbrt --resume=a.exr.checkpoint.exr --show {image} -o resumed.exr"));
        assert!(folder.error("resumed.exr", "whole.exr") < ROUNDING, "{image}");
    }
}
