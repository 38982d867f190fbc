//! Asks a shader what it needs, for a caller that runs shaders which it has never seen.

use std::sync::Arc;

use ash::vk;

use super::builder::PassBuilder;
use crate::shader::reflect::{Slot, SlotKind};
use crate::{Bindings, Graph, Result, Scalar, ShaderFile};

/// An image or a buffer that a compiled shader uses.
#[derive(Clone, Debug, PartialEq)]
pub struct ShaderResource {
    /// Its name in HLSL.
    pub name: String,
    /// What it is declared as.
    pub shape: BindingShape,
    /// Whether its type starts with `RW`.
    pub is_writable: bool,
}

/// What a [`ShaderResource`] is declared as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BindingShape {
    /// A texture.
    Image {
        /// Whether it is a `Texture3D`.
        is_volume: bool,
        /// Whether it is a `Texture2DArray`.
        is_array: bool,
        /// The type of each channel.
        scalar: Scalar,
        /// How many channels a write sets: 1, 2 or 4.
        channels: u32,
    },
    /// A structured or byte-address buffer.
    Buffer {
        /// The size of an element, or of a word.
        stride: u64,
    },
}

impl ShaderResource {
    fn of(slot: &Slot) -> Option<Self> {
        let shape = match &slot.kind {
            &SlotKind::Image { view, scalar, channels } => BindingShape::Image {
                is_volume: view == vk::ImageViewType::TYPE_3D,
                is_array: view == vk::ImageViewType::TYPE_2D_ARRAY,
                scalar,
                channels,
            },
            SlotKind::Buffer(element) => BindingShape::Buffer {
                stride: element.as_ref().map_or(size_of::<u32>(), |element| element.size) as u64,
            },
            SlotKind::Constants(_) | SlotKind::Structure | SlotKind::Report(_) => return None,
        };
        Some(Self { name: slot.name.to_string(), shape, is_writable: slot.writable })
    }
}

impl Graph {
    /// A shader's file, and then each that it may include. There are none if it cannot be read.
    pub fn shader_files(&self, shader: &str) -> Arc<[ShaderFile]> {
        self.library.files_of(shader)
    }

    /// Makes [`reflect`](PassBuilder::reflect) leave a new shader to
    /// [`Gpu::compile_in_background`](crate::Gpu::compile_in_background), so that declaring never waits for a compiler.
    pub fn postpone_reflection(&mut self) {
        self.postponed.get_or_insert_default();
    }

    /// Whether no reflection has been postponed. If one has, the graph lacks that pass: submit it, for the sake of its
    /// uploads, but do not show its image.
    pub fn is_complete(&self) -> bool {
        self.postponed.as_ref().is_none_or(Vec::is_empty)
    }
}

impl<Kind> PassBuilder<'_, Kind> {
    /// Says that the shader's author writes no Rust. Errors then advise changes to the HLSL, and an edit to it takes
    /// effect only in a frame that has [`reflect`](Self::reflect)ed it.
    ///
    /// The shader is offered `others` under each name that nothing else binds.
    pub fn lone(mut self, others: &Bindings) -> Self {
        self.work().bags.insert(0, others.clone());
        self.work().is_lone = true;
        self.work().has_reflected_constants = true;
        self
    }

    /// Compiles the shader as declared so far, and returns the images and buffers that it uses. No pass is added.
    ///
    /// While an edit waits to replace the shader, those of both versions are listed, the newer first. There is no
    /// list if the graph [postpones](Graph::postpone_reflection) this.
    pub fn reflect(mut self) -> Result<Option<Vec<ShaderResource>>> {
        let library = self.graph.library.clone();
        if !library.has(self.work())
            && let Some(postponed) = &mut self.graph.postponed
        {
            postponed.extend(self.graph.passes.pop());
            return Ok(None);
        }
        let versions = library.versions(self.work());
        let pass = self.graph.passes.pop().expect("the builder added a pass");
        let mut resources: Vec<ShaderResource> = Vec::new();
        for pipeline in versions.map_err(|error| pass.own(error))? {
            for resource in pipeline.interface.slots.iter().filter_map(ShaderResource::of) {
                if resources.iter().all(|known| known.name != resource.name) {
                    resources.push(resource);
                }
            }
            self.graph.reflected.push(pipeline);
        }
        Ok(Some(resources))
    }
}
