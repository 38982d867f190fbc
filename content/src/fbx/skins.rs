//! Reads an FBX mesh's skin. Its joints are the file's clusters, and then the mesh's own node, which holds the vertices
//! that no cluster does.

use std::sync::Arc;

use glam::{Affine3A, Vec4};

use super::nodes::{index_of, transform};
use crate::limits::Budget;
use crate::models::{ModelContext, affine};
use crate::{Error, Skin, TriangleMesh};

fn deformer(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    mesh.skin_deformers.first().map(|skin| &**skin).filter(|skin| !skin.clusters.is_empty())
}

pub fn skin(node: &ufbx::Node, mesh: &ufbx::Mesh, context: &ModelContext) -> Result<Option<Arc<Skin>>, Error> {
    let Some(deformer) = deformer(mesh) else { return Ok(None) };
    let fault = |cause: String| Error::new(context.place("node", &node.element.name), cause);
    if deformer.clusters.len() > u16::MAX.into() {
        return Err(fault(format!("the skin has more than the limit of {} joints", u16::MAX)));
    }
    context.budget().charge_array::<(usize, Affine3A)>(deformer.clusters.len() + 1).map_err(fault)?;
    let own = (index_of(node), transform(&node.geometry_transform));
    let joint = |cluster: &ufbx::SkinCluster| {
        cluster.bone_node.as_ref().map_or(own, |bone| (index_of(bone), affine(&cluster.geometry_to_bone)))
    };
    let (joints, inverse_binds): (Vec<_>, Vec<_>) = deformer.clusters.into_iter().map(joint).chain([own]).unzip();
    if !inverse_binds.iter().all(Affine3A::is_finite) {
        return Err(fault("a joint's bind transform is too large, or not finite".into()));
    }
    Ok(Some(Arc::new(Skin { joints, inverse_binds: inverse_binds.into() })))
}

/// Gives each vertex the joints of the file's vertex in `origins`.
pub fn add_influences(
    mesh: &ufbx::Mesh,
    origins: &[u32],
    built: &mut TriangleMesh,
    budget: &Budget,
) -> Result<(), String> {
    let Some(deformer) = deformer(mesh) else { return Ok(()) };
    budget.charge_array::<([u16; 4], Vec4)>(origins.len())?;
    let mut influences = Vec::new();
    for &origin in origins {
        influences.clear();
        if let Some(vertex) = deformer.vertices.get(origin as usize) {
            let weights = deformer.weights.iter().skip(vertex.weight_begin as usize).take(vertex.num_weights as usize);
            influences.extend(weights.map(|it| (it.cluster_index as u16, it.weight as f32)));
        }
        if !influences.iter().any(|&(_, weight)| weight > 0.0) {
            influences.push((deformer.clusters.len() as u16, 1.0));
        }
        budget.charge_array::<(u16, f32)>(influences.len().saturating_sub(4))?;
        built.push_influences(&mut influences);
    }
    Ok(())
}
