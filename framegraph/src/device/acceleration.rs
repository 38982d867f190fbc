//! Bottom-level and top-level acceleration structures.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use ash::vk;

use super::buffer::BufferObject;
use super::geometry::{Geometry, describe_instances};
use crate::{Device, DeviceBuffer, Error, Result};

/// What both levels have in common.
pub(crate) struct Structure {
    pub storage: DeviceBuffer,
    pub raw: vk::AccelerationStructureKHR,
    level: vk::AccelerationStructureTypeKHR,
    flags: vk::BuildAccelerationStructureFlagsKHR,
    scratch_bytes: u64,
}

impl Structure {
    fn new(
        device: &Device,
        name: &str,
        level: vk::AccelerationStructureTypeKHR,
        refittable: bool,
        (geometries, counts): (&[vk::AccelerationStructureGeometryKHR], &[u32]),
    ) -> Result<Self> {
        if !device.has_acceleration_structures() {
            return Err(Error::resource(name, format!("{} has no acceleration structures", device.info().name)));
        }
        let mut flags = vk::BuildAccelerationStructureFlagsKHR::PREFER_FAST_TRACE;
        if refittable {
            flags |= vk::BuildAccelerationStructureFlagsKHR::ALLOW_UPDATE;
        }
        let build =
            vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(level).flags(flags).geometries(geometries);
        let mut sizes = vk::AccelerationStructureBuildSizesInfoKHR::default();
        let (structures, on_device) = (&device.0.structures, vk::AccelerationStructureBuildTypeKHR::DEVICE);
        // SAFETY: the extension is on, there is one count for each geometry, and this call ignores their addresses.
        unsafe { structures.get_acceleration_structure_build_sizes(on_device, &build, counts, &mut sizes) };

        let size = sizes.acceleration_structure_size;
        let mut storage = BufferObject::new(device, name, size)?;
        let info = vk::AccelerationStructureCreateInfoKHR::default().buffer(storage.raw).size(size).ty(level);
        // SAFETY: the buffer is large enough and has the usage for it, and destroys the structure with itself.
        let raw = *storage.structure.insert(unsafe { structures.create_acceleration_structure(&info, None) }?);
        device.name_object(raw, name);
        let scratch_bytes =
            sizes.build_scratch_size.max(sizes.update_scratch_size).next_multiple_of(device.scratch_alignment());
        Ok(Self { storage: DeviceBuffer(Arc::new(storage)), raw, level, flags, scratch_bytes })
    }

    pub fn build_info<'a>(
        &self,
        geometries: &'a [vk::AccelerationStructureGeometryKHR<'a>],
        refit: bool,
        scratch_address: u64,
    ) -> vk::AccelerationStructureBuildGeometryInfoKHR<'a> {
        let info = vk::AccelerationStructureBuildGeometryInfoKHR::default()
            .ty(self.level)
            .flags(self.flags)
            .geometries(geometries)
            .dst_acceleration_structure(self.raw)
            .scratch_data(vk::DeviceOrHostAddressKHR { device_address: scratch_address });
        if refit {
            info.mode(vk::BuildAccelerationStructureModeKHR::UPDATE).src_acceleration_structure(self.raw)
        } else {
            info
        }
    }
}

/// A bottom-level acceleration structure. Cheap to clone. It must outlive the last frame that traces an instance of it.
#[derive(Clone)]
pub struct Blas(pub(crate) Arc<BlasObject>);

pub(crate) struct BlasObject {
    pub structure: Structure,
    is_built: AtomicBool,
    address: u64,
    primitive_counts: Vec<u32>,
}

