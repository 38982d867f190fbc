//! The three tracers, the light samplers and the path tracer, on the device.

mod hidden_lights;
mod lights;
mod path;
mod rays;
mod tracers;
mod watertight;
