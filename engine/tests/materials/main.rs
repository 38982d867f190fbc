//! Runs the BSDFs and textures on the device.

mod appearance;
mod baking;
mod catalogue;
mod extensions;
mod layered;
mod measured;
mod probe;
mod scattering;
mod textures;

use glam::Vec3;
use lucerna_engine::materials::testing::chi_square;

/// Collects failures, so that one run shows them all.
#[derive(Default)]
struct Failures(Vec<String>);

impl Failures {
    fn require(&mut self, holds: bool, what: impl FnOnce() -> String) {
        self.0.extend((!holds).then(what));
    }

    fn near(&mut self, what: &str, actual: Vec3, expected: Vec3, tolerance: f32) {
        self.require(actual.abs_diff_eq(expected, tolerance), || format!("{what}: {actual:.4} is not {expected:.4}"));
    }
}

impl Drop for Failures {
    fn drop(&mut self) {
        assert!(self.0.is_empty() || std::thread::panicking(), "{}", self.0.join("\n"));
    }
}
