//! Light and surfaces against closed forms, in both pipelines.

mod caustics;
mod furnace;
mod lights;
mod panes;
mod rig;
mod scattering;
mod volumes;
