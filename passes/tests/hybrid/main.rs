//! The hybrid pipeline and the display passes, on the device. The path tracer is the reference.

mod cutouts;
mod direct;
mod display;
mod indirect;
mod lens;
mod media;
mod replaced;
mod stage;
mod surfaces;
mod temporal;
mod units;
