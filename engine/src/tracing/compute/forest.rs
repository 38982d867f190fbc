//! The buffers that hold all the trees, and the passes that change them. The CPU keeps no copy.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::UVec2;
use lucerna_content::Bounds;
use lucerna_framegraph::{Bindings, Buffer, DeviceBuffer, GpuType, Graph};
use range_alloc::RangeAllocator;
use rustc_hash::FxHashMap;

use super::gpu_build;
use super::jobs::{Branches, ItemSources, Jobs};
use super::layout::*;
use super::tree::Tree;
use crate::PackedBuffer;
use crate::batch::{threads_for, upload_padded};
use crate::mirror::{DeviceCopy, MOST_STAGED_AT_FIRST};

/// Every ray starts from the first nodes: the root of the merged tree, and that of the tree of instances.
pub const ROOTS: u32 = 2;

/// Names a tree by what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TreeOf {
    Merged,
    Instances,
    /// The mesh in this slot.
    Mesh(u32),
}

/// Where a tree lies in the buffers.
struct Plot {
    nodes: Range<u32>,
    leaves: Range<u32>,
}

/// What a frame does to a tree.
enum TreeWork {
    /// Its items are within these bounds.
    Build(Bounds),
    Plant(Tree),
    /// Writes its leaves again, and leaves its boxes as they are.
    Rewrite,
    Refit,
    /// As `Refit`, for the leaves of these instances alone.
    RefitSlots(Vec<u32>),
}

/// The work of one frame, by the pass that does it.
#[derive(Default)]
struct FrameWork {
    builds: Jobs,
    plantings: Jobs,
    planted_nodes: Vec<BvhNode>,
    planted_items: Vec<u32>,
    refits: Jobs,
    moved_slots: Vec<u32>,
}

/// Hands out ranges of an array.
struct Ranges {
    free: RangeAllocator<u32>,
    end: u32,
}

impl Ranges {
    fn starting_at(start: u32) -> Self {
        Self { free: RangeAllocator::new(start..u32::MAX), end: start }
    }

    fn take(&mut self, count: u32) -> Range<u32> {
        let range = if count == 0 { Ok(0..0) } else { self.free.allocate_range(count) };
        let range = range.expect("the trees have fewer than 2^32 leaves");
        self.end = self.end.max(range.end);
        range
    }

    fn give_back(&mut self, range: Range<u32>) {
        if !range.is_empty() {
            self.free.free_range(range);
        }
    }
}

pub struct Forest {
    plots: FxHashMap<TreeOf, Plot>,
    work: BTreeMap<TreeOf, TreeWork>,
    node_ranges: Ranges,
    leaf_ranges: Ranges,
    nodes: DeviceCopy,
    node_links: DeviceCopy,
    leaves: DeviceCopy,
    leaf_links: DeviceCopy,
    instance_leaves: DeviceCopy,
    mesh_roots: PackedBuffer<u32>,
    /// By `TREE_OF_` constant, the most levels that a tree has had.
    depths: [u32; 3],
}

impl Forest {
    pub fn new() -> Self {
        Self {
            plots: FxHashMap::default(),
            work: BTreeMap::new(),
            node_ranges: Ranges::starting_at(ROOTS),
            leaf_ranges: Ranges::starting_at(0),
            nodes: DeviceCopy::new("bvh_nodes"),
            node_links: DeviceCopy::new("bvh_node_links"),
            leaves: DeviceCopy::new("bvh_leaves"),
            leaf_links: DeviceCopy::new("bvh_leaf_links"),
            instance_leaves: DeviceCopy::new("instance_leaves"),
            mesh_roots: PackedBuffer::new("mesh_roots"),
            depths: [0; 3],
        }
    }

    /// Replaces a tree with one that the GPU builds over this many items.
    pub fn build(&mut self, of: TreeOf, items: u32, bounds: Bounds) {
        if items == 0 {
            return self.plant(of, Tree::empty());
        }
        self.make_room(of, gpu_build::most_nodes(kind(of), items), items);
        self.work.insert(of, TreeWork::Build(bounds));
    }

    /// Replaces a tree with one that the CPU has built.
    pub fn plant(&mut self, of: TreeOf, tree: Tree) {
        self.make_room(of, tree.nodes.len() as u32, tree.items.len() as u32);
        self.note_depth(kind(of), tree.depth);
        self.work.insert(of, TreeWork::Plant(tree));
    }

