//! Bottom-level and top-level acceleration structures.

use std::sync::{Arc, Mutex};

use ash::vk;

use super::buffer::BufferObject;
use super::geometry::{BlasGeometry, GeometrySize, describe_instances};
use super::lock;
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
        } else {
            flags |= vk::BuildAccelerationStructureFlagsKHR::ALLOW_COMPACTION;
        }
        let build =
            vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(level).flags(flags).geometries(geometries);
        let mut sizes = vk::AccelerationStructureBuildSizesInfoKHR::default();
        let (structures, on_device) = (&device.0.structures, vk::AccelerationStructureBuildTypeKHR::DEVICE);
        // SAFETY: the extension is on, there is one count for each geometry, and this call ignores their addresses.
        unsafe { structures.get_acceleration_structure_build_sizes(on_device, &build, counts, &mut sizes) };

        let scratch_bytes =
            sizes.build_scratch_size.max(sizes.update_scratch_size).next_multiple_of(device.scratch_alignment());
        Ok(Self { flags, scratch_bytes, ..Self::with_size(device, name, level, sizes.acceleration_structure_size)? })
    }

    /// Room that only a copy can fill.
    fn with_size(device: &Device, name: &str, level: vk::AccelerationStructureTypeKHR, size: u64) -> Result<Self> {
        let mut storage = BufferObject::new(device, name, size)?;
        let info = vk::AccelerationStructureCreateInfoKHR::default().buffer(storage.raw).size(size).ty(level);
        // SAFETY: the buffer is large enough and has the usage for it, and destroys the structure with itself.
        let raw = *storage.structure.insert(unsafe { device.0.structures.create_acceleration_structure(&info, None) }?);
        device.name_object(raw, name);
        Ok(Self { storage: DeviceBuffer(Arc::new(storage)), raw, level, flags: Default::default(), scratch_bytes: 0 })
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

/// A bottom-level acceleration structure. Cheap to clone.
#[derive(Clone)]
pub struct Blas(pub(crate) Arc<BlasObject>);

pub(crate) struct BlasObject {
    pub structure: Structure,
    last_build: Mutex<Option<SubmittedBuild>>,
    address: u64,
    /// What it can be built from. A compacted structure has none.
    sizes: Option<Vec<GeometrySize>>,
    primitive_count: u64,
}

#[derive(Clone, Copy)]
struct SubmittedBuild {
    submission: u64,
    /// Known once that has finished.
    compact_size: Option<u64>,
}

impl Blas {
    /// Makes room for `geometries`, which are all triangles or all boxes.
    /// [`Graph::build_blas`](crate::Graph::build_blas) fills it.
    pub fn new(device: &Device, name: &str, geometries: &[BlasGeometry], refittable: bool) -> Result<Self> {
        let described: Vec<_> = geometries.iter().map(|geometry| geometry.describe(|_| 0)).collect();
        if described.windows(2).any(|pair| pair[0].geometry_type != pair[1].geometry_type) {
            return Err(Error::resource(name, "one acceleration structure cannot hold both triangles and boxes"));
        }
        if let Some(problem) = geometries.iter().find_map(BlasGeometry::problem) {
            return Err(Error::resource(name, problem));
        }
        let sizes = geometries.iter().map(BlasGeometry::size).collect();
        let primitive_counts: Vec<_> = geometries.iter().map(BlasGeometry::primitive_count).collect();
        let level = vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL;
        let structure = Structure::new(device, name, level, refittable, (&described, &primitive_counts))?;
        Ok(Self::around(structure, Some(sizes), primitive_counts.into_iter().map(u64::from).sum()))
    }

    /// Room for a compacted copy of `size` bytes.
    pub(crate) fn compact_twin(&self, size: u64) -> Result<Self> {
        let structure = Structure::with_size(self.device(), self.name(), self.0.structure.level, size)?;
        Ok(Self::around(structure, None, self.0.primitive_count))
    }

    fn around(structure: Structure, sizes: Option<Vec<GeometrySize>>, primitive_count: u64) -> Self {
        let device = &structure.storage.0.device;
        let info = vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(structure.raw);
        // SAFETY: the structure was just made, in a buffer that has an address.
        let address = unsafe { device.0.structures.get_acceleration_structure_device_address(&info) };
        Self(Arc::new(BlasObject { structure, last_build: Mutex::default(), address, sizes, primitive_count }))
    }

    pub(crate) fn address(&self) -> u64 {
        self.0.address
    }

    /// The memory that it takes.
    pub fn size(&self) -> u64 {
        self.0.structure.storage.size()
    }

    /// The memory that its [compacted copy](crate::Graph::compact_blas) would take. That is known once the frame of its
    /// last build is seen to have finished, and never for a structure that is refittable or is itself compacted.
    pub fn compact_size(&self) -> Option<u64> {
        lock(&self.0.last_build).and_then(|build| build.compact_size)
    }

    pub(crate) fn may_be_compacted(&self) -> bool {
        self.0.structure.flags.contains(vk::BuildAccelerationStructureFlagsKHR::ALLOW_COMPACTION)
    }

    /// Takes the size that was found in `submission`, unless it has been built again since.
    pub(crate) fn note_compact_size(&self, submission: u64, size: u64) {
        if let Some(build) = lock(&self.0.last_build).as_mut().filter(|build| build.submission == submission) {
            build.compact_size = Some(size).filter(|&size| size > 0);
        }
    }

    pub(crate) fn primitive_count(&self) -> u64 {
        self.0.primitive_count
    }

    pub(crate) fn scratch_bytes(&self) -> u64 {
        self.0.structure.scratch_bytes
    }

    pub(crate) fn name(&self) -> &str {
        self.0.structure.storage.name()
    }

    /// Whether a frame that builds it has been submitted.
    pub(crate) fn is_built(&self) -> bool {
        lock(&self.0.last_build).is_some()
    }

    pub(crate) fn note_build(&self, submission: u64) {
        *lock(&self.0.last_build) = Some(SubmittedBuild { submission, compact_size: None });
    }

    pub(crate) fn device(&self) -> &Device {
        &self.0.structure.storage.0.device
    }

    pub(crate) fn check_build(&self, geometries: &[BlasGeometry], refit: bool) -> Result<()> {
        let Some(sizes) = &self.0.sizes else {
            return Err(Error::resource(self.name(), "it is compacted, and so has no room to be built again"));
        };
        let problem = if !geometries.iter().map(BlasGeometry::size).eq(sizes.iter().copied()) {
            "the geometries differ from those that it was made for in kind, opacity, or numbers of vertices or primitives"
        } else if let Some(problem) = geometries.iter().find_map(BlasGeometry::problem) {
            problem
        } else if refit && !self.0.structure.flags.contains(vk::BuildAccelerationStructureFlagsKHR::ALLOW_UPDATE) {
            "it was not made refittable"
        } else {
            return Ok(());
        };
        Err(Error::resource(self.name(), problem))
    }
}

/// The bottom-level structures that instances refer to by index. Cheap to clone.
///
/// A [`Tlas`] keeps the table of its last build, and so keeps those structures alive. Keep it from frame to frame, and it
/// is checked only once.
#[derive(Clone, Default)]
pub struct BlasTable(Arc<BlasTableObject>);

#[derive(Default)]
struct BlasTableObject {
    structures: Vec<Blas>,
    /// The address of any one of them, and then that at each index or 0.
    addresses: Vec<u64>,
}

impl BlasTable {
    /// A table with these structures in this order. A `None` leaves a gap.
    pub fn new<'a>(places: impl IntoIterator<Item = impl Into<Option<&'a Blas>>>) -> Self {
        let places: Vec<Option<&Blas>> = places.into_iter().map(Into::into).collect();
        let structures: Vec<_> = places.iter().flatten().copied().cloned().collect();
        let addresses = [structures.first()].into_iter().chain(places).map(|blas| blas.map_or(0, Blas::address));
        Self(Arc::new(BlasTableObject { addresses: addresses.collect(), structures }))
    }

    pub(crate) fn structures(&self) -> &[Blas] {
        &self.0.structures
    }

    pub(crate) fn addresses(&self) -> &[u64] {
        &self.0.addresses
    }
}

/// A top-level acceleration structure, which can be rebuilt or refitted in any frame. Cheap to clone.
#[derive(Clone)]
pub struct Tlas(pub(crate) Arc<TlasObject>);

pub(crate) struct TlasObject {
    pub structure: Structure,
    capacity: u32,
    /// The number of instances in its last submitted build, and the structures that they may refer to.
    built: Mutex<Option<(u32, BlasTable)>>,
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
        Ok(Self(Arc::new(TlasObject { structure, capacity, built: Mutex::default() })))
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

    /// The number of instances in its last submitted build.
    pub(crate) fn built_count(&self) -> Option<u32> {
        lock(&self.0.built).as_ref().map(|(count, _)| *count)
    }

    pub(crate) fn was_built_from(&self, table: &BlasTable) -> bool {
        lock(&self.0.built).as_ref().is_some_and(|(_, built)| Arc::ptr_eq(&built.0, &table.0))
    }

    pub(crate) fn note_build(&self, count: u32, table: &BlasTable) {
        *lock(&self.0.built) = Some((count, table.clone()));
    }
}
