//! What exporters write against the specification, and other viewers draw, is drawn.

use glam::{Vec2, Vec3, Vec4};
use lucerna_content::*;
use serde_json::json;

use crate::support::asset::Asset;
use crate::support::*;

const NAN: f32 = f32::NAN;

/// Loads a sound scene, with one warning that says this.
#[track_caller]
fn warned(asset: &mut Asset, text: &str) -> Scene {
    let scene = asset.load();
    scene.check().unwrap();
    assert_eq!(scene.unsupported, []);
    assert!(matches!(&scene.warnings[..], [only] if only.text.contains(text)), "{:?}", scene.warnings);
    scene
}

#[test]
fn ways_to_say_nothing_and_loose_types_give_the_clean_scene() {
    let expected = Folder::new().describe(&Asset::new().material(json!({})).load());
    for (path, value) in [
        ("asset/version", json!(2.0)),
        ("scene", json!(-1)),
        ("scenes", json!([null, {"nodes": [0, null, 0]}])),
        ("scenes", json!([])),
        ("animations", json!(null)),
        ("nodes/0", json!({"mesh": 0.0, "skin": -1, "camera": null, "matrix": [], "children": [-1], "name": ""})),
        ("nodes/0/rotation", json!([0, 0, 0, 0])),
        ("nodes/0/rotation", json!([0, 0, 0, 7])),
        ("nodes/0/extensions/EXT_mesh_gpu_instancing", json!({})),
        ("nodes/0/extras", json!({"scale": [f64::MAX, null]})),
        ("accessors/0/min", json!([null, -f64::MAX])),
        ("bufferViews/0/byteStride", json!(0)),
        ("meshes/0/primitives/0/indices", json!(-1)),
        ("meshes/0/primitives/0/attributes/NORMAL", json!(-1)),
        ("materials/0/doubleSided", json!(0)),
        ("materials/0/alphaMode", json!("Opaque")),
        ("materials/0/normalTexture", json!({"index": -1})),
        ("materials/0/emissiveFactor", json!([0, 0, 0, 1])),
        ("materials/0/pbrMetallicRoughness", json!({"baseColorFactor": [1, 1, 1], "metallicFactor": null})),
        ("materials/0/extensions/KHR_materials_volume/attenuationDistance", json!(f64::MAX)),
    ] {
        let mut asset = Asset::new();
        let scene = asset.material(json!({})).set(path, value).load();
        assert_eq!((asset.folder.describe(&scene), scene.warnings), (expected.clone(), vec![]), "{path}");
    }
}

#[test]
fn numbers_that_json_cannot_spell() {
    for far in ["Infinity", "inf", "NaN", "1.79769313486232e+308", "1.7976931348623157e308"] {
        let mut asset = Asset::new();
        asset.set("cameras", json!([{"perspective": {"yfov": 1, "zfar": "FAR"}}])).set("nodes/0/camera", json!(0));
        let text = asset.set("nodes/0/name", json!("a \" NaN \\")).embedded().replace("\"FAR\"", far);
        let scene = load(asset.folder.write("a.gltf", text)).unwrap();
        assert_eq!((camera(&scene).0.far, scene.nodes[0].name.as_deref()), (f32::INFINITY, Some("a \" NaN \\")));
    }
}

#[test]
fn vertices_that_are_not_finite_are_mended() {
    let first = |asset: &mut Asset, text| mesh(object(&warned(asset, text))).clone();
    let some = [NAN, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 5.0];
    assert_eq!(first(Asset::new().attribute("NORMAL", "VEC3", &some), "normals").normals, [Vec3::Z; 3]);
    assert_eq!(first(Asset::new().attribute("NORMAL", "VEC3", &[0.0; 9]), "normals").normals, []);
    assert_eq!(first(Asset::new().attribute("TEXCOORD_0", "VEC2", &[NAN; 6]), "coordinates").uvs, [Vec2::ZERO; 3]);
    assert_eq!(first(Asset::new().attribute("COLOR_0", "VEC3", &[NAN; 9]), "colours").colors, [Vec4::ONE; 3]);

    let mut asset = Asset::new();
    asset.attribute("NORMAL", "VEC3", &[0.0, 0.0, 1.0].repeat(3)).attribute("TANGENT", "VEC4", &[0.0; 12]);
    asset.attribute("TEXCOORD_0", "VEC2", &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0]);
    asset.material(json!({"normalTexture": {"index": 0}}));
    assert_eq!(first(&mut asset, "tangents").tangents, [Vec4::X + Vec4::W; 3]);

    let mut asset = Asset::new();
    asset.attribute("POSITION", "VEC3", &[NAN, 0.0, 0.0, 1.0, 1.0, 1.0, 2.0, 1.0, 1.0, 1.0, 2.0, 1.0]);
    let scene = warned(asset.indices(&[0, 1, 2, 1, 2, 3]), "positions");
    assert_eq!((mesh(object(&scene)).triangles.len(), scene.bounds().min), (1, Vec3::ONE));
}

