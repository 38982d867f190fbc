//! Chooses who builds the trees of shapes that stand still.
//!
//! The CPU's trees trace faster, and the GPU's are there at once. So the CPU builds those of a scene's first frame,
//! unless that takes long. The GPU builds all others, and another thread then replaces those that stay as they are.

use std::thread::JoinHandle;

use glam::Affine3A;
use lucerna_content::Bounds;
use lucerna_framegraph::DeviceInfo;
use obvhs::aabb::Aabb;
use obvhs::triangle::Triangle;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::forest::{Forest, TreeOf};
use super::gpu_build;
use super::tree::Tree;
use crate::MeshEntry;
use crate::placed::corners;

/// The most items that a first frame waits for the CPU to build over. They take about a second.
const MOST_AWAITED_ITEMS: usize = 4 << 20;
/// A tree from the GPU is worth replacing once it has been traced, unchanged, in this many frames.
const SETTLING_FRAMES: u64 = 16;
/// The builds in the background take one of this many cores, and leave the others to the frames.
const CORES_PER_BACKGROUND_THREAD: usize = 4;
/// The fewest triangles that are worth a task of their own.
const TRIANGLES_PER_TASK: usize = 4096;

/// Whether trees over this many items are better built on the CPU, now. Only a scene's first frame `may_wait`.
pub fn builds_on_cpu(device: &DeviceInfo, items: usize, may_wait: bool) -> bool {
    (may_wait && (items <= MOST_AWAITED_ITEMS || device.is_software)) || !gpu_build::has_room(device, items)
}

/// All that a tree is built from. Its items are the meshes' triangles, and then the procedural shapes.
pub struct TreeShapes {
    pub of: TreeOf,
    pub meshes: Vec<(MeshEntry, Affine3A)>,
    pub procedurals: Vec<Aabb>,
    pub bounds: Bounds,
}

impl TreeShapes {
    fn item_count(&self) -> usize {
        self.meshes.iter().map(|(mesh, _)| mesh.info.triangle_count as usize).sum::<usize>() + self.procedurals.len()
    }

    /// Whether the CPU can tell where the triangles are.
    fn is_known(&self) -> bool {
        self.meshes.iter().all(|(mesh, _)| mesh.pose_error.is_finite())
    }

    fn build(&self) -> Tree {
        let (mut ranges, mut errors, mut count) = (Vec::new(), Vec::new(), 0);
        for (mesh, transform) in &self.meshes {
            ranges.push(count..count + mesh.info.triangle_count);
            errors.push((transform.matrix3.abs() * glam::Vec3A::splat(mesh.pose_error)).max_element());
            count += mesh.info.triangle_count;
        }
        let mut triangles: Vec<Triangle> = bytemuck::zeroed_vec(count as usize);
        (&self.meshes, crate::split::split(&mut triangles, &ranges)).into_par_iter().for_each(
            |((mesh, transform), part)| {
                let Some(posed) = mesh.posed() else { return };
                part.par_iter_mut().enumerate().with_min_len(TRIANGLES_PER_TASK).for_each(|(index, triangle)| {
                    [triangle.v0, triangle.v1, triangle.v2] = corners(&posed, index, transform);
                });
            },
        );
        let error = |triangle: u32| errors[ranges.partition_point(|range| range.end <= triangle)];
        Tree::over_triangles(&triangles, &self.procedurals, error)
    }
}

/// A tree from the GPU that the CPU is to replace.
struct Draft {
    /// The frame that built it.
    frame: u64,
    /// `None` once the other thread has them.
    shapes: Option<TreeShapes>,
}

#[derive(Default)]
pub struct StillTrees {
    drafts: FxHashMap<TreeOf, Draft>,
    replacements: Option<JoinHandle<Vec<(TreeOf, Tree)>>>,
    frame: u64,
    has_drafted: bool,
}

impl StillTrees {
    /// Whether a tree may be replaced, or may have been, at a time that differs from run to run.
    pub fn has_drafted(&self) -> bool {
        self.has_drafted
    }

    /// Builds the trees that a frame needs.
    pub fn build(&mut self, forest: &mut Forest, device: &DeviceInfo, wanted: Vec<TreeShapes>, may_wait: bool) {
        wanted.iter().for_each(|shapes| self.forget(shapes.of));
        let on_cpu = builds_on_cpu(device, wanted.iter().map(TreeShapes::item_count).sum(), may_wait);
        let (for_cpu, for_gpu): (Vec<_>, Vec<_>) = wanted.into_iter().partition(|shapes| on_cpu && shapes.is_known());
        for (of, tree) in build_each(&for_cpu) {
            forest.plant(of, tree);
        }
        for shapes in for_gpu {
            forest.build(shapes.of, shapes.item_count() as u32, shapes.bounds);
            if shapes.is_known() && shapes.item_count() > 0 {
                self.drafts.insert(shapes.of, Draft { frame: self.frame, shapes: Some(shapes) });
                self.has_drafted = true;
            }
        }
    }

    /// Notes that a tree's shapes have changed or gone, so that nothing built from the old ones replaces it.
    pub fn forget(&mut self, of: TreeOf) {
        self.drafts.remove(&of);
    }

    /// Swaps in the trees that the other thread has finished, and gives it those that have settled. Call it once in each
    /// frame. Returns whether the tree of a mesh was replaced.
    pub fn improve(&mut self, forest: &mut Forest) -> bool {
        self.frame += 1;
        let mut replaced_mesh = false;
        if let Some(thread) = self.replacements.take_if(|thread| thread.is_finished()) {
            for (of, tree) in thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
                if self.drafts.get(&of).is_some_and(|draft| draft.shapes.is_none()) {
                    self.forget(of);
                    forest.plant(of, tree);
                    replaced_mesh |= matches!(of, TreeOf::Mesh(_));
                }
            }
        }
        if self.replacements.is_none() {
            let settled = self.drafts.values_mut().filter(|draft| self.frame >= draft.frame + SETTLING_FRAMES);
            let settled = Vec::from_iter(settled.filter_map(|draft| draft.shapes.take()));
            self.replacements =
                (!settled.is_empty()).then(|| std::thread::spawn(move || build_in_background(&settled)));
        }
        replaced_mesh
    }
}

fn build_each(trees: &[TreeShapes]) -> Vec<(TreeOf, Tree)> {
    // An empty list is the usual case, and waking the threads takes time.
    if trees.is_empty() { Vec::new() } else { trees.par_iter().map(|shapes| (shapes.of, shapes.build())).collect() }
}

/// Keeps the builds' parallel parts off the threads that frames need.
fn build_in_background(trees: &[TreeShapes]) -> Vec<(TreeOf, Tree)> {
    let threads = rayon::current_num_threads().div_ceil(CORES_PER_BACKGROUND_THREAD);
    match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
        Ok(pool) => pool.install(|| build_each(trees)),
        Err(_) => build_each(trees),
    }
}
