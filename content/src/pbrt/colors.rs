//! Turns pbrt's spectra into the RGB values that give the same picture.
//!
//! pbrt-v3 renders in RGB, and converts every spectrum as if it were a light. pbrt-v4 renders spectra: there a
//! light's spectrum is scaled to a luminance of 1, and a surface's is judged by its colour in daylight.

use std::fmt::Display;

use glam::Vec3;

use super::builder::Builder;
use super::entity::Entity;
use super::syntax::{Parameter, ParameterKind};
use super::{Version, parser};
use crate::spectrum::{Ends, Spectrum, chromaticity_to_xyz, tables, xyz_to_rgb};
use crate::{Error, files};

/// A colour is said to be outside sRGB's gamut if a channel is below zero by this share of the largest.
const GAMUT_TOLERANCE: f32 = 0.02;

/// A colour as the file gives it.
pub enum Color {
    Rgb(Vec3),
    Spectrum(Spectrum),
}

impl Color {
    /// The spectrum that pbrt-v4 knows by this name.
    pub fn named(name: &str) -> Option<Self> {
        fn find<'a, T>(table: &'a [(&str, T)], name: &str) -> Option<&'a T> {
            table.iter().find(|entry| entry.0 == name).map(|entry| &entry.1)
        }
        let metal = find(&tables::METALS, name).map(|values| Self::Spectrum(Spectrum::from_table(values)));
        let glass = find(&tables::GLASSES, name).map(|&(eta, _)| Self::Rgb(Vec3::splat(eta)));
        let illuminant =
            find(&tables::ILLUMINANTS, name).map(|&xy| Self::Rgb(xyz_to_rgb(chromaticity_to_xyz(xy.into()))));
        metal.or(glass).or(illuminant)
    }

    /// As a property of a surface or a medium.
    pub fn passive(&self, version: Version) -> Vec3 {
        match self {
            Self::Rgb(rgb) => *rgb,
            Self::Spectrum(spectrum) if version == Version::V3 => xyz_to_rgb(spectrum.xyz()),
            Self::Spectrum(spectrum) => spectrum.reflectance(),
        }
    }

    /// As the colour of a light.
    pub fn emitted(&self, version: Version) -> Vec3 {
        match self {
            Self::Spectrum(spectrum) if version == Version::V4 => {
                xyz_to_rgb(spectrum.xyz() / spectrum.xyz().y.max(f32::MIN_POSITIVE))
            }
            _ => self.passive(Version::V3),
        }
    }

    pub fn into_spectrum(self) -> Spectrum {
        match self {
            Self::Rgb(rgb) => Spectrum::uplifted(rgb),
            Self::Spectrum(spectrum) => spectrum,
        }
    }
}

impl Builder<'_> {
    /// The colour of a surface or a medium.
    pub fn color(&mut self, entity: &Entity, name: &str, default: Vec3) -> Result<Vec3, Error> {
        Ok(self.find_color(entity, name)?.map_or(default, |color| color.passive(self.version)))
    }

    /// The colour of a light, times its `scale`.
    pub fn emitted(&mut self, light: &Entity, name: &str) -> Result<Vec3, Error> {
        let color = self.find_color(light, name)?.map_or(Vec3::ONE, |color| color.emitted(self.version));
        let scale = match self.version {
            Version::V3 => self.color(light, "scale", Vec3::ONE)?,
            Version::V4 => Vec3::splat(light.float("scale", 1.0)),
        };
        light.checked_color(self.white_balance * (color * scale))
    }

    pub fn find_color(&mut self, entity: &Entity, name: &str) -> Result<Option<Color>, Error> {
        entity.find(name, &ParameterKind::COLORS).map(|parameter| self.read_color(entity, parameter)).transpose()
    }

    pub fn read_color(&mut self, entity: &Entity, parameter: &Parameter) -> Result<Color, Error> {
        let numbers = parameter.floats();
        let fault = |cause: &dyn Display| entity.error_in(parameter, cause);
        let color = match (parameter.kind, parameter.strings().first()) {
            (ParameterKind::Rgb, _) => Color::Rgb(entity.inherited.to_srgb * Vec3::from_slice(numbers)),
            (ParameterKind::Xyz, _) => Color::Rgb(xyz_to_rgb(Vec3::from_slice(numbers))),
            (ParameterKind::Blackbody, _) if numbers[0] <= 0.0 => Color::Rgb(Vec3::ZERO),
            (ParameterKind::Blackbody, _) => {
                // pbrt-v3 puts a scale after the temperature.
                let color = Color::Spectrum(Spectrum::blackbody(numbers[0]));
                Color::Rgb(color.emitted(self.version) * numbers.get(1).unwrap_or(&1.0))
            }
            (_, Some(name)) => match self.version.pick(None, Color::named(name)) {
                Some(color) => color,
                None => self.spectrum_file(name, &fault)?,
            },
            (_, None) => Color::Spectrum(self.sampled(numbers, &fault)?),
        };
        let rgb = color.passive(self.version);
        // pbrt-v3 clips a surface's colour too, and a light's shows only in what the film clips.
        let is_clipped = rgb.min_element() < -GAMUT_TOLERANCE * rgb.max_element().max(0.0);
        let is_index = matches!(parameter.name.rsplit('.').next(), Some("eta" | "k"));
        if self.version == Version::V4 && is_clipped && !is_index {
            self.report.warn(fault(&"the colour is outside sRGB's gamut"), "clipped");
        }
        entity.checked_color(rgb).map(|_| color)
    }

    /// The spectrum through pairs of wavelength and value. `fault` gives a cause its place.
    fn sampled(&mut self, numbers: &[f32], fault: &dyn Fn(&dyn Display) -> Error) -> Result<Spectrum, Error> {
        let (pairs, excess) = numbers.as_chunks();
        let unpaired = || fault(&"a spectrum needs pairs of wavelength and value");
        if pairs.is_empty() {
            return Err(unpaired());
        }
        if !excess.is_empty() {
            self.report.tolerate(unpaired(), "the last number is ignored")?;
        }
        Ok(Spectrum::from_samples(pairs.to_vec(), self.version.pick(Ends::Held, Ends::Zero)))
    }

    fn spectrum_file(&mut self, name: &str, fault: &dyn Fn(&dyn Display) -> Error) -> Result<Color, Error> {
        let path = self.folder.resolve(name);
        if !self.spectrum_files.contains_key(&path) {
            let in_file = |cause: &dyn Display| fault(&format_args!("\"{}\": {cause}", path.display()));
            let bytes = match files::read(&path) {
                Ok(bytes) => bytes,
                Err(files::ReadFault::TooLarge(cause)) => return Err(in_file(&cause)),
                Err(cause) => return self.report.tolerate(in_file(&cause), "black").map(|()| Color::Rgb(Vec3::ZERO)),
            };
            let numbers = parser::parse_numbers(&files::text(&bytes), path.display().to_string().into());
            let spectrum = self.sampled(&numbers.map_err(|error| fault(&error))?, &in_file)?;
            self.spectrum_files.insert(path.clone(), spectrum);
        }
        Ok(Color::Spectrum(self.spectrum_files[&path].clone()))
    }
}

impl Entity<'_> {
    /// A computed colour, brought within sRGB's gamut. Finite numbers can still overflow.
    pub fn checked_color(&self, color: Vec3) -> Result<Vec3, Error> {
        if color.is_finite() {
            Ok(color.max(Vec3::ZERO))
        } else {
            Err(self.error("a colour is too large to represent"))
        }
    }
}
