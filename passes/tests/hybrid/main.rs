//! The hybrid pipeline and the display passes, on the device. The path tracer is the reference.

mod direct;
mod display;
mod indirect;
mod stage;
mod surfaces;
mod temporal;
