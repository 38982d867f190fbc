//! Builds a material from its recipe and its decoded images.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};

use super::images::{ImageUse, ModelImages};
use super::recipe::{Map, MaterialRecipe, RecipeInput};
use crate::diagnostics::Diagnostics;
use crate::{
    AlphaMode, Channel, Coordinates, Cutout, Emission, ImageTexture, Mapping, Material, MaterialKind, ObjectLook,
    Relief, Sides, Standard, Texture, TextureNode,
};

const HIGHEST_INDEX: f32 = 10.0;

/// What a mesh gives its material to work with.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Offer {
    pub colors: bool,
    /// Whether its colours' alpha is its opacity.
    pub alpha: bool,
    /// Points and lines take no normal map.
    pub is_surface: bool,
    /// Points and lines with no normals are not lit.
    pub normals: bool,
}

/// A material, and what it asks of a mesh.
pub struct Surface {
    pub look: ObjectLook,
    /// The names of the mesh's first and second coordinates.
    pub uv_sets: Vec<String>,
    /// How the normal map is looked up, if there is one.
    pub normal_mapping: Option<Mapping>,
}

impl Surface {
    pub(super) fn new(
        recipe: &MaterialRecipe,
        offer: Offer,
        images: &ModelImages,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let mut maker = SurfaceMaker { recipe, images, diagnostics, uv_sets: Vec::new() };
        let mut color = maker.share(&recipe.base_color, ImageUse::Color);
        let mut alpha = maker.opacity();
        if offer.colors {
            color = color.times(TextureNode::VertexColor(Channel::Rgb));
        }
        if offer.alpha {
            alpha = alpha.times(TextureNode::VertexColor(Channel::Alpha));
        }
        let (mut emission, mut relief, mut normal_mapping) = (maker.emission(), None, None);
        let kind = match offer.is_surface || offer.normals {
            true => MaterialKind::Standard(Box::new(maker.standard(color))),
            false => MaterialKind::Unlit { color: color.plus_emission(emission.take()) },
        };
        if let Some((map, scale)) = recipe.relief.as_ref().filter(|(_, scale)| offer.is_surface && scale.is_finite())
            && let Some(lookup) = maker.lookup(map, ImageUse::Relief, Channel::Rgb)
        {
            normal_mapping = Some(lookup.mapping);
            relief = Some(Relief::NormalMap { texture: TextureNode::Image(lookup).into(), scale: *scale });
        }
        let is_solid = alpha.constant() == Some(Vec3::ONE);
        let look = ObjectLook {
            material: Arc::new(Material { name: recipe.name.clone(), relief, ..Material::new(kind) }),
            sides: Sides::default(),
            emission,
            cutout: (!is_solid).then_some(Cutout { alpha, mode: AlphaMode::Blend, shadow_alpha: None }),
            media: recipe.media.clone(),
        };
        Self { look, uv_sets: maker.uv_sets, normal_mapping }
    }
}

struct SurfaceMaker<'a> {
    recipe: &'a MaterialRecipe,
    images: &'a ModelImages,
    diagnostics: &'a mut Diagnostics,
    uv_sets: Vec<String>,
}

