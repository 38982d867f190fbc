//! The one denoiser, for shadows and for direct, indirect and reflected light.

use lucerna_framegraph::{Bindings, Buffer, Format, Image, ImageDesc, gpu_struct};

use super::Layer;
use crate::Frame;

/// A noisy estimate of light with the albedo divided out, so that no filter can blur a texture.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Signal {
    /// The share of the light of point, spot and directional lights that arrives.
    Visibility,
    /// Diffuse light straight from emissive surfaces and the environment.
    Direct,
    /// The rest of the diffuse light.
    Indirect,
    /// Reflections, and the highlights of emissive surfaces and the environment.
    Specular,
}

impl Signal {
    pub fn name(self) -> &'static str {
        match self {
            Self::Visibility => "visibility",
            Self::Direct => "direct",
            Self::Indirect => "indirect",
            Self::Specular => "specular",
        }
    }

    /// Each reprojection blurs a little, so the signals with sharp shadows keep fewer frames while the camera moves.
    fn moving_history(self) -> f32 {
        match self {
            Self::Visibility => 8.0,
            Self::Direct => 20.0,
            Self::Indirect | Self::Specular => 32.0,
        }
    }

    /// How many times the filter runs, each with twice the step.
    fn passes(self) -> u32 {
        match self {
            Self::Visibility => 3,
            Self::Direct | Self::Specular => 4,
            Self::Indirect => 5,
        }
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

pub(super) fn denoise(frame: &mut Frame, layer: &Layer, signal: Signal, noisy: &Image, changes: &Buffer) -> Image {
    let (name, size) = (signal.name(), frame.size());
    let tolerance = frame.setting("denoise.strength", 8.0, 0.0..=64.0);
    let constants = Denoising {
        camera_moved: frame.view.has_moved().into(),
        step: 0,
        tolerance,
        moving_history: signal.moving_history(),
    };
    let shared = Bindings::new().define("SPECULAR", signal == Signal::Specular).bind(&layer.bindings());

    let (previous_means, mut means) =
        frame.graph.history_image(&format!("{name}_means"), ImageDesc::new(Format::Rgba32Float, size));
    let (previous_ages, mut ages) =
        frame.graph.history_image(&format!("{name}_ages"), ImageDesc::new(Format::Rg16Float, size));
    let mut estimate = frame.image(&format!("{name}_estimate"), Format::Rgba32Float);
    (frame.compute("passes/lighting/denoise_temporal.hlsl").name(&format!("denoise_{name}_temporal")))
        .bind(&shared)
        .read("changes", changes)
        .read("signal", noisy)
        .read("previous_means", &previous_means)
        .read("previous_ages", &previous_ages)
        .write("means", &mut means)
        .write("ages", &mut ages)
        .write("estimate", &mut estimate)
        .constants(constants)
        .dispatch(size);

    (0..signal.passes()).fold(estimate, |source, pass| {
        let is_last = pass + 1 == signal.passes();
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
