//! glTF's material variants.

use std::sync::Arc;

use serde_json::json;

use crate::support::asset::Asset;
use crate::support::*;

/// A triangle whose variants are a glowing material, one with a normal map and an unknown layer, and its own.
fn asset() -> Asset {
    let mut asset = Asset::new();
    asset.attribute("TEXCOORD_0", "VEC2", &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0]).material(json!({"name": "plain"}));
    let glowing = json!({"name": "glowing", "emissiveFactor": [1, 0, 0], "doubleSided": true, "alphaMode": "BLEND",
        "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.5]}});
    let bumpy = json!({"name": "bumpy", "normalTexture": {"index": 0}, "extensions": {"KHR_materials_future": {}}});
    let mappings = [(glowing, 0), (bumpy, 1)]
        .map(|(material, variant)| json!({"material": asset.push("materials", material), "variants": [variant]}));
    let names = ["night", "worn", "new"].map(|name| json!({"name": name}));
    asset.set("extensions", json!({"KHR_materials_variants": {"variants": names}}));
    asset.primitive("extensions", json!({"KHR_materials_variants": {"mappings": mappings}}));
    asset
}

#[test]
fn a_variant_brings_its_material_its_tangents_and_its_unsupported_features() {
    let mut scene = asset().load();
    let plain = object(&scene).clone();
    assert_eq!((&*plain.material.name, scene.unsupported.len()), ("plain", 0));
    assert!(scene.summary().to_string().contains(r#"variants       "night", "worn", "new""#));

    assert_eq!(scene.select_variant("night"), Ok(0));
    let night = object(&scene);
    assert!(night.emission.is_some() && night.cutout.is_some() && !night.sides.cull_back);
    assert!(Arc::ptr_eq(&night.geometry, &plain.geometry) && scene.unsupported.is_empty());

    assert_eq!(scene.select_variant("1"), Ok(1));
    assert_eq!((&*object(&scene).material.name, mesh(object(&scene)).tangents.len()), ("bumpy", 3));
    assert_listed(&scene, "materials[2].extensions", "KHR_materials_future");

    scene.select_variant("new").unwrap();
    assert!(Arc::ptr_eq(&object(&scene).material, &plain.material) && object(&scene).emission.is_none());
    let error = scene.select_variant("3").unwrap_err().to_string();
    assert_eq!(error, r#"variant "3": not found; the scene has 0 "night", 1 "worn", 2 "new""#);
}

#[test]
fn a_variant_finds_its_primitive_in_each_node_at_any_scale() {
    let mut asset = asset();
    let varied = asset.json["meshes"][0]["primitives"][0].clone();
    let fixed = json!({"attributes": varied["attributes"], "material": 0});
    let tiny = asset.floats("VEC3", &[0.0, 0.0, 0.0, 1e-15, 0.0, 0.0, 0.0, 1e-15, 0.0]);
    let mut shrunk = varied.clone();
    shrunk["attributes"]["POSITION"] = json!(tiny);
    asset.set("meshes", json!([{"primitives": [fixed, varied]}, {"primitives": [shrunk]}]));
    asset.set("nodes", json!([{"mesh": 0}, {"mesh": 0}, {"mesh": 1, "scale": [1e16, 1e16, 1e16]}]));
    let mut scene = asset.set("scenes", json!([{"nodes": [0, 1, 2]}])).load();
    scene.select_variant("night").unwrap();
    let names = Vec::from_iter(objects(&scene).into_iter().map(|object| &*object.material.name));
    assert_eq!(names, ["plain", "glowing", "plain", "glowing", "glowing"]);
    assert_near(scene.bounds().max, [10.0, 10.0, 0.0]);
}
