//! Arrays of numbers, as NumPy lays them out.

use rayon::prelude::*;

use crate::files::{PIXELS_PER_TASK, Picture};

/// Numbers with a shape. The last axis varies fastest, and an image's rows run from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct NumberArray {
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// As many as the product of those.
    pub values: ArrayValues,
}

/// The elements of a [`NumberArray`].
#[derive(Clone, Debug, PartialEq)]
pub enum ArrayValues {
    /// HLSL's `float`.
    Float(Vec<f32>),
    /// HLSL's `int`.
    Int(Vec<i32>),
    /// HLSL's `uint`.
    Uint(Vec<u32>),
    /// The bytes of a buffer's rows, and the numbers that each row holds.
    Rows(Vec<u8>, Vec<ArrayColumn>),
}

/// One number of each row of a buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct ArrayColumn {
    /// Such as `position.x`.
    pub name: String,
    /// Its first byte in the row.
    pub offset: usize,
    /// Its kind and its size in bytes, as in NumPy's `f4`.
    pub type_code: String,
}

impl NumberArray {
    /// Rows of pixels, with these of a picture's channels.
    pub(super) fn of_picture(picture: &Picture, names: &[&str]) -> Self {
        let channels = Vec::from_iter(names.iter().map(|&name| &picture.channels[name]));
        let mut values = vec![0.0; picture.size.element_product() as usize * channels.len()];
        values.par_chunks_mut(channels.len()).enumerate().with_min_len(PIXELS_PER_TASK).for_each(|(index, pixel)| {
            pixel.iter_mut().zip(&channels).for_each(|(value, channel)| *value = channel[index]);
        });
        let shape = vec![picture.size.y as usize, picture.size.x as usize, channels.len()];
        Self { shape, values: ArrayValues::Float(values) }
    }
}
