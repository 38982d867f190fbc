//! Stresses spawning and despawning.

use clap::Args;
use lucerna_content::TriangleMesh;
use lucerna_engine::{Mesh, Transform, World};

use super::measure::{FrameTimeReport, Run};
use super::stage::{Grid, Palette, SOLID};

/// A prime. Steps of this size scatter the replaced cubes over the whole crowd.
const STRIDE: u64 = 7_919;

#[derive(Clone, Debug, Args)]
pub struct Churn {
    /// How many cubes there are
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = super::objects())]
    cubes: u32,
    /// How many are despawned, and as many spawned, in each frame
    #[arg(long, value_name = "M", default_value_t = 10_000)]
    replaced: u32,
    #[command(flatten)]
    run: Run,
}

impl Churn {
    pub(super) fn run(&self) -> anyhow::Result<FrameTimeReport> {
        let (mesh, palette, grid) = (Mesh::new(TriangleMesh::cube()), Palette::new(), Grid::of(self.cubes));
        let cube = |index: u32, frame: u32| {
            (mesh.clone(), palette.material(index + frame), SOLID, Transform::at(grid.place(index)))
        };
        let mut world = World::new();
        let mut cubes = world.spawn_batch((0..self.cubes).map(|index| cube(index, 0)));
        let stride = if u64::from(self.cubes).is_multiple_of(STRIDE) { 1 } else { STRIDE };
        let mut places = (0..).map(|step| (step * stride % u64::from(self.cubes)) as u32);
        self.run.measure(world, |world, frame| {
            let chosen = Vec::from_iter(places.by_ref().take(self.replaced.min(self.cubes) as usize));
            world.despawn_batch(&Vec::from_iter(chosen.iter().map(|&index| cubes[index as usize])));
            let spawned = world.spawn_batch(chosen.iter().map(|&index| cube(index, frame)));
            chosen.iter().zip(spawned).for_each(|(&index, entity)| cubes[index as usize] = entity);
        })
    }
}
