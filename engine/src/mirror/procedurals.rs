//! Keeps the parameters of the procedural shapes in use.

use lucerna_framegraph::{Bindings, Graph};
use rustc_hash::FxHashSet;

use crate::layout::{MESH_BOX, MeshInfo, SHAPE_TRIANGLES};
use crate::procedural::AnyShape;
use crate::registry::{Registry, ValueSlot};

pub(super) struct Procedurals {
    registry: Registry,
    /// The ids of the types that have stated an area, and so define `shape_sample`.
    sampled_types: FxHashSet<u32>,
    count: u32,
    boxed_count: u32,
}

impl Procedurals {
    pub fn new() -> Self {
        Self { registry: Registry::new("shape"), sampled_types: FxHashSet::default(), count: 0, boxed_count: 0 }
    }

    /// Stores a shape, and points its mesh's description at it.
    pub fn add(&mut self, shape: &dyn AnyShape, info: &mut MeshInfo) {
        ValueSlot { type_id: info.shape, index: info.shape_index } = self.registry.insert(&shape.value());
        if let Some(area) = shape.area().filter(|&area| area > 0.0) {
            info.shape_area = area;
            self.sampled_types.insert(info.shape);
        }
        self.count += 1;
        self.boxed_count += u32::from(info.flags & MESH_BOX != 0);
    }

    /// Frees a mesh's shape, if it has one.
    pub fn remove(&mut self, info: &MeshInfo) {
        if info.shape != SHAPE_TRIANGLES {
            self.registry.remove(ValueSlot { type_id: info.shape, index: info.shape_index });
            self.count -= 1;
            self.boxed_count -= u32::from(info.flags & MESH_BOX != 0);
        }
    }

    pub fn has_boxed(&self) -> bool {
        self.boxed_count > 0
    }

    /// Sends any changes, and adds what `lib/shape.hlsl` needs to `bindings`.
    pub fn upload(&mut self, graph: &mut Graph, bindings: Bindings) -> Bindings {
        let bindings = bindings.define("HAS_PROCEDURALS", self.count > 0);
        if self.count == 0 {
            return bindings;
        }
        let sampled = self.registry.type_list(|of| self.sampled_types.contains(&of.id()));
        let bindings = bindings.define("SAMPLED_SHAPE_TYPES", sampled).define("HAS_BOXED_SHAPES", self.has_boxed());
        self.registry.upload(graph, bindings)
    }
}
