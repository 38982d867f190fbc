//! Builds any number of trees at once on the GPU: it sorts their items along a Morton curve, clusters them into binary
//! trees, and widens those. Nothing is read back, so the CPU sizes all from the numbers of items.

use glam::{UVec2, Vec3};
use lucerna_framegraph::{Buffer, DeviceInfo, Graph, gpu_struct};

use super::jobs::{Branches, ItemSources, Jobs, UploadedJobs};
use super::layout::*;
use crate::batch::{room_for, threads_for};

/// A tree may have this many more levels than a full one, and at most twice as many.
const MOST_SPARE_LEVELS: u32 = 6;
/// About how much memory a build needs for each item, while it runs.
const SCRATCH_BYTES_PER_ITEM: u64 = 170;
/// A build may take one part in this many of the device's memory.
const MEMORY_PER_SCRATCH: u64 = 4;

gpu_struct! {
    /// A node of a binary tree, with a box in the unit cube.
    struct TreeCluster {
        low: Vec3,
        /// Its first child, or its item if it has no `right`.
        left: u32,
        high: Vec3,
        right: u32,
    }

    struct TreeSortKey {
        /// The two halves of a Morton code.
        high: u32,
        low: u32,
        cluster: u32,
        /// The job that it belongs to.
        tree: u32,
    }

    /// A wide node that is yet to be made.
    struct WideningTask {
        tree: u32,
        node: u32,
        parent: u32,
        first_leaf: u32,
        /// It holds these of the cluster's items, counted from left to right.
        cluster: u32,
        first_item: u32,
        item_count: u32,
        _pad: u32,
    }
}

/// Whether the device has room to build trees over this many items.
pub fn has_room(device: &DeviceInfo, items: usize) -> bool {
    let largest_buffer = (2 * room_for(items) * size_of::<TreeCluster>()) as u64;
    largest_buffer <= device.limits.buffer_bytes
        && items as u64 * SCRATCH_BYTES_PER_ITEM <= device.memory_bytes / MEMORY_PER_SCRATCH
}

/// The most nodes that a tree over this many items can have.
pub fn most_nodes(kind: u32, items: u32) -> u32 {
    // A node with no nodes below it has more items than a slot holds, and all other nodes are full.
    let slot_size = if kind == TREE_OF_INSTANCES { INSTANCES_IN_SLOT } else { TRIANGLES_IN_SLOT };
    let lowest = items / (slot_size + 1) + 1;
    lowest + lowest.div_ceil(NODE_SLOTS - 1) + 1
}

/// Declares the passes that give the jobs' trees their shape, but no leaves or boxes. Returns the most levels of any.
pub fn build(graph: &mut Graph, jobs: &Jobs, items: &ItemSources, branches: &mut Branches) -> u32 {
    let Some(uploaded) = jobs.upload(graph, "build_jobs", items) else { return 0 };
    let largest = jobs.list.iter().map(|job| job.count).max().unwrap_or(1);
    let node_count: u32 = jobs.list.iter().map(|job| most_nodes(job.kind, job.count)).sum();
    let (room, threads) = (room_for(jobs.thread_count as usize), threads_for(jobs.thread_count));

    let mut clusters = graph.buffer::<TreeCluster>("clusters", 2 * room);
    let mut sizes = graph.buffer::<u32>("cluster_sizes", 2 * room);
    let mut keys = graph.buffer::<TreeSortKey>("sort_keys", room);
    let mut meetings = graph.buffer::<u32>("meetings", room);
    (uploaded.pass(graph, "keys", "tree_keys"))
        .write("clusters", &mut clusters)
        .write("cluster_sizes", &mut sizes)
        .write("keys", &mut keys)
        .write("meetings", &mut meetings)
        .constants(uploaded.batch)
        .dispatch(threads);

    let keys = sort(graph, &uploaded, keys, largest);
    let mut lists = graph.buffer::<UVec2>("cluster_lists", room);
    let mut tasks = graph.buffer::<WideningTask>("widening_tasks", room_for(node_count as usize));
    (uploaded.pass(graph, "cluster", "tree_clustering"))
        .read("keys", &keys)
        .read_write("clusters", &mut clusters)
        .read_write("cluster_sizes", &mut sizes)
        .read_write("meetings", &mut meetings)
        .write("lists", &mut lists)
        .write("tasks", &mut tasks)
        .constants(uploaded.batch)
        .dispatch(threads);

    let full_levels = largest.saturating_sub(1).max(1).ilog(NODE_SLOTS) + 1;
    let levels = full_levels + full_levels.min(MOST_SPARE_LEVELS);
    widen(graph, &uploaded, [&clusters, &sizes], tasks, levels, branches);
    levels
}

fn sort(graph: &mut Graph, jobs: &UploadedJobs, mut keys: Buffer, largest: u32) -> Buffer {
    let mut sorted = graph.buffer::<TreeSortKey>("sorted_keys", keys.count() as usize);
    let mut run_length = 1;
    while run_length < largest {
        (jobs.pass(graph, "sort", "tree_sort"))
            .read("keys", &keys)
            .write("sorted_keys", &mut sorted)
            .constants(TreeBatch { round: run_length, ..jobs.batch })
            .dispatch(threads_for(jobs.batch.thread_count));
        std::mem::swap(&mut keys, &mut sorted);
        run_length = run_length.saturating_mul(SORT_WAYS);
    }
    keys
}

fn widen(
    graph: &mut Graph,
    jobs: &UploadedJobs,
    [clusters, sizes]: [&Buffer; 2],
    mut tasks: Buffer,
    levels: u32,
    branches: &mut Branches,
) {
    let TreeBatch { job_count, thread_count, .. } = jobs.batch;
    let mut next_tasks = graph.buffer::<WideningTask>("next_widening_tasks", tasks.count() as usize);
    let mut counters = graph.buffer::<u32>("widening_counters", room_for((job_count + levels) as usize));
    graph.clear(&mut counters);
    for level in 0..levels {
        let slots_below = NODE_SLOTS.saturating_pow(levels - level - 1).min(thread_count);
        let most_tasks = job_count.saturating_mul(NODE_SLOTS.saturating_pow(level)).min(tasks.count());
        (branches.written_by(jobs.pass(graph, "widen", "tree_widening")))
            .read("clusters", clusters)
            .read("cluster_sizes", sizes)
            .read("tasks", &tasks)
            .write("next_tasks", &mut next_tasks)
            .read_write("counters", &mut counters)
            .constants(TreeBatch { round: level, slots_below, ..jobs.batch })
            .dispatch(threads_for(most_tasks));
        std::mem::swap(&mut tasks, &mut next_tasks);
    }
}
