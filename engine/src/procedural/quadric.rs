//! Spheres, disks and cylinders, as one type of procedural shape.

use glam::{Vec2, vec2};
use lucerna_content::{Bounds, Quadric, QuadricKind, TriangleMesh};
use lucerna_framegraph::{gpu_constants, gpu_struct};

use super::shape_type::ShapeType;

gpu_constants! { QuadricKinds {
    const QUADRIC_SPHERE: u32 = 0;
    const QUADRIC_DISK: u32 = 1;
    const QUADRIC_CYLINDER: u32 = 2;
} }

gpu_struct! {
    /// A [`Quadric`].
    pub(super) struct GpuQuadric {
        /// `z_min` and `z_max`, or a disk's height and inner radius.
        limits: Vec2,
        radius: f32,
        phi_max: f32,
        /// A `QUADRIC_` value.
        kind: u32,
        _pad: [u32; 3],
    }
}

impl From<Quadric> for GpuQuadric {
    fn from(Quadric { kind, radius, phi_max }: Quadric) -> Self {
        let (kind, limits) = match kind {
            QuadricKind::Sphere { z_min, z_max } => (QUADRIC_SPHERE, vec2(z_min, z_max)),
            QuadricKind::Disk { height, inner_radius } => (QUADRIC_DISK, vec2(height, inner_radius)),
            QuadricKind::Cylinder { z_min, z_max } => (QUADRIC_CYLINDER, vec2(z_min, z_max)),
        };
        Self { limits, radius, phi_max, kind, _pad: [0; 3] }
    }
}

impl GpuQuadric {
    fn unpacked(&self) -> Quadric {
        let Vec2 { x, y } = self.limits;
        let kind = match self.kind {
            QUADRIC_SPHERE => QuadricKind::Sphere { z_min: x, z_max: y },
            QUADRIC_DISK => QuadricKind::Disk { height: x, inner_radius: y },
            _ => QuadricKind::Cylinder { z_min: x, z_max: y },
        };
        Quadric { kind, radius: self.radius, phi_max: self.phi_max }
    }
}

impl ShapeType for GpuQuadric {
    const FILE: &'static str = "lib/shape/quadric.hlsl";

    fn bounds(&self) -> Bounds {
        self.unpacked().bounds()
    }

    fn stand_in(&self) -> Option<TriangleMesh> {
        Some(self.unpacked().tessellate())
    }

    fn area(&self) -> Option<f32> {
        Some(self.unpacked().area())
    }
}
