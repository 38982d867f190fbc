//! What a render writes, by the ending of its output's name.

use std::path::Path;

use crate::files::ImageFormat;
use crate::usage_error::UsageError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OutputKind {
    Image(ImageFormat),
    Video,
    /// A buffer's rows, with commas between the cells.
    Csv,
    /// The same with the columns lined up.
    Text,
}

impl OutputKind {
    pub fn of(path: &Path) -> Result<Self, UsageError> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("mp4") => Ok(Self::Video),
            Some("csv") => Ok(Self::Csv),
            Some("txt") => Ok(Self::Text),
            _ => ImageFormat::of(path).map(Self::Image).map_err(|error| {
                UsageError(format!("{error}; that of a video in .mp4; and that of a buffer's rows in .csv or .txt"))
            }),
        }
    }

    /// The format that each image is made in. For a table, that is only to look for values that are not numbers.
    pub fn image_format(self) -> ImageFormat {
        match self {
            Self::Image(format) => format,
            Self::Video => ImageFormat::Png,
            Self::Csv | Self::Text => ImageFormat::Exr,
        }
    }

    /// Whether an unfinished file has no room to say so, and is known by its hash.
    pub fn is_marked_by_hash(self) -> bool {
        self == Self::Image(ImageFormat::Pfm) || self.is_table()
    }

    pub fn is_table(self) -> bool {
        matches!(self, Self::Csv | Self::Text)
    }
}
