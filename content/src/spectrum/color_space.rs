//! RGB spaces and white balance.

use glam::{Mat3, Vec2, Vec3, vec2};

use super::{Spectrum, chromaticity_to_xyz};

const D65_WHITE: Vec2 = vec2(0.3127, 0.3290);

/// From CIE XYZ to linear sRGB.
const RGB_FROM_XYZ: Mat3 = Mat3::from_cols_array(&[
    3.240_479, -0.969_256, 0.055_648, -1.537_15, 1.875_991, -0.204_043, -0.498_535, 0.041_556, 1.057_311,
]);

/// From CIE XYZ to linear sRGB.
pub fn xyz_to_rgb(xyz: Vec3) -> Vec3 {
    RGB_FROM_XYZ * xyz
}

/// An RGB space, by its chromaticities.
#[derive(Clone, Copy)]
pub struct ColorSpace {
    pub primaries: [Vec2; 3],
    pub white: Vec2,
}

impl ColorSpace {
    /// The wide-gamut space that pbrt-v4 knows by this name.
    pub fn named(name: &str) -> Option<Self> {
        let (primaries, white) = match name {
            "dci-p3" => ([vec2(0.68, 0.32), vec2(0.265, 0.69), vec2(0.15, 0.06)], D65_WHITE),
            "rec2020" => ([vec2(0.708, 0.292), vec2(0.17, 0.797), vec2(0.131, 0.046)], D65_WHITE),
            "aces2065-1" => ([vec2(0.7347, 0.2653), vec2(0.0, 1.0), vec2(0.0001, -0.077)], vec2(0.32168, 0.33767)),
            _ => return None,
        };
        Some(Self { primaries, white })
    }

    /// From this space to linear sRGB, keeping each colour's XYZ.
    pub fn to_srgb(self) -> Mat3 {
        let [red, green, blue] = self.primaries.map(|xy| xy.extend(1.0 - xy.x - xy.y));
        let directions = Mat3::from_cols(red, green, blue);
        RGB_FROM_XYZ * directions * Mat3::from_diagonal(directions.inverse() * chromaticity_to_xyz(self.white))
    }

    /// From this space to linear sRGB, keeping white white.
    pub fn adapted_to_srgb(self) -> Mat3 {
        adaptation(chromaticity_to_xyz(self.white)) * self.to_srgb()
    }
}

/// The Bradford transform, on linear sRGB, that turns the light with this XYZ white.
fn adaptation(white: Vec3) -> Mat3 {
    let cones_from_xyz =
        Mat3::from_cols_array(&[0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296]);
    let gains = (cones_from_xyz * chromaticity_to_xyz(D65_WHITE)) / (cones_from_xyz * (white / white.y));
    let cones_from_rgb = cones_from_xyz * RGB_FROM_XYZ.inverse();
    cones_from_rgb.inverse() * Mat3::from_diagonal(gains) * cones_from_rgb
}

/// The white balance, on linear sRGB, for CIE daylight of this temperature. Below 4000 K it is for a blackbody.
pub fn daylight_balance(kelvin: f32) -> Mat3 {
    // The CIE's series was defined with an older value of the second radiation constant.
    let kelvin = kelvin * 1.4388 / 1.4380;
    let cubic = match kelvin {
        ..4000.0 => return adaptation(Spectrum::blackbody(kelvin).xyz()),
        4000.0..7000.0 => [-4.607, 2.9678, 0.09911, 0.244_063],
        _ => [-2.0064, 1.9018, 0.24748, 0.23704],
    };
    let x = cubic.iter().fold(0.0, |sum, term| sum * 1000.0 / kelvin + term);
    adaptation(chromaticity_to_xyz(vec2(x, -3.0 * x * x + 2.87 * x - 0.275)))
}
