//! Fits radiance to a display.

use lucerna_framegraph::{Bindings, Buffer, Format, Image, ImageDesc, gpu_struct};

use super::Bloom;
use crate::Frame;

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
    let mut display = frame.graph.image("display", ImageDesc::new(Format::Rgba8Unorm, radiance.extent()));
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
