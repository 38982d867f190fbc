//! pbrt's current transformation.

use glam::{Affine3A, DAffine3, DMat3, DMat4, DVec3, DVec4};
use rustc_hash::FxHashMap;

use super::syntax::{Directive, Keyword};

/// The transform at the start and at the end of the exposure.
pub type Motion = [DAffine3; 2];

/// What the transform directives act on.
#[derive(Clone, Copy)]
pub struct CurrentTransform {
    pub motion: Motion,
    active: [bool; 2],
}

impl Default for CurrentTransform {
    fn default() -> Self {
        Self { motion: [DAffine3::IDENTITY; 2], active: [true; 2] }
    }
}

impl CurrentTransform {
    pub fn at_start(&self) -> Affine3A {
        self.motion[0].as_affine3a()
    }

    pub fn is_moving(&self) -> bool {
        self.motion[0] != self.motion[1]
    }

    /// Carries out a transform directive.
    pub fn apply<'a>(
        &mut self,
        directive: &'a Directive,
        systems: &mut FxHashMap<&'a str, Motion>,
    ) -> Result<(), String> {
        let name = directive.names.first().map_or("", |name| name);
        match directive.keyword {
            Keyword::CoordinateSystem => drop(systems.insert(name, self.motion)),
            Keyword::CoordSysTransform => {
                self.motion = *systems.get(name).ok_or_else(|| format!("no coordinate system is named \"{name}\""))?;
            }
            Keyword::ActiveTransform => {
                self.active = match name {
                    "StartTime" => [true, false],
                    "EndTime" => [false, true],
                    "All" => [true, true],
                    _ => return Err(format!("expected StartTime, EndTime or All, found `{name}`")),
                }
            }
            keyword => {
                let change = matrix(directive)?;
                for (transform, _) in self.motion.iter_mut().zip(self.active).filter(|(_, active)| *active) {
                    let replaces = matches!(keyword, Keyword::Identity | Keyword::Transform);
                    *transform = if replaces { change } else { *transform * change };
                    crate::shapes::check_transform(transform.as_affine3a())?;
                }
            }
        }
        Ok(())
    }
}

fn matrix(directive: &Directive) -> Result<DAffine3, &'static str> {
    let numbers: Vec<f64> = directive.numbers.iter().copied().map(f64::from).collect();
    let vector = |first: usize| DVec3::from_slice(&numbers[first..]);
    Ok(match directive.keyword {
        Keyword::Translate => DAffine3::from_translation(vector(0)),
        Keyword::Scale => DAffine3::from_scale(vector(0)),
        Keyword::Rotate if numbers[0] == 0.0 => DAffine3::IDENTITY,
        Keyword::Rotate => {
            let axis = vector(1).try_normalize().ok_or("the axis of the rotation has no length")?;
            DAffine3::from_axis_angle(axis, numbers[0].to_radians())
        }
        Keyword::LookAt => {
            let forward = (vector(3) - vector(0)).try_normalize().ok_or("the eye is at the point that it looks at")?;
            let right = vector(6).cross(forward).try_normalize().ok_or("the up vector lies along the line of sight")?;
            DAffine3::from_mat3_translation(DMat3::from_cols(right, forward.cross(right), forward), vector(0)).inverse()
        }
        Keyword::Transform | Keyword::ConcatTransform => {
            let matrix = DMat4::from_cols_slice(&numbers);
            let matrix = if matrix.w_axis.w == 0.0 { matrix } else { matrix / matrix.w_axis.w };
            if !matrix.row(3).abs_diff_eq(DVec4::W, 1e-4) {
                return Err("the matrix is not affine: its 4th, 8th and 12th numbers must be 0, and its last 1");
            }
            DAffine3::from_mat4(matrix)
        }
        _ => DAffine3::IDENTITY,
    })
}
