//! A material as an OBJ, FBX or PLY file describes it, in the terms of glTF's model, before its images are read.

use glam::{Affine2, Vec3};

use super::images::{ImageRequest, ImageSource, ImageUse};
use crate::{Channel, Media, Wrap};

/// The colour of a surface whose file gives it none.
const PLAIN_GREY: f32 = 0.8;

/// An image on a surface.
#[derive(Clone)]
pub struct Map {
    /// Where the file names it.
    pub place: String,
    pub image: ImageSource,
    /// The part to use for a number. With none it is the luminance, or for opacity the alpha if there is any.
    pub channel: Option<Channel>,
    /// From the file's coordinates to the image's. In both, `v` runs up.
    pub transform: Affine2,
    pub wrap: [Wrap; 2],
    /// The name of the mesh's coordinates.
    pub uv_set: String,
    /// What black and white stand for.
    pub range: [f32; 2],
}

impl Map {
    pub fn new(place: String, image: ImageSource) -> Self {
        let (transform, wrap) = (Affine2::IDENTITY, [Wrap::Repeat; 2]);
        Self { place, image, channel: None, transform, wrap, uv_set: String::new(), range: [0.0, 1.0] }
    }

    fn request(&self, usage: ImageUse) -> ImageRequest<'_> {
        ImageRequest { source: &self.image, usage, place: &self.place }
    }
}

/// One parameter of a material.
#[derive(Clone, Default)]
pub struct RecipeInput {
    /// Its value if there is no map, or the map cannot be read.
    pub value: Vec3,
    /// A map, and the factor on it.
    pub map: Option<(Map, Vec3)>,
}

impl RecipeInput {
    pub fn number(value: f32) -> Self {
        Self { value: Vec3::splat(value), map: None }
    }

    pub fn scaled(self, factor: Vec3) -> Self {
        Self { value: self.value * factor, map: self.map.map(|(map, own)| (map, own * factor)) }
    }

    /// One minus the parameter, which makes a roughness of a glossiness.
    pub fn inverted(self) -> Self {
        let invert =
            |(map, factor): (Map, Vec3)| (Map { range: map.range.map(|end| 1.0 - factor.x * end), ..map }, Vec3::ONE);
        Self { value: 1.0 - self.value, map: self.map.map(invert) }
    }

    pub fn is_used(&self) -> bool {
        self.map.as_ref().map_or(self.value, |(_, factor)| *factor).max_element() > 0.0
    }
}

/// The fields that [`Standard`](crate::Standard) has mean the same here.
#[derive(Clone)]
pub struct MaterialRecipe {
    pub name: String,
    /// Where the file defines it.
    pub place: String,
    pub base_color: RecipeInput,
    pub opacity: RecipeInput,
    pub emission: RecipeInput,
    pub metallic: RecipeInput,
    pub roughness: RecipeInput,
    pub occlusion: RecipeInput,
    pub ior: f32,
    pub specular_color: RecipeInput,
    pub transmission: RecipeInput,
    pub solid: bool,
    /// What tints the light inside a solid.
    pub media: Option<Media>,
    pub clearcoat: RecipeInput,
    pub clearcoat_roughness: RecipeInput,
    pub sheen_color: RecipeInput,
    pub sheen_roughness: RecipeInput,
    /// A map of normals or of heights, and its strength.
    pub relief: Option<(Map, f32)>,
}

impl MaterialRecipe {
    /// A rough grey surface.
    pub fn new(name: &str, place: String) -> Self {
        Self {
            name: name.into(),
            place,
            base_color: RecipeInput::number(PLAIN_GREY),
            opacity: RecipeInput::number(1.0),
            emission: RecipeInput::default(),
            metallic: RecipeInput::default(),
            roughness: RecipeInput::number(1.0),
            occlusion: RecipeInput::number(1.0),
            ior: 1.5,
            specular_color: RecipeInput::number(1.0),
            transmission: RecipeInput::default(),
            solid: false,
            media: None,
            clearcoat: RecipeInput::default(),
            clearcoat_roughness: RecipeInput::default(),
            sheen_color: RecipeInput::default(),
            sheen_roughness: RecipeInput::number(0.5),
            relief: None,
        }
    }

    /// The material of a mesh that has none. It leaves the mesh's own colours as they are.
    pub fn plain(has_colors: bool) -> Self {
        Self {
            base_color: RecipeInput::number(if has_colors { 1.0 } else { PLAIN_GREY }),
            ..Self::new("", String::new())
        }
    }

    /// The roughness whose highlight is as wide as that of a Phong exponent (Walter et al. 2007).
    pub fn phong_roughness(exponent: f32) -> RecipeInput {
        RecipeInput::number((2.0 / (exponent.max(0.0) + 2.0)).powf(0.25))
    }

    /// Takes a Phong specular colour. Programs write 0.5 for an ordinary dielectric.
    pub fn set_phong_specular(&mut self, color: RecipeInput) {
        self.specular_color = color.scaled(Vec3::splat(2.0));
    }

    /// How the opacity map is decoded. Alpha is linear in any encoding, so it can share the colour's image.
    pub fn opacity_use(&self) -> ImageUse {
        match (&self.opacity.map, &self.base_color.map) {
            (Some((opacity, _)), Some((color, _))) if opacity.image == color.image => ImageUse::Color,
            _ => ImageUse::Data,
        }
    }

    /// Each map that has an effect, and how it is decoded.
    pub fn images(&self) -> Vec<ImageRequest<'_>> {
        let colors = [&self.base_color, &self.emission, &self.specular_color, &self.sheen_color];
        let base = [&self.metallic, &self.roughness, &self.occlusion, &self.transmission];
        let layers = [&self.clearcoat, &self.clearcoat_roughness, &self.sheen_roughness];
        let mut inputs = Vec::from(colors.map(|input| (input, ImageUse::Color)));
        inputs.extend(base.into_iter().chain(layers).map(|input| (input, ImageUse::Data)));
        inputs.push((&self.opacity, self.opacity_use()));
        let mut images = Vec::new();
        for (input, usage) in inputs.into_iter().filter(|(input, _)| input.is_used()) {
            images.extend(input.map.as_ref().map(|(map, _)| map.request(usage)));
        }
        images.extend(self.relief.as_ref().map(|(map, _)| map.request(ImageUse::Relief)));
        images
    }
}
