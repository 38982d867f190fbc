//! The second stage.

mod model;
pub use model::*;
