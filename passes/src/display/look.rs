//! The choices that decide how radiance is shown.

/// How the factor on radiance is chosen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exposure {
    /// Shows the image's middle tones as middle grey. The first frame is metered alone, and later ones adapt.
    Auto {
        /// How much brighter than that to be.
        stops: f32,
    },
    /// Multiplies radiance by a power of two.
    Fixed {
        /// That power.
        stops: f32,
    },
    /// A camera's exposure value at ISO 100, for scenes in photometric units.
    Ev100(f32),
}

impl Default for Exposure {
    fn default() -> Self {
        Self::Auto { stops: 0.0 }
    }
}

impl Exposure {
    /// The factor on radiance, apart from what metering adds.
    pub fn factor(self) -> f32 {
        /// The luminance that saturates a sensor at EV100 = 0 (ISO 12232).
        const SATURATION: f32 = 1.2;
        match self {
            Self::Auto { stops } | Self::Fixed { stops } => stops.exp2(),
            Self::Ev100(value) => (-value).exp2() / SATURATION,
        }
    }
}

/// A tone curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tonemap {
    /// Soft, and fades bright colours to white without shifting their hue.
    #[default]
    Agx,
    /// The film industry's curve, with more contrast.
    Aces,
    /// `x / (1 + x)` for each channel.
    Reinhard,
}

impl Tonemap {
    pub(super) fn shader_function(self) -> &'static str {
        match self {
            Self::Agx => "agx",
            Self::Aces => "aces",
            Self::Reinhard => "reinhard",
        }
    }
}
