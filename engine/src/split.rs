//! Shares one slice among tasks.

use std::ops::Range;

/// Borrows ranges that do not overlap, in the order given.
pub(crate) fn split<'a, T>(mut elements: &'a mut [T], ranges: &[Range<u32>]) -> Vec<&'a mut [T]> {
    let mut order: Vec<_> = (0..ranges.len()).filter(|&index| !ranges[index].is_empty()).collect();
    order.sort_unstable_by_key(|&index| ranges[index].start);
    let mut slices: Vec<&mut [T]> = ranges.iter().map(|_| Default::default()).collect();
    let mut passed = 0;
    for index in order {
        let Range { start, end } = ranges[index];
        (slices[index], elements) = elements[(start - passed) as usize..].split_at_mut((end - start) as usize);
        passed = end;
    }
    slices
}
