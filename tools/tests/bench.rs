//! Runs each benchmark on a small scene.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

fn bench(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lucerna"));
    command.arg("bench").args(arguments.split(' '));
    command
}

/// A benchmark of frames, made small.
fn frames(arguments: &str, screenshot: &Path) -> Command {
    let mut command = bench(&format!("{arguments} --lights 4 --size 96x54 --warmup 1 --frames 2 --validate"));
    command.arg("--screenshot").arg(screenshot);
    command
}

fn report(mut command: Command) -> Value {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn each_scene_is_drawn_and_gives_one_line_of_json() {
    let folder = tempfile::tempdir().unwrap();
    let screenshot = folder.path().join("last.png");
    // Each also has the sun and the camera, and all but the last have four point lights.
    for (arguments, entities) in [
        ("crowd --cubes 400 --moving 40 --shadows", 404),
        ("hierarchy --chains 4 --depth 100", 408),
        ("meshes --meshes 100", 104),
        ("figures --figures 9", 9 * 33 + 4),
        ("churn --cubes 400 --replaced 50", 404),
        ("dense --side 1", 1),
    ] {
        let report = report(frames(arguments, &screenshot));
        assert_eq!(report["entities"], entities + 2, "{arguments}");
        for field in ["mean_ms", "median_ms", "p99_ms", "cpu_ms", "gpu_ms"] {
            assert!(report[field].as_f64().unwrap() > 0.0, "{arguments}: {field}");
        }
        assert_eq!(report["peak_rss_mb"].is_number(), cfg!(target_os = "linux"));
        let image = image::open(&screenshot).unwrap().into_luma8();
        assert!(image.iter().any(|&value| value > 40), "{arguments} drew nothing");
    }
}

#[test]
fn more_moving_cubes_than_cubes_is_a_usage_error() {
    let output = frames("crowd --cubes 4 --moving 5", "unused.png".as_ref()).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--moving 5 is more than --cubes 4"));
}

#[test]
fn the_graph_benchmark_reports_times_and_memory() {
    let report = report(bench("graph --frames 1 --size 16x9"));
    assert!(report["compile_ms"]["1000"].as_f64() > Some(0.0), "{report}");
    for mode in ["hybrid", "path"] {
        assert!((1.0..1.1).contains(&report[mode]["allocated_over_peak"].as_f64().unwrap()), "{report}");
    }
}

#[test]
fn the_path_benchmarks_find_less_noise_with_more_samples() {
    for case in ["paths tests/commands/room.pbrt", "growth --emitters 4 --triangles 100"] {
        let [few, many] =
            [1, 16].map(|spp| report(bench(&format!("{case} --size 24x16 --spp {spp}")))["noise"].as_f64().unwrap());
        assert!(0.0 < many && many < few / 2.0, "{case}: {few} to {many}");
    }
}

#[test]
fn the_agreement_benchmark_finds_the_same_light_in_both_pipelines() {
    let report = report(bench("agreement tests/commands/room.pbrt --size 32x24 --spp 64 --frames 8"));
    for camera in ["still", "moving"] {
        let [energy, flip] = ["energy", "flip"].map(|name| report[camera][name].as_f64().unwrap());
        assert!((energy - 1.0).abs() < 0.1 && 0.0 < flip && flip < 0.2, "{report}");
    }
}

#[test]
fn a_real_time_pipeline_agrees_exactly_with_itself() {
    // The radiance cache sums in the order in which threads happen to run.
    let arguments =
        "agreement tests/commands/room.pbrt --size 32x24 --frames 3 --disable global-illumination --against hybrid";
    let report = report(bench(arguments));
    for camera in ["still", "moving"] {
        assert!(report[camera]["flip"] == 0.0 && report[camera]["energy"] == 1.0, "{report}");
    }
    for (mistake, cause) in
        [(format!("{arguments} --reference no.exr"), "progressive"), (format!("{arguments}d"), "`hybrid`?")]
    {
        let output = bench(&mistake).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(cause), "{said}");
    }
}
