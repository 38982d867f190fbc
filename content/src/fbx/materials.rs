//! Reads an FBX file's materials: Lambert and Phong, and the physical ones that `ufbx` gives one set of names.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use glam::{DVec3, Vec3};
use ufbx::{MaterialMap, ShaderType};

use super::textures::FbxImages;
use crate::models::{Map, MaterialRecipe, ModelContext, RecipeInput};
use crate::{Error, Media};

/// The materials of the nodes that are shown, by their number in the file.
pub fn read_all(shown: &[&ufbx::Node], context: &mut ModelContext) -> Result<BTreeMap<u32, MaterialRecipe>, Error> {
    let (mut recipes, mut images) = (BTreeMap::new(), FbxImages::default());
    for material in shown.iter().flat_map(|node| &node.materials) {
        if let Entry::Vacant(slot) = recipes.entry(material.element.typed_id) {
            let place = context.place("material", &material.element.name);
            slot.insert(FbxMaterialReader { material, place, images: &mut images, context, read: Vec::new() }.read()?);
        }
    }
    Ok(recipes)
}

struct FbxMaterialReader<'a, 'b> {
    material: &'a ufbx::Material,
    place: String,
    images: &'a mut FbxImages,
    context: &'a mut ModelContext<'b>,
    /// The numbers of the textures that have been given a use.
    read: Vec<u32>,
}

impl FbxMaterialReader<'_, '_> {
    fn read(&mut self) -> Result<MaterialRecipe, Error> {
        let material = self.material;
        let (fbx, pbr) = (&material.fbx, &material.pbr);
        let mut recipe = MaterialRecipe::new(&material.element.name, self.place.clone());
        match material.shader_type {
            ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong => self.phong(&mut recipe)?,
            ShaderType::BlenderPhong => {
                self.phong(&mut recipe)?;
                recipe.roughness = self.input(&pbr.roughness, 1.0)?;
                recipe.metallic = self.input(&pbr.metalness, 0.0)?;
                // Blender writes half of its specular level as the factor, and its base colour as the colour.
                recipe.set_phong_specular(self.input(&fbx.specular_factor, 0.25)?.scaled(Vec3::splat(2.0)));
            }
            _ => self.physical(&mut recipe)?,
        }
        let normals = self.map(&pbr.normal_map)?.or(self.map(&fbx.normal_map)?);
        let strength = value(&fbx.bump_factor, 1.0).x;
        recipe.relief = match (normals, self.map(&fbx.bump)?) {
            (Some(normals), Some(heights)) if normals.image != heights.image => {
                self.unsupported("a bump map on top of a normal map (left out)");
                Some((normals, 1.0))
            }
            (Some(normals), _) => Some((normals, 1.0)),
            (None, heights) => heights.map(|heights| (heights, strength)),
        };
        self.list_unread_maps();
        Ok(recipe)
    }

    fn list_unread_maps(&mut self) {
        let material = self.material;
        if has_texture(&material.pbr.displacement_map) {
            self.unsupported("displacement (undisplaced)");
        }
        // A physical material also carries maps that are switched off, or that are for other renderers.
        if material.features.pbr.enabled && material.shader_type != ShaderType::BlenderPhong {
            return;
        }
        for slot in &material.textures {
            let name = &*slot.material_prop;
            if name.contains("Displacement") {
                self.unsupported("displacement (undisplaced)");
            } else if self.read.contains(&slot.texture.element.typed_id) {
                continue;
            } else if name.contains("Ambient") || name.contains("Reflection") {
                let text = format!("the map \"{name}\" is not used, since the light that it stands for is traced");
                self.context.diagnostics.warn(&self.place, text);
            } else {
                self.unsupported(&format!("the map \"{name}\" (left out)"));
            }
        }
    }

    fn phong(&mut self, recipe: &mut MaterialRecipe) -> Result<(), Error> {
        let (fbx, is_blender) = (&self.material.fbx, self.material.shader_type == ShaderType::BlenderPhong);
        recipe.base_color = self.product(&fbx.diffuse_color, &fbx.diffuse_factor, recipe.base_color.value.x)?;
        recipe.emission = self.product(&fbx.emission_color, &fbx.emission_factor, 0.0)?;
        recipe.set_phong_specular(self.product(&fbx.specular_color, &fbx.specular_factor, 0.0)?);
        recipe.roughness = MaterialRecipe::phong_roughness(value(&fbx.specular_exponent, 0.0).x);
        // The map scales the exponent, so its black is fully rough.
        let range = [1.0, recipe.roughness.value.x];
        recipe.roughness.map = self.map(&fbx.specular_exponent)?.map(|map| (Map { range, ..map }, Vec3::ONE));
        // Exporters disagree on what the two mean, and a product of 1 is most often a default that means nothing.
        let transparency =
            (value(&fbx.transparency_color, 1.0) * value(&fbx.transparency_factor, 0.0)).element_sum() / 3.0;
        let stated = self.material.element.props.props.iter().find(|property| property.name == "Opacity");
        let derived = if transparency < 1.0 || is_blender { 1.0 - transparency } else { 1.0 };
        recipe.opacity = RecipeInput::number(stated.map_or(derived, |property| property.value_vec4.x as f32));
        let map = self.map(&fbx.transparency_color)?.or(self.map(&fbx.transparency_factor)?);
        recipe.opacity.map = map.map(|map| (map, Vec3::ONE));
        Ok(())
    }

