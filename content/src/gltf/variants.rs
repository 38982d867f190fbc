//! Lists what each of a glTF document's material variants gives each node.

use super::Source;
use super::meshes::MeshObjects;
use super::nodes::PlacedNode;
use crate::diagnostics::Diagnostics;
use crate::{Error, MaterialVariant, ObjectLook, Scene, VariantObject};

/// An empty list of unsupported features for each variant.
pub fn lists(source: &Source) -> Result<Vec<Diagnostics>, Error> {
    let count = source.document.extensions.variants.variants.len();
    let charged = source.budget().charge_array::<(Diagnostics, MaterialVariant)>(count);
    charged.map_err(|cause| source.error("extensions.KHR_materials_variants", cause))?;
    Ok((0..count).map(|_| Diagnostics::default()).collect())
}

pub fn read_all(
    source: &Source,
    placed: &[PlacedNode],
    meshes: Vec<MeshObjects>,
    lists: Vec<Diagnostics>,
) -> Result<Vec<MaterialVariant>, Error> {
    let mut variants = Vec::new();
    for (described, list) in source.document.extensions.variants.variants.iter().zip(lists) {
        let mut lists = Scene::default();
        list.finish(&mut lists);
        let (name, unsupported) = (described.name.clone(), lists.unsupported);
        variants.push(MaterialVariant { name, objects: Vec::new(), unsupported });
    }
    for (index, (described, PlacedNode { holders, .. })) in source.document.nodes.iter().zip(placed).enumerate() {
        let Some(mesh) = described.mesh.and_then(|mesh| meshes.get(mesh)) else { continue };
        // Each instance holds all of the mesh's objects in turn.
        let slots = holders.clone().zip(mesh.objects.iter().zip(&mesh.alternatives).cycle());
        for (node, (own, alternatives)) in slots.filter(|(_, (_, alternatives))| !alternatives.is_empty()) {
            let charged = source.budget().charge_array::<[VariantObject; 2]>(variants.len());
            charged.map_err(|cause| source.error(format!("nodes[{index}]"), cause))?;
            for variant in &mut variants {
                variant.objects.push(VariantObject { node, geometry: own.geometry.clone(), look: ObjectLook::of(own) });
            }
            for (variant, geometry, look) in alternatives {
                variants[*variant].objects.pop();
                variants[*variant].objects.push(VariantObject { node, geometry: geometry.clone(), look: look.clone() });
            }
        }
    }
    Ok(variants)
}
