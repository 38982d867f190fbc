//! A measured BRDF, whose tables are read as they are.

use std::sync::Arc;

use glam::{UVec2, Vec4, vec4};
use lucerna_content::{MeasuredBrdf, Squares};
use lucerna_framegraph::gpu_struct;

use crate::materials::pack::Packer;
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    /// Where some grids lie in `material_tables`. A list is one row.
    struct TableSpan {
        size: UVec2,
        first: u32,
        _pad: u32,
    }

    struct MeasuredMaterial {
        azimuths: TableSpan,
        elevations: TableSpan,
        normals: TableSpan,
        projected_areas: TableSpan,
        /// Each entry is the density, its integral along the row so far, and that over the rows so far.
        visible_normals: TableSpan,
        colors: TableSpan,
    }
}

impl MaterialType for MeasuredMaterial {
    const FILE: &str = "lib/material/types/measured.hlsl";
    const ROLE: MaterialRole = MaterialRole::Bsdf;
}

pub fn pack(packer: &mut Packer, brdf: &Arc<MeasuredBrdf>) -> MaterialValue {
    let mut span = |part: &str, size: UVec2, values: &dyn Fn() -> Vec<Vec4>| {
        let first = packer.tables.part_of(brdf.clone(), part, values, &mut packer.used_tables);
        TableSpan { size, first, _pad: 0 }
    };
    let (plain, row) = (
        |values: &[f32]| values.iter().copied().map(Vec4::splat).collect(),
        |it: &[f32]| UVec2::new(it.len() as u32, 1),
    );
    let MeasuredBrdf { azimuths, elevations, normals, projected_areas, visible_normals, colors } = &**brdf;
    MaterialValue::new(MeasuredMaterial {
        azimuths: span("azimuths", row(azimuths), &|| plain(azimuths)),
        elevations: span("elevations", row(elevations), &|| plain(elevations)),
        normals: span("normals", normals.size, &|| plain(&normals.values)),
        projected_areas: span("projected areas", projected_areas.size, &|| plain(&projected_areas.values)),
        visible_normals: span("visible normals", visible_normals.size, &|| with_integrals(visible_normals)),
        colors: span("colors", colors.size, &|| colors.values.iter().map(|color| color.extend(0.0)).collect()),
    })
}

/// Lengths are in cells, and each square is scaled to an integral of 1.
fn with_integrals(densities: &Squares<f32>) -> Vec<Vec4> {
    let mut entries = Vec::with_capacity(densities.values.len());
    for square in densities.values.chunks(densities.size.element_product() as usize) {
        let (first, mut total, mut last_row) = (entries.len(), 0.0, None);
        for row in square.chunks(densities.size.x as usize) {
            let mut along = vec![0.0];
            row.windows(2).for_each(|pair| along.push(along[along.len() - 1] + pair[0].midpoint(pair[1])));
            let whole = along[along.len() - 1];
            total += last_row.replace(whole).map_or(0.0, |last: f32| last.midpoint(whole));
            entries.extend(row.iter().zip(along).map(|(&density, along)| vec4(density, along, total, 0.0)));
        }
        entries[first..].iter_mut().for_each(|entry| *entry /= total.max(f32::MIN_POSITIVE));
    }
    entries
}
