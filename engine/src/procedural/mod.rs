//! Procedural shapes: surfaces that an HLSL function intersects. `hlsl/lib/shape.hlsl` dispatches to them.

mod quadric;
mod shape_type;

use std::borrow::Cow;
use std::sync::Arc;

use lucerna_content::{Geometry, TriangleMesh};

use self::quadric::GpuQuadric;
pub(crate) use self::shape_type::AnyShape;
pub use self::shape_type::ShapeType;

/// The registered shape that a geometry is, unless it is triangles or was not made by a [`ShapeType`].
pub(crate) fn procedural_of(geometry: &Geometry) -> Option<Arc<dyn AnyShape>> {
    match geometry {
        Geometry::Triangles(_) => None,
        Geometry::Quadric(quadric) => Some(Arc::new(GpuQuadric::from(*quadric))),
        Geometry::Procedural { shape, .. } => shape.downcast_ref::<Arc<dyn AnyShape>>().cloned(),
    }
}

/// What the rasteriser draws for a geometry.
pub(crate) struct RasterMesh<'a> {
    pub triangles: Cow<'a, TriangleMesh>,
    /// The triangles are only the box around a shape, in which each pixel has to find the surface.
    pub is_box: bool,
}

impl<'a> RasterMesh<'a> {
    /// A geometry's own triangles, or those that stand in for it, or its box.
    pub fn of(geometry: &'a Geometry) -> Self {
        if let Geometry::Triangles(mesh) = geometry {
            return Self { triangles: Cow::Borrowed(mesh), is_box: false };
        }
        if let Some(stand_in) = procedural_of(geometry).and_then(|shape| shape.stand_in()) {
            return Self { triangles: Cow::Owned(stand_in), is_box: false };
        }
        let (bounds, TriangleMesh { positions, triangles, .. }) = (geometry.bounds(), TriangleMesh::cube());
        let positions = positions.into_iter().map(|corner| bounds.center() + corner * bounds.size()).collect();
        Self { triangles: Cow::Owned(TriangleMesh { positions, triangles, ..TriangleMesh::default() }), is_box: true }
    }
}
