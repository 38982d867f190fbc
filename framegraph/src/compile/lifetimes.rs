//! Finds when each resource is in use.

use super::model::FrameOutline;

/// The first and the last step that use a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lifetime {
    /// The index of the first step.
    pub first: u32,
    /// The index of the last step.
    pub last: u32,
}

impl Lifetime {
    /// Whether some step is in both.
    pub fn overlaps(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }
}

pub(super) fn lifetimes(frame: &FrameOutline, order: &[usize]) -> Vec<Option<Lifetime>> {
    let mut lifetimes = vec![None; frame.resources.len()];
    for (step, &pass) in (0..).zip(order) {
        for access in &frame.passes[pass].accesses {
            lifetimes[access.resource as usize].get_or_insert(Lifetime { first: step, last: step }).last = step;
        }
    }
    lifetimes
}

/// The size of all transient resources in use, and the most that is in use during one step.
pub(super) fn total_and_peak_bytes(
    frame: &FrameOutline,
    lifetimes: &[Option<Lifetime>],
    step_count: usize,
) -> (u64, u64) {
    let sized =
        frame.resources.iter().zip(lifetimes).filter_map(|(resource, life)| Some((resource.transient?.size, (*life)?)));
    (sized.clone().map(|(size, _)| size).sum(), peak_bytes(sized, step_count))
}

pub(super) fn peak_bytes(resources: impl Iterator<Item = (u64, Lifetime)>, step_count: usize) -> u64 {
    let mut changes = vec![0i64; step_count + 1];
    for (size, lifetime) in resources {
        changes[lifetime.first as usize] += size as i64;
        changes[lifetime.last as usize + 1] -= size as i64;
    }
    let live = changes.iter().scan(0, |live, change| {
        *live += change;
        Some(*live)
    });
    live.max().unwrap_or(0) as u64
}
