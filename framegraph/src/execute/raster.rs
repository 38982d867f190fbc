//! Records a raster pass: its attachments, then its draws.

use ash::vk;
use glam::UVec2;

use super::Recorder;
use super::commands::{clear_color, clear_depth};
use crate::compile::{Subresources, Usage, layout};
use crate::declare::handle::Handle;
use crate::declare::pass::{Launch, Raster};
use crate::declare::raster_state::command_bytes;
use crate::{Draw, Load, Result};

impl Recorder<'_> {
    pub(super) fn raster(&self, raster: &Raster, launch: &Launch) -> Result<()> {
        let first = raster.attachments().next().expect("a raster pass was seen to have an attachment");
        let size = self.image(first.resource).desc().mip_size(first.range.first_mip).truncate();
        let colors = raster
            .colors
            .iter()
            .map(|(handle, load)| self.attachment(handle, Some(*load)))
            .collect::<Result<Vec<_>>>()?;
        let depth = raster.depth.map(|(handle, load)| self.attachment(&handle, load)).transpose()?;
        let whole = rectangle(UVec2::ZERO, size);
        let mut info = vk::RenderingInfo::default().render_area(whole).layer_count(1).color_attachments(&colors);
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        // A negative height makes +y point up in clip space, as it does in Direct3D.
        let (width, height) = (size.x as f32, size.y as f32);
        let viewport = vk::Viewport { x: 0.0, y: height, width, height: -height, min_depth: 0.0, max_depth: 1.0 };

        let (vulkan, commands, indexed) = (self.commands.vulkan(), self.commands.raw, raster.indices.is_some());
        // SAFETY: see `commands`.
        unsafe {
            vulkan.cmd_begin_rendering(commands, &info);
            vulkan.cmd_set_viewport(commands, 0, &[viewport]);
            vulkan.cmd_set_scissor(commands, 0, &[whole]);
            if let Some(indices) = raster.indices {
                vulkan.cmd_bind_index_buffer(commands, self.buffer(indices).0.raw, 0, vk::IndexType::UINT32);
            }
            match *launch {
                Launch::Draws(ref draws) => draws.iter().for_each(|draw| self.draw(draw, indexed, size)),
                Launch::DrawIndirect { commands: (buffer, offset), count, max_draws } if max_draws > 0 => {
                    let (buffer, stride) = (self.buffer(buffer).0.raw, command_bytes(indexed));
                    match (count.map(|(count, at)| (self.buffer(count).0.raw, at)), indexed) {
                        (Some((count, at)), true) => vulkan
                            .cmd_draw_indexed_indirect_count(commands, buffer, offset, count, at, max_draws, stride),
                        (Some((count, at)), false) => {
                            vulkan.cmd_draw_indirect_count(commands, buffer, offset, count, at, max_draws, stride)
                        }
                        (None, true) => vulkan.cmd_draw_indexed_indirect(commands, buffer, offset, max_draws, stride),
                        (None, false) => vulkan.cmd_draw_indirect(commands, buffer, offset, max_draws, stride),
                    }
                }
                _ => {}
            }
            vulkan.cmd_end_rendering(commands);
        }
        Ok(())
    }

    fn draw(&self, draw: &Draw, indexed: bool, size: UVec2) {
        let (vulkan, commands) = (self.commands.vulkan(), self.commands.raw);
        let scissor = draw.scissor.clone().unwrap_or(UVec2::ZERO..size);
        let (count, instances) = (draw.elements.len() as u32, draw.instances.len() as u32);
        // SAFETY: see `commands`.
        unsafe {
            vulkan.cmd_set_scissor(commands, 0, &[rectangle(scissor.start.min(size), scissor.end.min(size))]);
            if indexed {
                vulkan.cmd_draw_indexed(
                    commands,
                    count,
                    instances,
                    draw.elements.start,
                    draw.vertex_offset,
                    draw.instances.start,
                );
            } else {
                vulkan.cmd_draw(commands, count, instances, draw.elements.start, draw.instances.start);
            }
        }
    }

    /// With no `load`, a depth attachment that is only tested.
    fn attachment(&self, handle: &Handle, load: Option<Load>) -> Result<vk::RenderingAttachmentInfo<'static>> {
        let image = self.image(handle.resource);
        let format = image.desc().format;
        let view = image.view(Subresources { mip_count: 1, ..handle.range }, vk::ImageViewType::TYPE_2D)?;
        let info = vk::RenderingAttachmentInfo::default().image_view(view).image_layout(layout(Usage::Color));
        Ok(match load {
            None => info.image_layout(layout(Usage::DepthRead)).store_op(vk::AttachmentStoreOp::NONE),
            Some(Load::Keep) => info,
            Some(Load::Discard) => info.load_op(vk::AttachmentLoadOp::DONT_CARE),
            Some(Load::Clear(value)) => {
                info.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(match format.is_depth() {
                    true => vk::ClearValue { depth_stencil: clear_depth(value) },
                    false => vk::ClearValue { color: clear_color(format, value) },
                })
            }
        })
    }
}

fn rectangle(start: UVec2, end: UVec2) -> vk::Rect2D {
    let size = end.saturating_sub(start);
    vk::Rect2D {
        offset: vk::Offset2D { x: start.x as i32, y: start.y as i32 },
        extent: vk::Extent2D { width: size.x, height: size.y },
    }
}