    /// Makes a tree's leaves again from the scene, where none has left its box.
    pub fn rewrite(&mut self, of: TreeOf) {
        self.work.entry(of).or_insert(TreeWork::Rewrite);
    }

    /// Makes a tree's leaves again from the scene, and fits its nodes to them.
    pub fn refit(&mut self, of: TreeOf) {
        self.work.entry(of).or_insert(TreeWork::Refit);
    }

    /// The same for these instances alone, each of which has a leaf.
    pub fn refit_instances(&mut self, slots: Vec<u32>) {
        self.work.entry(TreeOf::Instances).or_insert(TreeWork::RefitSlots(slots));
    }

    /// Frees a tree's room, if it has any.
    pub fn remove(&mut self, of: TreeOf) {
        self.work.remove(&of);
        if let Some(plot) = self.plots.remove(&of) {
            self.node_ranges.give_back(plot.nodes);
            self.leaf_ranges.give_back(plot.leaves);
        }
    }

    /// Whether there has been a tree of instances.
    pub fn has_instances(&self) -> bool {
        self.plots.contains_key(&TreeOf::Instances)
    }

    /// The most nodes that there have been on a ray's way to a triangle.
    pub fn depth(&self) -> u32 {
        let of = |kind: u32| self.depths[kind as usize];
        of(TREE_OF_MERGED).max(of(TREE_OF_INSTANCES) + of(TREE_OF_MESH))
    }

    /// Declares the passes for the work so far, in a scene with this many instance slots. Returns what rays need.
    pub fn update(&mut self, graph: &mut Graph, slot_count: usize, items: ItemSources) -> Bindings {
        let (node_count, leaf_count) = (self.node_ranges.end as usize, self.leaf_ranges.end as usize);
        let mut nodes = self.nodes.reserve::<BvhNode>(graph, node_count);
        let mut leaves = self.leaves.reserve::<BvhLeaf>(graph, leaf_count);
        if !self.work.is_empty() {
            let work = self.sort_work();
            let bindings = items.bindings.read("mesh_roots", &self.mesh_roots.upload(graph));
            let items = ItemSources { bindings, ..items };
            let node_links = self.node_links.reserve::<NodeLink>(graph, node_count);
            let leaf_links = self.leaf_links.reserve::<UVec2>(graph, leaf_count);
            let mut branches = Branches { nodes, node_links, leaf_links };
            let depth = gpu_build::build(graph, &work.builds, &items, &mut branches);
            work.builds.list.iter().for_each(|job| self.note_depth(job.kind, depth));
            plant(graph, &work, &items, &mut branches);
            let mut instance_leaves = self.instance_leaves.reserve::<u32>(graph, slot_count);
            refit(graph, &work, &items, &mut branches, [&mut leaves, &mut instance_leaves]);
            nodes = branches.nodes;
        }
        Bindings::new().read("bvh_nodes", &nodes).read("bvh_leaves", &leaves)
    }

    fn make_room(&mut self, of: TreeOf, nodes: u32, leaves: u32) {
        self.remove(of);
        let plot = Plot { nodes: self.node_ranges.take(nodes), leaves: self.leaf_ranges.take(leaves) };
        if let TreeOf::Mesh(slot) = of {
            self.mesh_roots.set(slot, plot.nodes.start);
        }
        self.plots.insert(of, plot);
    }

    fn note_depth(&mut self, kind: u32, depth: u32) {
        self.depths[kind as usize] = self.depths[kind as usize].max(depth);
    }

