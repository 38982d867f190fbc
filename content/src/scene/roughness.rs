//! How rough a surface is.

use super::Texture;

/// The width of a GGX microfacet distribution, along the tangent and the bitangent.
#[derive(Clone, Debug)]
pub struct Roughness {
    /// Along the tangent.
    pub u: Texture,
    /// Along the bitangent.
    pub v: Texture,
    /// From those values to GGX's alpha.
    pub remap: Remap,
}

/// From an artist's roughness to GGX's alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remap {
    /// The value is alpha.
    None,
    /// pbrt-v3's polynomial in the logarithm, which never gives a perfect mirror.
    PbrtV3,
    /// pbrt-v4's square root.
    SquareRoot,
}
