//! Runs the `lucerna` program as its users do.

mod long_renders;
mod render;
mod support;
mod toolchain;
#[cfg(target_os = "linux")]
mod window;
