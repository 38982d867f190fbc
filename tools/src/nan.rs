//! Reports the values of an output that are not numbers.

use std::path::Path;

use glam::UVec2;
use rayon::prelude::*;

use crate::console::tell;
use crate::files::{PIXELS_PER_TASK, Picture};

/// The pixels of a picture that are NaN or infinite.
pub(crate) struct BadPixels {
    count: usize,
    first: UVec2,
}

impl BadPixels {
    /// Depth is infinite where nothing is hit, so there only NaN counts.
    pub fn of(picture: &Picture) -> Option<Self> {
        let mut bad = Vec::new();
        for (name, values) in &picture.channels {
            let is_depth = name.starts_with("depth.");
            let is_bad = |value: f32| !value.is_finite() && (value.is_nan() || !is_depth);
            let pixels = values.par_iter().with_min_len(PIXELS_PER_TASK).enumerate();
            bad.par_extend(pixels.filter(|&(_, &value)| is_bad(value)).map(|(index, _)| index as u32));
        }
        bad.sort_unstable();
        bad.dedup();
        let (&first, width) = (bad.first()?, picture.size.x);
        Some(Self { count: bad.len(), first: UVec2::new(first % width, first / width) })
    }

    /// `source` is what made them, such as "the denoiser".
    pub fn describe(&self, file: &Path, source: &str) -> String {
        let (file, Self { count, first: UVec2 { x, y } }) = (file.display(), self);
        let pixels = if *count == 1 { "pixel" } else { "pixels" };
        format!("warning: {file} has NaN or infinity in {count} {pixels}, first at ({x}, {y}), from {source}")
    }

    /// Prints the same, if the picture has any.
    pub fn report(picture: &Picture, file: &Path, source: &str) {
        if let Some(bad) = Self::of(picture) {
            tell(bad.describe(file, source));
        }
    }
}

/// The answer of [`Gpu::find_source_of_nan`](lucerna_framegraph::Gpu::find_source_of_nan), as a source.
pub(crate) fn name_pass(found: lucerna_framegraph::Result<Option<String>>) -> String {
    match found {
        Ok(Some(pass)) => format!("the pass `{pass}`"),
        Ok(None) => "a pass that did not make them again in the next frame".into(),
        Err(error) => format!("a pass that could not be found ({error})"),
    }
}
