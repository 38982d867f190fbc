//! OBJ, FBX and PLY models: the way up of their images and bump maps, and their memory budget.

use std::io::Cursor;
use std::process::Command;

use lucerna_content::limits::BUDGET_VARIABLE;
use lucerna_content::{Camera, Light, load, look_at};

use crate::{SIDE, harness, render_scene};

/// An image that is 2 by 2 units, around the origin and facing +z.
const SQUARE: &str = "mtllib a.mtl\nusemtl a\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n\
    vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4";

#[test]
fn images_are_upright_and_heights_rise_towards_the_viewer() {
    // It is white at the top and black at the bottom, so as heights it makes the square face down.
    let ramp = image::GrayImage::from_fn(64, 64, |_, row| [255 - 4 * row as u8].into());
    let mut png = Cursor::new(Vec::new());
    ramp.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let library = b"newmtl a\nmap_Kd a.png\nbump -bm 50 a.png";
    for (name, bytes) in [("a.obj", SQUARE.as_bytes()), ("a.mtl", library), ("a.png", png.get_ref())] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let mut harness = harness();
    let [from_above, from_below] = [1.0, -1.0].map(|height| {
        let mut scene = load(folder.path().join("a.obj")).unwrap();
        let place = |y: f32| look_at(glam::vec3(0.0, y, 2.0), glam::Vec3::ZERO, glam::Vec3::Y);
        scene.add(place(0.0), Camera::perspective(0.8));
        scene.add(place(2.0 * height), Light::Directional { irradiance: glam::Vec3::ONE });
        render_scene(&mut harness, &scene, &format!("light at {height}"))
    });
    for ((mode, above), (_, below)) in from_above.iter().zip(&from_below) {
        let [top, bottom] = [2, SIDE - 3].map(|row| below.at(SIDE / 2, row).y);
        assert!(top > 4.0 * bottom, "{mode}: {top} at the top, and {bottom} at the bottom");
        assert!(top > 2.0 * above.at(SIDE / 2, 2).y, "{mode}: the square does not face down");
    }
}

#[test]
fn each_format_keeps_to_the_memory_budget() {
    const POINTS: usize = 20_000;
    let ply_header = "property float x\nproperty float y\nproperty float z\nend_header\n";
    let fbx_nodes: String =
        (1..POINTS / 10).map(|id| format!("Model: {id}, \"Model::a\", \"Null\" {{\n}}\n")).collect();
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("a.obj", "v 0 0 0\n".repeat(POINTS)),
        ("a.ply", format!("ply\nformat ascii 1.0\nelement vertex {POINTS}\n{ply_header}{}", "0 0 0\n".repeat(POINTS))),
        ("a.fbx", format!("; FBX 7.4.0 project file\nObjects: {{\n{fbx_nodes}}}\n")),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
        let [small, large] = ["1", "100"].map(|mebibytes| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_lucerna"));
            command.arg("info").arg(folder.path().join(name)).env(BUDGET_VARIABLE, mebibytes).output().unwrap()
        });
        let message = String::from_utf8_lossy(&small.stderr);
        assert!(message.contains(name) && message.contains("past its memory budget of 1 MiB"), "{message}");
        assert!(large.status.success(), "{name}: {}", String::from_utf8_lossy(&large.stderr));
    }
}
