//! Finds the RGB index of refraction that looks like a spectral one.
//!
//! Fresnel's equations are not linear, so converting the index itself to RGB gives a metal the wrong colour.
//! Here the spectral reflectance is converted, and an index is fitted to it for each channel.

use glam::{Mat3, Vec3};

use super::{DAYLIGHT_RESPONSE, SAMPLES, Spectrum};

/// The cosines at which the fit is judged. The first is matched exactly.
const COSINES: [f32; 4] = [1.0, 0.6, 0.35, 0.15];

/// The RGB `eta` and `k` whose reflectance in daylight is nearest that of the spectra, under a medium of index
/// `outside`. All indices are relative to air.
pub fn fit_metal(eta: &Spectrum, k: &Spectrum, outside: f32) -> (Vec3, Vec3) {
    let targets = COSINES.map(|cosine| {
        let values = eta.0.iter().zip(&k.0).map(|(eta, k)| fresnel(cosine, eta / outside, k / outside));
        Spectrum(values.collect()).reflectance()
    });
    let fits = [0, 1, 2].map(|channel| fit_channel(targets.map(|target| target[channel].clamp(1e-4, 0.998))));
    (outside * Vec3::from(fits.map(|fit| fit.0)), outside * Vec3::from(fits.map(|fit| fit.1)))
}

/// Searches the indices that give the first reflectance for the one that is nearest the others.
fn fit_channel(targets: [f32; 4]) -> (f32, f32) {
    const STEPS: i32 = 64;
    let facing = targets[0];
    let largest = (1.0 + facing.sqrt()) / (1.0 - facing.sqrt());
    let candidate = |step: i32| {
        let eta = largest.powf(step as f32 / STEPS as f32);
        (eta, ((facing * (eta + 1.0).powi(2) - (eta - 1.0).powi(2)) / (1.0 - facing)).max(0.0).sqrt())
    };
    let error = |&(eta, k): &(f32, f32)| -> f32 {
        COSINES.iter().zip(targets).map(|(&cosine, target)| (fresnel(cosine, eta, k) - target).powi(2)).sum()
    };
    (-STEPS..=STEPS).map(candidate).min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or((largest, 0.0))
}

/// The reflectance of a conductor for unpolarised light.
fn fresnel(cosine: f32, eta: f32, k: f32) -> f32 {
    let sine_squared = 1.0 - cosine * cosine;
    let real = eta * eta - k * k - sine_squared;
    let modulus = real.hypot(2.0 * eta * k);
    let cross = cosine * (2.0 * (modulus + real)).max(0.0).sqrt();
    let ratio = |sum: f32, cross: f32| (sum - cross) / (sum + cross).max(f32::MIN_POSITIVE);
    let perpendicular = ratio(modulus + cosine * cosine, cross);
    let parallel = perpendicular * ratio(modulus * cosine * cosine + sine_squared.powi(2), cross * sine_squared);
    perpendicular.midpoint(parallel)
}

impl Spectrum {
    /// The smooth spectrum that pbrt-v4 gives an unbounded RGB value: a sigmoid of a quadratic (Jakob and Hanika
    /// 2019), found by Newton's method.
    pub fn uplifted(rgb: Vec3) -> Self {
        let scale = (2.0 * rgb.max_element()).max(f32::MIN_POSITIVE);
        let basis = |sample: usize| {
            let x = 4.0 * sample as f32 / SAMPLES as f32 - 2.0;
            Vec3::new(1.0, x, x * x)
        };
        let curve = |coefficients: Vec3| {
            let sigmoid = |x: f32| 0.5 + 0.5 * x / x.hypot(1.0);
            Self((0..SAMPLES).map(|sample| scale * sigmoid(coefficients.dot(basis(sample)))).collect())
        };
        let mut coefficients = Vec3::ZERO;
        for _ in 0..24 {
            let mut jacobian = Mat3::ZERO;
            for (sample, &response) in DAYLIGHT_RESPONSE.iter().enumerate() {
                let slope = basis(sample) * 0.5 / coefficients.dot(basis(sample)).hypot(1.0).powi(3);
                jacobian += Mat3::from_cols(response * slope.x, response * slope.y, response * slope.z);
            }
            let step = jacobian.inverse() * ((rgb - curve(coefficients).reflectance()) / scale);
            if !step.is_finite() || step.length() < 1e-4 {
                break;
            }
            coefficients += step.clamp_length_max(1.0 + 0.5 * coefficients.length());
        }
        curve(coefficients)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spectrum::tables::METALS;

    #[test]
    fn an_uplifted_colour_comes_back() {
        for rgb in [Vec3::new(0.2, 0.92, 1.1), Vec3::new(3.9, 2.45, 2.14), Vec3::new(0.14, 0.37, 1.44), Vec3::ZERO] {
            let back = Spectrum::uplifted(rgb).reflectance();
            assert!(back.abs_diff_eq(rgb, 2e-3), "{rgb} came back as {back}");
        }
    }

    #[test]
    fn fitted_gold_has_golds_published_colour() {
        let named = |name| Spectrum::from_table(&METALS.iter().find(|metal| metal.0 == name).unwrap().1);
        let (eta, k) = fit_metal(&named("metal-Au-eta"), &named("metal-Au-k"), 1.0);
        let facing = Vec3::from([0, 1, 2].map(|channel| fresnel(1.0, eta[channel], k[channel])));
        assert!(facing.abs_diff_eq(Vec3::new(1.0, 0.782, 0.344), 0.003), "{facing}");
    }
}
