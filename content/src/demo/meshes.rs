//! The curved shapes of the demo.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use crate::TriangleMesh;

/// The wall above a round arch. It springs from y = 0, and runs back from z = 0.
pub fn arch(radius: f32, height: f32, thickness: f32) -> TriangleMesh {
    const SEGMENTS: u32 = 32;
    let outwards = |along: f32| Vec2::from_angle(PI * along) * vec2(-1.0, 1.0);
    let face =
        |uv: Vec2, z: f32| (radius * outwards(uv.x)).lerp((radius * outwards(uv.x)).with_y(height), uv.y).extend(z);
    let mut mesh = TriangleMesh::grid(SEGMENTS, 1, |uv| (face(uv, 0.0), Vec3::Z));
    mesh.append(&TriangleMesh::grid(SEGMENTS, 1, |uv| (face(uv.with_x(1.0 - uv.x), -thickness), Vec3::NEG_Z)));
    mesh.append(&TriangleMesh::grid(SEGMENTS, 1, |uv| {
        ((radius * outwards(uv.x)).extend(thickness * (uv.y - 1.0)), -outwards(uv.x).extend(0.0))
    }));
    mesh.append(&TriangleMesh::grid(1, 1, |uv| {
        (vec3(radius * (2.0 * uv.x - 1.0), height, -thickness * uv.y), Vec3::Y)
    }));
    mesh
}

/// How far the trefoil reaches below its middle.
pub const TREFOIL_DEPTH: f32 = 2.56;

/// A tube tied in a trefoil knot, which stands on two of its lobes in the xy plane.
pub fn trefoil() -> TriangleMesh {
    const TUBE_RADIUS: f32 = 0.5;
    const STEP: f32 = 1e-2;
    let curve = |t: f32| vec3(t.sin() + 2.0 * (2.0 * t).sin(), 2.0 * (2.0 * t).cos() - t.cos(), -1.1 * (3.0 * t).sin());
    TriangleMesh::grid(20, 200, |uv| {
        let (t, around) = (TAU * uv.y % TAU, Vec2::from_angle(TAU * uv.x % TAU));
        let along = (curve(t + STEP) - curve(t - STEP)).normalize();
        let across = along.cross(Vec3::Z).normalize();
        let normal = around.x * across + around.y * along.cross(across);
        (curve(t) + TUBE_RADIUS * normal, normal)
    })
}