    fn physical(&mut self, recipe: &mut MaterialRecipe) -> Result<(), Error> {
        let (pbr, features) = (&self.material.pbr, &self.material.features);
        recipe.base_color = self.product(&pbr.base_color, &pbr.base_factor, recipe.base_color.value.x)?;
        recipe.emission = self.product(&pbr.emission_color, &pbr.emission_factor, 0.0)?;
        recipe.specular_color = self.product(&pbr.specular_color, &pbr.specular_factor, 1.0)?;
        recipe.sheen_color = self.product(&pbr.sheen_color, &pbr.sheen_factor, 0.0)?;
        recipe.sheen_roughness = self.input(&pbr.sheen_roughness, recipe.sheen_roughness.value.x)?;
        recipe.metallic = self.input(&pbr.metalness, 0.0)?;
        recipe.roughness = self.roughness(&pbr.roughness, &pbr.glossiness)?;
        recipe.clearcoat = self.input(&pbr.coat_factor, 0.0)?;
        recipe.clearcoat_roughness = self.roughness(&pbr.coat_roughness, &pbr.coat_glossiness)?;
        recipe.occlusion.map = self.map(&pbr.ambient_occlusion)?.map(|map| (map, Vec3::ONE));
        recipe.ior = value(&pbr.specular_ior, recipe.ior).x;
        if features.opacity.enabled || has_texture(&pbr.opacity) {
            recipe.opacity = self.input(&pbr.opacity, 1.0)?;
            recipe.opacity.value = Vec3::splat(recipe.opacity.value.element_sum() / 3.0);
        }
        recipe.transmission = self.input(&pbr.transmission_factor, 0.0)?;
        if recipe.transmission.is_used() {
            recipe.solid = !features.thin_walled.enabled;
            // One colour tints both what is scattered and what passes through.
            let tint = value(&pbr.transmission_color, 1.0);
            let depth = value(&pbr.transmission_depth, 0.0).x * self.material.element.scene.settings.unit_meters as f32;
            recipe.media = Media::tinting(tint, depth).filter(|_| recipe.solid);
            let tint = if recipe.media.is_some() { Vec3::ONE } else { tint };
            recipe.base_color.value = recipe.base_color.value.lerp(tint, recipe.transmission.value.x);
        }
        let (is_clear, is_coated) = (recipe.transmission.is_used(), recipe.clearcoat.is_used());
        for (is_present, feature) in [
            (is_set(&pbr.subsurface_factor), "subsurface scattering (a plain surface)"),
            (is_set(&pbr.specular_anisotropy), "anisotropy (the same roughness in all directions)"),
            (is_set(&pbr.thin_film_factor) && is_set(&pbr.thin_film_thickness), "a thin film (left out)"),
            (is_clear && is_set(&pbr.transmission_dispersion), "dispersion (none)"),
            (is_clear && is_set(&pbr.transmission_scatter), "scattering within glass (clear)"),
            (is_clear && has_texture(&pbr.transmission_color), "a map of transmitted colour (its plain colour)"),
            (is_coated && value(&pbr.coat_color, 1.0) != Vec3::ONE, "a coloured coat (clear)"),
            (is_coated && has_texture(&pbr.coat_normal), "a coat's own normal map (left out)"),
            (features.unlit.enabled, "an unlit material (lit)"),
        ] {
            if is_present {
                self.unsupported(feature);
            }
        }
        Ok(())
    }

    fn unsupported(&mut self, feature: &str) {
        self.context.diagnostics.add(&self.place, feature);
    }

    fn map(&mut self, slot: &MaterialMap) -> Result<Option<Map>, Error> {
        match slot.texture.as_ref().filter(|_| has_texture(slot)) {
            Some(texture) => {
                self.read.push(texture.element.typed_id);
                self.images.map(texture, &self.place, self.context)
            }
            None => Ok(None),
        }
    }

    /// A texture takes the place of its slot's value.
    fn input(&mut self, slot: &MaterialMap, default: f32) -> Result<RecipeInput, Error> {
        Ok(RecipeInput { value: value(slot, default), map: self.map(slot)?.map(|map| (map, Vec3::ONE)) })
    }

    /// A colour times its factor. Either may have the texture.
    fn product(&mut self, color: &MaterialMap, factor: &MaterialMap, default: f32) -> Result<RecipeInput, Error> {
        let (color, factor) = (self.input(color, default)?, self.input(factor, 1.0)?);
        if color.map.is_some() && factor.map.is_some() {
            self.unsupported("maps on both a colour and its factor (the colour's alone)");
        }
        Ok(if color.map.is_some() { color.scaled(factor.value) } else { factor.scaled(color.value) })
    }

    fn roughness(&mut self, roughness: &MaterialMap, glossiness: &MaterialMap) -> Result<RecipeInput, Error> {
        if glossiness.has_value || has_texture(glossiness) {
            return Ok(self.input(glossiness, 0.0)?.inverted());
        }
        self.input(roughness, 1.0)
    }
}

fn has_texture(slot: &MaterialMap) -> bool {
    slot.texture.is_some() && slot.texture_enabled
}

fn is_set(slot: &MaterialMap) -> bool {
    has_texture(slot) || value(slot, 0.0) != Vec3::ZERO
}

/// A slot's colour, or its one number in all three channels.
fn value(slot: &MaterialMap, default: f32) -> Vec3 {
    let ufbx::Vec4 { x, y, z, .. } = slot.value_vec4;
    match slot.value_components {
        _ if !slot.has_value => Vec3::splat(default),
        0..3 => Vec3::splat(x as f32),
        _ => DVec3::new(x, y, z).as_vec3(),
    }
}
