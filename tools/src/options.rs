//! The options that every command that renders shares. They override the scene file, which overrides the defaults.

mod numbers;
mod shot;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use glam::UVec2;
use lucerna_content::{Film, Filter, FilterKind, Scene};
use lucerna_engine::tracing::Tracer;
use lucerna_framegraph::DeviceOptions;
use lucerna_passes::Options;
use lucerna_passes::display::{Exposure, Tonemap};
use lucerna_passes::lighting::Quality;

pub(crate) use self::numbers::{parse_number, parse_positive};
pub(crate) use self::shot::ShotOptions;
use crate::debugging::DebugOptions;
use crate::saved::file::SavedView;
use crate::show::ShowChoice;

pub(crate) const QUALITIES: [(Quality, &str); 3] =
    [(Quality::Low, "low"), (Quality::Medium, "medium"), (Quality::High, "high")];
pub(crate) const TONEMAPS: [(Tonemap, &str); 3] =
    [(Tonemap::Agx, "agx"), (Tonemap::Aces, "aces"), (Tonemap::Reinhard, "reinhard")];

/// A scene, and how to render it. Flatten it into a command's arguments, and open a [`Session`](crate::Session).
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct SceneOptions {
    /// A pbrt, glTF, OBJ, FBX or PLY file, or a saved view [default: the demo]
    pub scene: Option<PathBuf>,
    /// The pipeline: hybrid, path, or traversal for a heat map of what rays cost [default: path for `render`, else hybrid]
    #[arg(long, value_name = "NAME")]
    pub mode: Option<String>,
    /// The image's width and height, in pixels
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<UVec2>,
    /// The path tracer's samples for each pixel
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub spp: Option<u32>,
    /// The most bounces in a path, as pbrt counts them
    #[arg(long, value_name = "N")]
    pub max_depth: Option<u32>,
    /// Picks the random numbers
    #[arg(long, value_name = "N", default_value_t)]
    pub seed: u32,
    /// The path tracer's pixel filter
    #[arg(long)]
    pub(crate) filter: Option<FilterName>,

    /// Light the scene with this environment map
    #[arg(long, value_name = "FILE", help_heading = "Scene")]
    pub env: Option<PathBuf>,
    /// Look through the camera of this name, or of this number from 0
    #[arg(long, value_name = "NAME", help_heading = "Scene")]
    pub camera: Option<String>,
    /// Pose the scene as it is at this time
    #[arg(long, value_name = "SECONDS", value_parser = parse_number, allow_negative_numbers = true, help_heading = "Scene")]
    pub time: Option<f32>,
    #[command(flatten)]
    pub(crate) shot: ShotOptions,
    /// Render with stand-ins for features that are not supported
    #[arg(long, help_heading = "Scene")]
    pub allow_unsupported: bool,

    /// How many rays the hybrid pipeline spends [default: medium]
    #[arg(long, value_parser = one_of(&QUALITIES), help_heading = "Passes")]
    pub quality: Option<Quality>,
    /// The share of the width and height that hybrid shades and then upscales [default: auto in the viewer, else 1]
    #[arg(long, value_name = "S|auto", value_parser = parse_render_scale, allow_negative_numbers = true, help_heading = "Passes")]
    pub render_scale: Option<RenderScale>,
    /// The tone curve [default: agx]
    #[arg(long, value_parser = one_of(&TONEMAPS), help_heading = "Passes")]
    pub tonemap: Option<Tonemap>,
    /// auto, auto+STOPS or auto-STOPS (metered); STOPS (fixed); or evN (a camera's EV100) [default: auto]
    #[arg(long, value_parser = parse_exposure, allow_negative_numbers = true, help_heading = "Passes")]
    pub exposure: Option<Exposure>,
    /// Run this compute shader on the HDR image; may be repeated
    #[arg(long, value_name = "FILE.hlsl", help_heading = "Passes")]
    pub post: Vec<PathBuf>,
    /// Switch a pass off; may be repeated
    #[arg(long, value_name = "PASS", value_delimiter = ',', help_heading = "Passes")]
    pub disable: Vec<String>,
    /// Change a pass's setting, or a member of a --post shader's constant buffer; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_setting, help_heading = "Passes")]
    pub set: Vec<(String, Vec<f32>)>,
    /// Show this image or buffer of the frame graph. Add any of :LEVEL, :slice=N, :channel=r, :range=0..1 and :rows=0..9
    #[arg(long, value_name = "RESOURCE", value_parser = check_shown, help_heading = "Passes")]
    pub show: Option<String>,

    /// The saved view that `scene` names, once it has been read.
    #[arg(skip)]
    pub(crate) saved: Option<Arc<SavedView>>,

    #[command(flatten)]
    pub(crate) debug: DebugOptions,

    /// The device and its tracer.
    #[command(flatten)]
    pub device: DeviceChoice,
}

