//! What `hlsl/lib/trace/counts.hlsl` counts.

use lucerna_framegraph::{PassCounters, gpu_constants};

gpu_constants! { CountedKinds {
    /// Rays that look for the nearest hit.
    const COUNTED_CLOSEST_RAYS: u32 = 0;
    /// Rays that look for any.
    const COUNTED_SHADOW_RAYS: u32 = 1;
    /// The nodes that they visit, on the `compute` tracer.
    const COUNTED_NODES: u32 = 2;
    /// The triangles, shapes and instances that they test there.
    const COUNTED_LEAVES: u32 = 3;
    /// How many kinds there are.
    const COUNTED_KINDS: u32 = 4;
} }

/// The rays of one or more passes that were compiled with `COUNT_RAYS`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RayCounts {
    /// Calls of `trace_closest`.
    pub closest: u64,
    /// Calls of `trace_shadow`.
    pub shadow: u64,
    /// The nodes that they visited. Only the `compute` tracer can tell.
    pub nodes: u64,
    /// The triangles, shapes and instances that they tested, likewise.
    pub leaves: u64,
}

impl RayCounts {
    /// The sum over these passes.
    pub fn of<'a>(passes: impl IntoIterator<Item = &'a PassCounters>) -> Self {
        let mut sums = Self::default();
        for PassCounters { words, .. } in passes {
            let count =
                |kind: u32| u64::from(words[2 * kind as usize + 1]) << u32::BITS | u64::from(words[2 * kind as usize]);
            sums.closest += count(COUNTED_CLOSEST_RAYS);
            sums.shadow += count(COUNTED_SHADOW_RAYS);
            sums.nodes += count(COUNTED_NODES);
            sums.leaves += count(COUNTED_LEAVES);
        }
        sums
    }

    /// Rays of both kinds.
    pub fn rays(&self) -> u64 {
        self.closest + self.shadow
    }
}
