//! A folder with a small scene in it, and the program run there.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use lucerna::content::Bitmap;
use lucerna::files::encode_png;
use lucerna::glam::{UVec2, Vec3, Vec4};
use tempfile::TempDir;

/// The same samples, added up in another order.
pub const ROUNDING: f64 = 1e-10;
/// A working folder that holds `room.pbrt` and `swap.hlsl`, inside a folder that holds nothing else.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir(folder.path("")).unwrap();
        folder.write("room.pbrt", include_str!("room.pbrt"));
        folder.write("swap.hlsl", include_str!("swap.hlsl"));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("mes scènes").join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Writes a PNG of another grey for each name, and a copy of the room with a ball for each.
    pub fn add_textures(&self, scene: &str, names: &[&str]) {
        let mut text = self.read("room.pbrt");
        for (name, grey) in names.iter().zip([50, 200]) {
            std::fs::write(self.path(name), encode_png(UVec2::ONE, &[grey; 3]).unwrap()).unwrap();
            text += &format!("Texture \"{name}\" \"spectrum\" \"imagemap\" \"string filename\" \"{name}\"\n");
            text += &format!("Material \"diffuse\" \"texture reflectance\" \"{name}\"\nShape \"sphere\"\n");
        }
        self.write(scene, &text);
    }

    /// The names in one of its folders, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The program, with no display. Whatever renders does so under the validation layers.
    pub fn command(&self, arguments: &str) -> Command {
        self.launch(env!("CARGO_BIN_EXE_lucerna").as_ref(), arguments)
    }

    /// The same for one of the example programs, which `cargo test` builds beside `lucerna`.
    pub fn example(&self, name: &str, arguments: &str) -> Command {
        self.launch(&Path::new(env!("CARGO_BIN_EXE_lucerna")).with_file_name("examples").join(name), arguments)
    }

    fn launch(&self, program: &Path, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("")).args(arguments.split_whitespace());
        if arguments.starts_with("render") || arguments.starts_with("view") {
            command.arg("--validate");
        }
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    /// Runs a command that must succeed, and returns all that it printed.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        self.fail(0, arguments)
    }

    /// The same for one that must end with this status.
    #[track_caller]
    pub fn fail(&self, status: i32, arguments: &str) -> String {
        printed(status, self.command(arguments).output().unwrap())
    }

    pub fn image(&self, name: &str) -> Bitmap {
        Bitmap::load(self.path(name)).unwrap()
    }

    pub fn pixels(&self, name: &str) -> Vec<Vec4> {
        self.image(name).texels()
    }

    pub fn mean(&self, name: &str) -> Vec3 {
        self.image(name).average().truncate()
    }

    pub fn error(&self, test: &str, reference: &str) -> f64 {
        lucerna::compare::relative_mse(&self.pixels(test), &self.pixels(reference))
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }
}

#[track_caller]
pub fn printed(status: i32, output: Output) -> String {
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}

#[track_caller]
pub fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}
