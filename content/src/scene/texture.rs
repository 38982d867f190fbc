//! Values that vary over a surface.

use std::sync::Arc;

use glam::{Affine2, Affine3A, UVec2, Vec3};
use half::f16;

/// A colour that may vary over a surface. Where one number is needed, all three channels hold it.
#[derive(Clone, Debug)]
pub enum Texture {
    /// The same everywhere.
    Constant(Vec3),
    /// Computed at each point.
    Node(Arc<TextureNode>),
}

impl Texture {
    /// Its value, if that is the same everywhere.
    pub fn constant(&self) -> Option<Vec3> {
        match self {
            Self::Constant(value) => Some(*value),
            Self::Node(_) => None,
        }
    }

    /// The product of two textures, with no node where none is needed.
    pub fn times(self, other: impl Into<Texture>) -> Self {
        let other = other.into();
        match (self.constant(), other.constant()) {
            (Some(first), Some(second)) => (first * second).into(),
            (Some(Vec3::ZERO), _) | (_, Some(Vec3::ONE)) => self,
            (Some(Vec3::ONE), _) | (_, Some(Vec3::ZERO)) => other,
            _ => TextureNode::Product(self, other).into(),
        }
    }

    /// `self + (to - self) * amount`, with no node where none is needed.
    pub fn mixed(self, to: Texture, amount: Texture) -> Self {
        match (self.constant(), to.constant(), amount.constant()) {
            (Some(from), Some(to), Some(amount)) => (from + (to - from) * amount).into(),
            _ => TextureNode::Mix { from: self, to, amount }.into(),
        }
    }

    /// An estimate of the mean value. It reads every pixel of the images.
    pub fn average(&self) -> Vec3 {
        let node = match self {
            Self::Constant(value) => return *value,
            Self::Node(node) => node,
        };
        match &**node {
            TextureNode::Image(texture) => texture.channel.of(texture.image.average()),
            TextureNode::VertexColor(_) => Vec3::ONE,
            TextureNode::Product(first, second) => first.average() * second.average(),
            TextureNode::Mix { from, to, amount } => {
                let from = from.average();
                from + (to.average() - from) * amount.average()
            }
            TextureNode::Checkerboard { even, odd, .. } => even.average().midpoint(odd.average()),
            // Half of the cells have a dot, of radius 0.35.
            TextureNode::Dots(_) => Vec3::splat(0.19),
            TextureNode::Facing(_) | TextureNode::V => Vec3::splat(0.5),
            // Signed noise has a mean of zero, but a user clamps it, so each pattern gets its typical size.
            TextureNode::Noise { kind: NoiseKind::Fbm | NoiseKind::Windy, .. } => Vec3::splat(0.1),
            TextureNode::Noise { .. } => Vec3::splat(0.5),
        }
    }
}

impl From<f32> for Texture {
    fn from(value: f32) -> Self {
        Self::Constant(Vec3::splat(value))
    }
}

impl From<Vec3> for Texture {
    fn from(color: Vec3) -> Self {
        Self::Constant(color)
    }
}

impl From<TextureNode> for Texture {
    fn from(node: TextureNode) -> Self {
        Self::Node(Arc::new(node))
    }
}

/// How a texture is computed.
#[derive(Clone, Debug)]
pub enum TextureNode {
    /// A filtered look-up in an image.
    Image(ImageTexture),
    /// The mesh's vertex colours, or 1 if it has none.
    VertexColor(Channel),
    /// The product of two textures.
    Product(Texture, Texture),
    /// `from + (to - from) * amount`.
    Mix {
        /// The value where `amount` is 0.
        from: Texture,
        /// The value where `amount` is 1.
        to: Texture,
        /// The blend, for each channel.
        amount: Texture,
    },
    /// Unit squares, or unit cubes under [`Coordinates::Solid`].
    Checkerboard {
        /// The cell at the origin.
        even: Texture,
        /// Its neighbours.
        odd: Texture,
        /// Where the cells lie.
        mapping: Mapping,
    },
    /// 1 in pbrt's polka dots, of which some unit squares have one, and 0 around them.
    Dots(Mapping),
    /// The absolute cosine between the geometric normal and this unit vector of world space.
    Facing(Vec3),
    /// The surface's coordinate `v`, which runs across a curve.
    V,
    /// A pattern made of Perlin noise, as pbrt defines it.
    Noise {
        /// The pattern.
        kind: NoiseKind,
        /// The most octaves that are summed.
        octaves: u32,
        /// The amplitude of each octave relative to the one before.
        roughness: f32,
        /// From world space to the pattern's.
        world_to_texture: Affine3A,
    },
}

