//! Stresses culling and drawing with objects that cannot be instanced.

use std::f32::consts::{PI, TAU};

use clap::Args;
use glam::{Vec2, vec3};
use lucerna_content::TriangleMesh;
use lucerna_engine::{Mesh, Transform, World};

use super::measure::{FrameTimeReport, Run};
use super::stage::{Grid, Palette, SOLID};

#[derive(Clone, Debug, Args)]
pub struct UniqueMeshes {
    /// How many different meshes there are, of 80 triangles each
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = super::objects())]
    meshes: u32,
    #[command(flatten)]
    run: Run,
}

impl UniqueMeshes {
    pub(super) fn run(&self) -> anyhow::Result<FrameTimeReport> {
        let (palette, grid) = (Palette::new(), Grid::of(self.meshes));
        let object =
            |index| (Mesh::new(pebble(index)), palette.material(index), SOLID, Transform::at(grid.place(index)));
        let mut world = World::new();
        world.spawn_batch((0..self.meshes).map(object));
        self.run.measure(world, |_, _| {})
    }
}

/// An ellipsoid with proportions of its own.
fn pebble(index: u32) -> TriangleMesh {
    let radii = 0.6 + 0.3 * (vec3(1.0, 1.7, 2.3) * index as f32).map(f32::sin);
    TriangleMesh::grid(8, 6, |uv| {
        let (around, up) = (Vec2::from_angle(TAU * uv.x), Vec2::from_angle(PI * (uv.y - 0.5)));
        let direction = vec3(around.y * up.x, up.y, around.x * up.x);
        (direction * radii, (direction / radii).normalize())
    })
}
