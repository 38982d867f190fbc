//! Traces paths and accumulates them.

use lucerna_engine::layout::GpuMedium;
use lucerna_framegraph::{Bindings, Format, Image, ImageDesc, gpu_struct};

use super::filter;
use super::guide::Guide;
use super::progress::Subject;
use crate::Frame;

/// The most samples in one dispatch on a software driver. Mesa's silently ends a shader's loops after 65,535 turns in all.
const SOFTWARE_SAMPLES: u32 = 4;

gpu_struct! {
    /// How each path is traced.
    struct PathSettings {
        max_depth: u32,
        /// How many light samples the first vertex compares, and each later one.
        first_candidates: u32,
        later_candidates: u32,
        /// Paths whose throughput falls below this play Russian roulette.
        roulette_threshold: f32,
    }
}

gpu_struct! {
    /// One dispatch's share of the samples.
    struct PathBatch {
        first_sample: u32,
        sample_count: u32,
        /// How many samples the sums already hold.
        samples_before: u32,
        first_guided_sample: u32,
    }
}

/// Takes the next samples of each pixel, and returns the mean of all so far.
pub fn path_trace(frame: &mut Frame) -> Image {
    let desc = ImageDesc::new(Format::Rgba32Float, frame.size());
    let mut sum = frame.graph.persistent_image("path_sum", desc);
    let mut compensation = frame.graph.persistent_image("path_compensation", desc);
    let mut mean = frame.image("path_mean", Format::Rgba32Float);

    let (view, film) = (frame.view, &frame.options.film);
    let subject =
        Subject { view, scene_version: frame.snapshot().version, filter: film.filter, max_depth: film.max_depth };
    let samples = frame.progress.advance(subject, sum.is_fresh());
    let walk = walk_bindings(frame);
    let mut guide = Guide::new(frame);
    let rehearsal = frame.progress.done() == 0;
    if rehearsal || frame.progress.needs_training(guide.is_fresh()) {
        guide.train(frame, &walk, rehearsal);
    }
    let step = if frame.graph.device().info().is_software { SOFTWARE_SAMPLES } else { u32::MAX };
    // With no samples to take, one dispatch still writes the mean.
    for first_sample in (samples.start..samples.end.max(samples.start.saturating_add(1))).step_by(step as usize) {
        let batch = PathBatch {
            first_sample,
            sample_count: step.min(samples.end - first_sample),
            samples_before: first_sample - frame.progress.samples().start,
            first_guided_sample: frame.progress.first_guided_sample(),
        };
        (frame.trace("passes/path/path_trace.hlsl").bind(&walk).bind(&guide.bindings()))
            .read_write("sum", &mut sum)
            .read_write("compensation", &mut compensation)
            .write("mean", &mut mean)
            .constants(batch)
            .dispatch(view.size);
    }
    mean
}

/// What `walk.hlsl` needs, apart from the guide.
fn walk_bindings(frame: &mut Frame) -> Bindings {
    let settings = PathSettings {
        max_depth: frame.options.film.max_depth,
        first_candidates: frame.setting("path.first_candidates", 2.0, 1.0..=8.0).clamp(1.0, 64.0) as u32,
        later_candidates: frame.setting("path.later_candidates", 1.0, 1.0..=8.0).clamp(1.0, 64.0) as u32,
        roulette_threshold: frame.setting("path.roulette", 0.5, 0.01..=2.0).max(1e-6),
    };
    let filter_table = frame.graph.upload("filter_table", &filter::table(frame.options.film.filter));
    let bindings = Bindings::new().uniform("settings", settings).read("filter_table", &filter_table);
    let medium = frame.view.medium;
    let bindings = if medium != GpuMedium::default() { bindings.define("HAS_MEDIA", true) } else { bindings };
    if medium.sigma_s.max_element() > 0.0 { bindings.define("HAS_SCATTERING", true) } else { bindings }
}
