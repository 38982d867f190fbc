//! Light and surfaces against closed forms, in both pipelines.

mod furnace;
mod lights;
mod panes;
mod rig;
mod scattering;
mod volumes;
