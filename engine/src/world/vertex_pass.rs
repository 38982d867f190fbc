//! Lets a user's compute passes write the vertices of a mesh.

use std::sync::Arc;

use glam::Vec3;
use lucerna_framegraph::{Bindings, Buffer, ComputePass, Graph, gpu_struct};

gpu_struct! {
    /// The mesh that a [`VertexPass`] writes, as `lib/deform.hlsl` sees it.
    pub struct DeformedMesh {
        /// The low corner of the box that its vertices stay within.
        pub bounds_min: Vec3,
        /// How many vertices it has.
        pub vertex_count: u32,
        /// The high corner of that box.
        pub bounds_max: Vec3,
        /// How many triangles it has.
        pub triangle_count: u32,
        /// Its start among the scene's vertices.
        pub first_vertex: u32,
        /// Its start among the scene's indices.
        pub first_index: u32,
        /// Unused.
        pub _pad: [u32; 2],
    }
}

/// Moves the vertices of the entity's [`Mesh`](super::Mesh) on the GPU, after its morph weights and skeleton have.
///
/// The passes run when the component is added, replaced or borrowed mutably, and when the pose changes. Each time, they
/// start from the pose.
#[derive(Clone)]
pub struct VertexPass {
    reach: f32,
    declare: Arc<dyn Fn(&mut VertexWriter) + Send + Sync>,
}

impl VertexPass {
    /// `declare` adds the passes. They may take a vertex up to `reach` outside the box around the pose, along each axis
    /// of the mesh's own space. One that goes further is held there.
    pub fn new(reach: f32, declare: impl Fn(&mut VertexWriter) + Send + Sync + 'static) -> Self {
        Self { reach, declare: Arc::new(declare) }
    }

    /// `None` if it is not a distance.
    pub(crate) fn reach(&self) -> Option<f32> {
        (self.reach >= 0.0 && self.reach.is_finite()).then_some(self.reach)
    }

    pub(crate) fn declare(&self, graph: &mut Graph, mesh: DeformedMesh, vertices: &mut Buffer, indices: &Buffer) {
        (self.declare)(&mut VertexWriter { graph, mesh, vertices, indices });
    }
}

/// What a [`VertexPass`] declares its passes with.
pub struct VertexWriter<'a> {
    /// The frame's graph. Each entity has a scope of its own in it, and so its own persistent buffers.
    pub graph: &'a mut Graph,
    /// The mesh's counts and bounds.
    pub mesh: DeformedMesh,
    vertices: &'a mut Buffer,
    indices: &'a Buffer,
}

impl VertexWriter<'_> {
    /// Starts a pass whose shader includes `lib/deform.hlsl`, and loads or stores vertices.
    pub fn compute(&mut self, file: &str) -> ComputePass<'_> {
        let mesh = Bindings::new().uniform("deformed_mesh", self.mesh).read("deformed_indices", self.indices);
        self.graph.compute(file).bind(&mesh).read_write("deformed_vertices", self.vertices)
    }
}
