//! Builds pbrt's materials.

use std::sync::Arc;

use glam::Vec3;

use super::builder::Builder;
use super::colors::Color;
use super::entity::Entity;
use super::names::Namespace;
use super::syntax::{Keyword, ParameterKind};
use super::textures::{Holds, surface_image};
use super::{Version, subsurface};
use crate::spectrum::fit_metal;
use crate::{
    Coating, Error, FourierTable, Material, MaterialKind, MeasuredBrdf, Metal, Relief, Remap, Roughness, Standard,
    Texture, Wrap, files, fourier, luminance, measured,
};

/// Indices of refraction for red, green and blue that are closer than this count as one.
const LEAST_DISPERSION: f32 = 1e-3;

impl<'a> Builder<'a> {
    pub fn material(&mut self, index: usize) -> Result<Arc<Material>, Error> {
        self.once(
            index,
            |builder| &mut builder.materials,
            |builder, entity| builder.build_material(entity, entity.kind()),
        )
    }

    pub fn build_material(&mut self, entity: &Entity, kind: &str) -> Result<Arc<Material>, Error> {
        if entity.directive.keyword == Keyword::MakeNamedMaterial && self.version == Version::V4 {
            entity.required_string("type")?;
        }
        if self.version == Version::V4 && matches!(kind, "" | "none") {
            self.report.warn(entity.error(format!("the material \"{kind}\" is deprecated")), "read as \"interface\"");
        }
        let mut reader = PbrtMaterialReader { builder: self, entity };
        // A mix leaves the relief to its parts.
        let (kind, relief) = (reader.kind(kind)?, if kind == "mix" { None } else { reader.relief()? });
        let dispersion = match &kind {
            MaterialKind::Dielectric { eta, .. } if self.version == Version::V4 => {
                self.dispersion(entity, eta.average().x)?
            }
            MaterialKind::ThinDielectric { eta } => self.dispersion(entity, *eta)?,
            _ => None,
        };
        Ok(Arc::new(Material {
            name: entity.directive.names[0].to_string(),
            kind,
            relief,
            dispersion,
            convention: self.version.convention(),
        }))
    }
}

/// Reads the parameters of one material.
struct PbrtMaterialReader<'a, 'b> {
    builder: &'b mut Builder<'a>,
    entity: &'b Entity<'b>,
}

impl PbrtMaterialReader<'_, '_> {
    fn kind(&mut self, kind: &str) -> Result<MaterialKind, Error> {
        use MaterialKind::*;
        Ok(match kind {
            "matte" => Diffuse { reflectance: self.color("Kd", 0.5)?, sigma: self.number("sigma", 0.0)? },
            "mirror" => Mirror { reflectance: self.color("Kr", 0.9)? },
            "plastic" => {
                Plastic { kd: self.color("Kd", 0.25)?, ks: self.color("Ks", 0.25)?, roughness: self.isotropic()? }
            }
            "substrate" => {
                Substrate { kd: self.color("Kd", 0.5)?, ks: self.color("Ks", 0.5)?, roughness: self.by_axis(0.1)? }
            }
            "metal" => Conductor { metal: self.complex_index("", 1.0)?, roughness: self.roughness("", 0.01)? },
            "glass" => self.glass()?,
            "uber" => self.uber()?,
            "translucent" => Translucent {
                kd: self.color("Kd", 0.25)?,
                ks: self.color("Ks", 0.25)?,
                reflect: self.color("reflect", 0.5)?,
                transmit: self.color("transmit", 0.5)?,
                roughness: self.isotropic()?,
            },
            "fourier" => self.fourier()?.map_or(Diffuse { reflectance: 0.0.into(), sigma: 0.0.into() }, Fourier),
            "disney" if self.builder.version == Version::V3 => Disney(Box::new(self.disney()?)),
            "measured" if self.builder.version == Version::V4 => Measured(self.measured()?),
            "hair" => Hair(Box::new(self.hair()?)),
            "subsurface" | "kdsubsurface" => Subsurface(Box::new(self.subsurface(kind)?)),
            "diffuse" => Diffuse { reflectance: self.color("reflectance", 0.5)?, sigma: 0.0.into() },
            "diffusetransmission" => DiffuseTransmission {
                reflectance: self.color("reflectance", 0.25)?.times(self.entity.float("scale", 1.0)),
                transmittance: self.color("transmittance", 0.25)?.times(self.entity.float("scale", 1.0)),
            },
            "conductor" => Conductor { metal: self.metal("", 1.0)?, roughness: self.roughness("", 0.0)? },
            "dielectric" => Dielectric {
                reflectance: 1.0.into(),
                transmittance: 1.0.into(),
                eta: self.real_index("eta")?.into(),
                roughness: self.roughness("", 0.0)?,
            },
            "thindielectric" => ThinDielectric { eta: self.real_index("eta")? },
            "coateddiffuse" => {
                CoatedDiffuse { reflectance: self.color("reflectance", 0.5)?, coating: self.coating("")? }
            }
            "coatedconductor" => {
                let coating = self.coating("interface.")?;
                let (metal, roughness) = (self.metal("conductor.", coating.eta)?, self.roughness("conductor.", 0.0)?);
                CoatedConductor { metal, roughness, coating }
            }
            "mix" => self.mix()?,
            "" | "none" | "interface" => Interface,
            _ => self.stand_in(kind)?,
        })
    }

