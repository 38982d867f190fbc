//! Reads, averages and shrinks decoded images.

use std::borrow::Cow;
use std::sync::LazyLock;

use glam::{UVec2, Vec3, Vec4};
use half::f16;
use rayon::prelude::*;

use crate::{Bitmap, Channel, Pixels, linear_to_srgb, luminance, srgb_to_linear};

fn to_byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

/// sRGB's transfer function in both directions, for bytes.
struct SrgbTables {
    decode: [f32; 256],
    /// Indexed by the linear value in steps that are a fifth of the darkest byte.
    encode: Vec<u8>,
}

const ENCODE_STEPS: f32 = 16383.0;

static SRGB: LazyLock<SrgbTables> = LazyLock::new(|| SrgbTables {
    decode: std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)),
    encode: (0..=ENCODE_STEPS as u32).map(|step| to_byte(linear_to_srgb(step as f32 / ENCODE_STEPS))).collect(),
});

impl SrgbTables {
    fn decode(&self, [red, green, blue, alpha]: [u8; 4]) -> Vec4 {
        Vec3::from([red, green, blue].map(|byte| self.decode[usize::from(byte)])).extend(f32::from(alpha) / 255.0)
    }

    fn encode(&self, color: Vec4) -> [u8; 4] {
        let byte = |value: f32| self.encode[(value.min(1.0) * ENCODE_STEPS + 0.5) as usize];
        [byte(color.x), byte(color.y), byte(color.z), to_byte(color.w)]
    }
}

fn decode_bytes(pixel: [u8; 4]) -> Vec4 {
    Vec4::from(pixel.map(f32::from)) / 255.0
}

fn decode_halves(pixel: [f16; 4]) -> Vec4 {
    pixel.map(f16::to_f32).into()
}

impl Pixels {
    /// The storage, as a GPU takes it, without any mip levels.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Srgb8(pixels) | Self::Linear8(pixels) => bytemuck::cast_slice(pixels),
            Self::Half(pixels) => bytemuck::cast_slice(pixels),
            Self::Float(pixels) => bytemuck::cast_slice(pixels),
            Self::Bc7(blocks) => blocks.levels[0].as_flattened(),
        }
    }

    /// The memory that they take.
    pub fn byte_count(&self) -> usize {
        match self {
            Self::Bc7(blocks) => blocks.levels.iter().map(|level| level.as_flattened().len()).sum(),
            _ => self.as_bytes().len(),
        }
    }
}

impl Bitmap {
    /// An image of linear floats. `color` is given each pixel's column and row.
    pub fn from_fn(name: &str, size: UVec2, color: impl Fn(UVec2) -> Vec3) -> Self {
        let places = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
        let pixels = places.map(|place| color(place).extend(1.0).to_array()).collect();
        Self { name: name.into(), size, pixels: Pixels::Float(pixels) }
    }

    /// The linear RGBA value in column `x` and row `y`.
    pub fn texel(&self, x: u32, y: u32) -> Vec4 {
        let index = y as usize * self.size.x as usize + x as usize;
        match &self.pixels {
            Pixels::Srgb8(pixels) => SRGB.decode(pixels[index]),
            Pixels::Linear8(pixels) => decode_bytes(pixels[index]),
            Pixels::Half(pixels) => decode_halves(pixels[index]),
            Pixels::Float(pixels) => pixels[index].into(),
            Pixels::Bc7(blocks) if blocks.is_srgb => SRGB.decode(blocks.pixel(self.size, x, y)),
            Pixels::Bc7(blocks) => decode_bytes(blocks.pixel(self.size, x, y)),
        }
    }

