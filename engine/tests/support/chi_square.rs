//! The chi-square test.

pub use lucerna_engine::materials::testing::chi_square::*;
