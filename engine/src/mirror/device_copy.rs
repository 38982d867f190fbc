//! The GPU's side of a packed buffer: growth, and the upload of changes.

use std::ops::Range;

use glam::{UVec2, uvec2};
use lucerna_framegraph::{Buffer, DeviceBuffer, GpuType, Graph, gpu_constants, gpu_struct};
use rayon::prelude::*;

use crate::batch::{upload_padded, upload_padded_with};
use crate::split::split;
use crate::world::{BLOCK_SIZE, BLOCKS_PER_TASK, Block, IdSet};

gpu_constants! { ScatterConstants {
    /// How many elements a [`ChangedBlock`] spans.
    pub const SCATTER_BLOCK_SIZE: u32 = BLOCK_SIZE;
    /// Groups are dispatched in rows of this many, since each axis of a dispatch is limited.
    pub const SCATTER_ROW_LENGTH: u32 = 256;
} }

gpu_struct! {
    /// Which of 64 consecutive elements changed.
    pub struct ChangedBlock {
        /// One bit for each element, from the lowest bit of `x`.
        pub mask: UVec2,
        /// The index of the first element.
        pub first: u32,
        /// How many changed elements the earlier blocks have.
        pub packed_start: u32,
    }
}

gpu_struct! {
    /// The settings of one scatter pass.
    pub struct Scatter {
        /// How many blocks have changes.
        pub block_count: u32,
        /// The size of an element in 32-bit words.
        pub words_per_element: u32,
        /// 1 if the source holds the changed elements alone, 0 if it is laid out as the target is.
        pub source_is_packed: u32,
        /// Unused.
        pub _pad: u32,
    }
}

/// With more separate runs of changes than this, a compute pass is cheaper than copy commands.
const MOST_COPIED_RANGES: usize = 32;
/// A first upload of more bytes than this goes ahead of the frame, piece by piece, so that it is never in memory twice.
pub const MOST_STAGED_AT_FIRST: usize = 4 << 20;
/// How many bytes one task copies to mapped memory.
const BYTES_PER_TASK: usize = 1 << 18;

pub(crate) struct DeviceCopy {
    name: String,
    current: Option<DeviceBuffer>,
    /// The contents before the last update, if they were asked for.
    previous: Option<DeviceBuffer>,
    /// Where `previous` differs from `current`.
    last_changed: IdSet,
    discarded_graphs: u64,
}