impl SurfaceMaker<'_> {
    fn standard(&mut self, base_color: Texture) -> Standard {
        let recipe = self.recipe;
        Standard {
            base_color,
            metallic: self.share(&recipe.metallic, ImageUse::Data),
            roughness: self.share(&recipe.roughness, ImageUse::Data),
            occlusion: self.share(&recipe.occlusion, ImageUse::Data),
            ior: if recipe.ior >= 1.0 { recipe.ior.min(HIGHEST_INDEX) } else { Standard::default().ior },
            specular_color: self.texture(&recipe.specular_color, ImageUse::Color, f32::MAX, Channel::Rgb),
            transmission: self.share(&recipe.transmission, ImageUse::Data),
            solid: recipe.solid,
            clearcoat: self.share(&recipe.clearcoat, ImageUse::Data),
            clearcoat_roughness: self.share(&recipe.clearcoat_roughness, ImageUse::Data),
            sheen_color: self.share(&recipe.sheen_color, ImageUse::Color),
            sheen_roughness: self.share(&recipe.sheen_roughness, ImageUse::Data),
            ..Standard::default()
        }
    }

    fn opacity(&mut self) -> Texture {
        let (input, usage) = (&self.recipe.opacity, self.recipe.opacity_use());
        let Some((map, _)) = &input.map else { return self.share(input, ImageUse::Data) };
        // A colour map that is named for opacity too stands for its alpha, even if it has none.
        let is_alpha = usage == ImageUse::Color || self.images.get(&map.image, usage).is_some_and(|it| it.has_alpha);
        let channel = map.channel.unwrap_or(if is_alpha { Channel::Alpha } else { Channel::Luminance });
        self.texture(input, usage, 1.0, channel)
    }

    fn emission(&mut self) -> Option<Emission> {
        let input = &self.recipe.emission;
        let (radiance, texture) = match &input.map {
            Some((map, factor)) if self.images.get(&map.image, ImageUse::Color).is_some() => {
                (*factor, self.mapped(map, ImageUse::Color, Channel::Rgb))
            }
            _ => (input.value, None),
        };
        let radiance = self.within(radiance, f32::MAX);
        (radiance != Vec3::ZERO).then_some(Emission { radiance, texture, two_sided: true })
    }

    /// A colour or a number that belongs between 0 and 1.
    fn share(&mut self, input: &RecipeInput, usage: ImageUse) -> Texture {
        let chosen = input.map.as_ref().and_then(|(map, _)| map.channel);
        let channel = if usage == ImageUse::Color { Channel::Rgb } else { chosen.unwrap_or(Channel::Luminance) };
        self.texture(input, usage, 1.0, channel)
    }

    fn texture(&mut self, input: &RecipeInput, usage: ImageUse, highest: f32, channel: Channel) -> Texture {
        if let Some((map, factor)) = &input.map
            && let Some(texture) = self.mapped(map, usage, channel)
        {
            return texture.times(self.within(*factor, highest));
        }
        self.within(input.value, highest).into()
    }

    fn within(&mut self, value: Vec3, highest: f32) -> Vec3 {
        const ROUNDING: f32 = 1e-3;
        let clamped = value.map(|channel| if channel > 0.0 { channel.min(highest) } else { 0.0 });
        if !clamped.abs_diff_eq(value, ROUNDING) {
            self.diagnostics.warn(&self.recipe.place, "a factor is out of its range, and is clamped");
        }
        clamped
    }

    fn mapped(&mut self, map: &Map, usage: ImageUse, channel: Channel) -> Option<Texture> {
        let image = TextureNode::Image(self.lookup(map, usage, channel)?).into();
        let [black, white] = map.range.map(|end| Texture::from(self.within(Vec3::splat(end), f32::MAX)));
        Some(if map.range[0] == 0.0 { white.times(image) } else { black.mixed(white, image) })
    }

    fn lookup(&mut self, map: &Map, usage: ImageUse, channel: Channel) -> Option<ImageTexture> {
        let image = self.images.get(&map.image, usage)?.bitmap.clone();
        if !self.uv_sets.contains(&map.uv_set) {
            match self.uv_sets.len() {
                2 => self.diagnostics.add(&map.place, "a third set of texture coordinates (drawn with the first)"),
                _ => self.uv_sets.push(map.uv_set.clone()),
            }
        }
        let source = if self.uv_sets.get(1) == Some(&map.uv_set) { Coordinates::SecondUv } else { Coordinates::Uv };
        let flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
        let mut transform = flip * map.transform * flip;
        if !transform.is_finite() {
            self.diagnostics.warn(&map.place, "a texture's transform is NaN or infinite, and is ignored");
            transform = Affine2::IDENTITY;
        }
        Some(ImageTexture { image, channel, mapping: Mapping { source, transform }, wrap: map.wrap, nearest: false })
    }
}
