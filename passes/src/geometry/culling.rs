//! Sorts the instances that the camera may see into indirect, instanced draws.

use glam::uvec2;
use lucerna_framegraph::{Buffer, ComputePass, Image, RasterPass, gpu_constants, gpu_struct};

use crate::Frame;

gpu_constants! { CullingConstants {
    /// Opaque instances that are drawn from both sides.
    pub const CLASS_TWO_SIDED: u32 = 0;
    /// Opaque instances whose backs the rasteriser drops.
    pub const CLASS_ONE_SIDED: u32 = 1;
    /// Opaque instances whose pixels a shader must test: cut-outs, one-sided ones that are mirrored, and boxed shapes.
    pub const CLASS_TESTED: u32 = 2;
    /// Blended and transmissive instances.
    pub const CLASS_TRANSPARENT: u32 = 3;
    /// How many classes there are. Each mesh has one batch in each.
    pub const CLASS_COUNT: u32 = 4;

    /// The counter of the instances in the frustum.
    pub const COUNTER_CANDIDATES: u32 = 0;
    /// The counter of the places that batches have taken in a list of instances.
    pub const COUNTER_PLACES: u32 = 1;
    /// The first of the counters of each class's draws.
    pub const COUNTER_DRAWS: u32 = 2;
    /// The first of the counters of each batch.
    pub const COUNTER_BATCHES: u32 = COUNTER_DRAWS + CLASS_COUNT;

    /// The words in a `VkDrawIndexedIndirectCommand`.
    pub const DRAW_WORDS: u32 = 5;
    /// The place of its `instanceCount`.
    pub const DRAW_INSTANCE_COUNT: u32 = 1;
    /// The place of its `firstInstance`.
    pub const DRAW_FIRST_INSTANCE: u32 = 4;

    /// The threads in a group of the culling passes.
    pub const CULLING_GROUP_SIZE: u32 = 128;
    /// Instances are dispatched in rows of this many, since each axis of a dispatch is limited.
    pub const CULLING_ROW_LENGTH: u32 = 128 * CULLING_GROUP_SIZE;

    /// The width in pixels of a texel of the depth pyramid's finest level.
    pub const PYRAMID_TILE: u32 = 4;
    /// How many levels the depth pyramid has.
    pub const PYRAMID_LEVELS: u32 = 5;
} }

gpu_struct! {
    /// The settings of the culling passes.
    pub struct Culling {
        /// How many instance slots there are.
        pub instance_count: u32,
        /// How many draws each class has room for.
        pub mesh_capacity: u32,
        /// 0 to take every instance.
        pub test_frustum: u32,
        /// Unused.
        pub _pad: u32,
    }
}

const WORD: u64 = size_of::<u32>() as u64;

/// The instances in the frustum, each with a place in a draw.
pub(super) struct Candidates {
    list: Buffer,
    selection_groups: Buffer,
}

/// The draws of one phase.
#[derive(Clone, Debug)]
pub(super) struct Draws {
    commands: Buffer,
    instances: Buffer,
    counters: Buffer,
    mesh_capacity: u32,
}

/// Finds the instances in the frustum, and makes empty draws for an early and a late phase.
pub(super) fn candidates(frame: &mut Frame) -> (Candidates, [Draws; 2]) {
    let scene = frame.snapshot();
    let instance_count = scene.instances.len() as u32;
    // Sizes are powers of two, so that a growing scene seldom changes the frame's structure.
    let instance_capacity = scene.instances.len().next_power_of_two();
    let mesh_capacity = scene.meshes.len().next_power_of_two() as u32;
    let batch_count = mesh_capacity * CLASS_COUNT;
    let culling =
        Culling { instance_count, mesh_capacity, test_frustum: frame.enabled("frustum-culling").into(), _pad: 0 };

    let mut list = frame.graph.buffer::<glam::UVec2>("candidates", instance_capacity);
    let mut counters = frame.graph.buffer::<u32>("culling_counters", (COUNTER_BATCHES + batch_count) as usize);
    frame.graph.clear(&mut counters);
    frame
        .compute("passes/geometry/frustum_culling.hlsl")
        .write("candidates", &mut list)
        .read_write("counters", &mut counters)
        .constants(culling)
        .dispatch(uvec2(instance_count.min(CULLING_ROW_LENGTH), instance_count.div_ceil(CULLING_ROW_LENGTH)));

    let mut selection_groups = frame.graph.buffer::<u32>("selection_groups", 3);
    let [mut early, mut late] =
        ["early_draws", "late_draws"].map(|name| frame.graph.buffer::<u32>(name, (batch_count * DRAW_WORDS) as usize));
    frame
        .compute("passes/geometry/batching.hlsl")
        .read_write("counters", &mut counters)
        .write("early_draws", &mut early)
        .write("late_draws", &mut late)
        .write("selection_groups", &mut selection_groups)
        .constants(culling)
        .dispatch(batch_count);

    let draws = [(early, "early_instances"), (late, "late_instances")].map(|(commands, name)| Draws {
        commands,
        instances: frame.graph.buffer::<u32>(name, instance_capacity),
        counters: counters.clone(),
        mesh_capacity,
    });
    (Candidates { list, selection_groups }, draws)
}

impl Candidates {
    /// Draws every candidate.
    pub fn select_all(&self, frame: &mut Frame, draws: &mut Draws) {
        self.select(frame, "every", draws).name("selection").dispatch_indirect(&self.selection_groups, 0);
    }

    /// Draws the opaque candidates that the last frame saw. Returns the record of those.
    pub fn select_early(&self, frame: &mut Frame, draws: &mut Draws) -> Buffer {
        let mut seen = frame.graph.persistent_buffer::<u32>("seen", self.list.count().div_ceil(u32::BITS) as usize);
        let pass = self.select(frame, "early", draws).name("early_selection");
        pass.read_write("seen", &mut seen).dispatch_indirect(&self.selection_groups, 0);
        seen
    }

    /// Draws the other candidates that the early depth does not hide, and updates the record.
    pub fn select_late(&self, frame: &mut Frame, draws: &mut Draws, seen: &mut Buffer, pyramid: &Image) {
        let pass = self.select(frame, "late", draws).name("occlusion_culling").read("depth_pyramid", pyramid);
        pass.read_write("seen", seen).dispatch_indirect(&self.selection_groups, 0);
    }

    fn select<'f>(&self, frame: &'f mut Frame, entry: &str, draws: &mut Draws) -> ComputePass<'f> {
        frame
            .compute("passes/geometry/selection.hlsl")
            .entry(entry)
            .read("candidates", &self.list)
            .read("counters", &draws.counters)
            .read_write("draws", &mut draws.commands)
            .write("drawn_instances", &mut draws.instances)
    }
}

impl Draws {
    /// Ends a raster pass with the draws of one class.
    pub fn issue(&self, pass: RasterPass<'_>, class: u32) {
        let commands = (&self.commands, u64::from(class * self.mesh_capacity * DRAW_WORDS) * WORD);
        let count = (&self.counters, u64::from(COUNTER_DRAWS + class) * WORD);
        pass.read("drawn_instances", &self.instances).draw_indirect_count(commands, count, self.mesh_capacity);
    }
}
