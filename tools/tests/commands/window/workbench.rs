//! Editing, saving and playing in the window.

use super::desktop::Desktop;
use crate::saved::TILES;
use crate::support::{Folder, ROUNDING, assert_says};

/// The radiance on screen, once two frames in a row have given the same. Returns its file.
fn converged(desktop: &mut Desktop, folder: &Folder) -> String {
    let mut last = Vec::new();
    for _ in 0..100 {
        desktop.send("key shift+p");
        let name = desktop.expect("Saved ");
        if std::mem::replace(&mut last, folder.pixels(&name)) == last {
            return name;
        }
    }
    panic!("the image never stood still");
}

#[test]
#[ignore = "needs Xvfb and xdotool: tools/test runs it"]
fn with_xvfb_an_entity_is_found_dragged_undone_redone_and_saved_for_render() {
    let folder = Folder::new();
    folder.write("tiles.gltf", TILES);
    folder.write("tiles.lucerna", "someone's earlier work");
    let command = folder.command("view tiles.gltf --size 1000x300 --mode path --spp 2 --max-depth 2");
    let mut desktop = Desktop::launch(&folder, command, 1);
    desktop.screenshot();

    // Without the panels, what is framed is in the middle of the window, and so is the gizmo's knob.
    desktop.send("key ctrl+f");
    desktop.expect_frames(2);
    desktop.send("type RED");
    desktop.send("key Return");
    desktop.expect_frames(1);
    desktop.act(&["key u", "key f"]);
    let before = converged(&mut desktop, &folder);
    desktop.act(&["mousemove 500 150", "mousedown 1", "mousemove 450 140", "mousemove 380 110", "mouseup 1"]);
    desktop.expect_title("^tiles\\* - ");
    let moved = converged(&mut desktop, &folder);
    assert!(folder.error(&moved, &before) > 0.01);

    desktop.send("key ctrl+z");
    desktop.expect("Undid the change to the Transform of red tile");
    desktop.expect_title("^tiles - ");
    assert!(folder.error(&converged(&mut desktop, &folder), &before) < ROUNDING, "one undo takes the whole drag back");
    desktop.send("key ctrl+shift+z");
    desktop.expect("Redid");
    assert!(folder.error(&converged(&mut desktop, &folder), &moved) < ROUNDING);

    desktop.send("key F5");
    desktop.expect("Opened tiles");
    desktop.send("key ctrl+q");
    desktop.expect_title("^Unsaved edits");
    desktop.send("key Escape");
    desktop.expect_title("^tiles\\* - ");
    desktop.send("key ctrl+s");
    let saved = desktop.expect("Saved the view to ");
    desktop.send("key ctrl+q");
    assert!(desktop.viewer.0.wait().unwrap().success());

    assert_eq!(
        (folder.read("tiles.gltf"), folder.read("tiles.lucerna")),
        (TILES.into(), "someone's earlier work".into())
    );
    println!("{}", folder.read(&saved));
    folder.run(&format!("render {saved} -o rendered.exr"));
    assert_eq!(folder.image("rendered.exr").size, folder.image(&moved).size);
    assert!(folder.error("rendered.exr", &moved) < 1e3 * ROUNDING);
}

#[test]
#[ignore = "needs Xvfb and xdotool: tools/test runs it"]
fn with_xvfb_frames_keep_coming_while_a_shader_compiles() {
    let folder = Folder::new();
    // The preprocessor would work on this for days, so all that follows happens while it compiles.
    let doublings = (1..40).map(|level| format!("#define E{level} E{0} E{0}\n", level - 1));
    folder.write("endless.hlsl", &format!("#define E0\n{}E39\n", String::from_iter(doublings)));
    let mut desktop = Desktop::open(&folder, "view room.pbrt --size 640x240 --mode path --post endless.hlsl");
    desktop.send("key p");
    desktop.expect_frames(8);
    desktop.send("key ctrl+o");
    desktop.expect_title("^Open a file");
    desktop.send("key Escape");
    desktop.expect_title("^room - path");
    desktop.expect_frames(2);
    let log = folder.read("log");
    assert!(!log.contains("Saved") && !log.contains("error"), "the scene's frame is still waiting: {log}");
}

#[test]
#[ignore = "needs Xvfb and xdotool: tools/test runs it"]
fn with_xvfb_the_game_takes_its_keys_and_draws_its_lines() {
    let folder = Folder::new();
    let arguments = "view --size 480x320 --mode path --spp 1 --max-depth 1 --exposure 0";
    let mut desktop = Desktop::launch(&folder, folder.example("game", arguments), 1);
    // The share of the image's width at which the red marble is seen, and how many pixels the fence has.
    let look = |desktop: &mut Desktop| {
        let (name, size, _) = desktop.screenshot();
        let pixels = folder.pixels(&name);
        let is_red = |index: &usize| pixels[*index].x > 2.0 * pixels[*index].y.max(pixels[*index].z) + 0.02;
        let columns = Vec::from_iter((0..pixels.len()).filter(is_red).map(|index| index as u32 % size.x));
        let fence = pixels.iter().filter(|pixel| pixel.y > 0.5 && pixel.z > 0.6 && pixel.x < 0.3).count();
        (columns.iter().sum::<u32>() as f32 / (columns.len() as u32 * size.x) as f32, fence)
    };
    let (place, fence) = look(&mut desktop);
    assert!((place - 0.5).abs() < 0.02 && fence > 100, "{place} {fence}");
    // The path tracer starts paused.
    desktop.send("key space keydown Left");
    assert!((0..500).any(|_| look(&mut desktop).0 < 0.4), "the marble did not roll to the left");
}

#[test]
#[ignore = "needs Xvfb, xdotool and RenderDoc: tools/test runs it"]
fn with_xvfb_with_renderdoc_the_frame_on_screen_prints_and_is_captured() {
    let folder = Folder::new();
    let shader = "Texture2D<float4> previous; RWTexture2D<float4> target;
        [numthreads(8, 8, 1)] void main(uint2 pixel : SV_DispatchThreadID) {
            target[pixel] = previous[pixel] + 1;
            printf(\"age %u at %u\", previous[pixel].x, pixel);
        }";
    folder.write("age.hlsl", shader);
    let command = folder.command("view room.pbrt --size 300x200 --mode path --spp 1 --post age.hlsl --renderdoc");
    let mut desktop = Desktop::launch(&folder, command, 1);
    desktop.act(&["key u", "mousemove 151 51", "keydown ctrl click 1 keyup ctrl"]);
    assert_says(&folder.read("log"), " at 60, 20\n");

    desktop.send("key c");
    desktop.expect("Wrote room-path.rdc");
    assert!(folder.bytes("room-path.rdc").starts_with(b"RDOC") && !folder.read("log").contains("little history"));
    // The capture took its turn among the frames, whose history goes on.
    desktop.act(&["keydown ctrl click 1 keyup ctrl"]);
    let ages = Vec::from_iter(
        folder
            .read("log")
            .split("age: age ")
            .skip(1)
            .map(|line| line[..line.find(' ').unwrap()].parse::<u32>().unwrap()),
    );
    assert!(matches!(ages[..], [first, second] if first > 0 && second > first + 1), "{ages:?}");
}
