//! Packs what shades an entity: its material, and the emission, cut-out and media that few have.

use std::sync::Arc;

use glam::Vec3;
use lucerna_content::{self as content, AlphaMode, Convention, Cutout, Emission, Media, Medium, Sides, Texture};

use super::PackedBuffer;
use crate::Material;
use crate::layout::*;
use crate::materials::Materials;
use crate::media::MediumFields;
use crate::pool::Pool;

/// The components that decide how an entity is shaded.
pub(super) type ShadingQuery = (
    Option<&'static Material>,
    Option<&'static Sides>,
    Option<&'static Emission>,
    Option<&'static Cutout>,
    Option<&'static Media>,
);

/// The parts of an [`Instance`] that say how it looks.
pub(super) struct InstanceShading {
    pub material: u32,
    pub extras: u32,
    pub flags: u32,
    /// The mean radiance, if it emits.
    pub radiance: Option<Vec3>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TextureKey {
    Constant([u32; 3]),
    Address(usize),
}

/// The materials, textures and extras in use.
pub(super) struct ShadingData {
    pub materials: Materials,
    pub extras: PackedBuffer<InstanceOptics>,
    pub fields: MediumFields,
    pub scattering_count: u32,
    pub emission_texture_count: u32,
    /// With each texture, its mean once that is known.
    texture_pool: Pool<TextureKey, (Texture, std::sync::OnceLock<Vec3>)>,
    grey: Arc<content::Material>,
}

impl ShadingData {
    pub fn new() -> Self {
        Self {
            materials: Materials::default(),
            extras: PackedBuffer::new("extras"),
            fields: MediumFields::new(),
            scattering_count: 0,
            emission_texture_count: 0,
            texture_pool: Pool::default(),
            grey: Arc::new(content::Material::diffuse(Vec3::splat(0.5))),
        }
    }

    /// The shading, if it needs no extras and its material is on the GPU already. It adds no user.
    pub fn find(&self, components: <ShadingQuery as hecs::Query>::Item<'_>) -> Option<InstanceShading> {
        let (material, sides, None, None, None) = components else { return None };
        let source = material.map_or(&self.grey, |material| &material.0);
        let (material, material_flags) = self.materials.find(source)?;
        let flags = material_flags | flags_of(sides.copied().unwrap_or_default(), None, None, None);
        (flags & INSTANCE_VOLUME == 0).then_some(InstanceShading { material, extras: NONE, flags, radiance: None })
    }

    /// Packs the shading in place of what `old` has, and keeps its slot of extras.
    pub fn replace(
        &mut self,
        old: Option<&Instance>,
        components: <ShadingQuery as hecs::Query>::Item<'_>,
    ) -> InstanceShading {
        let (material, sides, emission, cutout, media) = components;
        let source = material.map_or(&self.grey, |material| &material.0);
        let material = self.materials.add(source);
        let emission = emission.filter(|emission| emission.radiance.max_element() > 0.0);
        let boundary = self.materials.boundary(material);
        // A surface that names the medium outside it does not take that from the volumes around it.
        let is_volume = match media {
            Some(media) => source.convention == Convention::Gltf && media.outside == Medium::default(),
            None => boundary.flags & INSTANCE_VOLUME != 0,
        };
        let mut flags =
            boundary.flags & !INSTANCE_VOLUME | flags_of(sides.copied().unwrap_or_default(), emission, cutout, media);
        if is_volume {
            // A ray must meet the back of a volume to leave it.
            flags = flags & !INSTANCE_CULL_BACK | INSTANCE_VOLUME | INSTANCE_MEDIA;
        }
        let mut shading = InstanceShading { material, extras: NONE, flags, radiance: None };
        let old_extras = old.map_or(NONE, |old| old.extras);
        if let Some(old) = old {
            self.release_shared(old);
        }
        if flags & (INSTANCE_EMISSIVE | INSTANCE_CUTOUT | INSTANCE_MEDIA) != 0 {
            let mut extras;
            (extras, shading.radiance) = self.pack_extras(emission, cutout, media.unwrap_or(&Media::default()));
            (extras.inside.index, extras.tint) = (boundary.index, boundary.tint);
            shading.extras = if old_extras == NONE { self.extras.insert(extras) } else { old_extras };
            self.extras.set(shading.extras, extras);
        } else if old_extras != NONE {
            self.extras.remove(old_extras);
        }
        shading
    }

