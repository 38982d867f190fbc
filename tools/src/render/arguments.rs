//! The options of `lucerna render`, and which of them go together.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::ArgAction;

use super::layers::OutputLayer;
use super::output_kind::OutputKind;
use super::part::Shard;
use super::shown::AllShown;
use crate::app::PATH;
use crate::files::ImageFormat;
use crate::options::{parse_number, parse_positive};
use crate::usage_error::UsageError;
use crate::{App, SceneOptions};

const LONG_RENDERS: &str = "Long renders";

/// Enough for the hybrid pipeline's history to settle.
const DEFAULT_FRAMES: u32 = 64;

/// The frame rate of a video, or of a turntable's numbered images.
const DEFAULT_FPS: f32 = 24.0;

#[derive(Clone, Default, clap::Args)]
#[command(mut_arg("show", |show| show.action(ArgAction::Append)))]
pub(crate) struct RenderArguments {
    /// The file to write. .exr, .pfm: linear radiance; .png: as shown; .mp4: a video; .csv, .txt: a buffer's rows
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    // This comes before `scene`, which takes `--show` out of the parsed options.
    #[command(flatten)]
    pub all_shown: AllShown,
    #[command(flatten)]
    pub scene: SceneOptions,
    /// How many frames the hybrid pipeline runs to make an image [default: 64]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// Remove the path tracer's noise with Intel Open Image Denoise
    #[arg(long)]
    pub denoise: bool,
    /// Add these layers to the EXR
    #[arg(long, value_name = "LAYER", value_delimiter = ',')]
    pub layers: Vec<OutputLayer>,
    /// Make the background transparent, in an .exr or a .png
    #[arg(long)]
    pub alpha: bool,
    /// Blur what moves within this long after each image's time [default: a pbrt file's own shutter, or 0]
    #[arg(long, value_name = "SECONDS", value_parser = parse_shutter, allow_negative_numbers = true)]
    pub shutter: Option<f32>,
    /// Write the device's name and the render's times to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,

    /// Render an animation at this frame rate. The frame's number replaces #### in the output's name [default for .mp4: 24]
    #[arg(long, value_name = "N", value_parser = parse_positive, help_heading = LONG_RENDERS)]
    pub fps: Option<f32>,
    /// End the animation at this time [default: after one turn of --turntable, or else at the end of its longest clip]
    #[arg(long, value_name = "SECONDS", value_parser = parse_number, help_heading = LONG_RENDERS)]
    pub until: Option<f32>,
    /// Stop this long after the command started, and save what is there
    #[arg(long, value_name = "SECONDS", value_parser = parse_duration, help_heading = LONG_RENDERS)]
    pub time_limit: Option<Duration>,
    /// How often to save a checkpoint beside the output [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = parse_duration, help_heading = LONG_RENDERS)]
    pub checkpoint_every: Option<Duration>,
    /// Go on from the output's checkpoint if it has one, or from FILE
    #[arg(long, value_name = "FILE", require_equals = true, help_heading = LONG_RENDERS)]
    pub resume: Option<Option<PathBuf>>,
    /// Go on from a checkpoint of release 0.1.0 even if the scene's files do not seem to match it
    #[arg(long, requires = "resume", help_heading = LONG_RENDERS)]
    pub assume_same_scene: bool,
    /// Render share I of N, counting from 0: of the samples, or of an animation's frames
    #[arg(long, value_name = "I/N", help_heading = LONG_RENDERS)]
    pub shard: Option<Shard>,
}

impl RenderArguments {
    pub(super) fn shard(&self) -> Shard {
        self.shard.unwrap_or(Shard::WHOLE)
    }

    /// The samples of each image that this command takes, of `total`.
    pub(super) fn share_of(&self, total: u32) -> Range<u32> {
        if self.fps.is_some() { 0..total } else { self.shard().of(total) }
    }

    /// How many frames a real-time pipeline runs for each image.
    pub(super) fn frames(&self) -> u32 {
        self.frames.unwrap_or(DEFAULT_FRAMES)
    }

    /// Whether the output is a share of the samples, for `lucerna merge`.
    pub(super) fn writes_a_part(&self) -> bool {
        self.shard.is_some() && self.fps.is_none()
    }

    pub(super) fn kind(&self) -> Result<OutputKind, UsageError> {
        OutputKind::of(&self.output)
    }

