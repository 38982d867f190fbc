//! Keeps a box around the scene, at a cost that grows with the changes.

use lucerna_content::Bounds;
use rayon::prelude::*;

use crate::IdSet;
use crate::layout::{Instance, MeshInfo};
use crate::world::{BLOCK_SIZE, BLOCKS_PER_TASK, Block, least_tasks_per_thread};

/// The box grows with each change, and is measured afresh once there have been as many changes as instances.
pub(super) struct Extent {
    pub bounds: Bounds,
    changes: usize,
}

impl Extent {
    pub fn new() -> Self {
        Self { bounds: Bounds::EMPTY, changes: 0 }
    }

    pub fn update(&mut self, instances: &[Instance], meshes: &[MeshInfo], changed: &IdSet) {
        let mut blocks: Vec<_> = changed.blocks().collect();
        self.changes += blocks.iter().map(|block| block.len()).sum::<usize>();
        if self.changes >= instances.len() {
            *self = Self::new();
            let firsts = (0..instances.len() as u32).step_by(BLOCK_SIZE as usize);
            blocks = firsts.map(|first| Block { first, mask: u64::MAX }).collect();
        }
        let bounds_of = |id: u32| {
            let instance = instances.get(id as usize).filter(|instance| instance.is_alive())?;
            let MeshInfo { bounds_min: min, bounds_max: max, .. } = meshes[instance.mesh as usize];
            Some(Bounds { min, max }.transformed(&instance.transform()))
        };
        let around = |blocks: &[Block]| {
            blocks.iter().flat_map(|block| block.ids()).filter_map(bounds_of).fold(Bounds::EMPTY, Bounds::union)
        };
        let tasks = blocks.par_chunks(BLOCKS_PER_TASK).with_min_len(least_tasks_per_thread(&blocks));
        let grown = tasks.map(around).reduce(|| Bounds::EMPTY, Bounds::union);
        self.bounds = self.bounds.union(grown);
    }
}
