//! Materials and textures of the user's own.

mod examples;
mod live_textures;
mod reload;
mod roles;
mod stripes;
