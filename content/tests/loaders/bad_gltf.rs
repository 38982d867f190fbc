//! A faulty glTF asset gets an error with its place and cause.

use lucerna_content::load;
use serde_json::json;

use crate::support::asset::Asset;
use crate::support::*;

const PRIMITIVE: &str = "meshes[0].primitives[0]";

#[test]
fn inconsistent_documents() {
    let packed = json!({"byteLength": 36, "byteStride": 12, "count": 3, "mode": "ATTRIBUTES"});
    let huge = json!({"byteLength": 36, "byteStride": 12, "count": 100_000_000, "mode": "ATTRIBUTES"});
    let sparse = json!({"count": 1, "indices": {"byteOffset": 15, "componentType": 5121}});
    for (path, value, place, cause) in [
        ("asset/version", json!("1.0"), "asset.version", "only glTF 2"),
        ("scene", json!(4), "scene", "scenes[4] is out of range"),
        ("nodes/0/mesh", json!(4), "nodes[0]", "meshes[4] is out of range"),
        ("nodes/0/camera", json!(0), "nodes[0]", "cameras[0] is out of range"),
        ("nodes/0/children", json!([7]), "nodes[0]", "nodes[7] is out of range"),
        ("nodes/0/children", json!([1]), "nodes[1]", "more than one parent"),
        ("nodes/1/children", json!([2]), "nodes[1]", "cycle"),
        ("nodes/0/translation", json!([0, 1e39, 0]), "nodes[0].translation[1]", "too large"),
        ("skins/0/joints", json!([1]), "nodes[0]", "joints[1] is out of range"),
        ("meshes/0/primitives/0/material", json!(4), PRIMITIVE, "materials[4] is out of range"),
        ("meshes/0/primitives/0/attributes/NORMAL", json!(40), PRIMITIVE, "accessors[40] is out of range"),
        ("meshes/0/primitives/0/indices", json!(0), PRIMITIVE, "unsigned scalars"),
        ("meshes/0/primitives/0/extensions/KHR_draco_mesh_compression", json!({}), PRIMITIVE, "Draco data is damaged"),
        ("accessors/0/count", json!(4), PRIMITIVE, "4 elements at 0 overrun bufferViews[0]"),
        ("accessors/0/count", json!(u64::MAX), PRIMITIVE, "overrun"),
        ("accessors/1/count", json!(2), PRIMITIVE, "JOINTS_0: 2 elements for 3 vertices"),
        ("accessors/2/count", json!(2), PRIMITIVE, "2 morph offsets for 3 vertices"),
        ("accessors/0/type", json!("VEC2"), PRIMITIVE, "need 3 components"),
        ("accessors/0/sparse", sparse, PRIMITIVE, "sparse index 63"),
        (
            "accessors/0",
            json!({"componentType": 5126, "type": "VEC3", "count": 1u64 << 40}),
            PRIMITIVE,
            "no buffer view",
        ),
        ("bufferViews/0/byteOffset", json!(u64::MAX), PRIMITIVE, "overrun buffers[0]"),
        ("bufferViews/0/byteStride", json!(4), PRIMITIVE, "stride of 4"),
        ("bufferViews/0/extensions/EXT_meshopt_compression", packed, PRIMITIVE, "meshopt data is damaged"),
        ("bufferViews/0/extensions/EXT_meshopt_compression", huge, PRIMITIVE, "cannot hold"),
        ("images/0", json!({"uri": "data:image/png;base64,@@"}), "materials[0]", "not base64"),
        ("images/0", json!({"uri": "data:image/png;base64,iVBORw0KGgo="}), "materials[0]", "images[0]: cannot decode"),
        ("animations/0/samplers/0/interpolation", json!("CUBICSPLINE"), "animations[0].channels[0]", "need 6 numbers"),
    ] {
        let mut asset = Asset::new();
        asset.material(json!({"normalTexture": {"index": 0}})).animated();
        assert_refused(asset.set(path, value).try_load(), place, cause);
    }
}

#[test]
fn bad_data() {
    assert_refused(Asset::new().indices(&[0, 1, 3]).try_load(), PRIMITIVE, "index 3 is out of range");
    assert_refused(
        Asset::new().attribute("NORMAL", "VEC3", &[1.0; 6]).try_load(),
        PRIMITIVE,
        "NORMAL: 2 elements for 3",
    );
    assert_refused(
        Asset::new().attribute("POSITION", "VEC3", &[f32::NAN; 9]).try_load(),
        PRIMITIVE,
        "element 0 is NaN",
    );
}

#[test]
fn a_buffer_that_cannot_be_had_is_an_error() {
    for (uri, cause) in [("gone.bin", "gone.bin: cannot read"), ("scheme://a.bin", "only files and data URIs")] {
        let mut asset = Asset::new();
        let text = asset.set("buffers", json!([{"uri": uri}])).json.to_string();
        assert_refused(load(asset.folder.write("a.gltf", text)), PRIMITIVE, cause);
    }
}

#[test]
fn bad_json_has_its_line() {
    let load = |text: &str| load(Folder::new().write("a.gltf", text));
    assert_refused(load("{\n\"nodes\": [\n"), "a.gltf:3", "EOF");
    assert_refused(load("{\n\"nodes\": [{\"mesh\": -2}]}"), "a.gltf:2", "-2");
    assert_refused(load("{\"scene\": -1,\n\"nodes\": [{\"mesh\": \"one\"}]}"), "a.gltf", "\"one\"");
    assert_refused(
        load(&format!("{{\"asset\": {{\"version\": \"2.0\"}}, \"a\": {}{}}}", "[".repeat(9999), "]".repeat(9999))),
        "a.gltf:1",
        "recursion",
    );
}

#[test]
fn a_glb_file_cut_anywhere_is_refused() {
    let mut asset = Asset::new();
    let bytes = asset.glb();
    assert!((0..bytes.len()).all(|length| load(asset.folder.write("a.glb", &bytes[..length])).is_err()));
}
