//! From what the GPU has rendered to the bytes of the output file.

use anyhow::{Result, ensure};
use glam::{UVec2, Vec4};
use lucerna_framegraph::{Graph, Image};
use lucerna_passes::{Frame, Output, Pipeline};

use super::RenderArguments;
use super::layers::{LayerReadback, OutputLayer};
use super::stats::Stats;
use crate::Session;
use crate::denoise::Denoiser;
use crate::files::{Completion, ImageFormat, Picture};
use crate::nan::{BadPixels, name_pass};
use crate::tap::Tap;
use crate::transfer::{Download, Print, upload};
use crate::usage_error::UsageError;

pub(super) struct Developer {
    format: ImageFormat,
    layers: Vec<OutputLayer>,
    denoiser: Option<Denoiser>,
    tap: Tap,
}

pub(super) struct Developed {
    pub bytes: Vec<u8>,
    /// The pixels that are not numbers, and what made them.
    pub bad: Option<(BadPixels, String)>,
}

/// Pixels from the CPU that take the place of what the path tracer has on the GPU.
#[derive(Default)]
struct Uploads {
    size: UVec2,
    /// What the later passes get as their input.
    substitute: Option<Vec<Vec4>>,
    /// New contents for the path tracer's own images, by name.
    restored: Vec<(&'static str, Vec<Vec4>)>,
}

impl Developer {
    pub fn new(arguments: &RenderArguments) -> Result<Self> {
        Ok(Self {
            format: ImageFormat::of(&arguments.output)?,
            layers: arguments.layers.clone(),
            denoiser: arguments.denoise.then(Denoiser::new).transpose()?,
            tap: Tap::default(),
        })
    }

    pub fn attach(&mut self, session: &mut Session) {
        self.tap = Tap::install(&mut session.renderer.extensions);
    }

    /// Whether developing runs the denoiser or a user's shader, which may crash or never end.
    pub fn runs_foreign_code(&self, session: &Session) -> bool {
        self.denoiser.is_some() || !session.app.extensions.is_empty() || !session.gpu.shader_hashes().is_empty()
    }

    /// Runs the path tracer's whole pipeline once with no samples, so that a broken `--post` shader or a wrong name is
    /// found before the render and not after it.
    pub fn rehearse(&self, session: &mut Session) -> Result<()> {
        session.renderer.progress.batch = 0;
        let (mut graph, output) = session.declare();
        graph.keep(&output.display);
        session.gpu.submit(graph)?;
        session.check_controls()?;
        self.check_output(session, &output)
    }

    /// Fails if the options cannot make a file of a pipeline's output.
    pub fn check_output(&self, session: &Session, output: &Output) -> Result<()> {
        let (UVec2 { x, y }, frame) = (output.radiance.extent(), session.renderer.view().map(|view| view.size));
        let refusal = UsageError(format!("--layers cannot join an image of {x}x{y}, which is not the frame's size"));
        ensure!(self.layers.is_empty() || frame == Some(output.radiance.extent()), refusal);
        Ok(())
    }

    /// The mean of the samples on the GPU.
    pub fn read_mean(&self, session: &mut Session) -> Result<Picture> {
        let (mut graph, (_, mean)) = self.declare(session, &Uploads::default());
        let download = Download::new(&mut graph, &mean);
        session.gpu.submit(graph)?;
        download.wait(&mut session.gpu)
    }

    /// Runs the denoiser and the passes that follow the path tracer on `mean`. If the render `is_resumed`, that holds
    /// samples which the GPU does not have.
    pub fn develop(
        &self,
        session: &mut Session,
        mean: &Picture,
        is_resumed: bool,
        completion: &Completion,
        stats: &mut Stats,
    ) -> Result<Developed> {
        let restored = if is_resumed { accumulated(session, mean, completion.done) } else { Vec::new() };
        let mut source = BadPixels::of(mean).map(|_| "the samples");
        let substitute = match &self.denoiser {
            Some(denoiser) => {
                let mut guided = mean.clone();
                add_layers(session, &mut guided, &OutputLayer::GUIDES)?;
                let denoised = denoiser.denoise(&guided)?;
                source = source.or(denoised.iter().any(|pixel| !pixel.is_finite()).then_some("the denoiser"));
                denoised
            }
            None => mean.color(),
        };
        let uploads = Uploads { size: mean.size, substitute: Some(substitute), restored };

        // Each image is metered alone, and not against the one before.
        session.renderer.controls.set("auto-exposure.adaptation", 1.0);
        session.gpu.take_timings();
        let (mut graph, (output, _)) = self.declare(session, &uploads);
        let print = self.read_back(&mut graph, &output);
        session.gpu.submit(graph)?;
        session.gpu.wait_idle()?;
        stats.collect(&mut session.gpu);
        self.encode(session, print, completion, &uploads, source)
    }

