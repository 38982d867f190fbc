//! Sets of small integers, for noting what changed.

use std::ops::Range;

use rayon::prelude::*;

/// How many ids a [`Block`] spans.
pub(crate) const BLOCK_SIZE: u32 = u64::BITS;

/// How many blocks one task of a parallel loop takes.
pub(crate) const BLOCKS_PER_TASK: usize = 64;

/// A task with fewer ids than this takes less time than waking a thread for it.
const LEAST_IDS_PER_TASK: usize = 1024;

/// How many tasks of [`BLOCKS_PER_TASK`] blocks one thread should take at least, so that few ids stay on one thread.
pub(crate) fn least_tasks_per_thread(blocks: &[Block]) -> usize {
    let ids: usize = blocks.iter().map(|block| block.len()).sum();
    (blocks.len() * LEAST_IDS_PER_TASK).div_ceil(BLOCKS_PER_TASK * ids.max(1)).max(1)
}

/// A set of entity ids or buffer indices. It is a bitset with a second level that skips empty words, so reading and
/// clearing it cost what it holds, not what it could hold.
#[derive(Clone, Debug, Default)]
pub struct IdSet {
    words: Vec<u64>,
    /// One bit for each word that is not zero.
    summary: Vec<u64>,
    /// The part of `summary` that may have bits set.
    span: Range<usize>,
}

/// The members of an [`IdSet`] among 64 consecutive ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Block {
    /// The id of bit 0.
    pub first: u32,
    pub mask: u64,
}

impl Block {
    pub fn len(self) -> usize {
        self.mask.count_ones() as usize
    }

    pub fn ids(self) -> impl Iterator<Item = u32> {
        let rest = |mask: u64| (mask != 0).then_some(mask);
        std::iter::successors(rest(self.mask), move |mask| rest(mask & (mask - 1)))
            .map(move |mask| self.first + mask.trailing_zeros())
    }

    /// Its runs of consecutive ids.
    pub fn ranges(mut self) -> impl Iterator<Item = Range<u32>> {
        std::iter::from_fn(move || {
            let start = (self.mask != 0).then(|| self.mask.trailing_zeros())?;
            let end = start + (self.mask >> start).trailing_ones();
            self.mask &= u64::MAX.unbounded_shl(end);
            Some(self.first + start..self.first + end)
        })
    }
}

impl IdSet {
    /// Whether it holds nothing.
    pub fn is_empty(&self) -> bool {
        self.span.is_empty()
    }

    /// How many ids it holds.
    pub(crate) fn count(&self) -> usize {
        self.blocks().map(Block::len).sum()
    }

    /// Whether it holds `id`.
    pub fn contains(&self, id: u32) -> bool {
        self.word(id) >> (id % BLOCK_SIZE) & 1 != 0
    }

    /// Adds `id`.
    pub fn insert(&mut self, id: u32) {
        self.insert_block(Block { first: id - id % BLOCK_SIZE, mask: 1 << (id % BLOCK_SIZE) });
    }

    /// Adds every id in `range`.
    pub fn insert_range(&mut self, range: Range<u32>) {
        for first in (range.start - range.start % BLOCK_SIZE..range.end).step_by(BLOCK_SIZE as usize) {
            let from = |id: u32| u64::MAX.unbounded_shl(id.saturating_sub(first));
            self.insert_block(Block { first, mask: from(range.start) & !from(range.end) });
        }
    }

    /// Adds every id of `other`.
    pub fn insert_all(&mut self, other: &Self) {
        other.blocks().for_each(|block| self.insert_block(block));
    }

    /// Removes everything, and keeps the memory.
    pub fn clear(&mut self) {
        let span = std::mem::take(&mut self.span);
        occupied_words(&self.summary, span.clone()).for_each(|index| self.words[index as usize] = 0);
        self.summary[span].fill(0);
    }

