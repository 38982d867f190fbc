//! How far one image is from another: `lucerna compare`, and its two measures for use in tests.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use glam::{UVec2, Vec4};
use lucerna_content::{Bitmap, linear_to_srgb};
use nv_flip::FlipImageRgb8;

use crate::console::print;
use crate::files::{ImageFormat, Picture, Roster, encode_png};

/// Keeps nearly black pixels from deciding the relative error, as in Rousselle et al. 2011.
const DARK_LEVEL: f64 = 0.01;

/// The mean, over pixels and their red, green and blue, of `(test - reference)² / (reference² + 0.01)`.
pub fn relative_mse(test: &[Vec4], reference: &[Vec4]) -> f64 {
    assert_eq!(test.len(), reference.len(), "the images differ in size");
    let error = |(test, reference): (&Vec4, &Vec4)| {
        let (test, reference) = (test.truncate().as_dvec3(), reference.truncate().as_dvec3());
        ((test - reference).powf(2.0) / (reference * reference + DARK_LEVEL)).element_sum() / 3.0
    };
    test.iter().zip(reference).map(error).sum::<f64>() / test.len() as f64
}

/// The difference that a viewer sees when flipping between two images (Andersson et al. 2020), at 67 pixels a degree.
pub struct Flip(nv_flip::FlipImageFloat);

impl Flip {
    /// Compares two images as a screen takes them: three sRGB-encoded bytes a pixel.
    pub fn new(size: UVec2, test: &[u8], reference: &[u8]) -> Self {
        let image = |bytes| FlipImageRgb8::with_data(size.x, size.y, bytes);
        Self(nv_flip::flip(image(reference), image(test), nv_flip::DEFAULT_PIXELS_PER_DEGREE))
    }

    /// The mean over the pixels, from 0 for no difference to 1.
    pub fn mean(&self) -> f64 {
        let errors = self.0.to_vec();
        errors.iter().map(|&error| f64::from(error)).sum::<f64>() / errors.len() as f64
    }

    /// Each pixel's error as three bytes, from black through purple to yellow.
    pub fn heat_map(&self) -> Vec<u8> {
        self.0.apply_color_lut(&nv_flip::magma_lut()).to_vec()
    }
}

#[derive(clap::Args)]
pub(crate) struct CompareArguments {
    /// The image to judge
    #[arg(value_name = "A")]
    test: PathBuf,
    /// The reference
    #[arg(value_name = "B")]
    reference: PathBuf,
    /// Write a difference image. .png: FLIP's heat map; .exr, .pfm: A minus B
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: CompareArguments) -> Result<()> {
    let mut roster = Roster::default();
    roster.add_inputs([&arguments.test, &arguments.reference])?;
    let output = arguments.output.as_ref().map(|path| anyhow::Ok((ImageFormat::of(path)?, roster.add_output(path)?)));
    let output = output.transpose()?;
    let ((size, test), (reference_size, reference)) = (read(&arguments.test)?, read(&arguments.reference)?);
    let (test_name, reference_name) = (arguments.test.display(), arguments.reference.display());
    let (UVec2 { x, y }, UVec2 { x: width, y: height }) = (size, reference_size);
    ensure!(size == reference_size, "{test_name} is {x}x{y}, and {reference_name} is {width}x{height}");

    let flip = Flip::new(size, &as_shown(size, &test), &as_shown(size, &reference));
    if let Some((format, output)) = output {
        let difference: Vec<_> = test.iter().zip(&reference).map(|(test, reference)| test - reference).collect();
        let bytes = match format {
            ImageFormat::Png => encode_png(size, &flip.heat_map())?,
            format => Picture::new(size, &difference).encode(format)?,
        };
        output.write(bytes)?;
    }
    let (relative_mse, flip) = (relative_mse(&test, &reference), flip.mean());
    if arguments.json {
        print(serde_json::json!({ "relative_mse": relative_mse, "flip": flip }))
    } else {
        print(format_args!("relative MSE  {relative_mse:.4e}\nFLIP          {flip:.4}"))
    }
}

/// An image's size and linear values.
fn read(path: &Path) -> Result<(UVec2, Vec<Vec4>)> {
    let image = Bitmap::load(path)?;
    Ok((image.size, image.texels()))
}

/// Linear values clipped to a screen's range. For an 8-bit file these are its own bytes again.
fn as_shown(size: UVec2, pixels: &[Vec4]) -> Vec<u8> {
    Picture::new(size, &pixels.iter().map(|pixel| pixel.map(linear_to_srgb)).collect::<Vec<_>>()).to_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_mse_is_relative_to_the_reference() {
        let (bright, dark) = ([Vec4::splat(0.5), Vec4::ONE], [Vec4::splat(0.3), Vec4::ONE]);
        assert!((relative_mse(&bright, &dark) - 0.04 / 0.10 / 2.0).abs() < 1e-6);
        assert!((relative_mse(&dark, &bright) - 0.04 / 0.26 / 2.0).abs() < 1e-6);
    }

    #[test]
    fn flip_runs_from_zero_to_nearly_one() {
        let flip = |test, reference| Flip::new(UVec2::splat(8), &[test; 192], &[reference; 192]).mean();
        assert_eq!(flip(90, 90), 0.0);
        assert!((0.01..0.3).contains(&flip(100, 90)));
        assert!(flip(255, 0) > 0.9);
    }
}
