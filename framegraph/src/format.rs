//! Texel formats and image descriptions.

use ash::vk;
use glam::{UVec2, UVec3, Vec4, Vec4Swizzles};
use half::f16;

use crate::layout::Scalar;

const BLOCK_SIDE: u64 = 4;

/// How the bits of a texel stand for numbers.
#[derive(Clone, Copy, PartialEq)]
enum TexelEncoding {
    Unorm,
    Snorm,
    Float,
    Uint,
    PackedFloat,
    PackedUnorm,
    /// In blocks of `BLOCK_SIDE` texels a side.
    Compressed,
}

macro_rules! formats {
    ($($name:ident = $vulkan:ident, $channels:literal, $bytes:literal, $encoding:ident;)*) => {
        /// The format of an image's texels.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Format {
            $(#[doc = concat!("`VK_FORMAT_", stringify!($vulkan), "`")] $name,)*
        }

        impl Format {
            pub(crate) const ALL: &[Format] = &[$(Self::$name),*];

            /// Vulkan's name for it.
            pub fn vulkan(self) -> vk::Format {
                match self { $(Self::$name => vk::Format::$vulkan,)* }
            }

            /// The number of channels, from 1 to 4.
            pub fn channels(self) -> u32 {
                match self { $(Self::$name => $channels,)* }
            }

            /// The size of one texel.
            pub fn bytes_per_texel(self) -> u32 {
                match self { $(Self::$name => $bytes,)* }
            }

            fn encoding(self) -> TexelEncoding {
                match self { $(Self::$name => TexelEncoding::$encoding,)* }
            }
        }
    };
}

formats! {
    R8Unorm = R8_UNORM, 1, 1, Unorm;
    R8Srgb = R8_SRGB, 1, 1, Unorm;
    R8Uint = R8_UINT, 1, 1, Uint;
    Rg8Unorm = R8G8_UNORM, 2, 2, Unorm;
    Rgba8Unorm = R8G8B8A8_UNORM, 4, 4, Unorm;
    Rgba8Snorm = R8G8B8A8_SNORM, 4, 4, Snorm;
    Rgba8Srgb = R8G8B8A8_SRGB, 4, 4, Unorm;
    Rgba8Uint = R8G8B8A8_UINT, 4, 4, Uint;
    R16Unorm = R16_UNORM, 1, 2, Unorm;
    R16Uint = R16_UINT, 1, 2, Uint;
    R16Float = R16_SFLOAT, 1, 2, Float;
    Rg16Unorm = R16G16_UNORM, 2, 4, Unorm;
    Rg16Snorm = R16G16_SNORM, 2, 4, Snorm;
    Rg16Uint = R16G16_UINT, 2, 4, Uint;
    Rg16Float = R16G16_SFLOAT, 2, 4, Float;
    Rgba16Unorm = R16G16B16A16_UNORM, 4, 8, Unorm;
    Rgba16Snorm = R16G16B16A16_SNORM, 4, 8, Snorm;
    Rgba16Uint = R16G16B16A16_UINT, 4, 8, Uint;
    Rgba16Float = R16G16B16A16_SFLOAT, 4, 8, Float;
    R32Uint = R32_UINT, 1, 4, Uint;
    R32Float = R32_SFLOAT, 1, 4, Float;
    Rg32Uint = R32G32_UINT, 2, 8, Uint;
    Rg32Float = R32G32_SFLOAT, 2, 8, Float;
    Rgba32Uint = R32G32B32A32_UINT, 4, 16, Uint;
    Rgba32Float = R32G32B32A32_SFLOAT, 4, 16, Float;
    Rgb10A2Unorm = A2B10G10R10_UNORM_PACK32, 4, 4, PackedUnorm;
    Rg11B10Float = B10G11R11_UFLOAT_PACK32, 3, 4, PackedFloat;
    Bgra8Unorm = B8G8R8A8_UNORM, 4, 4, Unorm;
    Bgra8Srgb = B8G8R8A8_SRGB, 4, 4, Unorm;
    Depth32Float = D32_SFLOAT, 1, 4, Float;
    Bc7Unorm = BC7_UNORM_BLOCK, 4, 1, Compressed;
    Bc7Srgb = BC7_SRGB_BLOCK, 4, 1, Compressed;
}

impl Format {
    /// The format that Vulkan calls `format`, if it is one of these.
    pub fn from_vulkan(format: vk::Format) -> Option<Self> {
        Self::ALL.iter().copied().find(|known| known.vulkan() == format)
    }

    /// Whether this is the format of a depth attachment.
    pub fn is_depth(self) -> bool {
        self == Self::Depth32Float
    }

    /// Whether sampling decodes the sRGB curve.
    pub fn is_srgb(self) -> bool {
        matches!(self, Self::R8Srgb | Self::Rgba8Srgb | Self::Bgra8Srgb | Self::Bc7Srgb)
    }

