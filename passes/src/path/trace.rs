//! Traces paths and accumulates them.

use lucerna_engine::layout::GpuMedium;
use lucerna_framegraph::{Format, Image, ImageDesc, gpu_struct};

use super::filter;
use super::progress::Subject;
use crate::Frame;

gpu_struct! {
    /// One dispatch's share of the samples.
    struct PathBatch {
        first_sample: u32,
        sample_count: u32,
        /// How many samples the sums already hold.
        samples_before: u32,
        max_depth: u32,
        /// How many light samples the first vertex compares, and each later one.
        first_candidates: u32,
        later_candidates: u32,
        /// Paths whose throughput falls below this play Russian roulette.
        roulette_threshold: f32,
        _pad: u32,
    }
}

/// Takes the next samples of each pixel, and returns the mean of all so far.
pub fn path_trace(frame: &mut Frame) -> Image {
    let desc = ImageDesc::new(Format::Rgba32Float, frame.size());
    let mut sum = frame.graph.persistent_image("path_sum", desc);
    let mut compensation = frame.graph.persistent_image("path_compensation", desc);
    let mut mean = frame.image("path_mean", Format::Rgba32Float);

    let (view, filter, max_depth) = (frame.view, frame.options.film.filter, frame.options.film.max_depth);
    let subject = Subject { view, scene_version: frame.snapshot().version, filter, max_depth };
    let samples = frame.progress.advance(subject, sum.is_fresh());
    let sample_count = samples.len() as u32;
    let samples_before = frame.progress.done() - sample_count;

    let batch = PathBatch {
        first_sample: samples.start,
        sample_count,
        samples_before,
        max_depth,
        first_candidates: frame.setting("path.first_candidates", 2.0, 1.0..=8.0).max(1.0) as u32,
        later_candidates: frame.setting("path.later_candidates", 1.0, 1.0..=8.0).max(1.0) as u32,
        roulette_threshold: frame.setting("path.roulette", 0.5, 0.01..=2.0).max(1e-6),
        _pad: 0,
    };

    let filter_table = frame.graph.upload("filter_table", &filter::table(filter));
    let mut pass = frame.trace("passes/path/path_trace.hlsl");
    if view.medium != GpuMedium::default() {
        pass = pass.define("HAS_MEDIA", true).define("HAS_SCATTERING", true);
    }
    pass.read("filter_table", &filter_table)
        .read_write("sum", &mut sum)
        .read_write("compensation", &mut compensation)
        .write("mean", &mut mean)
        .constants(batch)
        .dispatch(view.size);
    mean
}
