//! A wave of paths that are traced together, and the size of its passes.

use std::ops::Range;

use glam::{UVec2, uvec2};
use lucerna_framegraph::{gpu_constants, gpu_struct};

/// The kind of work that the graph times, to say how many paths one pass can take before a system would reset the GPU.
pub(super) const WORKLOAD: &str = "paths of a wave";
/// The paths in a pass until that is known, which the slowest GPU traces within that time.
pub(super) const UNTIMED_PATHS: u64 = 1 << 19;
/// With fewer than this, a pass would wait for its longest path and be no shorter.
pub(super) const FEWEST_TIMED_PATHS: u64 = 1 << 14;

gpu_constants! { GridConstants {
    /// The side of a group of threads, as `TRACE_KERNEL` has it.
    const GROUP_SIDE: u32 = 8;
    /// The groups in each row of a dispatch.
    const GROUPS_ACROSS: u32 = 4;
} }

gpu_struct! {
    /// Which paths a wave holds, and where a pass stands in it. See `wave.hlsl`.
    pub(super) struct Wave {
        pub first_sweep: u32,
        pub sweep_count: u32,
        /// The visits that it holds of each sweep: all of them, unless it has one sweep only.
        pub first_visit: u32,
        pub visit_count: u32,
        pub samples_per_sweep: u32,
        /// The binary logarithm of the number of paths that share their light.
        pub team_bits: u32,
        /// Whether its paths follow the guide.
        pub is_guided: u32,
        /// Counts the bounces that have been shaded.
        pub stage: u32,
        /// How many threads share a queue, and the most jobs that each takes.
        pub threads: u32,
        pub jobs_per_thread: u32,
        /// How many paths the queues have room for.
        pub capacity: u32,
        /// Those of the whole render.
        pub all_sweeps: u32,
    }
}

impl Wave {
    /// Those that its sweeps stand for.
    pub fn samples(&self) -> Range<u32> {
        self.first_sweep * self.samples_per_sweep..(self.first_sweep + self.sweep_count) * self.samples_per_sweep
    }
}

/// The threads that [`grid`] runs when it is asked for this many.
pub(super) fn whole_groups(threads: u32) -> u32 {
    threads.max(1).next_multiple_of(GROUPS_ACROSS * GROUP_SIDE * GROUP_SIDE)
}

/// At least this many threads, laid out as `thread_index` counts them.
pub(super) fn grid(threads: u32) -> UVec2 {
    let width = GROUPS_ACROSS * GROUP_SIDE;
    uvec2(width, whole_groups(threads) / width)
}
