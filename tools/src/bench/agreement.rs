//! How close one pipeline comes to another, with the camera still and moving.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use glam::{Affine3A, UVec2, Vec3, Vec4, uvec2};
use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use lucerna_content::{Bitmap, Camera};
use lucerna_engine::Transform;
use lucerna_passes::display::{self, Exposure};
use lucerna_passes::{Frame, Output, Subview};
use serde::Serialize;

use crate::app::{HYBRID, PATH};
use crate::compare::Flip;
use crate::files::{ImageFormat, OutputFile, Picture, Roster, encode_png};
use crate::transfer::{Download, upload};
use crate::usage_error::UsageError;
use crate::{App, SceneOptions, Session};

const SIZE: UVec2 = uvec2(1280, 720);
const BOUNCES: u32 = 16;
const REFERENCE_SAMPLES: u32 = 4096;
const JPEG_QUALITY: u8 = 88;
const SAMPLES_PER_FRAME: u32 = 8;
/// The moving camera's step in each frame: an angle, and a share of the diagonal of the scene's bounds.
const TURN: f32 = 0.5_f32.to_radians();
const STRIDE: f32 = 0.002;

/// The options of `lucerna bench agreement`.
#[derive(Clone, Debug, clap::Args)]
pub struct Agreement {
    #[command(flatten)]
    scene: SceneOptions,
    /// The mode whose image is the reference
    #[arg(long, value_name = "NAME", default_value = PATH)]
    against: String,
    /// Frames before each image is taken
    #[arg(long, default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Keep a progressive reference's radiance in this .exr file, and use it from there if it exists
    #[arg(long, value_name = "FILE")]
    reference: Option<PathBuf>,
    /// Write the images, and FLIP's heat maps, to this folder
    #[arg(long, value_name = "FOLDER")]
    images: Option<PathBuf>,
    /// Write them as JPEG files, and not as PNG
    #[arg(long, requires = "images")]
    jpeg: bool,
}

/// What `lucerna bench agreement` prints.
#[derive(Serialize)]
pub struct AgreementReport {
    device: String,
    still: Difference,
    moving: Difference,
}

#[derive(Serialize)]
struct Difference {
    /// The mean over the image.
    flip: f64,
    /// The mean radiance, over the reference's.
    energy: f32,
}

/// A frame's radiance, and its bytes as shown.
#[derive(Clone)]
struct Shot {
    size: UVec2,
    radiance: Vec<Vec4>,
    shown: Vec<u8>,
}

impl Agreement {
    /// Renders the reference and the two images to measure, all with the reference's exposure.
    pub fn run(&self, app: &App) -> Result<AgreementReport> {
        let mut options = self.scene.clone();
        options.size.get_or_insert(SIZE);
        options.max_depth.get_or_insert(BOUNCES);
        let against = &app.known_mode(&self.against)?;
        let converges = app.find_progressive(against).is_some();
        let problem = format!("--reference keeps the image of a progressive pipeline, and `{against}` is not one");
        ensure!(converges || self.reference.is_none(), UsageError(problem));
        let session = &mut Session::open(app, &options, HYBRID)?;
        let mode = &session.mode.clone();
        session.check_supported_in(&[mode, against], options.allow_unsupported)?;
        let (reference_file, images) = self.plan_files(session, converges)?;
        let save =
            |name: &str, size, rgb: &[u8]| images.get(name).map_or(Ok(()), |file| file.write(self.encode(size, rgb)?));
        session.renderer.options.film.scale = 1.0;
        session.renderer.options.film.light_paths = false;
        session.world.query_mut::<&mut Camera>().into_iter().for_each(|camera| camera.lens_radius = 0.0);

        let radiance = self.reference_radiance(session, reference_file)?;
        fix_exposure(session, &radiance)?;
        let show_converged = |frame: &mut Frame| frame.scope("reference", |frame| show(frame, &radiance));
        let converged = converges.then(|| shoot(session, show_converged)).transpose()?;
        converged.iter().try_for_each(|shot| save("reference", shot.size, &shot.shown))?;
        let mut measure = |name: &str, pace| {
            // A real-time reference moves as the other pipeline does, so that only their difference is measured.
            let reference_name = format!("{name}-reference");
            let reference =
                converged.clone().map_or_else(|| self.render(session, against, &reference_name, pace), Ok)?;
            save(&reference_name, reference.size, &reference.shown)?;
            let shot = self.render(session, mode, name, pace)?;
            session.check_controls()?;
            let flip = Flip::new(shot.size, &shot.shown, &reference.shown);
            save(name, shot.size, &shot.shown)?;
            save(&format!("{name}-flip"), shot.size, &flip.heat_map())?;
            let expected = if converges { &radiance } else { &reference.radiance };
            anyhow::Ok(Difference { flip: flip.mean(), energy: total(&shot.radiance) / total(expected) })
        };
        let (still, moving) = (measure("still", 0.0)?, measure("moving", 1.0)?);
        Ok(AgreementReport { device: session.gpu.device().info().name.clone(), still, moving })
    }

