//! One tree in world space over the meshes that are used once, and the procedural shapes.

use std::sync::Arc;

use glam::Vec4;
use lucerna_content::Bounds;
use lucerna_framegraph::{Buffer, Graph};
use rustc_hash::FxHashMap;

use super::forest::{Forest, TreeOf};
use super::layout::MergedPart;
use super::still::TreeShapes;
use crate::layout::{INSTANCE_CULL_BACK, INSTANCE_CUTOUT, INSTANCE_INTERFACE, NONE};
use crate::placed::Placed;
use crate::world::pose::Pose;
use crate::{PackedBuffer, Snapshot};

/// What an instance's leaves were made from.
#[derive(PartialEq)]
struct LeafSource {
    rows: [Vec4; 3],
    flags: u32,
    mesh_id: u64,
    pose: Option<Arc<Pose>>,
    pose_error: f32,
}

impl LeafSource {
    fn of(Placed { instance, mesh, .. }: Placed) -> Self {
        let flags = instance.flags & (INSTANCE_CULL_BACK | INSTANCE_CUTOUT | INSTANCE_INTERFACE);
        Self { rows: instance.rows, flags, mesh_id: mesh.id, pose: mesh.pose.clone(), pose_error: mesh.pose_error }
    }
}

struct MergedObject {
    source: LeafSource,
    part: u32,
    item_count: u32,
}

/// An instance leaves this tree when it changes, and nothing joins it.
pub struct Merged {
    members: FxHashMap<u32, MergedObject>,
    parts: PackedBuffer<MergedPart>,
    part_count: u32,
    item_count: u32,
    dead_items: u32,
}

impl Merged {
    pub fn new() -> Self {
        let parts = PackedBuffer::new("merged_parts");
        Self { members: FxHashMap::default(), parts, part_count: 0, item_count: 0, dead_items: 0 }
    }

    /// Takes in all that can be merged, and returns what the tree must be built from.
    pub fn gather(&mut self, scene: &Snapshot) -> TreeShapes {
        let alive = || (0..scene.instances.len() as u32).filter_map(|slot| Placed::at(scene, slot));
        let mut uses = vec![0_u32; scene.meshes.len()];
        alive().for_each(|placed| uses[placed.instance.mesh as usize] += 1);
        let fits = |placed: &Placed| {
            (uses[placed.instance.mesh as usize] == 1 || placed.triangles().is_none())
                && placed.mesh.pose_error.is_finite()
                && placed.bounds().diagonal().is_finite()
        };
        self.start_again(alive().filter(fits).collect())
    }

    pub fn contains(&self, slot: u32) -> bool {
        self.members.contains_key(&slot)
    }

    /// Drops the members among `slots` that are no longer as they were. If the tree must then be built again, returns
    /// what from.
    pub fn update(&mut self, forest: &mut Forest, scene: &Snapshot, slots: &[u32]) -> Option<TreeShapes> {
        for &slot in slots {
            let Some(member) = self.members.get(&slot) else { continue };
            if Placed::at(scene, slot).is_none_or(|now| LeafSource::of(now) != member.source) {
                self.parts.slice_mut(member.part..member.part + 1)[0].instance = NONE;
                self.dead_items += member.item_count;
                self.members.remove(&slot);
                forest.rewrite(TreeOf::Merged);
            }
        }
        // Dead leaves still cost box tests.
        (self.dead_items > self.item_count / 2).then(|| {
            let mut slots = Vec::from_iter(self.members.keys().copied());
            slots.sort_unstable();
            self.start_again(slots.into_iter().filter_map(|slot| Placed::at(scene, slot)).collect())
        })
    }

    /// The parts, and how many there are.
    pub fn upload(&mut self, graph: &mut Graph) -> (Buffer, u32) {
        (self.parts.upload(graph), self.part_count)
    }

    fn start_again(&mut self, mut members: Vec<Placed>) -> TreeShapes {
        members.sort_by_key(|placed| placed.triangles().is_none());
        self.members.clear();
        (self.part_count, self.item_count, self.dead_items) = (members.len() as u32, 0, 0);
        let mut shapes =
            TreeShapes { of: TreeOf::Merged, meshes: Vec::new(), procedurals: Vec::new(), bounds: Bounds::EMPTY };
        for (part, placed) in (0..).zip(members) {
            let item_count = placed.triangles().map_or(1, |mesh| mesh.triangles.len() as u32);
            self.parts.set(part, MergedPart { first: self.item_count, instance: placed.slot, _pad: [0; 2] });
            self.members.insert(placed.slot, MergedObject { source: LeafSource::of(placed), part, item_count });
            self.item_count += item_count;
            let bounds = placed.bounds();
            shapes.bounds = shapes.bounds.union(Bounds { min: bounds.min.into(), max: bounds.max.into() });
            match placed.triangles() {
                Some(_) => shapes.meshes.push((placed.mesh.clone(), placed.instance.transform())),
                None => shapes.procedurals.push(bounds),
            }
        }
        shapes
    }
}
