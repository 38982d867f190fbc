//! Environment maps whose light is in one pixel.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{Affine3A, UVec2, Vec3, uvec2};
use lucerna_content::{Bitmap, EnvironmentMap, Light, Pixels, SphereLayout};
use lucerna_engine::Transform;

use crate::rig::*;

#[test]
fn a_sun_of_one_pixel_lights_a_floor_evenly() {
    let mut harness = rig(1);
    // A tiny map, one whose sun lies on its seam, and one whose sun is a sliver at the pole.
    for (size, sun) in [(uvec2(16, 8), uvec2(3, 1)), (uvec2(256, 128), uvec2(0, 32)), (uvec2(1024, 512), uvec2(700, 2))]
    {
        let zenith = PI * (sun.y as f32 + 0.5) / size.y as f32;
        let solid_angle = zenith.sin() * PI * TAU / size.element_product() as f32;
        let texel = |place: UVec2| [if place == sun { PI / (solid_angle * zenith.cos()) } else { 0.0 }; 4];
        let pixels = (0..size.element_product()).map(|index| texel(uvec2(index % size.x, index / size.x)));
        let image = Arc::new(Bitmap { name: "sky".into(), size, pixels: Pixels::Float(pixels.collect()) });
        let map = Some(EnvironmentMap::new(image, SphereLayout::LatLong));
        let mut world = floor();
        world.spawn((Light::Environment { radiance: Vec3::ONE, map }, Transform(Affine3A::from_rotation_z(0.3))));
        let [(_, path), (_, hybrid)] = both(&mut harness, world);
        // The filter's spread lowers the tiny map's mean cosine by 5%.
        let expected = Vec3::splat(if size.x < 64 { 0.95 } else { 1.0 });
        assert_mean("path", &path, expected, 0.02);
        assert_mean("hybrid", &hybrid, expected, 0.04);
        assert!(noise(&path) < 0.1, "{size}: the noise is {}", noise(&path));
    }
}
