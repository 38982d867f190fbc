//! Traces paths and accumulates them.

use lucerna_content::{Film, Integrator};
use lucerna_framegraph::{Bindings, Format, Image, ImageDesc, gpu_struct};

use super::filter;
use super::guide::Guide;
use super::progress::Subject;
use super::wave::{Wave, Waves};
use crate::Frame;
use crate::media::camera_media;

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
    let filter_table = frame.graph.upload("filter_table", &filter::table(frame.options.film.filter));
    camera_media(frame, true)
        .define("DIRECT_LIGHT_ONLY", is_direct)
        .define("OCCLUSION_ONLY", occlusion.is_some())
        .define("INTERFACES_CAST_SHADOWS", integrator != Integrator::Path)
        .uniform("settings", settings)
        .read("filter_table", &filter_table)
}