#[test]
fn attributes_of_other_types_and_empty_primitives() {
    let mut asset = Asset::new();
    let (colors, indices) = (asset.accessor("VEC4", 5121, &[51u8; 12]), asset.accessor("SCALAR", 5124, &[0, 1, 2, 0]));
    let empty =
        asset.push("accessors", json!({"bufferView": 0, "byteOffset": 999, "componentType": 5126, "type": "VEC3"}));
    asset.attribute("TEXCOORD_0", "VEC3", &[0.5, 0.25, 9.0].repeat(4)).attribute("JOINTS_0", "VEC4", &[0.0; 12]);
    asset.primitive("attributes/COLOR_0", json!(colors)).primitive("attributes/NORMAL", json!(empty));
    let primitive = asset.primitive("indices", json!(indices)).json["meshes"][0]["primitives"][0].clone();
    let scene = asset.set("meshes/0/primitives", json!([primitive, {"attributes": {"POSITION": empty}}, {}])).load();
    let mesh = mesh(object(&scene));
    assert_eq!((objects(&scene).len(), &mesh.triangles[..]), (1, &[[0, 1, 2]][..]));
    assert_eq!((mesh.uvs[0], mesh.colors[0]), (Vec2::new(0.5, 0.25), Vec4::splat(0.2)));
}

#[test]
fn faulty_factors_cameras_instances_and_keys_get_a_warning() {
    let factors = json!({"pbrMetallicRoughness": {"baseColorFactor": [255, -1, 0.5, 1]}});
    assert_near(color(&object(&warned(Asset::new().material(factors), "clamped")).material), [1.0, 0.0, 0.5]);
    let scene = warned(Asset::new().set("nodes/0/translation", json!([null, 2, 0])), "null or NaN");
    assert_eq!(scene.bounds().min, 2.0 * Vec3::Y);
    warned(Asset::new().set("cameras", json!([{"perspective": {}}])).set("nodes/0/camera", json!(0)), "yfov");

    let mut asset = Asset::new();
    let places = asset.floats("VEC3", &[NAN, 0.0, 0.0, 0.0, 0.0, 3.0]);
    asset.set("nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", json!(places));
    assert_eq!(warned(&mut asset, "instances").bounds().min, 3.0 * Vec3::Z);

    let mut asset = Asset::new();
    let (input, output) = (asset.floats("SCALAR", &[2.0, 1.0, 0.0]), asset.floats("SCALAR", &[1.0, NAN, 0.0]));
    asset.animated().set("animations/0/samplers/0", json!({"input": input, "output": output}));
    assert_eq!(warned(&mut asset, "keys").animations[0].tracks[0].sample(0.5), [0.25]);
}

#[test]
fn flat_tiny_and_huge_transforms() {
    let flat = json!([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]);
    assert_near(Asset::new().set("nodes/0/matrix", flat).load().bounds().max, [1.0, 1.0, 0.0]);
    for scale in [1e-15f32, 1e15] {
        let mut asset = Asset::new();
        asset.set("nodes", json!([{"mesh": 0, "scale": vec![scale; 3]}, {"mesh": 0}])).set("scenes", json!([]));
        assert_eq!(asset.load().unsupported.len(), usize::from(scale > 1.0));

        let corners = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(|it| it / scale);
        let mut asset = Asset::new();
        let scene = asset.attribute("POSITION", "VEC3", &corners).set("nodes/0/scale", json!(vec![scale; 3])).load();
        assert_near(scene.bounds().max, [1.0, 1.0, 0.0]);
        assert!(scene.world_transforms().last().unwrap().matrix3.determinant().is_normal());
    }
}

#[test]
fn an_image_that_is_missing_or_unknown_is_listed_and_its_factor_stands_in() {
    let textured = json!({"pbrMetallicRoughness": {"baseColorFactor": [0, 1, 1, 1], "baseColorTexture": {"index": 0}}});
    for (image, feature) in [
        (json!({"uri": "gone.png"}), "the missing image \"gone.png\""),
        (json!({"uri": "scheme://a.png"}), "the missing image"),
        (json!({"uri": ""}), "the missing image"),
        (json!({"bufferView": 0}), "no PNG, JPEG, WebP or Basis Universal image"),
    ] {
        let scene = Asset::new().material(textured.clone()).set("images/0", image).load();
        assert!(
            scene.unsupported[0].feature.contains(feature) && scene.unsupported[0].location.ends_with("materials[0]")
        );
        assert_near(color(&object(&scene).material), [0.0, 1.0, 1.0]);
    }
    let scene = Asset::new().material(textured).set("images/0/mimeType", json!("image/jpeg")).load();
    assert_near(color(&object(&scene).material), [0.0, 0.0513, 1.0]);
}

#[test]
fn glb_files_with_odd_padding_and_lengths() {
    let mut asset = Asset::new();
    let mut json = asset.set("buffers", json!([{}])).json.to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4) + 1, b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let chunk = |kind: &[u8], data: &[u8]| [&word(data.len()), kind, data].concat();
    let (unpadded, binary) = (chunk(b"JSON", &json), chunk(b"BIN\0", &asset.buffer));
    let zero_padded = chunk(b"JSON", &[&json[..], &[0; 3]].concat());
    for chunks in [
        [&unpadded[..], &binary].concat(),
        [&unpadded[..], b"   ", &binary].concat(),
        [&zero_padded[..], &chunk(b"NOTE", &[0; 4]), &binary, b"junk"].concat(),
    ] {
        for length in [0, chunks.len() + 12, chunks.len() + 100] {
            let bytes = [&b"glTF"[..], &word(2), &word(length), &chunks].concat();
            assert_eq!(load(asset.folder.write("a.glb", bytes)).unwrap().bounds().max, Vec3::new(1.0, 1.0, 0.0));
        }
    }
}
