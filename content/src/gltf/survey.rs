//! Looks through a glTF document for extensions that would change the picture, and are not supported.

use serde_json::Value;

use super::Source;
use super::hierarchy::Shown;
use super::json_path::JsonPath;
use crate::diagnostics::Diagnostics;

/// Extensions that are read.
pub const READ: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_mesh_primitive_restart",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// How the names start of extensions that leave the picture as it is.
const HARMLESS: &[&str] = &[
    // Facts about the model.
    "AGI_",
    "CESIUM_RTC",
    "EXT_feature_metadata",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "FB_geometry_metadata",
    "GODOT_single_root",
    "GRIFFEL_bim_data",
    "KHR_xmp",
    "MPEG_viewport_recommended",
    // Sound, physics and behaviour.
    "KHR_audio",
    "KHR_collision_shapes",
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_physics_",
    "MPEG_audio_spatial",
    "MSFT_audio_emitter",
    "OMI_audio_emitter",
    "OMI_collider",
    "OMI_link",
    "OMI_physics_",
    "OMI_seat",
    "OMI_spawn_point",
    // Alternatives to what is shown. A texture that has no other image is listed by its material.
    "EXT_texture_astc",
    "EXT_texture_avif",
    "MSFT_lod",
    "MSFT_packing_",
    "MSFT_texture_dds",
];

/// Extensions that define lights at the document's root, which shine only where a scene or node uses them.
const LIGHTS: [&str; 2] = ["EXT_lights_ies", "EXT_lights_image_based"];

pub fn is_harmless(name: &str) -> bool {
    HARMLESS.iter().any(|start| name.starts_with(start))
}

pub fn survey(json: &Value, source: &Source, shown: &Shown, diagnostics: &mut Diagnostics) {
    for name in &source.document.extensions_required {
        let name = name.as_str();
        let is_judged_by_its_uses = LIGHTS.contains(&name);
        if !READ.contains(&name) && !is_harmless(name) && !is_judged_by_its_uses {
            diagnostics.add(source.place("extensionsRequired"), format!("the extension {name}"));
        }
    }
    visit(json, &JsonPath::Root, source, shown, diagnostics);
}

/// The same for the materials that each variant brings in, each in that variant's list.
pub fn survey_variants(json: &Value, source: &Source, shown: &Shown, of_variants: &mut [Diagnostics]) {
    let meshes = source.document.meshes.iter().zip(&shown.meshes).filter(|(_, shown)| **shown);
    let materials = JsonPath::Member(&JsonPath::Root, "materials");
    for primitive in meshes.flat_map(|(mesh, _)| &mesh.primitives) {
        for (variant, material) in primitive.variant_materials(of_variants.len()) {
            let path = JsonPath::Item(&materials, material);
            visit(&json["materials"][material], &path, source, shown, &mut of_variants[variant]);
        }
    }
}

fn visit(value: &Value, path: &JsonPath, source: &Source, shown: &Shown, diagnostics: &mut Diagnostics) {
    match value {
        Value::Array(items) => {
            let is_shown = |index: usize| match path {
                JsonPath::Member(JsonPath::Root, "scenes") => index == shown.scene,
                JsonPath::Member(JsonPath::Root, "nodes") => shown.nodes[index],
                JsonPath::Member(JsonPath::Root, "meshes") => shown.meshes[index],
                JsonPath::Member(JsonPath::Root, "materials") => shown.materials[index],
                _ => true,
            };
            for (index, item) in items.iter().enumerate().filter(|(index, _)| is_shown(*index)) {
                visit(item, &JsonPath::Item(path, index), source, shown, diagnostics);
            }
        }
        Value::Object(members) => {
            for (key, member) in members.iter().filter(|(key, _)| *key != "extras") {
                if path.key() != "extensions" || READ.contains(&key.as_str()) {
                    visit(member, &JsonPath::Member(path, key), source, shown, diagnostics);
                } else if would_change_the_picture(key, path) {
                    diagnostics.add(source.place(path), format!("the extension {key}"));
                }
            }
        }
        _ => {}
    }
}

/// Judges one of the `extensions` of an object, which is not among those that are read.
fn would_change_the_picture(name: &str, path: &JsonPath) -> bool {
    let only_defines = LIGHTS.contains(&name) && matches!(path, JsonPath::Member(JsonPath::Root, _));
    // A vendor's own optional extension is for that vendor's programs.
    (name.starts_with("KHR_") || name.starts_with("EXT_")) && !is_harmless(name) && !only_defines
}
