//! Output that cannot be written, and a device that is too small or is lost.

use lucerna::files::{ImageFormat, Picture};
use lucerna::framegraph::{Device, DeviceOptions};
use lucerna::glam::{Vec4, uvec2};

use crate::support::{Folder, ROUNDING, assert_says, printed};

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported_and_the_image_is_saved_elsewhere() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("elsewhere")).unwrap();
    for name in ["a.exr", "a.exr.checkpoint.exr"] {
        std::os::unix::fs::symlink("/dev/full", folder.path(name)).unwrap();
    }
    let mut render = folder.command("render room.pbrt --spp 40 --checkpoint-every 0.000001 -o a.exr");
    let message = printed(1, render.env("TMPDIR", folder.path("elsewhere")).output().unwrap());
    assert_says(&message, "warning: cannot write a.exr.checkpoint.exr: No space left");
    assert_says(&message, "error: cannot write a.exr: No space left");
    let rescued = folder.list("elsewhere").into_iter().find(|name| name.ends_with("-a.exr")).unwrap();
    let rescued = format!("elsewhere/{rescued}");
    assert_says(&message, &rescued);
    folder.run("render room.pbrt --spp 40 -o whole.exr");
    assert!(folder.error(&rescued, "whole.exr") < ROUNDING);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_log_stops_no_render_and_a_result_that_cannot_be_printed_is_an_error() {
    let (folder, full) = (Folder::new(), || std::fs::File::create("/dev/full").unwrap());
    let mut render = folder.command("render room.pbrt --resume -o a.exr");
    assert!(render.stderr(full()).status().unwrap().success() && folder.mean("a.exr").x > 0.0);
    let message = printed(1, folder.command("info room.pbrt").stdout(full()).output().unwrap());
    assert_says(&message, "cannot write to standard output: No space left");
}

#[cfg(unix)]
#[test]
fn a_folder_that_goes_away_loses_no_samples() {
    let folder = Folder::new();
    ["out", "elsewhere"].iter().for_each(|name| std::fs::create_dir(folder.path(name)).unwrap());
    let mut command =
        folder.command("render room.pbrt --spp 4000000000 --disable guide --checkpoint-every 0.05 -o out/a.exr");
    let mut render = crate::running::Running(command.env("TMPDIR", folder.path("elsewhere")).spawn().unwrap());
    render.wait_until("a checkpoint", || folder.path("out/a.exr.checkpoint.exr").exists());
    std::fs::rename(folder.path("out"), folder.path("gone")).unwrap();
    render.signal("TERM");
    assert_eq!(render.0.wait().unwrap().code(), Some(1));
    let saved = folder.list("elsewhere");
    let find = |end| format!("elsewhere/{}", saved.iter().find(|name| name.ends_with(end)).unwrap());
    assert_eq!((saved.len(), folder.pixels(&find("-a.exr"))), (2, folder.pixels(&find("checkpoint.exr"))));
}

#[cfg(target_os = "linux")]
#[test]
fn a_time_limit_with_no_checkpoint_in_place_is_a_failure() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("/dev/full", folder.path("a.exr.checkpoint.exr")).unwrap();
    let mut render = folder.command("render room.pbrt --spp 40 --time-limit 0.001 -o a.exr");
    assert_says(&printed(1, render.env("TMPDIR", folder.path("")).output().unwrap()), "--resume=");
}

