//! Luminance, and sRGB's transfer function.

use glam::Vec3;

/// The luminance of a linear RGB colour.
pub fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.212_671, 0.715_160, 0.072_169))
}

/// Undoes sRGB's transfer function.
pub fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// Applies sRGB's transfer function.
pub fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}
