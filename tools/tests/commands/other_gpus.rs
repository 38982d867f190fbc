//! GPUs and desktops that the machine need not have: AMD's, other subgroup sizes, little memory, and Wayland.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

use crate::running::Running;
use crate::support::{Folder, assert_says, printed};

const RENDERS: [&str; 2] =
    ["render room.pbrt --mode path --set path.stages=2", "render room.pbrt --mode hybrid --frames 4"];

/// Where `tools/test` has unpacked Debian's Mesa.
fn mesa() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("mesa")
}

/// The program, with one of that build's drivers and no other.
fn on_mesa(folder: &Folder, driver: &str, arguments: &str) -> Command {
    let files = std::fs::read_dir(mesa()).expect("`tools/test` fetches Mesa").map(|entry| entry.unwrap().path());
    let manifest = files.into_iter().find(|path| path.to_string_lossy().contains(&format!("/{driver}_icd."))).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_lucerna"));
    command.current_dir(folder.path("")).args(arguments.split(' ')).env_remove("DISPLAY");
    command.env("LD_LIBRARY_PATH", mesa()).env("VK_DRIVER_FILES", manifest);
    command
}

/// The real driver compiles each shader of the demo. Its kernel interface is a stand-in, so nothing runs.
#[test]
#[ignore = "needs Debian's Mesa: tools/test runs it"]
fn with_mesa_both_pipelines_compile_for_amd_and_spill_no_register() {
    let folder = Folder::new();
    // A program on one core compiles on one thread. The reports of two would be mixed within their lines.
    let mut one_core = CpuSet::new();
    one_core.set(sched_getcpu());
    sched_setaffinity(None, &one_core).unwrap();
    // An RX 6800 has ray queries, and the integrated GPU of a Ryzen 4000 has none.
    for (gpu, tracer) in [("navi21", "query"), ("renoir", "compute")] {
        for (mode, largest) in [("hybrid --frames 1", "gather"), ("path --spp 256", "guide_train")] {
            let arguments =
                format!("render --mode {mode} --tracer {tracer} --size 256x256 --stats stats.json -o a.exr");
            let mut command = on_mesa(&folder, "radeon", &arguments);
            command.env("LD_PRELOAD", mesa().join("libamdgpu_noop_drm_shim.so"));
            command.env("AMDGPU_GPU_ID", gpu).env("RADV_DEBUG", "shaderstats,nocache");
            let report = printed(0, command.output().unwrap());
            assert_says(&folder.read("stats.json"), largest);
            assert_says(&report, "Spilled VGPRs: 0");
            for shader in report.split("*** SHADER STATS ***") {
                let spills = shader.lines().any(|line| line.starts_with("Spilled") && !line.ends_with(": 0"));
                assert!(!spills, "`lucerna {arguments}` spills on {gpu}:{shader}");
            }
        }
    }
}

#[test]
#[ignore = "needs Mesa's software driver: tools/test runs it"]
fn with_lavapipe_subgroups_of_4_and_16_give_the_images_of_8() {
    const LANE_BITS: u32 = 32;
    let folder = Folder::new();
    // The driver crashes as it compiles any depth test for 16 lanes, and `hybrid` has one.
    for (render, widths) in RENDERS.into_iter().zip([&[8, 4, 16][..], &[8, 4]]) {
        for &lanes in widths {
            let mut command = folder.command(&format!("{render} --device llvmpipe --stats stats.json -o {lanes}.exr"));
            command.env("LP_NATIVE_VECTOR_WIDTH", (LANE_BITS * lanes).to_string());
            // The driver's cache does not tell the widths apart.
            command.env("MESA_SHADER_CACHE_DISABLE", (lanes != 8).to_string());
            printed(0, command.output().unwrap());
            assert_says(&folder.read("stats.json"), &format!("{} bits", LANE_BITS * lanes));
            let error = folder.error(&format!("{lanes}.exr"), "8.exr");
            assert!(error < 1e-4, "`{render}` with subgroups of {lanes} is off by {error}");
        }
    }
}

#[test]
fn a_small_memory_budget_gives_the_same_images() {
    let folder = Folder::new();
    for render in RENDERS {
        folder.run(&format!("{render} --size 128x96 -o free.exr"));
        let mut command = folder.command(&format!("{render} --size 128x96 -o tight.exr"));
        printed(0, command.env("LUCERNA_GPU_MIB", "64").output().unwrap());
        let error = folder.error("tight.exr", "free.exr");
        assert!(error < 1e-4, "`{render}` is off by {error}");
    }
}

/// The log of the protocol shows what reaches the compositor.
#[test]
#[ignore = "needs Weston and Debian's Mesa: tools/test runs it"]
fn with_weston_with_mesa_the_viewer_draws_at_its_size_on_a_dense_wayland_screen() {
    const FRAMES: usize = 8;
    let (folder, sockets) = (Folder::new(), tempfile::tempdir().unwrap());
    let mut weston = Command::new("weston");
    weston.args(["--backend=headless-backend.so", "--no-config", "--scale=2", "--socket=screen", "--idle-time=0"]);
    let mut weston = Running(weston.env("XDG_RUNTIME_DIR", sockets.path()).stderr(Stdio::null()).spawn().unwrap());
    weston.wait_until("its socket", || sockets.path().join("screen").exists());

    let mut command = on_mesa(&folder, "lvp", "view room.pbrt --mode path --size 320x240 --validate");
    command.env("XDG_RUNTIME_DIR", sockets.path()).env("WAYLAND_DISPLAY", "screen").env("WAYLAND_DEBUG", "client");
    let mut viewer = Running(command.stderr(File::create(folder.path("log")).unwrap()).spawn().unwrap());
    let frames = |log: String| log.split_once("Opened").map_or(0, |(_, since)| since.matches(".attach(").count());
    viewer.wait_until("its frames", || frames(folder.read("log")) >= FRAMES);

    let log = folder.read("log");
    assert_says(&log, "set_buffer_scale(2)");
    assert!(log.rfind(", 320, 240,") > log.rfind(", 640, 480,"), "its last buffers are not of its size: {log}");
    assert!(!log.contains("error:"), "{log}");
}
