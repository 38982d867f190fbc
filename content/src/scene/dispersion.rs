//! How an index of refraction varies with wavelength.

use std::sync::{Arc, LazyLock};

use crate::spectrum::{Band, even_bands};

/// For each band of the spectrum, a factor on a material's index of refraction.
#[derive(Clone, Debug)]
pub struct Dispersion(Arc<[f32]>);

impl Dispersion {
    /// How many bands the spectrum is cut into.
    pub const BAND_COUNT: u32 = 255;

    /// The bands, from violet to red.
    pub fn bands() -> &'static [Band] {
        static BANDS: LazyLock<Vec<Band>> = LazyLock::new(|| even_bands(Dispersion::BAND_COUNT as usize));
        &BANDS
    }

    /// Takes the factor from a function of the wavelength in nanometres.
    pub fn from_fn(factor: impl Fn(f32) -> f32) -> Self {
        Self(Self::bands().iter().map(|band| factor(band.wavelength)).collect())
    }

    /// That of a glass with this index and Abbe number, by Cauchy's formula. The index never falls below 1.
    pub fn from_abbe(index: f32, abbe: f32) -> Self {
        // Fraunhofer's F, d and C lines, by which the two numbers are defined.
        let [blue, yellow, red] = [486.13f32, 587.56, 656.27].map(|wavelength| wavelength.powi(-2));
        let slope = (index - 1.0) / abbe / (blue - red);
        Self::from_fn(|wavelength| (index + slope * (wavelength.powi(-2) - yellow)).max(1.0) / index)
    }

    /// The factor for each of the [`bands`](Self::bands).
    pub fn factors(&self) -> &[f32] {
        &self.0
    }
}
