//! glTF's nodes, materials, cameras, lights and animation.

use glam::{Vec2, Vec3, Vec4, vec2};
use lucerna_content::*;
use serde_json::{Value, json};

use crate::support::asset::Asset;
use crate::support::*;

fn with_material(material: Value) -> Object {
    object(&Asset::new().material(material).load()).clone()
}

fn standard(object: &Object) -> &Standard {
    let MaterialKind::Standard(standard) = &object.material.kind else { panic!("not a standard material") };
    standard
}

#[test]
fn parents_come_first_and_only_the_default_scene_is_shown() {
    let hidden = json!({"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": false}}});
    let nodes =
        json!([{"mesh": 0, "translation": [1, 0, 0]}, {"children": [0, 3], "scale": [-2, 2, 2]}, {"mesh": 0}, hidden]);
    let scene = Asset::new()
        .set("nodes", nodes)
        .set("scenes", json!([{"nodes": [2]}, {"nodes": [1]}]))
        .set("scene", json!(1))
        .load();
    assert_eq!(scene.bounds(), Bounds { min: Vec3::new(-4.0, 0.0, 0.0), max: Vec3::new(-2.0, 2.0, 0.0) });
    assert_eq!(object(&scene).sides, Sides { reversed: false, cull_back: true });
}

#[test]
fn a_zero_scale_stays_invertible() {
    let scene = Asset::new().set("nodes/0/scale", json!([0, 0, 0])).load();
    assert!(scene.nodes[0].transform.inverse().is_finite() && scene.bounds().radius() < 1e-5);
}

#[test]
fn gpu_instances_lie_within_their_node() {
    let mut asset = Asset::new();
    let places = asset.floats("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 3.0]);
    asset.set("nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", json!(places));
    let scene = asset.set("nodes/0/scale", json!([2, 2, 2])).load();
    assert_eq!((objects(&scene).len(), scene.bounds().max.z), (2, 6.0));
}

#[test]
fn textures_have_their_channels_and_encodings() {
    let texture = json!({"index": 0});
    let object = with_material(json!({
        "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 0.5, 0.5], "baseColorTexture": texture, "metallicRoughnessTexture": texture},
        "occlusionTexture": {"index": 0, "strength": 0.5}, "alphaMode": "MASK", "alphaCutoff": 0.25,
    }));
    let (it, cutout) = (standard(&object), object.cutout.as_ref().unwrap());
    assert_near(it.base_color.average(), [0.2158, 0.0513, 0.5]);
    assert_near([&it.occlusion, &it.roughness, &it.metallic].map(|texture| texture.average().x), [0.751, 0.251, 1.0]);
    assert_eq!((cutout.mode, cutout.alpha.average().x), (AlphaMode::Mask(0.25), 0.1));
}

#[test]
fn a_normal_maps_transform_sampler_and_coordinate_set_are_heeded() {
    let transform =
        json!({"offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [0.5, 1], "texCoord": 3});
    let mut asset = Asset::new();
    asset.attribute("TEXCOORD_3", "VEC2", &[0.5; 6]).material(json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "normalTexture": {"index": 0, "extensions": {"KHR_texture_transform": transform}},
    }));
    asset
        .set("samplers", json!([{"magFilter": 9728, "wrapS": 33071, "wrapT": 33648}]))
        .set("textures/0/sampler", json!(0));
    let scene = asset.load();
    let normals = lookup(object(&scene).material.relief.as_ref().unwrap().texture());
    assert!(normals.mapping.transform.transform_point2(Vec2::X).abs_diff_eq(vec2(0.0, 0.5), 1e-6));
    assert_eq!(
        (normals.mapping.source, normals.wrap, normals.nearest),
        (Coordinates::SecondUv, [Wrap::Clamp, Wrap::Mirror], true)
    );
    assert_eq!(mesh(object(&scene)).second_uvs, [Vec2::splat(0.5); 3]);
}

#[test]
fn material_extensions_set_their_layers_emission_and_medium() {
    let object = with_material(json!({"emissiveFactor": [1, 0.5, 0], "doubleSided": true, "extensions": {
        "KHR_materials_emissive_strength": {"emissiveStrength": 4}, "KHR_materials_ior": {"ior": 1.25},
        "KHR_materials_specular": {"specularFactor": 0.1}, "KHR_materials_clearcoat": {"clearcoatFactor": 0.2},
        "KHR_materials_sheen": {"sheenColorFactor": [0.3, 0, 0]}, "KHR_materials_transmission": {"transmissionFactor": 0.4},
        "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [0.5, 1, 1]},
    }}));
    let (it, emission) = (standard(&object), object.emission.as_ref().unwrap());
    assert_eq!(
        [&it.specular, &it.clearcoat, &it.sheen_color, &it.transmission].map(|it| it.average().x),
        [0.1, 0.2, 0.3, 0.4]
    );
    assert_eq!((it.ior, it.solid, emission.radiance, emission.two_sided), (1.25, true, Vec3::new(4.0, 2.0, 0.0), true));
    assert_near((-2.0 * object.media.unwrap().inside.sigma_a).exp(), [0.5, 1.0, 1.0]);
    assert_eq!(with_material(json!({"extensions": {"KHR_materials_unlit": {}}})).material.kind.label(), "unlit");
    let older =
        with_material(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": {"glossinessFactor": 0.75}}}));
    assert_eq!(standard(&older).roughness.average().x, 0.25);
}

#[test]
fn vertex_colours_tint_the_base_colour() {
    let scene = Asset::new().attribute("COLOR_0", "VEC3", &[0.5; 9]).load();
    assert_eq!(mesh(object(&scene)).colors, [Vec4::new(0.5, 0.5, 0.5, 1.0); 3]);
    assert!(scene.summary().features.contains("vertex colours"));
}

#[test]
fn a_webp_image_is_preferred_to_its_fallback() {
    let mut webp = Vec::new();
    image_webp::WebPEncoder::new(&mut webp).encode(&[0, 255, 0], 1, 1, image_webp::ColorType::Rgb8).unwrap();
    let mut asset = Asset::new();
    asset.material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})).folder.write("a.webp", webp);
    let image = asset.push("images", json!({"uri": "a.webp"}));
    let scene = asset.set("textures/0/extensions/EXT_texture_webp/source", json!(image)).load();
    assert_eq!((color(&object(&scene).material), scene.files.len()), (Vec3::Y, 2));
}

