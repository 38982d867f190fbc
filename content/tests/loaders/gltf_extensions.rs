//! An extension is listed as unsupported only if it would change the picture.

use lucerna_content::{Dispersion, Property};
use serde_json::{Value, json};

use crate::support::asset::Asset;
use crate::support::{assert_near, mesh, object, standard_of};

fn listed(asset: &mut Asset) -> Vec<String> {
    asset.load().unsupported.into_iter().map(|gap| gap.feature).collect()
}

/// A triangle whose material has these extensions, which the file requires.
fn requiring(extensions: Value) -> Asset {
    let mut asset = Asset::new();
    let names = Vec::from_iter(extensions.as_object().unwrap().keys().cloned());
    asset.material(json!({"extensions": extensions})).set("extensionsRequired", json!(names));
    asset
}

fn glass(dispersion: f32, thickness: f32) -> Value {
    json!({
        "KHR_materials_dispersion": {"dispersion": dispersion}, "KHR_materials_volume": {"thicknessFactor": thickness},
        "KHR_materials_transmission": {"transmissionFactor": 1},
    })
}

#[test]
fn anisotropy_iridescence_and_diffuse_transmission_read_their_channels() {
    let texture = json!({"index": 0});
    let mut asset = requiring(json!({
        "KHR_materials_anisotropy": {"anisotropyStrength": 0.5, "anisotropyRotation": 1, "anisotropyTexture": texture},
        "KHR_materials_iridescence":
            {"iridescenceFactor": 0.5, "iridescenceTexture": texture, "iridescenceThicknessTexture": texture},
        "KHR_materials_diffuse_transmission":
            {"diffuseTransmissionFactor": 1, "diffuseTransmissionTexture": texture, "diffuseTransmissionColorFactor": [0, 1, 0]},
    }));
    let scene = asset.attribute("TEXCOORD_0", "VEC2", &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0]).load();
    assert!(scene.unsupported.is_empty() && !mesh(object(&scene)).tangents.is_empty());
    let standard = standard_of(object(&scene));
    let (anisotropy, film) = (standard.anisotropy.as_ref().unwrap(), standard.iridescence.as_ref().unwrap());
    assert_near([anisotropy.strength, anisotropy.rotation, film.ior], [0.5, 1.0, 1.3]);
    assert_near(anisotropy.texture.average(), [128.0 / 255.0, 64.0 / 255.0, 1.0]);
    assert_near(film.amount.average(), [64.0 / 255.0; 3]);
    assert_near(film.thickness.average(), [100.0 + 300.0 * 64.0 / 255.0; 3]);
    assert_near(
        standard.diffuse_transmission.average() * standard.diffuse_transmission_color.average(),
        [0.0, 0.2, 0.0],
    );
}

#[test]
fn only_solid_glass_disperses() {
    let spread = |dispersion, thickness| {
        let scene = requiring(glass(dispersion, thickness)).load();
        assert_eq!(scene.unsupported, []);
        let dispersion = object(&scene).material.dispersion.clone();
        let band = |wavelength| Dispersion::bands().partition_point(|band| band.wavelength < wavelength);
        dispersion.map(|it| 1.5 * (it.factors()[band(486.1)] - it.factors()[band(656.3)]))
    };
    // An Abbe number of 20.
    assert!((spread(1.0, 1.0).unwrap() - 0.5 / 20.0).abs() < 2e-3);
    assert_eq!([spread(0.0, 1.0), spread(1.0, 0.0)], [None; 2]);
}

#[test]
fn what_is_not_shown_or_not_visual_is_not_listed() {
    let mut asset = requiring(json!({}));
    asset.material(json!({"extensions": {"KHR_materials_fur": {}}}));
    let gaps = asset.load().unsupported;
    assert!(gaps[0].location.ends_with("model.gltf: materials[0].extensions"));
    assert_eq!(gaps[0].feature, "the extension KHR_materials_fur");
    assert!(listed(asset.primitive("material", json!(null))).is_empty());
    for name in ["KHR_materials_variants", "KHR_node_selectability", "KHR_physics_rigid_bodies", "KHR_texture_basisu"] {
        assert!(listed(&mut requiring(json!({name: {}}))).is_empty(), "{name}");
    }
}

#[test]
fn an_unknown_extension_is_listed_unless_it_is_a_vendors_and_optional() {
    let mut asset = requiring(json!({"VENDOR_notes": {}}));
    assert_eq!(listed(&mut asset), ["the extension VENDOR_notes"]);
    assert!(listed(asset.set("extensionsRequired", json!([]))).is_empty());
    assert_eq!(listed(asset.set("nodes/0/extensions/KHR_future", json!({}))), ["the extension KHR_future"]);
}

#[test]
fn a_pointer_to_a_nodes_pose_or_a_meshs_weights_plays() {
    let mut asset = Asset::new();
    let mut point_at = |pointer: &str| {
        let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
        asset.animated().set("animations/0/channels/0/target", target).load()
    };
    let scene = point_at("/nodes/0/weights");
    assert_eq!((scene.animations[0].tracks[0].property, scene.unsupported.len()), (Property::MorphWeights, 0));
    assert_eq!(point_at("/nodes/0/extensions/KHR_node_selectability/selectable").unsupported, []);
    assert_eq!(point_at("/meshes/0/weights").animations[0].tracks[0].property, Property::MorphWeights);
}
