//! Finds the passes that the frame's outputs need.

use super::model::{Cells, Effect, Frame};

/// For each pass, whether it has an effect outside the frame, or writes something that such a pass comes to see.
pub(super) fn live_passes(frame: &Frame, cells: &Cells) -> Vec<bool> {
    // Walking backwards: whether a later live pass will see the subresource's present contents.
    let mut is_needed = vec![false; cells.count];
    let mut is_live = vec![false; frame.passes.len()];
    for (pass, is_live) in frame.passes.iter().zip(&mut is_live).rev() {
        *is_live = pass.is_output
            || pass.accesses.iter().filter(|access| access.effect.writes()).any(|access| {
                frame.resources[access.resource as usize].transient.is_none()
                    || cells.of(access).any(|cell| is_needed[cell])
            });
        if *is_live {
            for keeps_contents in [false, true] {
                for access in
                    pass.accesses.iter().filter(|access| (access.effect != Effect::Overwrite) == keeps_contents)
                {
                    cells.of(access).for_each(|cell| is_needed[cell] = keeps_contents);
                }
            }
        }
    }
    is_live
}