    fn sort_work(&mut self) -> FrameWork {
        let mut sorted = FrameWork::default();
        for (of, work) in std::mem::take(&mut self.work) {
            let plot = &self.plots[&of];
            let (job, mut leaf_count, mut flags) = (job(of, plot), plot.leaves.len() as u32, JOB_FITS_NODES);
            match work {
                TreeWork::Build(bounds) => {
                    let grid_scale = bounds.size().max_element().recip().min(f32::MAX);
                    let is_sound = bounds.min.is_finite() && grid_scale.is_finite();
                    let on_grid = TreeJob { grid_origin: bounds.min, grid_scale, ..job };
                    sorted.builds.push(if is_sound { on_grid } else { job }, leaf_count);
                }
                TreeWork::Plant(tree) => {
                    let first_planted = sorted.planted_items.len() as u32;
                    sorted.plantings.push(TreeJob { first_planted, ..job }, tree.nodes.len() as u32);
                    sorted.planted_nodes.extend(tree.nodes.into_iter().map(bytemuck::cast::<_, BvhNode>));
                    sorted.planted_items.extend(tree.items);
                    // The CPU's boxes are tighter than a refit's where it has split a triangle. But a refit of some
                    // instances needs the exact boxes of all nodes.
                    flags = if of == TreeOf::Instances { JOB_FITS_NODES } else { 0 };
                }
                TreeWork::Rewrite => flags = 0,
                TreeWork::Refit => {}
                TreeWork::RefitSlots(slots) => {
                    (leaf_count, flags) = (slots.len() as u32, JOB_FITS_NODES | JOB_MOVED_SLOTS);
                    sorted.moved_slots = slots;
                }
            }
            sorted.refits.push(TreeJob { flags, ..job }, leaf_count);
        }
        sorted
    }
}

fn kind(of: TreeOf) -> u32 {
    match of {
        TreeOf::Merged => TREE_OF_MERGED,
        TreeOf::Instances => TREE_OF_INSTANCES,
        TreeOf::Mesh(_) => TREE_OF_MESH,
    }
}

fn job(of: TreeOf, plot: &Plot) -> TreeJob {
    let (root, mesh) = match of {
        TreeOf::Merged => (0, 0),
        TreeOf::Instances => (1, 0),
        TreeOf::Mesh(slot) => (plot.nodes.start, slot),
    };
    TreeJob {
        kind: kind(of),
        mesh,
        root,
        first_node: plot.nodes.start,
        first_leaf: plot.leaves.start,
        ..TreeJob::default()
    }
}

fn plant(graph: &mut Graph, work: &FrameWork, items: &ItemSources, branches: &mut Branches) {
    let Some(jobs) = work.plantings.upload(graph, "planting_jobs", items) else { return };
    let nodes = upload_once(graph, "planted_nodes", &work.planted_nodes);
    let planted_items = upload_once(graph, "planted_items", &work.planted_items);
    (branches.written_by(jobs.pass(graph, "plant", "tree_planting")))
        .read("planted_nodes", &nodes)
        .read("planted_items", &planted_items)
        .constants(jobs.batch)
        .dispatch(threads_for(jobs.batch.thread_count));
}

/// A buffer for this frame. A large one takes none of the staging memory that later frames keep.
fn upload_once<T: GpuType>(graph: &mut Graph, name: &str, elements: &[T]) -> Buffer {
    if size_of_val(elements) > MOST_STAGED_AT_FIRST {
        match DeviceBuffer::with_contents(graph.device(), name, elements) {
            Ok(buffer) => return graph.import_buffer(&buffer),
            Err(error) => graph.fail(error),
        }
    }
    graph.upload(name, elements)
}

fn refit(
    graph: &mut Graph,
    work: &FrameWork,
    items: &ItemSources,
    branches: &mut Branches,
    [leaves, instance_leaves]: [&mut Buffer; 2],
) {
    let Some(jobs) = work.refits.upload(graph, "refit_jobs", items) else { return };
    let moved_slots = upload_padded(graph, "moved_slots", &work.moved_slots);
    let shared = Bindings::new().read("leaf_links", &branches.leaf_links).read("moved_slots", &moved_slots);
    let threads = threads_for(jobs.batch.thread_count);
    (jobs.pass(graph, "refit", "tree_leaves").entry("write_leaves").bind(&shared))
        .read_write("instance_leaves", instance_leaves)
        .read_write("leaves", leaves)
        .read_write("node_links", &mut branches.node_links)
        .constants(jobs.batch)
        .dispatch(threads);
    if work.refits.list.iter().any(|job| job.flags & JOB_FITS_NODES != 0) {
        (jobs.pass(graph, "refit", "tree_refit").entry("fit_nodes").bind(&shared))
            .read_write("instance_leaves", instance_leaves)
            .read_write("leaves", leaves)
            .read_write("node_links", &mut branches.node_links)
            .read_write("nodes", &mut branches.nodes)
            .constants(jobs.batch)
            .dispatch(threads);
    }
}
