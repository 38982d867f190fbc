//! Loads pbrt, glTF, OBJ, FBX and PLY files into plain scene data.
//!
//! ```no_run
//! let scene = lucerna_content::load("kitchen/scene.pbrt")?;
//! println!("{} nodes within {:?}", scene.nodes.len(), scene.bounds());
//! # Ok::<(), lucerna_content::Error>(())
//! ```

mod blocks;
mod camera_choice;
mod checked_bytes;
mod choices;
mod color;
mod counting;
mod demo;
mod diagnostics;
mod error;
mod fbx;
mod files;
mod finishing;
mod fourier;
mod framing;
mod gltf;
mod images;
pub mod limits;
mod measured;
mod models;
mod nanovdb;
mod obj;
mod pbrt;
mod pixels;
mod ply;
mod poses;
mod progress;
mod reads;
mod scales;
mod scene;
mod shapes;
mod sky;
mod spectrum;
mod strokes;
mod summary;
mod surroundings;
mod voxel_filling;

use std::path::Path;

pub use color::{linear_to_srgb, luminance, srgb_to_linear};
pub use demo::demo;
pub use error::Error;
pub use files::read_text;
pub use framing::{Framing, LookAt};
pub use reads::{Reads, record_reads};
pub use scene::*;
pub use sky::Sun;
pub use spectrum::Band;
pub use summary::{Counts, Summary};

/// Reads a pbrt-v3, pbrt-v4, glTF, OBJ, FBX or PLY scene, and the files that it refers to.
pub fn load(path: impl AsRef<Path>) -> Result<Scene, Error> {
    load_with_progress(path, &|_| {})
}

/// As [`load`], and calls `progress` from any thread with the share of the work that is done, from 0 to 1.
pub fn load_with_progress(path: impl AsRef<Path>, progress: &(dyn Fn(f32) + Sync)) -> Result<Scene, Error> {
    let path = path.as_ref();
    progress(0.0);
    let bytes = files::read(path).map_err(|cause| Error::new(path.display(), cause))?;
    let load = if gltf::recognizes(path, &bytes) {
        gltf::load
    } else if pbrt::recognizes(&bytes) {
        pbrt::load
    } else if fbx::recognizes(path, &bytes) {
        fbx::load
    } else if ply::model::recognizes(path, &bytes) {
        ply::model::load
    } else if obj::recognizes(path, &bytes) {
        obj::load
    } else {
        // It says what is wrong with a file of no known format.
        pbrt::load
    };
    let scene = load(path, &bytes, progress)?;
    progress(1.0);
    Ok(scene)
}
