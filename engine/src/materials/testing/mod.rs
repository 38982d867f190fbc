//! Tests a material on the device: that its samples follow its density, and that it makes no light.

mod checks;
pub mod chi_square;
mod probe;

pub use self::checks::{Furnace, check_material};
pub use self::probe::{MaterialProbe, ProbeAnswer, ProbeQuestion, mean, questions, viewer};
