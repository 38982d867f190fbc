//! Builds pbrt's participating media.

use glam::Vec3;

use super::Version;
use super::builder::Builder;
use super::description::Reference;
use super::entity::Entity;
use super::names::Namespace;
use super::report::nearest;
use crate::spectrum::tables::MEDIA;
use crate::{Error, Media, Medium};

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
        if kind != "homogeneous" {
            self.unsupported(entity, format!("the medium \"{kind}\" (left empty)"));
            return Ok(Medium::default());
        }
        if self.color(entity, "Le", Vec3::ZERO)? != Vec3::ZERO {
            self.unsupported(entity, "a medium that emits light (left dark)");
        }
        let measured = |name: &str| MEDIA.iter().find(|it| it.0 == name).map(|it| (Vec3::from(it.1), Vec3::from(it.2)));
        let preset = entity.string("preset").and_then(measured);
        if let Some(name) = entity.string("preset").filter(|name| !name.is_empty() && preset.is_none()) {
            let hint = nearest(name, MEDIA.iter().map(|medium| medium.0));
            self.report.warn(entity.error(format!("no preset is named \"{name}\"{hint}")), "ignored");
        }
        let (mut sigma_s, mut sigma_a) =
            preset.or(self.version.pick(measured("Wholemilk"), None)).unwrap_or((Vec3::ONE, Vec3::ONE));
        // In pbrt-v4 a preset wins over the coefficients.
        if self.version == Version::V3 || preset.is_none() {
            (sigma_s, sigma_a) = (self.color(entity, "sigma_s", sigma_s)?, self.color(entity, "sigma_a", sigma_a)?);
        }
        let scaled = |sigma: Vec3| entity.checked_color(sigma * entity.float("scale", 1.0));
        let (sigma_a, sigma_s) = (scaled(sigma_a)?, scaled(sigma_s)?);
        if sigma_s != Vec3::ZERO {
            self.report.diagnostics.add_for_hybrid(entity.location(), "a medium that scatters light (it only absorbs)");
        }
        Ok(Medium { sigma_a, sigma_s, g: entity.float("g", 0.0).clamp(-0.99, 0.99) })
    }
}
