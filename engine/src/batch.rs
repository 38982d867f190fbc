//! Sizes the buffers and dispatches of passes whose amount of work changes from frame to frame.
//!
//! Sizes are rounded up, so that frames mostly have the same structure and the graph can reuse its plan.
//! `hlsl/engine/batch.hlsl` is the shaders' side.

use glam::{UVec2, uvec2};
use lucerna_framegraph::{Buffer, GpuType, Graph, gpu_constants};

gpu_constants! { BatchConstants {
    /// The threads in a group.
    pub const BATCH_GROUP_SIZE: u32 = 64;
    /// Threads are dispatched in rows of this many, since each axis of a dispatch is limited.
    pub const BATCH_ROW_LENGTH: u32 = 256 * BATCH_GROUP_SIZE;
} }

/// Sizes take this many values from one power of two to the next.
const STEPS_PER_DOUBLING: usize = 4;

/// At least `count`, and at most a quarter more.
pub fn room_for(count: usize) -> usize {
    let step = count.next_power_of_two() / (2 * STEPS_PER_DOUBLING);
    count.max(1).next_multiple_of(step.max(1))
}

/// A dispatch with at least `count` threads.
pub fn threads_for(count: u32) -> UVec2 {
    let count = room_for(count.max(BATCH_GROUP_SIZE) as usize);
    let row = BATCH_ROW_LENGTH as usize;
    uvec2(count.min(row) as u32, count.div_ceil(row) as u32)
}

/// A buffer for this frame, whose first `count` elements `fill` writes.
pub fn upload_padded_with<T: GpuType>(
    graph: &mut Graph,
    name: &str,
    count: usize,
    fill: impl FnOnce(&mut [T]),
) -> Buffer {
    let mut buffer = graph.buffer::<T>(name, count.next_power_of_two());
    if count == 0 {
        graph.clear(&mut buffer);
    } else {
        graph.write_with(&mut buffer, 0, count, fill);
    }
    buffer
}

/// A buffer for this frame that starts with `elements`.
pub fn upload_padded<T: GpuType>(graph: &mut Graph, name: &str, elements: &[T]) -> Buffer {
    upload_padded_with(graph, name, elements.len(), |mapped| mapped.copy_from_slice(elements))
}
