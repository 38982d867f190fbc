//! Looks through a whole glTF document for numbers that overflow, and for extensions that are not supported.

use serde_json::Value;

use super::Source;
use crate::Error;
use crate::gaps::Gaps;

/// Extensions that are read.
const SUPPORTED: [&str; 18] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

/// Extensions that leave the picture as it is, unless a file requires them. Those for textures have a fallback.
const HARMLESS: [&str; 7] = [
    "EXT_mesh_features",
    "EXT_structural_metadata",
    "EXT_texture_avif",
    "KHR_materials_variants",
    "KHR_texture_basisu",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

pub fn survey(json: &Value, source: &Source, gaps: &mut Gaps) -> Result<(), Error> {
    let required = &source.document.extensions_required;
    for name in required.iter().filter(|name| !SUPPORTED.contains(&name.as_str())) {
        gaps.add(source.place("extensionsRequired"), format!("the extension {name}"));
    }
    visit(json, &mut String::new(), source, gaps)
}

fn visit(value: &Value, path: &mut String, source: &Source, gaps: &mut Gaps) -> Result<(), Error> {
    use std::fmt::Write;
    let length = path.len();
    match value {
        Value::Number(number) if number.as_f64().is_some_and(|number| !(number as f32).is_finite()) => {
            return Err(source.error(&path[1..], format!("{number} is too large for single precision")));
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                write!(path, "[{index}]").ok();
                visit(item, path, source, gaps)?;
                path.truncate(length);
            }
        }
        Value::Object(members) => {
            for (key, member) in members.iter().filter(|(key, _)| !matches!(key.as_str(), "extras" | "min" | "max")) {
                if path.ends_with(".extensions") && would_change_the_picture(key) {
                    gaps.add(source.place(&path[1..]), format!("the extension {key}"));
                }
                write!(path, ".{key}").ok();
                visit(member, path, source, gaps)?;
                path.truncate(length);
            }
        }
        _ => {}
    }
    Ok(())
}

/// A vendor's own optional extension is for that vendor's programs.
fn would_change_the_picture(name: &str) -> bool {
    (name.starts_with("KHR_") || name.starts_with("EXT_")) && !SUPPORTED.contains(&name) && !HARMLESS.contains(&name)
}
