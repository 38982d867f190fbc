//! Builds glTF's materials, and the emission, holes and media that come with them.

use std::sync::Arc;

use glam::Vec3;

use super::schema::{self, Primitive, SpecularGlossiness, TextureUse};
use super::textures::{DocumentImages, NoImage};
use crate::images::Encoding;
use crate::{
    AlphaMode, Anisotropy, Channel, Coordinates, Cutout, Dispersion, Emission, Iridescence, Mapping, Material,
    MaterialKind, Media, ObjectLook, Relief, Sides, Standard, Texture, TextureNode,
};

/// An index so high that the reflectance is the specular colour itself. glTF writes it as 0.
const INFINITE_INDEX: f32 = 1000.0;

/// A thicker film than this, in nanometres, has long since lost its colours.
const THICKEST_FILM: f32 = 1e5;

/// The parts of an image that glTF uses. Alpha is linear in any encoding, so it can share a colour's image.
type Part = (Channel, Encoding);
const COLOR: Part = (Channel::Rgb, Encoding::Srgb);
const ALPHA: Part = (Channel::Alpha, Encoding::Srgb);
const DIRECTION: Part = (Channel::Rgb, Encoding::Linear);
const RED: Part = (Channel::Red, Encoding::Linear);
const GREEN: Part = (Channel::Green, Encoding::Linear);
const BLUE: Part = (Channel::Blue, Encoding::Linear);

/// All that a glTF material decides about an object.
pub struct GltfLook {
    pub parts: ObjectLook,
    pub needs: MeshNeeds,
    pub unsupported: Vec<String>,
    pub warnings: Vec<String>,
}

/// What a primitive gives its material to work with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Supply {
    colors: bool,
    is_surface: bool,
    /// Points and lines with no normals are not lit.
    normals: bool,
    /// Points and lines with no tangents take no normal map.
    tangents: bool,
}

impl Supply {
    pub fn of(primitive: &Primitive) -> Self {
        let (has, is_surface) = (|name: &str| primitive.attributes.contains_key(name), primitive.stroke().is_none());
        let [normals, tangents] = ["NORMAL", "TANGENT"].map(|name| is_surface || has(name));
        Self { colors: has("COLOR_0"), is_surface, normals, tangents }
    }
}

/// What a material asks of a mesh.
#[derive(Clone, Default)]
pub struct MeshNeeds {
    /// The `TEXCOORD` sets that become the mesh's first and second coordinates.
    pub uv_sets: Vec<u32>,
    /// How the normal map is looked up, or else the map of anisotropy, if there is one.
    pub normal_mapping: Option<Mapping>,
}

impl GltfLook {
    /// `uv_sets` are those that the mesh is known to get, in their order.
    pub fn new(
        material: &schema::Material,
        supply: Supply,
        uv_sets: Vec<u32>,
        images: &mut DocumentImages,
    ) -> Result<Self, String> {
        let (needs, (unsupported, warnings)) = (MeshNeeds { uv_sets, normal_mapping: None }, Default::default());
        let mut reader = GltfMaterialReader { material, supply, images, needs, unsupported, warnings };
        let (color, alpha) = reader.base_color()?;
        let (kind, relief, emission) = match material.extensions.unlit {
            Some(_) => (MaterialKind::Unlit { color }, None, None),
            None if !supply.normals => {
                (MaterialKind::Unlit { color: color.plus_emission(reader.emission()?) }, None, None)
            }
            None => {
                let relief = reader.normal_map(&material.normal_texture)?;
                (MaterialKind::Standard(Box::new(reader.standard(color)?)), relief, reader.emission()?)
            }
        };
        let volume = &material.extensions.volume;
        let media = Media::tinting(volume.attenuation_color.into(), volume.attenuation_distance);
        let dispersion = dispersion_of(material, &kind);
        let parts = ObjectLook {
            media: media.filter(|_| matches!(&kind, MaterialKind::Standard(it) if it.solid)),
            material: Arc::new(Material { name: material.name.clone(), relief, dispersion, ..Material::new(kind) }),
            sides: Sides { reversed: false, cull_back: !reader.is_two_sided() },
            emission,
            cutout: reader.cutout(alpha),
        };
        Ok(Self { parts, needs: reader.needs, unsupported: reader.unsupported, warnings: reader.warnings })
    }
}

