//! The tests that every BSDF must pass.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::Vec3;
use lucerna_content::Material;
use lucerna_framegraph::ShaderSources;

use super::chi_square;
use super::probe::{MaterialProbe, ProbeAnswer, mean, questions, viewer};

/// The cosines of the viewers that each test tries. A negative one is behind the surface.
const SAMPLING_COSINES: [f32; 3] = [0.9, 0.3, -0.6];
const FURNACE_COSINES: [f32; 5] = [1.0, 0.5, 0.1, -0.4, -0.9];
/// How far the samples' mean may be from the BSDF's integral: in all, and as a share of that integral.
const INTEGRAL_TOLERANCE: f32 = 0.01;
const INTEGRAL_SHARE_TOLERANCE: f32 = 0.03;
/// Albedos are found by sampling, so these leave room for noise.
const GREATEST_ALBEDO: f32 = 1.01;
const WHITE_TOLERANCE: f32 = 0.015;

/// What a material should do when it is lit evenly from all sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Furnace {
    /// It scatters at most all the light.
    Absorbs,
    /// It scatters all the light.
    StaysWhite,
}

/// Gives a material the chi-square and furnace tests, from several directions. `sources` hold its type's HLSL file.
///
/// # Errors
/// The first test that it fails, in words.
///
/// # Panics
/// If there is no device, or the shader does not compile.
pub fn check_material(sources: ShaderSources, material: Material, furnace: Furnace) -> Result<(), String> {
    MaterialProbe::new(sources).check(&Arc::new(material), furnace)
}

impl MaterialProbe {
    /// As [`check_material`], on this probe's device.
    pub fn check(&mut self, material: &Arc<Material>, furnace: Furnace) -> Result<(), String> {
        self.check_sampling(material)?;
        self.check_energy(material, furnace)
    }

    /// Checks that samples follow the density, and that they find all the light that the BSDF scatters.
    pub fn check_sampling(&mut self, material: &Arc<Material>) -> Result<(), String> {
        let nodes = chi_square::nodes();
        for cosine in SAMPLING_COSINES {
            let fail = |what: String| failure(material, cosine, &what);
            let answers = self.ask("scatter", material, &questions(viewer(cosine), &nodes));
            let samples = Vec::from_iter(answers.iter().map(ProbeAnswer::rough_direction));
            let densities = Vec::from_iter(answers.iter().map(|answer| answer.density));
            chi_square::check(&samples, &densities).map_err(fail)?;

            let sampled = mean(&answers, |answer| {
                answer.rough_direction().map_or(Vec3::ZERO, |_| answer.weight / answer.eta.powi(2))
            });
            let integral = 4.0 * PI * mean(&answers, |answer| answer.value);
            if !sampled.abs_diff_eq(integral, INTEGRAL_TOLERANCE + INTEGRAL_SHARE_TOLERANCE * integral.max_element()) {
                return Err(fail(format!("its samples carry {sampled:.4}, but its value integrates to {integral:.4}")));
            }
        }
        Ok(())
    }

    /// Checks how much light the material scatters.
    pub fn check_energy(&mut self, material: &Arc<Material>, furnace: Furnace) -> Result<(), String> {
        for cosine in FURNACE_COSINES {
            let albedo = self.albedo(material, cosine);
            let (holds, expected) = match furnace {
                Furnace::Absorbs => (albedo.min_element() >= 0.0 && albedo.max_element() < GREATEST_ALBEDO, "0 to 1"),
                Furnace::StaysWhite => (albedo.abs_diff_eq(Vec3::ONE, WHITE_TOLERANCE), "1"),
            };
            if !holds {
                return Err(failure(material, cosine, &format!("its albedo is {albedo:.4}, and should be {expected}")));
            }
        }
        Ok(())
    }
}

fn failure(material: &Material, cosine: f32, what: &str) -> String {
    let name = if material.name.is_empty() { material.kind.label() } else { &material.name };
    format!("{name}, seen at a cosine of {cosine}: {what}")
}
