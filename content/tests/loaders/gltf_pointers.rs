//! `KHR_animation_pointer`.

use glam::Vec3;
use lucerna_content::{Driven, Light, Projection, Property, Relief, Scene, Texture, TextureNode};
use serde_json::{Value, json};

use crate::support::asset::Asset;
use crate::support::*;

/// A triangle with a material, a light and a camera, and a clip that takes one member from a first value to a second.
pub fn pointing_at(pointer: &str, kind: &str, values: &[f32], material: Value) -> Asset {
    let mut asset = Asset::new();
    asset.attribute("TEXCOORD_0", "VEC2", &[0.0; 6]).attribute("TEXCOORD_1", "VEC2", &[0.5; 6]);
    let (times, values) = (asset.floats("SCALAR", &[0.0, 2.0]), asset.floats(kind, values));
    let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
    let clip =
        json!({"channels": [{"sampler": 0, "target": target}], "samplers": [{"input": times, "output": values}]});
    asset.material(material).set("animations", json!([clip]));
    asset.set("cameras", json!([{"perspective": {"yfov": 1}}])).set("nodes/0/camera", json!(0));
    asset.set("extensions/KHR_lights_punctual/lights", json!([{"type": "point", "color": [1, 0.5, 0]}]));
    asset.set("nodes/0/extensions/KHR_lights_punctual/light", json!(0));
    asset
}

fn halfway(scene: &Scene) -> Driven {
    assert_eq!((&scene.unsupported[..], &scene.warnings[..]), (&[][..], &[][..]));
    let track = &scene.animations[0].tracks[0];
    let Property::Parameter { driver, parameter } = track.property else { panic!("another property") };
    scene.drivers[driver as usize].drive(vec![(parameter, track.sample(1.0))]).unwrap()
}

#[test]
fn lights_and_cameras_are_driven() {
    let pointer = "/extensions/KHR_lights_punctual/lights/0/intensity";
    let light = halfway(&pointing_at(pointer, "SCALAR", &[2.0, 6.0], json!({})).load());
    assert!(matches!(light, Driven::Light(Light::Point { intensity, .. }) if intensity == Vec3::new(4.0, 2.0, 0.0)));
    let camera = halfway(&pointing_at("/cameras/0/perspective/yfov", "SCALAR", &[1.0, 2.0], json!({})).load());
    assert!(matches!(camera, Driven::Camera(it) if it.projection == Projection::Perspective { fov: 1.5 }));
}

#[test]
fn a_texture_that_is_off_at_rest_has_its_image_and_its_coordinates_when_it_is_switched_on() {
    let material = json!({"emissiveTexture": {"index": 0, "texCoord": 1}});
    let scene = pointing_at("/materials/0/emissiveFactor", "VEC3", &[0.0, 0.0, 0.0, 1.0, 0.5, 0.0], material).load();
    let Driven::Look(look) = halfway(&scene) else { panic!("not a look") };
    let emission = look.emission.unwrap();
    assert!(object(&scene).emission.is_none() && emission.texture.is_some());
    assert_eq!((emission.radiance, mesh(object(&scene)).uvs[0].x), (Vec3::new(0.5, 0.25, 0.0), 0.5));
}

#[test]
fn a_member_that_the_file_leaves_at_its_default_is_driven_too() {
    let pointer = "/materials/0/normalTexture/extensions/KHR_texture_transform/offset";
    let scene = pointing_at(pointer, "VEC2", &[0.0, 0.0, 1.0, 3.0], json!({"normalTexture": {"index": 0}})).load();
    let Driven::Look(look) = halfway(&scene) else { panic!("not a look") };
    let Some(Relief::NormalMap { texture: Texture::Node(node), .. }) = &look.material.relief else { panic!("flat") };
    assert!(matches!(&**node, TextureNode::Image(it) if it.mapping.transform.translation.to_array() == [0.5, 1.5]));
}

#[test]
fn a_pointer_that_cannot_be_played_is_reported() {
    let load = |pointer| pointing_at(pointer, "SCALAR", &[0.0, 1.0], json!({})).load();
    for pointer in ["/materials/0/emissiveFactor", "/materials/0/normalTexture/scale", "/materials/7/alphaCutoff"] {
        let scene = load(pointer);
        assert!(scene.animations[0].tracks.is_empty() && scene.warnings[0].text.contains("ignored"), "{pointer}");
    }
    for pointer in
        ["/materials/0/extensions/KHR_materials_fur/length", "/nodes/0/extensions/KHR_node_visibility/visible"]
    {
        assert!(load(pointer).unsupported[0].feature.contains(pointer));
    }
}
