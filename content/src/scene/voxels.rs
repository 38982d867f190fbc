//! Values on a sparse lattice, which are interpolated between its points.

use glam::{Affine3A, UVec3};

use super::Bounds;

/// A lattice of values, cut into bricks of which only those that hold anything are kept.
///
/// Neighbouring bricks both hold the points on their shared face, so one brick is enough to interpolate.
pub struct VoxelGrid {
    pub(crate) placement: GridPlacement,
    pub(crate) channels: u32,
    pub(crate) starts: Vec<Option<u32>>,
    pub(crate) values: Vec<f32>,
}

/// Where a [`VoxelGrid`] lies. Its own space has a point at each whole coordinate, from 0 on.
#[derive(Clone, Copy, Debug)]
pub struct GridPlacement {
    /// From world space to its own.
    pub world_to_grid: Affine3A,
    /// The points along each axis.
    pub size: UVec3,
    /// In its own space. It is 0 outside.
    pub bounds: Bounds,
}

impl GridPlacement {
    /// The bricks along each axis.
    pub fn bricks(&self) -> UVec3 {
        (self.size.saturating_sub(UVec3::splat(2)) / VoxelGrid::BRICK_CELLS) + 1
    }
}

impl VoxelGrid {
    /// The cells along a brick's side. It has one point more.
    pub const BRICK_CELLS: u32 = 8;
    /// The points of a brick.
    pub const BRICK_POINTS: u32 = (Self::BRICK_CELLS + 1).pow(3);

    /// Where it lies.
    pub fn placement(&self) -> &GridPlacement {
        &self.placement
    }

    /// The values that each point has.
    pub fn channels(&self) -> u32 {
        self.channels
    }

    /// For each brick, along x first and z last, where it starts in [`values`](Self::values) unless it is all zeros.
    pub fn starts(&self) -> &[Option<u32>] {
        &self.starts
    }

    /// The points of each brick that is kept, in that order too, with each point's channels together.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// One channel of a point, which is 0 beyond the bricks.
    pub fn at(&self, point: UVec3, channel: u32) -> f32 {
        let bricks = self.placement.bricks();
        if point.cmpgt(bricks * Self::BRICK_CELLS).any() {
            return 0.0;
        }
        let brick = (point / Self::BRICK_CELLS).min(bricks - 1);
        let within = index_of(point - brick * Self::BRICK_CELLS, UVec3::splat(Self::BRICK_CELLS + 1));
        let start = self.starts[index_of(brick, bricks) as usize];
        start.map_or(0.0, |start| self.values[(start + within * self.channels + channel) as usize])
    }
}

impl std::fmt::Debug for VoxelGrid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "VoxelGrid({}, {} channels)", self.placement.size, self.channels)
    }
}

fn index_of(place: UVec3, size: UVec3) -> u32 {
    place.x + size.x * (place.y + size.y * place.z)
}
