//! Stresses spawning and despawning.

use clap::Args;
use lucerna_content::TriangleMesh;
use lucerna_engine::{Mesh, Transform, World};

use super::measure::{Report, Run};
use super::stage::{Grid, Palette, SOLID};

/// A prime. Steps of this size scatter the replaced cubes over the whole crowd.
const STRIDE: u64 = 7_919;

#[derive(Clone, Debug, Args)]
pub struct Churn {
    /// How many cubes there are
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = clap::value_parser!(u32).range(1..))]
    cubes: u32,
    /// How many are despawned, and as many spawned, in each frame
    #[arg(long, value_name = "M", default_value_t = 10_000)]
    replaced: u32,
    #[command(flatten)]
    run: Run,
}

impl Churn {
    pub(super) fn run(&self) -> anyhow::Result<Report> {
        let (mesh, palette, grid) = (Mesh::new(TriangleMesh::cube()), Palette::new(), Grid::of(self.cubes));
        let cube = |index: u32, frame: u32| {
            (mesh.clone(), palette.material(index + frame), SOLID, Transform::at(grid.place(index)))
        };
        let mut world = World::new();
        let mut cubes = world.spawn_batch((0..self.cubes).map(|index| cube(index, 0)));
        let mut places = (0..).map(|step| (step * STRIDE % u64::from(self.cubes)) as u32);
        self.run.measure(world, |world, frame| {
            for index in places.by_ref().take(self.replaced as usize) {
                world.despawn(cubes[index as usize]).expect("each place holds a living cube");
                cubes[index as usize] = world.spawn(cube(index, frame));
            }
        })
    }
}
