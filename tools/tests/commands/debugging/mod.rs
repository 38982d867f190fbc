//! Shaders with no Rust around them, and the tools that debug and profile a frame.
