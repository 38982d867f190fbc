//! Stresses the number of triangles in view: a field of detailed rocks, seen from afar.

use std::f32::consts::{FRAC_PI_4, PI, TAU};

use clap::Args;
use glam::{Vec3, vec3};
use lucerna_content::{self as content, Camera, Light, TriangleMesh};
use lucerna_engine::{Material, Mesh, Transform, World};

use super::measure::{FrameTimeReport, Run};
use super::stage;

/// A rock has this many squares around it, and as many from its top to its bottom.
const CELLS: u32 = 256;
/// The angle that is left open at each pole, so that no triangle lacks an area.
const POLE_GAP: f32 = 0.01;
/// With effects, the sky's radiance is this share of the sun's irradiance.
const SKY_SHARE: Vec3 = vec3(0.1, 0.1, 0.13);

#[derive(Clone, Debug, Args)]
pub struct Dense {
    /// How many rocks there are along each side of the field. Each has 131,072 triangles
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=4000))]
    side: u32,
    /// How many different rocks they are copies of
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1000))]
    meshes: u32,
    /// Add a sky, and switch on shadows and every other effect
    #[arg(long)]
    effects: bool,
    #[command(flatten)]
    run: Run,
}

impl Dense {
    pub(super) fn run(&self) -> anyhow::Result<FrameTimeReport> {
        let rocks = Vec::from_iter((0..self.meshes).map(|number| Mesh::new(rock(number as f32))));
        let grey = Material::new(content::Material::standard(Vec3::splat(0.5), 0.0, 1.0));
        let side = self.side as f32;
        let mut world = World::new();
        world.spawn_batch((0..self.side * self.side).map(|index| {
            let place = vec3(2.0 * (index / self.side) as f32 - side, 0.0, 2.0 * (index % self.side) as f32 - side);
            (rocks[index as usize % rocks.len()].clone(), grey.clone(), Transform::at(place))
        }));
        stage::add_sun(&mut world);
        if self.effects {
            world.spawn((Light::Environment { radiance: stage::SUN_LUX * SKY_SHARE, map: None },));
        }
        world.spawn((Camera::perspective(FRAC_PI_4), Transform::looking_at(side * vec3(0.0, 0.5, 1.3), Vec3::ZERO)));
        self.run.measure_as_it_is(world, self.effects)
    }
}

/// A ball with large and small bumps, which `phase` shifts. It has no normals.
fn rock(phase: f32) -> TriangleMesh {
    let TriangleMesh { positions, triangles, .. } = TriangleMesh::grid(CELLS, CELLS, |uv| {
        let (u, v) = (TAU * uv.x, POLE_GAP + (PI - 2.0 * POLE_GAP) * uv.y);
        let bumps = |around: f32, down: f32| (around * u + phase).sin() * (down * v).sin();
        let radius = 0.8 + 0.08 * bumps(9.0, 7.0) + 0.02 * bumps(40.0, 37.0);
        let outwards = vec3(v.sin() * u.cos(), v.cos(), v.sin() * u.sin());
        (radius * outwards + 0.9 * Vec3::Y, outwards)
    });
    TriangleMesh { positions, triangles, ..TriangleMesh::default() }
}
