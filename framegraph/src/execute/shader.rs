//! Records a pass that runs a shader: its descriptors, then its dispatch or its draws.

use ash::vk;
use glam::UVec2;

use super::Recorder;
use super::commands::{clear_color, clear_depth};
use crate::compile::{Subresources, Usage, layout};
use crate::declare::bindings::Constants;
use crate::declare::handle::Handle;
use crate::declare::pass::{Launch, Raster, ShaderWork, Stages};
use crate::declare::raster::command_bytes;
use crate::layout::members::pack;
use crate::resolve::{Argument, Call};
use crate::shader::reflect::{Slot, SlotKind};
use crate::{Draw, Load, Result};

/// What one descriptor write points to.
enum Descriptor {
    Image([vk::DescriptorImageInfo; 1]),
    Buffer([vk::DescriptorBufferInfo; 1]),
    Structure([vk::AccelerationStructureKHR; 1]),
}

impl Recorder<'_> {
    pub(super) fn shader(&mut self, work: &ShaderWork, call: &Call) -> Result<()> {
        let pipeline = &call.pipeline;
        let sets = [self.write_descriptors(work, call)?, self.graph.device.0.bindless.set];
        let (vulkan, rays, commands) = (self.commands.vulkan(), &self.graph.device.0.rays, self.commands.raw);
        // SAFETY: see `commands`.
        unsafe {
            vulkan.cmd_bind_pipeline(commands, pipeline.bind_point, pipeline.raw);
            vulkan.cmd_bind_descriptor_sets(commands, pipeline.bind_point, pipeline.layout, 0, &sets, &[]);
            match (&work.stages, &work.launch) {
                (Stages::Raster(raster), Some(launch)) => self.raster(raster, launch)?,
                (Stages::Compute, Some(Launch::Threads(threads))) => {
                    let [x, y, z] = pipeline.groups_for(*threads);
                    vulkan.cmd_dispatch(commands, x, y, z);
                }
                (Stages::Compute, &Some(Launch::Indirect((buffer, offset)))) => {
                    vulkan.cmd_dispatch_indirect(commands, self.buffer(buffer).0.raw, offset);
                }
                (Stages::RayTracing(table), Some(Launch::Threads(size))) => {
                    let [generation, misses, hits] = &self.tables.regions(pipeline, table);
                    rays.cmd_trace_rays(
                        commands,
                        generation,
                        misses,
                        hits,
                        &Default::default(),
                        size.x,
                        size.y,
                        size.z,
                    );
                }
                (Stages::RayTracing(table), &Some(Launch::Indirect((buffer, offset)))) => {
                    let [generation, misses, hits] = self.tables.regions(pipeline, table);
                    let address = self.buffer(buffer).address() + offset;
                    (rays.fp().cmd_trace_rays_indirect_khr)(
                        commands,
                        &generation,
                        &misses,
                        &hits,
                        &Default::default(),
                        address,
                    );
                }
                _ => unreachable!("each builder ends with its own kind of launch"),
            }
        }
        Ok(())
    }

    fn write_descriptors(&mut self, work: &ShaderWork, call: &Call) -> Result<vk::DescriptorSet> {
        let slots = &call.pipeline.interface.slots;
        let set = self.slot.allocate_set(call.pipeline.set_layout, slots.len() as u32)?;
        let mut descriptors = Vec::with_capacity(slots.len());
        for (slot, argument) in slots.iter().zip(&call.arguments) {
            descriptors.push(self.descriptor(work, slot, argument)?);
        }
        let mut structures: Vec<_> = (descriptors.iter())
            .filter_map(|descriptor| match descriptor {
                Descriptor::Structure(raw) => {
                    Some(vk::WriteDescriptorSetAccelerationStructureKHR::default().acceleration_structures(raw))
                }
                _ => None,
            })
            .collect();
        let mut structures = structures.iter_mut();
        let mut writes = Vec::with_capacity(slots.len());
        for (binding, (slot, descriptor)) in (0..).zip(slots.iter().zip(&descriptors)) {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(binding)
                .descriptor_type(slot.descriptor_type());
            writes.push(match descriptor {
                Descriptor::Image(info) => write.image_info(info),
                Descriptor::Buffer(info) => write.buffer_info(info),
                Descriptor::Structure(_) => {
                    write.descriptor_count(1).push_next(structures.next().expect("one was made for each"))
                }
            });
        }
        // SAFETY: the set is new, and each write has the type of its binding.
        unsafe { self.commands.vulkan().update_descriptor_sets(&writes, &[]) };
        Ok(set)
    }

    fn descriptor(&mut self, work: &ShaderWork, slot: &Slot, argument: &Argument) -> Result<Descriptor> {
        let buffer = |buffer, offset, range| Descriptor::Buffer([vk::DescriptorBufferInfo { buffer, offset, range }]);
        Ok(match (&slot.kind, argument) {
            (SlotKind::Constants(shader), Argument::Constants) => {
                let staged = match work.constants_for(&slot.name) {
                    Constants::Typed(bytes, _) => self.staging.constants(bytes, shader.size as u64)?,
                    Constants::Named(members) => self.staging.constants(&pack(members, shader), shader.size as u64)?,
                };
                buffer(staged.buffer, staged.offset, shader.size as u64)
            }
            (SlotKind::Constants(shader), &Argument::Resource(resource, _)) => {
                buffer(self.buffer(resource).0.raw, 0, shader.size as u64)
            }
            (SlotKind::Buffer(_), &Argument::Resource(resource, _)) => {
                // The declared size, so that `GetDimensions` does not see how a transient buffer was rounded up.
                let size = self.graph.resources[resource as usize].buffer_size().unwrap_or(0);
                buffer(self.buffer(resource).0.raw, 0, size.next_multiple_of(4).max(1))
            }
            (&SlotKind::Image { view, .. }, &Argument::Resource(resource, range)) => {
                let layout = layout(if slot.writable { Usage::Storage } else { Usage::Sampled });
                let view = self.image(resource).view(range, view)?;
                Descriptor::Image([vk::DescriptorImageInfo::default().image_view(view).image_layout(layout)])
            }
            (SlotKind::Structure, &Argument::Resource(resource, _)) => {
                Descriptor::Structure([self.buffer(resource).0.structure.unwrap_or_default()])
            }
            (_, Argument::Constants) => unreachable!("constants are bound only to constant buffers"),
        })
    }

    fn raster(&self, raster: &Raster, launch: &Launch) -> Result<()> {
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
