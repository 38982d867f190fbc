//! Makes triangles out of other descriptions of a surface, and makes them safe to render.

mod checks;
mod connect;
mod displace;
mod influences;
mod mending;
mod nurbs;
mod offsets;
mod patches;
mod primitives;
mod quadric;
mod repair;
mod strands;
mod subdivision;
mod tangents;

use std::ops::Range;

pub use checks::{ShapeFault, check_indices, check_transform, is_singular, reserve_mesh};
pub use connect::{Connected, connect};
pub use displace::{Heights, displace};
pub use mending::{Repairs, repair};
pub use nurbs::{Knots, NURBS_CELLS, nurbs};
pub use offsets::VertexCopies;
pub use patches::{REVOLVED_CELLS, bilinear_patches, curve_quads};
pub use strands::{Fineness, Segment};
pub use subdivision::{loop_subdivide, subdivided_size};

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