    /// The ids, ascending.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.blocks().flat_map(Block::ids)
    }

    /// The ids from `first` on, ascending.
    pub(crate) fn iter_from(&self, first: u32) -> impl Iterator<Item = u32> {
        let blocks = self.blocks().skip_while(move |block| block.first + BLOCK_SIZE <= first);
        blocks.flat_map(Block::ids).skip_while(move |&id| id < first)
    }

    /// The ids that pass a test, ascending. It runs on all cores.
    pub(crate) fn par_filter(&self, test: impl Fn(u32) -> bool + Sync) -> Vec<u32> {
        let blocks: Vec<_> = self.blocks().collect();
        let tasks = blocks.par_iter().with_min_len(BLOCKS_PER_TASK * least_tasks_per_thread(&blocks));
        tasks.flat_map_iter(|block| block.ids().filter(|&id| test(id))).collect()
    }

    /// The ids that are also in `other`, ascending.
    pub fn intersection(&self, other: &Self) -> impl Iterator<Item = u32> {
        self.blocks().flat_map(|block| Block { mask: block.mask & other.word(block.first), ..block }.ids())
    }

    /// The longest runs of consecutive ids, ascending.
    pub fn ranges(&self) -> impl Iterator<Item = Range<u32>> {
        let mut runs = self.blocks().flat_map(Block::ranges).peekable();
        std::iter::from_fn(move || {
            let mut range = runs.next()?;
            while let Some(next) = runs.next_if(|next| next.start == range.end) {
                range.end = next.end;
            }
            Some(range)
        })
    }

    pub(crate) fn blocks(&self) -> impl Iterator<Item = Block> {
        occupied_words(&self.summary, self.span.clone())
            .map(|index| Block { first: index * BLOCK_SIZE, mask: self.words[index as usize] })
    }

    pub(crate) fn insert_block(&mut self, block: Block) {
        if block.mask != 0 {
            let index = (block.first / BLOCK_SIZE) as usize;
            set_bits(&mut self.words, index, block.mask);
            let group = index / BLOCK_SIZE as usize;
            set_bits(&mut self.summary, group, 1 << (index % BLOCK_SIZE as usize));
            let start = if self.is_empty() { group } else { self.span.start.min(group) };
            self.span = start..self.span.end.max(group + 1);
        }
    }

    fn word(&self, id: u32) -> u64 {
        self.words.get((id / BLOCK_SIZE) as usize).copied().unwrap_or(0)
    }
}

fn set_bits(words: &mut Vec<u64>, index: usize, mask: u64) {
    if index >= words.len() {
        words.resize(index + 1, 0);
    }
    words[index] |= mask;
}

fn occupied_words(summary: &[u64], span: Range<usize>) -> impl Iterator<Item = u32> {
    let blocks = span.clone().zip(&summary[span]).filter(|(_, mask)| **mask != 0);
    blocks.flat_map(|(index, &mask)| Block { first: index as u32 * BLOCK_SIZE, mask }.ids())
}

impl Extend<u32> for IdSet {
    /// Gathers neighbours in a register first, since ids mostly come in order.
    fn extend<I: IntoIterator<Item = u32>>(&mut self, ids: I) {
        let mut block = Block { first: 0, mask: 0 };
        for id in ids {
            let first = id - id % BLOCK_SIZE;
            if first != block.first {
                self.insert_block(std::mem::replace(&mut block, Block { first, mask: 0 }));
            }
            block.mask |= 1 << (id % BLOCK_SIZE);
        }
        self.insert_block(block);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn agrees_with_an_ordered_set() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut set = IdSet::default();
        for _ in 0..50 {
            let mut model = BTreeSet::new();
            for _ in 0..random.u32(0..20) {
                let start = random.u32(0..10_000);
                let range = start..start + random.u32(0..200);
                let scattered = [start / 2, start / 2 + 3, start / 3];
                set.insert_range(range.clone());
                set.extend(scattered);
                model.extend(range.chain(scattered));
            }
            assert!(set.iter().eq(model.iter().copied()));
            assert!(set.ranges().flatten().eq(model.iter().copied()));
            assert!(set.ranges().all(|range| !set.contains(range.end)));
            assert_eq!(set.is_empty(), model.is_empty());
            set.clear();
        }
    }
}
