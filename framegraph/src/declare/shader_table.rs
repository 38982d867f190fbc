//! Describes the shaders and records of a ray-tracing pipeline.

use std::sync::Arc;

use bytemuck::Pod;
use smol_str::SmolStr;

/// The shaders that run when a ray meets one kind of geometry.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct HitGroup {
    pub(crate) closest_hit: Option<SmolStr>,
    pub(crate) any_hit: Option<SmolStr>,
    pub(crate) intersection: Option<SmolStr>,
}

impl HitGroup {
    /// A group for triangles, with no shaders yet.
    pub fn triangles() -> Self {
        Self::default()
    }

    /// A group for boxes, whose contents the entry point `intersection` finds.
    pub fn procedural(intersection: &str) -> Self {
        Self { intersection: Some(intersection.into()), ..Self::default() }
    }

    /// Sets the closest-hit shader.
    pub fn closest_hit(self, entry: &str) -> Self {
        Self { closest_hit: Some(entry.into()), ..self }
    }

    /// Sets the any-hit shader.
    pub fn any_hit(self, entry: &str) -> Self {
        Self { any_hit: Some(entry.into()), ..self }
    }
}

#[derive(Debug)]
pub(crate) struct Records {
    pub groups: Vec<u32>,
    /// Each record's data, one after another.
    pub data: Vec<u8>,
    pub data_size: usize,
    pub highest_group: Option<u32>,
}

/// The hit records of a shader binding table. Cheap to clone.
///
/// Keep it from frame to frame: a table is uploaded again only when it gets records made by another call of `new`.
#[derive(Clone, Debug)]
pub struct HitRecords(pub(crate) Arc<Records>);

impl HitRecords {
    /// One record for each pair of a hit group's index and the data that its shaders read as
    /// `[[vk::shader_record_ext]] ConstantBuffer<T>`.
    pub fn new<T: Pod>(records: impl IntoIterator<Item = (u32, T)>) -> Self {
        let (groups, data): (Vec<u32>, Vec<T>) = records.into_iter().unzip();
        let data = data.iter().flat_map(bytemuck::bytes_of).copied().collect();
        Self(Arc::new(Records { highest_group: groups.iter().copied().max(), groups, data, data_size: size_of::<T>() }))
    }
}

/// The entry points of a pipeline apart from ray generation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct RayShaders {
    pub misses: Vec<SmolStr>,
    pub hit_groups: Vec<HitGroup>,
}

/// The miss shaders, hit groups and hit records of a ray-tracing pass. Only ray generation may trace rays.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ShaderTable {
    pub(crate) shaders: RayShaders,
    pub(crate) records: Option<HitRecords>,
}

impl ShaderTable {
    /// A table with no shaders.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the next miss shader. `TraceRay` counts them from 0.
    pub fn miss(mut self, entry: &str) -> Self {
        self.shaders.misses.push(entry.into());
        self
    }

    /// Adds the next hit group. Records count them from 0.
    pub fn hit_group(mut self, group: HitGroup) -> Self {
        self.shaders.hit_groups.push(group);
        self
    }

    /// Sets the hit records. Without this, each group has one record with no data.
    pub fn records(self, records: &HitRecords) -> Self {
        Self { records: Some(records.clone()), ..self }
    }
}
