//! Reflectance that was measured, in Dupuy and Jakob's (2018) form.

use glam::{UVec2, Vec3};

/// pbrt-v4's `measured`.
///
/// A direction is a point of the unit square: x is the square root of its angle from the normal over a right angle, and
/// y is its azimuth, from -π to π.
#[derive(Debug)]
pub struct MeasuredBrdf {
    /// The azimuths of the viewers that were measured, ascending. With one or two, the material is isotropic.
    pub azimuths: Vec<f32>,
    /// Their angles from the normal, ascending.
    pub elevations: Vec<f32>,
    /// The distribution of the microfacets' normals.
    pub normals: Squares<f32>,
    /// The microfacets' area, as seen from each direction.
    pub projected_areas: Squares<f32>,
    /// For each azimuth, and within that each elevation, the density of the normals that the viewer sees.
    pub visible_normals: Squares<f32>,
    /// For the same viewers, the weight of the sample that each point of the square picks from that density.
    pub colors: Squares<Vec3>,
}

/// Functions on the unit square, each interpolated from a grid whose outer points lie on its sides.
#[derive(Debug)]
pub struct Squares<T> {
    /// The grid's columns and rows. There are at least two of each.
    pub size: UVec2,
    /// One grid after another, by rows.
    pub values: Vec<T>,
}
