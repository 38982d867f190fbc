//! Writes small glTF assets.

use base64::Engine;
use lucerna_content::{Error, Scene, load};
use serde_json::{Value, json};

use super::Folder;

/// A document and its one buffer. It starts as a node with a mesh of one triangle.
pub struct Asset {
    pub json: Value,
    pub buffer: Vec<u8>,
    pub folder: Folder,
}

impl Asset {
    pub fn new() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{}]}], "accessors": [], "bufferViews": [],
        });
        let mut asset = Self { json, buffer: Vec::new(), folder: Folder::new() };
        asset.attribute("POSITION", "VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
        asset
    }

    /// Sets the value at a path such as `nodes/0/scale`, and makes the objects on the way.
    pub fn set(&mut self, path: &str, value: Value) -> &mut Self {
        *path.split('/').fold(&mut self.json, |parent, key| match key.parse::<usize>() {
            Ok(index) => &mut parent[index],
            Err(_) => &mut parent[key],
        }) = value;
        self
    }

    pub fn primitive(&mut self, path: &str, value: Value) -> &mut Self {
        self.set(&format!("meshes/0/primitives/0/{path}"), value)
    }

    pub fn push(&mut self, list: &str, value: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(value);
        list.len() - 1
    }

    pub fn view<T: bytemuck::Pod>(&mut self, values: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(values)});
        self.buffer.extend(bytemuck::cast_slice(values));
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, kind: &str, component: u32, values: &[T]) -> usize {
        let width = kind.strip_prefix("VEC").map_or(1, |width| width.parse().unwrap());
        let view = self.view(values);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": kind, "count": values.len() / width}),
        )
    }

    pub fn floats(&mut self, kind: &str, values: &[f32]) -> usize {
        self.accessor(kind, 5126, values)
    }

    pub fn attribute(&mut self, name: &str, kind: &str, values: &[f32]) -> &mut Self {
        let accessor = self.floats(kind, values);
        self.primitive(&format!("attributes/{name}"), json!(accessor))
    }

    pub fn indices(&mut self, indices: &[u16]) -> &mut Self {
        let accessor = self.accessor("SCALAR", 5123, indices);
        self.primitive("indices", json!(accessor))
    }

    /// Gives the triangle a material, and the document a texture that it may use.
    pub fn material(&mut self, material: Value) -> &mut Self {
        let view = self.view(&super::png(&[[128, 64, 255, 51]]));
        self.set("images", json!([{"bufferView": view}])).set("textures", json!([{"source": 0}]));
        self.set("materials", json!([material])).primitive("material", json!(0))
    }

    /// Gives the triangle a skin, a morph target and an animation of the latter.
    pub fn animated(&mut self) -> &mut Self {
        let joints = self.accessor("VEC4", 5121, &[0u8, 1, 9, 9].repeat(3));
        let offsets = self.floats("VEC3", &[0.0, 0.0, 1.0].repeat(3));
        let (times, weights) = (self.floats("SCALAR", &[0.0, 2.0]), self.floats("SCALAR", &[0.0, 1.0]));
        self.primitive("attributes/JOINTS_0", json!(joints)).attribute(
            "WEIGHTS_0",
            "VEC4",
            &[1.0, 3.0, 0.0, 0.0].repeat(3),
        );
        self.primitive("targets", json!([{"POSITION": offsets}])).set("skins", json!([{"joints": [2, 1]}]));
        self.set(
            "nodes",
            json!([{"mesh": 0, "skin": 0}, {"translation": [4, 0, 0]}, {"children": [1], "translation": [0, 1, 0]}]),
        );
        let channel = json!({"sampler": 0, "target": {"node": 0, "path": "weights"}});
        self.set("animations", json!([{"channels": [channel], "samplers": [{"input": times, "output": weights}]}]))
    }

    pub fn embedded(&mut self) -> String {
        let data = base64::engine::general_purpose::STANDARD.encode(&self.buffer);
        self.set("buffers", json!([{"uri": format!("data:application/octet-stream;base64,{data}")}]));
        serde_json::to_string_pretty(&self.json).unwrap()
    }

    pub fn glb(&mut self) -> Vec<u8> {
        let json = self.set("buffers", json!([{}])).json.to_string();
        let word = |value: usize| (value as u32).to_le_bytes();
        let length = word(28 + json.len() + self.buffer.len());
        let parts: [&[u8]; 9] = [
            b"glTF",
            &word(2),
            &length,
            &word(json.len()),
            b"JSON",
            json.as_bytes(),
            &word(self.buffer.len()),
            b"BIN\0",
            &self.buffer,
        ];
        parts.concat()
    }

    pub fn try_load(&mut self) -> Result<Scene, Error> {
        let text = self.embedded();
        load(self.folder.write("model.gltf", text))
    }

    pub fn load(&mut self) -> Scene {
        self.try_load().unwrap()
    }
}
