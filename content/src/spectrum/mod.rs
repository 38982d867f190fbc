//! From spectra to linear RGB.

mod color_space;
mod metal;
mod sensors;
pub mod tables;

use std::sync::LazyLock;

use glam::{FloatExt, Vec2, Vec3};

pub use color_space::{ColorSpace, daylight_balance, xyz_to_rgb};
pub use metal::fit_metal;
pub use sensors::{sensor_names, sensor_response};
use tables::{FIRST_WAVELENGTH, LAST_WAVELENGTH};

/// Wavelengths in a [`Spectrum`]: one for each nanometre.
const SAMPLES: usize = (LAST_WAVELENGTH - FIRST_WAVELENGTH) as usize + 1;

/// The observer's XYZ response at each wavelength, scaled so that a constant 1 has a luminance of 1.
static OBSERVER: LazyLock<Vec<Vec3>> = LazyLock::new(|| {
    let [x, y, z] = [0, 1, 2].map(|axis| Spectrum::from_table(&tables::OBSERVER.map(|response| response[axis])).0);
    let total: f32 = y.iter().sum();
    (0..SAMPLES).map(|i| Vec3::new(x[i], y[i], z[i]) / total).collect()
});

/// What each wavelength adds to the RGB of a surface in daylight. They sum to white.
static DAYLIGHT_RESPONSE: LazyLock<Vec<Vec3>> = LazyLock::new(|| {
    let daylight = Spectrum::from_table(&tables::D65);
    let white = xyz_to_rgb(daylight.xyz());
    OBSERVER.iter().zip(daylight.0).map(|(&response, power)| xyz_to_rgb(response * power) / white).collect()
});

/// A function of visible wavelength.
#[derive(Clone, Debug)]
pub struct Spectrum(Vec<f32>);

/// A narrow range of wavelengths. All are about equally bright.
#[derive(Clone, Copy, Debug)]
pub struct Band {
    /// Its middle, in nanometres.
    pub wavelength: f32,
    /// Its colour in daylight, which may have a channel below 0. The mean over all bands is white.
    pub color: Vec3,
}

/// What a sampled spectrum is beyond its first and last samples.
#[derive(Clone, Copy, PartialEq)]
pub enum Ends {
    Held,
    Zero,
}

impl Spectrum {
    /// Samples a function of wavelength in nanometres.
    fn from_fn(value: impl Fn(f32) -> f32) -> Self {
        Self((0..SAMPLES).map(|i| value(FIRST_WAVELENGTH + i as f32)).collect())
    }

    /// Joins pairs of wavelength and value with straight lines. There must be at least one.
    pub fn from_samples(mut samples: Vec<[f32; 2]>, ends: Ends) -> Self {
        samples.sort_by(|a, b| a[0].total_cmp(&b[0]));
        Self::from_fn(|wavelength| {
            let next = samples.partition_point(|sample| sample[0] < wavelength);
            let ([low, below], [high, above]) = (samples[next.saturating_sub(1)], samples[next.min(samples.len() - 1)]);
            if low < high {
                below.lerp(above, (wavelength - low) / (high - low))
            } else if ends == Ends::Held || low == wavelength {
                below
            } else {
                0.0
            }
        })
    }

    /// Spreads values evenly over the visible range.
    pub fn from_table(values: &[f32]) -> Self {
        let step = (LAST_WAVELENGTH - FIRST_WAVELENGTH) / (values.len() - 1) as f32;
        let sample = |(i, &value)| [FIRST_WAVELENGTH + i as f32 * step, value];
        Self::from_samples(values.iter().enumerate().map(sample).collect(), Ends::Held)
    }

    /// Planck's law, scaled to 1 at its peak.
    pub fn blackbody(kelvin: f32) -> Self {
        // Both in nanometre-kelvins.
        const SECOND_RADIATION_CONSTANT: f64 = 1.438_777e7;
        const WIEN_DISPLACEMENT: f64 = 2.897_772e6;
        let planck = |product: f64| product.powi(-5) / (SECOND_RADIATION_CONSTANT / product).exp_m1();
        Self::from_fn(|wavelength| {
            (planck(f64::from(wavelength) * f64::from(kelvin)) / planck(WIEN_DISPLACEMENT)) as f32
        })
    }

    /// Its value at the whole nanometre nearest to a visible wavelength.
    pub fn at(&self, wavelength: f32) -> f32 {
        self.0[((wavelength - FIRST_WAVELENGTH).round() as usize).min(SAMPLES - 1)]
    }

    /// Its CIE XYZ coordinates, as a light.
    pub fn xyz(&self) -> Vec3 {
        self.0.iter().zip(OBSERVER.iter()).map(|(&value, &response)| value * response).sum()
    }

    /// Its RGB as a reflectance in daylight, so that a constant is grey.
    pub fn reflectance(&self) -> Vec3 {
        self.0.iter().zip(DAYLIGHT_RESPONSE.iter()).map(|(&value, &response)| value * response).sum()
    }
}

/// Cuts daylight into bands that matter about equally. A pure colour lies outside sRGB's gamut, so it has a channel
/// below 0.
pub fn even_bands(count: usize) -> Vec<Band> {
    let colors = &*DAYLIGHT_RESPONSE;
    let share = colors.iter().map(|color| color.abs().element_sum()).sum::<f32>() / count as f32;
    let (mut bands, mut so_far) = (Vec::new(), 0.0);
    for (index, color) in colors.iter().enumerate() {
        let brightness = color.abs().element_sum();
        while bands.len() < count && (bands.len() as f32 + 0.5) * share < so_far + brightness {
            let within = ((bands.len() as f32 + 0.5) * share - so_far) / brightness;
            bands.push(Band { wavelength: FIRST_WAVELENGTH + index as f32 + within - 0.5, color: color / brightness });
        }
        so_far += brightness;
    }
    let mean = bands.iter().map(|band| band.color).sum::<Vec3>() / count as f32;
    bands.into_iter().map(|band| Band { color: band.color / mean, ..band }).collect()
}

/// The XYZ coordinates of a chromaticity at a luminance of 1.
pub fn chromaticity_to_xyz(xy: Vec2) -> Vec3 {
    Vec3::new(xy.x, xy.y, 1.0 - xy.x - xy.y) / xy.y
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chromaticity(spectrum: &Spectrum) -> Vec2 {
        spectrum.xyz().truncate() / spectrum.xyz().element_sum()
    }

    #[test]
    fn standard_illuminants_have_their_published_chromaticities() {
        assert!(chromaticity(&Spectrum::from_table(&tables::D65)).abs_diff_eq(Vec2::new(0.3127, 0.3290), 2e-4));
        assert!(chromaticity(&Spectrum::blackbody(2856.0)).abs_diff_eq(Vec2::new(0.4476, 0.4074), 3e-4));
    }

    #[test]
    fn a_constant_reflectance_is_grey() {
        assert!(Spectrum::from_table(&[0.5, 0.5]).reflectance().abs_diff_eq(Vec3::splat(0.5), 1e-4));
    }
}
