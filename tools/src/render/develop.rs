//! From what the GPU has rendered to the bytes of the output file.

use anyhow::{Result, ensure};
use glam::{UVec2, Vec4};
use lucerna_framegraph::Graph;
use lucerna_passes::progressive::{accumulate, present};
use lucerna_passes::{Frame, Output};

use super::RenderArguments;
use super::layers::{LayerReadback, OutputLayer};
use super::matte;
use super::output_kind::OutputKind;
use super::shown::{ShownReadback, ShownResources, printed};
use super::stats::Stats;
use super::video::with_even_size;
use crate::Session;
use crate::console::print;
use crate::denoise::Denoiser;
use crate::files::{Completion, Picture};
use crate::nan::{BadPixels, name_pass};
use crate::show::{BufferRows, show_instead};
use crate::transfer::{Download, Print, upload};
use crate::usage_error::UsageError;

pub(super) struct Developer {
    kind: OutputKind,
    layers: Vec<OutputLayer>,
    /// Each `--show`.
    shown: Vec<String>,
    has_alpha: bool,
    denoiser: Option<Denoiser>,
}

/// All that a file needs of an image's last frame, on its way back from the GPU.
pub(super) struct Proof {
    print: Print,
    alpha: Option<Download>,
    shown: ShownReadback,
}

/// An image with all that its file holds.
pub(super) struct FinishedImage {
    pub picture: Picture,
    rows: Option<BufferRows>,
    /// The pixels that are not numbers, and what made them.
    pub bad: Option<(BadPixels, String)>,
}

pub(super) struct Developed {
    pub bytes: Vec<u8>,
    /// The pixels that are not numbers, and what made them.
    pub bad: Option<(BadPixels, String)>,
}

/// Pixels from the CPU that take the place of what a progressive pipeline has on the GPU.
struct Uploads<'a> {
    /// The mean of all samples, with their alpha if they have one.
    mean: &'a Picture,
    /// What the later passes get as their input.
    substitute: Vec<Vec4>,
    /// The count of all samples, if the GPU lacks some. `--show` and `--post` can read the sums by name.
    stored_count: Option<u32>,
}

impl Developer {
    pub fn new(arguments: &RenderArguments) -> Result<Self> {
        Ok(Self {
            kind: arguments.kind()?,
            shown: arguments.shown().into(),
            has_alpha: arguments.alpha,
            layers: arguments.layers.clone(),
            denoiser: arguments.denoise.then(Denoiser::new).transpose()?,
        })
    }

    /// Whether developing runs the denoiser or a user's code, which may crash or never end.
    pub fn runs_foreign_code(&self, session: &Session) -> bool {
        let has_own_passes = !session.app.extensions.is_empty() || session.app.default_mode.is_some();
        self.denoiser.is_some() || has_own_passes || !session.gpu.shader_hashes().is_empty()
    }

    /// Runs a whole progressive pipeline once with no samples, so that a broken `--post` shader or a wrong name is
    /// found before the render and not after it.
    pub fn rehearse(&self, session: &mut Session) -> Result<()> {
        session.renderer.progress_mut().batch = 0;
        let (mut graph, output) = session.declare();
        graph.keep(&output.display);
        let shown = self.find_shown(&mut graph);
        session.gpu.submit(graph)?;
        shown?;
        session.check_controls()?;
        self.check_output(session, &output)
    }

    /// Fails if the file cannot hold what `--show` names in this frame.
    pub fn find_shown(&self, graph: &mut Graph) -> Result<ShownResources> {
        ShownResources::find(graph, &self.shown, self.kind, &self.layers)
    }

    /// Fails if the options cannot make a file of a pipeline's output.
    pub fn check_output(&self, session: &Session, output: &Output) -> Result<()> {
        let (UVec2 { x, y }, frame) = (output.radiance.extent(), session.renderer.view().map(|view| view.size));
        let refusal = UsageError(format!("--layers cannot join an image of {x}x{y}, which is not the frame's size"));
        ensure!(self.layers.is_empty() || frame == Some(output.radiance.extent()), refusal);
        let is_resized = frame != Some(output.radiance.extent()) || frame != Some(output.display.extent());
        let refusal = UsageError("--alpha cannot join an image that is not of the frame's size".into());
        ensure!(!(self.has_alpha && is_resized), refusal);
        session.check_posts()
    }

