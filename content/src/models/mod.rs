//! What the loaders of OBJ, FBX and PLY models share.
//!
//! Each loader describes its materials as [`MaterialRecipe`]s, which become glTF's materials, and cuts its polygons
//! into one mesh for each material.

mod bump;
mod context;
mod images;
mod polygons;
mod reader;
mod recipe;
mod surfaces;
mod triangulation;

pub use context::ModelContext;
pub use images::ImageSource;
pub use polygons::{Corner, FaceKind, PolygonMesh, image_uv, linear_color};
pub use reader::{affine, allocator, explain, read_with_ufbx, rotation, vector};
pub use recipe::{Map, MaterialRecipe, RecipeInput};
pub use surfaces::{Offer, Surface};
pub use triangulation::triangulate_outline;