/// Only solid glass disperses. The extension's number is 20 over the Abbe number.
fn dispersion_of(material: &schema::Material, kind: &MaterialKind) -> Option<Dispersion> {
    const STRONGEST: f32 = 1000.0;
    let (MaterialKind::Standard(standard), strength) = (kind, material.extensions.dispersion.dispersion) else {
        return None;
    };
    let refracts = standard.solid && standard.ior > 1.0 && standard.transmission.constant() != Some(Vec3::ZERO);
    (refracts && strength > 0.0).then(|| Dispersion::from_abbe(standard.ior, 20.0 / strength.min(STRONGEST)))
}

struct GltfMaterialReader<'a> {
    material: &'a schema::Material,
    supply: Supply,
    images: &'a mut DocumentImages,
    needs: MeshNeeds,
    unsupported: Vec<String>,
    warnings: Vec<String>,
}

impl GltfMaterialReader<'_> {
    fn is_two_sided(&self) -> bool {
        self.material.double_sided || !self.supply.is_surface
    }

    fn cutout(&mut self, alpha: Texture) -> Option<Cutout> {
        let cutoff = self.material.alpha_cutoff.min(f32::MAX);
        let (mode, solid_from) = match self.material.alpha_mode.as_ref()?.to_ascii_uppercase().as_str() {
            "OPAQUE" => return None,
            "MASK" => (AlphaMode::Mask(cutoff), cutoff),
            "BLEND" => (AlphaMode::Blend, 1.0),
            other => {
                self.warnings.push(format!("\"{other}\" is not an alpha mode, and is taken as OPAQUE"));
                return None;
            }
        };
        alpha.constant().is_none_or(|alpha| alpha.x < solid_from).then_some(Cutout { alpha, mode, shadow_alpha: None })
    }

    fn coordinates(&mut self, usage: &TextureUse) -> Coordinates {
        let (set, sets) = (usage.extensions.transform.tex_coord.unwrap_or(usage.tex_coord), &mut self.needs.uv_sets);
        if !sets.contains(&set) {
            match sets.len() {
                2 => self.unsupported.push("a third set of texture coordinates (drawn with the first)".into()),
                _ => sets.push(set),
            }
        }
        if sets.get(1) == Some(&set) { Coordinates::SecondUv } else { Coordinates::Uv }
    }

    fn lookup(&mut self, usage: &TextureUse, part: Part) -> Result<Option<crate::ImageTexture>, String> {
        let coordinates = self.coordinates(usage);
        match self.images.lookup(usage, coordinates, part) {
            Ok(lookup) => return Ok(Some(lookup)),
            Err(NoImage::Fault(cause)) => return Err(cause),
            Err(NoImage::Unsupported(feature)) => self.unsupported.push(format!("{feature} (left out)")),
            Err(NoImage::NotYet) => {}
        }
        Ok(None)
    }

    /// A factor, times part of a texture if there is one.
    fn scaled(&mut self, factor: Vec3, usage: &Option<TextureUse>, part: Part) -> Result<Texture, String> {
        let factor = factor.max(Vec3::ZERO);
        let Some(usage) = usage.as_ref().filter(|_| factor != Vec3::ZERO) else { return Ok(factor.into()) };
        Ok(self.lookup(usage, part)?.map_or(factor.into(), |it| Texture::from(TextureNode::Image(it)).times(factor)))
    }

    /// The same for a factor that belongs between 0 and 1.
    fn share(&mut self, factor: Vec3, usage: &Option<TextureUse>, part: Part) -> Result<Texture, String> {
        const ROUNDING: f32 = 1e-3;
        let clamped = factor.clamp(Vec3::ZERO, Vec3::ONE);
        if !clamped.abs_diff_eq(factor, ROUNDING) {
            self.warnings.push("a factor is not between 0 and 1, and is clamped".into());
        }
        self.scaled(clamped, usage, part)
    }

    fn number(&mut self, factor: f32, usage: &Option<TextureUse>, part: Part) -> Result<Texture, String> {
        self.share(Vec3::splat(factor), usage, part)
    }

    /// The colour and the alpha.
    fn base_color(&mut self) -> Result<(Texture, Texture), String> {
        let (pbr, older) = (&self.material.pbr_metallic_roughness, &self.material.extensions.specular_glossiness);
        let (factor, usage) = match older {
            Some(older) => (older.diffuse_factor, &older.diffuse_texture),
            None => (pbr.base_color_factor, &pbr.base_color_texture),
        };
        let color = self.share(Vec3::from_slice(&factor), usage, COLOR)?;
        let alpha = self.number(factor[3], usage, ALPHA)?;
        Ok(match self.supply.colors {
            true => (
                color.times(TextureNode::VertexColor(Channel::Rgb)),
                alpha.times(TextureNode::VertexColor(Channel::Alpha)),
            ),
            false => (color, alpha),
        })
    }

    fn normal_map(&mut self, usage: &Option<TextureUse>) -> Result<Option<Relief>, String> {
        let Some(usage) = usage.as_ref().filter(|_| self.supply.tangents) else { return Ok(None) };
        Ok(self.lookup(usage, DIRECTION)?.map(|lookup| {
            self.needs.normal_mapping.get_or_insert(lookup.mapping);
            Relief::NormalMap { texture: TextureNode::Image(lookup).into(), scale: usage.scale }
        }))
    }

    fn emission(&mut self) -> Result<Option<Emission>, String> {
        let material = self.material;
        let radiance = Vec3::from(material.emissive_factor) * material.extensions.emissive_strength.emissive_strength;
        if !radiance.is_finite() {
            return Err("the emission is too large to represent".into());
        }
        if radiance.max_element() <= 0.0 {
            return Ok(None);
        }
        let texture =
            Some(self.scaled(Vec3::ONE, &material.emissive_texture, COLOR)?).filter(|it| it.constant().is_none());
        Ok(Some(Emission { radiance: radiance.max(Vec3::ZERO), texture, two_sided: self.is_two_sided() }))
    }

    fn standard(&mut self, base_color: Texture) -> Result<Standard, String> {
        let material = self.material;
        let strength = material.occlusion_texture.as_ref().map_or(1.0, |usage| usage.strength.clamp(0.0, 1.0));
        let occlusion = self.number(1.0, &material.occlusion_texture, RED)?;
        let occlusion = if strength == 1.0 { occlusion } else { Texture::from(1.0).mixed(occlusion, strength.into()) };
        let schema::MaterialExtensions { ior, specular, transmission, volume, clearcoat, sheen, .. } =
            &material.extensions;
        if let Some(older) = &material.extensions.specular_glossiness {
            return Ok(Standard { base_color, occlusion, ..self.specular_glossiness(older)? });
        }
        let (pbr, behind) = (&material.pbr_metallic_roughness, &material.extensions.diffuse_transmission);
        let is_translucent = behind.diffuse_transmission_factor > 0.0;
        if is_translucent && volume.thickness_factor > 0.0 && volume.attenuation_color != [1.0; 3] {
            self.unsupported.push("a coloured volume behind diffuse transmission (clear)".into());
        }
        let behind_color = if is_translucent { behind.diffuse_transmission_color_factor.into() } else { Vec3::ZERO };
        let behind_color = self.share(behind_color, &behind.diffuse_transmission_color_texture, COLOR)?;
        Ok(Standard {
            base_color,
            metallic: self.number(pbr.metallic_factor, &pbr.metallic_roughness_texture, BLUE)?,
            roughness: self.number(pbr.roughness_factor, &pbr.metallic_roughness_texture, GREEN)?,
            occlusion,
            ior: if ior.ior == 0.0 { INFINITE_INDEX } else { ior.ior.clamp(1.0, INFINITE_INDEX) },
            specular: self.number(specular.specular_factor, &specular.specular_texture, ALPHA)?,
            specular_color: self.scaled(
                specular.specular_color_factor.into(),
                &specular.specular_color_texture,
                COLOR,
            )?,
            transmission: self.number(transmission.transmission_factor, &transmission.transmission_texture, RED)?,
            solid: volume.thickness_factor > 0.0 && transmission.transmission_factor > 0.0,
            clearcoat: self.number(clearcoat.clearcoat_factor, &clearcoat.clearcoat_texture, RED)?,
            clearcoat_roughness: self.number(
                clearcoat.clearcoat_roughness_factor,
                &clearcoat.clearcoat_roughness_texture,
                GREEN,
            )?,
            clearcoat_relief: self.normal_map(&clearcoat.clearcoat_normal_texture)?,
            sheen_color: self.share(sheen.sheen_color_factor.into(), &sheen.sheen_color_texture, COLOR)?,
            sheen_roughness: self.number(sheen.sheen_roughness_factor, &sheen.sheen_roughness_texture, ALPHA)?,
            diffuse_transmission: self.number(
                behind.diffuse_transmission_factor,
                &behind.diffuse_transmission_texture,
                ALPHA,
            )?,
            diffuse_transmission_color: if is_translucent { behind_color } else { 1.0.into() },
            anisotropy: self.anisotropy(&material.extensions.anisotropy)?,
            iridescence: self.iridescence(&material.extensions.iridescence)?,
        })
    }

    fn anisotropy(&mut self, layer: &schema::AnisotropyLayer) -> Result<Option<Anisotropy>, String> {
        if layer.anisotropy_strength <= 0.0 {
            return Ok(None);
        }
        let mut texture = Anisotropy::ALONG_TANGENT.into();
        if let Some(usage) = &layer.anisotropy_texture
            && let Some(lookup) = self.lookup(usage, DIRECTION)?
        {
            self.needs.normal_mapping.get_or_insert(lookup.mapping);
            texture = TextureNode::Image(lookup).into();
        }
        let rotation = layer.anisotropy_rotation.clamp(f32::MIN, f32::MAX);
        Ok(Some(Anisotropy { strength: layer.anisotropy_strength.min(1.0), rotation, texture }))
    }

    fn iridescence(&mut self, film: &schema::IridescenceLayer) -> Result<Option<Iridescence>, String> {
        if film.iridescence_factor <= 0.0 {
            return Ok(None);
        }
        let [thinnest, thickest] = [film.iridescence_thickness_minimum, film.iridescence_thickness_maximum]
            .map(|nanometres| Texture::from(nanometres.clamp(0.0, THICKEST_FILM)));
        Ok(Some(Iridescence {
            amount: self.number(film.iridescence_factor, &film.iridescence_texture, RED)?,
            ior: film.iridescence_ior.clamp(1.0, INFINITE_INDEX),
            thickness: thinnest.mixed(thickest, self.number(1.0, &film.iridescence_thickness_texture, GREEN)?),
        }))
    }

    /// The older model is a dielectric whose reflectance is given outright.
    fn specular_glossiness(&mut self, older: &SpecularGlossiness) -> Result<Standard, String> {
        let glossiness = self.number(older.glossiness_factor, &older.specular_glossiness_texture, ALPHA)?;
        Ok(Standard {
            roughness: Texture::from(1.0).mixed(0.0.into(), glossiness),
            ior: INFINITE_INDEX,
            specular_color: self.share(older.specular_factor.into(), &older.specular_glossiness_texture, COLOR)?,
            ..Standard::default()
        })
    }
}