#[test]
fn cameras_and_lights_keep_their_units() {
    let mut asset = Asset::new();
    asset.set("cameras", json!([{"orthographic": {"xmag": 3, "ymag": 2, "zfar": 9}}])).set("nodes/0/camera", json!(0));
    asset.set(
        "extensions/KHR_lights_punctual/lights",
        json!([{"type": "spot", "color": [1, 0, 0], "intensity": 50, "range": 4}]),
    );
    let scene = asset.set("nodes/0/extensions/KHR_lights_punctual/light", json!(0)).load();
    assert_eq!((camera(&scene).0.projection, camera(&scene).0.far), (Projection::Orthographic { scale: 2.0 }, 9.0));
    assert_eq!(scene.film.size.to_array(), [1080, 720]);
    assert!(matches!(light(&scene).0, Light::Spot { intensity, range: 4.0, .. } if *intensity == 50.0 * Vec3::X));
}

#[test]
fn a_camera_clips_ignores_scale_and_works_on_a_hidden_node() {
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    let nodes = json!([{"children": [1], "scale": [2, 1, 0.01], "extensions": hidden}, {"camera": 0, "mesh": 0}]);
    let cameras = json!([{"perspective": {"yfov": 1, "znear": 2, "zfar": 9}}]);
    let scene = Asset::new().set("nodes", nodes).set("cameras", cameras).load();
    let (camera, node_to_world) = camera(&scene);
    assert_eq!((camera.near, camera.far, camera.placed_by(node_to_world)), (2.0, 9.0, glam::Affine3A::IDENTITY));
    assert!(objects(&scene).is_empty());
}

#[test]
fn only_a_file_with_its_own_camera_and_an_emitter_goes_without_the_studio() {
    for (has_camera, texel, gets_studio) in [(true, 255, false), (true, 0, true), (false, 255, true)] {
        let mut asset = Asset::new();
        asset.material(json!({"emissiveFactor": [1, 0, 0], "emissiveTexture": {"index": 0}}));
        asset.set("images/0", json!({"uri": "a.png"})).folder.write("a.png", png(&[[texel; 4]]));
        if has_camera {
            asset.set("cameras", json!([{"perspective": {"yfov": 1}}])).set("nodes/0/camera", json!(0));
        }
        let mut scene = asset.load();
        scene.frame_and_light();
        assert_eq!(scene.nodes.iter().any(|node| node.light.is_some()), gets_studio);
    }
}

#[test]
fn skins_follow_their_reordered_joints_and_morph_weights_are_animated() {
    let scene = Asset::new().animated().load();
    assert_eq!(
        (mesh(object(&scene)).joints[0], mesh(object(&scene)).joint_weights[0]),
        ([1, 0, 0, 0], Vec4::new(0.75, 0.25, 0.0, 0.0))
    );
    assert_near(scene.bounds().min, [3.0, 1.0, 0.0]);
    assert_eq!((scene.animations[0].duration(), scene.animations[0].tracks[0].sample(0.5)), (2.0, vec![0.25]));
}

#[test]
fn morph_animation_reaches_every_primitive() {
    let mut asset = Asset::new();
    let primitive = asset.animated().json["meshes"][0]["primitives"][0].clone();
    let scene = asset.set("meshes/0/primitives", json!([primitive, primitive])).load();
    let targets: Vec<_> = scene.animations[0].tracks.iter().map(|track| &scene.nodes[track.node]).collect();
    assert!(targets.len() == 2 && targets.iter().all(|node| node.object.is_some()));
}
