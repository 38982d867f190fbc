//! Makes triangles out of other descriptions of a surface.

mod primitives;
mod quadric;