    fn color(&mut self, name: &str, default: f32) -> Result<Texture, Error> {
        self.builder.texture(self.entity, name, Holds::Spectrum, default)
    }

    fn number(&mut self, name: &str, default: f32) -> Result<Texture, Error> {
        self.builder.texture(self.entity, name, Holds::Float, default)
    }

    /// The first of these parameters that is given.
    fn first(&mut self, names: &[&str], holds: Holds, default: f32) -> Result<Texture, Error> {
        let mut found = names.iter().filter_map(|name| self.builder.find_texture(self.entity, name, holds).transpose());
        found.next().unwrap_or(Ok(default.into()))
    }

    fn relief(&mut self) -> Result<Option<Relief>, Error> {
        if let Some(image) = self.builder.image(self.entity, "no normal map")? {
            return Ok(Some(Relief::NormalMap { texture: surface_image(image, Wrap::Repeat), scale: 1.0 }));
        }
        let heights = self.first(&["displacement", "bumpmap"], Holds::Float, 0.0)?;
        Ok(heights.constant().is_none().then_some(Relief::Bump(heights)))
    }

    fn remapped(&self, u: Texture, v: Texture) -> Roughness {
        let usual = self.builder.version.pick(Remap::PbrtV3, Remap::SquareRoot);
        Roughness { u, v, remap: if self.entity.bool("remaproughness", true) { usual } else { Remap::None } }
    }

    /// For materials that take only `roughness`.
    fn isotropic(&mut self) -> Result<Roughness, Error> {
        let roughness = self.number("roughness", 0.1)?;
        Ok(self.remapped(roughness.clone(), roughness))
    }

    /// For materials that take only `uroughness` and `vroughness`.
    fn by_axis(&mut self, default: f32) -> Result<Roughness, Error> {
        let (u, v) = (self.number("uroughness", default)?, self.number("vroughness", default)?);
        Ok(self.remapped(u, v))
    }

    /// For materials that take all three.
    fn roughness(&mut self, prefix: &str, default: f32) -> Result<Roughness, Error> {
        let [u, v] = ["u", "v"].map(|axis| {
            self.first(&[&format!("{prefix}{axis}roughness"), &format!("{prefix}roughness")], Holds::Float, default)
        });
        Ok(self.remapped(u?, v?))
    }

    fn glass(&mut self) -> Result<MaterialKind, Error> {
        let roughness = self.by_axis(0.0)?;
        let (reflectance, transmittance) = (self.color("Kr", 1.0)?, self.color("Kt", 1.0)?);
        Ok(MaterialKind::Dielectric { reflectance, transmittance, eta: self.textured_index()?, roughness })
    }

    fn uber(&mut self) -> Result<MaterialKind, Error> {
        let u = self.first(&["uroughness", "roughness"], Holds::Float, 0.1)?;
        let v = self.first(&["vroughness", "uroughness", "roughness"], Holds::Float, 0.1)?;
        Ok(MaterialKind::Uber {
            kd: self.color("Kd", 0.25)?,
            ks: self.color("Ks", 0.25)?,
            kr: self.color("Kr", 0.0)?,
            kt: self.color("Kt", 0.0)?,
            opacity: self.color("opacity", 1.0)?,
            eta: self.textured_index()?,
            roughness: self.remapped(u, v),
        })
    }

    /// Replaces `value` with the parameter, if that is given.
    fn read_into(&mut self, value: &mut Texture, name: &str, holds: Holds) -> Result<bool, Error> {
        Ok(self.builder.find_texture(self.entity, name, holds)?.map(|texture| *value = texture).is_some())
    }

