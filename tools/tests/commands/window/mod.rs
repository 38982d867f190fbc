//! Drives the real window on a virtual X server, under the validation layers.

mod desktop;
mod workbench;

use std::path::Path;
use std::process::Command;

use self::desktop::{Desktop, start_server};
use crate::support::{Folder, printed};

#[test]
#[ignore = "needs Xvfb and xdotool: tools/test runs it"]
fn with_xvfb_the_window_survives_keys_resizes_reloads_and_bad_files() {
    let folder = Folder::new();
    let mut desktop = Desktop::open(&folder, "view room.pbrt --size 320x240 --post swap.hlsl --exposure 2");
    let (name, first_size, mean) = desktop.screenshot();
    assert!(name == "room-hybrid.png" && mean.z > 1.05 * mean.x, "{name} {mean}");

    desktop.send("key h v");
    desktop.send(
        "search --name Lucerna windowunmap --sync windowmap --sync windowsize --sync 1 1 windowsize --sync 200 300",
    );
    desktop.send("search --name Lucerna windowfocus --sync key m");
    desktop.screenshot();
    let (name, size, blue) = desktop.screenshot();
    assert!(name.starts_with("room-path") && size.x < first_size.x && size.y > first_size.y, "{name} {size}");

    let shader = folder.read("swap.hlsl");
    folder.write("swap.hlsl", &shader.replace(".bgra", ".oops"));
    desktop.expect("swap.hlsl:6");
    assert!(desktop.screenshot().2.abs_diff_eq(blue, 0.02), "a broken edit keeps the last good shader");
    folder.write("swap.hlsl", &shader.replace(".bgra", ""));
    desktop.expect("Reloaded");
    let red = desktop.screenshot().2;
    assert!(red.x > 1.05 * red.z, "{red}");

    folder.write("broken.pbrt", "WorldBegin\nShape 7");
    desktop.open_file("broken.pbrt");
    desktop.expect("broken.pbrt:2");
    assert!(desktop.screenshot().2.abs_diff_eq(red, 0.02), "the last scene stays");

    desktop.act(&[
        "key Escape",
        "mousemove 100 150",
        "mousedown 1",
        "mousemove 100 200",
        "mousemove 100 290",
        "mouseup 1",
    ]);
    let turned = desktop.screenshot().2;
    assert!(!turned.abs_diff_eq(red, 0.025), "a drag orbits the camera: {red} to {turned}");
    desktop.send("key r");
    assert!(desktop.screenshot().2.abs_diff_eq(red, 0.02), "R puts the camera back");

    folder.write("green.pbrt", &folder.read("room.pbrt").replace("0.8 0.1 0.1", "0.1 0.8 0.1"));
    desktop.open_file("green.pbrt");
    desktop.expect("Opened green");
    let green = desktop.screenshot().2;
    assert!(green.y > 1.05 * green.x, "{green}");

    desktop.send("key ctrl+q");
    assert!(desktop.viewer.0.wait().unwrap().success());
}

#[test]
#[ignore = "needs Xvfb, xdotool and Open Image Denoise: tools/test runs it"]
fn with_xvfb_with_denoiser_the_window_shows_a_smoother_image() {
    let folder = Folder::new();
    let mut desktop = Desktop::open(&folder, "view room.pbrt --size 320x240 --mode path --spp 1 --exposure 2");
    let noisy = desktop.roughness();
    desktop.send("key n");
    assert!((0..500).any(|_| desktop.roughness() < noisy / 2.0), "the image stayed noisy");
}

#[test]
#[ignore = "needs Xvfb and xdotool: tools/test runs it"]
fn with_xvfb_an_integrator_of_the_users_own_converges() {
    let folder = Folder::new();
    // A sky makes one sample of one light noisy.
    folder.write("room.pbrt", &(folder.read("room.pbrt") + "LightSource \"infinite\" \"rgb L\" [0.1 0.1 0.1]"));
    let open = |samples: u32| {
        let arguments = format!("view room.pbrt --size 320x240 --exposure 0 --spp {samples}");
        Desktop::launch(&folder, folder.example("integrator", &arguments), 2)
    };
    let noisy = open(1).roughness();
    let mut desktop = open(1024);
    assert!((0..500).any(|_| desktop.roughness() < noisy / 4.0), "the image stayed noisy");
}

#[test]
#[ignore = "needs Xvfb: tools/test runs it"]
fn with_xvfb_a_program_with_its_own_loop_shows_what_render_does() {
    let folder = Folder::new();
    let (_server, display) = start_server(&folder);
    let mut command =
        Command::new(Path::new(env!("CARGO_BIN_EXE_lucerna")).with_file_name("examples").join("embedded"));
    command.current_dir(folder.path("")).args(["room.pbrt", "own.png"]);
    command.env("DISPLAY", display).env_remove("WAYLAND_DISPLAY");
    printed(0, command.output().expect("run `cargo build --examples` first"));

    folder.run("render room.pbrt --mode hybrid --frames 8 -o stock.png");
    let (own, stock) = (folder.mean("own.png"), folder.mean("stock.png"));
    assert_eq!(folder.image("own.png").size, folder.image("stock.png").size);
    assert!(stock.min_element() > 0.01 && own.abs_diff_eq(stock, 0.05 * stock.max_element()), "{own} {stock}");
}
