//! Propagates transforms from the entities that moved down to their descendants.

use glam::Affine3A;
use hecs::{Entity, ViewBorrow};
use rayon::prelude::*;

use super::links::{LinkedEntities, LinkedEntity, Links};
use crate::{IdSet, Transform, Watcher, World};

/// The walk goes level by level until it has this many subtrees to share among threads.
const PARALLEL_SUBTREES: usize = 128;

/// The world transform of every entity.
pub(super) struct Hierarchy {
    watcher: Watcher,
    links: Links,
    moved: IdSet,
    /// Ancestors of moved entities that are known to stand still. Scratch space.
    still: IdSet,
}

/// Reads world transforms, from any thread.
pub(super) struct Placements<'a> {
    /// The entities whose world transform may differ from the last update's.
    pub moved: &'a IdSet,
    pub world: &'a World,
    nodes: &'a LinkedEntities,
    locals: ViewBorrow<'a, &'static Transform>,
}

impl Placements<'_> {
    /// From an entity's space to the world's. A dead entity gives the identity.
    pub fn of(&self, entity: Entity) -> Affine3A {
        match self.nodes.get(entity.id()) {
            Some(node) if node.parent().is_some() && self.world.contains(entity) => node.world_transform(),
            _ => self.locals.get(entity).map_or(Affine3A::IDENTITY, |transform| transform.0),
        }
    }

    /// As [`of`](Self::of), for whichever entity has this id.
    pub fn of_id(&self, id: u32) -> Affine3A {
        self.of(self.world.entity(id).unwrap_or(Entity::DANGLING))
    }

    /// Updates one node, whose parent is up to date, and adds its children to `pending`.
    fn visit(&self, id: u32, pending: &mut impl Extend<u32>) {
        let Some(node) = self.nodes.get(id) else { return };
        if let Some(parent) = node.parent() {
            let local = self.world.entity(id).and_then(|entity| self.locals.get(entity));
            node.set_world_transform(&(self.of_id(parent) * local.map_or(Affine3A::IDENTITY, |local| local.0)));
        }
        let follows = |child: &u32| self.nodes.get(*child).and_then(LinkedEntity::parent).is_some();
        pending.extend(node.children().iter().copied().filter(follows));
    }

    /// Updates the subtrees under `roots`, and returns their members in several lists.
    fn propagate(&self, roots: Vec<u32>) -> Vec<Vec<u32>> {
        let mut frontier = std::collections::VecDeque::from(roots);
        let mut top = Vec::new();
        while frontier.len() < PARALLEL_SUBTREES
            && let Some(id) = frontier.pop_front()
        {
            self.visit(id, &mut frontier);
            top.push(id);
        }
        let walk = |roots: &[u32]| {
            let (mut stack, mut visited) = (Vec::from_iter(roots.iter().rev().copied()), Vec::new());
            while let Some(id) = stack.pop() {
                self.visit(id, &mut stack);
                visited.push(id);
            }
            visited
        };
        let share = frontier.len().div_ceil(PARALLEL_SUBTREES).max(1);
        let mut lists: Vec<_> = frontier.make_contiguous().par_chunks(share).map(walk).collect();
        lists.push(top);
        lists
    }
}

impl Hierarchy {
    pub fn new() -> Self {
        let watcher = Watcher::default().of::<Transform>();
        Self { watcher, links: Links::new(), moved: IdSet::default(), still: IdSet::default() }
    }

    /// Catches up with the world. The work grows with the entities that moved and their descendants.
    pub fn update(&mut self, world: &mut World) {
        self.moved.clear();
        self.moved.insert_all(self.watcher.changes(world));
        self.links.update(world, &mut self.moved);
        if !self.links.nodes.is_empty() {
            let roots = self.topmost_moved();
            let visited = self.placements(world).propagate(roots);
            self.moved.extend(visited.into_iter().flatten());
        }
    }

    pub fn placements<'a>(&'a self, world: &'a World) -> Placements<'a> {
        Placements { moved: &self.moved, world, nodes: &self.links.nodes, locals: world.view() }
    }

    /// The moved members of hierarchies that have no moved ancestor.
    fn topmost_moved(&mut self) -> Vec<u32> {
        let nodes = &self.links.nodes;
        let parent_of = |id: u32| nodes.get(id).and_then(LinkedEntity::parent);
        let may_be_topmost = |id: u32| match parent_of(id) {
            Some(parent) => !self.moved.contains(parent),
            None => nodes.get(id).is_some_and(|node| !node.children().is_empty()),
        };
        let mut roots = self.moved.par_filter(may_be_topmost);
        let mut path = Vec::new();
        roots.retain(|&id| {
            let mut next = parent_of(id);
            while let Some(ancestor) = next.filter(|&id| !self.moved.contains(id) && !self.still.contains(id)) {
                path.push(ancestor);
                next = parent_of(ancestor);
            }
            let covered = next.is_some_and(|ancestor| self.moved.contains(ancestor));
            if covered { &mut self.moved } else { &mut self.still }.extend(path.drain(..));
            !covered
        });
        self.still.clear();
        roots
    }
}
