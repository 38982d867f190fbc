//! The viewer on a virtual X server, with a keyboard and a mouse.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use lucerna::glam::{UVec2, Vec3};

use crate::running::Running;
use crate::support::{Folder, printed};

pub struct Desktop<'a> {
    pub viewer: Running,
    _server: Running,
    display: String,
    folder: &'a Folder,
    /// How much of the viewer's output has been matched.
    seen: usize,
}

/// An X server that keeps its screen in a file of the folder, and its name for `DISPLAY`.
pub fn start_server(folder: &Folder) -> (Running, String) {
    let mut xvfb = Command::new("Xvfb");
    xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x720x24", "-fbdir"]).arg(folder.path(""));
    let mut server = Running(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb"));
    let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    (server, display)
}

impl<'a> Desktop<'a> {
    pub fn open(folder: &'a Folder, arguments: &str) -> Self {
        // Twice the usual density, as on a high-DPI screen.
        Self::launch(folder, folder.command(arguments), 2)
    }

    pub fn launch(folder: &'a Folder, mut command: Command, density: u32) -> Self {
        let (server, display) = start_server(folder);
        command.env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", density.to_string());
        let viewer = Running(command.stderr(File::create(folder.path("log")).unwrap()).spawn().unwrap());
        let mut desktop = Self { viewer, _server: server, display, folder, seen: 0 };
        desktop.expect("Opened");
        desktop.send("search --name Lucerna windowfocus --sync");
        desktop
    }

    pub fn send(&self, arguments: &str) -> String {
        printed(0, Command::new("xdotool").env("DISPLAY", &self.display).args(arguments.split(' ')).output().unwrap())
    }

    /// Waits for the viewer to print `text`, and returns the rest of that line.
    #[track_caller]
    pub fn expect(&mut self, text: &str) -> String {
        let (folder, seen) = (self.folder, self.seen);
        let rest = || Some(folder.read("log")[seen..].split_once(text)?.1.split_once('\n')?.0.to_owned());
        self.viewer.wait_until(text, || rest().is_some());
        let rest = rest().unwrap();
        self.seen += folder.read("log")[seen..].find(text).unwrap() + text.len();
        rest
    }

    /// The file's name, and its size and mean colour.
    pub fn screenshot(&mut self) -> (String, UVec2, Vec3) {
        self.send("key p");
        let name = self.expect("Saved ");
        let image = self.folder.image(&name);
        (name, image.size, image.average().truncate())
    }

    /// How noisy a screenshot is.
    pub fn roughness(&mut self) -> f32 {
        let pixels = self.folder.pixels(&self.screenshot().0);
        pixels.windows(3).map(|row| (row[0].y - 2.0 * row[1].y + row[2].y).abs()).sum()
    }

    /// Waits for the window's title to match a pattern.
    #[track_caller]
    pub fn expect_title(&mut self, pattern: &str) {
        let mut search = Command::new("xdotool");
        search.env("DISPLAY", &self.display).args(["search", "--name", pattern]);
        self.viewer.wait_until(pattern, || search.output().unwrap().status.success());
    }

    /// Waits until the screen has shown this many more pictures, each unlike the last.
    #[track_caller]
    pub fn expect_frames(&mut self, count: u32) {
        let screen = || self.folder.bytes("Xvfb_screen0");
        for _ in 0..count {
            let before = screen();
            self.viewer.wait_until("another frame", || screen() != before);
        }
    }

    /// Gives each input to the viewer in a frame of its own: a screenshot waits for it to have seen what came before.
    pub fn act(&mut self, inputs: &[&str]) {
        for input in inputs {
            self.send(input);
            self.screenshot();
        }
    }

    pub fn open_file(&mut self, name: &str) {
        self.send("key ctrl+o");
        self.send("search --sync --name ^Open");
        self.send(&format!("type {name}"));
        self.send("key Return");
    }
}

impl Drop for Desktop<'_> {
    fn drop(&mut self) {
        println!("The viewer printed:\n{}", self.folder.read("log"));
    }
}
