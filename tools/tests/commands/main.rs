//! Runs the `lucerna` program as its users do.

mod authoring;
mod debugging;
mod deformation;
mod failures;
mod gltf;
mod identity;
mod inspect;
mod lights_and_shapes;
mod long_renders;
mod materials;
#[cfg(target_os = "linux")]
mod other_gpus;
mod outputs;
mod progressive;
mod render;
#[cfg(unix)]
mod running;
mod saved;
mod shots;
mod stages;
mod stored;
mod support;
mod toolchain;
mod views;
#[cfg(target_os = "linux")]
mod window;

// The template of a pass, which `authoring` compiles, names this from the root of its crate.
use lucerna::passes::Frame;
