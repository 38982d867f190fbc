//! The fields of media on the GPU: sparse grids with a majorant for each brick, clouds, and emission.

mod layout;

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, UVec2, uvec2};
use lucerna_content::{Bounds, Density, Medium, MediumField, VoxelGrid};
use lucerna_framegraph::{Bindings, Graph};
use rayon::prelude::*;

use self::layout::*;
use crate::PackedBuffer;
use crate::layout::{GpuMedium, Instance, NONE};
use crate::pool::Pool;

/// What a field holds on to.
struct StoredField {
    _source: Arc<MediumField>,
    features: u32,
    bricks: Vec<Range<u32>>,
    values: Vec<Range<u32>>,
}

/// The fields that the scene's media use.
pub(crate) struct MediumFields {
    fields: PackedBuffer<GpuField>,
    voxels: Voxels,
    /// Each one's [`GpuMedium::field`], by the address of its source.
    stored: Pool<usize, StoredField>,
}

struct Voxels {
    /// Each one's start in `values`, or `NONE` if it is all zeros, and the bits of its greatest value.
    bricks: PackedBuffer<UVec2>,
    values: PackedBuffer<f32>,
}

impl MediumFields {
    pub fn new() -> Self {
        let voxels = Voxels { bricks: PackedBuffer::new("voxel_bricks"), values: PackedBuffer::new("voxel_values") };
        Self { fields: PackedBuffer::new("medium_fields"), voxels, stored: Pool::default() }
    }

    /// Packs a medium, and adds a user to its field.
    pub fn acquire(&mut self, medium: &Medium) -> GpuMedium {
        if let Some(source) = &medium.field {
            self.stored.acquire(Arc::as_ptr(source).addr(), || {
                let (field, stored) = self.voxels.store_field(source);
                (self.fields.insert(field) + 1, stored)
            });
        }
        self.find(medium)
    }

    /// Packs a medium whose field has been acquired.
    pub fn find(&self, medium: &Medium) -> GpuMedium {
        let found = medium.field.as_ref().and_then(|source| self.stored.find(&Arc::as_ptr(source).addr()));
        GpuMedium { field: found.map_or(0, |(field, _)| field), ..medium.into() }
    }

    /// Undoes one [`acquire`](Self::acquire). The field stays until the next [`sweep`](Self::sweep).
    pub fn release(&mut self, medium: &GpuMedium) {
        self.stored.add_users(medium.field, -1);
    }

    pub fn is_empty(&self) -> bool {
        self.stored.values().next().is_none()
    }

    pub fn sweep(&mut self) {
        while let Some((field, stored)) = self.stored.take_unused() {
            self.fields.remove(field - 1);
            stored.bricks.into_iter().for_each(|range| self.voxels.bricks.free(range));
            stored.values.into_iter().for_each(|range| self.voxels.values.free(range));
        }
    }

    pub fn any_glows(&self) -> bool {
        self.stored.values().any(|stored| stored.features & FIELD_EMITS != 0)
    }

    /// Adds nothing if no medium has a field.
    pub fn upload(&mut self, graph: &mut Graph, bindings: Bindings) -> Bindings {
        match self.stored.values().fold(0, |features, stored| features | stored.features) {
            0 => bindings,
            features => bindings
                .define("FIELD_FEATURES", features)
                .read("medium_fields", &self.fields.upload(graph))
                .read("voxel_bricks", &self.voxels.bricks.upload(graph))
                .read("voxel_values", &self.voxels.values.upload(graph)),
        }
    }
}

impl Voxels {
    fn store_field(&mut self, source: &Arc<MediumField>) -> (GpuField, StoredField) {
        let mut stored = StoredField { _source: source.clone(), features: 0, bricks: Vec::new(), values: Vec::new() };
        let mut field = GpuField { radiance: source.radiance, ..GpuField::default() };
        match &source.density {
            Density::Even => {}
            Density::Grid(grid) => {
                field.features = if grid.channels() == COLOR_CHANNELS { FIELD_COLOR_GRID } else { FIELD_GRID };
                field.density = self.store_grid(grid, &mut stored);
            }
            Density::Cloud(cloud) => {
                field.features = FIELD_CLOUD;
                field.density = placed(&cloud.world_to_cloud, cloud.bounds);
                (field.cloud_density, field.wispiness, field.frequency) =
                    (cloud.density, cloud.wispiness, cloud.frequency);
            }
        }
        if source.radiance.max_element() > 0.0 {
            self.store_emission(source, &mut field, &mut stored);
        }
        stored.features = field.features;
        (field, stored)
    }

    fn store_emission(&mut self, source: &MediumField, field: &mut GpuField, stored: &mut StoredField) {
        field.features |= FIELD_EMITS;
        if let Some(glow) = &source.glow {
            field.features |= FIELD_GLOW;
            field.glow = self.store_grid(glow, stored);
        }
        if let Some(heat) = source.heat.as_ref().filter(|heat| heat.colors.len() >= 2) {
            field.features |= FIELD_HEAT;
            field.heat = self.store_grid(&heat.grid, stored);
            field.first_color = self.store_values(bytemuck::cast_slice(&heat.colors), stored);
            field.color_count = heat.colors.len() as u32;
            field.least_heat = heat.range[0];
            field.colors_per_heat = (field.color_count - 1) as f32 / (heat.range[1] - heat.range[0]);
        }
    }

    fn store_grid(&mut self, grid: &VoxelGrid, stored: &mut StoredField) -> GpuGrid {
        let first_value = self.store_values(grid.values(), stored);
        let range = self.bricks.allocate(grid.starts().len() as u32);
        self.bricks.slice_mut(range.clone()).par_iter_mut().zip(grid.starts()).for_each(|(brick, start)| {
            *brick = start.map_or(uvec2(NONE, 0), |start| uvec2(first_value + start, majorant(grid, start).to_bits()));
        });
        let (placement, first_brick) = (grid.placement(), range.start);
        stored.bricks.push(range);
        let place = placed(&placement.world_to_grid, placement.bounds);
        GpuGrid { channels: grid.channels(), first_brick, bricks: placement.bricks(), ..place }
    }

    fn store_values(&mut self, values: &[f32], stored: &mut StoredField) -> u32 {
        let range = self.values.allocate(values.len() as u32);
        self.values.slice_mut(range.clone()).copy_from_slice(values);
        stored.values.push(range.clone());
        range.start
    }
}

/// Three for absorption, and three for scattering.
const COLOR_CHANNELS: u32 = 6;

fn placed(from_world: &Affine3A, bounds: Bounds) -> GpuGrid {
    GpuGrid { rows: Instance::rows_of(from_world), low: bounds.min, high: bounds.max, ..GpuGrid::default() }
}

/// The greatest value of the brick that starts there.
fn majorant(grid: &VoxelGrid, start: u32) -> f32 {
    let count = VoxelGrid::BRICK_POINTS * grid.channels();
    grid.values()[start as usize..][..count as usize].iter().copied().fold(0.0, f32::max)
}
