//! `--look-at`, `--fov`, `--sun` and `--turntable`, and the options that do not go together.

use crate::support::{Folder, assert_says};

#[test]
fn a_turntable_passes_through_the_view_from_behind_and_each_option_is_part_of_the_render() {
    let folder = Folder::new();
    let render = "render room.pbrt --fov 50 --sun=40,-100";
    folder.run(&format!("{render} --look-at -1,2,-4:0,0.5,0 --turntable 0.25 -o turn-#.exr"));
    folder.run(&format!("{render} --look-at 1,2,4:0,0.5,0 --shard 0/1 -o behind.exr"));
    assert_eq!(folder.list("").iter().filter(|name| name.starts_with("turn-")).count(), 6);
    let (half_way, at_start) = (folder.error("turn-3.exr", "behind.exr"), folder.error("turn-0.exr", "behind.exr"));
    assert!(half_way < 1e-3 && at_start > 0.1, "{half_way} and {at_start}");

    let refusal = folder.fail(1, "render room.pbrt --turntable 2 --time 0 --shard 0/1 --resume=behind.exr -o a.exr");
    for difference in
        ["--fov is 50,", "--look-at is [1, 2, 4]:[0, 0.5, 0],", "--sun is 40,-100,", "--turntable is absent"]
    {
        assert_says(&refusal, difference);
    }
}

#[test]
fn options_that_do_not_go_together_are_refused() {
    let folder = Folder::new();
    for (status, arguments, message) in [
        (1, "-o a.exr --clip walk", "clip \"walk\": not found; the scene has none"),
        (2, "-o a.exr --sun --env sky.exr", "cannot be used with"),
        (2, "-o a.exr --turntable 4", "--turntable needs"),
        (2, "-o a.exr --until 4", "needs --fps"),
        (2, "-o a.pfm --alpha", "can hold --alpha"),
        (2, "-o a.exr --alpha --show depth", "which --show replaces"),
        (2, "-o a.png --show depth --show normal", "more than one --show"),
        (2, "-o a.exr --show depth --show depth:range=1", "two different numbers"),
        (2, "-o a.csv", "the buffer that --show names"),
        (2, "-o a.mp4 --turntable 4 --resume", "write numbered images"),
    ] {
        assert_says(&folder.fail(status, &format!("render room.pbrt {arguments}")), message);
    }
    assert_eq!(folder.list(""), ["room.pbrt", "swap.hlsl"]);
}
