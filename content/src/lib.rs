//! Loads pbrt and glTF files into plain scene data.

mod scene;

pub use scene::*;
