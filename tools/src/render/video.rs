//! Pipes an animation's frames to `ffmpeg`, and takes the video that it makes.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use glam::UVec2;
use tempfile::TempDir;

use crate::files::Picture;

const PROGRAM: &str = "ffmpeg";
const ADVICE: &str = "Install it with your package manager (`apt install ffmpeg`, `dnf install ffmpeg`, `pacman -S ffmpeg`, \
                      `winget install ffmpeg`) or from https://ffmpeg.org, and put it on PATH. Or write numbered images: \
                      --fps 24 -o frame-####.png";

/// PNG files, one after another, on standard input.
const INPUT: [&str; 6] = ["-f", "image2pipe", "-c:v", "png", "-i", "-"];
/// The colours that all players take, and labels that say so.
const COLORS: [[&str; 2]; 5] = [
    ["-vf", "scale=out_color_matrix=bt709"],
    ["-pix_fmt", "yuv420p"],
    ["-colorspace", "bt709"],
    ["-color_primaries", "bt709"],
    ["-color_trc", "iec61966-2-1"],
];
/// High quality: `-crf` for H.264, and `-q:v` for the MPEG-4 that a build without H.264 falls back on.
const QUALITY: [&str; 4] = ["-crf", "18", "-q:v", "2"];

const VIDEO_FILE: &str = "video.mp4";
const LOG_FILE: &str = "messages";

/// A video in the making. `ffmpeg` writes in a private folder, so the output is still replaced whole or not at all.
pub(super) struct VideoEncoder {
    process: Child,
    folder: TempDir,
    /// How many it has been given.
    pub frames: u32,
}

impl VideoEncoder {
    /// Fails with how to get `ffmpeg`, unless it can be run.
    pub fn check_installed() -> Result<()> {
        match Command::new(PROGRAM).arg("-version").output() {
            Ok(output) if output.status.success() => Ok(()),
            Ok(output) => bail!("{PROGRAM} does not run: {}\n{ADVICE}", String::from_utf8_lossy(&output.stderr).trim()),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                bail!("an .mp4 file needs {PROGRAM}, which was not found\n{ADVICE}")
            }
            Err(error) => bail!("cannot run {PROGRAM}: {error}\n{ADVICE}"),
        }
    }

    pub fn start(fps: f32) -> Result<Self> {
        let folder =
            tempfile::Builder::new().prefix("lucerna-").tempdir().context("cannot make a folder for the video")?;
        let mut command = Command::new(PROGRAM);
        command.args(["-loglevel", "error", "-framerate", &fps.to_string()]).args(INPUT);
        command.args(COLORS.as_flattened()).args(QUALITY).args(["-movflags", "+faststart"]);
        command.arg(std::path::absolute(folder.path().join(VIDEO_FILE))?);
        // Its messages go to a file, since it would stall at a pipe that is full.
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(File::create(folder.path().join(LOG_FILE))?);
        // Ctrl-C then stops the render alone, which has the frames so far encoded.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let process = command.spawn().with_context(|| format!("cannot run {PROGRAM}"))?;
        Ok(Self { process, folder, frames: 0 })
    }

    /// Adds the bytes of a PNG file, whose size is [even](with_even_size).
    pub fn add_frame(&mut self, png: &[u8]) -> Result<()> {
        let input = self.process.stdin.as_mut().context("the video has ended")?;
        if let Err(error) = input.write_all(png) {
            self.wait()?;
            return Err(anyhow!("{PROGRAM} took no more frames: {error}"));
        }
        self.frames += 1;
        Ok(())
    }

    /// Returns the bytes of the video.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        self.wait()?;
        fs::read(self.folder.path().join(VIDEO_FILE)).with_context(|| format!("{PROGRAM} wrote no video"))
    }

    /// Ends its input, and fails with its messages if it does.
    fn wait(&mut self) -> Result<()> {
        let status = self.process.wait()?;
        if !status.success() {
            let messages = fs::read(self.folder.path().join(LOG_FILE)).unwrap_or_default();
            bail!("{PROGRAM} failed ({status}): {}", String::from_utf8_lossy(&messages).trim());
        }
        Ok(())
    }
}

impl Drop for VideoEncoder {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

/// A video stores colour for blocks of 2x2 pixels, so an odd width or height gets its last column or row once more.
pub(super) fn with_even_size(picture: &Picture) -> Picture {
    let (colors, size) = (picture.color(), picture.size.map(|side| side.next_multiple_of(2)));
    let mut pixels = Vec::with_capacity(size.element_product() as usize);
    for y in 0..size.y {
        for x in 0..size.x {
            let source = UVec2::new(x, y).min(picture.size - 1);
            pixels.push(colors[(source.y * picture.size.x + source.x) as usize]);
        }
    }
    Picture::new(size, &pixels)
}
