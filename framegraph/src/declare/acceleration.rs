//! Declares builds and refits of acceleration structures.

use super::Storage;
use super::handle::Handle;
use super::pass::{Use, Work};
use crate::compile::{Effect, Usage};
use crate::{Blas, Buffer, Error, Geometry, Graph, Tlas, TlasInstance};

/// Builds share a pass until their scratch memory passes this size.
const BATCH_SCRATCH_BYTES: u64 = 256 << 20;

pub(crate) struct BlasBuild {
    pub blas: Blas,
    pub geometries: Vec<Geometry>,
    pub refit: bool,
    pub scratch_offset: u64,
}

pub(crate) struct TlasBuild {
    pub tlas: Tlas,
    pub instances: u32,
    pub count: u32,
    pub refit: bool,
}

impl Graph {
    /// Builds `blas` from the geometries that it was made for. Builds that follow one another run as one batch.
    pub fn build_blas(&mut self, blas: &Blas, geometries: &[Geometry]) {
        self.add_blas_build(blas, geometries, false);
    }

    /// Updates a built, refittable `blas` to moved vertices. The top level must then be refitted or rebuilt too.
    pub fn refit_blas(&mut self, blas: &Blas, geometries: &[Geometry]) {
        self.add_blas_build(blas, geometries, true);
    }

    /// Builds `tlas` from the first `count` [`TlasInstance`]s in `instances`, and returns the handle to bind.
    pub fn build_tlas(&mut self, tlas: &Tlas, instances: &Buffer, count: u32) -> Buffer {
        self.add_tlas_build(tlas, instances, count, false)
    }

    /// Updates `tlas` to moved instances, and returns the handle to bind. The same instances must be active as at its
    /// last build. If `count` has changed since then, it is built instead.
    pub fn refit_tlas(&mut self, tlas: &Tlas, instances: &Buffer, count: u32) -> Buffer {
        self.add_tlas_build(tlas, instances, count, true)
    }

    /// The handle that binds `tlas` to a `RaytracingAccelerationStructure`.
    pub fn import_tlas(&mut self, tlas: &Tlas) -> Buffer {
        self.import_buffer(tlas.storage())
    }

    fn add_blas_build(&mut self, blas: &Blas, geometries: &[Geometry], refit: bool) {
        if self.or_fail(blas.check_build(geometries, refit)).is_none() {
            return;
        }
        let scratch_offset = self.open_blas_batch(blas).unwrap_or_else(|| {
            let bottom_levels = self.bottom_levels();
            let uses = vec![self.scratch(0), Use { handle: bottom_levels, usage: Usage::Build, effect: Effect::Write }];
            self.add_pass(self.scoped("build bottom levels"), uses, Work::BuildBlas(Vec::new()));
            0
        });
        let pass = self.passes.last_mut().expect("a batch is open");
        let scratch_bytes = scratch_offset + blas.scratch_bytes() + self.device.scratch_alignment();
        self.resources[pass.uses[0].handle.resource as usize].storage = Storage::TransientBuffer(scratch_bytes);
        for input in geometries.iter().flat_map(Geometry::buffers) {
            let same = |known: &Use| (known.handle.resource, known.handle.version) == (input.resource, input.version);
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
        let is_repeat = blas.is_shared() && builds.iter().any(|build| build.blas.address() == blas.address());
        (offset + blas.scratch_bytes() <= BATCH_SCRATCH_BYTES && !is_repeat).then_some(offset)
    }

    fn add_tlas_build(&mut self, tlas: &Tlas, instances: &Buffer, count: u32, refit: bool) -> Buffer {
        let mut structure = self.import_tlas(tlas);
        let held = instances.size / size_of::<TlasInstance>() as u64;
        if count > tlas.capacity() || u64::from(count) > held {
            let problem =
                format!("{count} instances exceed its capacity ({}) or their buffer ({held})", tlas.capacity());
            self.fail(Error::resource(tlas.storage().name(), problem));
            return structure;
        }
        let uses = vec![
            self.scratch(tlas.scratch_bytes() + self.device.scratch_alignment()),
            Use::read(&instances.handle, Usage::BuildInput),
            Use::read(&self.bottom_levels(), Usage::BuildInput),
            self.next_pass_writes(&mut structure.handle, Usage::Build, Effect::Write),
        ];
        let build = TlasBuild { tlas: tlas.clone(), instances: instances.handle.resource, count, refit };
        self.add_transfer(if refit { "refit" } else { "build" }, &structure.handle, uses, Work::BuildTlas(build));
        structure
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
