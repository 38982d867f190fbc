//! pbrt's current transformation. It may be singular or projective: what that means is up to whatever uses it.

use glam::{Affine3A, DMat3, DMat4, DVec3, DVec4, Vec4};
use rustc_hash::FxHashMap;

use super::report::PbrtReport;
use super::syntax::{Directive, Keyword};
use crate::Error;

/// The transform at the start and at the end of the exposure.
pub type Motion = [DMat4; 2];

/// What the transform directives act on.
#[derive(Clone, Copy)]
pub struct CurrentTransform {
    pub motion: Motion,
    active: [bool; 2],
}

/// A matrix in single precision.
pub struct SingleMatrix {
    /// Its first three rows.
    pub transform: Affine3A,
    /// (0, 0, 0, 1), unless it is projective.
    pub last_row: Vec4,
}

impl From<DMat4> for SingleMatrix {
    fn from(matrix: DMat4) -> Self {
        /// Exporters leave rounding errors of up to this size in the last row.
        const AFFINE_TOLERANCE: f64 = 1e-6;
        let scaled = matrix / matrix.w_axis.w;
        let is_affine = scaled.row(3).abs_diff_eq(DVec4::W, AFFINE_TOLERANCE);
        let (matrix, last_row) = if is_affine { (scaled, Vec4::W) } else { (matrix, matrix.row(3).as_vec4()) };
        let [x, y, z, w] = [0, 1, 2, 3].map(|column| matrix.col(column).truncate().as_vec3a());
        Self { transform: Affine3A::from_cols(x, y, z, w), last_row }
    }
}

impl Default for CurrentTransform {
    fn default() -> Self {
        Self { motion: [DMat4::IDENTITY; 2], active: [true; 2] }
    }
}

impl CurrentTransform {
    pub fn is_moving(&self) -> bool {
        // The bits are compared, so that a matrix that is not a number does not seem to move.
        let [start, end] = self.motion.map(|matrix| matrix.to_cols_array().map(|entry| (entry + 0.0).to_bits()));
        start != end
    }

    /// Carries out a transform directive.
    pub fn apply<'a>(
        &mut self,
        directive: &'a Directive,
        systems: &mut FxHashMap<&'a str, Motion>,
        report: &mut PbrtReport,
    ) -> Result<(), Error> {
        let name = directive.names.first().map_or("", |name| name);
        let fault = |cause: String| directive.location.error(cause);
        match directive.keyword {
            Keyword::CoordinateSystem => drop(systems.insert(name, self.motion)),
            Keyword::CoordSysTransform => match systems.get(name) {
                Some(&motion) => self.motion = motion,
                None => report.warn(fault(format!("no coordinate system is named \"{name}\"")), "ignored"),
            },
            Keyword::ActiveTransform => {
                self.active = match name {
                    "StartTime" => [true, false],
                    "EndTime" => [false, true],
                    "All" => [true, true],
                    _ => return Err(fault(format!("expected StartTime, EndTime or All, found `{name}`"))),
                }
            }
            keyword => {
                let change = matrix(directive, report)?;
                for (transform, _) in self.motion.iter_mut().zip(self.active).filter(|(_, active)| *active) {
                    let replaces = matches!(keyword, Keyword::Identity | Keyword::Transform);
                    *transform = if replaces { change } else { *transform * change };
                }
            }
        }
        Ok(())
    }
}

fn matrix(directive: &Directive, report: &mut PbrtReport) -> Result<DMat4, Error> {
    let numbers: Vec<f64> = directive.numbers.iter().copied().map(f64::from).collect();
    let vector = |first: usize| DVec3::from_slice(&numbers[first..]);
    let fault = |cause: &str| directive.location.error(cause);
    Ok(match directive.keyword {
        Keyword::Translate => DMat4::from_translation(vector(0)),
        Keyword::Scale => DMat4::from_diagonal(vector(0).extend(1.0)),
        Keyword::Rotate if numbers[0] == 0.0 => DMat4::IDENTITY,
        Keyword::Rotate => {
            let axis = vector(1).try_normalize().ok_or_else(|| fault("the axis of the rotation has no length"))?;
            DMat4::from_axis_angle(axis, numbers[0].to_radians())
        }
        Keyword::LookAt => {
            let forward = (vector(3) - vector(0)).try_normalize();
            let forward = forward.ok_or_else(|| fault("the eye is at the point that it looks at"))?;
            let Some(right) = vector(6).cross(forward).try_normalize() else {
                report.tolerate(fault("the up vector lies along the line of sight"), "ignored")?;
                return Ok(DMat4::IDENTITY);
            };
            let axes = DMat3::from_cols(right, forward.cross(right), forward);
            DMat4::from_mat3(axes.transpose()) * DMat4::from_translation(-vector(0))
        }
        Keyword::Transform | Keyword::ConcatTransform => {
            let matrix = DMat4::from_cols_slice(&numbers);
            if matrix.determinant() == 0.0 && report.version == super::Version::V3 {
                report.warn(fault("the matrix is singular"), "it flattens what it places");
            }
            matrix
        }
        _ => DMat4::IDENTITY,
    })
}
