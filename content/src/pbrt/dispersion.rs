//! Reads how the index of pbrt-v4's glass varies with wavelength.

use super::builder::Builder;
use super::colors::Color;
use super::entity::Entity;
use super::syntax::ParameterKind;
use crate::spectrum::tables::GLASSES;
use crate::{Dispersion, Error};

/// An index whose factors differ by less than this does not disperse.
const LEAST_SPREAD: f32 = 1e-4;
/// The factors are kept within these, whatever the file's spectrum.
const FACTORS: [f32; 2] = [0.01, 100.0];

impl Builder<'_> {
    /// How `eta` departs from `mean`, if it does.
    pub fn dispersion(&mut self, entity: &Entity, mean: f32) -> Result<Option<Dispersion>, Error> {
        let Some(parameter) = entity.find("eta", &ParameterKind::COLORS) else { return Ok(None) };
        let name = parameter.strings().first().map_or("", |name| name);
        let dispersion = match GLASSES.iter().find(|glass| glass.0 == name) {
            Some(&(_, (index, abbe))) => Dispersion::from_abbe(index, abbe),
            None => {
                let spectrum = match self.read_color(entity, parameter)? {
                    Color::Rgb(rgb) if rgb.min_element() == rgb.max_element() => return Ok(None),
                    color => color.into_spectrum(),
                };
                // pbrt takes an index of 0, as beyond a spectrum's samples, for 1.
                let index = |wavelength| Some(spectrum.at(wavelength)).filter(|&index| index > 0.0).unwrap_or(1.0);
                Dispersion::from_fn(|wavelength| (index(wavelength) / mean).clamp(FACTORS[0], FACTORS[1]))
            }
        };
        let varies = dispersion.factors().iter().any(|factor| (factor - dispersion.factors()[0]).abs() > LEAST_SPREAD);
        Ok((varies && entity.floats("eta").is_empty()).then_some(dispersion))
    }
}
