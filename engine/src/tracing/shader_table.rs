//! The `pipeline` tracer's shader binding table.

use lucerna_framegraph::{HitGroup, HitRecords, ShaderTable, gpu_constants};

use crate::layout::{MeshInfo, SHAPE_TRIANGLES};

gpu_constants! { RayTypes {
    /// Each ray type is a miss shader's index, a record's place among its mesh's, and a bit of the instance mask.
    pub const RAY_RADIANCE: u32 = 0;
    /// See `RAY_RADIANCE`.
    pub const RAY_SHADOW: u32 = 1;
    /// How many there are.
    pub const RAY_TYPES: u32 = 2;
} }

/// The hit groups of each ray type, for one kind of geometry after another.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Opaque,
    AlphaTested,
    Procedural,
}

impl Kind {
    fn of(mesh: &MeshInfo, alpha_tested: bool) -> Self {
        match mesh.shape {
            SHAPE_TRIANGLES if alpha_tested => Self::AlphaTested,
            SHAPE_TRIANGLES => Self::Opaque,
            _ => Self::Procedural,
        }
    }

    fn hit_groups(self) -> [HitGroup; RAY_TYPES as usize] {
        let closest_hit = if self == Self::Procedural { "radiance_shape_hit" } else { "radiance_hit" };
        let [radiance, shadow] = match self {
            Self::Opaque => [HitGroup::triangles(), HitGroup::triangles()],
            Self::AlphaTested => ["radiance_alpha", "shadow_alpha"].map(|entry| HitGroup::triangles().any_hit(entry)),
            Self::Procedural => ["radiance_shape", "shadow_shape"].map(HitGroup::procedural),
        };
        [radiance.closest_hit(closest_hit), shadow]
    }
}

/// The shaders of `hlsl/lib/trace/pipeline.hlsl`, and for each mesh one record of each ray type. With each mesh comes
/// whether it is alpha-tested.
pub fn shader_table(meshes: impl Iterator<Item = (MeshInfo, bool)>) -> ShaderTable {
    let mut kinds = vec![Kind::Opaque];
    let mut records = Vec::new();
    for (info, alpha_tested) in meshes {
        let kind = Kind::of(&info, alpha_tested);
        let place = kinds.iter().position(|&known| known == kind).unwrap_or_else(|| {
            kinds.push(kind);
            kinds.len() - 1
        });
        records.extend((0..RAY_TYPES).map(|ray_type| (place as u32 * RAY_TYPES + ray_type, info)));
    }
    let table = ShaderTable::new().miss("radiance_miss").miss("shadow_miss").records(&HitRecords::new(records));
    kinds.into_iter().flat_map(Kind::hit_groups).fold(table, ShaderTable::hit_group)
}