    pub(super) fn writes_a_video(&self) -> bool {
        matches!(self.kind(), Ok(OutputKind::Video))
    }

    /// Whether the output's name stands for a file for each frame.
    pub(super) fn writes_numbered_files(&self) -> bool {
        self.fps.is_some() && !self.writes_a_video()
    }

    fn has_place_for_number(&self) -> bool {
        self.output.file_name().unwrap_or_default().to_string_lossy().contains('#')
    }

    /// Each `--show`, in order.
    pub(super) fn shown(&self) -> &[String] {
        if self.all_shown.0.is_empty() { self.scene.show.as_slice() } else { &self.all_shown.0 }
    }

    /// The same, with a frame rate if only an animation makes sense of the others.
    pub(super) fn with_implied_fps(&self) -> Self {
        let is_animation = self.writes_a_video() || self.scene.shot.turntable.is_some() && self.has_place_for_number();
        Self { fps: self.fps.or(is_animation.then_some(DEFAULT_FPS)), ..self.clone() }
    }

    /// Refuses options that would otherwise have no effect, or a surprising one.
    pub(crate) fn check(&self, app: &App) -> Result<()> {
        let (kind, mode) = (self.kind()?, app.mode(&self.scene, PATH)?);
        let is_progressive = app.find_progressive(&mode).is_some();
        let is_exr = kind == OutputKind::Image(ImageFormat::Exr);
        let is_still = self.fps.is_none();
        let is_finished =
            self.denoise || !self.layers.is_empty() || !self.scene.post.is_empty() || self.scene.show.is_some();
        let keeps_work = self.resume.is_some() || self.shard.is_some() || self.checkpoint_every.is_some();
        let rules = [
            (!is_exr && self.shown().len() > 1, "only an .exr file can hold more than one --show"),
            (kind.is_table() && self.scene.show.is_none(), "a .csv or .txt file holds the buffer that --show names"),
            (
                self.alpha && !is_exr && kind != OutputKind::Image(ImageFormat::Png),
                "only an .exr or a .png file can hold --alpha",
            ),
            (self.alpha && self.scene.show.is_some(), "--alpha is for the rendered image, which --show replaces"),
            (
                self.alpha && !is_progressive && !app.is_hybrid(&mode),
                "--alpha is for --mode hybrid, --mode path and other progressive pipelines",
            ),
            (is_still && self.until.is_some(), "--until ends an animation, so it needs --fps"),
            (
                is_still && self.scene.shot.turntable.is_some() && self.scene.time.is_none(),
                "--turntable needs an .mp4 file, #### in the output's name for the frame's number, or --time for a still",
            ),
            (
                self.writes_a_video() && keeps_work,
                "a video is encoded in one go. For --resume, --shard or --checkpoint-every, write numbered images, as \
                 with -o frame-####.png, and then run `ffmpeg -framerate 24 -i frame-%04d.png -pix_fmt yuv420p NAME.mp4`",
            ),
            (!is_exr && !self.layers.is_empty(), "only an .exr file can hold --layers"),
            (!is_progressive && self.denoise, "--denoise is for --mode path and other progressive pipelines"),
            (
                !is_progressive && is_still && self.shard.is_some(),
                "--shard splits the samples of --mode path and other progressive pipelines, or the frames of --fps",
            ),
            (
                !is_progressive && is_still && self.resume.is_some(),
                "--resume is for --mode path and other progressive pipelines, or for the frames of --fps",
            ),
            (
                self.writes_numbered_files() && !self.has_place_for_number(),
                "with --fps, the output's name needs #### for the frame's number",
            ),
            (
                self.writes_a_part() && (!is_exr || is_finished),
                "a shard is an .exr of raw samples. For another format, --post, --denoise, --layers or --show, merge the \
                 shards and then give the result to `lucerna render --resume=FILE`",
            ),
        ];
        match rules.into_iter().find(|&(is_broken, _)| is_broken) {
            Some((_, rule)) => bail!(UsageError(rule.into())),
            None => Ok(()),
        }
    }
}

fn parse_duration(text: &str) -> Result<Duration, String> {
    Duration::try_from_secs_f32(parse_positive(text)?).map_err(|error| error.to_string())
}

fn parse_shutter(text: &str) -> Result<f32, String> {
    Some(parse_number(text)?).filter(|&seconds| seconds >= 0.0).ok_or_else(|| "it cannot be negative".into())
}