    /// The image itself, or a copy in bytes if it is block-compressed.
    pub fn uncompressed(&self) -> Cow<'_, Bitmap> {
        let Pixels::Bc7(blocks) = &self.pixels else { return Cow::Borrowed(self) };
        Cow::Owned(Bitmap { name: self.name.clone(), size: self.size, pixels: blocks.decompress(self.size, 0) })
    }

    /// Every linear RGBA value, row after row from the top.
    pub fn texels(&self) -> Vec<Vec4> {
        (0..self.size.y).flat_map(|y| (0..self.size.x).map(move |x| self.texel(x, y))).collect()
    }

    /// The mean of the linear values.
    pub fn average(&self) -> Vec4 {
        let image = self.uncompressed();
        let row_sum = |y| (0..self.size.x).map(|x| image.texel(x, y)).sum::<Vec4>();
        let rows: Vec<_> = (0..self.size.y).into_par_iter().map(row_sum).collect();
        rows.iter().sum::<Vec4>() / self.size.as_vec2().element_product()
    }

    /// The levels after this one, down to one pixel, in the same format or else uncompressed. Each is half as large, rounded down, as
    /// Vulkan has it, and is an area average of linear values.
    pub fn mip_chain(&self) -> Vec<Bitmap> {
        let next = |image: &Bitmap| (image.size != UVec2::ONE).then(|| image.halved());
        std::iter::successors(next(self), next).collect()
    }

    fn halved(&self) -> Bitmap {
        let (from, to) = (self.size, (self.size / 2).max(UVec2::ONE));
        let srgb = &*SRGB;
        let pixels = match &self.pixels {
            Pixels::Srgb8(pixels) => {
                Pixels::Srgb8(shrink(pixels, from, to, |pixel| srgb.decode(pixel), |color| srgb.encode(color)))
            }
            Pixels::Linear8(pixels) => {
                Pixels::Linear8(shrink(pixels, from, to, decode_bytes, |color| color.to_array().map(to_byte)))
            }
            Pixels::Half(pixels) => {
                Pixels::Half(shrink(pixels, from, to, decode_halves, |color| color.to_array().map(f16::from_f32)))
            }
            Pixels::Float(pixels) => Pixels::Float(shrink(pixels, from, to, Vec4::from, Vec4::into)),
            Pixels::Bc7(_) => return self.uncompressed().halved(),
        };
        Bitmap { name: self.name.clone(), size: to, pixels }
    }
}

/// The share that each of the source pixels `2 index`, `2 index + 1` and `2 index + 2` has in a halved pixel.
fn footprint(index: usize, from: u32, to: u32) -> [f32; 3] {
    match from {
        1 => [1.0, 0.0, 0.0],
        _ if from.is_multiple_of(2) => [0.5, 0.5, 0.0],
        _ => [to as usize - index, to as usize, index + 1].map(|share| share as f32 / from as f32),
    }
}

fn shrink<P: Copy + Default + Send + Sync>(
    source: &[P],
    from: UVec2,
    to: UVec2,
    decode: impl Fn(P) -> Vec4 + Sync,
    encode: impl Fn(Vec4) -> P + Sync,
) -> Vec<P> {
    let mut target = vec![P::default(); to.x as usize * to.y as usize];
    let width = from.x as usize;
    target.par_chunks_mut(to.x as usize).enumerate().with_min_len(16).for_each(|(y, row)| {
        let mut blended = vec![Vec4::ZERO; width + 2];
        for (line, share) in source[2 * y * width..].chunks(width).zip(footprint(y, from.y, to.y)) {
            if share > 0.0 {
                blended.iter_mut().zip(line).for_each(|(sum, &pixel)| *sum += share * decode(pixel));
            }
        }
        for (x, pixel) in row.iter_mut().enumerate() {
            let [first, second, third] = footprint(x, from.x, to.x);
            *pixel = encode(first * blended[2 * x] + second * blended[2 * x + 1] + third * blended[2 * x + 2]);
        }
    });
    target
}

impl Channel {
    /// This part of an RGBA value.
    pub fn of(self, value: Vec4) -> Vec3 {
        Vec3::splat(match self {
            Self::Rgb => return value.truncate(),
            Self::Red => value.x,
            Self::Green => value.y,
            Self::Blue => value.z,
            Self::Alpha => value.w,
            Self::Luminance => luminance(value.truncate()),
            Self::Average => value.truncate().element_sum() / 3.0,
        })
    }
}
