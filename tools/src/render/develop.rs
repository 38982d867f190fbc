//! From what the GPU has rendered to the bytes of the output file.

use anyhow::Result;
use lucerna_framegraph::{Graph, Image};
use lucerna_passes::Output;

use super::Arguments;
use super::layers::{Layer, LayerReadback};
use super::stats::Stats;
use crate::Session;
use crate::denoise::Denoiser;
use crate::files::{ImageFormat, Picture};
use crate::tap::Tap;
use crate::transfer::{Download, upload};

pub(super) struct Developer {
    format: ImageFormat,
    layers: Vec<Layer>,
    denoiser: Option<Denoiser>,
    tap: Tap,
}

impl Developer {
    pub fn new(arguments: &Arguments) -> Result<Self> {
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

    /// Runs the path tracer's whole pipeline once with no samples, so that a broken `--post` shader or a wrong name is
    /// found before the render and not after it.
    pub fn rehearse(&self, session: &mut Session) -> Result<()> {
        session.renderer.progress.batch = 0;
        session.run_frame()?;
        session.check_controls()?;
        // Each image is metered alone, and not against that empty one.
        session.renderer.controls.set("auto-exposure.adaptation", 1.0);
        Ok(())
    }

    /// The mean of the samples on the GPU.
    pub fn read_mean(&self, session: &mut Session) -> Result<Picture> {
        let (mut graph, (_, mean)) = self.declare(session, None);
        let download = Download::new(&mut graph, &mean);
        session.gpu.submit(graph)?;
        download.wait(&mut session.gpu)
    }

    /// Runs the denoiser and the passes that follow the path tracer on `mean`.
    pub fn develop(&self, session: &mut Session, mut mean: Picture, stats: &mut Stats) -> Result<Vec<u8>> {
        if let Some(denoiser) = &self.denoiser {
            add_layers(session, &mut mean, &Layer::GUIDES)?;
            mean = Picture::new(mean.size, &denoiser.denoise(&mean)?);
        }
        session.gpu.take_timings();
        let (mut graph, (output, _)) = self.declare(session, Some(&mean));
        let download = self.read_back(&mut graph, &output);
        session.gpu.submit(graph)?;
        session.gpu.wait_idle()?;
        stats.collect(&mut session.gpu);
        self.encode(session, download)
    }

    /// Reads back whichever of a pipeline's images the format holds.
    pub fn read_back(&self, graph: &mut Graph, output: &Output) -> Download {
        Download::for_file(graph, output, self.format)
    }

    pub fn encode(&self, session: &mut Session, download: Download) -> Result<Vec<u8>> {
        let mut picture = download.wait(&mut session.gpu)?;
        if !self.layers.is_empty() {
            add_layers(session, &mut picture, &self.layers)?;
        }
        picture.encode(self.format)
    }

    /// A frame of the path tracer that takes no samples.
    fn declare(&self, session: &mut Session, substitute: Option<&Picture>) -> (Graph, (Output, Image)) {
        let (mut graph, pipeline) = (session.gpu.graph(), session.pipeline());
        let substitute = substitute.map(|picture| upload(&mut graph, "all samples", picture.size, &picture.color()));
        session.renderer.progress.batch = 0;
        let images = session
            .renderer
            .declare(&mut graph, &mut session.world, |frame| self.tap.run(frame, &*pipeline, substitute));
        (graph, images)
    }
}

fn add_layers(session: &mut Session, picture: &mut Picture, layers: &[Layer]) -> Result<()> {
    session.submit(|frame| LayerReadback::new(frame, layers))?.add_to(picture, &mut session.gpu)
}
