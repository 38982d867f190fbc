//! How much work a rendered image holds. EXR and PNG files and unfinished videos state it, so that a better image is known as such.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use exr::prelude::{AttributeValue, MetaData, Text};

use super::output::OutputFile;

/// The bytes of the box that states it in a video, and of the size and the type that a box starts with.
const MP4_BOX_SIZE: usize = 64;
const MP4_BOX_HEADER: usize = 8;

/// Samples for each pixel, or frames of a real-time pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Completion {
    pub done: u32,
    /// How many the finished image has.
    pub due: u32,
    pub unit: String,
}

impl Completion {
    /// The name of the EXR attribute and of the PNG text that hold it.
    pub const KEY: &str = "lucernaCompletion";

    pub fn samples(done: u32, due: u32) -> Self {
        Self { done, due, unit: "samples".into() }
    }

    pub fn frames(done: u32, due: u32) -> Self {
        Self { done, due, unit: "frames".into() }
    }

    pub fn is_finished(&self) -> bool {
        self.done >= self.due
    }

    /// What the image that is now in a file's place states, if anything.
    pub fn read_from(file: &OutputFile) -> Option<Self> {
        let path = file.has_contents().then_some(file.path())?;
        let text = text_of_exr(path).or_else(|| text_of_png(path)).or_else(|| text_of_mp4(path))?;
        let [done, "of", due, unit] = text.split(' ').collect::<Vec<_>>()[..] else { return None };
        Some(Self { done: done.parse().ok()?, due: due.parse().ok()?, unit: unit.into() })
    }

    /// A `free` box to put at the end of an MP4 file, which players skip.
    pub fn mp4_box(&self) -> Vec<u8> {
        let text = format!("{:width$}", format!("{} {self}", Self::KEY), width = MP4_BOX_SIZE - MP4_BOX_HEADER);
        [&(MP4_BOX_SIZE as u32).to_be_bytes(), b"free", text.as_bytes()].concat()
    }

    pub fn exr_attribute(&self) -> (Text, AttributeValue) {
        (Self::KEY.into(), AttributeValue::Text(self.to_string().as_str().into()))
    }
}

impl std::fmt::Display for Completion {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} of {} {}", self.done, self.due, self.unit)
    }
}

fn text_of_exr(path: &Path) -> Option<String> {
    let meta = MetaData::read_from_file(path, false).ok()?;
    Some(meta.headers.first()?.own_attributes.other.get(&Text::from(Completion::KEY))?.to_text().ok()?.to_string())
}

fn text_of_mp4(path: &Path) -> Option<String> {
    let (mut file, mut last_box) = (File::open(path).ok()?, [0; MP4_BOX_SIZE]);
    file.seek(SeekFrom::End(-(MP4_BOX_SIZE as i64))).ok()?;
    file.read_exact(&mut last_box).ok()?;
    Some(str::from_utf8(&last_box[MP4_BOX_HEADER..]).ok()?.strip_prefix(Completion::KEY)?.trim().into())
}

fn text_of_png(path: &Path) -> Option<String> {
    let reader = png::Decoder::new(BufReader::new(File::open(path).ok()?)).read_info().ok()?;
    let chunk = reader.info().uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == Completion::KEY)?;
    Some(chunk.text.clone())
}