    /// Lets go of all that an instance's shading uses.
    pub fn release(&mut self, instance: &Instance) {
        self.release_shared(instance);
        if instance.extras != NONE {
            self.extras.remove(instance.extras);
        }
    }

    /// Frees the materials and textures that nobody uses.
    pub fn sweep(&mut self) {
        self.materials.sweep();
        self.fields.sweep();
        while let Some((index, _)) = self.texture_pool.take_unused() {
            self.materials.remove_texture(index);
        }
    }

    fn release_shared(&mut self, instance: &Instance) {
        self.materials.add_users(instance.material, -1);
        if let Some(extras) = self.extras.as_slice().get(instance.extras as usize) {
            self.fields.release(&extras.inside);
            self.fields.release(&extras.outside);
            self.scattering_count -= u32::from(scatters(extras));
            self.emission_texture_count -= u32::from(extras.emission_texture != NONE);
            for texture in [extras.emission_texture, extras.alpha, extras.shadow_alpha] {
                self.texture_pool.add_users(texture, -1);
            }
        }
    }

    /// The extras, and the mean radiance.
    fn pack_extras(
        &mut self,
        emission: Option<&Emission>,
        cutout: Option<&Cutout>,
        media: &Media,
    ) -> (InstanceOptics, Option<Vec3>) {
        let (emission_texture, mean) = match emission.and_then(|emission| emission.texture.as_ref()) {
            Some(texture) => {
                let (index, mean) = self.acquire_texture(texture);
                (index, *mean.get_or_init(|| texture.average()))
            }
            None => (NONE, Vec3::ONE),
        };
        let [inside, outside] = [&media.inside, &media.outside].map(|medium| self.fields.acquire(medium));
        let mut index_of = |texture: Option<&Texture>| texture.map_or(NONE, |texture| self.acquire_texture(texture).0);
        let extras = InstanceOptics {
            radiance: emission.map_or(Vec3::ZERO, |emission| emission.radiance),
            emission_texture,
            alpha: index_of(cutout.map(|cutout| &cutout.alpha)),
            shadow_alpha: index_of(cutout.and_then(|cutout| cutout.shadow_alpha.as_ref())),
            alpha_cutoff: match cutout.map(|cutout| cutout.mode) {
                Some(AlphaMode::Mask(cutoff)) => cutoff,
                _ => 0.0,
            },
            inside,
            outside,
            ..InstanceOptics::default()
        };
        self.scattering_count += u32::from(scatters(&extras));
        self.emission_texture_count += u32::from(emission_texture != NONE);
        (extras, emission.map(|emission| emission.radiance * mean))
    }

    fn acquire_texture(&mut self, texture: &Texture) -> (u32, &std::sync::OnceLock<Vec3>) {
        let key = match texture {
            Texture::Constant(color) => TextureKey::Constant(color.to_array().map(f32::to_bits)),
            Texture::Node(node) => TextureKey::Address(Arc::as_ptr(node).addr()),
        };
        let create = || (self.materials.add_texture(texture), (texture.clone(), Default::default()));
        let (index, (_, mean)) = self.texture_pool.acquire(key, create);
        (index, mean)
    }
}

fn scatters(extras: &InstanceOptics) -> bool {
    extras.inside.sigma_s != Vec3::ZERO || extras.outside.sigma_s != Vec3::ZERO
}

fn flags_of(sides: Sides, emission: Option<&Emission>, cutout: Option<&Cutout>, media: Option<&Media>) -> u32 {
    let flags = [
        (sides.reversed, INSTANCE_REVERSED),
        (sides.cull_back, INSTANCE_CULL_BACK),
        (cutout.is_some(), INSTANCE_CUTOUT),
        (cutout.is_some_and(|cutout| cutout.mode == AlphaMode::Blend), INSTANCE_BLEND),
        (emission.is_some(), INSTANCE_EMISSIVE),
        (emission.is_some_and(|emission| emission.two_sided), INSTANCE_EMITS_BACK),
        (media.is_some(), INSTANCE_MEDIA),
    ];
    flags.into_iter().filter(|&(applies, _)| applies).map(|(_, flag)| flag).sum()
}
