//! glTF's accessors, primitives and compression.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use serde_json::json;

use crate::support::asset::Asset;
use crate::support::*;

const CORNERS: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

/// A triangle whose texture stands upright on it, with a normal map.
fn normal_mapped(transform: serde_json::Value) -> Asset {
    let mut asset = Asset::new();
    asset.attribute("TEXCOORD_0", "VEC2", &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0]);
    asset.material(json!({"normalTexture": {"index": 0, "extensions": {"KHR_texture_transform": transform}}}));
    asset
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, indices) in [(4, &[0, 1, 2, 0, 2, 3][..]), (5, &[0, 1, 3, 2]), (6, &[0, 1, 2, 3])] {
        let square = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0];
        let scene =
            Asset::new().attribute("POSITION", "VEC3", &square).indices(indices).primitive("mode", json!(mode)).load();
        assert_eq!(areas(mesh(object(&scene))).collect::<Vec<_>>(), [0.5 * Vec3::Z; 2], "mode {mode}");
    }
}

#[test]
fn interleaved_and_quantized_accessors() {
    let mut asset = Asset::new();
    let view = asset.view(&[0i16, 0, 0, 0, -32768, 0, 1, 0, 0, 0, 32767, 0, 0, 1, 0, 0, 0, 32767]);
    asset.set(&format!("bufferViews/{view}/byteStride"), json!(12));
    asset.set("accessors/0", json!({"bufferView": view, "componentType": 5122, "type": "VEC3", "count": 3}));
    let uvs = json!({"bufferView": view, "byteOffset": 8, "componentType": 5122, "normalized": true, "type": "VEC2", "count": 3});
    let uvs = asset.push("accessors", uvs);
    let scene = asset.primitive("attributes/TEXCOORD_0", json!(uvs)).load();
    assert_eq!(mesh(object(&scene)).positions, CORNERS);
    assert_eq!(mesh(object(&scene)).uvs, [Vec2::NEG_X, Vec2::X, Vec2::Y]);
}

#[test]
fn sparse_accessors_patch_a_view_or_zeros() {
    let mut asset = Asset::new();
    let (places, values) = (asset.view(&[2u8]), asset.view(&[7f32, 8.0, 9.0]));
    let sparse =
        json!({"count": 1, "indices": {"bufferView": places, "componentType": 5121}, "values": {"bufferView": values}});
    let patch = Vec3::new(7.0, 8.0, 9.0);
    assert_eq!(mesh(object(&asset.set("accessors/0/sparse", sparse).load())).positions, [Vec3::ZERO, Vec3::X, patch]);
    assert_eq!(
        mesh(object(&asset.set("accessors/0/bufferView", json!(null)).load())).positions,
        [Vec3::ZERO, Vec3::ZERO, patch]
    );
}

#[test]
fn meshopt_views_are_decompressed_and_their_fallback_is_not_needed() {
    let mut asset = Asset::new();
    let filtered = meshopt::encode_filter_exp(&CORNERS.map(<[f32; 3]>::from), 15, meshopt::EncodeExpMode::Separate);
    let streams = [
        (
            meshopt::encode_vertex_buffer(&filtered).unwrap(),
            json!({"mode": "ATTRIBUTES", "filter": "EXPONENTIAL", "byteStride": 12}),
        ),
        (meshopt::encode_index_buffer(&[0, 1, 2], 3).unwrap(), json!({"mode": "TRIANGLES", "byteStride": 2})),
    ];
    asset.indices(&[0, 0, 0]);
    for (view, (bytes, mut packed)) in streams.into_iter().enumerate() {
        (packed["byteOffset"], packed["byteLength"], packed["count"]) =
            (json!(asset.buffer.len()), json!(bytes.len()), json!(3));
        asset.buffer.extend(bytes);
        asset.set(
            &format!("bufferViews/{view}"),
            json!({"buffer": 1, "extensions": {"EXT_meshopt_compression": packed}}),
        );
    }
    let scene = asset.load();
    assert_eq!(
        (&mesh(object(&scene)).positions[..], &mesh(object(&scene)).triangles[..]),
        (&CORNERS[..], &[[0, 1, 2]][..])
    );
}

#[test]
fn draco_primitives_are_decompressed() {
    // Version 2.2, sequential: one face with raw indices, then one attribute of three raw floats with the id 7.
    let header = b"DRACO\x02\x02\x01\x00\x00\x00\x01\x03\x01\x00\x01\x02\x01\x01\x00\x09\x03\x00\x07\x00";
    let mut asset = Asset::new();
    let view = asset.view(&[&header[..], bytemuck::cast_slice(&CORNERS.map(|corner| 2.0 * corner))].concat());
    asset
        .primitive("extensions/KHR_draco_mesh_compression", json!({"bufferView": view, "attributes": {"POSITION": 7}}));
    assert_eq!(areas(mesh(object(&asset.load()))).collect::<Vec<_>>(), [2.0 * Vec3::Z]);
}

#[test]
fn a_mesh_with_no_normals_is_flat_and_its_tangents_are_ignored() {
    let scene = Asset::new().attribute("TANGENT", "VEC4", &[0.0, 1.0, 0.0, 1.0].repeat(3)).load();
    assert!(mesh(object(&scene)).normals.is_empty() && mesh(object(&scene)).tangents.is_empty());
}

#[test]
fn a_normal_map_gets_tangents_whose_bitangent_points_up_the_image() {
    let tangents = |asset: &mut Asset| mesh(object(&asset.load())).tangents.clone();
    assert_eq!(tangents(&mut normal_mapped(json!({}))), [Vec4::new(1.0, 0.0, 0.0, 1.0); 3]);
    assert_eq!(tangents(&mut normal_mapped(json!({"scale": [-1, 1]}))), [Vec4::new(-1.0, 0.0, 0.0, -1.0); 3]);
    let mut given = normal_mapped(json!({}));
    given.attribute("NORMAL", "VEC3", &[0.0, 0.0, 1.0].repeat(3));
    assert_eq!(tangents(&mut given), [Vec4::new(1.0, 0.0, 0.0, 1.0); 3]);
    assert_eq!(
        tangents(given.attribute("TANGENT", "VEC4", &[0.0, 1.0, 0.0, -1.0].repeat(3)))[0],
        Vec4::new(0.0, 1.0, 0.0, -1.0)
    );
}

#[test]
fn a_textured_mesh_with_no_coordinates_reads_one_texel() {
    let scene = Asset::new().material(json!({"normalTexture": {"index": 0}})).load();
    assert_eq!(mesh(object(&scene)).uvs, [Vec2::ZERO; 3]);
    assert!(mesh(object(&scene)).tangents.iter().all(|tangent| tangent.truncate().is_normalized()));
}

#[test]
fn primitives_that_differ_only_in_material_share_their_geometry() {
    let mut asset = Asset::new();
    asset.material(json!({})).set(
        "meshes/0/primitives",
        json!([{"attributes": {"POSITION": 0}}, {"attributes": {"POSITION": 0}, "material": 0}]),
    );
    let scene = asset.load();
    assert!(Arc::ptr_eq(&objects(&scene)[0].geometry, &objects(&scene)[1].geometry));
}