/// The options of every command that opens a device.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct DeviceChoice {
    /// How rays are traced: auto, pipeline, query or compute
    #[arg(long, default_value_t, help_heading = "Device")]
    pub tracer: Tracer,
    /// Part of a device's name, or its number in `lucerna doctor`
    #[arg(long = "device", value_name = "NAME", help_heading = "Device")]
    pub name: Option<String>,
    /// Run the Vulkan validation layers, and fail on any message
    #[arg(long, help_heading = "Device")]
    pub validate: bool,
}

impl DeviceChoice {
    /// What `--device` and `--validate` ask for.
    pub fn options(&self) -> DeviceOptions {
        DeviceOptions { name: self.name.clone(), validate: self.validate, ..DeviceOptions::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum FilterName {
    Box,
    Triangle,
    Gaussian,
}

/// How much of an image's width and height is shaded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RenderScale {
    /// In the viewer, as much as holds the frame rate and fits in memory. Elsewhere, all of it.
    Auto,
    /// This share.
    Fixed(f32),
}

impl RenderScale {
    pub(crate) const LEAST: f32 = 0.1;

    pub(crate) fn fixed(self) -> Option<f32> {
        if let Self::Fixed(scale) = self { Some(scale) } else { None }
    }
}

/// The places, among the scene's own, of the camera, the clip and the variant that the options chose.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ChosenNumbers {
    pub camera: usize,
    pub clip: Option<usize>,
    pub variant: Option<usize>,
}

impl SceneOptions {
    /// Loads the scene, or makes `fallback`, and gives it its environment and camera.
    pub(crate) fn load(
        &self,
        fallback: &dyn Fn() -> Scene,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Result<(Scene, ChosenNumbers)> {
        let load = |path| lucerna_content::load_with_progress(path, progress);
        self.complete(self.scene_file().map_or_else(|| Ok(fallback()), load)?)
    }

    /// Gives a scene its environment, camera, variant and clip.
    pub(crate) fn complete(&self, mut scene: Scene) -> Result<(Scene, ChosenNumbers)> {
        if let Some(path) = &self.env {
            scene.set_environment(path)?;
        }
        let cameras: Vec<_> = (0..scene.nodes.len()).filter(|&node| scene.nodes[node].camera.is_some()).collect();
        if let Some(camera) = &self.camera {
            scene.select_camera(camera)?;
        }
        let camera_number = cameras.iter().position(|&node| scene.nodes[node].camera.is_some()).unwrap_or(0);
        // A model with no camera is framed for the image's shape.
        scene.film.size = self.size.unwrap_or(scene.film.size);
        let variant = self.shot.variant.as_ref().map(|variant| scene.select_variant(variant)).transpose()?;
        let clip = self.shot.apply(&mut scene)?;
        Ok((scene, ChosenNumbers { camera: camera_number, clip, variant }))
    }

    /// The file that holds the scene: for a saved view, the one that it names.
    pub(crate) fn scene_file(&self) -> Option<PathBuf> {
        match &self.saved {
            Some(view) => view.contents.scene.as_ref().map(|path| view.resolve(path)),
            None => self.scene.clone(),
        }
    }

    /// The name of a file of the scene's image that the user has not named, such as `kitchen-path.png`.
    pub(crate) fn file_name(&self, mode: &str, extension: &str) -> PathBuf {
        let mut name = self.scene.as_ref().and_then(|path| path.file_stem()).unwrap_or("demo".as_ref()).to_owned();
        name.push(format!("-{mode}.{extension}"));
        name.into()
    }

    /// What a message calls the scene: the stem of its name.
    pub(crate) fn scene_name(&self) -> String {
        self.scene.as_ref().and_then(|path| path.file_stem()).map_or("demo".into(), |stem| stem.display().to_string())
    }

    /// The scene's film, with these options laid over it.
    pub(crate) fn film(&self, film: &Film) -> Film {
        let filter = self.filter.map(|name| match name {
            FilterName::Box => Filter::new(FilterKind::Box),
            FilterName::Triangle => Filter::new(FilterKind::Triangle),
            FilterName::Gaussian => Film::default().filter,
        });
        Film {
            size: self.size.unwrap_or(film.size),
            samples: self.spp.unwrap_or(film.samples).max(1),
            max_depth: self.max_depth.unwrap_or(film.max_depth),
            filter: filter.unwrap_or(film.filter),
            ..film.clone()
        }
    }

    pub(crate) fn render_options(&self, film: &Film) -> Options {
        Options {
            film: self.film(film),
            display_size: None,
            render_scale: self.render_scale.and_then(RenderScale::fixed),
            seed: self.seed,
            tracer: self.device.tracer,
            quality: self.quality.unwrap_or_default(),
            exposure: self.exposure.unwrap_or_default(),
            tonemap: self.tonemap.unwrap_or_default(),
        }
    }
}

fn one_of<T: Copy + Send + Sync + 'static>(choices: &'static [(T, &str)]) -> impl TypedValueParser<Value = T> {
    let value = |name: String| choices.iter().find(|choice| choice.1 == name).expect("clap checked the name").0;
    PossibleValuesParser::new(choices.iter().map(|choice| choice.1)).map(value)
}

/// What the command line calls one of `choices`.
pub(crate) fn name_of<T: PartialEq>(value: T, choices: &[(T, &'static str)]) -> &'static str {
    choices.iter().find(|choice| choice.0 == value).expect("each choice has a name").1
}

pub(crate) fn parse_size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.parse().ok().filter(|&pixels| pixels > 0);
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| "expected a width and a height above 0, as in 1280x720".into())
}

fn check_shown(text: &str) -> Result<String, String> {
    text.parse::<ShowChoice>().map(|_| text.into())
}

fn parse_render_scale(text: &str) -> Result<RenderScale, String> {
    if text == "auto" {
        return Ok(RenderScale::Auto);
    }
    let scale = parse_number(text).ok().filter(|scale| (RenderScale::LEAST..=1.0).contains(scale));
    scale.map(RenderScale::Fixed).ok_or_else(|| format!("expected auto, or a number from {} to 1", RenderScale::LEAST))
}

fn parse_exposure(text: &str) -> Result<Exposure, String> {
    Ok(match (text.strip_prefix("auto"), text.strip_prefix("ev")) {
        (Some(""), _) => Exposure::default(),
        (Some(stops), _) => Exposure::Auto { stops: parse_number(stops)? },
        (_, Some(value)) => Exposure::Ev100(parse_number(value)?),
        _ => Exposure::Fixed { stops: parse_number(text)? },
    })
}

/// What `--exposure` takes for it. Stored identities hold this text, so it must stay as it is.
pub(crate) fn describe_exposure(exposure: Exposure) -> String {
    match exposure {
        Exposure::Auto { stops } => format!("auto{stops:+}"),
        Exposure::Fixed { stops } => stops.to_string(),
        Exposure::Ev100(value) => format!("ev{value}"),
    }
}

/// A vector's components are separated by commas.
fn parse_setting(text: &str) -> Result<(String, Vec<f32>), String> {
    let (name, values) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    let number = |value: &str| value.parse::<bool>().map(f32::from).or_else(|_| parse_number(value));
    let values: Vec<_> = values.split(',').map(number).collect::<Result<_, _>>()?;
    if values.len() > 4 { Err("a setting has at most four components".into()) } else { Ok((name.into(), values)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exposure_has_three_spellings() {
        assert_eq!(parse_exposure("auto-1.5"), Ok(Exposure::Auto { stops: -1.5 }));
        assert_eq!(parse_exposure("+2"), Ok(Exposure::Fixed { stops: 2.0 }));
        assert_eq!(parse_exposure("ev9.7"), Ok(Exposure::Ev100(9.7)));
        assert!(parse_exposure("NaN").is_err());
    }

    #[test]
    fn options_override_only_what_they_name() {
        let scene = Film { samples: 7, max_depth: 3, ..Film::default() };
        let options = SceneOptions { spp: Some(9), ..SceneOptions::default() };
        assert_eq!(options.film(&scene), Film { samples: 9, ..scene });
    }
}
