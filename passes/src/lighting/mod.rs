//! The hybrid pipeline's light.

mod quality;

pub use quality::Quality;
