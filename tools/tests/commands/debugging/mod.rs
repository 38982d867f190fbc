//! Shaders with no Rust around them, and the tools that debug and profile a frame.

mod lone_shaders;
mod materials;
mod options;
mod profiles;
