//! What a command must never do to a file.

use crate::support::{Folder, assert_says};

const STOP: &str = "--time-limit 0.001";

#[test]
fn no_output_replaces_a_file_that_the_command_also_uses() {
    let folder = Folder::new();
    folder.run("render room.pbrt --shard 0/1 -o sky.exr");
    folder.add_textures("textured.pbrt", &["image-1.png"]);
    folder.write("outer.hlsl", "#include \"swap.hlsl\"");
    std::fs::copy(folder.path("sky.exr"), folder.path("b.exr.checkpoint.exr")).unwrap();
    std::fs::hard_link(folder.path("room.pbrt"), folder.path("link.json")).unwrap();
    let contents = || Vec::from_iter(folder.list("").iter().map(|name| folder.bytes(name)));
    let before = contents();
    for arguments in [
        "render room.pbrt --env sky.exr -o ./sky.exr",
        "render room.pbrt -o a.exr --stats link.json",
        "render room.pbrt -o a.exr --stats ./a.exr",
        "render room.pbrt -o a.exr --stats a.exr.checkpoint.exr",
        "render room.pbrt --env b.exr.checkpoint.exr -o b.exr",
        "render room.pbrt --resume=sky.exr -o sky.exr",
        "render room.pbrt --post outer.hlsl -o a.exr --stats swap.hlsl",
        "render room.pbrt --post swap.hlsl --disable swap -o a.exr --stats swap.hlsl",
        "render room.pbrt --fps 1 --until 2 -o #.exr --stats 1.exr",
        "render textured.pbrt --fps 1 --until 2 -o image-#.png",
        "merge sky.exr -o sky.exr",
        "graph room.pbrt -o room.pbrt",
        "graph room.pbrt --mode path --post outer.hlsl -o swap.hlsl",
        "profile room.pbrt -o room.pbrt",
        "capture room.pbrt -o room.pbrt",
        "compare sky.exr sky.exr -o sky.exr",
        "bench agreement room.pbrt --images . --reference still.png",
    ] {
        assert_says(&folder.fail(1, arguments), "the command also uses that file");
        assert!(contents() == before, "{arguments}");
    }
}

#[test]
fn a_stopped_render_spares_a_finished_image_and_replaces_its_own() {
    for format in ["exr", "png", "pfm"] {
        let folder = Folder::new();
        let (name, spare) = (format!("a.{format}"), format!("a.{format}.unfinished.{format}"));
        let render = format!("render room.pbrt --spp 64 --resume -o {name}");
        folder.run(&format!("{render} {STOP}"));
        let first = folder.bytes(&name);
        folder.run(&format!("{render} {STOP}"));
        assert_ne!(folder.bytes(&name), first);
        folder.run(&render);
        let (finished, names) = (folder.bytes(&name), folder.list(""));
        assert_eq!(names, [&name, "room.pbrt", "swap.hlsl"]);

        assert_says(&folder.run(&format!("{render} {STOP}")), &format!("Wrote {spare}"));
        assert_eq!(folder.bytes(&name), finished);
        folder.run(&render);
        assert!(folder.path(&name).exists() && !folder.path(&spare).exists());
    }
}

#[test]
fn a_resumed_render_with_fewer_samples_loses_no_image() {
    let folder = Folder::new();
    for name in ["a.exr", "a.pfm"] {
        folder.run(&format!("render room.pbrt --spp 20 {STOP} -o {name}"));
        folder.run(&format!("render room.pbrt --spp 64 -o {name}"));
    }
    let finished = ["a.exr", "a.pfm"].map(|name| folder.bytes(name));
    assert_says(&folder.fail(1, "render room.pbrt --resume -o a.exr"), "holds 64 samples, and this render only 20");
    folder.run("render room.pbrt --resume -o a.pfm");
    assert_eq!(["a.exr", "a.pfm.earlier.pfm"].map(|name| folder.bytes(name)), finished);
}

#[test]
fn a_requeued_shard_finds_its_own_part() {
    let folder = Folder::new();
    let render = "render room.pbrt --spp 64 --shard 0/2 --resume -o 0.exr";
    folder.run(render);
    let finished = folder.pixels("0.exr");
    assert_says(&folder.run(&format!("{render} {STOP}")), "(0 more samples");
    assert_eq!(folder.pixels("0.exr"), finished);
}

#[cfg(unix)]
#[test]
fn no_file_becomes_more_readable() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::new();
    for (name, mode) in [("a.exr", 0o600), ("a.json", 0o640)] {
        folder.write(name, "old");
        std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(mode)).unwrap();
    }
    let mode = |name| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    folder.run(&format!("render room.pbrt --spp 40 {STOP} --stats a.json -o a.exr"));
    assert_eq!(["a.exr.checkpoint.exr", "a.exr.unfinished.exr", "a.json"].map(mode), [0o600, 0o600, 0o640]);
    folder.run("render room.pbrt --resume -o a.exr");
    assert_eq!(mode("a.exr"), 0o600);
    folder.run("render room.pbrt -o a.exr");
    assert_eq!(mode("a.exr"), 0o600);
}

#[cfg(target_os = "linux")]
#[test]
fn a_log_that_standard_output_goes_to_is_added_to() {
    let folder = Folder::new();
    folder.write("log", "earlier\n");
    let log = std::fs::File::options().append(true).open(folder.path("log")).unwrap();
    assert!(folder.command("render room.pbrt --stats /dev/stdout -o a.exr").stdout(log).status().unwrap().success());
    assert!(folder.read("log").starts_with("earlier\n{"));
}

#[cfg(target_os = "linux")]
#[test]
fn names_need_not_be_unicode() {
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::new();
    let odd = folder.path("").join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    std::fs::create_dir(&odd).unwrap();
    std::fs::rename(folder.path("swap.hlsl"), odd.join("inner.hlsl")).unwrap();
    std::fs::write(odd.join("outer.hlsl"), "#include \"inner.hlsl\"").unwrap();
    let mut render = folder.command("render room.pbrt --fps 1 --until 1");
    render.arg("--post").arg(odd.join("outer.hlsl")).arg("-o").arg(odd.with_extension("##.exr"));
    crate::support::printed(0, render.output().unwrap());
    let color = lucerna::content::Bitmap::load(odd.with_extension("00.exr")).unwrap().average();
    assert!(color.z > color.x, "{color}");
}
