//! Declares builds, refits and compaction of acceleration structures.

use glam::UVec4;

use super::Storage;
use super::handle::Handle;
use super::pass::{BlasBuild, BlasCopy, TlasBuild, Use, Work};
use crate::compile::{Effect, Usage};
use crate::{Blas, BlasGeometry, BlasTable, Buffer, Error, Graph, Tlas, TlasInstance};

/// Builds share a pass until their scratch memory passes this size.
const BATCH_SCRATCH_BYTES: u64 = 256 << 20;
/// Or until their primitives pass this number, since a frame can be cut into submissions only between passes.
const BATCH_PRIMITIVES: u64 = 1 << 20;

/// Turns each instance's index into an address. Instances may hold anything, even written by a shader, and yet the driver
/// sees only the addresses of living structures.
///
/// An instance that no ray should see must stay active: a refit cannot change that, and Mesa's software driver loses the
/// other instances too, even over a mask of 0. So it becomes a speck, far too small to hit, away from the axes.
const LINK_SHADER: &str = "
    StructuredBuffer<uint4> instances;
    StructuredBuffer<uint2> addresses;
    RWStructuredBuffer<uint4> linked;

    static const float SPECK_SCALE = 1e-12;
    static const float3 SPECK_PLACE = float3(0.31830989, 0.36787944, 0.70710678);
    static const uint SPECK_ID_AND_MASK = 0x80000000;

    [numthreads(256, 1, 1)] void main(uint instance : SV_DispatchThreadID) {
        uint row_count, address_count, stride;
        linked.GetDimensions(row_count, stride);
        addresses.GetDimensions(address_count, stride);
        uint first = 4 * instance;
        if (first >= row_count) return;

        uint4 tail = instances[first + 3];
        uint2 address = 0;
        if (tail.w == 0 && tail.z < address_count - 1) address = addresses[tail.z + 1];
        bool is_seen = any(address != 0) && tail.x >> 24 != 0;
        for (uint row = 0; row < 3; row++) {
            float4 speck = float4(SPECK_SCALE * float3(uint3(0, 1, 2) == row), SPECK_PLACE[row]);
            linked[first + row] = is_seen ? instances[first + row] : asuint(speck);
        }
        linked[first + 3] = is_seen ? uint4(tail.xy, address) : uint4(SPECK_ID_AND_MASK, 0, addresses[0]);
    }";

impl Graph {
    /// Builds `blas` from the geometries that it was made for. Builds that follow one another run as one batch.
    pub fn build_blas(&mut self, blas: &Blas, geometries: &[BlasGeometry]) {
        self.add_blas_build(blas, geometries, false);
    }

    /// Updates a built, refittable `blas` to moved vertices. The top level must then be refitted or rebuilt too.
    pub fn refit_blas(&mut self, blas: &Blas, geometries: &[BlasGeometry]) {
        self.add_blas_build(blas, geometries, true);
    }

    /// Copies `blas` into a structure of its [`compact_size`](Blas::compact_size), which rays meet in the same way and
    /// which cannot be built again. `None` while that size is not known. Copies that follow one another are one pass.
    pub fn compact_blas(&mut self, blas: &Blas) -> Option<Blas> {
        self.or_fail(self.device.check_owns(blas.device(), blas.name()))?;
        let compact = self.or_fail(blas.compact_twin(blas.compact_size()?))?;
        let copy = BlasCopy { from: blas.clone(), to: compact.clone() };
        if let Some(Work::CompactBlas(copies)) = self.passes.last_mut().map(|pass| &mut pass.work) {
            copies.push(copy);
        } else {
            let uses = vec![Use { handle: self.bottom_levels(), usage: Usage::Build, effect: Effect::Write }];
            self.add_pass(self.scoped("compact bottom levels"), uses, Work::CompactBlas(vec![copy]));
        }
        Some(compact)
    }

    /// Builds `tlas` from the first `count` [`TlasInstance`]s in `instances`, and returns the handle to bind. Each of
    /// `structures` must have been built, in an earlier frame or earlier in this one.
    pub fn build_tlas(&mut self, tlas: &Tlas, structures: &BlasTable, instances: &Buffer, count: u32) -> Buffer {
        self.add_tlas_build(tlas, structures, instances, count, false)
    }

    /// Updates `tlas` to moved instances, and returns the handle to bind. If `count` has changed since its last build, it is
    /// built instead.
    pub fn refit_tlas(&mut self, tlas: &Tlas, structures: &BlasTable, instances: &Buffer, count: u32) -> Buffer {
        self.add_tlas_build(tlas, structures, instances, count, true)
    }

    /// The handle that binds `tlas` to a `RaytracingAccelerationStructure`.
    pub fn import_tlas(&mut self, tlas: &Tlas) -> Buffer {
        self.top_levels.push(tlas.clone());
        self.import_buffer(tlas.storage())
    }

