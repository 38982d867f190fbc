//! `-o NAME.mp4`, with a script in the place of `ffmpeg`.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use crate::running::Running;
use crate::support::{Folder, assert_says, printed};

/// Its video is the frames that it is given, and it notes its arguments.
const COPIER: &str = r#"echo "$@" > arguments; for last; do :; done; /bin/cat > "$last""#;

/// A render that finds only `script` as its `ffmpeg`, or else nothing.
fn render(folder: &Folder, script: Option<&str>, arguments: &str) -> Command {
    if let Some(script) = script {
        folder.write("ffmpeg", &format!("#!/bin/sh\n[ \"$1\" = -version ] && exit\n{script}\n"));
        std::fs::set_permissions(folder.path("ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let mut command = folder.command(&format!("render room.pbrt --size 9x7 --spp 1 {arguments} -o a.mp4"));
    command.env("PATH", folder.path(""));
    command
}

/// The width and the height of each PNG file in some bytes.
fn frame_sizes(bytes: &[u8]) -> Vec<[u32; 2]> {
    let side = |bytes: &[u8]| u32::from_be_bytes(bytes.try_into().unwrap());
    let headers = bytes.windows(12).filter(|header| header.starts_with(b"IHDR"));
    headers.map(|header| [side(&header[4..8]), side(&header[8..])]).collect()
}

#[test]
fn without_ffmpeg_a_video_is_refused_with_advice() {
    let folder = Folder::new();
    assert_says(&printed(1, render(&folder, None, "--turntable 1").output().unwrap()), "apt install ffmpeg");
    assert_eq!(folder.list(""), ["room.pbrt", "swap.hlsl"]);
}

#[test]
fn a_video_gets_even_frames_and_is_never_replaced_by_a_failed_or_stopped_one() {
    let folder = Folder::new();
    printed(0, render(&folder, Some(COPIER), "--turntable 1 --fps 3").output().unwrap());
    let video = folder.bytes("a.mp4");
    assert_eq!(frame_sizes(&video), [[10, 8]; 3]);
    assert_says(&folder.read("arguments"), "-framerate 3 ");

    let failed = render(&folder, Some("echo no encoder >&2; exit 3"), "--turntable 1 --fps 3").output().unwrap();
    assert_says(&printed(1, failed), "ffmpeg failed (exit status: 3): no encoder");

    let mut long = render(&folder, Some(COPIER), "--turntable 40000");
    let log = std::fs::File::create(folder.path("log")).unwrap();
    let mut long = Running(long.stdout(Stdio::null()).stderr(log).spawn().unwrap());
    long.wait_until("a frame", || folder.read("log").contains("Rendered frame 0"));
    long.signal("INT");
    assert_eq!(long.0.wait().unwrap().code(), Some(1));
    assert_says(&folder.read("log"), "of 960000 frames");
    assert!(!frame_sizes(&folder.bytes("a.mp4.unfinished.mp4")).is_empty());
    assert_eq!(folder.bytes("a.mp4"), video);

    printed(0, render(&folder, Some(COPIER), "--turntable 1 --fps 1").output().unwrap());
    assert_eq!(folder.list(""), ["a.mp4", "arguments", "ffmpeg", "log", "room.pbrt", "swap.hlsl"]);
}
