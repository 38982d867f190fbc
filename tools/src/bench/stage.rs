//! What the benchmarks' scenes share: a grid, sixteen materials, the lights and the camera.

use std::f32::consts::{FRAC_PI_4, PI};

use glam::{Vec3, vec3};
use lucerna_content::{self as content, Camera, Light, Sides};
use lucerna_engine::{Entity, Material, Transform, World};

/// Hides the backs of triangles, as suits a closed mesh.
pub const SOLID: Sides = Sides { reversed: false, cull_back: true };

const POINT_LUMENS: f32 = 20_000.0;
const POINT_RANGE: f32 = 6.0;
pub const SUN_LUX: f32 = 1000.0;
/// The point lights fill a square of this width.
const LIT_WIDTH: f32 = 200.0;

/// Places on a square grid around the origin, two units apart.
#[derive(Clone, Copy)]
pub struct Grid {
    side: u32,
}

impl Grid {
    /// The smallest grid with this many places.
    pub fn of(count: u32) -> Self {
        Self { side: (f64::from(count).sqrt().ceil() as u32).max(1) }
    }

    /// Where the centre of a unit cube stands.
    pub fn place(self, index: u32) -> Vec3 {
        let along = |steps: u32| 2.0 * steps as f32 - self.side as f32;
        vec3(along(index % self.side), 0.5, along(index / self.side))
    }
}

/// Sixteen materials, from blue to orange.
pub struct Palette([Material; 16]);

impl Palette {
    pub fn new() -> Self {
        let color = |step: f32| vec3(0.2 + 0.05 * step, 0.5, 0.95 - 0.05 * step);
        Self(std::array::from_fn(|index| Material::new(content::Material::standard(color(index as f32), 0.0, 0.5))))
    }

    pub fn material(&self, index: u32) -> Material {
        self.0[index as usize % self.0.len()].clone()
    }
}

/// Adds the sun, `count` point lights and the camera, which it returns.
pub fn light_and_film(world: &mut World, count: u32) -> Entity {
    let side = Grid::of(count).side;
    let along = |steps: u32| LIT_WIDTH * ((steps as f32 + 0.5) / side as f32 - 0.5);
    let point = Light::Point { intensity: Vec3::splat(POINT_LUMENS / (4.0 * PI)), range: POINT_RANGE };
    let place = |index: u32| Transform::at(vec3(along(index % side), 2.0, along(index / side)));
    world.spawn_batch((0..count).map(|index| (point.clone(), place(index))));
    add_sun(world);
    world.spawn((Camera { far: 1000.0, ..Camera::perspective(FRAC_PI_4) }, orbit(0)))
}

pub fn add_sun(world: &mut World) {
    let sun = Light::Directional { irradiance: Vec3::splat(SUN_LUX) };
    world.spawn((sun, Transform::looking_at(Vec3::ZERO, vec3(-1.0, -2.0, -1.0))));
}

/// Where the camera is in a frame.
pub fn orbit(frame: u32) -> Transform {
    let (sin, cos) = (0.002 * frame as f32).sin_cos();
    Transform::looking_at(vec3(60.0 * cos, 40.0, 60.0 * sin), Vec3::ZERO)
}
