//! Mirrored nodes, and normal maps on meshes that lack attributes.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Quat, Vec3, vec3};
use lucerna_passes::testing::Harness;
use serde_json::{Value, json};

use crate::{harness, middle, render};

/// Towards the light, which makes a white surface that faces it show as 1.
const LIGHT: Vec3 = vec3(0.48, 0.36, 0.8);
/// What the normal map holds, and the same as bytes.
const TILTED: Vec3 = vec3(0.6, 0.0, 0.8);
const TEXEL: [u8; 3] = [204, 128, 230];

/// A white square that faces +z, with its texture upright, seen from the front.
struct Square {
    attributes: Vec<&'static str>,
    node: Value,
    material: Value,
}

impl Square {
    fn with(attributes: &[&'static str]) -> Self {
        let matte = json!({"KHR_materials_specular": {"specularFactor": 0}});
        let material =
            json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": matte, "normalTexture": {"index": 0}});
        Self { attributes: [&["POSITION"], attributes].concat(), node: json!({"mesh": 0}), material }
    }

    fn scaled(mut self, scale: [f32; 3]) -> Self {
        self.node["scale"] = json!(scale);
        self
    }

    fn material(mut self, key: &str, value: Value) -> Self {
        self.material[key] = value;
        self
    }

    /// Checks that both pipelines shade it with this normal. Zero stands for a square that is not seen.
    #[track_caller]
    fn assert_normal(&self, harness: &mut Harness, normal: Vec3) {
        // The tangents are turned from `u` to +y, to tell them from generated ones.
        let vertex = |[x, y]: [f32; 2]| [x, y, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.5 + 0.5 * x, 0.5 - 0.5 * y];
        let vertices = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(vertex);
        let mut image = std::io::Cursor::new(Vec::new());
        image::RgbImage::from_pixel(1, 1, TEXEL.into()).write_to(&mut image, image::ImageFormat::Png).unwrap();
        let document = self.document().to_string();
        let files = [
            ("a.gltf", document.as_bytes()),
            ("carré 1.bin", bytemuck::cast_slice(&vertices)),
            ("法線.png", image.get_ref()),
        ];
        for (mode, picture) in render(harness, &files) {
            let (actual, expected) = (middle(&picture), normal.dot(LIGHT));
            assert!((actual - expected).abs() < 0.03, "{mode} gave {actual} and not {expected} for {document}");
        }
    }

    fn document(&self) -> Value {
        let layout =
            [("POSITION", "VEC3", 0), ("NORMAL", "VEC3", 12), ("TANGENT", "VEC4", 24), ("TEXCOORD_0", "VEC2", 40)];
        let accessors = layout.map(|(_, kind, offset)| {
            json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "type": kind, "count": 4})
        });
        let present = layout.iter().enumerate().filter(|(_, attribute)| self.attributes.contains(&attribute.0));
        let attributes: Value = present.map(|(index, attribute)| (attribute.0, index)).collect();
        let sun = json!({"rotation": Quat::from_rotation_arc(Vec3::Z, LIGHT).to_array(), "extensions": {"KHR_lights_punctual": {"light": 0}}});
        json!({
            "asset": {"version": "2.0"},
            "nodes": [self.node, {"camera": 0, "translation": [0, 0, 3]}, sun],
            "cameras": [{"orthographic": {"xmag": 2, "ymag": 2, "zfar": 9}}],
            "extensions": {"KHR_lights_punctual": {"lights": [{"type": "directional", "intensity": PI}]}},
            "meshes": [{"primitives": [{"attributes": attributes, "material": 0, "mode": 5}]}],
            "materials": [self.material], "textures": [{"source": 0}], "images": [{"uri": "法線.png"}],
            "accessors": accessors, "bufferViews": [{"byteLength": 192, "byteStride": 48}], "buffers": [{"uri": "carr%C3%A9%201.bin"}],
        })
    }
}

#[test]
fn a_mirrored_node_keeps_its_front() {
    let harness = &mut harness();
    for attributes in [&[][..], &["NORMAL"]] {
        let plain = || Square::with(attributes).material("normalTexture", Value::Null);
        plain().assert_normal(harness, Vec3::Z);
        plain().scaled([-1.0, 1.0, 1.0]).assert_normal(harness, Vec3::Z);
        plain().scaled([1.0, 1.0, -1.0]).assert_normal(harness, Vec3::ZERO);
        plain().scaled([-1.0, -1.0, -1.0]).material("doubleSided", json!(true)).assert_normal(harness, Vec3::Z);
    }
}

#[test]
fn a_normal_map_follows_given_tangents_or_else_generated_ones() {
    let harness = &mut harness();
    Square::with(&["NORMAL", "TANGENT", "TEXCOORD_0"]).assert_normal(harness, TILTED.rotate_z(FRAC_PI_2));
    Square::with(&["NORMAL", "TEXCOORD_0"]).assert_normal(harness, TILTED);
    Square::with(&["TANGENT", "TEXCOORD_0"]).assert_normal(harness, TILTED);
}

#[test]
fn a_normal_map_follows_a_mirror_and_shows_its_reverse_from_behind() {
    let harness = &mut harness();
    let square = || Square::with(&["NORMAL", "TEXCOORD_0"]).material("doubleSided", json!(true));
    square().scaled([-1.0, 1.0, 1.0]).assert_normal(harness, TILTED.with_x(-TILTED.x));
    square().scaled([1.0, 1.0, -1.0]).assert_normal(harness, TILTED.with_x(-TILTED.x));
}

#[test]
fn a_turned_normal_map_turns_its_normals() {
    let harness = &mut harness();
    let turned = json!({"index": 0, "extensions": {"KHR_texture_transform": {"rotation": FRAC_PI_2}}});
    Square::with(&["NORMAL", "TEXCOORD_0"])
        .material("normalTexture", turned)
        .assert_normal(harness, TILTED.rotate_z(-FRAC_PI_2));
}

#[test]
fn a_mesh_with_no_coordinates_is_shaded_evenly() {
    let harness = &mut harness();
    Square::with(&["NORMAL"]).assert_normal(harness, TILTED);
}
