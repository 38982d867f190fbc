//! The parent and children of each entity that has either.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::Affine3A;
use hecs::Entity;

use crate::{IdSet, Parent, Watcher, World};

const PAGE_SIZE: usize = 256;

/// One entity's place in the hierarchy.
#[derive(Default)]
pub(super) struct LinkedEntity {
    /// The entity that `children` belong to. Another may have taken its id since.
    owner: Option<Entity>,
    children: Vec<u32>,
    /// Always a living entity.
    parent: Option<u32>,
    /// Its place among the parent's children.
    position: u32,
    on_cycle: bool,
    /// The world transform, if the node has a parent. Atomics let threads that walk different subtrees share the
    /// table. Relaxed ones are plain moves.
    world: [AtomicU64; 6],
}

impl LinkedEntity {
    /// The parent that it follows.
    pub fn parent(&self) -> Option<u32> {
        self.parent.filter(|_| !self.on_cycle)
    }

    pub fn children(&self) -> &[u32] {
        &self.children
    }

    pub fn world_transform(&self) -> Affine3A {
        Affine3A::from_cols_array(&bytemuck::cast(self.world.each_ref().map(|word| word.load(Relaxed))))
    }

    pub fn set_world_transform(&self, transform: &Affine3A) {
        let words: [u64; 6] = bytemuck::cast(transform.to_cols_array());
        self.world.iter().zip(words).for_each(|(word, value)| word.store(value, Relaxed));
    }
}

/// LinkedEntities by entity id, in pages, so that entities outside any hierarchy take no memory.
#[derive(Default)]
pub(super) struct LinkedEntities(Vec<Option<Box<[LinkedEntity; PAGE_SIZE]>>>);

impl LinkedEntities {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, id: u32) -> Option<&LinkedEntity> {
        Some(&self.0.get(id as usize / PAGE_SIZE)?.as_ref()?[id as usize % PAGE_SIZE])
    }

    fn get_mut(&mut self, id: u32) -> &mut LinkedEntity {
        let page = id as usize / PAGE_SIZE;
        self.0.resize_with(self.0.len().max(page + 1), || None);
        let page = self.0[page].get_or_insert_with(|| Box::new(std::array::from_fn(|_| LinkedEntity::default())));
        &mut page[id as usize % PAGE_SIZE]
    }

    fn linked_parent(&self, id: u32) -> Option<u32> {
        self.get(id)?.parent
    }

    fn unlink(&mut self, id: u32) {
        let LinkedEntity { parent: Some(parent), position, .. } = *self.get_mut(id) else { return };
        self.get_mut(id).parent = None;
        let siblings = &mut self.get_mut(parent).children;
        siblings.swap_remove(position as usize);
        if let Some(&shifted) = siblings.get(position as usize) {
            self.get_mut(shifted).position = position;
        }
    }

    fn link(&mut self, id: u32, parent: Entity) {
        let above = self.get_mut(parent.id());
        let position = above.children.len() as u32;
        above.owner = Some(parent);
        above.children.push(id);
        let node = self.get_mut(id);
        (node.parent, node.position) = (Some(parent.id()), position);
    }
}

/// Keeps [`LinkedEntities`] in step with the world's [`Parent`] components.
pub(super) struct Links {
    pub nodes: LinkedEntities,
    watcher: Watcher,
    cycle_members: Vec<u32>,
    seen: IdSet,
}

impl Links {
    pub fn new() -> Self {
        let watcher = Watcher::default().of::<Parent>();
        Self { nodes: LinkedEntities::default(), watcher, cycle_members: Vec::new(), seen: IdSet::default() }
    }

    /// Adds to `moved` each entity that now follows another parent, or none.
    pub fn update(&mut self, world: &mut World, moved: &mut IdSet) {
        let changed = self.watcher.changes(world);
        let parents = world.view::<&Parent>();
        let parent_of = |id: u32| parents.get(world.entity(id)?).map(|parent| parent.0);
        let changed = changed.par_filter(|id| self.nodes.get(id).is_some() || parent_of(id).is_some());
        let mut relinked = Vec::new();
        for &id in &changed {
            if self.nodes.get(id).is_some_and(|node| !node.children.is_empty() && node.owner != world.entity(id)) {
                for orphan in std::mem::take(&mut self.nodes.get_mut(id).children) {
                    self.nodes.get_mut(orphan).parent = None;
                    relinked.push(orphan);
                }
            }
        }
        for id in changed {
            let parent = parent_of(id).filter(|&parent| world.contains(parent));
            if parent.map(Entity::id) != self.nodes.linked_parent(id) {
                self.nodes.unlink(id);
                if let Some(parent) = parent {
                    self.nodes.link(id, parent);
                }
                relinked.push(id);
            }
        }
        if !relinked.is_empty() {
            for member in self.cycle_members.drain(..) {
                self.nodes.get_mut(member).on_cycle = false;
                relinked.push(member);
            }
            self.mark_cycles(&relinked);
            moved.extend(relinked.into_iter().chain(self.cycle_members.iter().copied()));
        }
    }

    /// Finds the cycles above these entities, and visits each ancestor once.
    fn mark_cycles(&mut self, starts: &[u32]) {
        let mut path = Vec::new();
        for &start in starts {
            let mut next = Some(start);
            while let Some(id) = next.filter(|&id| !self.seen.contains(id)) {
                self.seen.insert(id);
                path.push(id);
                next = self.nodes.linked_parent(id);
            }
            for member in path.drain(..).skip_while(|&id| Some(id) != next) {
                self.nodes.get_mut(member).on_cycle = true;
                self.cycle_members.push(member);
            }
        }
        self.seen.clear();
    }
}
