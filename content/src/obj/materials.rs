//! Gives the statements of an MTL material their meaning.

use std::path::Path;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::maps;
use super::statements::{Statement, excerpt};
use crate::Error;
use crate::diagnostics::Diagnostics;
use crate::models::{Map, MaterialRecipe, ModelContext, RecipeInput};

/// The keys that take one number or a colour, in lower case. Most may have a map too.
const VALUES: [&str; 17] =
    ["kd", "ks", "ke", "tf", "kt", "ns", "ni", "d", "tr", "illum", "pr", "pm", "ps", "pc", "pcr", "aniso", "ka"];
/// The keys whose maps are drawn.
const MAPS: [&str; 14] = ["kd", "ks", "ke", "ns", "d", "tr", "pr", "pm", "ps", "pc", "pcr", "ao", "bump", "norm"];
/// Keys that stand in for light that Lucerna traces, or that have no effect by themselves.
const IGNORED: [&str; 5] = ["map_ka", "refl", "sharpness", "anisor", "map_aat"];
/// The exponent that Blender writes for a roughness of 0.
const BLENDER_EXPONENT: f32 = 1000.0;

/// What a library says about one material.
pub struct MtlDefinition<'a> {
    library: &'a Path,
    /// Blender writes its own material into the Phong keys, in a way that can be undone.
    is_from_blender: bool,
    values: FxHashMap<String, Vec3>,
    maps: FxHashMap<String, (Map, f32)>,
}

impl<'a> MtlDefinition<'a> {
    pub fn new(library: &'a Path, is_from_blender: bool) -> Self {
        Self { library, is_from_blender, values: FxHashMap::default(), maps: FxHashMap::default() }
    }

    pub fn add(&mut self, statement: &Statement, context: &mut ModelContext) -> Result<(), Error> {
        let place = format!("{}:{}", self.library.display(), statement.line);
        let keyword = statement.keyword.to_ascii_lowercase();
        let mapped = match &*keyword {
            "bump" | "norm" | "disp" | "decal" => Some(&*keyword),
            "map_kn" | "map_normal" => Some("norm"),
            "map_refl" if self.is_from_blender => Some("pm"),
            "map_refl" => return Ok(()),
            ignored if IGNORED.contains(&ignored) => return Ok(()),
            other => other.strip_prefix("map_"),
        };
        let quoted = excerpt(statement.keyword);
        match (mapped, statement.words().next()) {
            (_, None) => {}
            (Some(key), _) if MAPS.contains(&key) => {
                self.maps.extend(maps::read(statement.name(), self.library, place, context).map(|it| (key.into(), it)));
            }
            (Some(_), _) => context.diagnostics.add(place, format!("the map {quoted} (left out)")),
            _ if !VALUES.contains(&&*keyword) => {
                context.diagnostics.warn(place, format!("{quoted} is not a key of a material (ignored)"));
            }
            (_, Some(form @ ("spectral" | "xyz" | "-halo"))) => {
                context.diagnostics.add(place, format!("{quoted} given as \"{form}\" (its default)"));
            }
            _ => _ = self.values.insert(keyword, value(statement).map_err(|cause| Error::new(place, cause))?),
        }
        Ok(())
    }

    pub fn recipe(&self, name: &str, place: String, diagnostics: &mut Diagnostics) -> MaterialRecipe {
        if self.number("aniso").is_some_and(|amount| amount != 0.0) {
            diagnostics.add(&place, "anisotropy (the same roughness in all directions)");
        }
        let plain = MaterialRecipe::new(name, place);
        let mut recipe = MaterialRecipe {
            base_color: self.color("kd", plain.base_color.value),
            emission: self.color("ke", Vec3::ZERO),
            opacity: self.opacity(&plain.place, diagnostics),
            roughness: self.roughness(),
            metallic: self.input("pm", 0.0),
            occlusion: self.input("ao", 1.0),
            sheen_color: self.input("ps", 0.0),
            clearcoat: self.input("pc", 0.0),
            clearcoat_roughness: self.input("pcr", 0.0),
            // Exporters write an index of 1 for a material that has none.
            ior: self.number("ni").filter(|&index| index > 1.0).unwrap_or(plain.ior),
            relief: self.maps.get("norm").or(self.maps.get("bump")).cloned(),
            ..plain
        };
        if let (Some((normals, _)), Some((heights, _))) = (self.maps.get("norm"), self.maps.get("bump"))
            && normals.image != heights.image
        {
            diagnostics.add(&heights.place, "a bump map on top of a normal map (left out)");
        }
        let is_physical = self.has("pr") || self.has("pm");
        let model = self.number("illum").map(|model| model as u32);
        if !is_physical {
            let has_highlight = self.is_from_blender || !matches!(model, Some(0 | 1));
            recipe.set_phong_specular(if has_highlight {
                self.color("ks", Vec3::ZERO)
            } else {
                RecipeInput::default()
            });
        }
        if self.is_from_blender {
            self.undo_blender(model, &mut recipe);
        } else if matches!(model, Some(6 | 7)) {
            self.make_glass(&mut recipe);
        } else if matches!(model, Some(3 | 5 | 8)) && !is_physical {
            self.make_mirror(&mut recipe);
        }
        recipe
    }

