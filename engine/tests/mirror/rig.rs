//! Runs a mirror, and reads its buffers back from the GPU.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use lucerna_content::{MorphTarget, TriangleMesh};
use lucerna_engine::layout::*;
use lucerna_engine::{Entity, GpuScene, Mesh, Skeleton, World};
use lucerna_framegraph::{Gpu, ShaderSources};

pub fn gpu() -> Gpu {
    Gpu::for_tests(ShaderSources::new().embedded(lucerna_hlsl::source))
}

/// The contents of a scene's buffers on the GPU.
pub struct Contents {
    pub instances: Vec<Instance>,
    pub previous_instances: Vec<Instance>,
    pub extras: Vec<InstanceOptics>,
    pub meshes: Vec<MeshInfo>,
    pub vertices: Vec<Vertex>,
    /// Empty in a scene where nothing bends.
    pub previous_vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub uvs: Vec<Vec2>,
    pub details: Vec<VertexDetail>,
}

/// What a mesh slot stands for, wherever its parts lie in the buffers.
#[derive(Debug, PartialEq)]
pub struct ResolvedMesh {
    info: MeshInfo,
    pub corners: Vec<(Vertex, Option<Vec2>, Option<VertexDetail>)>,
}

impl Contents {
    /// Runs one frame.
    pub fn after_update(gpu: &mut Gpu, scene: &mut GpuScene, world: &mut World) -> Self {
        let mut graph = gpu.graph();
        scene.update(&mut graph, world);
        let names =
            ["instances", "previous_instances", "extras", "meshes", "vertices", "indices", "uvs", "vertex_details"];
        let [instances, previous_instances, extras, meshes, vertices, indices, uvs, details] = names.map(|name| {
            let buffer = graph.find_buffer(name).unwrap();
            graph.read_back(&buffer)
        });
        let previous_vertices = graph.find_buffer("previous_vertices").map(|buffer| graph.read_back(&buffer));
        gpu.submit(graph).unwrap();
        Self {
            instances: instances.wait(gpu).unwrap(),
            previous_instances: previous_instances.wait(gpu).unwrap(),
            extras: extras.wait(gpu).unwrap(),
            meshes: meshes.wait(gpu).unwrap(),
            vertices: vertices.wait(gpu).unwrap(),
            previous_vertices: previous_vertices.map(|read| read.wait(gpu).unwrap()).unwrap_or_default(),
            indices: indices.wait(gpu).unwrap(),
            uvs: uvs.wait(gpu).unwrap(),
            details: details.wait(gpu).unwrap(),
        }
    }

    /// An instance, or zeros past the buffer's end.
    pub fn instance(&self, id: u32) -> Instance {
        self.instances.get(id as usize).copied().unwrap_or_default()
    }

    pub fn is_alive(&self, entity: Entity) -> bool {
        self.instance(entity.id()).is_alive()
    }

    pub fn mesh(&self, slot: u32) -> ResolvedMesh {
        let info = self.meshes[slot as usize];
        let has = |flags: u32| info.flags & flags != 0;
        let corner = |&index: &u32| {
            let vertex = (info.first_vertex + index) as usize;
            let detail = || self.details[(info.first_detail + index) as usize];
            let detailed = has(MESH_TANGENTS | MESH_COLORS | MESH_SECOND_UVS);
            (self.vertices[vertex], has(MESH_UVS).then(|| self.uvs[vertex]), detailed.then(detail))
        };
        let indices = &self.indices[info.first_index as usize..][..3 * info.triangle_count as usize];
        let info = MeshInfo { first_vertex: 0, first_index: 0, first_detail: 0, ..info };
        ResolvedMesh { info, corners: indices.iter().map(corner).collect() }
    }
}

/// A unit square whose upper corners follow joint 1 and lower ones joint 0, with a morph target that adds +z.
pub fn bendable() -> Mesh {
    let mut mesh = TriangleMesh::quad();
    mesh.joints = mesh.positions.iter().map(|position| [u16::from(position.y > 0.0), 0, 0, 0]).collect();
    mesh.joint_weights = vec![Vec4::X; 4];
    mesh.tangents = vec![Vec4::X + Vec4::W; 4];
    mesh.morph_targets = vec![MorphTarget { positions: vec![Vec3::Z; 4].into(), ..MorphTarget::default() }];
    Mesh::new(mesh)
}

pub fn skeleton(joints: [Entity; 2]) -> Skeleton {
    Skeleton { joints: Arc::new(joints), inverse_binds: Arc::new([Affine3A::IDENTITY; 2]) }
}
