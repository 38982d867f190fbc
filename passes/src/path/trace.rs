//! Traces paths and accumulates them.

use std::ops::Range;

use glam::Vec4;
use lucerna_content::{Film, Integrator};
use lucerna_framegraph::{Bindings, gpu_struct};

use super::compound_lens::compound_lens;
use super::effort::{VisitTable, samples_per_sweep};
use super::filter::pixel_filter;
use super::guide::Guide;
use super::light_paths::LightPaths;
use super::queues::Waves;
use super::wave::{Wave, grid};
use crate::media::camera_media;
use crate::{Frame, Progressive, SampleBatch};

/// A render without end starts with this many unguided samples, so that a moving camera never waits for training.
const UNGUIDED_PREVIEW: u32 = 16;

gpu_struct! {
    /// How each path is traced.
    struct PathSettings {
        max_depth: u32,
        /// Paths whose throughput falls below this play Russian roulette.
        roulette_threshold: f32,
        /// For ambient occlusion: how far it reaches, and the radiance of an open point.
        occlusion_distance: f32,
        occlusion_scale: f32,
    }
}

/// The stock path tracer.
#[derive(Clone, Copy, Debug, Default)]
pub struct PathTracer;

impl Progressive for PathTracer {
    fn name(&self) -> &str {
        "path"
    }

    fn sample(&self, frame: &mut Frame, batch: &SampleBatch) {
        let (samples, all_samples) = (batch.samples(), batch.all_samples());
        let first_guided_sample = if all_samples.end == u32::MAX { UNGUIDED_PREVIEW } else { 0 };
        // Whether the sums hold a guided sample, once they have those before `end`.
        let is_guided_by = |end: u32| end > all_samples.start.max(first_guided_sample);
        let split = first_guided_sample.clamp(samples.start, samples.end);
        let (preview, guided) = (samples.start..split, split..samples.end);

        let mut walker = PathWalker::new(frame, batch.step());
        if !preview.is_empty() {
            walker.light_paths.iter_mut().for_each(|light_paths| light_paths.prepare_preview(frame));
            walker.take(frame, batch, preview.clone(), false);
        }
        let is_rehearsal = samples.end == all_samples.start;
        let is_trained = is_guided_by(samples.start) && !walker.is_fresh();
        if is_rehearsal || is_guided_by(samples.end) && !is_trained {
            walker.train(frame, is_rehearsal);
        }
        if preview.is_empty() || !guided.is_empty() {
            walker.take(frame, batch, guided, true);
        }
    }

    /// A batch is split into waves.
    fn largest_batch(&self) -> u32 {
        u32::MAX
    }

    /// The samples of one sweep.
    fn batch_step(&self, frame: &mut Frame, all_samples: &Range<u32>) -> u32 {
        samples_per_sweep(frame, all_samples)
    }

    fn unbiased_controls(&self) -> &[&str] {
        &["guide", "path.stages", "path.roulette", "path.sweep", "path.team", "path.light_paths", "path.merge_radius"]
    }
}

/// All that one frame traces paths with.
struct PathWalker {
    settings: Bindings,
    samples_per_sweep: u32,
    guide: Guide,
    waves: Waves,
    effort: VisitTable,
    light_paths: Option<LightPaths>,
}

impl PathWalker {
    fn new(frame: &mut Frame, samples_per_sweep: u32) -> Self {
        let (settings, guide) = (walk_bindings(frame), Guide::new(frame));
        let waves = Waves::new(frame, samples_per_sweep);
        let effort = VisitTable::new(frame, waves.blocks, samples_per_sweep);
        let light_paths = LightPaths::new(frame, waves.most_sweeps, samples_per_sweep);
        let settings = settings.define("LIGHT_PATHS", light_paths.is_some());
        Self { settings, samples_per_sweep, guide, waves, effort, light_paths }
    }

    /// Whether what it had learnt is lost.
    fn is_fresh(&self) -> bool {
        self.guide.is_fresh() || self.effort.is_fresh() || self.light_paths.as_ref().is_some_and(LightPaths::is_fresh)
    }