    fn disney(&mut self) -> Result<crate::Disney, Error> {
        let mut disney = crate::Disney { thin: self.entity.bool("thin", false), ..Default::default() };
        self.read_into(&mut disney.color, "color", Holds::Spectrum)?;
        for (value, name) in [
            (&mut disney.metallic, "metallic"),
            (&mut disney.eta, "eta"),
            (&mut disney.roughness, "roughness"),
            (&mut disney.specular_tint, "speculartint"),
            (&mut disney.anisotropic, "anisotropic"),
            (&mut disney.sheen, "sheen"),
            (&mut disney.sheen_tint, "sheentint"),
            (&mut disney.clearcoat, "clearcoat"),
            (&mut disney.clearcoat_gloss, "clearcoatgloss"),
            (&mut disney.transmission, "spectrans"),
            (&mut disney.flatness, "flatness"),
            (&mut disney.diffuse_transmission, "difftrans"),
        ] {
            self.read_into(value, name, Holds::Float)?;
        }
        if !disney.thin && self.color("scatterdistance", 0.0)?.constant() != Some(Vec3::ZERO) {
            self.builder.unsupported(self.entity, "subsurface scattering in \"disney\" (drawn as diffuse)");
        }
        Ok(disney)
    }

    /// Only the first way of giving the colour counts, and with none the hair is brown.
    fn hair(&mut self) -> Result<crate::Hair, Error> {
        const BROWN: f32 = 1.3;
        let mut hair = crate::Hair::default();
        let has_color = self.read_into(&mut hair.absorption, "sigma_a", Holds::Spectrum)?
            || self.read_into(&mut hair.color, "reflectance", Holds::Spectrum)?
            || self.read_into(&mut hair.color, "color", Holds::Spectrum)?;
        if !has_color {
            let is_red = self.read_into(&mut hair.pheomelanin, "pheomelanin", Holds::Float)?;
            hair.eumelanin = self.number("eumelanin", if is_red { 0.0 } else { BROWN })?;
        }
        self.read_into(&mut hair.eta, "eta", Holds::Float)?;
        self.read_into(&mut hair.roughness_along, "beta_m", Holds::Float)?;
        self.read_into(&mut hair.roughness_around, "beta_n", Holds::Float)?;
        self.read_into(&mut hair.tilt, "alpha", Holds::Float)?;
        Ok(hair)
    }

    fn subsurface(&mut self, kind: &str) -> Result<crate::Subsurface, Error> {
        let (filling, g) = self.builder.filling(self.entity, kind)?;
        Ok(crate::Subsurface {
            spectra: subsurface::spectra(&filling).filter(|_| self.builder.version == Version::V4),
            filling,
            g,
            eta: self.checked_index(self.entity.float("eta", 1.33))?,
            roughness: self.roughness("", 0.0)?,
            reflectance: self.color("Kr", 1.0)?,
            transmittance: self.color("Kt", 1.0)?,
        })
    }

    fn coating(&mut self, prefix: &str) -> Result<Coating, Error> {
        self.warn_of_dispersion(&format!("{prefix}eta"))?;
        Ok(Coating {
            roughness: self.roughness(prefix, 0.0)?,
            eta: self.real_index(&format!("{prefix}eta"))?,
            thickness: self.number("thickness", 0.01)?,
            albedo: self.color("albedo", 0.0)?,
            g: self.number("g", 0.0)?,
            max_depth: self.entity.integer("maxdepth", 10).clamp(0, 1000).cast_unsigned(),
        })
    }

    fn textured_index(&mut self) -> Result<Texture, Error> {
        let eta = self.first(&["eta", "index"], Holds::Float, 1.5)?;
        eta.constant().map_or(Ok(eta), |eta| self.checked_index(eta.x).map(Texture::from))
    }

    /// A coat has one index for all wavelengths.
    fn warn_of_dispersion(&mut self, name: &str) -> Result<(), Error> {
        let color = self.builder.color(self.entity, name, Vec3::splat(1.5))?;
        let is_named = self.entity.find(name, &[ParameterKind::Spectrum]).is_some_and(|it| !it.strings().is_empty());
        if is_named || color.max_element() - color.min_element() > LEAST_DISPERSION {
            let fault = self.entity.error(format!("\"{name}\" varies with wavelength"));
            self.builder.report.warn(fault, "its mean is used, so there is no dispersion");
        }
        Ok(())
    }

    /// An index that varies with wavelength gives its mean.
    fn real_index(&mut self, name: &str) -> Result<f32, Error> {
        let mean = luminance(self.builder.color(self.entity, name, Vec3::splat(1.5))?);
        self.checked_index(self.entity.float(name, (mean * 1e5).round() / 1e5))
    }

    /// pbrt-v4 takes an index of 0 as 1.
    fn checked_index(&self, eta: f32) -> Result<f32, Error> {
        match eta {
            0.0 => Ok(1.0),
            0.0..=f32::MAX => Ok(eta),
            _ => Err(self.entity.error(format!("an index of refraction must be above 0, not {eta}"))),
        }
    }

    fn metal(&mut self, prefix: &str, outside: f32) -> Result<Metal, Error> {
        match self.builder.find_texture(self.entity, "reflectance", Holds::Spectrum)? {
            Some(reflectance) => Ok(Metal::Reflectance(reflectance)),
            None => self.complex_index(prefix, outside),
        }
    }

