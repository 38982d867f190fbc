//! Hot reload of shaders and their includes.

use std::path::Path;
use std::time::{Duration, Instant};

use lucerna_framegraph::*;

use crate::assert_says;

const MAIN: &str = "#include \"lib/value.hlsl\"
    RWStructuredBuffer<uint> result; [numthreads(1, 1, 1)] void main() { result[0] = value(); }";

/// Far longer than a reload takes: it only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

pub fn run(gpu: &mut Gpu) -> Result<u32> {
    let mut graph = gpu.graph();
    let mut result = graph.buffer::<u32>("result", 1);
    graph.compute("main.hlsl").write("result", &mut result).dispatch(1);
    let result = graph.read_back(&result);
    gpu.submit(graph)?;
    Ok(result.wait(gpu)?[0])
}

/// Writes `main.hlsl` and its include, which holds `text`.
pub fn save(folder: &Path, text: &str) {
    std::fs::create_dir_all(folder.join("lib")).unwrap();
    if !folder.join("main.hlsl").exists() {
        std::fs::write(folder.join("main.hlsl"), MAIN).unwrap();
    }
    // As editors do: a new file, renamed over the old.
    std::fs::write(folder.join("draft"), text).unwrap();
    std::fs::rename(folder.join("draft"), folder.join("lib/value.hlsl")).unwrap();
}

/// Runs frames, none of which may fail, until `is_done`. Returns the last one's value.
fn run_until(gpu: &mut Gpu, is_done: impl Fn(&Gpu) -> bool) -> u32 {
    let start = Instant::now();
    loop {
        let reloads = gpu.reload_count();
        let value = run(gpu).unwrap();
        if is_done(gpu) && reloads == gpu.reload_count() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "the edit was never noticed");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn edits_arrive_without_a_stall_and_broken_ones_keep_the_last_good_pipeline() {
    let folder = tempfile::Builder::new().prefix("mes shaders é").tempdir().unwrap();
    save(folder.path(), "uint value() { return 1; }");
    let mut gpu = Gpu::for_tests(ShaderSources::new().folder(folder.path()));
    gpu.set_hot_reload(true);
    assert_eq!(run(&mut gpu).unwrap(), 1);
    let waited = gpu.compile_seconds();

    save(folder.path(), "uint value() { return 20; }");
    assert_eq!(run_until(&mut gpu, |gpu| gpu.reload_count() == 1), 20);

    save(folder.path(), "uint value() {\n return oops; }");
    assert_eq!(run_until(&mut gpu, |gpu| !gpu.reload_errors().is_empty()), 20);
    assert_says(&gpu.reload_errors()[0], &["lib/value.hlsl:2", "undeclared identifier 'oops'"]);

    // This compiles, but the pass does not bind what it needs.
    save(folder.path(), "StructuredBuffer<uint> extra; uint value() { return extra[0]; }");
    assert_eq!(run_until(&mut gpu, |gpu| gpu.reload_errors().concat().contains("`extra`")), 20);

    save(folder.path(), "uint value() { return 300; }");
    assert_eq!(run_until(&mut gpu, |gpu| gpu.reload_count() == 2), 300);
    assert_eq!((gpu.reload_errors(), gpu.compile_seconds()), (vec![], waited), "no frame waited for the compiler");
}

#[test]
fn a_shader_that_starts_broken_runs_once_it_is_mended() {
    let folder = tempfile::tempdir().unwrap();
    save(folder.path(), "broken");
    let mut gpu = Gpu::for_tests(ShaderSources::new().folder(folder.path()));
    assert!(run(&mut gpu).is_err());
    let waited = gpu.compile_seconds();
    assert!(run(&mut gpu).is_err());
    assert_eq!(gpu.compile_seconds(), waited, "the same text is not compiled again");
    save(folder.path(), "uint value() { return 7; }");
    assert_eq!(run(&mut gpu).unwrap(), 7);
}
