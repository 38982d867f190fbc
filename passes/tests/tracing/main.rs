//! The three tracers, the light samplers, progressive pipelines and views, on the device.

mod hidden_lights;
mod lights;
mod path;
mod progressive;
mod rays;
mod reuse;
mod tracers;
mod views;
mod watertight;
