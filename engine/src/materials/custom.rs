//! Gives textures to the fields of a type that the scene data knows nothing of.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use lucerna_content::{CustomMaterial, Texture};
use lucerna_framegraph::{Bindings, Field, Scalar, Shape};

use super::layout::SLOT_RELIEF;
use super::pack::Packer;
use super::types::MaterialValue;
use crate::registry::RegisteredType;

/// The fields that can have a texture, each with its slot. The slots from `SLOT_RELIEF` on belong to relief.
fn textured_fields(of: RegisteredType) -> impl Iterator<Item = (u32, &'static Field)> {
    let fields = if let Shape::Struct(_, fields) = of.layout().shape { fields } else { &[] };
    let takes_texture = |field: &&Field| {
        matches!(field.layout.shape, Shape::Vector(Scalar::Float, 1 | 3)) && !field.name.starts_with('_')
    };
    (0..SLOT_RELIEF).zip(fields.iter().filter(takes_texture))
}

/// A stock type's value, whose fields are 1 until the textures that name them are multiplied in.
pub fn with_textures(value: MaterialValue, textures: Vec<(&str, &Texture)>) -> CustomMaterial {
    let textures = textures.into_iter().map(|(field, texture)| (field.to_owned(), texture.clone())).collect();
    CustomMaterial { label: value.parameters.registered_type().name(), value: Arc::new(value), textures }
}

/// Sends each texture to its field's slot, and multiplies the field by the texture's constant factor.
pub fn pack(packer: &mut Packer, custom: &CustomMaterial) -> Result<MaterialValue, String> {
    let mut value = MaterialValue::of(custom).ok_or("it was not made by a `MaterialType`")?.clone();
    let of = value.parameters.registered_type();
    for (index, (name, texture)) in custom.textures.iter().enumerate() {
        let Some((slot, field)) = textured_fields(of).find(|(_, field)| field.name == name) else {
            let names = Vec::from_iter(textured_fields(of).map(|(_, field)| field.name)).join(", ");
            return Err(format!("`{name}` is not among its fields that can have a texture ({names})"));
        };
        if custom.textures[..index].iter().any(|(earlier, _)| earlier == name) {
            return Err(format!("`{name}` has two textures"));
        }
        let factor = packer.program.color(slot, texture);
        scale(&mut value.parameters.bytes_mut()[field.offset..][..field.layout.size], factor);
    }
    packer.textured_type = Some(of).filter(|_| !custom.textures.is_empty());
    Ok(value)
}

fn scale(floats: &mut [u8], factor: Vec3) {
    for (bytes, factor) in floats.chunks_exact_mut(size_of::<f32>()).zip(factor.to_array()) {
        let product = bytemuck::pod_read_unaligned::<f32>(bytes) * factor;
        bytes.copy_from_slice(bytemuck::bytes_of(&product));
    }
}

/// The types that have textures in the scene, by name.
#[derive(Default)]
pub struct CustomFields(BTreeMap<&'static str, RegisteredType>);

impl CustomFields {
    pub fn note(&mut self, of: Option<RegisteredType>) {
        self.0.extend(of.map(|of| (of.name(), of)));
    }

    /// Defines `TEXTURED_TYPES` as `TEXTURED_TYPE(Type, TEXTURED_COLOR(field, slot) ...)` for each, if there are any.
    pub fn define(&self, bindings: Bindings) -> Bindings {
        let describe_field = |(slot, field): (u32, &Field)| {
            let kind = if field.layout.size == size_of::<Vec3>() { "COLOR" } else { "NUMBER" };
            format!("TEXTURED_{kind}({}, {slot}) ", field.name)
        };
        let describe_type = |(name, &of)| {
            format!("TEXTURED_TYPE({name}, {}) ", String::from_iter(textured_fields(of).map(describe_field)))
        };
        let list = String::from_iter(self.0.iter().map(describe_type));
        if list.is_empty() { bindings } else { bindings.define("TEXTURED_TYPES", list) }
    }
}
