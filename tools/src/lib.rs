//! A data-oriented Vulkan renderer with a frame graph: its viewer and its command line.
//!
//! An [`App`] puts both around your own passes, pipelines and systems:
//!
//! ```no_run
//! use lucerna::engine::{Mesh, Transform};
//! use lucerna::{App, glam::Quat, hecs::With};
//!
//! fn main() -> std::process::ExitCode {
//!     App::new()
//!         .system(|world, seconds| {
//!             for transform in world.query_mut::<With<&mut Transform, &Mesh>>() {
//!                 transform.set_rotation(Quat::from_rotation_y(seconds));
//!             }
//!         })
//!         .run()
//! }
//! ```
//!
//! The crates below this one are re-exported, so a program needs no other dependency.

#![warn(clippy::print_stdout, clippy::print_stderr, reason = "`console` prints without panicking")]

mod app;
mod bench;
mod cli;
pub mod compare;
mod console;
mod denoise;
pub mod files;
mod info;
mod inspect;
mod nan;
mod options;
mod render;
mod session;
mod show;
mod statistics;
mod tap;
mod toolchain;
mod transfer;
mod viewer;

pub use app::App;
pub use inspect::source_folder::folder_of_source;
pub use options::{DeviceChoice, SceneOptions};
pub use session::Session;
pub use {
    glam, hecs, lucerna_content as content, lucerna_engine as engine, lucerna_framegraph as framegraph,
    lucerna_passes as passes,
};