    fn has(&self, key: &str) -> bool {
        self.values.contains_key(key) || self.maps.contains_key(key)
    }

    fn number(&self, key: &str) -> Option<f32> {
        self.values.get(key).map(|value| value.x)
    }

    fn filter(&self) -> Option<Vec3> {
        self.values.get("tf").or(self.values.get("kt")).copied()
    }

    /// A parameter whose map takes the place of its value.
    fn input(&self, key: &str, default: f32) -> RecipeInput {
        let map = self.maps.get(key).map(|(map, _)| (map.clone(), Vec3::ONE));
        RecipeInput { value: self.values.get(key).copied().unwrap_or(Vec3::splat(default)), map }
    }

    /// A colour, which multiplies its map. Exporters that mean the map alone write black, and Blender any colour.
    fn color(&self, key: &str, default: Vec3) -> RecipeInput {
        let written = self.values.get(key).copied();
        let factor = written.filter(|&color| color != Vec3::ZERO && !self.is_from_blender).unwrap_or(Vec3::ONE);
        RecipeInput { value: written.unwrap_or(default), map: self.maps.get(key).map(|(map, _)| (map.clone(), factor)) }
    }

    fn roughness(&self) -> RecipeInput {
        if self.has("pr") {
            return self.input("pr", 1.0);
        }
        let exponent = self.number("ns").unwrap_or(0.0);
        if self.is_from_blender {
            let value = Vec3::splat(1.0 - (exponent / BLENDER_EXPONENT).clamp(0.0, 1.0).sqrt());
            return RecipeInput { value, ..self.input("ns", 0.0) };
        }
        // The map scales the exponent, so its black is fully rough.
        let plain = MaterialRecipe::phong_roughness(exponent);
        let range = [1.0, if exponent > 0.0 { plain.value.x } else { 0.0 }];
        RecipeInput { map: self.maps.get("ns").map(|(map, _)| (Map { range, ..map.clone() }, Vec3::ONE)), ..plain }
    }

    fn opacity(&self, place: &str, diagnostics: &mut Diagnostics) -> RecipeInput {
        if self.has("d") {
            return self.color("d", Vec3::ONE);
        }
        if self.number("tr") == Some(1.0) && !self.maps.contains_key("tr") {
            diagnostics.warn(place, "\"Tr 1\" would hide the surface, and is taken as opaque; \"d 0\" hides it");
            return RecipeInput::number(1.0);
        }
        // Maya writes opacity as the filter of model 4.
        let filter = self.filter().filter(|&it| it != Vec3::ZERO && self.number("illum") == Some(4.0));
        match filter {
            Some(filter) if !self.has("tr") => RecipeInput::number(filter.element_sum() / 3.0),
            _ => self.input("tr", 0.0).inverted(),
        }
    }

    /// Glass is seen through by refraction, so it needs no transparency beside that.
    fn make_glass(&self, recipe: &mut MaterialRecipe) {
        recipe.base_color =
            RecipeInput { value: self.filter().filter(|&it| it != Vec3::ZERO).unwrap_or(Vec3::ONE), map: None };
        (recipe.transmission, recipe.solid) = (RecipeInput::number(1.0), true);
        (recipe.specular_color, recipe.opacity) = (RecipeInput::number(1.0), RecipeInput::number(1.0));
        if !self.has("ns") && !self.has("pr") {
            recipe.roughness = RecipeInput::default();
        }
    }

    /// The specular colour's share of all that is reflected becomes metal.
    fn make_mirror(&self, recipe: &mut MaterialRecipe) {
        let (diffuse, specular) = (recipe.base_color.value, self.color("ks", Vec3::ZERO).value);
        if specular.max_element() > 0.0 && recipe.base_color.map.is_none() {
            recipe.metallic =
                RecipeInput::number(specular.max_element() / (diffuse.max_element() + specular.max_element()));
            recipe.base_color.value = (diffuse + specular).min(Vec3::ONE);
        }
    }

    /// Blender writes how metallic a surface is as the ambient colour of a mirror, and its transmission as the filter.
    fn undo_blender(&self, model: Option<u32>, recipe: &mut MaterialRecipe) {
        if matches!(model, Some(3 | 6)) && !self.values.contains_key("pm") {
            recipe.metallic.value = Vec3::splat(self.number("ka").unwrap_or(0.0));
        }
        recipe.transmission = RecipeInput::number(self.filter().map_or(0.0, |filter| filter.x));
        recipe.solid = recipe.transmission.is_used();
    }
}

/// A colour, or one number for all three channels.
fn value(statement: &Statement) -> Result<Vec3, String> {
    let number = |word: &str| {
        word.parse::<f32>().ok().filter(|it| it.is_finite()).ok_or_else(|| format!("{} is not a number", excerpt(word)))
    };
    let is_color = statement.keyword.starts_with(['K', 'k']) || statement.keyword.eq_ignore_ascii_case("tf");
    match statement.words().take(if is_color { 3 } else { 1 }).map(number).collect::<Result<Vec<_>, _>>()?[..] {
        [grey] => Ok(Vec3::splat(grey)),
        [red, green, blue] => Ok(Vec3::new(red, green, blue)),
        _ => Err(format!("\"{}\" needs one number or three", statement.keyword)),
    }
}
