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
//!
//! With `default-features = false`, only they and [`files`] are left, for a program with a loop of its own.

#![warn(clippy::print_stdout, clippy::print_stderr, reason = "`console` prints without panicking")]

#[cfg_attr(not(feature = "app"), allow(dead_code, unused_imports, reason = "only the commands use some of it"))]
pub mod files;

#[cfg(feature = "app")]
mod app;
#[cfg(feature = "app")]
mod bench;
#[cfg(feature = "app")]
mod cli;
#[cfg(feature = "app")]
pub mod compare;
#[cfg(feature = "app")]
mod console;
#[cfg(feature = "app")]
mod controls;
#[cfg(feature = "app")]
mod debugging;
#[cfg(feature = "app")]
mod denoise;
#[cfg(feature = "app")]
mod editing;
#[cfg(feature = "app")]
mod info;
#[cfg(feature = "app")]
mod inspect;
#[cfg(feature = "app")]
mod nan;
#[cfg(feature = "app")]
mod options;
#[cfg(feature = "app")]
mod play;
#[cfg(feature = "app")]
mod render;
#[cfg(feature = "app")]
mod saved;
#[cfg(feature = "app")]
pub mod scripting;
#[cfg(feature = "app")]
mod session;
#[cfg(feature = "app")]
mod show;
#[cfg(feature = "app")]
mod statistics;
#[cfg(feature = "app")]
mod toolchain;
#[cfg(feature = "app")]
mod transfer;
#[cfg(feature = "app")]
mod ui;
#[cfg(feature = "app")]
mod usage_error;
#[cfg(feature = "app")]
mod viewer;

#[cfg(feature = "app")]
pub use app::App;
#[cfg(feature = "app")]
pub use editing::fields::Fields;
#[cfg(feature = "app")]
pub use egui;
#[cfg(feature = "app")]
pub use inspect::source_folder::folder_of_source;
#[cfg(feature = "app")]
pub use options::{DeviceChoice, RenderScale, SceneOptions};
#[cfg(feature = "app")]
pub use play::{Tick, input::Button, input::Input, sketch::Sketch};
#[cfg(feature = "app")]
pub use session::Session;
pub use {
    glam, hecs, lucerna_content as content, lucerna_engine as engine, lucerna_framegraph as framegraph,
    lucerna_passes as passes,
};

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
#[doc = include_str!("../../docs/extending/programs.md")]
#[doc = include_str!("../../docs/extending/stages.md")]
struct Manual;
