//! The shape and the light under test.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use lucerna_content::Bounds;
use lucerna_engine::{LightType, Mesh, ShapeType};
use lucerna_framegraph::gpu_struct;

gpu_struct! {
    pub struct Ball { pub center: Vec3, pub radius: f32 }
    pub struct Halves { pub intensity: f32, pub reach: f32, pub spread: f32, pub _pad: u32 }
}

/// As `Quadric::sphere(1.0)`.
pub fn unit_ball() -> Mesh {
    Mesh::new(Ball { center: Vec3::ZERO, radius: 1.0 }.into_geometry())
}

impl ShapeType for Ball {
    const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/registered/ball.hlsl");

    fn bounds(&self) -> Bounds {
        Bounds { min: self.center - self.radius, max: self.center + self.radius }
    }

    fn area(&self) -> Option<f32> {
        Some(4.0 * PI * self.radius * self.radius)
    }

    fn pick(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        let closest = (self.center - origin).dot(direction) / direction.length_squared();
        let miss_squared = self.center.distance_squared(origin + closest * direction);
        let half_chord = (self.radius * self.radius - miss_squared).sqrt() / direction.length();
        Some([closest - half_chord, closest + half_chord].into_iter().find(|&t| t > 0.0).unwrap_or(f32::INFINITY))
    }
}

impl LightType for Halves {
    const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/registered/halves.hlsl");

    fn power(&self) -> f32 {
        2.0 / 3.0 * self.intensity * TAU * (1.0 - self.spread.cos())
    }

    fn reach(&self) -> f32 {
        self.reach
    }

    fn spread(&self) -> f32 {
        self.spread
    }
}
