//! Traces paths and accumulates them.

use lucerna_content::{Film, Integrator};
use lucerna_framegraph::{Bindings, gpu_struct};

use super::compound_lens::compound_lens;
use super::filter::pixel_filter;
use super::guide::Guide;
use super::wave::{Wave, Waves};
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
        let (samples, all_samples, size) = (batch.samples(), batch.all_samples(), frame.size());
        let first_guided_sample = if all_samples.end == u32::MAX { UNGUIDED_PREVIEW } else { 0 };
        // Whether the sums hold a guided sample, once they have those before `end`.
        let is_guided_by = |end: u32| end > all_samples.start.max(first_guided_sample);

        let walk = walk_bindings(frame);
        let mut guide = Guide::new(frame);
        let is_rehearsal = samples.end == all_samples.start;
        let is_trained = is_guided_by(samples.start) && !guide.is_fresh();
        if is_rehearsal || is_guided_by(samples.end) && !is_trained {
            guide.train(frame, &walk, is_rehearsal);
        }
        let walk = walk.bind(&guide.bindings());
        let mut waves = Waves::new(frame);
        for wave in waves.plan(size.y, samples) {
            let traced = waves.trace(frame, &walk, Wave { first_guided_sample, ..wave });
            let sums = batch.bindings_for(wave.first_sample..wave.first_sample + wave.sample_count);
            frame.compute("passes/path/accumulate.hlsl").bind(&traced).bind(&sums).dispatch(wave.rows * size.x);
        }
    }

    /// A batch is split into waves.
    fn largest_batch(&self) -> u32 {
        u32::MAX
    }

    fn unbiased_controls(&self) -> &[&str] {
        &["guide", "path.stages", "path.roulette"]
    }
}

/// What `walk.hlsl` needs, apart from the guide.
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
