//! An integrator of the user's own in long renders, and samples that are not finite.

use crate::support::{Folder, ROUNDING, assert_says, printed};

const RENDER: &str = "render room.pbrt --spp 100";

#[test]
fn the_integrator_example_resumes_and_merges_to_the_image_of_an_unbroken_run() {
    let folder = Folder::new();
    let run = |status, options: &str| {
        printed(status, folder.example("integrator", &format!("{RENDER} {options}")).output().unwrap())
    };
    run(0, "-o whole.exr");
    folder.run(&format!("{RENDER} --max-depth 1 -o reference.exr"));
    assert!(folder.error("whole.exr", "reference.exr") < 1e-3, "{}", folder.error("whole.exr", "reference.exr"));

    assert_says(&run(0, "--time-limit 0.001 -o a.exr"), "--resume goes on");
    assert!(folder.error("a.exr", "whole.exr") > 1e3 * ROUNDING);
    assert_says(&run(1, "--disable shadows --resume -o a.exr"), "its shadows is absent, not off");
    assert_says(&folder.fail(1, &format!("{RENDER} --resume -o a.exr")), "its --mode is direct, not path");
    assert_says(&run(0, "--post swap.hlsl --resume=a.exr.checkpoint.exr -o swapped.exr"), "more samples");
    assert_says(&run(0, "--resume -o a.exr"), "more samples");
    assert!(folder.error("a.exr", "whole.exr") < ROUNDING);
    assert!((folder.mean("swapped.exr").z / folder.mean("whole.exr").x - 1.0).abs() < 1e-4);

    for shard in 0..2 {
        run(0, &format!("--shard {shard}/2 -o part-{shard}.exr"));
    }
    folder.run("merge part-0.exr part-1.exr -o merged.exr");
    assert!(folder.error("merged.exr", "whole.exr") < ROUNDING);
}

#[test]
fn samples_that_are_not_finite_are_reported_across_checkpoints_and_shards() {
    let folder = Folder::new();
    let stock = include_str!("../../../hlsl/passes/path/accumulate.hlsl");
    std::fs::create_dir_all(folder.path("shaders/passes/path")).unwrap();
    let spoil = |column: u32| {
        let spoilt =
            stock.replace("sum.add(", &format!("sum.add(all(pixel == uint2({column}, 2)) ? asfloat(0x7fc00000) : "));
        folder.write("shaders/passes/path/accumulate.hlsl", &spoilt);
    };
    let run = |status, options: &str| {
        let mut command = folder.command(&format!("{RENDER} {options}"));
        printed(status, command.env("LUCERNA_SHADERS", folder.path("shaders")).output().unwrap())
    };
    let report = |count| format!("the pipeline `path` made {count} samples that are NaN or infinite, first at (3, 2)");

    spoil(3);
    run(0, "--time-limit 0.001 -o a.exr");
    spoil(4);
    assert_says(&run(1, "--resume -o a.exr"), "its shader text is");
    spoil(3);
    assert_says(&run(0, "--resume -o a.exr"), &report(100));
    assert!(folder.pixels("a.exr").iter().all(|pixel| pixel.is_finite()));
    for shard in 0..2 {
        assert_says(&run(0, &format!("--shard {shard}/2 -o part-{shard}.exr")), &report(50));
    }
    assert_says(&folder.run("merge part-0.exr part-1.exr -o merged.exr"), &report(100));
}
