//! The glow that a lens spreads around bright things.

use glam::UVec2;
use lucerna_framegraph::{Bindings, Buffer, Format, Image, ImageDesc, gpu_struct};

use crate::Frame;

/// The chain ends at a level whose shorter side has 2 to this power texels, so the glow is the same at any size.
const SMALLEST_LEVEL: u32 = 3;

/// A blurred copy of the exposed image.
pub struct Bloom {
    /// The copy, at half the size.
    pub image: Image,
    /// The share of the light that is blurred.
    pub strength: f32,
}

gpu_struct! {
    /// The constants of `bloom_up.hlsl`.
    pub struct BloomUp {
        /// The share of each level's light that comes from the wider levels.
        pub spread: f32,
        /// Unused.
        pub _pad: [u32; 3],
    }
}

/// Blurs `radiance` down a mip chain and back up.
pub fn bloom(frame: &mut Frame, radiance: &Image, exposure: &Buffer) -> Bloom {
    let strength = frame.setting("bloom.strength", 0.03, 0.0..=1.0);
    let spread = frame.setting("bloom.spread", 0.6, 0.0..=1.0);
    let graph = &mut *frame.graph;
    let size = (radiance.extent() / 2).max(UVec2::ONE);
    let levels = size.min_element().ilog2().saturating_sub(SMALLEST_LEVEL) + 1;
    let chain = graph.image("bloom", ImageDesc::new(Format::Rgba16Float, size).mips(levels));
    let mut chain: Vec<Image> = (0..levels).map(|level| chain.mip(level)).collect();

    let exposure = Bindings::new().read("exposure", exposure);
    let mut source = radiance.clone();
    for (level, target) in chain.iter_mut().enumerate() {
        (graph.compute("passes/display/bloom_down.hlsl").name(&format!("bloom_down_{level}")))
            .define("FIRST_LEVEL", level == 0)
            .bind(&exposure)
            .read("source", &source)
            .write("target", target)
            .dispatch(target.extent());
        source = target.clone();
    }
    for (level, target) in chain.iter_mut().enumerate().rev().skip(1) {
        (graph.compute("passes/display/bloom_up.hlsl").name(&format!("bloom_up_{level}")))
            .read("coarser", &source)
            .read_write("target", target)
            .constants(BloomUp { spread, _pad: [0; 3] })
            .dispatch(target.extent());
        source = target.clone();
    }
    Bloom { image: source, strength }
}