    pub fn read_back(&self, graph: &mut Graph, output: &Output) -> Print {
        Print::new(graph, output, self.format)
    }

    /// The file for the last frame of a real-time pipeline.
    pub fn finish(&self, session: &mut Session, print: Print, completion: &Completion) -> Result<Developed> {
        self.encode(session, print, completion, &Uploads::default(), None)
    }

    /// `source` is what spoilt the uploads, if anything did.
    fn encode(
        &self,
        session: &mut Session,
        print: Print,
        completion: &Completion,
        uploads: &Uploads,
        source: Option<&str>,
    ) -> Result<Developed> {
        let (mut picture, bad) = print.wait(&mut session.gpu)?;
        let mut bad = bad.map(|bad| (bad, source.map_or_else(|| self.blame(session, uploads), Into::into)));
        if !self.layers.is_empty() {
            add_layers(session, &mut picture, &self.layers)?;
            bad = bad.or_else(|| Some((BadPixels::of(&picture)?, "the pass `first_hit`".into())));
        }
        Ok(Developed { bytes: picture.encode_with(self.format, Some(completion))?, bad })
    }

    /// Runs the last frame again, to find the pass that spoilt its radiance.
    fn blame(&self, session: &mut Session, uploads: &Uploads) -> String {
        let pipeline = session.pipeline();
        let Session { gpu, renderer, world, .. } = session;
        let found = gpu.find_source_of_nan(|graph| {
            renderer.declare(graph, world, |frame| self.run(frame, &*pipeline, uploads)).0.radiance
        });
        gpu.take_timings();
        name_pass(found)
    }

    /// A frame of the path tracer that takes no samples.
    fn declare(&self, session: &mut Session, uploads: &Uploads) -> (Graph, (Output, Image)) {
        let (mut graph, pipeline) = (session.gpu.graph(), session.pipeline());
        session.renderer.progress.batch = 0;
        let images =
            session.renderer.declare(&mut graph, &mut session.world, |frame| self.run(frame, &*pipeline, uploads));
        (graph, images)
    }

    fn run(&self, frame: &mut Frame, pipeline: &Pipeline, uploads: &Uploads) -> (Output, Image) {
        let substitute =
            uploads.substitute.as_ref().map(|pixels| upload(frame.graph, "all samples", uploads.size, pixels));
        let restore = |(name, pixels): &(&'static str, Vec<Vec4>)| {
            (*name, upload(frame.graph, &format!("stored {name}"), uploads.size, pixels))
        };
        let restored = uploads.restored.iter().map(restore).collect();
        self.tap.run_restoring(frame, pipeline, substitute, restored)
    }
}

/// What the path tracer's images would hold had it taken all `count` samples itself. `--show` and `--post` can read them.
fn accumulated(session: &Session, mean: &Picture, count: u32) -> Vec<(&'static str, Vec<Vec4>)> {
    let (scaled, scale) = (mean.color(), session.renderer.options.film.scale);
    let unscale = if scale == 0.0 { 0.0 } else { scale.recip() };
    let times = |factor: f32, alpha| scaled.iter().map(|pixel| (pixel.truncate() * factor).extend(alpha)).collect();
    vec![
        ("path_sum", times(unscale * count as f32, 0.0)),
        ("path_compensation", times(0.0, 0.0)),
        ("path_mean", times(unscale, 1.0)),
        ("scaled_radiance", times(1.0, 1.0)),
    ]
}

fn add_layers(session: &mut Session, picture: &mut Picture, layers: &[OutputLayer]) -> Result<()> {
    session.submit(|frame| LayerReadback::new(frame, layers))?.add_to(picture, &mut session.gpu)
}
