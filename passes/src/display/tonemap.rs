//! Fits radiance to a display.

use lucerna_framegraph::{Bindings, Buffer, Format, Image, gpu_struct};

use super::Bloom;
use crate::Frame;

/// A tone curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tonemap {
    /// Soft, and fades bright colours to white without shifting their hue.
    #[default]
    Agx,
    /// The film industry's curve, with more contrast.
    Aces,
    /// `x / (1 + x)` for each channel.
    Reinhard,
}

impl Tonemap {
    fn shader_function(self) -> &'static str {
        match self {
            Self::Agx => "agx",
            Self::Aces => "aces",
            Self::Reinhard => "reinhard",
        }
    }
}

gpu_struct! {
    /// The constants of `tonemap.hlsl`.
    pub struct TonemapSettings {
        /// The share of the light that comes from the bloom image.
        pub bloom_strength: f32,
        /// Unused.
        pub _pad: [u32; 3],
    }
}

/// The sRGB-encoded image. With the `tonemap` switch off, exposed radiance is clipped at white.
pub fn tonemap(frame: &mut Frame, radiance: &Image, exposure: &Buffer, bloom: Option<&Bloom>) -> Image {
    let curve = if frame.enabled("tonemap") { frame.options.tonemap.shader_function() } else { "clip_only" };
    let glow = bloom.map_or_else(Bindings::new, |bloom| {
        let settings = TonemapSettings { bloom_strength: bloom.strength, _pad: [0; 3] };
        Bindings::new().read("bloom", &bloom.image).uniform("constants", settings)
    });
    let mut display = frame.image("display", Format::Rgba8Unorm);
    (frame.graph.compute("passes/display/tonemap.hlsl"))
        .define("CURVE", curve)
        .define("HAS_BLOOM", bloom.is_some())
        .bind(&glow)
        .read("radiance", radiance)
        .read("exposure", exposure)
        .write("display", &mut display)
        .dispatch(radiance.extent());
    display
}
