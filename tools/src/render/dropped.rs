//! Reports the samples that were NaN or infinite. The sums leave them out, so the image alone would not show them.

use std::path::Path;

use lucerna_passes::progressive::DroppedSamples;
use serde::{Deserialize, Serialize};

use crate::console::one_line;

/// Those of one part.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct DroppedTally {
    count: u64,
    first_pixel: [u32; 2],
}

impl DroppedTally {
    /// `None` if there were none.
    pub fn of(counted: DroppedSamples, width: u32) -> Option<Self> {
        Some(Self { count: counted.count(), first_pixel: counted.first_pixel(width)?.to_array() })
    }

    /// Those of two parts together.
    pub fn sum(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
        let first_pixel = std::cmp::min_by_key(a.first_pixel, b.first_pixel, |&[x, y]| (y, x));
        Some(Self { count: a.count.saturating_add(b.count), first_pixel })
    }

    pub fn describe(&self, file: &Path, pipeline: &str) -> String {
        let (file, pipeline, Self { count, first_pixel: [x, y] }) = (file.display(), one_line(pipeline), self);
        let samples = if *count == 1 { "sample that is" } else { "samples that are" };
        format!(
            "warning: the pipeline `{pipeline}` made {count} {samples} NaN or infinite, first at ({x}, {y}). \
             In {file} each counts as black"
        )
    }
}
