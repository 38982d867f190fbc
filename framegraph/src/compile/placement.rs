//! Places transient resources in heaps, so that those with disjoint lifetimes share memory.
//!
//! The best placement is NP-hard to find. Taking the resources in some order and giving each the lowest offset that is
//! free throughout its life comes close, so a few orders are tried until one is near the lower bound.

use std::cmp::Reverse;

use super::lifetimes::{Lifetime, peak_bytes};
use super::model::{Footprint, FrameOutline};

/// Placed resources are indexed by the runs of this many steps in which they live.
const STEPS_PER_BUCKET: u32 = 16;

/// A placement within one part in this many of the peak of live bytes ends the search.
const GOOD_ENOUGH: u64 = 25;

/// The search places about this many resources in all, so small frames get more attempts than large ones.
const SEARCH_BUDGET: usize = 1500;

/// Where a transient resource lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// An index into [`Plan::heaps`](super::Plan::heaps).
    pub heap: usize,
    /// The offset in that heap, in bytes.
    pub offset: u64,
}

#[derive(Clone, Copy)]
struct Item {
    resource: usize,
    footprint: Footprint,
    lifetime: Lifetime,
    offset: u64,
}

impl Item {
    fn end(&self) -> u64 {
        self.offset + self.footprint.size
    }
}

pub(super) fn place(
    frame: &FrameOutline,
    lifetimes: &[Option<Lifetime>],
    alias: bool,
    largest_heap: u64,
) -> (Vec<Option<Placement>>, Vec<Footprint>) {
    // A power of two, so that the start of each heap is aligned for anything.
    let heap_span = 1 << largest_heap.ilog2();
    let mut placements = vec![None; frame.resources.len()];
    let mut heaps: Vec<Footprint> = Vec::new();
    for (memory_types, mut items) in group_by_memory_type(frame, lifetimes) {
        if alias {
            search(&mut items, heap_span);
        } else {
            let mut end = 0;
            for item in &mut items {
                item.offset = first_fit_from(end, item.footprint, heap_span);
                end = item.end();
            }
        }
        items.sort_unstable_by_key(|item| item.offset);
        // The offsets are in one long address space, which is cut into heaps where no resource lies across the cut.
        let (mut start, mut end) = (None, 0);
        for item in items {
            let cut = item.offset - item.offset % heap_span;
            if start.is_none_or(|start| cut > start && cut >= end) {
                start = Some(cut);
                heaps.push(Footprint { size: 0, alignment: 1, memory_types });
            }
            end = end.max(item.end());
            let (heap, start) = (heaps.len() - 1, start.unwrap_or(0));
            heaps[heap].size = end - start;
            heaps[heap].alignment = heaps[heap].alignment.max(item.footprint.alignment);
            placements[item.resource] = Some(Placement { heap, offset: item.offset - start });
        }
    }
    (placements, heaps)
}

/// Groups of resources that have some memory type in common. Most devices give one group.
fn group_by_memory_type(frame: &FrameOutline, lifetimes: &[Option<Lifetime>]) -> Vec<(u32, Vec<Item>)> {
    let mut groups: Vec<(u32, Vec<Item>)> = Vec::new();
    for (resource, (node, lifetime)) in frame.resources.iter().zip(lifetimes).enumerate() {
        let Some((footprint, lifetime)) = node.transient.zip(*lifetime) else { continue };
        let item = Item { resource, footprint, lifetime, offset: 0 };
        match groups.iter_mut().find(|(types, _)| types & footprint.memory_types != 0) {
            Some((types, items)) => {
                *types &= footprint.memory_types;
                items.push(item);
            }
            None => groups.push((footprint.memory_types, vec![item])),
        }
    }
    groups
}

/// Starts with the largest first, and then with the longest-lived. Each later attempt goes on from the better one, and
/// moves forward the resources that ended up above the lower bound.
fn search(items: &mut Vec<Item>, heap_span: u64) {
    let step_count = items.iter().map(|item| item.lifetime.last as usize + 1).max().unwrap_or(0);
    let peak = peak_bytes(items.iter().map(|item| (item.footprint.size, item.lifetime)), step_count);
    let goal = peak + peak / GOOD_ENOUGH;
    items.sort_unstable_by_key(|item| (Reverse(item.footprint.size), item.lifetime.first, item.resource));
    let mut best_size = place_in_order(items, step_count, heap_span);
    let mut attempt = items.clone();
    attempt.sort_by_key(|item| Reverse(item.lifetime.last - item.lifetime.first));
    for number in 1..(SEARCH_BUDGET / items.len()).min(32) {
        if best_size <= goal {
            break;
        }
        let size = place_in_order(&mut attempt, step_count, heap_span);
        if size < best_size {
            best_size = size;
            items.clone_from(&attempt);
        } else if number == 1 {
            attempt.clone_from(items);
        }
        attempt.sort_by_key(|item| item.end() <= goal);
    }
}

/// Gives each item in turn the lowest offset that is free throughout its life, and returns the highest end.
fn place_in_order(items: &mut [Item], step_count: usize, heap_span: u64) -> u64 {
    let bucket = |step: u32| (step / STEPS_PER_BUCKET) as usize;
    let mut buckets: Vec<Vec<(Lifetime, u64, u64)>> = vec![Vec::new(); bucket(step_count as u32) + 1];
    let mut taken: Vec<(u64, u64)> = Vec::new();
    for item in items.iter_mut() {
        let (first, last) = (bucket(item.lifetime.first), bucket(item.lifetime.last));
        taken.clear();
        for (index, placed) in (first..).zip(&buckets[first..=last]) {
            // One that is in several of these buckets counts in the first of them.
            let is_new = |other: Lifetime| index == first || bucket(other.first) == index;
            let rivals = placed.iter().filter(|(other, ..)| other.overlaps(item.lifetime) && is_new(*other));
            taken.extend(rivals.map(|&(_, start, end)| (start, end)));
        }
        taken.sort_unstable_by_key(|range| range.0);
        item.offset = 0;
        for &(start, end) in &taken {
            if item.end() <= start {
                break;
            }
            if end > item.offset {
                item.offset = first_fit_from(end, item.footprint, heap_span);
            }
        }
        buckets[first..=last].iter_mut().for_each(|placed| placed.push((item.lifetime, item.offset, item.end())));
    }
    items.iter().map(Item::end).max().unwrap_or(0)
}

/// The first aligned offset from `start` at which the resource crosses no more heap boundaries than it must.
fn first_fit_from(start: u64, footprint: Footprint, heap_span: u64) -> u64 {
    let offset = start.next_multiple_of(footprint.alignment);
    if (offset & (heap_span - 1)) + footprint.size > heap_span { offset.next_multiple_of(heap_span) } else { offset }
}
