//! Carries the offsets of morph targets from a file's vertices over to a mesh's.

use glam::Vec3;

use crate::MorphOffsets;
use crate::limits::Budget;

type Offset = (u32, Vec3);

/// For each vertex of a mesh, the file's vertex that it is a copy of, and its own number. They are in ascending order.
pub struct VertexCopies(Vec<(u32, u32)>);

impl VertexCopies {
    /// `picks` has the file's vertex for each of the mesh's.
    pub fn new(picks: &[u32]) -> Self {
        let mut copies: Vec<(u32, u32)> = picks.iter().copied().zip(0..).collect();
        copies.sort_unstable();
        Self(copies)
    }

    /// The offsets of the mesh's vertices, given `all` those of the file's.
    pub fn offsets(&self, all: &MorphOffsets, budget: &Budget) -> Result<MorphOffsets, String> {
        let copies = &self.0;
        let (Some(first), Some(last)) = (copies.first(), copies.last()) else { return Ok(MorphOffsets::default()) };
        let from_first = &all.0[all.0.partition_point(|offset| offset.0 < first.0)..];
        let in_range = from_first.iter().take_while(|offset| offset.0 <= last.0);
        let copies_of = |&(element, offset): &Offset| {
            let from_element = &copies[copies.partition_point(|copy| copy.0 < element)..];
            from_element.iter().take_while(move |copy| copy.0 == element).map(move |copy| (copy.1, offset))
        };
        MorphOffsets::collect(copies.len(), in_range.flat_map(copies_of), budget)
    }
}

impl MorphOffsets {
    /// Collects up to `most` offsets, and charges them to the budget. An offset that is not finite moves nothing.
    pub(crate) fn collect(most: usize, offsets: impl Iterator<Item = Offset>, budget: &Budget) -> Result<Self, String> {
        let loan = budget.lend((most * size_of::<Offset>()) as u64)?;
        let mut offsets = Vec::from_iter(offsets.filter(|(_, offset)| offset.is_finite() && *offset != Vec3::ZERO));
        offsets.sort_unstable_by_key(|offset| offset.0);
        loan.settle(size_of_val(&*offsets) as u64);
        Ok(Self(offsets.into()))
    }
}
