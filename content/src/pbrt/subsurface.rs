//! Reads what fills pbrt's `subsurface` and `kdsubsurface` materials.

use std::sync::Arc;

use glam::Vec3;

use super::Version;
use super::builder::Builder;
use super::entity::Entity;
use super::media::{preset, unknown_preset};
use super::textures::Holds;
use crate::spectrum::Spectrum;
use crate::{Dispersion, Error, Filling, FillingSpectra, Texture};

/// What a material that says nothing is filled with.
const USUAL_PRESET: &str = "Wholemilk";

impl Builder<'_> {
    /// The filling, and its asymmetry.
    pub fn filling(&mut self, entity: &Entity, kind: &str) -> Result<(Filling, f32), Error> {
        let (scale, g) = (entity.float("scale", 1.0), entity.float("g", 0.0).clamp(-0.99, 0.99));
        let name = entity.string("name").filter(|name| !name.is_empty());
        let named = name.and_then(preset);
        if let Some(name) = name.filter(|_| named.is_none()) {
            self.report.tolerate(entity.error(unknown_preset(name)), "ignored")?;
        }
        let mut find = |name| self.find_texture(entity, name, Holds::Spectrum);
        let mut given = [find("sigma_s")?, find("sigma_a")?];
        let (albedo, free_path) = (find("Kd")?.or(find("reflectance")?), find("mfp")?.unwrap_or(1.0.into()));
        if self.version == Version::V4 {
            // There a preset wins over the coefficients.
            given = given.map(|texture| texture.filter(|_| named.is_none()));
            if given[0].is_some() != given[1].is_some() {
                return Err(entity.error("\"sigma_a\" and \"sigma_s\" must be given together"));
            }
        }
        let is_by_look =
            self.version.pick(kind == "kdsubsurface", albedo.is_some() && named.is_none() && given[0].is_none());
        if is_by_look {
            let free_path = scaled(entity, free_path, scale)?;
            return Ok((Filling::Look { albedo: albedo.unwrap_or(0.5.into()), free_path }, g));
        }
        let ([sigma_s, sigma_a], usual) = (given, named.or(preset(USUAL_PRESET)).unwrap_or_default());
        let sigma_s = scaled(entity, sigma_s.unwrap_or(usual.0.into()), scale)?;
        let sigma_a = scaled(entity, sigma_a.unwrap_or(usual.1.into()), scale)?;
        // The presets' scattering has been reduced to that of an even phase function.
        Ok((Filling::Coefficients { sigma_a, sigma_s }, if named.is_some() { 0.0 } else { g }))
    }
}

/// The spectra that pbrt-v4 makes of a filling's colours, unless they are textured or grey.
pub fn spectra(filling: &Filling) -> Option<Arc<FillingSpectra>> {
    let [first, second] = filling.textures().map(Texture::constant);
    let colors = [first?, second?];
    if colors.iter().all(|color| color.min_element() == color.max_element()) {
        return None;
    }
    let spectra = colors.map(|color| Spectrum::uplifted(color.max(Vec3::ZERO)));
    let values = Dispersion::bands().iter().map(|band| spectra.each_ref().map(|it| it.at(band.wavelength))).collect();
    Some(Arc::new(FillingSpectra { colors, values }))
}

fn scaled(entity: &Entity, texture: Texture, scale: f32) -> Result<Texture, Error> {
    let texture = texture.times(scale);
    entity.checked_color(texture.constant().unwrap_or(Vec3::ZERO)).map(|_| texture)
}
