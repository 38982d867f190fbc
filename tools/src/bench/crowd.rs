//! The scene that `tools/peers/race_bevy.py` also has Bevy draw.

use clap::Args;
use glam::Quat;
use lucerna_content::TriangleMesh;
use lucerna_engine::{Mesh, Transform, World};

use super::measure::{FrameTimeReport, Run};
use super::stage::{Grid, Palette, SOLID};
use crate::usage_error::UsageError;

#[derive(Clone, Debug, Args)]
pub struct Crowd {
    /// How many cubes there are
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = super::objects())]
    cubes: u32,
    /// How many of them turn
    #[arg(long, value_name = "M", default_value_t = 0)]
    moving: u32,
    #[command(flatten)]
    run: Run,
}

/// Marks a cube that turns, and holds its angle in frame 0.
struct Turning(f32);

impl Crowd {
    pub(super) fn run(&self) -> anyhow::Result<FrameTimeReport> {
        if self.moving > self.cubes {
            anyhow::bail!(UsageError(format!("--moving {} is more than --cubes {}", self.moving, self.cubes)));
        }
        let (mesh, palette, grid) = (Mesh::new(TriangleMesh::cube()), Palette::new(), Grid::of(self.cubes));
        let cube = |index: u32| (mesh.clone(), palette.material(index), SOLID, Transform::at(grid.place(index)));
        let turning_cube = |index: u32| {
            let (mesh, material, sides, transform) = cube(index);
            (mesh, material, sides, transform, Turning(0.001 * index as f32))
        };
        let turns = |index: &u32| self.moving > 0 && index.is_multiple_of(self.cubes / self.moving);
        let mut world = World::new();
        world.spawn_batch((0..self.cubes).filter(|index| !turns(index)).map(cube));
        world.spawn_batch((0..self.cubes).filter(turns).map(turning_cube));

        self.run.measure(world, |world, frame| {
            world.par_for_each::<(&mut Transform, &Turning)>(|(transform, Turning(start))| {
                transform.set_rotation(Quat::from_rotation_y(0.02 * frame as f32 + start));
            });
        })
    }
}
