//! Keeps a box around the scene, at a cost that grows with the changes.

use glam::Vec3A;
use lucerna_content::Bounds;
use rayon::prelude::*;

use crate::layout::{Instance, MeshInfo};

/// The instances that one task measures. A scene with no more than this takes no time to measure.
const INSTANCES_PER_TASK: usize = 16_384;
/// A larger scene that changes bit by bit is measured after this many changes for each instance.
const CHANGES_PER_INSTANCE: usize = 16;

/// A box around some instance slots, and how many those are.
#[derive(Clone, Copy)]
pub(super) struct SlotBounds {
    min: Vec3A,
    max: Vec3A,
    slot_count: usize,
}

impl Default for SlotBounds {
    fn default() -> Self {
        Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY, slot_count: 0 }
    }
}

impl SlotBounds {
    /// Takes in a slot, which may be free.
    #[inline]
    pub fn add(&mut self, instance: &Instance, meshes: &[MeshInfo]) {
        self.slot_count += 1;
        if !instance.is_alive() {
            return;
        }
        let mesh = &meshes[instance.mesh as usize];
        let (min, max) = (Vec3A::from(mesh.bounds_min), Vec3A::from(mesh.bounds_max));
        if min.cmple(max).all() {
            // As `Bounds::transformed`, in vector registers.
            let transform = instance.transform();
            let center = transform.transform_point3a(min.midpoint(max));
            let half_size = transform.matrix3.abs() * (0.5 * (max - min));
            (self.min, self.max) = ((center - half_size).min(self.min), (center + half_size).max(self.max));
        }
    }

    pub fn union(self, other: Self) -> Self {
        let slot_count = self.slot_count + other.slot_count;
        Self { min: self.min.min(other.min), max: self.max.max(other.max), slot_count }
    }

    fn around(instances: &[Instance], meshes: &[MeshInfo]) -> Self {
        let mut bounds = Self::default();
        instances.iter().for_each(|instance| bounds.add(instance, meshes));
        bounds
    }

    fn bounds(self) -> Bounds {
        Bounds { min: self.min.into(), max: self.max.into() }
    }
}

/// The box grows with each change, and is measured afresh once there have been enough changes to pay for that.
pub(super) struct Extent {
    pub bounds: Bounds,
    changes: usize,
}

impl Extent {
    pub fn new() -> Self {
        Self { bounds: Bounds::EMPTY, changes: 0 }
    }

    /// Takes in the slots that have just been `placed`, of which about `changes` differ from the last update's.
    pub fn update(&mut self, instances: &[Instance], meshes: &[MeshInfo], placed: SlotBounds, changes: usize) {
        self.changes += changes;
        let is_cheap = instances.len() <= INSTANCES_PER_TASK.max(2 * changes);
        let due = instances.len() * if is_cheap { 1 } else { CHANGES_PER_INSTANCE };
        if self.changes < due {
            self.bounds = self.bounds.union(placed.bounds());
            return;
        }
        let whole = if placed.slot_count == instances.len() {
            placed
        } else {
            let parts = instances.par_chunks(INSTANCES_PER_TASK).map(|part| SlotBounds::around(part, meshes));
            parts.reduce(SlotBounds::default, SlotBounds::union)
        };
        *self = Self { bounds: whole.bounds(), changes: 0 };
    }
}
