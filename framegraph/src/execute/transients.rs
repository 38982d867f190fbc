//! The heaps of transient resources, and the Vulkan objects in them, both kept from frame to frame.

use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::compile::{Footprint, Placement, Plan};
use crate::declare::Storage;
use crate::device::memory::Heap;
use crate::device::staging::round_up_coarsely;
use crate::device::{buffer, image};
use crate::{Device, DeviceBuffer, DeviceImage, Graph, ImageDesc, Result};

/// Every this many frames, the objects and heap memory that none of them used are freed.
const FRAMES_PER_SWEEP: u64 = 64;

/// A heap that takes more than one part in this many of the device's memory is freed before a larger one is made. That
/// stalls a frame, but there may be no room for both.
const CROWDING_SHARE: u64 = 8;

/// More than any use of a buffer needs: as a descriptor, as arguments, or as the input of a build.
const BUFFER_ALIGNMENT: u64 = 256;

/// What a transient resource is made as.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TransientShape {
    Image(ImageDesc, vk::ImageUsageFlags),
    Buffer(u64),
}

impl TransientShape {
    /// Buffers whose sizes differ a little share a shape, so that a changing count seldom changes the plan.
    fn buffer(size: u64) -> Self {
        Self::Buffer(round_up_coarsely(size.max(BUFFER_ALIGNMENT), 32))
    }
}

/// Remembers what the device says that each shape needs.
#[derive(Default)]
pub(crate) struct Footprints(FxHashMap<TransientShape, Footprint>);

impl Footprints {
    pub fn image(&mut self, device: &Device, desc: ImageDesc, usage: vk::ImageUsageFlags) -> Footprint {
        self.get(device, TransientShape::Image(desc, usage))
    }

    pub fn buffer(&mut self, device: &Device, size: u64) -> Footprint {
        self.get(device, TransientShape::buffer(size))
    }

    fn get(&mut self, device: &Device, shape: TransientShape) -> Footprint {
        *self.0.entry(shape).or_insert_with(|| measure(device, shape))
    }
}

fn measure(device: &Device, shape: TransientShape) -> Footprint {
    let mut requirements = vk::MemoryRequirements2::default();
    // SAFETY: the descriptions were checked when they were declared, and their usages when the passes were resolved.
    let memory = unsafe {
        match shape {
            TransientShape::Image(desc, usage) => {
                let info = image::create_info(&desc, usage);
                let query = vk::DeviceImageMemoryRequirements::default().create_info(&info);
                device.raw().get_device_image_memory_requirements(&query, &mut requirements);
            }
            TransientShape::Buffer(size) => {
                let info = buffer::create_info(device, size);
                let query = vk::DeviceBufferMemoryRequirements::default().create_info(&info);
                device.raw().get_device_buffer_memory_requirements(&query, &mut requirements);
            }
        }
        device.0.allocator.get_memory_properties()
    };
    let vk::MemoryRequirements { size, alignment, memory_type_bits } = requirements.memory_requirements;
    let is_local = |&index: &u32| {
        memory.memory_types[index as usize].property_flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
    };
    let local_types =
        (0..memory.memory_type_count).filter(is_local).fold(0, |types, index| types | 1 << index) & memory_type_bits;
    // Buffers and images may share a heap only if they never share a page of this size.
    let page = device.0.adapter.properties.limits.buffer_image_granularity.max(BUFFER_ALIGNMENT);
    let memory_types = if local_types == 0 { memory_type_bits } else { local_types };
    Footprint { size: size.next_multiple_of(page), alignment: alignment.max(page), memory_types }
}

struct KeptHeap {
    heap: Arc<Heap>,
    /// The most of it that a frame has used since the last sweep.
    needed: u64,
    /// By name, shape and offset, each with whether a frame has used it since the last sweep.
    objects: FxHashMap<(SmolStr, TransientShape, u64), (Storage, bool)>,
}

#[derive(Default)]
pub(crate) struct Transients {
    pub footprints: Footprints,
    heaps: Vec<Option<KeptHeap>>,
    frame: u64,
}

impl Transients {
    /// Returns whether unused objects were freed, after which those in use must be asked for again.
    pub fn begin_frame(&mut self) -> bool {
        self.frame += 1;
        let is_due = self.frame.is_multiple_of(FRAMES_PER_SWEEP);
        if is_due {
            self.sweep();
        }
        is_due
    }

    /// The object for each transient resource of `graph` that is in use.
    pub fn realize(
        &mut self,
        graph: &Graph,
        image_usages: &[vk::ImageUsageFlags],
        plan: &Plan,
    ) -> Result<Vec<Option<Storage>>> {
        self.fit_heaps(&graph.device, &plan.heaps)?;
        let resources = graph.resources.iter().zip(image_usages).zip(&plan.placements);
        let objects = resources.map(|((declared, &usage), placement)| {
            let shape = match declared.storage {
                Storage::TransientImage(desc) => TransientShape::Image(desc, usage),
                Storage::TransientBuffer(size) => TransientShape::buffer(size),
                _ => return Ok(None),
            };
            placement.map(|placement| self.object(&graph.device, &declared.name, shape, placement)).transpose()
        });
        objects.collect()
    }

    fn fit_heaps(&mut self, device: &Device, wanted: &[Footprint]) -> Result<()> {
        self.heaps.resize_with(self.heaps.len().max(wanted.len()), || None);
        for (kept, &(mut wanted)) in self.heaps.iter_mut().zip(wanted) {
            let needed = wanted.size;
            if let Some(KeptHeap { heap, needed: most, .. }) = kept {
                let Footprint { size, memory_types, .. } = heap.footprint;
                if size >= needed && memory_types & !wanted.memory_types == 0 {
                    *most = needed.max(*most);
                    continue;
                }
                // A heap that suits both frames keeps two that take turns from replacing each other's.
                if memory_types & wanted.memory_types != 0 {
                    wanted = Footprint {
                        size: size.max(needed),
                        memory_types: memory_types & wanted.memory_types,
                        ..wanted
                    };
                }
                *kept = None;
                if size > device.info().memory_bytes / CROWDING_SHARE {
                    device.wait(device.submitted())?;
                }
            }
            *kept = Some(KeptHeap { heap: Heap::new(device, wanted)?, needed, objects: FxHashMap::default() });
        }
        Ok(())
    }

    fn object(
        &mut self,
        device: &Device,
        name: &SmolStr,
        shape: TransientShape,
        Placement { heap, offset }: Placement,
    ) -> Result<Storage> {
        let KeptHeap { heap, objects, .. } = self.heaps[heap].as_mut().expect("the plan's heaps were made");
        let key = (name.clone(), shape, offset);
        if let Some((object, is_used)) = objects.get_mut(&key) {
            *is_used = true;
            return Ok(object.clone());
        }
        let object = match shape {
            TransientShape::Image(desc, usage) => {
                Storage::Image(DeviceImage::aliased(device, name, (desc, usage), heap, offset)?)
            }
            TransientShape::Buffer(size) => Storage::Buffer(DeviceBuffer::aliased(device, name, size, heap, offset)?),
        };
        objects.insert(key, (object.clone(), true));
        Ok(object)
    }

    fn sweep(&mut self) {
        self.footprints.0.clear();
        for slot in &mut self.heaps {
            slot.take_if(|kept| kept.heap.footprint.size > kept.needed + kept.needed / 4);
            if let Some(kept) = slot {
                kept.needed = 0;
                kept.objects.retain(|_, (_, is_used)| std::mem::take(is_used));
            }
        }
    }
}