    /// Runs the denoiser and the passes that follow the samples on `mean`. With a `stored_count`, that holds so many
    /// samples, of which the GPU lacks some.
    pub fn develop(
        &self,
        session: &mut Session,
        mean: &Picture,
        stored_count: Option<u32>,
        stats: &mut Stats,
    ) -> Result<FinishedImage> {
        let mut source = BadPixels::of(mean).map(|_| "the samples");
        let substitute = match &self.denoiser {
            Some(denoiser) => {
                let mut guided = mean.clone();
                add_layers(session, &mut guided, &OutputLayer::GUIDES)?;
                let mut denoised = denoiser.denoise(&guided)?;
                matte::clear_uncovered(&mut denoised, mean);
                source = source.or(denoised.iter().any(|pixel| !pixel.is_finite()).then_some("the denoiser"));
                denoised
            }
            None => mean.color(),
        };
        let uploads = Uploads { mean, substitute, stored_count };

        // Each image is metered alone, and not against the one before.
        session.renderer.controls.set("auto-exposure.adaptation", 1.0);
        session.gpu.take_timings();
        session.renderer.progress_mut().batch = 0;
        let (mut graph, pipeline) = (session.gpu.graph(), pipeline_with(session, Some(&uploads)));
        let output = session.renderer.declare(&mut graph, &mut session.world, pipeline);
        let proof = self.read_back(&mut graph, &output)?;
        session.gpu.submit(graph)?;
        session.gpu.wait_idle()?;
        stats.collect(&mut session.gpu);
        self.collect(session, proof, Some(&uploads), source)
    }

    pub fn read_back(&self, graph: &mut Graph, output: &Output) -> Result<Proof> {
        let alpha = matte::find_alpha(graph).filter(|_| self.has_alpha).map(|image| Download::new(graph, &image));
        let shown = self.find_shown(graph)?.read_back(graph);
        Ok(Proof { print: Print::new(graph, output, self.kind.image_format()), alpha, shown })
    }

    /// The image of the last frame of a real-time pipeline.
    pub fn finish(&self, session: &mut Session, proof: Proof) -> Result<FinishedImage> {
        self.collect(session, proof, None, None)
    }

    /// The image's file.
    pub fn encode(&self, image: FinishedImage, completion: &Completion) -> Result<Developed> {
        Ok(Developed { bytes: self.to_bytes(&image.picture, image.rows, completion)?, bad: image.bad })
    }

    /// `source` is what spoilt the uploads, if anything did.
    fn collect(
        &self,
        session: &mut Session,
        proof: Proof,
        uploads: Option<&Uploads>,
        source: Option<&str>,
    ) -> Result<FinishedImage> {
        let (mut picture, bad) = proof.print.wait(&mut session.gpu)?;
        let mut bad = bad.map(|bad| (bad, source.map_or_else(|| blame(session, uploads), Into::into)));
        if !self.layers.is_empty() {
            add_layers(session, &mut picture, &self.layers)?;
            bad = bad.or_else(|| Some((BadPixels::of(&picture)?, "the pass `first_hit`".into())));
        }
        if let Some(alpha) = proof.alpha {
            picture.set_alpha(alpha.wait_texels(&mut session.gpu)?.iter().map(|texel| texel.x).collect());
        }
        proof.shown.add_layers_to(&mut picture, &mut session.gpu)?;
        let rows = proof.shown.rows(&mut session.gpu)?;
        Ok(FinishedImage { picture, rows, bad })
    }

    /// Rows that the file has no room for are printed.
    fn to_bytes(&self, picture: &Picture, rows: Option<BufferRows>, completion: &Completion) -> Result<Vec<u8>> {
        match (self.kind, rows) {
            (OutputKind::Csv, Some(rows)) => return Ok(rows.to_csv().into()),
            (OutputKind::Text, Some(rows)) => return Ok(rows.to_text().into()),
            (_, Some(rows)) => print(printed(&rows))?,
            (_, None) => {}
        }
        match self.kind {
            OutputKind::Video => with_even_size(picture).encode(self.kind.image_format()),
            _ => picture.encode_with(self.kind.image_format(), Some(completion)),
        }
    }
}

/// Runs the last frame again, to find the pass that spoilt its radiance.
fn blame(session: &mut Session, uploads: Option<&Uploads>) -> String {
    let pipeline = pipeline_with(session, uploads);
    let Session { gpu, renderer, world, .. } = session;
    let found = gpu.find_source_of_nan(|graph| renderer.declare(graph, world, &pipeline).radiance);
    gpu.take_timings();
    name_pass(found)
}

/// The session's pipeline, which goes on from `uploads` if there are any.
fn pipeline_with<'a>(session: &Session, uploads: Option<&'a Uploads<'a>>) -> impl Fn(&mut Frame) -> Output + use<'a> {
    let (whole, progressive, shown) = (session.pipeline(), session.progressive(), session.shown.clone());
    move |frame| {
        let Some((pipeline, uploads)) = progressive.as_deref().zip(uploads) else { return whole(frame) };
        let mut accumulated = accumulate(frame, pipeline);
        if let Some(count) = uploads.stored_count {
            accumulated.overwrite(frame, &uploads.mean.color(), count);
        }
        matte::upload_alpha(frame.graph, uploads.mean);
        let radiance = upload(frame.graph, "all samples", frame.size(), &uploads.substitute);
        let output = present(frame, pipeline, radiance);
        show_instead(frame.graph, shown.as_deref(), output)
    }
}

fn add_layers(session: &mut Session, picture: &mut Picture, layers: &[OutputLayer]) -> Result<()> {
    session.submit(|frame| LayerReadback::new(frame, layers))?.add_to(picture, &mut session.gpu)
}