impl DeviceCopy {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), current: None, previous: None, last_changed: IdSet::default(), discarded_graphs: 0 }
    }

    /// Uploads the `changed` elements and empties that set. Returns the buffer, and the buffer as it was before, or
    /// the same again unless `keep_previous` is set.
    pub fn update<T: GpuType + Send + Sync>(
        &mut self,
        graph: &mut Graph,
        elements: &[T],
        changed: &mut IdSet,
        keep_previous: bool,
    ) -> (Buffer, Buffer) {
        // A graph that never ran took its uploads with it.
        if std::mem::replace(&mut self.discarded_graphs, graph.discarded()) != graph.discarded() {
            (self.current, self.previous) = (None, None);
            changed.insert_range(0..elements.len() as u32);
        }
        if self.current.is_none() && size_of_val(elements) > MOST_STAGED_AT_FIRST {
            let filled = DeviceBuffer::with_contents(graph.device(), &self.name, elements);
            self.current = filled.map_err(|error| graph.fail(error)).ok();
            changed.clear();
        }
        let mut current = self.reserve::<T>(graph, elements.len());
        let previous = if keep_previous { self.remember::<T>(graph, &current) } else { None };
        if previous.is_none() {
            self.previous = None;
        }
        self.write(graph, &mut current, elements, changed);
        std::mem::swap(&mut self.last_changed, changed);
        changed.clear();
        (current.clone(), previous.unwrap_or(current))
    }

    /// Notes that a pass has written these elements since the last update.
    pub fn note_written(&mut self, range: Range<u32>) {
        self.last_changed.insert_range(range);
    }

    /// The buffer, replaced by one half as large again if it is too small.
    pub fn reserve<T: GpuType>(&mut self, graph: &mut Graph, count: usize) -> Buffer {
        let old = self.current.as_ref().map(|buffer| graph.import_buffer(buffer));
        let capacity = old.as_ref().map_or(0, |old| old.count() as usize);
        let count = count.max(1);
        if let Some(old) = old.clone().filter(|_| capacity >= count) {
            return old;
        }
        let create = |count| DeviceBuffer::of::<T>(graph.device(), &self.name, count);
        let mut buffer = match create(count.max(capacity + capacity / 2)).or_else(|_| create(count)) {
            Ok(buffer) => graph.import_buffer(self.current.insert(buffer)),
            Err(error) => {
                graph.fail(error);
                return graph.buffer::<T>(&self.name, count);
            }
        };
        graph.clear(&mut buffer);
        if let Some(old) = old {
            graph.copy(&old, &mut buffer);
        }
        buffer
    }

    /// Makes the previous buffer equal to `current`, which this frame has not written yet.
    fn remember<T: GpuType>(&mut self, graph: &mut Graph, current: &Buffer) -> Option<Buffer> {
        if let Some(previous) = self.previous.as_ref().filter(|previous| previous.size() == current.size()) {
            let mut previous = graph.import_buffer(previous);
            let blocks = describe_blocks(&self.last_changed);
            self.scatter::<T>(graph, "remember", &blocks, (current, false), &mut previous);
            return Some(previous);
        }
        let name = format!("previous_{}", self.name);
        let buffer = DeviceBuffer::of::<T>(graph.device(), &name, current.count() as usize);
        let buffer = buffer.map_err(|error| graph.fail(error)).ok()?;
        let mut previous = graph.import_buffer(self.previous.insert(buffer));
        graph.copy(current, &mut previous);
        Some(previous)
    }

    fn write<T: GpuType + Send + Sync>(&self, graph: &mut Graph, target: &mut Buffer, elements: &[T], changed: &IdSet) {
        let ranges: Vec<_> = changed.ranges().take(MOST_COPIED_RANGES + 1).collect();
        if ranges.len() <= MOST_COPIED_RANGES {
            for Range { start, end } in ranges {
                let source = &elements[start as usize..end as usize];
                let offset = u64::from(start) * size_of::<T>() as u64;
                graph.write_with(target, offset, source.len(), |mapped: &mut [T]| {
                    let share = BYTES_PER_TASK.div_ceil(size_of::<T>());
                    let tasks = mapped.par_chunks_mut(share).zip(source.par_chunks(share));
                    tasks.for_each(|(mapped, source)| mapped.copy_from_slice(source));
                });
            }
            return;
        }
        let blocks = describe_blocks(changed);
        let count = blocks.last().map_or(0, ChangedBlock::packed_end) as usize;
        let packed = upload_padded_with(graph, &format!("changed_{}", self.name), count, |mapped| {
            gather(elements, &blocks, mapped);
        });
        self.scatter::<T>(graph, "scatter", &blocks, (&packed, true), target);
    }

    fn scatter<T>(
        &self,
        graph: &mut Graph,
        verb: &str,
        blocks: &[ChangedBlock],
        (source, source_is_packed): (&Buffer, bool),
        target: &mut Buffer,
    ) {
        if blocks.is_empty() {
            return;
        }
        let block_count = blocks.len() as u32;
        let name = format!("{verb}_{}_blocks", self.name);
        let blocks = upload_padded(graph, &name, blocks);
        let words_per_element = (size_of::<T>() / 4) as u32;
        let groups = uvec2(block_count.min(SCATTER_ROW_LENGTH), block_count.div_ceil(SCATTER_ROW_LENGTH));
        graph
            .compute("engine/scatter.hlsl")
            .name(&format!("{verb} {}", self.name))
            .read("blocks", &blocks)
            .read("source", source)
            .write("target", target)
            .constants(Scatter { block_count, words_per_element, source_is_packed: source_is_packed.into(), _pad: 0 })
            .dispatch(groups * uvec2(SCATTER_BLOCK_SIZE, 1));
    }
}

impl ChangedBlock {
    fn block(&self) -> Block {
        Block { first: self.first, mask: u64::from(self.mask.x) | u64::from(self.mask.y) << 32 }
    }

    fn packed_end(&self) -> u32 {
        self.packed_start + self.block().len() as u32
    }
}

fn describe_blocks(changed: &IdSet) -> Vec<ChangedBlock> {
    let mut packed_end = 0;
    let describe = |block: Block| {
        let packed_start = packed_end;
        packed_end += block.len() as u32;
        ChangedBlock { mask: uvec2(block.mask as u32, (block.mask >> 32) as u32), first: block.first, packed_start }
    };
    changed.blocks().map(describe).collect()
}

/// Copies the changed elements side by side into `packed`, on all cores.
fn gather<T: Copy + Send + Sync>(elements: &[T], blocks: &[ChangedBlock], packed: &mut [T]) {
    let span = |task: &[ChangedBlock]| task[0].packed_start..task[task.len() - 1].packed_end();
    let spans: Vec<_> = blocks.chunks(BLOCKS_PER_TASK).map(span).collect();
    blocks.par_chunks(BLOCKS_PER_TASK).zip(split(packed, &spans)).for_each(|(blocks, packed)| {
        let changed = blocks.iter().flat_map(|block| block.block().ids());
        packed.iter_mut().zip(changed).for_each(|(slot, index)| *slot = elements[index as usize]);
    });
}
