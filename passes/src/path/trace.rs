//! Traces paths and accumulates them.

use lucerna_engine::layout::GpuMedium;
use lucerna_framegraph::{Bindings, Format, Image, ImageDesc, gpu_struct};

use super::filter;
use super::guide::Guide;
use super::progress::Subject;
use super::wave::{Wave, Waves};
use crate::Frame;

gpu_struct! {
    /// How each path is traced.
    struct PathSettings {
        max_depth: u32,
        /// Paths whose throughput falls below this play Russian roulette.
        roulette_threshold: f32,
        _pad: [u32; 2],
    }
}

/// Takes the next samples of each pixel, and returns the mean of all so far.
pub fn path_trace(frame: &mut Frame) -> Image {
    let desc = ImageDesc::new(Format::Rgba32Float, frame.size());
    let mut sum = frame.graph.persistent_image("path_sum", desc);
    let mut compensation = frame.graph.persistent_image("path_compensation", desc);
    let mut mean = frame.image("path_mean", Format::Rgba32Float);

    let (view, subject) = (frame.view, Subject::of(frame));
    let samples = frame.progress.advance(subject, sum.is_fresh());
    let walk = walk_bindings(frame);
    let mut guide = Guide::new(frame);
    let rehearsal = frame.progress.done() == 0;
    if rehearsal || frame.progress.needs_training(guide.is_fresh()) {
        guide.train(frame, &walk, rehearsal);
    }
    let walk = walk.bind(&guide.bindings());
    let mut waves = Waves::new(frame);
    for wave in waves.plan(view.size.y, samples) {
        let samples_before = wave.first_sample - frame.progress.samples().start;
        let wave = Wave { samples_before, first_guided_sample: frame.progress.first_guided_sample(), ..wave };
        let traced = waves.trace(frame, &walk, wave);
        (frame.compute("passes/path/accumulate.hlsl").bind(&traced))
            .read_write("sum", &mut sum)
            .read_write("compensation", &mut compensation)
            .write("mean", &mut mean)
            .dispatch(wave.rows * view.size.x);
    }
    mean
}

/// What `walk.hlsl` needs, apart from the guide.
fn walk_bindings(frame: &mut Frame) -> Bindings {
    let settings = PathSettings {
        max_depth: frame.options.film.max_depth,
        roulette_threshold: frame.setting("path.roulette", 0.25, 0.01..=2.0).max(1e-6),
        _pad: [0; 2],
    };
    let filter_table = frame.graph.upload("filter_table", &filter::table(frame.options.film.filter));
    let bindings = Bindings::new().uniform("settings", settings).read("filter_table", &filter_table);
    let medium = frame.view.medium;
    let bindings = if medium != GpuMedium::default() { bindings.define("HAS_MEDIA", true) } else { bindings };
    if medium.sigma_s.max_element() > 0.0 { bindings.define("HAS_SCATTERING", true) } else { bindings }
}
