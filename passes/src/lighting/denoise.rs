//! The one denoiser, for shadows and for direct, indirect and reflected light.

use lucerna_framegraph::{Bindings, Format, Image, gpu_struct};

use super::layer::SurfaceLayer;
use super::ray_grid::RayGrid;
use super::signals::{NoisySignal, SignalKind};
use crate::Frame;

/// The words of a pixel's history. `lib/history.hlsl` packs them.
const HISTORY_WORDS: usize = 3;

/// Each reprojection blurs a little, so the signals with sharp shadows keep fewer frames while the camera moves.
fn moving_history(kind: SignalKind) -> f32 {
    match kind {
        SignalKind::Visibility => 8.0,
        SignalKind::Direct => 20.0,
        SignalKind::Indirect | SignalKind::Specular => 32.0,
    }
}

/// The pixels between the taps of each pass of the filter.
fn filter_steps(kind: SignalKind) -> &'static [u32] {
    match kind {
        SignalKind::Visibility => &[1, 3],
        SignalKind::Direct | SignalKind::Specular => &[1, 4],
        SignalKind::Indirect => &[1, 4, 13],
    }
}

gpu_struct! {
    /// The constants of the denoiser's shaders.
    struct Denoising {
        /// The distance between taps, in pixels.
        step: u32,
        /// The squared difference, in variances, that is still taken for noise.
        tolerance: f32,
        camera_moved: u32,
        /// The most frames of history while the camera moves.
        moving_history: f32,
        /// How many frames a pixel takes to get one sample.
        frames_per_sample: f32,
        _pad: [u32; 3],
    }
}

/// The denoising stage: averages a signal with its history, and blurs what its variance cannot tell from noise.
///
/// The result's alpha is the standard deviation that is left, and is negative where the signal is absent.
pub fn denoise(frame: &mut Frame, noisy: NoisySignal) -> Image {
    let NoisySignal { layer, kind, image, gradient } = noisy;
    let (name, size) = (kind.name(), frame.size());
    let stride = if kind == SignalKind::Visibility { 1 } else { RayGrid::new(frame, &layer).stride };
    let constants = Denoising {
        tolerance: frame.setting("denoise.strength", 5.0, 0.0..=64.0),
        camera_moved: frame.view.has_moved().into(),
        moving_history: moving_history(kind),
        frames_per_sample: stride as f32,
        ..Denoising::default()
    };
    let shared = (gradient.as_ref().map_or_else(Bindings::new, |sums| Bindings::new().read("gradient_sums", sums)))
        .define("HAS_GRADIENT", gradient.is_some())
        .define("SPECULAR", kind == SignalKind::Specular)
        .bind(&layer.bindings());

    // One copy of the history lasts from frame to frame. The first pass of the filter puts the new one in its place.
    let words = HISTORY_WORDS * size.element_product() as usize;
    let mut history = frame.graph.persistent_buffer::<u32>(&format!("{name}_history"), words);
    let mut new_history = frame.graph.buffer::<u32>(&format!("{name}_new_history"), words);
    let mut estimate = frame.image(&format!("{name}_estimate"), Format::Rg32Uint);
    (frame.compute("passes/lighting/denoise_temporal.hlsl").name(&format!("denoise_{name}_temporal")))
        .bind(&shared)
        .read("changes", &layer.lighting.changes)
        .read("signal", &image)
        .read("history", &history)
        .write("new_history", &mut new_history)
        .write("estimate", &mut estimate)
        .constants(constants)
        .dispatch(size);

    let guides = layer.filter_guides.get_or_init(|| filter_guides(frame, &layer));
    let steps = filter_steps(kind);
    for (index, &step) in steps.iter().enumerate() {
        let (is_first, is_last) = (index == 0, index + 1 == steps.len());
        let mut target = match is_last {
            true => frame.image(&format!("denoised_{name}"), Format::Rgba32Float),
            false => frame.image(&format!("{name}_step_{index}"), Format::Rg32Uint),
        };
        let pass = (frame.compute("passes/lighting/denoise_spatial.hlsl").name(&format!("denoise_{name}_{index}")))
            .define("IS_FIRST", is_first)
            .define("IS_LAST", is_last)
            .bind(&shared)
            .bind(guides)
            .read("source", &estimate)
            .write("target", &mut target)
            .constants(Denoising { step, ..constants });
        match is_first {
            true => pass.read("history", &new_history).write("kept_history", &mut history).dispatch(size),
            false => pass.read("history", &history).dispatch(size),
        }
        estimate = target;
    }
    estimate
}

/// What the filter compares of each tap, in half the bytes of a guide.
fn filter_guides(frame: &mut Frame, layer: &SurfaceLayer) -> Bindings {
    let mut taps = frame.image("tap_guides", Format::Rg32Uint);
    let mut slants = frame.image("slants", Format::Rg16Float);
    (frame.compute("passes/lighting/denoise_guides.hlsl"))
        .bind(&layer.bindings())
        .write("tap_guides", &mut taps)
        .write("slants", &mut slants)
        .dispatch(taps.extent());
    Bindings::new().read("tap_guides", &taps).read("slants", &slants)
}