impl Blas {
    /// Makes room for `geometries`, which are all triangles or all boxes.
    /// [`Graph::build_blas`](crate::Graph::build_blas) fills it.
    pub fn new(device: &Device, name: &str, geometries: &[Geometry], refittable: bool) -> Result<Self> {
        let described: Vec<_> = geometries.iter().map(|geometry| geometry.describe(|_| 0)).collect();
        if described.windows(2).any(|pair| pair[0].geometry_type != pair[1].geometry_type) {
            return Err(Error::resource(name, "one acceleration structure cannot hold both triangles and boxes"));
        }
        let primitive_counts: Vec<_> = geometries.iter().map(Geometry::primitive_count).collect();
        let level = vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL;
        let structure = Structure::new(device, name, level, refittable, (&described, &primitive_counts))?;
        let info = vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(structure.raw);
        // SAFETY: the structure was just made, in a buffer that has an address.
        let address = unsafe { device.0.structures.get_acceleration_structure_device_address(&info) };
        Ok(Self(Arc::new(BlasObject { structure, is_built: AtomicBool::new(false), address, primitive_counts })))
    }

    /// What a [`TlasInstance`](crate::TlasInstance) refers to it by.
    pub fn address(&self) -> u64 {
        self.0.address
    }

    /// The memory that it takes.
    pub fn size(&self) -> u64 {
        self.0.structure.storage.size()
    }

    pub(crate) fn scratch_bytes(&self) -> u64 {
        self.0.structure.scratch_bytes
    }

    pub(crate) fn name(&self) -> &str {
        self.0.structure.storage.name()
    }

    pub(crate) fn is_built(&self) -> bool {
        self.0.is_built.load(Ordering::Relaxed)
    }

    pub(crate) fn note_build(&self) {
        self.0.is_built.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    pub(crate) fn check_build(&self, geometries: &[Geometry], refit: bool) -> Result<()> {
        let problem = if !geometries.iter().map(Geometry::primitive_count).eq(self.0.primitive_counts.iter().copied()) {
            "the geometries have other sizes than those that it was made for"
        } else if !geometries.iter().all(Geometry::is_inside_buffers) {
            "a geometry's range is outside its buffer"
        } else if refit && !self.0.structure.flags.contains(vk::BuildAccelerationStructureFlagsKHR::ALLOW_UPDATE) {
            "it was not made refittable"
        } else {
            return Ok(());
        };
        Err(Error::resource(self.name(), problem))
    }
}

/// A top-level acceleration structure, which can be rebuilt or refitted in any frame. Cheap to clone.
#[derive(Clone)]
pub struct Tlas(pub(crate) Arc<TlasObject>);

pub(crate) struct TlasObject {
    pub structure: Structure,
    capacity: u32,
    /// The number of instances at its last build, or `u32::MAX` before the first.
    built_count: AtomicU32,
}

impl Tlas {
    /// Makes room for `capacity` instances. [`Graph::build_tlas`](crate::Graph::build_tlas) fills it.
    pub fn new(device: &Device, name: &str, capacity: u32) -> Result<Self> {
        let most = device.info().limits.instances;
        if device.has_acceleration_structures() && u64::from(capacity) > most {
            return Err(Error::too_large(name, format!("{capacity} instances"), format!("room for {most}")));
        }
        let level = vk::AccelerationStructureTypeKHR::TOP_LEVEL;
        let structure = Structure::new(device, name, level, true, (&[describe_instances(0)], &[capacity]))?;
        Ok(Self(Arc::new(TlasObject { structure, capacity, built_count: AtomicU32::new(u32::MAX) })))
    }

    /// The most instances that it can hold.
    pub fn capacity(&self) -> u32 {
        self.0.capacity
    }

    pub(crate) fn storage(&self) -> &DeviceBuffer {
        &self.0.structure.storage
    }

    pub(crate) fn scratch_bytes(&self) -> u64 {
        self.0.structure.scratch_bytes
    }

    /// Notes a build with `count` instances, and returns whether the one before had as many.
    pub(crate) fn note_build(&self, count: u32) -> bool {
        self.0.built_count.swap(count, Ordering::Relaxed) == count
    }
}
