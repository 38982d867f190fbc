//! Charges the budget for what a glTF document's counts multiply: instances and keys.

use rustc_hash::FxHashSet;

use super::Source;
use super::hierarchy::Visit;
use super::schema::{self, entry};
use crate::{Error, limits};

/// Charges the scene's nodes, from the document's counts alone.
pub fn charge_nodes(source: &Source, visits: &[Visit]) -> Result<(), Error> {
    let mut objects = 0;
    for visit in visits {
        let fault = |cause| source.error(format!("nodes[{}]", visit.node), cause);
        source.budget().charge_nodes(1).map_err(fault)?;
        if visit.shown {
            objects += charge_objects(source, &source.document.nodes[visit.node]).map_err(fault)?;
        }
        if objects > limits::OBJECTS {
            return Err(fault(format!("the scene has more than the limit of {} objects", limits::OBJECTS)));
        }
    }
    Ok(())
}

/// Charges a node's objects, each with its name and morph weights, and returns how many they are.
fn charge_objects(source: &Source, node: &schema::Node) -> Result<usize, String> {
    let Some(mesh) = node.mesh else { return Ok(0) };
    let mesh = entry(&source.document.meshes, "meshes", mesh)?;
    let instances = source.instance_count(node)?;
    let objects = mesh.primitives.len().saturating_mul(instances.unwrap_or(1));
    // A single object stands on the node itself.
    if objects > 1 || instances.is_some() {
        source.budget().charge_nodes(objects)?;
    }
    let name = node.name.as_ref().or(mesh.name.as_ref()).map_or(0, String::len);
    let weights = mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
    source.budget().charge_array::<u8>(objects.saturating_mul(name + weights * size_of::<f32>()))?;
    Ok(objects)
}

/// Refuses, before any is read, keys whose counts add up to more than the budget.
pub fn check_room_for_keys(source: &Source) -> Result<(), Error> {
    let (mut seen, mut bytes) = (FxHashSet::default(), 0);
    for (index, animation) in source.document.animations.iter().enumerate() {
        for (number, sampler) in animation.samplers.iter().enumerate() {
            let new = [sampler.input, sampler.output].into_iter().filter(|&accessor| seen.insert(accessor));
            // An accessor's own faults are told when a channel reads it.
            for array in new.filter_map(|accessor| source.array(accessor).ok()) {
                bytes += (array.count * array.width * size_of::<f32>()) as u64;
            }
            let fault = |cause| source.error(format!("animations[{index}].samplers[{number}]"), cause);
            drop(source.budget().lend(bytes).map_err(fault)?);
        }
    }
    Ok(())
}
