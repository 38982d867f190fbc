//! Reads an FBX mesh's blend shapes as morph targets. A channel may pass through several shapes on its way to full
//! weight, and each is a target.

use crate::limits::Budget;
use crate::models::vector;
use crate::shapes::VertexCopies;
use crate::{MorphOffsets, MorphTarget};

pub fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.into_iter().flat_map(|deformer| &deformer.channels)
}

/// The targets of a mesh whose vertices are copies of the file's `origins`.
pub fn targets(
    mesh: &ufbx::Mesh,
    origins: &[u32],
    has_normals: bool,
    budget: &Budget,
) -> Result<Vec<MorphTarget>, String> {
    let mut targets = Vec::new();
    if mesh.blend_deformers.is_empty() {
        return Ok(targets);
    }
    let copies = VertexCopies::new(origins);
    for stage in channels(mesh).flat_map(|channel| &channel.keyframes) {
        budget.charge_array::<MorphTarget>(1)?;
        let shape = &stage.shape;
        let offsets = |list: &[ufbx::Vec3]| {
            let share = |entry: usize| shape.offset_weights.get(entry).map_or(1.0, |&weight| weight as f32);
            let entries = shape.offset_vertices.iter().zip(list).enumerate();
            let mut all = Vec::from_iter(entries.map(|(entry, (&vertex, &it))| (vertex, share(entry) * vector(it))));
            all.sort_by_key(|offset| offset.0);
            all.dedup_by_key(|offset| offset.0);
            copies.offsets(&MorphOffsets(all.into()), budget)
        };
        let normals = offsets(if has_normals { &shape.normal_offsets } else { &[] })?;
        targets.push(MorphTarget { positions: offsets(&shape.position_offsets)?, normals, ..MorphTarget::default() });
    }
    Ok(targets)
}

/// Each target's weight, given each channel's.
pub fn weights(mesh: &ufbx::Mesh, weight_of: impl Fn(&ufbx::BlendChannel) -> f64) -> Vec<f32> {
    let mut weights = Vec::new();
    for channel in channels(mesh) {
        let (first, weight) = (weights.len(), weight_of(channel));
        weights.resize(first + channel.keyframes.len(), 0.0);
        // The channel's weight at which each shape is whole, and the plain mesh at 0.
        let shapes = channel.keyframes.iter().zip(first..).map(|(stage, target)| (stage.target_weight, Some(target)));
        let mut stops = Vec::from_iter(shapes.chain([(0.0, None)]));
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Beyond the first or last stop, the nearest two go on.
        let Some([from, to]) = stops.array_windows().find(|[_, to]| weight <= to.0).or(stops.last_chunk()) else {
            continue;
        };
        let share = ((weight - from.0) / (to.0 - from.0)) as f32;
        for (target, share) in [(from.1, 1.0 - share), (to.1, share)] {
            if let Some(target) = target.filter(|_| share.is_finite()) {
                weights[target] = share;
            }
        }
    }
    weights
}
