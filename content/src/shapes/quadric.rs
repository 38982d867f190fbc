//! Measures and tessellates spheres, disks and cylinders.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, Vec2, Vec3};

use crate::{Bounds, Quadric, QuadricKind, TriangleMesh};

/// Segments in a full turn. The outline is then within 0.06% of the radius.
pub(crate) const SEGMENTS_PER_TURN: u32 = 96;

impl Quadric {
    /// A whole sphere around the origin.
    pub fn sphere(radius: f32) -> Self {
        Self { kind: QuadricKind::Sphere { z_min: -radius, z_max: radius }, radius, phi_max: TAU }
    }

    /// A whole disk around the origin, facing +z.
    pub fn disk(radius: f32) -> Self {
        Self { kind: QuadricKind::Disk { height: 0.0, inner_radius: 0.0 }, radius, phi_max: TAU }
    }

    /// A whole cylinder that rises from the origin along +z.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self { kind: QuadricKind::Cylinder { z_min: 0.0, z_max: height }, radius, phi_max: TAU }
    }

    /// The area of one side, in the shape's own space.
    pub fn area(&self) -> f32 {
        match self.kind {
            QuadricKind::Sphere { z_min, z_max } | QuadricKind::Cylinder { z_min, z_max } => {
                self.phi_max * self.radius * (z_max - z_min)
            }
            QuadricKind::Disk { inner_radius, .. } => 0.5 * self.phi_max * (self.radius.powi(2) - inner_radius.powi(2)),
        }
    }

    /// A box around the full turn. A disk's has no thickness.
    pub fn bounds(&self) -> Bounds {
        let (low, high) = match self.kind {
            QuadricKind::Sphere { z_min, z_max } | QuadricKind::Cylinder { z_min, z_max } => (z_min, z_max),
            QuadricKind::Disk { height, .. } => (height, height),
        };
        let reach = Vec2::splat(self.radius);
        Bounds { min: (-reach).extend(low), max: reach.extend(high) }
    }

    /// Triangles with their corners on the surface, and its normals and texture coordinates.
    pub fn tessellate(&self) -> TriangleMesh {
        let segments = |angle: f32| ((angle / TAU * SEGMENTS_PER_TURN as f32).ceil() as u32).max(1);
        let rows = match self.kind {
            QuadricKind::Sphere { z_min, z_max } => segments(self.polar_angle(z_min) - self.polar_angle(z_max)),
            // `v` is linear in the radius, which one ring of triangles would follow badly.
            QuadricKind::Disk { .. } => 4,
            QuadricKind::Cylinder { .. } => 1,
        };
        TriangleMesh::grid(segments(self.phi_max), rows, |uv| self.surface(uv))
    }

    fn polar_angle(&self, z: f32) -> f32 {
        (z / self.radius).clamp(-1.0, 1.0).acos()
    }

    /// The position and normal at these texture coordinates.
    fn surface(&self, uv: Vec2) -> (Vec3, Vec3) {
        // The remainder closes the seam exactly.
        let outwards = Vec2::from_angle(uv.x * self.phi_max % TAU);
        match self.kind {
            QuadricKind::Sphere { z_min, z_max } => {
                let theta = self.polar_angle(z_min).lerp(self.polar_angle(z_max), uv.y);
                let normal = (outwards * theta.min(PI - theta).sin()).extend(theta.cos());
                (self.radius * normal, normal)
            }
            QuadricKind::Disk { height, inner_radius } => {
                ((outwards * self.radius.lerp(inner_radius, uv.y)).extend(height), Vec3::Z)
            }
            QuadricKind::Cylinder { z_min, z_max } => {
                ((outwards * self.radius).extend(z_min.lerp(z_max, uv.y)), outwards.extend(0.0))
            }
        }
    }
}
