//! Tests of the world and its mirror on the GPU.

mod changes;
mod deferred;
mod poses;
mod random_edits;
mod rig;
mod world;
