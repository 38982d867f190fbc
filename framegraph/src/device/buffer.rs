//! Buffers in device memory.

use std::sync::Arc;

use ash::vk;
use smol_str::SmolStr;
use vk_mem::Alloc;

use super::memory::{self, Heap, History, Memory};
use crate::{Device, Error, GpuType, Layout, Result, format_bytes};

/// Every buffer is a multiple of this size, so that an empty one can be bound and any can be filled with words.
pub(crate) const SIZE_STEP: u64 = 16;

/// A buffer that outlives frames. It starts as zeros. Cheap to clone, and freed once the last clone is dropped and the
/// GPU has finished with it. Use it through [`Graph::import_buffer`](crate::Graph::import_buffer).
#[derive(Clone)]
pub struct DeviceBuffer(pub(crate) Arc<BufferObject>);

pub(crate) struct BufferObject {
    pub device: Device,
    name: SmolStr,
    size: u64,
    element: Option<&'static Layout>,
    memory: Memory,
    pub raw: vk::Buffer,
    pub usage: vk::BufferUsageFlags,
    /// Zero if its usage allows none.
    pub address: u64,
    /// The acceleration structure that lives in this buffer, if any.
    pub structure: Option<vk::AccelerationStructureKHR>,
    pub history: History,
}

impl DeviceBuffer {
    /// A buffer of `bytes` bytes, which shaders may declare with any element type.
    pub fn new(device: &Device, name: &str, bytes: u64) -> Result<Self> {
        Self::with_element(device, name, bytes, None)
    }

    /// A buffer of `count` elements, whose layout is checked against each shader that uses it.
    pub fn of<T: GpuType>(device: &Device, name: &str, count: usize) -> Result<Self> {
        Self::with_element(device, name, (count as u64).saturating_mul(size_of::<T>() as u64), Some(T::LAYOUT))
    }

    fn with_element(device: &Device, name: &str, bytes: u64, element: Option<&'static Layout>) -> Result<Self> {
        device.check_buffer(name, bytes)?;
        let mut buffer = BufferObject::new(device, name, bytes)?;
        buffer.element = element;
        Ok(Self(Arc::new(buffer)))
    }

    /// A buffer at `offset` in a heap that it shares with others.
    pub(crate) fn aliased(device: &Device, name: &str, bytes: u64, heap: &Arc<Heap>, offset: u64) -> Result<Self> {
        // SAFETY: the description is valid, and the offset was chosen for the requirements of the same description.
        let raw = unsafe {
            let raw = device.raw().create_buffer(&create_info(device, bytes), None)?;
            let bound = device.0.allocator.bind_buffer_memory2(&heap.allocation, offset, raw, std::ptr::null());
            bound.inspect_err(|_| device.raw().destroy_buffer(raw, None))?;
            raw
        };
        Ok(Self(Arc::new(BufferObject::wrap(
            device,
            name,
            bytes,
            (raw, usage(device)),
            Memory::Aliased { _heap: heap.clone() },
        ))))
    }

    /// The name that it has in graphs and captures.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    pub(crate) fn address(&self) -> u64 {
        self.0.address
    }

    /// Whether no submitted frame has written it.
    pub fn is_fresh(&self) -> bool {
        self.last_write() == 0
    }

    pub(crate) fn last_write(&self) -> u64 {
        self.0.history.last_write()
    }

    pub(crate) fn element(&self) -> Option<&'static Layout> {
        self.0.element
    }

    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl BufferObject {
    pub fn new(device: &Device, name: &str, bytes: u64) -> Result<Self> {
        device.check_allocation(name, bytes)?;
        let allocator = &device.0.allocator;
        // Acceleration structures and shader tables need more alignment than a buffer reports.
        const ALIGNMENT: u64 = 256;
        // SAFETY: the description is valid, and `drop` frees both parts once.
        let created = unsafe {
            allocator.create_buffer_with_alignment(&create_info(device, bytes), &memory::device_local(), ALIGNMENT)
        };
        let (raw, allocation) = device.allocated(name, bytes, created)?;
        Ok(Self::wrap(device, name, bytes, (raw, usage(device)), Memory::Own(allocation)))
    }

    pub(super) fn wrap(
        device: &Device,
        name: &str,
        size: u64,
        (raw, usage): (vk::Buffer, vk::BufferUsageFlags),
        memory: Memory,
    ) -> Self {
        if !matches!(memory, Memory::Foreign(_)) {
            device.name_object(raw, name);
        }
        let info = vk::BufferDeviceAddressInfo::default().buffer(raw);
        // SAFETY: the buffer is bound to memory, and was made with the usage for addresses.
        let query = || unsafe { device.raw().get_buffer_device_address(&info) };
        let address = if usage.contains(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS) { query() } else { 0 };
        let (device, history) = (device.clone(), History::default());
        Self { device, name: name.into(), size, element: None, memory, raw, usage, address, structure: None, history }
    }

    pub fn is_foreign(&self) -> bool {
        matches!(self.memory, Memory::Foreign(_))
    }
}

impl Drop for BufferObject {
    fn drop(&mut self) {
        let (raw, structure, allocation, owner) =
            (self.raw, self.structure, self.memory.own(), self.memory.take_owner());
        self.device.defer(move |device| {
            // SAFETY: the GPU has finished with both, and this runs once.
            unsafe {
                if let Some(structure) = structure {
                    device.structures.destroy_acceleration_structure(structure, None);
                }
                if owner.is_none() {
                    device.raw.destroy_buffer(raw, None);
                }
            }
            memory::free(device, allocation);
        });
    }
}

impl Device {
    pub(crate) fn check_buffer(&self, name: &str, bytes: u64) -> Result<()> {
        let largest = self.info().limits.buffer_bytes;
        if bytes > largest {
            return Err(Error::too_large(
                name,
                format_bytes(bytes),
                format!("at most {} in a buffer", format_bytes(largest)),
            ));
        }
        Ok(())
    }
}

pub(crate) fn create_info(device: &Device, bytes: u64) -> vk::BufferCreateInfo<'static> {
    vk::BufferCreateInfo::default().size(bytes.max(1).next_multiple_of(SIZE_STEP)).usage(usage(device))
}

/// Buffers have every usage, since no driver lays them out by it.
fn usage(device: &Device) -> vk::BufferUsageFlags {
    use vk::BufferUsageFlags as Usage;
    let mut usage = Usage::TRANSFER_SRC
        | Usage::TRANSFER_DST
        | Usage::STORAGE_BUFFER
        | Usage::UNIFORM_BUFFER
        | Usage::INDEX_BUFFER
        | Usage::INDIRECT_BUFFER;
    if device.0.adapter.has_addresses() {
        usage |= Usage::SHADER_DEVICE_ADDRESS;
    }
    if device.has_acceleration_structures() {
        usage |= Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR | Usage::ACCELERATION_STRUCTURE_STORAGE_KHR;
    }
    if device.info().ray_pipeline {
        usage |= Usage::SHADER_BINDING_TABLE_KHR;
    }
    usage
}