#[test]
fn scene_text_reaches_the_terminal_as_plain_text() {
    let folder = Folder::new();
    folder.write("a.pbrt", "WorldBegin\nNamedMaterial \"\x1b[2J\"\nShape \"\x1b[2J\"\n");
    folder.write("b.gltf", r#"{"asset":{"version":"2.0"},"extensionsUsed":["KHR_\u001b[2J\nWrote"],"extensionsRequired":["KHR_\u001b[2J\nWrote"]}"#);
    folder.write("c.hlsl", "#error \x1b[2J");
    for arguments in ["info a.pbrt", "info b.gltf", "render b.gltf -o a.exr", "render room.pbrt --post c.hlsl -o a.exr"]
    {
        let output = folder.command(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains("[2J") && !text.contains('\x1b') && !text.contains("\nWrote"), "{arguments}: {text:?}");
    }
}

#[test]
fn a_reader_that_has_gone_is_no_error() {
    for arguments in
        ["info room.pbrt", "doctor", "graph room.pbrt --mode path", "profile room.pbrt --mode path --frames 1"]
    {
        let (folder, (_, writer)) = (Folder::new(), std::io::pipe().unwrap());
        assert_eq!(printed(0, folder.command(arguments).stdout(writer).output().unwrap()), "");
    }
}

#[test]
fn an_image_that_is_too_wide_for_the_device_is_refused_with_both_sizes() {
    let folder = Folder::new();
    let most = Device::new(&DeviceOptions::default()).unwrap().info().limits.image_size;
    let picture = Picture::new(uvec2(most + 1, 1), &vec![Vec4::ONE; most as usize + 1]);
    std::fs::write(folder.path("wide.pfm"), picture.encode(ImageFormat::Pfm).unwrap()).unwrap();
    let ball = r#"Texture "wide" "spectrum" "imagemap" "string filename" "wide.pfm"
        Material "diffuse" "texture reflectance" "wide"
        Shape "sphere""#;
    folder.write("textured.pbrt", &(folder.read("room.pbrt") + ball));
    for scene in ["textured.pbrt", "room.pbrt --env wide.pfm"] {
        let message = folder.fail(1, &format!("render {scene} -o a.exr"));
        for expected in ["wide.pfm", &format!("needs {}x1 texels", most + 1), &format!("at most {most} a side")] {
            assert_says(&message, expected);
        }
    }
}

/// Takes many seconds over any image but the black one of the render's rehearsal.
const STALL: &str = "RWTexture2D<float4> target; cbuffer settings { uint steps; };
    [numthreads(8, 8, 1)] void main(uint2 p : SV_DispatchThreadID) {
        for (uint step = 0; step < steps && target[p].x > 0; step++) target[p] = abs(cos(target[p]));
    }";

/// Mesa's watchdog declares the device lost when a wait for it outlasts `MESA_VK_MAX_TIMEOUT` milliseconds.
#[test]
#[ignore = "needs Mesa's software driver: tools/test runs it"]
fn with_lavapipe_a_lost_device_is_reported_and_the_render_resumes_to_the_same_image() {
    let folder = Folder::new();
    folder.write("stall.hlsl", STALL);
    let render = "render room.pbrt --device llvmpipe --size 160x96 --spp 40 --post stall.hlsl";
    folder.run(&format!("{render} -o whole.exr"));
    folder.run(&format!("{render} --time-limit 0.001 -o a.exr"));
    let earlier = folder.pixels("a.exr");

    let mut doomed = folder.command(&format!("{render} --resume --set stall.steps=60000 -o a.exr"));
    let message = printed(1, doomed.env("MESA_VK_MAX_TIMEOUT", "1500").env("LP_NUM_THREADS", "1").output().unwrap());
    assert_says(&message, "error: the GPU device was lost");
    assert_says(&message, "--resume goes on from a.exr.checkpoint.exr");
    assert_eq!(folder.pixels("a.exr"), earlier);

    folder.run(&format!("{render} --resume -o a.exr"));
    assert!(folder.error("a.exr", "whole.exr") < ROUNDING);
}

#[test]
fn a_frame_that_exceeds_the_gpus_memory_is_refused_with_both_sizes() {
    let folder = Folder::new();
    let with_limit = |limit: &str| {
        let mut command = folder.command("render room.pbrt --size 4000x4000 -o a.exr");
        printed(1, command.env("LUCERNA_GPU_MIB", limit).output().unwrap())
    };
    assert_says(&with_limit("64"), "the device has 64.0 MiB");
    assert_says(&with_limit("much"), "LUCERNA_GPU_MIB is `much`");
}
