//! An image's mip levels, in the form that a device takes.

use lucerna_content::{Bitmap, Pixels};
use lucerna_framegraph::Format;

use crate::layout::texture_format;

pub struct MipLevels<'a> {
    pub format: Format,
    /// The first levels, which the image itself holds.
    held: Vec<&'a [u8]>,
    /// Those that follow.
    made: Vec<Pixels>,
}

impl<'a> MipLevels<'a> {
    /// A device without BC7 gets the same values as one with it, in four times the memory.
    pub fn new(image: &'a Bitmap, has_bc7: bool) -> Self {
        let format = texture_format(image);
        match &image.pixels {
            Pixels::Bc7(blocks) if has_bc7 => Self {
                format,
                held: blocks.levels.iter().map(|level| level.as_flattened()).collect(),
                made: Vec::new(),
            },
            Pixels::Bc7(blocks) => Self {
                format: if blocks.is_srgb { Format::Rgba8Srgb } else { Format::Rgba8Unorm },
                held: Vec::new(),
                made: (0..blocks.levels.len() as u32).map(|level| blocks.decompress(image.size, level)).collect(),
            },
            pixels => {
                let made = image.mip_chain().into_iter().map(|level| level.pixels).collect();
                Self { format, held: vec![pixels.as_bytes()], made }
            }
        }
    }

    /// Each level, largest first.
    pub fn bytes(&self) -> Vec<&[u8]> {
        self.held.iter().copied().chain(self.made.iter().map(Pixels::as_bytes)).collect()
    }
}

#[cfg(test)]
mod tests {
    use glam::{UVec3, Vec4, uvec2};
    use lucerna_content::Blocks;
    use lucerna_framegraph::{Gpu, ShaderSources};

    use super::*;

    const SHADER: &str = "
        Texture2D<float4> textures[];
        StructuredBuffer<uint3> places;
        RWStructuredBuffer<float4> found;
        cbuffer Which { uint index; };
        [numthreads(1, 1, 1)] void main(uint i : SV_DispatchThreadID) { found[i] = textures[index].Load(places[i]); }";

    #[test]
    fn a_device_without_bc7_gets_the_same_texels() {
        let (size, mut random) = (uvec2(10, 7), fastrand::Rng::with_seed(1));
        // Any bits are a block, so long as the first byte names a mode.
        let mut block = || (random.u128(..) | 1 << random.u8(..8)).to_le_bytes();
        let levels = (0..4).map(|level| (0..Blocks::grid(size, level).element_product()).map(|_| block()).collect());
        let pixels = Pixels::Bc7(Blocks { levels: levels.collect(), is_srgb: false });
        let image = Bitmap { name: "noise".into(), size, pixels };
        let mut places = Vec::new();
        for (level, width, height) in [(0, 10, 7), (1, 5, 3), (2, 2, 1), (3, 1, 1)] {
            places.extend((0..width * height).map(|index| UVec3::new(index % width, index / width, level)));
        }

        let mut gpu = Gpu::for_tests(ShaderSources::new().file("read.hlsl", SHADER));
        let [compressed, plain] = [true, false].map(|has_bc7| {
            let (levels, mut graph) = (MipLevels::new(&image, has_bc7), gpu.graph());
            assert_eq!(levels.format.is_compressed(), has_bc7);
            let texture = graph.add_texture("noise", levels.format, size, &levels.bytes());
            let (wanted, mut found) = (graph.upload("places", &places), graph.buffer::<Vec4>("found", places.len()));
            (graph.compute("read.hlsl").read("places", &wanted).write("found", &mut found))
                .constants(texture.index())
                .dispatch(places.len() as u32);
            let found = graph.read_back(&found);
            gpu.submit(graph).unwrap();
            found.wait::<Vec4>(&mut gpu).unwrap()
        });
        for other in [plain, image.texels()] {
            assert!(compressed.iter().zip(other).all(|(ours, theirs)| ours.abs_diff_eq(theirs, 1e-3)));
        }
    }
}
