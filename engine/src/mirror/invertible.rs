//! Makes an instance's transform one that tracers can invert.

use std::ops::RangeInclusive;

use glam::{Affine3A, Mat3A, Vec3A};

/// The thickness, relative to its width, of an instance that its transform has flattened.
const LEAST_THICKNESS: f32 = 1e-5;
/// The scales whose squares single precision holds, with some room. Rays in object space need those.
const DRAWN_SCALES: RangeInclusive<f32> = 1e-18..=1e18;

/// Whether some transforms have scales whose cube, and so their determinant, is beyond single precision.
#[derive(Clone, Copy, Default)]
pub(super) struct OddScales {
    /// Some are drawn, so shaders must take the scale out before they invert.
    pub are_drawn: bool,
    /// Some are beyond [`DRAWN_SCALES`] too.
    are_left_out: bool,
}

impl OddScales {
    /// Takes in what another list has, and warns of the first that is left out.
    pub fn add(&mut self, other: Self) {
        if other.are_left_out && !self.are_left_out {
            tracing::warn!("a mesh is not drawn: its scale is outside {DRAWN_SCALES:?}");
        }
        self.are_drawn |= other.are_drawn;
        self.are_left_out |= other.are_left_out;
    }
}

/// The transform, given a little thickness if it flattens space to a plane. `None` if it leaves no area.
#[inline]
pub(super) fn invertible(transform: Affine3A, odd_scales: &mut OddScales) -> Option<Affine3A> {
    if transform.matrix3.determinant().is_normal() {
        return transform.translation.is_finite().then_some(transform);
    }
    repaired(transform, odd_scales)
}

/// The same for the rare transform whose determinant is zero, or beyond single precision.
#[cold]
fn repaired(transform: Affine3A, odd_scales: &mut OddScales) -> Option<Affine3A> {
    let Mat3A { x_axis, y_axis, z_axis } = transform.matrix3.abs();
    let largest = x_axis.max(y_axis).max(z_axis).max_element();
    if largest == 0.0 || !transform.is_finite() {
        return None;
    }
    if !DRAWN_SCALES.contains(&largest) {
        odd_scales.are_left_out = true;
        return None;
    }
    // A power of two, which changes no digit.
    let scale = largest.log2().round().exp2();
    let matrix3 = thickened(transform.matrix3 / scale)? * scale;
    odd_scales.are_drawn |= !matrix3.determinant().is_normal();
    Some(Affine3A { matrix3, ..transform })
}

/// The same for a matrix whose largest element is about 1.
fn thickened(mut matrix: Mat3A) -> Option<Mat3A> {
    if !matrix.determinant().is_normal() {
        let spanned = |axis: usize| matrix.col((axis + 1) % 3).cross(matrix.col((axis + 2) % 3));
        let lost = (0..3).max_by(|&a, &b| spanned(a).length_squared().total_cmp(&spanned(b).length_squared()))?;
        let normal: Vec3A = spanned(lost);
        *matrix.col_mut(lost) += LEAST_THICKNESS * normal / normal.length().sqrt();
    }
    matrix.determinant().is_normal().then_some(matrix)
}
