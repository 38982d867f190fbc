//! Decodes image files.

mod common;
pub mod ktx2;
mod openexr;
mod pfm;

use std::path::Path;

use glam::{UVec2, Vec4};
use half::f16;
use image::ImageFormat;
use rayon::prelude::*;

use crate::limits::{self, Budget, Loan};
use crate::{Bitmap, Error, Pixels, files, srgb_to_linear};

/// How stored values relate to linear ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Linear,
    Srgb,
    /// A power, given in thousandths.
    Gamma(u32),
}

impl Encoding {
    /// What the format of this file usually holds.
    pub fn usual(path: &Path) -> Self {
        if matches!(files::extension(path).as_str(), "exr" | "pfm" | "hdr") { Self::Linear } else { Self::Srgb }
    }

    fn decode(self, value: f32) -> f32 {
        match self {
            Self::Linear => value,
            Self::Srgb => srgb_to_linear(value),
            Self::Gamma(thousandths) => value.max(0.0).powf(thousandths as f32 / 1000.0),
        }
    }
}

impl Bitmap {
    /// Reads a PNG, JPEG, WebP, TGA, EXR, PFM or HDR file. The first four are taken as sRGB. Floats keep full precision.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        let budget = Budget::default();
        let stored = Stored::read(path, &budget).map_err(|cause| Error::new(&name, cause))?;
        Ok(match stored {
            Stored { size, values: StoredValues::Floats(pixels), .. } => {
                Self { name, size, pixels: Pixels::Float(pixels) }
            }
            stored => stored.into_image(name, Encoding::Srgb),
        })
    }
}

/// RGBA values as a file stores them, row by row from the top.
pub struct Stored<'a> {
    pub size: UVec2,
    pub values: StoredValues,
    /// Whether the file has colour and alpha, as opposed to grey and alpha or no alpha.
    pub is_rgba: bool,
    /// The memory that it takes to decode and convert them.
    loan: Loan<'a>,
}

pub enum StoredValues {
    Bytes(Vec<[u8; 4]>),
    /// Values with more precision than half floats have.
    Deep(Vec<[f32; 4]>),
    Floats(Vec<[f32; 4]>),
}

impl<'a> Stored<'a> {
    pub fn read(path: &Path, budget: &'a Budget) -> Result<Self, String> {
        Self::decode(&files::read(path).map_err(|fault| fault.to_string())?, ImageFormat::from_path(path).ok(), budget)
    }

    /// Whether the bytes are in a format that [`decode`](Self::decode) knows. They may still be damaged.
    pub fn can_decode(bytes: &[u8], fallback: Option<ImageFormat>) -> bool {
        use ImageFormat::*;
        pfm::recognizes(bytes)
            || matches!(image::guess_format(bytes).ok().or(fallback), Some(Png | Jpeg | WebP | Tga | OpenExr | Hdr))
    }

    /// Tells the format by its signature, or else takes `fallback`: TGA has none.
    pub fn decode(bytes: &[u8], fallback: Option<ImageFormat>, budget: &'a Budget) -> Result<Self, String> {
        let stored = match image::guess_format(bytes).ok().or(fallback) {
            _ if pfm::recognizes(bytes) => pfm::decode(bytes, budget)?,
            Some(ImageFormat::OpenExr) => openexr::decode(bytes, budget)?,
            Some(ImageFormat::WebP) => common::decode_webp(bytes, budget)?,
            Some(format) => common::decode(bytes, format, budget)?,
            None => return Err("this is not a PNG, JPEG, WebP, TGA, EXR, PFM or HDR image".into()),
        };
        if let StoredValues::Floats(pixels) = &stored.values
            && let Some(index) = pixels.par_iter().position_first(|&pixel| !Vec4::from(pixel).is_finite())
        {
            let width = stored.size.x as usize;
            return Err(format!("pixel ({}, {}) is NaN or infinite", index % width, index / width));
        }
        Ok(stored)
    }

    /// Whether any pixel's alpha is not 1.
    pub fn has_transparency(&self) -> bool {
        match &self.values {
            StoredValues::Bytes(pixels) => pixels.iter().any(|pixel| pixel[3] != u8::MAX),
            StoredValues::Deep(pixels) | StoredValues::Floats(pixels) => pixels.iter().any(|pixel| pixel[3] != 1.0),
        }
    }