/// A pattern of [`TextureNode::Noise`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoiseKind {
    /// A sum of octaves.
    Fbm,
    /// A sum of the octaves' absolute values.
    Wrinkled,
    /// Waves on water.
    Windy,
    /// Coloured veins.
    Marble {
        /// The frequency of the veins.
        scale: f32,
        /// How far noise bends them.
        variation: f32,
    },
    /// Marble as pbrt-v3 draws it. It follows the second curve of the palette far past its end, so the veins glare.
    PbrtV3Marble {
        /// The frequency of the veins.
        scale: f32,
        /// How far noise bends them.
        variation: f32,
    },
}

/// An image and how to look it up.
#[derive(Clone, Debug)]
pub struct ImageTexture {
    /// The pixels.
    pub image: Arc<Bitmap>,
    /// The part of each pixel to use.
    pub channel: Channel,
    /// Gives the coordinates, with (0, 0) at the first pixel's outer corner and (1, 1) at the last one's.
    pub mapping: Mapping,
    /// What lies outside the image, along each axis.
    pub wrap: [Wrap; 2],
    /// Takes the nearest pixel, with no filtering.
    pub nearest: bool,
}

/// The part of an RGBA value that a texture uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    /// The colour.
    Rgb,
    /// The red channel.
    Red,
    /// The green channel.
    Green,
    /// The blue channel.
    Blue,
    /// The alpha channel.
    Alpha,
    /// The colour's luminance.
    Luminance,
    /// The mean of red, green and blue.
    Average,
}

/// What lies outside an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The nearest edge.
    Clamp,
    /// Zero.
    Black,
}

/// From a point on a surface to texture coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mapping {
    /// Where the coordinates come from.
    pub source: Coordinates,
    /// Applied to them last.
    pub transform: Affine2,
}

impl Default for Mapping {
    fn default() -> Self {
        Self { source: Coordinates::Uv, transform: Affine2::IDENTITY }
    }
}

/// The source of a [`Mapping`]. Each transform goes from world space to the space of the projection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Coordinates {
    /// The surface's own.
    Uv,
    /// The mesh's second set.
    SecondUv,
    /// `(x, y)`.
    Planar(Affine3A),
    /// `(θ / π, φ / 2π)`, with θ from +z and φ in `[0, 2π)` from +x.
    Spherical(Affine3A),
    /// `((π + atan2(y, x)) / 2π, z)`.
    Cylindrical(Affine3A),
    /// As `Cylindrical`, on the normalised point.
    NormalizedCylindrical(Affine3A),
    /// `(x, y, z)`, for solid checkerboards.
    Solid(Affine3A),
}

/// Decoded pixels, row by row from the top.
#[derive(Clone, Debug)]
pub struct Bitmap {
    /// Where it came from, for messages and captures.
    pub name: String,
    /// Width and height.
    pub size: UVec2,
    /// RGBA values.
    pub pixels: Pixels,
}

/// The storage of an [`Bitmap`].
#[derive(Clone, Debug)]
pub enum Pixels {
    /// Bytes whose colour is sRGB-encoded. Alpha is linear.
    Srgb8(Vec<[u8; 4]>),
    /// Linear bytes.
    Linear8(Vec<[u8; 4]>),
    /// Linear half floats.
    Half(Vec<[f16; 4]>),
    /// Linear floats, for images whose range half floats cannot hold.
    Float(Vec<[f32; 4]>),
    /// Block-compressed, at a byte for each pixel, as a GPU samples them.
    Bc7(Blocks),
}

/// BC7 blocks of 4 by 4 pixels, row by row from the top.
#[derive(Clone, Debug)]
pub struct Blocks {
    /// The image, and then its mip levels. Each has as many blocks as [`Blocks::grid`] says.
    pub levels: Vec<Vec<[u8; 16]>>,
    /// Whether their colour is sRGB-encoded.
    pub is_srgb: bool,
}

/// Holes in a surface.
#[derive(Clone, Debug)]
pub struct Cutout {
    /// The surface's coverage.
    pub alpha: Texture,
    /// How coverage decides whether a ray hits.
    pub mode: AlphaMode,
    /// Where this is zero, the surface casts no shadow.
    pub shadow_alpha: Option<Texture>,
}

/// How a [`Cutout`]'s alpha is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// The surface exists where alpha is at least this.
    Mask(f32),
    /// A ray hits with probability alpha.
    Blend,
}

impl AlphaMode {
    /// A mask that no alpha reaches. No ray hits the surface, but all of its emission still lights the scene.
    pub const HIDDEN: Self = Self::Mask(f32::MAX);
}
