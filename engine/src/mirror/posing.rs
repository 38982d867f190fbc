//! The passes that write posed vertices: one for all skins and morphs, and then users' own.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use lucerna_framegraph::{Bindings, Buffer, Error, Graph, gpu_struct};
use rayon::prelude::*;

use super::rigs::Rig;
use crate::batch::{threads_for, upload_padded, upload_padded_with};
use crate::layout::{Instance, MESH_TANGENTS, MeshInfo, NONE};
use crate::split::split;
use crate::world::pose::Pose;
use crate::{DeformedMesh, Entity, VertexPass};

/// The fewest meshes whose joints are worth a task of their own.
const MESHES_PER_TASK: usize = 128;

gpu_struct! {
    /// One mesh to pose.
    struct PoseJob {
        /// Its first thread.
        first: u32,
        first_rest: u32,
        first_vertex: u32,
        /// `NONE` if it has no tangents.
        first_detail: u32,
        /// `NONE` if it has no skeleton.
        first_joint: u32,
        first_morph: u32,
        morph_count: u32,
        _pad: u32,
    }

    /// A list of offsets whose weight is not zero.
    struct ActiveMorph {
        /// The weight on the position, the normal and the tangent, of which two are zero.
        weights: Vec3,
        first_offset: u32,
        offset_count: u32,
        _pad: [u32; 3],
    }

    struct PoseBatch {
        job_count: u32,
        vertex_count: u32,
        _pad: [u32; 2],
    }
}

/// A new pose for the mesh in a slot.
pub(super) struct Deformation {
    pub slot: u32,
    pub entity: Entity,
    /// With the pose's bounds.
    pub info: MeshInfo,
    pub rig: Arc<Rig>,
    pub pose: Arc<Pose>,
    pub pose_error: f32,
    pub pass: Option<VertexPass>,
}

/// The scene's buffers that posing writes or reads.
pub(super) struct PosedBuffers<'a> {
    pub vertices: &'a mut Buffer,
    pub details: &'a mut Buffer,
    pub indices: &'a Buffer,
}

/// Writes the vertices of these meshes.
pub(super) fn pose(graph: &mut Graph, deformations: &[Deformation], rigs: &Bindings, buffers: PosedBuffers) {
    let (mut jobs, mut morphs, mut row_ranges) = (Vec::new(), Vec::new(), Vec::new());
    let (mut vertex_count, mut joint_count) = (0, 0);
    for Deformation { info, rig, pose, .. } in deformations {
        let first_morph = morphs.len() as u32;
        morphs.extend(active_morphs(rig, pose));
        jobs.push(PoseJob {
            first: vertex_count,
            first_rest: rig.vertices.start,
            first_vertex: info.first_vertex,
            first_detail: if info.flags & MESH_TANGENTS == 0 { NONE } else { info.first_detail },
            first_joint: if pose.joints.is_empty() { NONE } else { joint_count },
            first_morph,
            morph_count: morphs.len() as u32 - first_morph,
            _pad: 0,
        });
        row_ranges.push(3 * joint_count..3 * (joint_count + pose.joints.len() as u32));
        vertex_count += rig.vertices.len() as u32;
        joint_count += pose.joints.len() as u32;
    }
    let joint_rows = upload_padded_with(graph, "joint_rows", 3 * joint_count as usize, |mapped: &mut [Vec4]| {
        let meshes = deformations.par_iter().zip(split(mapped, &row_ranges)).with_min_len(MESHES_PER_TASK);
        meshes.for_each(|(deformation, rows)| {
            for (rows, (_, transform)) in rows.chunks_exact_mut(3).zip(&deformation.pose.joints) {
                rows.copy_from_slice(&Instance::rows_of(transform));
            }
        });
    });
    let batch = PoseBatch { job_count: jobs.len() as u32, vertex_count, _pad: [0; 2] };
    let (jobs, morphs) = (upload_padded(graph, "pose_jobs", &jobs), upload_padded(graph, "active_morphs", &morphs));
    (graph.compute("engine/pose.hlsl").bind(rigs))
        .read("jobs", &jobs)
        .read("morphs", &morphs)
        .read("joint_rows", &joint_rows)
        .read_write("posed_vertices", buffers.vertices)
        .read_write("posed_details", buffers.details)
        .constants(batch)
        .dispatch(threads_for(vertex_count));

    for deformation in deformations {
        run_vertex_pass(graph, deformation, buffers.vertices, buffers.indices);
    }
}

fn active_morphs(rig: &Rig, pose: &Pose) -> impl Iterator<Item = ActiveMorph> {
    let targets = rig.targets.iter().zip(&pose.morph_weights).filter(|(_, weight)| **weight != 0.0);
    targets.flat_map(|(lists, &weight)| {
        lists.iter().zip(Vec3::AXES).filter(|(list, _)| !list.is_empty()).map(move |(list, attribute)| ActiveMorph {
            weights: weight * attribute,
            first_offset: list.start,
            offset_count: list.len() as u32,
            _pad: [0; 3],
        })
    })
}

fn run_vertex_pass(graph: &mut Graph, deformation: &Deformation, vertices: &mut Buffer, indices: &Buffer) {
    let Deformation { entity, info, rig, pass: Some(pass), .. } = deformation else { return };
    if pass.reach().is_none() {
        let problem = "its reach must be finite, and not negative".into();
        return graph.fail(Error::Resource { resource: format!("the vertex pass of entity {entity:?}"), problem });
    }
    let mesh = DeformedMesh {
        bounds_min: info.bounds_min,
        vertex_count: rig.vertices.len() as u32,
        bounds_max: info.bounds_max,
        triangle_count: info.triangle_count,
        first_vertex: info.first_vertex,
        first_index: info.first_index,
        _pad: [0; 2],
    };
    graph.scope(&format!("entity {entity:?}"), |graph| pass.declare(graph, mesh, vertices, indices));
}
