//! Stresses the propagation of transforms.

use clap::Args;
use glam::{Affine3A, Quat, Vec3};
use lucerna_content::TriangleMesh;
use lucerna_engine::{Mesh, Parent, Transform, World};

use super::measure::{FrameTimeReport, Run};
use super::stage::{Grid, Palette, SOLID};

/// How far apart the chains stand, in steps of the grid.
const SPACING: f32 = 32.0;

#[derive(Clone, Debug, Args)]
pub struct Chains {
    /// How many chains there are
    #[arg(long, value_name = "N", default_value_t = 250, value_parser = super::objects())]
    chains: u32,
    /// How many cubes each has
    #[arg(long, value_name = "D", default_value_t = 1000)]
    depth: u32,
    #[command(flatten)]
    run: Run,
}

struct Root;

impl Chains {
    pub(super) fn run(&self) -> anyhow::Result<FrameTimeReport> {
        let (mesh, palette, grid) = (Mesh::new(TriangleMesh::cube()), Palette::new(), Grid::of(self.chains));
        // Each chain winds upwards in a wide helix.
        let link =
            Transform(Affine3A::from_rotation_translation(Quat::from_rotation_y(0.1), Vec3::new(1.5, 0.03, 0.0)));
        let mut world = World::new();
        for chain in 0..self.chains {
            let mut parent = world.spawn((Root, Transform::at(grid.place(chain) * Vec3::new(SPACING, 1.0, SPACING))));
            for depth in 0..self.depth {
                parent = world.spawn((mesh.clone(), palette.material(depth), SOLID, link, Parent(parent)));
            }
        }
        self.run.measure(world, |world, frame| {
            for (transform, Root) in world.query_mut::<(&mut Transform, &Root)>() {
                transform.set_rotation(Quat::from_rotation_y(0.02 * frame as f32));
            }
        })
    }
}
