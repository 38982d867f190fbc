//! What a type of procedural shape tells the renderer.

use std::sync::Arc;

use glam::Vec3;
use lucerna_content::{Bounds, Geometry, TriangleMesh};
use lucerna_framegraph::GpuType;

use crate::registry::RegisteredValue;

/// Makes a `gpu_struct!` a shape. Everything here is in the shape's own space.
pub trait ShapeType: GpuType + Send + Sync {
    /// The HLSL file that defines `shape_intersect` and `shape_point` for the struct.
    const FILE: &'static str;

    /// A box that holds all of the surface.
    fn bounds(&self) -> Bounds;

    /// Triangles that lie close to the surface, for the rasteriser to draw. With none, it draws the box and intersects
    /// the shape at each pixel.
    fn stand_in(&self) -> Option<TriangleMesh> {
        None
    }

    /// The area of the surface. A type that gives it also defines `shape_sample`, and is sampled as a light when it
    /// emits. Otherwise only rays that happen to hit it find its light.
    fn area(&self) -> Option<f32> {
        None
    }

    /// For [`World::pick`](crate::World::pick), which has no GPU: how far along a ray the surface is, in lengths of
    /// `direction`, or infinity for a miss. With `None`, the stand-in is picked, or else the box.
    fn pick(&self, _origin: Vec3, _direction: Vec3) -> Option<f32> {
        None
    }

    /// The shape as what a [`Mesh`](crate::Mesh) holds.
    fn into_geometry(self) -> Geometry {
        let shape: Arc<dyn AnyShape> = Arc::new(self);
        Geometry::Procedural { bounds: self.bounds(), shape: Arc::new(shape) }
    }
}

/// A value of any [`ShapeType`].
pub(crate) trait AnyShape: Send + Sync {
    fn value(&self) -> RegisteredValue;
    fn stand_in(&self) -> Option<TriangleMesh>;
    fn area(&self) -> Option<f32>;
    fn pick(&self, origin: Vec3, direction: Vec3) -> Option<f32>;
}

impl<T: ShapeType> AnyShape for T {
    fn value(&self) -> RegisteredValue {
        RegisteredValue::new(*self, T::FILE)
    }

    fn stand_in(&self) -> Option<TriangleMesh> {
        ShapeType::stand_in(self)
    }

    fn area(&self) -> Option<f32> {
        ShapeType::area(self)
    }

    fn pick(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        ShapeType::pick(self, origin, direction)
    }
}
