//! Builds pbrt's participating media.

use std::sync::Arc;

use glam::Vec3;

use super::Version;
use super::builder::Builder;
use super::description::Reference;
use super::entity::Entity;
use super::names::Namespace;
use super::report::nearest;
use crate::spectrum::tables::MEDIA;
use crate::{Density, Error, Media, Medium};

impl Builder<'_> {
    /// The media on the two sides of a `MediumInterface`, whose names are looked up by the directive at `order`.
    pub fn media(&mut self, interface: Option<Reference>, order: usize) -> Result<Media, Error> {
        let Some(interface) = interface else { return Ok(Media::default()) };
        let mut medium = |side: usize| match &*interface.0.names[side] {
            "" => Ok(Medium::default()),
            name => match self.resolve(Namespace::Medium, name, Reference(interface.0, order), "left empty")? {
                Some(index) => self.once(index, |builder| &mut builder.media, Self::build_medium),
                None => Ok(Medium::default()),
            },
        };
        Ok(Media { inside: medium(0)?, outside: medium(1)? })
    }

    fn build_medium(&mut self, entity: &Entity) -> Result<Medium, Error> {
        let kind = entity.required_string("type")?;
        if !self.renders_media() {
            let cause = format!("the integrator \"{}\" sees no media", self.integrator_type());
            self.report.warn(entity.error(cause), "left empty; \"volpath\" sees them");
            return Ok(Medium::default());
        }
        let Some(field) = self.medium_field(entity, kind)? else { return Ok(Medium::default()) };
        let (sigma_s, sigma_a) = if kind == "rgbgrid" { (Vec3::ONE, Vec3::ONE) } else { self.coefficients(entity)? };
        // pbrt's cloud takes no scale.
        let scale = if kind == "cloud" { 1.0 } else { entity.float("scale", 1.0) };
        let (sigma_a, sigma_s) = (entity.checked_color(sigma_a * scale)?, entity.checked_color(sigma_s * scale)?);
        let sigma_t = entity.checked_color(sigma_a + sigma_s)?;
        if kind == "heterogeneous" && sigma_t.min_element() < sigma_t.max_element() * (1.0 - f32::EPSILON) {
            let fault = entity.error("pbrt-v3 needs \"sigma_a\" and \"sigma_s\" of a grid to add up to grey");
            self.report.warn(fault, "each channel keeps its own");
        }
        let glows = field.radiance != Vec3::ZERO;
        let field = (glows || !matches!(field.density, Density::Even)).then(|| Arc::new(field));
        Ok(Medium { sigma_a, sigma_s, g: entity.float("g", 0.0).clamp(-0.99, 0.99), field })
    }

    /// Scattering and absorption, before any scale.
    fn coefficients(&mut self, entity: &Entity) -> Result<(Vec3, Vec3), Error> {
        let name = entity.string("preset").filter(|name| !name.is_empty());
        let named = name.and_then(preset);
        if let Some(name) = name.filter(|_| named.is_none()) {
            self.report.warn(entity.error(unknown_preset(name)), "ignored");
        }
        let (sigma_s, sigma_a) =
            named.or(self.version.pick(preset("Wholemilk"), None)).unwrap_or((Vec3::ONE, Vec3::ONE));
        // In pbrt-v4 a preset wins over the coefficients.
        if self.version == Version::V4 && named.is_some() {
            return Ok((sigma_s, sigma_a));
        }
        Ok((self.color(entity, "sigma_s", sigma_s)?, self.color(entity, "sigma_a", sigma_a)?))
    }
}

/// The scattering and the absorption of a measured medium.
pub fn preset(name: &str) -> Option<(Vec3, Vec3)> {
    MEDIA.iter().find(|medium| medium.0 == name).map(|medium| (medium.1.into(), medium.2.into()))
}

pub fn unknown_preset(name: &str) -> String {
    format!("no preset is named \"{name}\"{}", nearest(name, MEDIA.iter().map(|medium| medium.0)))
}
