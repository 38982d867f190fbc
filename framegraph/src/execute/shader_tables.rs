//! Shader binding tables in device memory, each kept while frames use the same pipeline and records.

use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use crate::device::adapter::ShaderGroupLimits;
use crate::device::staging::Staging;
use crate::pipeline::ShaderPipeline;
use crate::{Device, DeviceBuffer, HitRecords, Result, ShaderTable};

/// A table is freed after this many submissions without a use.
const SPARE_LIFETIME: u64 = 8;

struct Table {
    _buffer: DeviceBuffer,
    /// Ray generation, the miss shaders and the hit records.
    regions: [vk::StridedDeviceAddressRegionKHR; 3],
    /// The last submission that used it, or `None` if it is used by the frame being recorded.
    last_used: Option<u64>,
    is_uploaded: bool,
    /// Held so that the addresses in its key stay theirs.
    _sources: (Arc<ShaderPipeline>, Option<HitRecords>),
}

#[derive(Default)]
pub(crate) struct ShaderTables(FxHashMap<(usize, usize), Table>);

fn key(pipeline: &Arc<ShaderPipeline>, table: &ShaderTable) -> (usize, usize) {
    (Arc::as_ptr(pipeline).addr(), table.records.as_ref().map_or(0, |records| Arc::as_ptr(&records.0).addr()))
}

impl ShaderTables {
    /// Forgets the tables of a frame that failed before it was submitted.
    pub fn begin_frame(&mut self) {
        self.0.retain(|_, table| table.is_uploaded);
    }

    /// Makes sure that there is a table, and returns the copy that fills it if it is new.
    pub(super) fn stage(
        &mut self,
        device: &Device,
        pipeline: &Arc<ShaderPipeline>,
        table: &ShaderTable,
        staging: &mut Staging,
    ) -> Result<Option<(vk::Buffer, vk::Buffer, vk::BufferCopy)>> {
        if let Some(known) = self.0.get_mut(&key(pipeline, table)) {
            known.last_used = None;
            return Ok(None);
        }
        let limits = device.0.adapter.shader_groups;
        let (bytes, mut regions) = lay_out(limits, &pipeline.group_handles, table);
        let buffer = DeviceBuffer::new(device, "shader binding table", (bytes.len() + limits.base_alignment) as u64)?;
        let start = buffer.address().next_multiple_of(limits.base_alignment as u64);
        for region in &mut regions {
            *region = if region.size == 0 {
                Default::default()
            } else {
                region.device_address(start + region.device_address)
            };
        }
        let staged = staging.fill(bytes.len(), |mapped| mapped.copy_from_slice(&bytes))?;
        let region = vk::BufferCopy {
            src_offset: staged.offset,
            dst_offset: start - buffer.address(),
            size: bytes.len() as u64,
        };
        let copy = (staged.buffer, buffer.0.raw, region);
        let _sources = (pipeline.clone(), table.records.clone());
        self.0.insert(
            key(pipeline, table),
            Table { _buffer: buffer, regions, last_used: None, is_uploaded: false, _sources },
        );
        Ok(Some(copy))
    }

    pub(super) fn regions(
        &self,
        pipeline: &Arc<ShaderPipeline>,
        table: &ShaderTable,
    ) -> [vk::StridedDeviceAddressRegionKHR; 3] {
        self.0[&key(pipeline, table)].regions
    }

    pub(super) fn note_submission(&mut self, submission: u64) {
        self.0.retain(|_, table| {
            table.is_uploaded = true;
            *table.last_used.get_or_insert(submission) + SPARE_LIFETIME > submission
        });
    }
}

/// A table's bytes, and its three regions with offsets in place of addresses.
fn lay_out(
    limits: ShaderGroupLimits,
    handles: &[u8],
    table: &ShaderTable,
) -> (Vec<u8>, [vk::StridedDeviceAddressRegionKHR; 3]) {
    let mut bytes = Vec::new();
    let mut add_region = |groups: &mut dyn Iterator<Item = usize>, data: &[u8], data_size: usize| {
        let start = bytes.len().next_multiple_of(limits.base_alignment);
        let stride = (limits.handle_size + data_size).next_multiple_of(limits.handle_alignment);
        bytes.resize(start, 0);
        for (record, group) in groups.enumerate() {
            bytes.extend(&handles[group * limits.handle_size..][..limits.handle_size]);
            bytes.extend(&data[record * data_size..][..data_size]);
            bytes.resize(start + (record + 1) * stride, 0);
        }
        vk::StridedDeviceAddressRegionKHR {
            device_address: start as u64,
            stride: stride as u64,
            size: (bytes.len() - start) as u64,
        }
    };
    let first_hit_group = 1 + table.shaders.misses.len();
    let generation = add_region(&mut (0..1), &[], 0);
    let misses = add_region(&mut (1..first_hit_group), &[], 0);
    let hits = match &table.records {
        Some(HitRecords(records)) => add_region(
            &mut records.groups.iter().map(|&group| first_hit_group + group as usize),
            &records.data,
            records.data_size,
        ),
        None => add_region(&mut (first_hit_group..first_hit_group + table.shaders.hit_groups.len()), &[], 0),
    };
    (bytes, [generation, misses, hits])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::HitGroup;

    #[test]
    fn regions_and_records_honour_the_alignments() {
        let limits = ShaderGroupLimits { handle_size: 32, handle_alignment: 32, base_alignment: 64, max_stride: 4096 };
        let handles: Vec<u8> = (1..=4).flat_map(|group| [group; 32]).collect();
        let table =
            ShaderTable::new().miss("sky").hit_group(HitGroup::triangles()).hit_group(HitGroup::procedural("ball"));
        let (bytes, regions) = lay_out(limits, &handles, &table.records(&HitRecords::new([(1, 7u32), (0, 8), (1, 9)])));

        let shapes = regions.map(|region| (region.device_address, region.stride, region.size));
        assert_eq!(shapes, [(0, 32, 32), (64, 32, 32), (128, 64, 192)]);
        assert_eq!([0, 64, 128, 192, 256].map(|start| bytes[start]), [1, 2, 4, 3, 4]);
        assert_eq!([160, 224, 288].map(|start| bytes[start]), [7, 8, 9]);
    }
}
