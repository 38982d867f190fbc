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
    let rescued = format!("elsewhere/{}", folder.list("elsewhere")[0]);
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

#[test]
fn no_output_replaces_a_file_that_the_command_also_uses() {
    let folder = Folder::new();
    folder.run("render room.pbrt -o sky.exr");
    let contents = || ["room.pbrt", "sky.exr"].map(|name| std::fs::read(folder.path(name)).unwrap());
    let before = contents();
    for arguments in [
        "render room.pbrt --env sky.exr -o ./sky.exr",
        "render room.pbrt -o a.exr --stats room.pbrt",
        "render room.pbrt -o a.exr --stats ./a.exr",
        "graph room.pbrt -o room.pbrt",
        "profile room.pbrt -o room.pbrt",
        "capture room.pbrt -o room.pbrt",
        "compare sky.exr sky.exr -o sky.exr",
    ] {
        assert_says(&folder.fail(1, arguments), "the command also uses that file");
    }
    assert_eq!(contents(), before);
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
