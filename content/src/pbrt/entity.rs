//! A directive that makes something, with the state that it stood in, and typed access to its parameters.
//!
//! The parameters have been screened, so each has a type and a number of values that pbrt takes.

use std::fmt::Display;
use std::sync::Arc;

use glam::{Affine3A, Mat3, Mat4, Vec3, Vec4};

use super::syntax::{Directive, Location, Parameter, ParameterKind};
use crate::Error;

/// What a directive describes.
#[derive(Clone)]
pub struct Entity<'a> {
    pub directive: &'a Directive,
    /// Its place among all the scene's directives, which decides what its names refer to.
    pub order: usize,
    /// From its space to the world's.
    pub transform: Affine3A,
    /// The last row of that transform's matrix.
    pub last_row: Vec4,
    /// The transform at the end of its motion, if it moves.
    pub end_transform: Option<Arc<Affine3A>>,
    /// Parameters of a pbrt-v3 shape, which come before its material's own.
    pub overrides: &'a [Parameter],
    pub inherited: Arc<Inherited<'a>>,
}

/// The part of the graphics state that bears on parameters.
#[derive(Clone, Default)]
pub struct Inherited<'a> {
    /// Defaults from pbrt-v4's `Attribute`, each with the kind of thing that it is for.
    pub attributes: Vec<(&'a str, &'a Parameter)>,
    /// From the current colour space to sRGB.
    pub to_srgb: Mat3,
}

impl<'a> Entity<'a> {
    /// The type of thing that it is, such as `sphere`.
    pub fn kind(&self) -> &'a str {
        use super::syntax::Keyword::*;
        match self.directive.keyword {
            Texture => &self.directive.names[2],
            MakeNamedMaterial | MakeNamedMedium => self.string("type").unwrap_or_default(),
            _ => self.directive.names.first().map_or("", |name| name),
        }
    }

    pub fn is_projective(&self) -> bool {
        self.last_row != Vec4::W
    }

    /// Its whole transform.
    pub fn matrix(&self) -> Mat4 {
        Mat4 { w_axis: self.last_row, ..Mat4::from(self.transform).transpose() }.transpose()
    }

    pub fn location(&self) -> &'a Location {
        &self.directive.location
    }

    pub fn error(&self, cause: impl Display) -> Error {
        self.location().error(cause)
    }

    /// An error at a parameter's own line.
    pub fn error_in(&self, parameter: &Parameter, cause: impl Display) -> Error {
        let is_own = self.directive.parameters.iter().any(|own| std::ptr::eq(own, parameter));
        let line = if is_own { parameter.line } else { self.location().line };
        self.location().at_line(line).error(format!("\"{}\": {cause}", parameter.name))
    }

    /// The parameter with this name and one of these types. It has at least one value.
    pub fn find(&self, name: &str, kinds: &[ParameterKind]) -> Option<&'a Parameter> {
        use super::syntax::Keyword::*;
        let target = match self.directive.keyword {
            Shape => "shape",
            LightSource | AreaLightSource => "light",
            Material | MakeNamedMaterial => "material",
            MakeNamedMedium => "medium",
            Texture => "texture",
            _ => "",
        };
        let inherited = self.inherited.attributes.iter().filter(|it| it.0 == target).map(|it| it.1);
        let mut candidates = inherited.chain(&self.directive.parameters).chain(self.overrides);
        candidates.rfind(|it| kinds.contains(&it.kind) && *it.name == *name && !it.is_empty())
    }

    pub fn floats(&self, name: &str) -> &'a [f32] {
        self.find(name, &[ParameterKind::Float]).map_or(&[], Parameter::floats)
    }

    pub fn integers(&self, name: &str) -> &'a [i32] {
        self.find(name, &[ParameterKind::Integer]).map_or(&[], Parameter::integers)
    }

    pub fn triples(&self, name: &str) -> &'a [Vec3] {
        bytemuck::cast_slice(self.find(name, &ParameterKind::TRIPLES).map_or(&[], Parameter::floats))
    }

    pub fn float(&self, name: &str, default: f32) -> f32 {
        self.floats(name).first().copied().unwrap_or(default)
    }

    pub fn integer(&self, name: &str, default: i32) -> i32 {
        self.integers(name).first().copied().unwrap_or(default)
    }

    pub fn triple(&self, name: &str, default: Vec3) -> Vec3 {
        self.triples(name).first().copied().unwrap_or(default)
    }

    pub fn bool(&self, name: &str, default: bool) -> bool {
        self.find(name, &[ParameterKind::Bool]).map_or(default, |parameter| parameter.integers()[0] != 0)
    }

    pub fn string(&self, name: &str) -> Option<&'a str> {
        self.find(name, &[ParameterKind::String]).map(|parameter| &*parameter.strings()[0])
    }

    pub fn required_string(&self, name: &str) -> Result<&'a str, Error> {
        self.string(name).ok_or_else(|| self.error(format!("\"{}\" needs a \"string {name}\"", self.kind())))
    }

    /// A number that must be above zero.
    pub fn positive(&self, name: &str, default: f32) -> Result<f32, Error> {
        let value = self.float(name, default);
        if value > 0.0 { Ok(value) } else { Err(self.error(format!("\"{name}\" must be above 0, not {value}"))) }
    }

    /// An integer that must lie in a range.
    pub fn count(&self, name: &str, default: u32, range: std::ops::RangeInclusive<u32>) -> Result<u32, Error> {
        let value = self.integer(name, default.cast_signed());
        let fault = || self.error(format!("\"{name}\" must be from {} to {}, not {value}", range.start(), range.end()));
        u32::try_from(value).ok().filter(|value| range.contains(value)).ok_or_else(fault)
    }

    /// Exactly four numbers, or none.
    pub fn window(&self, name: &str) -> Option<[f32; 4]> {
        self.floats(name).try_into().ok()
    }
}