    /// The file for the reference if that is to be rendered, and one for each image by its name.
    fn plan_files(
        &self,
        session: &Session,
        converges: bool,
    ) -> Result<(Option<OutputFile>, HashMap<&'static str, OutputFile>)> {
        let mut roster = Roster::default();
        roster.add_inputs(session.inputs().chain(self.reference.clone().filter(|file| file.exists())))?;
        let mut images = HashMap::new();
        if let Some(folder) = &self.images {
            std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
            let references: &[_] = if converges { &["reference"] } else { &["still-reference", "moving-reference"] };
            for &name in references.iter().chain(&["still", "still-flip", "moving", "moving-flip"]) {
                let path = folder.join(name).with_extension(if self.jpeg { "jpg" } else { "png" });
                images.insert(name, roster.add_output(path)?);
            }
        }
        let reference = self.reference.as_ref().filter(|file| !file.exists()).map(|file| roster.add_output(file));
        Ok((reference.transpose()?, images))
    }

    fn reference_radiance(&self, session: &mut Session, file: Option<OutputFile>) -> Result<Vec<Vec4>> {
        let size = lucerna_engine::view::cropped(&session.renderer.options.film).1;
        if let Some(file) = self.reference.as_ref().filter(|file| file.exists()) {
            let image = Bitmap::load(file)?;
            ensure!(image.size == size, "{} is not {}x{}", file.display(), size.x, size.y);
            return Ok(image.texels());
        }
        let radiance = self.render(session, &self.against, "metered", 0.0)?.radiance;
        if let Some(file) = file {
            file.write_or_rescue(&Picture::new(size, &radiance).encode(ImageFormat::Exr)?)?;
        }
        Ok(radiance)
    }

    /// The image of `mode`, from no history. A real-time one is drawn in a view called `name`, and moves at `pace`.
    fn render(&self, session: &mut Session, mode: &str, name: &str, pace: f32) -> Result<Shot> {
        let pipeline = session.app.find_pipeline(mode).expect("the mode names a pipeline");
        if session.app.find_progressive(mode).is_none() {
            return self.approach(session, pace, |frame| Subview::twin(name).declare(frame, &*pipeline));
        }
        session.renderer.progress_mut().restart(0..self.scene.spp.unwrap_or(REFERENCE_SAMPLES));
        session.renderer.progress_mut().batch = SAMPLES_PER_FRAME;
        while !session.renderer.progress().is_finished() {
            advance(session, &*pipeline)?;
        }
        shoot(session, &*pipeline)
    }

    /// Runs `pipeline` while the camera comes to its own place at `pace` times the set speed.
    /// It comes from ahead and to the right, so it moves sideways and backwards as it turns about its own up.
    fn approach(&self, session: &mut Session, pace: f32, pipeline: impl Fn(&mut Frame) -> Output) -> Result<Shot> {
        let camera = session.world.camera().context("the scene has no camera")?;
        let home = session.world.get::<Transform>(camera)?.0;
        let bounds = session.world.bounds();
        let stride = STRIDE * bounds.min.distance(bounds.max) / session.world.world_transform(camera).z_axis.length();
        for frames_left in (1..self.frames).rev() {
            let steps = pace * frames_left as f32;
            let offset = Affine3A::from_translation(Vec3::new(1.0, 0.0, -1.0).normalize() * stride * steps);
            session.world.get_mut::<Transform>(camera)?.0 = home * offset * Affine3A::from_rotation_y(TURN * steps);
            advance(session, &pipeline)?;
        }
        session.world.get_mut::<Transform>(camera)?.0 = home;
        shoot(session, pipeline)
    }

    fn encode(&self, size: UVec2, rgb: &[u8]) -> Result<Vec<u8>> {
        if !self.jpeg {
            return encode_png(size, rgb);
        }
        let mut bytes = Vec::new();
        JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode(rgb, size.x, size.y, ExtendedColorType::Rgb8)?;
        Ok(bytes)
    }
}

/// Runs a frame of `pipeline`.
fn advance(session: &mut Session, pipeline: impl FnOnce(&mut Frame) -> Output) -> Result<()> {
    session.submit(|frame| {
        let output = pipeline(frame);
        frame.graph.keep(&output.display);
    })
}

/// As [`advance`], and reads the images back.
fn shoot(session: &mut Session, pipeline: impl FnOnce(&mut Frame) -> Output) -> Result<Shot> {
    let [radiance, shown] = session.submit(|frame| {
        let output = pipeline(frame);
        [output.radiance, output.display].map(|image| Download::new(frame.graph, &image))
    })?;
    let (radiance, shown) = (radiance.wait(&mut session.gpu)?, shown.wait(&mut session.gpu)?);
    Ok(Shot { size: radiance.size, radiance: radiance.color(), shown: shown.to_bytes() })
}

fn show(frame: &mut Frame, radiance: &[Vec4]) -> Output {
    let image = upload(frame.graph, "radiance", frame.size(), radiance);
    display::finish(frame, image)
}

/// Replaces automatic exposure with what it chooses for `radiance`.
fn fix_exposure(session: &mut Session, radiance: &[Vec4]) -> Result<()> {
    let exposure = session.submit(|frame| {
        let image = upload(frame.graph, "radiance", frame.size(), radiance);
        let exposure = display::exposure(frame, &image);
        frame.graph.read_back(&exposure)
    })?;
    let factor = exposure.wait::<f32>(&mut session.gpu)?[0];
    ensure!(factor > 0.0, "the reference image is black");
    session.renderer.options.exposure = Exposure::Fixed { stops: factor.log2() };
    Ok(())
}

fn total(radiance: &[Vec4]) -> f32 {
    radiance.iter().map(|pixel| f64::from(pixel.truncate().element_sum())).sum::<f64>() as f32
}
