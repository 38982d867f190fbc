//! Some of a render's samples: a checkpoint, or a shard's share. On disk it is a plain EXR with three more attributes.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use exr::prelude::{AttributeValue, Text};
use serde::{Deserialize, Serialize};

use super::dropped::DroppedTally;
use super::identity::Lineage;
use crate::console::tell;
use crate::files::{Completion, Picture};

const VERSION: i32 = 1;
const VERSION_ATTRIBUTE: &str = "lucernaFormatVersion";
const HEADER_ATTRIBUTE: &str = "lucernaPart";

/// One of `count` equal shares of the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// This shard's share of `0..total`.
    pub fn of(self, total: u32) -> Range<u32> {
        let edge = |index: u32| (u64::from(total) * u64::from(index) / u64::from(self.count)) as u32;
        edge(self.index)..edge(self.index + 1)
    }
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        match numbers {
            Some((index, count)) if index < count => Ok(Self { index, count }),
            _ => Err("expected I/N, with I from 0 to N - 1".into()),
        }
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

/// What a part holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Header {
    #[serde(flatten)]
    pub lineage: Lineage,
    pub shard: Shard,
    /// Which frame of an animation this is, or 0.
    pub frame: u32,
    /// The indices of the samples in the picture.
    pub samples: Range<u32>,
    /// The samples for each pixel of the whole render.
    pub total_samples: u32,
    /// The hash of the image so far, if a stopped render wrote that as a PFM file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unfinished_image: Option<String>,
    /// Those of the samples that were NaN or infinite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dropped_samples: Option<DroppedTally>,
}

impl Header {
    /// Warns of the dropped samples, if there are any, once they have been written to `file`.
    pub fn report_dropped(&self, file: &Path) {
        if let Some(dropped) = &self.dropped_samples {
            tell(dropped.describe(file, self.lineage.identity.get("--mode").unwrap_or_default()));
        }
    }
}

/// The mean of a range of samples, before `--post` and the denoiser.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Part {
    pub header: Header,
    pub picture: Picture,
}

impl Part {
    pub fn read(path: &Path) -> Result<Self> {
        Self::decode(path).with_context(|| format!("cannot read {}", path.display()))
    }

    fn decode(path: &Path) -> Result<Self> {
        let (picture, attributes) = Picture::read_exr(path)?;
        let attribute = |name| attributes.get(&Text::from(name));
        let header: Header = match (attribute(VERSION_ATTRIBUTE), attribute(HEADER_ATTRIBUTE)) {
            (Some(&AttributeValue::I32(VERSION)), Some(AttributeValue::Text(text))) => {
                serde_json::from_slice(text.bytes()).context("its header is damaged")?
            }
            (Some(&AttributeValue::I32(other)), _) if other != VERSION => {
                bail!("its format version is {other}, and this program reads version {VERSION}")
            }
            _ => bail!("it is neither a checkpoint nor the output of `lucerna render --shard`"),
        };
        let Header { shard, samples, total_samples, .. } = &header;
        let is_consistent = shard.index < shard.count && samples.start <= samples.end && samples.end <= *total_samples;
        ensure!(is_consistent, "its header is damaged");
        Ok(Self { header, picture })
    }

    pub fn completion(&self) -> Completion {
        let Header { shard, samples, total_samples, .. } = &self.header;
        Completion::samples(samples.len() as u32, shard.of(*total_samples).len() as u32)
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        let header = Text::from_slice_unchecked(&serde_json::to_vec(&self.header)?);
        let attributes = [
            (VERSION_ATTRIBUTE.into(), AttributeValue::I32(VERSION)),
            (HEADER_ATTRIBUTE.into(), AttributeValue::Text(header)),
            self.completion().exr_attribute(),
        ];
        self.picture.encode_exr(attributes.into())
    }

    /// Adds the samples that follow this part's. Each picture counts by how many samples it holds.
    pub fn append(&mut self, next: &Self) -> Result<()> {
        let (own, added) = (self.header.samples.len() as f64, next.header.samples.len() as f64);
        let is_alike =
            self.picture.size == next.picture.size && self.picture.channels.keys().eq(next.picture.channels.keys());
        ensure!(is_alike, "the parts differ in size or in layers");
        if own == 0.0 {
            self.picture = next.picture.clone();
        } else if added > 0.0 {
            for (values, more) in self.picture.channels.values_mut().zip(next.picture.channels.values()) {
                for (value, &more) in values.iter_mut().zip(more) {
                    *value = ((f64::from(*value) * own + f64::from(more) * added) / (own + added)) as f32;
                }
            }
        }
        self.header.dropped_samples = DroppedTally::sum(self.header.dropped_samples, next.header.dropped_samples);
        self.header.samples.end = next.header.samples.end;
        Ok(())
    }
}

#[cfg(test)]
pub(super) mod tests {
    use glam::{Vec4, uvec2};

    use super::super::identity::Identity;
    use super::*;

    /// A whole shard of ten samples, with one value in every pixel.
    pub fn part(shard: &str, value: f32) -> Part {
        let shard: Shard = shard.parse().unwrap();
        let lineage = Lineage::new(Identity([("scene".into(), "café".into())].into()), None);
        let header = Header {
            lineage,
            shard,
            frame: 0,
            samples: shard.of(10),
            total_samples: 10,
            unfinished_image: None,
            dropped_samples: None,
        };
        Part { header, picture: Picture::new(uvec2(3, 2), &[Vec4::splat(value); 6]) }
    }

    #[test]
    fn shards_cover_everything_once() {
        for (total, count) in [(10, 3), (2, 5), (u32::MAX, 7)] {
            let ranges: Vec<_> = (0..count).map(|index| Shard { index, count }.of(total)).collect();
            assert!(ranges.windows(2).all(|pair| pair[0].end == pair[1].start));
            assert_eq!((ranges[0].start, ranges.last().unwrap().end), (0, total));
        }
    }

    #[test]
    fn a_part_survives_a_file_and_a_cut_or_foreign_file_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let read = |bytes: &[u8]| {
            std::fs::write(&file, bytes).unwrap();
            Part::read(file.path()).map_err(|error| format!("{error:#}"))
        };
        let part = part("1/3", 0.1);
        let bytes = part.encode().unwrap();
        assert_eq!(read(&bytes).unwrap(), part);
        assert!(read(&bytes[..bytes.len() - 9]).unwrap_err().contains("not a whole EXR"));
        let with_header = |header| read(&part.picture.encode_exr(header).unwrap()).unwrap_err();
        assert!(with_header([].into()).contains("neither a checkpoint"));
        assert!(with_header([(VERSION_ATTRIBUTE.into(), AttributeValue::I32(2))].into()).contains("version is 2"));
    }
}
