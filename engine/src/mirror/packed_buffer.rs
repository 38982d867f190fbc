//! An array that the CPU edits and the GPU reads.

use std::ops::Range;

use bytemuck::bytes_of;
use lucerna_framegraph::{Buffer, GpuType, Graph};
use range_alloc::RangeAllocator;
use rayon::prelude::*;

use super::device_copy::DeviceCopy;
use crate::split::split;
use crate::world::{BLOCK_SIZE, BLOCKS_PER_TASK, Block, IdSet, least_tasks_per_thread};

/// A growing array with a copy on the GPU. It notes which elements change, and uploads those alone.
///
/// Choose places in one way for each buffer: by your own index with [`set`](Self::set), one at a time with
/// [`insert`](Self::insert), or in runs with [`allocate`](Self::allocate). Places never written hold zeros.
pub struct PackedBuffer<T> {
    elements: Vec<T>,
    changed: IdSet,
    free_slots: Vec<u32>,
    free_ranges: RangeAllocator<u32>,
    device: DeviceCopy,
}

impl<T: GpuType + Send + Sync> PackedBuffer<T> {
    /// An empty buffer. Captures and messages show the name.
    pub fn new(name: &str) -> Self {
        const { assert!(size_of::<T>() > 0 && size_of::<T>().is_multiple_of(4), "shaders read whole 32-bit words") };
        Self {
            elements: Vec::new(),
            changed: IdSet::default(),
            free_slots: Vec::new(),
            free_ranges: RangeAllocator::new(0..u32::MAX),
            device: DeviceCopy::new(name),
        }
    }

    /// How many elements it has, freed ones included. The GPU's copy may be longer.
    pub fn len(&self) -> u32 {
        self.elements.len() as u32
    }

    /// Whether it never had an element.
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    /// The elements.
    pub fn as_slice(&self) -> &[T] {
        &self.elements
    }

    /// The indices that the next upload will send.
    pub fn changed(&self) -> &IdSet {
        &self.changed
    }

    /// Adds zeros until it has at least `len` elements.
    pub fn grow_to(&mut self, len: u32) {
        if self.is_empty() {
            // The system provides zeroed pages only as they are touched.
            self.elements = bytemuck::zeroed_vec(len as usize);
        } else if len > self.len() {
            self.elements.resize(len as usize, T::zeroed());
        }
    }

    /// Sets one element, and grows to hold it. Setting the value that it has already is no change.
    pub fn set(&mut self, index: u32, value: T) {
        self.grow_to(index + 1);
        let element = &mut self.elements[index as usize];
        if bytes_of(element) != bytes_of(&value) {
            *element = value;
            self.changed.insert(index);
        }
    }

    /// Adds an element at the end, and returns its index.
    pub fn push(&mut self, value: T) -> u32 {
        let index = self.len();
        self.set(index, value);
        index
    }

    /// Stores an element in a place that [`remove`](Self::remove) freed, or else at the end.
    pub fn insert(&mut self, value: T) -> u32 {
        let index = self.free_slots.pop().unwrap_or(self.len());
        self.set(index, value);
        index
    }

    /// Zeroes an element, and lets [`insert`](Self::insert) use its place again.
    pub fn remove(&mut self, index: u32) {
        self.set(index, T::zeroed());
        self.free_slots.push(index);
    }

    /// Finds room for `count` consecutive elements, to fill through [`slice_mut`](Self::slice_mut).
    ///
    /// # Panics
    /// If the buffer would have 2³² elements.
    pub fn allocate(&mut self, count: u32) -> Range<u32> {
        if count == 0 {
            return 0..0;
        }
        let range = self.free_ranges.allocate_range(count).expect("a packed buffer has fewer than 2^32 elements");
        self.grow_to(range.end);
        range
    }

    /// Lets [`allocate`](Self::allocate) use again a range that it gave.
    pub fn free(&mut self, range: Range<u32>) {
        if !range.is_empty() {
            self.free_ranges.free_range(range);
        }
    }

    /// Borrows elements to change them, and grows to hold them. All will be uploaded.
    pub fn slice_mut(&mut self, range: Range<u32>) -> &mut [T] {
        self.grow_to(range.end);
        self.changed.insert_range(range.clone());
        &mut self.elements[range.start as usize..range.end as usize]
    }

    /// Notes that a pass has written these elements since the last upload, so that the previous buffer follows them.
    /// The CPU's copy of them is then stale, and only [`slice_mut`](Self::slice_mut) replaces them for sure.
    pub(crate) fn note_written_on_gpu(&mut self, range: Range<u32>) {
        self.device.note_written(range);
    }

    /// Edits the existing elements among `indices`, on all cores. Those that come out different count as changed.
    pub fn par_edit(&mut self, indices: &IdSet, edit: impl Fn(u32, &mut T) + Sync) {
        self.par_edit_with(indices, |(), index, element| edit(index, element));
    }

    /// As [`par_edit`](Self::par_edit), with a few notebooks for the edits to write in, which it returns in order.
    pub(crate) fn par_edit_with<N: Default + Send>(
        &mut self,
        indices: &IdSet,
        edit: impl Fn(&mut N, u32, &mut T) + Sync,
    ) -> Vec<N> {
        let len = self.len();
        let mut blocks: Vec<_> = indices.blocks().take_while(|block| block.first < len).collect();
        let span = |task: &[Block]| task[0].first..len.min(task[task.len() - 1].first + BLOCK_SIZE);
        let spans: Vec<_> = blocks.chunks(BLOCKS_PER_TASK).map(span).collect();
        let share = least_tasks_per_thread(&blocks).max(spans.len() / (2 * rayon::current_num_threads()));
        let tasks = blocks.par_chunks_mut(BLOCKS_PER_TASK).zip(split(&mut self.elements, &spans));
        let notebooks = tasks.with_min_len(share).fold(N::default, |mut notebook, (blocks, elements)| {
            let start = blocks[0].first;
            for block in blocks {
                let mut changed = 0;
                for index in block.ids().take_while(|&index| index < len) {
                    let element = &mut elements[(index - start) as usize];
                    let before = *element;
                    edit(&mut notebook, index, element);
                    changed |= u64::from(bytes_of(&before) != bytes_of(element)) << (index - block.first);
                }
                block.mask = changed;
            }
            notebook
        });
        let notebooks = notebooks.collect();
        blocks.into_iter().for_each(|block| self.changed.insert_block(block));
        notebooks
    }

    /// Sends the changes to the GPU, and returns the buffer for this frame's passes to read.
    pub fn upload(&mut self, graph: &mut Graph) -> Buffer {
        self.device.update(graph, &self.elements, &mut self.changed, false).0
    }

    /// As [`upload`](Self::upload), and also returns a buffer with the elements as the last upload left them.
    pub fn upload_with_previous(&mut self, graph: &mut Graph) -> (Buffer, Buffer) {
        self.device.update(graph, &self.elements, &mut self.changed, true)
    }
}
