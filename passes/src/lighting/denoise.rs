//! The one denoiser, for shadows and for direct, indirect and reflected light.

use lucerna_framegraph::{Bindings, Format, Image, ImageDesc, gpu_struct};

use super::signals::{NoisySignal, SignalKind};
use crate::Frame;

/// Each reprojection blurs a little, so the signals with sharp shadows keep fewer frames while the camera moves.
fn moving_history(kind: SignalKind) -> f32 {
    match kind {
        SignalKind::Visibility => 8.0,
        SignalKind::Direct => 20.0,
        SignalKind::Indirect | SignalKind::Specular => 32.0,
    }
}

/// How many times the filter runs, each with twice the step.
fn filter_passes(kind: SignalKind) -> u32 {
    match kind {
        SignalKind::Visibility => 3,
        SignalKind::Direct | SignalKind::Specular => 4,
        SignalKind::Indirect => 5,
    }
}

gpu_struct! {
    /// The constants of the denoiser's shaders.
    struct Denoising {
        camera_moved: u32,
        /// The distance between taps, in pixels.
        step: u32,
        /// The squared difference, in variances, that is still taken for noise.
        tolerance: f32,
        /// The most frames of history while the camera moves.
        moving_history: f32,
    }
}

/// The denoising stage: averages a signal with its history, and blurs what its variance cannot tell from noise.
///
/// The result's alpha is the standard deviation that is left, and is negative where the signal is absent.
pub fn denoise(frame: &mut Frame, noisy: NoisySignal) -> Image {
    let NoisySignal { layer, kind, image } = noisy;
    let (name, size) = (kind.name(), frame.size());
    let tolerance = frame.setting("denoise.strength", 8.0, 0.0..=64.0);
    let constants = Denoising {
        camera_moved: frame.view.has_moved().into(),
        step: 0,
        tolerance,
        moving_history: moving_history(kind),
    };
    let shared = Bindings::new().define("SPECULAR", kind == SignalKind::Specular).bind(&layer.bindings());

    let (previous_means, mut means) =
        frame.graph.history_image(&format!("{name}_means"), ImageDesc::new(Format::Rgba32Float, size));
    let (previous_ages, mut ages) =
        frame.graph.history_image(&format!("{name}_ages"), ImageDesc::new(Format::Rg16Float, size));
    let mut estimate = frame.image(&format!("{name}_estimate"), Format::Rgba32Float);
    (frame.compute("passes/lighting/denoise_temporal.hlsl").name(&format!("denoise_{name}_temporal")))
        .bind(&shared)
        .read("changes", &layer.lighting.changes)
        .read("signal", &image)
        .read("previous_means", &previous_means)
        .read("previous_ages", &previous_ages)
        .write("means", &mut means)
        .write("ages", &mut ages)
        .write("estimate", &mut estimate)
        .constants(constants)
        .dispatch(size);

    (0..filter_passes(kind)).fold(estimate, |source, pass| {
        let is_last = pass + 1 == filter_passes(kind);
        let mut target = frame
            .image(&if is_last { format!("denoised_{name}") } else { format!("{name}_step_{pass}") }, source.format());
        (frame.compute("passes/lighting/denoise_spatial.hlsl").name(&format!("denoise_{name}_{pass}")))
            .bind(&shared)
            .read("ages", &ages)
            .read("source", &source)
            .write("target", &mut target)
            .constants(Denoising { step: 1 << pass, ..constants })
            .dispatch(size);
        target
    })
}
