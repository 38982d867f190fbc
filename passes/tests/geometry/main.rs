//! Image tests of culling, rasterisation and the G-buffer.

mod culling;
mod gbuffer;
mod scenes;
mod traced;
mod visibility;