    fn add_blas_build(&mut self, blas: &Blas, geometries: &[BlasGeometry], refit: bool) {
        let checked =
            self.device.check_owns(blas.device(), blas.name()).and_then(|()| blas.check_build(geometries, refit));
        if self.or_fail(checked).is_none() {
            return;
        }
        let scratch_offset = self.open_blas_batch(blas).unwrap_or_else(|| {
            let bottom_levels = self.bottom_levels();
            let uses = vec![self.scratch(0), Use { handle: bottom_levels, usage: Usage::Build, effect: Effect::Write }];
            self.add_pass(self.scoped("build bottom levels"), uses, Work::BuildBlas(Vec::new()));
            self.batched_structures.clear();
            self.batched_primitives = 0;
            0
        });
        self.batched_structures.insert(blas.address());
        self.batched_primitives += blas.primitive_count();
        let pass = self.passes.last_mut().expect("a batch is open");
        let scratch_bytes = scratch_offset + blas.scratch_bytes() + self.device.scratch_alignment();
        self.resources[pass.uses[0].handle.resource as usize].storage = Storage::TransientBuffer(scratch_bytes);
        for input in geometries.iter().flat_map(BlasGeometry::buffers) {
            let identity = |handle: &Handle| (handle.graph, handle.resource, handle.version);
            let same = |known: &Use| identity(&known.handle) == identity(input);
            if !pass.uses.iter().rev().take(8).any(same) {
                pass.uses.push(Use::read(input, Usage::BuildInput));
            }
        }
        if let Work::BuildBlas(builds) = &mut pass.work {
            builds.push(BlasBuild { blas: blas.clone(), geometries: geometries.to_vec(), refit, scratch_offset });
        }
    }

    /// Where `blas` would find its scratch memory in the last pass, if that is a batch that it can join.
    fn open_blas_batch(&self, blas: &Blas) -> Option<u64> {
        let Work::BuildBlas(builds) = &self.passes.last()?.work else { return None };
        let last = builds.last()?;
        let offset = last.scratch_offset + last.blas.scratch_bytes();
        let is_repeat = self.batched_structures.contains(&blas.address());
        let fits = offset + blas.scratch_bytes() <= BATCH_SCRATCH_BYTES
            && self.batched_primitives + blas.primitive_count() <= BATCH_PRIMITIVES;
        (fits && !is_repeat).then_some(offset)
    }

    fn add_tlas_build(
        &mut self,
        tlas: &Tlas,
        structures: &BlasTable,
        instances: &Buffer,
        count: u32,
        refit: bool,
    ) -> Buffer {
        let mut structure = self.import_tlas(tlas);
        let held = instances.size / size_of::<TlasInstance>() as u64;
        if count > tlas.capacity() || u64::from(count) > held {
            let problem =
                format!("{count} instances exceed its capacity ({}) or their buffer ({held})", tlas.capacity());
            self.fail(Error::resource(tlas.storage().name(), problem));
            return structure;
        }
        if count > 0 && structures.structures().is_empty() {
            self.fail(Error::resource(tlas.storage().name(), "it has instances, and its table has no structure"));
            return structure;
        }
        // Linking all that there is room for keeps the frame's structure the same as `count` changes.
        let instances = self.link_instances(structures, instances, held.min(tlas.capacity().into()) as u32);
        let uses = vec![
            self.scratch(tlas.scratch_bytes() + self.device.scratch_alignment()),
            Use::read(&instances.handle, Usage::BuildInput),
            Use::read(&self.bottom_levels(), Usage::BuildInput),
            self.next_pass_writes(&mut structure.handle, Usage::Build, Effect::Write),
        ];
        let build = TlasBuild {
            tlas: tlas.clone(),
            structures: structures.clone(),
            instances: instances.handle.resource,
            count,
            refit,
        };
        self.add_transfer(if refit { "refit" } else { "build" }, &structure.handle, uses, Work::BuildTlas(build));
        structure
    }

    fn link_instances(&mut self, structures: &BlasTable, instances: &Buffer, count: u32) -> Buffer {
        const FILE: &str = "link_instances.hlsl";
        let addresses = self.upload("structure addresses", structures.addresses());
        let rows = count as usize * size_of::<TlasInstance>() / size_of::<UVec4>();
        let mut linked = self.buffer::<UVec4>("linked instances", rows);
        self.compute(FILE)
            .include(FILE, LINK_SHADER)
            .read("instances", &instances.untyped())
            .read("addresses", &addresses.untyped())
            .write("linked", &mut linked)
            .dispatch(count);
        linked
    }

    /// Scratch memory, which is always a build's first use.
    fn scratch(&mut self, bytes: u64) -> Use {
        let handle = self.buffer::<u8>("build scratch", bytes as usize).untyped().handle;
        Use { handle, usage: Usage::Build, effect: Effect::Overwrite }
    }

    fn bottom_levels(&mut self) -> Handle {
        let index = self
            .bottom_levels
            .unwrap_or_else(|| self.add_resource("bottom levels".into(), Storage::BottomLevels, None, false) as u32);
        self.bottom_levels = Some(index);
        Handle { is_view: true, ..self.resources[index as usize].latest }
    }
}