    /// Learns the scene afresh: first where light paths should go, then the guide for what they leave to the camera, and
    /// last where noise remains. A rehearsal learns nothing, and only has the shaders compiled and the GPU timed.
    fn train(&mut self, frame: &mut Frame, is_rehearsal: bool) {
        if let Some(light_paths) = &mut self.light_paths {
            let pilot = light_paths.prepare_pilot(frame, is_rehearsal);
            let pixels_each = self.waves.blocks.pixels_each();
            self.trace(frame, self.waves.plan(pilot.clone(), 1), false, |frame, traced, wave| {
                LightPaths::judge(frame, traced, wave.sweep_count * wave.visit_count * pixels_each);
            });
            self.light_paths.iter_mut().for_each(|light_paths| light_paths.learn(frame, pilot.len()));
        }
        let walk = self.settings.clone().bind(&self.light_paths.as_ref().map(LightPaths::bindings).unwrap_or_default());
        self.guide.train(frame, &walk, is_rehearsal);
        if let Some(pilot) = self.effort.prepare_pilot(frame, is_rehearsal) {
            let waves = self.waves.plan(pilot.samples.clone(), 1);
            self.trace(frame, waves, true, |frame, traced, wave| pilot.note(frame, traced, wave));
            self.effort.learn(frame, &pilot);
        }
        if let Some(trial) = self.waves.trial(frame).filter(|_| is_rehearsal) {
            self.trace(frame, vec![trial], false, |_, _, _| {});
        }
    }

    /// Adds these samples to the image.
    fn take(&mut self, frame: &mut Frame, batch: &SampleBatch, samples: Range<u32>, is_guided: bool) {
        let blocks = self.waves.blocks;
        let pixels = if self.samples_per_sweep > 1 { frame.size().element_product() } else { 1 };
        let sweep_sums = frame.graph.persistent_buffer::<Vec4>("sweep_sums", pixels as usize);
        self.trace(
            frame,
            self.waves.plan(samples.clone(), self.samples_per_sweep),
            is_guided,
            |frame, traced, wave| {
                let due = wave.samples().start.max(samples.start)..wave.samples().end.min(samples.end);
                let sums = batch.bindings_for(due).read_write("sweep_sums", &sweep_sums);
                let pixels = wave.visit_count.min(blocks.total()) * blocks.pixels_each();
                frame.compute("passes/path/accumulate.hlsl").bind(traced).bind(&sums).dispatch(grid(pixels));
            },
        );
    }

    /// Traces these waves, and hands each to `finish`, with what a shader needs to read its radiance.
    fn trace(
        &mut self,
        frame: &mut Frame,
        waves: Vec<Wave>,
        is_guided: bool,
        finish: impl Fn(&mut Frame, &Bindings, Wave),
    ) {
        let camera_only = self.settings.clone().bind(&self.guide.bindings()).bind(&self.effort.bindings());
        let mut walk = camera_only.clone();
        for (index, wave) in waves.into_iter().enumerate() {
            let wave = Wave { is_guided: is_guided.into(), ..wave };
            // All the pieces of a sweep share its light paths.
            if let Some(light_paths) = self.light_paths.as_mut().filter(|_| index == 0 || wave.first_visit == 0) {
                walk = light_paths.trace(frame, &camera_only, wave);
            }
            let traced = self.waves.trace(frame, &walk, wave);
            finish(frame, &traced, wave);
        }
    }
}

/// What `walk.hlsl` needs, apart from the guide and the light paths.
fn walk_bindings(frame: &mut Frame) -> Bindings {
    let Film { integrator, max_depth, .. } = frame.options.film;
    let is_direct = matches!(integrator, Integrator::DirectLighting | Integrator::Whitted);
    let occlusion = match integrator {
        Integrator::AmbientOcclusion { max_distance, scale } => Some((max_distance, scale)),
        _ => None,
    };
    let (occlusion_distance, occlusion_scale) = occlusion.unwrap_or_default();
    let settings = PathSettings {
        max_depth: if is_direct { max_depth.max(1) } else { max_depth },
        roulette_threshold: frame.setting("path.roulette", 0.25, 0.01..=2.0).max(1e-6),
        occlusion_distance,
        occlusion_scale,
    };
    let filter = pixel_filter(frame).bind(&compound_lens(frame).unwrap_or_default());
    camera_media(frame, true)
        .define("DIRECT_LIGHT_ONLY", is_direct)
        .define("OCCLUSION_ONLY", occlusion.is_some())
        .define("INTERFACES_CAST_SHADOWS", integrator != Integrator::Path)
        .uniform("settings", settings)
        .bind(&filter)
}
