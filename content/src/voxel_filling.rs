//! Fills a sparse grid from a function, within the scene's budget.

use glam::{UVec3, uvec3};
use rayon::prelude::*;

use crate::limits::Budget;
use crate::{GridPlacement, VoxelGrid};

impl VoxelGrid {
    /// Takes each channel of each point from `value`, which is also asked for points a little beyond the size.
    pub fn from_fn(
        placement: GridPlacement,
        channels: u32,
        budget: &Budget,
        value: impl Fn(UVec3, u32) -> f32 + Sync,
    ) -> Result<Self, String> {
        Self::from_bricks(placement, channels, budget, |corner| {
            let value = &value;
            Some(move |point, channel| value(corner + point, channel))
        })
    }

    /// The same, a brick at a time. `brick` is given a brick's first point, and gives `None` if that is known to be all
    /// zeros, or else its values, by the offset from that point.
    pub fn from_bricks<Values: Fn(UVec3, u32) -> f32>(
        placement: GridPlacement,
        channels: u32,
        budget: &Budget,
        brick: impl Fn(UVec3) -> Option<Values> + Sync,
    ) -> Result<Self, String> {
        /// Bricks are made in parallel, this many at a time.
        const BATCH: u32 = 4096;
        let (bricks, UVec3 { x, y, z }) = (placement.bricks(), placement.size);
        let count = bricks.x.checked_mul(bricks.y).and_then(|layer| layer.checked_mul(bricks.z));
        let count = count.ok_or_else(|| format!("a grid of {x}x{y}x{z} points is too large"))?;
        budget.charge_array::<Option<u32>>(count as usize)?;
        let fill = |index: u32| {
            let value = brick(place_of(index, bricks) * Self::BRICK_CELLS)?;
            let points = (0..Self::BRICK_POINTS).map(|point| place_of(point, UVec3::splat(Self::BRICK_CELLS + 1)));
            let value = &value;
            let values = Vec::from_iter(points.flat_map(|point| (0..channels).map(move |it| value(point, it))));
            values.iter().any(|&value| value != 0.0).then_some(values)
        };
        let mut grid = Self { placement, channels, starts: Vec::with_capacity(count as usize), values: Vec::new() };
        for first in (0..count).step_by(BATCH as usize) {
            let batch: Vec<_> = (first..count.min(first.saturating_add(BATCH))).into_par_iter().map(fill).collect();
            batch.into_iter().try_for_each(|values| grid.push(values, budget))?;
        }
        grid.values.shrink_to_fit();
        Ok(grid)
    }

    fn push(&mut self, values: Option<Vec<f32>>, budget: &Budget) -> Result<(), String> {
        /// Several grids share one buffer on the GPU, with indices of 32 bits.
        const MOST_VALUES: usize = 1 << 30;
        self.starts.push(values.as_ref().map(|_| self.values.len() as u32));
        let values = values.unwrap_or_default();
        if self.values.len() + values.len() > MOST_VALUES {
            return Err(format!("the grid exceeds the limit of {MOST_VALUES} values"));
        }
        budget.charge_array::<f32>(values.len())?;
        self.values.extend(values);
        Ok(())
    }
}

fn place_of(index: u32, size: UVec3) -> UVec3 {
    uvec3(index % size.x, index / size.x % size.y, index / size.x / size.y)
}