    /// The metal's index, which is copper's by default. `outside` is the index of what covers it.
    fn complex_index(&mut self, prefix: &str, outside: f32) -> Result<Metal, Error> {
        let version = self.builder.version;
        let [eta, k] = ["eta", "k"].map(|part| {
            let name = format!("{prefix}{part}");
            let copper = || Color::named(&format!("metal-Cu-{part}"));
            let color = self.builder.find_color(self.entity, &name)?.or_else(copper).unwrap_or(Color::Rgb(Vec3::ONE));
            let texture = self.builder.find_texture(self.entity, &name, Holds::Spectrum)?;
            Ok((texture.unwrap_or_else(|| color.passive(version).into()), color))
        });
        let ((eta, eta_color), (k, k_color)): ((Texture, Color), (Texture, Color)) = (eta?, k?);
        let is_plain = |part| self.entity.find(&format!("{prefix}{part}"), &[ParameterKind::Texture]).is_none();
        if version == Version::V4 && is_plain("eta") && is_plain("k") {
            let (eta, k) = fit_metal(&eta_color.into_spectrum(), &k_color.into_spectrum(), outside);
            let (eta, k) = (self.entity.checked_color(eta)?, self.entity.checked_color(k)?);
            return Ok(Metal::Ior { eta: eta.into(), k: k.into() });
        }
        Ok(Metal::Ior { eta, k })
    }

    /// In pbrt-v3 `amount` is the share of the first material, and in pbrt-v4 of the second.
    fn mix(&mut self) -> Result<MaterialKind, Error> {
        let entity = self.entity;
        let (names, amount) =
            match entity.find("materials", &[ParameterKind::String]).map(|parameter| parameter.strings()) {
                Some([first, second]) => ([&**first, &**second], self.number("amount", 0.5)?),
                None if self.builder.version == Version::V3 => {
                    let names =
                        ["namedmaterial2", "namedmaterial1"].map(|name| entity.string(name).unwrap_or_default());
                    (names, self.color("amount", 0.5)?)
                }
                _ => return Err(entity.error("\"mix\" needs two names in \"string materials\"")),
            };
        let [first, second] = names.map(|name| {
            match self.builder.resolve(Namespace::Material, name, entity.reference(), "drawn as \"matte\"")? {
                Some(index) => self.builder.material(index),
                None => Ok(self.builder.default_material.clone()),
            }
        });
        Ok(MaterialKind::Mix { first: first?, second: second?, amount })
    }

    /// The table of a `fourier` material. pbrt-v3 does without one that it cannot read.
    fn fourier(&mut self) -> Result<Option<Arc<FourierTable>>, Error> {
        let path = self.builder.folder.resolve(self.entity.string("bsdffile").unwrap_or_default());
        if let Some(table) = self.builder.fourier_files.get(&path) {
            return Ok(Some(table.clone()));
        }
        let fault = |cause| self.entity.error(format!("\"{}\": {cause}", path.display()));
        let parsed = match files::read(&path) {
            Ok(bytes) => fourier::parse(&bytes).map(|table| (table, bytes.len())),
            Err(files::ReadFault::Unreadable(cause)) => Err(cause),
            Err(files::ReadFault::TooLarge(cause)) => return Err(fault(cause)),
        };
        let (table, bytes) = match parsed {
            Ok((table, bytes)) => (Arc::new(table), bytes),
            Err(cause) => return self.builder.report.tolerate(fault(cause), "drawn black").map(|()| None),
        };
        self.builder.folder.budget.charge_array::<u8>(bytes).map_err(fault)?;
        self.builder.fourier_files.insert(path, table.clone());
        Ok(Some(table))
    }

    fn measured(&mut self) -> Result<Arc<MeasuredBrdf>, Error> {
        let path = self.builder.folder.resolve(self.entity.required_string("filename")?);
        if !self.builder.measured_files.contains_key(&path) {
            let bytes = files::read(&path).map_err(|cause| cause.to_string());
            let brdf = bytes.and_then(|bytes| measured::parse(&bytes, &self.builder.folder.budget));
            let brdf = brdf.map_err(|cause| self.entity.error(format!("\"{}\": {cause}", path.display())))?;
            self.builder.measured_files.insert(path.clone(), Arc::new(brdf));
        }
        Ok(self.builder.measured_files[&path].clone())
    }

    fn stand_in(&mut self, kind: &str) -> Result<MaterialKind, Error> {
        self.builder.unsupported(self.entity, format!("the material \"{kind}\" (drawn as a plain surface)"));
        Ok(MaterialKind::Standard(Box::new(Standard {
            base_color: self.first(&["color", "reflectance", "Kd"], Holds::Spectrum, 0.5)?,
            roughness: self.number("roughness", 0.5)?,
            ..Standard::default()
        })))
    }
}
