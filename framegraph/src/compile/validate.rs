//! Rejects a frame that reads what nothing wrote, or uses an image in two ways at once.

use super::model::{Access, Cells, FrameOutline, PassNode};
use super::scope::layout;
use crate::{Error, Result};

pub(super) fn validate(frame: &FrameOutline, cells: &Cells) -> Result<()> {
    let mut is_written = vec![false; cells.count];
    for pass in &frame.passes {
        for (index, access) in pass.accesses.iter().enumerate() {
            let resource = &frame.resources[access.resource as usize];
            if resource.is_image {
                check_one_layout(frame, pass, access, &pass.accesses[..index])?;
            }
            let is_unwritten = |subresource: &(u32, u32)| !is_written[cells.cell(access.resource, *subresource)];
            if access.effect.reads()
                && resource.transient.is_some()
                && let Some((mip, layer)) = access.range.each().find(is_unwritten)
            {
                let mip = if resource.whole.mip_count > 1 { format!("mip level {mip} of ") } else { String::new() };
                let layer = if resource.whole.layer_count > 1 { format!("layer {layer} of ") } else { String::new() };
                let problem = format!("it reads {mip}{layer}`{}`, which no earlier pass writes", resource.name);
                return Err(Error::pass(&pass.name, problem));
            }
        }
        for access in pass.accesses.iter().filter(|access| access.effect.writes()) {
            cells.of(access).for_each(|cell| is_written[cell] = true);
        }
    }
    Ok(())
}

fn check_one_layout(frame: &FrameOutline, pass: &PassNode, access: &Access, earlier: &[Access]) -> Result<()> {
    let conflicts = |other: &&Access| {
        other.resource == access.resource
            && other.range.overlaps(access.range)
            && layout(other.usage) != layout(access.usage)
    };
    let Some(other) = earlier.iter().find(conflicts) else { return Ok(()) };
    let problem = format!(
        "it uses the same texels of `{}` as both {:?} and {:?}; bind them once with `read_write`, or write another image \
         or mip level",
        frame.resources[access.resource as usize].name, other.usage, access.usage
    );
    Err(Error::pass(&pass.name, problem))
}