    /// Replaces each pixel's colour by a weighted sum of its stored channels.
    pub fn make_grey(&mut self, weights: Vec4) {
        match &mut self.values {
            StoredValues::Bytes(pixels) => pixels.par_iter_mut().for_each(|pixel| {
                let grey = weights.dot(pixel.map(f32::from).into()) + 0.5;
                pixel[..3].fill(grey as u8);
            }),
            StoredValues::Deep(pixels) | StoredValues::Floats(pixels) => pixels.par_iter_mut().for_each(|pixel| {
                let grey = weights.dot((*pixel).into());
                pixel[..3].fill(grey);
            }),
        }
    }

    /// The image whose colours these values encode, in the smallest format that holds them.
    pub fn into_image(self, name: String, encoding: Encoding) -> Bitmap {
        let linear = |mut pixels: Vec<[f32; 4]>| {
            if encoding != Encoding::Linear {
                pixels.par_iter_mut().flat_map_iter(|pixel| &mut pixel[..3]).for_each(|v| *v = encoding.decode(*v));
            }
            pixels
        };
        let pixels = match (self.values, encoding) {
            (StoredValues::Bytes(pixels), Encoding::Linear) => Pixels::Linear8(pixels),
            (StoredValues::Bytes(pixels), Encoding::Srgb) => Pixels::Srgb8(pixels),
            (StoredValues::Bytes(pixels), Encoding::Gamma(_)) => {
                compact(linear(pixels.iter().map(|pixel| pixel.map(|byte| f32::from(byte) / 255.0)).collect()))
            }
            // Linear 16-bit images are heights and normals, where half floats would show as steps.
            (StoredValues::Deep(pixels), Encoding::Linear) => Pixels::Float(pixels),
            (StoredValues::Deep(pixels) | StoredValues::Floats(pixels), _) => compact(linear(pixels)),
        };
        self.loan.settle(pixels.byte_count() as u64);
        Bitmap { name, size: self.size, pixels }
    }
}

/// Half floats, unless the colours are too bright or too dim for them.
fn compact(pixels: Vec<[f32; 4]>) -> Pixels {
    const DIMMEST_PEAK: f32 = 1.0 / 64.0;
    let peak =
        pixels.par_iter().map(|&pixel| Vec4::from(pixel).truncate().abs().max_element()).reduce(|| 0.0, f32::max);
    if (DIMMEST_PEAK..=f16::MAX.to_f32()).contains(&peak) {
        Pixels::Half(pixels.par_iter().map(|pixel| pixel.map(f16::from_f32)).collect())
    } else {
        Pixels::Float(pixels)
    }
}

fn checked_size(width: u64, height: u64) -> Result<UVec2, String> {
    let side = u64::from(limits::IMAGE_SIDE);
    if width == 0 || height == 0 {
        Err("the image has no pixels".into())
    } else if width.max(height) > side {
        Err(format!("the image is {width}x{height}, and the limit is {side} a side"))
    } else {
        Ok(UVec2::new(width as u32, height as u32))
    }
}

/// Bytes for a pixel of [`StoredValues::Bytes`].
const BYTE_PIXEL: usize = size_of::<[u8; 4]>();
/// Bytes for a pixel of floats, and for the half floats that it may become.
const FLOAT_PIXEL: usize = size_of::<[f32; 4]>() + size_of::<[f16; 4]>();

/// Sets aside the memory to decode an image.
fn set_aside(size: UVec2, pixel_bytes: usize, budget: &Budget) -> Result<Loan<'_>, String> {
    let bytes = size.as_u64vec2().element_product() * pixel_bytes as u64;
    budget.lend(bytes).map_err(|cause| format!("with an image of {}x{}, {cause}", size.x, size.y))
}

/// Refuses a header that promises more than its file can hold. The tightest packing is a blank one-bit PNG's.
fn check_packing(size: UVec2, planes: usize, bytes: &[u8]) -> Result<(), String> {
    const MOST_VALUES_IN_A_BYTE: u64 = 16384;
    if size.as_u64vec2().element_product() * planes as u64 > bytes.len() as u64 * MOST_VALUES_IN_A_BYTE {
        return Err(format!("{} bytes cannot hold an image of {}x{}", bytes.len(), size.x, size.y));
    }
    Ok(())
}
