//! Records a pass that runs a shader: its descriptors, then its dispatch or its draws.

use ash::vk;

use super::Recorder;
use crate::Result;
use crate::compile::{Usage, layout};
use crate::declare::bindings::Constants;
use crate::declare::pass::{Launch, ShaderWork, Stages};
use crate::layout::members::pack;
use crate::resolve::{Argument, Call};
use crate::shader::reflect::{Slot, SlotKind};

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
            (_, Argument::Report) => Descriptor::Buffer([self.slot.reports.bind_next()]),
            (SlotKind::Report(_), _) => unreachable!("nothing else is bound to a report"),
            (_, Argument::Constants) => unreachable!("constants are bound only to constant buffers"),
        })
    }
}
