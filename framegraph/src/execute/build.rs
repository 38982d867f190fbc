//! Records builds of acceleration structures.

use ash::vk;

use super::Recorder;
use super::compaction::SizeQueries;
use crate::declare::handle::Handle;
use crate::declare::pass::{BlasBuild, BlasCopy, TlasBuild};
use crate::device::geometry::describe_instances;
use crate::{BlasGeometry, Buffer, Result};

fn range(primitive_count: u32) -> vk::AccelerationStructureBuildRangeInfoKHR {
    vk::AccelerationStructureBuildRangeInfoKHR { primitive_count, ..Default::default() }
}

impl Recorder<'_> {
    pub(super) fn build_bottom_levels(&mut self, builds: &[BlasBuild], scratch: &Handle) -> Result<()> {
        let address = |buffer: &Buffer| self.buffer(buffer.handle.resource).address();
        let describe = |geometry: &BlasGeometry| (geometry.describe(address), range(geometry.primitive_count()));
        let described: Vec<(Vec<_>, Vec<_>)> =
            builds.iter().map(|build| build.geometries.iter().map(describe).unzip()).collect();
        let scratch = self.scratch_address(scratch);
        let (infos, ranges): (Vec<_>, Vec<_>) = (builds.iter().zip(&described))
            .map(|(build, (geometries, ranges))| {
                (
                    build.blas.0.structure.build_info(geometries, build.refit, scratch + build.scratch_offset),
                    &ranges[..],
                )
            })
            .unzip();
        // SAFETY: see `commands`. Each build in a batch has its own structure and its own part of the scratch buffer.
        unsafe { self.graph.device.0.structures.cmd_build_acceleration_structures(self.commands.raw, &infos, &ranges) };
        let fixed: Vec<_> =
            builds.iter().map(|build| &build.blas).filter(|blas| blas.may_be_compacted()).cloned().collect();
        if !fixed.is_empty() {
            self.slot.size_queries.push(SizeQueries::record(self.commands, fixed)?);
        }
        Ok(())
    }

    pub(super) fn compact_bottom_levels(&self, copies: &[BlasCopy]) {
        for BlasCopy { from, to } in copies {
            let info = vk::CopyAccelerationStructureInfoKHR::default()
                .src(from.0.structure.raw)
                .dst(to.0.structure.raw)
                .mode(vk::CopyAccelerationStructureModeKHR::COMPACT);
            // SAFETY: see `commands`. `check_builds` has seen that `to` has the size that `from` needs now.
            unsafe { self.graph.device.0.structures.cmd_copy_acceleration_structure(self.commands.raw, &info) };
        }
    }

    pub(super) fn build_top_level(&mut self, build: &TlasBuild, scratch: &Handle) {
        let geometries = [describe_instances(self.buffer(build.instances).address())];
        let earlier_count = self.instance_counts.insert(build.tlas.0.structure.raw, build.count);
        let refit = build.refit && earlier_count.or_else(|| build.tlas.built_count()) == Some(build.count);
        let info = build.tlas.0.structure.build_info(&geometries, refit, self.scratch_address(scratch));
        // SAFETY: see `commands`.
        unsafe {
            self.graph.device.0.structures.cmd_build_acceleration_structures(
                self.commands.raw,
                &[info],
                &[&[range(build.count)]],
            )
        };
    }

    /// The buffer was declared larger by the alignment.
    fn scratch_address(&self, scratch: &Handle) -> u64 {
        self.buffer(scratch.resource).address().next_multiple_of(self.graph.device.scratch_alignment())
    }
}
