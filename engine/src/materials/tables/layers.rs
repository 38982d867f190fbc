//! What the table of a coat over its base is made from. `hlsl/engine/tables/response.hlsl` bakes it.

use glam::{Vec2, Vec3};
use lucerna_framegraph::gpu_struct;

use super::Width;
use super::coat::Coat;

/// How many widths a textured roughness gets.
const ROWS: u32 = 40;
/// A walk ends here whatever the material allows.
pub const MAX_EVENTS: u32 = 256;

gpu_struct! {
    /// The part of a table of layers that is for one roughness.
    pub struct LayerBake {
        pub coat_alpha: Vec2,
        pub metal_alpha: Vec2,
        pub albedo: Vec3,
        pub g: f32,
        pub eta: f32,
        pub widening: f32,
        pub thickness: f32,
        pub max_events: u32,
        pub is_metal: u32,
        /// Where the table starts.
        pub first: u32,
        pub row: u32,
        pub rows: u32,
        /// Whether several rows are for the coat's roughness, and not the metal's.
        pub rows_follow_coat: u32,
        /// Where the coat's own table starts.
        pub coat_table: u32,
        pub coat_rows: u32,
        pub _pad: u32,
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Base {
    Lambertian,
    Metal(Width),
}

#[derive(Clone, Copy, Debug)]
pub struct Layers {
    pub coat: Coat,
    pub base: Base,
    pub max_events: u32,
    /// The optical depth of the medium between them.
    pub thickness: f32,
    pub albedo: Vec3,
    pub g: f32,
}

/// The share of a coat's GGX width that the lobe under it takes on. Each of two refractions turns a ray by
/// `1 - 1 / eta` of the microfacet's tilt, where a reflection turns it by twice the tilt.
pub fn widening(eta: f32) -> f32 {
    std::f32::consts::FRAC_1_SQRT_2 * (1.0 - 1.0 / eta).abs()
}

impl Layers {
    pub fn rows(&self) -> u32 {
        if self.coat.width.varies || self.metal_varies() { ROWS } else { 1 }
    }

    fn metal_varies(&self) -> bool {
        matches!(self.base, Base::Metal(Width { varies: true, .. }))
    }

    /// The parts of the table that starts at `first`.
    pub(super) fn bakes(self, first: u32, coat_table: u32) -> impl Iterator<Item = LayerBake> {
        let metal_alpha = match self.base {
            Base::Lambertian => None,
            Base::Metal(width) => Some(width.mean),
        };
        (0..self.rows()).map(move |row| LayerBake {
            coat_alpha: self.coat.width.mean,
            metal_alpha: metal_alpha.unwrap_or_default(),
            albedo: self.albedo,
            g: self.g,
            eta: self.coat.eta,
            widening: widening(self.coat.eta),
            thickness: self.thickness,
            max_events: self.max_events.min(MAX_EVENTS),
            is_metal: metal_alpha.is_some().into(),
            first,
            row,
            rows: self.rows(),
            rows_follow_coat: (!self.metal_varies()).into(),
            coat_table,
            coat_rows: self.coat.rows(),
            _pad: 0,
        })
    }
}
