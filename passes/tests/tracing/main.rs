//! The three tracers, the light samplers, progressive pipelines and views, on the device.

mod deformed;
mod gpu_trees;
mod hidden_lights;
mod lights;
mod path;
mod progressive;
mod rays;
mod reuse;
mod tracers;
mod views;
mod watertight;
