//! Decompresses primitives that Draco packed.

use draco_core::{DecoderBuffer, Mesh, MeshDecoder};

use super::Source;
use super::accessors::{Component, Floats};
use super::schema::{Draco, entry};

/// A decompressed primitive.
pub struct Unpacked<'a> {
    mesh: Mesh,
    extension: &'a Draco,
}

impl<'a> Unpacked<'a> {
    pub fn new(extension: &'a Draco, source: &Source) -> Result<Self, String> {
        let mut mesh = Mesh::new();
        let mut bytes = DecoderBuffer::new(source.buffers.view(extension.buffer_view)?.0);
        MeshDecoder::new()
            .decode(&mut bytes, &mut mesh)
            .map_err(|error| format!("the Draco data is damaged: {error}"))?;
        Ok(Self { mesh, extension })
    }

    pub fn triangles(&self) -> Vec<[u32; 3]> {
        self.mesh.faces().iter().map(|face| face.map(|point| point.0)).collect()
    }

    /// The attribute with this name, if it is among those compressed. `accessor` says how to read it.
    pub fn attribute(&self, name: &str, accessor: usize, source: &Source) -> Result<Option<Floats>, String> {
        let Some(&id) = self.extension.attributes.get(name) else { return Ok(None) };
        let attribute =
            self.mesh.attribute_by_unique_id(id).ok_or_else(|| format!("the Draco data has no attribute {id}"))?;
        let accessor = entry(&source.document.accessors, "accessors", accessor)?;
        let dequantize = Component::from_code(accessor.component_type)?.dequantize(accessor.normalized);
        let width = accessor.width()?;
        let values =
            attribute.read_f32s(self.mesh.num_points(), width).into_iter().map(|value| dequantize(value.into()));
        Ok(Some(Floats { values: values.collect(), width }))
    }
}
