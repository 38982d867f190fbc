//! Makes triangles out of other descriptions of a surface, and makes them safe to render.

mod checks;
mod nurbs;
mod patches;
mod primitives;
mod quadric;
mod subdivision;
mod tangents;

use std::ops::Range;

pub use checks::check_transform;
pub use nurbs::{Knots, nurbs};
pub use patches::bilinear_patches;
pub use subdivision::loop_subdivide;

use crate::TriangleMesh;

/// A mesh that remembers which triangles were one primitive in the file.
pub struct Faceted {
    pub mesh: TriangleMesh,
    /// Ascending ranges of triangles. A triangle that is in none is a primitive by itself.
    pub patches: Vec<Range<usize>>,
}

impl From<TriangleMesh> for Faceted {
    fn from(mesh: TriangleMesh) -> Self {
        Self { mesh, patches: Vec::new() }
    }
}
