//! The options of `lucerna render`, and which of them go together.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};

use super::layers::OutputLayer;
use super::part::Shard;
use crate::SceneOptions;
use crate::files::ImageFormat;
use crate::options::{parse_number, parse_positive};
use crate::usage_error::UsageError;

const LONG_RENDERS: &str = "Long renders";

/// Enough for the hybrid pipeline's history to settle.
const DEFAULT_FRAMES: u32 = 64;

#[derive(Clone, Default, clap::Args)]
pub(crate) struct RenderArguments {
    /// The image to write. .exr, .pfm: linear radiance; .png: as shown
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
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
    /// Write the device's name and the render's times to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,

    /// Render an animation at this frame rate. The frame's number replaces #### in the output's name
    #[arg(long, value_name = "N", value_parser = parse_positive, help_heading = LONG_RENDERS)]
    pub fps: Option<f32>,
    /// End the animation at this time [default: the end of its longest clip]
    #[arg(long, value_name = "SECONDS", value_parser = parse_number, requires = "fps", help_heading = LONG_RENDERS)]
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

    /// Refuses options that would otherwise have no effect, or a surprising one.
    pub(super) fn check(&self, is_progressive: bool) -> Result<()> {
        let is_exr = ImageFormat::of(&self.output).map_err(|error| UsageError(error.to_string()))? == ImageFormat::Exr;
        let is_still = self.fps.is_none();
        let is_finished =
            self.denoise || !self.layers.is_empty() || !self.scene.post.is_empty() || self.scene.show.is_some();
        let rules = [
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
                !is_still && !self.output.file_name().unwrap_or_default().to_string_lossy().contains('#'),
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