    /// Whether it is block-compressed. Only [`Graph::add_texture`](crate::Graph::add_texture) takes such a format, and
    /// only where [`Device::can_filter`](crate::Device::can_filter) says so.
    pub fn is_compressed(self) -> bool {
        self.encoding() == TexelEncoding::Compressed
    }

    /// The type that shaders see in each channel.
    pub fn scalar(self) -> Scalar {
        if self.encoding() == TexelEncoding::Uint { Scalar::Uint } else { Scalar::Float }
    }

    /// Whether a texel can be NaN or infinite. Depth is clamped.
    pub(crate) fn has_infinity(self) -> bool {
        matches!(self.encoding(), TexelEncoding::Float | TexelEncoding::PackedFloat) && !self.is_depth()
    }

    pub(crate) fn aspect(self) -> vk::ImageAspectFlags {
        if self.is_depth() { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
    }

    /// The values stored in one texel. Absent channels read as (0, 0, 0, 1), and sRGB stays encoded. A compressed format
    /// has no texel that stands alone, and gives NaN.
    #[inline]
    pub fn decode(self, texel: &[u8]) -> Vec4 {
        match self {
            // Radiance comes in this format, by the million.
            Self::Rgba32Float if texel.len() == size_of::<Vec4>() => bytemuck::pod_read_unaligned(texel),
            _ => self.decode_bits(texel),
        }
    }

    fn decode_bits(self, texel: &[u8]) -> Vec4 {
        let mut padded = [0; 16];
        padded[..texel.len()].copy_from_slice(texel);
        let mut remaining = u128::from_le_bytes(padded);
        let mut values = Vec4::W;
        for channel in 0..self.channels() as usize {
            let width = match self.encoding() {
                TexelEncoding::PackedFloat => [11, 11, 10][channel],
                TexelEncoding::PackedUnorm => [10, 10, 10, 2][channel],
                _ => 8 * self.bytes_per_texel() / self.channels(),
            };
            let largest = u32::MAX >> (32 - width);
            let bits = remaining as u32 & largest;
            remaining >>= width;
            values[channel] = match self.encoding() {
                TexelEncoding::Unorm | TexelEncoding::PackedUnorm => bits as f32 / largest as f32,
                TexelEncoding::Snorm => {
                    let signed = ((bits << (32 - width)) as i32) >> (32 - width);
                    (signed as f32 / (largest / 2) as f32).max(-1.0)
                }
                TexelEncoding::Compressed => f32::NAN,
                TexelEncoding::Uint => bits as f32,
                TexelEncoding::Float if width == 32 => f32::from_bits(bits),
                TexelEncoding::Float => f16::from_bits(bits as u16).to_f32(),
                // These are halves with no sign and a shorter mantissa.
                TexelEncoding::PackedFloat => f16::from_bits((bits << (15 - width)) as u16).to_f32(),
            };
        }
        if matches!(self, Self::Bgra8Unorm | Self::Bgra8Srgb) { values.zyxw() } else { values }
    }
}

/// The shape of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageDesc {
    /// The texel format.
    pub format: Format,
    /// The width and height of the first mip level, in texels.
    pub size: UVec2,
    /// The number of slices. More than one makes a `Texture3D`.
    pub depth: u32,
    /// The number of mip levels.
    pub mip_count: u32,
    /// The number of array layers.
    pub layer_count: u32,
}

impl ImageDesc {
    /// A two-dimensional image with one mip level and one layer.
    pub fn new(format: Format, size: UVec2) -> Self {
        Self { format, size, depth: 1, mip_count: 1, layer_count: 1 }
    }

    /// A three-dimensional image.
    pub fn volume(format: Format, size: UVec3) -> Self {
        Self { depth: size.z, ..Self::new(format, size.truncate()) }
    }

    /// The same image in another format.
    pub fn format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// The same image at another size.
    pub fn size(self, size: UVec2) -> Self {
        Self { size, ..self }
    }

    /// The same image with `count` mip levels, or as many as its size allows.
    pub fn mips(self, count: u32) -> Self {
        let full_chain = self.size.max_element().max(self.depth).max(1).ilog2() + 1;
        Self { mip_count: count.clamp(1, full_chain), ..self }
    }

    /// The same image with mip levels down to one texel.
    pub fn all_mips(self) -> Self {
        self.mips(u32::MAX)
    }

    /// The same image as an array of `count` layers.
    pub fn layers(self, count: u32) -> Self {
        Self { layer_count: count, ..self }
    }

    /// The width, height and depth of a mip level.
    pub fn mip_size(&self, level: u32) -> UVec3 {
        (self.size.extend(self.depth) >> level.min(31)).max(UVec3::ONE)
    }

    /// The size of one layer of a mip level, tightly packed.
    pub fn mip_bytes(&self, level: u32) -> u64 {
        let mut size = self.mip_size(level).as_u64vec3();
        if self.format.is_compressed() {
            (size.x, size.y) = (size.x.next_multiple_of(BLOCK_SIDE), size.y.next_multiple_of(BLOCK_SIDE));
        }
        size.element_product() * u64::from(self.format.bytes_per_texel())
    }
}
