//! Data that a glTF file shares is held once, and a small file that would expand too far is refused.

use std::sync::Arc;

use glam::Vec3;
use serde_json::{Value, json};

use crate::support::asset::Asset;
use crate::support::*;

/// Adds a copy of an entry to its list.
fn repeat(asset: &mut Asset, list: &str, index: usize) -> usize {
    asset.push(list, asset.json[list][index].clone())
}

#[test]
fn primitives_keep_only_the_vertices_that_they_use_of_a_shared_buffer() {
    let mut asset = Asset::new();
    let numbers = Vec::from_iter((0..300).flat_map(|vertex| [vertex as f32, 0.0, 0.0]));
    let shared = asset.floats("VEC3", &numbers);
    let lists = [[299u16, 3, 70], [64, 65, 63]];
    let primitives = lists.map(|list| {
        let indices = asset.accessor("SCALAR", 5123, &list);
        json!({"attributes": {"POSITION": shared}, "targets": [{"POSITION": shared}], "indices": indices})
    });
    let scene = asset.set("meshes/0/primitives", json!(primitives)).load();
    for (object, list) in objects(&scene).into_iter().zip(lists) {
        let mesh = mesh(object);
        assert_eq!((mesh.positions.len(), mesh.triangles[0].map(|it| mesh.positions[it as usize].x as u16)), (3, list));
        assert_eq!(mesh.morph_targets[0].positions, mesh.positions.clone().into());
    }
}

#[test]
fn equal_accessors_and_tiled_normal_maps_share_a_geometry() {
    let mut asset = Asset::new();
    let (view, accessor) = (repeat(&mut asset, "bufferViews", 0), repeat(&mut asset, "accessors", 0));
    asset.set(&format!("accessors/{accessor}/bufferView"), json!(view));
    let tiled = json!({"KHR_texture_transform": {"offset": [0.5, 0], "scale": [4, 2]}});
    asset.material(json!({"normalTexture": {"index": 0}}));
    asset.push("materials", json!({"normalTexture": {"index": 0, "extensions": tiled}}));
    asset.set(
        "meshes/0/primitives",
        json!([{"attributes": {"POSITION": 0}, "material": 0}, {"attributes": {"POSITION": accessor}, "material": 1}]),
    );
    let counts = asset.load().summary().counts;
    assert_eq!((counts.objects, counts.meshes), (2, 1));
}

#[test]
fn an_image_is_held_once_however_it_is_named() {
    let mut asset = Asset::new();
    asset.material(json!({})).folder.write("maps/a b.png", png(&[[1; 4]]));
    let (first, second) = (asset.json["images"][0]["bufferView"].clone(), repeat(&mut asset, "bufferViews", 1));
    let files = ["maps/a b.png", "./maps/a%20b.png", "maps\\..\\maps\\a b.png"].map(|uri| json!({"uri": uri}));
    let images = [&files[..], &[json!({"bufferView": first}), json!({"bufferView": second})]].concat();
    let for_each_image = |entry: fn(usize) -> Value| Value::from_iter((0..images.len()).map(entry));
    asset.set("textures", for_each_image(|it| json!({"source": it})));
    asset.set("materials", for_each_image(|it| json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": it}}})));
    asset.set("meshes/0/primitives", for_each_image(|it| json!({"attributes": {"POSITION": 0}, "material": it})));
    assert_eq!(asset.set("images", json!(images)).load().summary().counts.images, 2);
}

#[test]
fn keys_skins_and_morph_offsets_are_held_once() {
    let mut asset = Asset::new();
    asset.animated();
    let target = asset.json["meshes"][0]["primitives"][0]["targets"][0].clone();
    let weights = asset.floats("SCALAR", &[0.0; 4]);
    asset.primitive("targets", json!([target, target])).set("animations/0/samplers/0/output", json!(weights));
    repeat(&mut asset, "animations", 0);
    let skin = repeat(&mut asset, "skins", 0);
    asset.push("nodes", json!({"mesh": 0, "skin": skin}));
    let scene = asset.set("scenes", json!([])).load();

    let [first, second] = [0, 1].map(|clip| &scene.animations[clip].tracks[0]);
    assert!(Arc::ptr_eq(&first.times, &second.times) && Arc::ptr_eq(&first.values, &second.values));
    let [first, second] = [0, 1].map(|it| &objects(&scene)[it].skin.as_ref().unwrap().inverse_binds);
    assert!(Arc::ptr_eq(first, second));
    let targets = &mesh(object(&scene)).morph_targets;
    assert!(Arc::ptr_eq(&targets[0].positions.0, &targets[1].positions.0));
}

#[test]
fn a_sparse_target_stays_sparse_and_follows_a_vertex_that_is_split() {
    let mut asset = Asset::new();
    let (places, values) = (asset.view(&[1u8]), asset.view(&[0f32, 0.0, 7.0]));
    let sparse =
        json!({"count": 1, "indices": {"bufferView": places, "componentType": 5121}, "values": {"bufferView": values}});
    let target = asset.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 3, "sparse": sparse}));
    asset.primitive("targets", json!([{"POSITION": target}])).indices(&[0, 1, 2, 1, 0, 2]);
    let scene = asset.material(json!({"normalTexture": {"index": 0}})).load();
    let mesh = mesh(object(&scene));
    let moved = mesh.morph_targets[0].positions.0.iter().map(|&(vertex, by)| mesh.positions[vertex as usize] + by);
    assert_eq!(Vec::from_iter(moved), [Vec3::new(1.0, 0.0, 7.0); 2]);
}

/// Each of these needs terabytes.
#[test]
fn a_small_file_that_would_expand_past_the_budget_is_refused_at_its_place() {
    let zeros = |count: u32| json!({"componentType": 5126, "type": "VEC3", "count": count});
    let mut asset = Asset::new();
    let primitives =
        (0..1000).map(|it| json!({"attributes": {"POSITION": asset.push("accessors", zeros(4_000_000_000 - it))}}));
    let primitives = Value::from_iter(primitives);
    let error = asset.set("meshes/0/primitives", primitives).try_load().unwrap_err();
    assert!(error.location.contains("meshes[0].primitives[") && error.cause.contains("memory budget"), "{error}");

    let mut asset = Asset::new();
    let places = asset.push("accessors", zeros(4_000_000_000));
    asset.set("nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", json!(places));
    asset.set("meshes/0/primitives", json!(vec![json!({"attributes": {"POSITION": 0}}); 100]));
    assert_refused(asset.try_load(), "nodes[0]", "memory budget");

    let mut asset = Asset::new();
    let samplers = (0..1000).map(|it| json!({"output": asset.push("accessors", zeros(4_000_000_000 - it))}));
    let animations = json!([{"samplers": Value::from_iter(samplers)}]);
    let error = asset.set("animations", animations).try_load().unwrap_err();
    assert!(error.location.contains("animations[0].samplers[") && error.cause.contains("memory budget"), "{error}");
}
