//! Brings a frame's images and buffers back as arrays.

use anyhow::Result;
use glam::UVec2;
use lucerna_engine::view::View;
use lucerna_framegraph::{Format, Gpu, Image, Readback, Scalar};
use lucerna_passes::{Frame, Output, geometry};
use rayon::prelude::*;

use super::arrays::{ArrayColumn, ArrayValues, NumberArray};
use crate::files::PIXELS_PER_TASK;
use crate::show::{RowsReadback, Selected, select};

/// Red, green and blue.
const COLOR_CHANNELS: usize = 3;

/// What is made of an image's texels.
enum TexelMeaning {
    /// This many of their channels, as they are.
    Channels(usize),
    /// The distance along this view's axis.
    LinearDepth(Box<View>),
    /// The entity of a visibility image, or -1.
    Entity,
}

/// A resource on its way back from the GPU.
pub(super) enum ResourceReadback {
    Image(TexelReadback),
    Buffer(RowsReadback),
}

pub(super) struct TexelReadback {
    texels: Readback,
    size: UVec2,
    format: Format,
    meaning: TexelMeaning,
}

impl ResourceReadback {
    /// Reads what `name` stands for, in a frame whose pipeline has made `output`.
    pub fn new(frame: &mut Frame, output: &Output, name: &str) -> Result<Self> {
        let (image, meaning) = match name {
            "radiance" => (output.radiance.clone(), TexelMeaning::Channels(COLOR_CHANNELS)),
            "display" => (output.display.clone(), TexelMeaning::Channels(COLOR_CHANNELS)),
            "linear_depth" => (first_hits(frame, "depth"), TexelMeaning::LinearDepth(frame.view.into())),
            "entity" => (first_hits(frame, "visibility"), TexelMeaning::Entity),
            _ => match select(frame.graph, name)?.1 {
                Selected::Image(image) => (image.clone(), TexelMeaning::Channels(image.format().channels() as usize)),
                Selected::Rows(buffer, rows) => {
                    return Ok(Self::Buffer(RowsReadback::new(frame.graph, &buffer, rows.unwrap_or(0..u32::MAX))));
                }
            },
        };
        let texels = frame.graph.read_back(&image);
        Ok(Self::Image(TexelReadback { texels, size: image.extent(), format: image.format(), meaning }))
    }

    pub fn wait(self, gpu: &mut Gpu) -> Result<NumberArray> {
        match self {
            Self::Image(image) => image.wait(gpu),
            Self::Buffer(rows) => {
                let rows = rows.wait(gpu)?;
                let columns = rows.column_types().map(|(name, offset, type_code)| ArrayColumn {
                    name: name.into(),
                    offset,
                    type_code,
                });
                let (bytes, row_size) = rows.bytes();
                let values = ArrayValues::Rows(bytes.into(), columns.collect());
                Ok(NumberArray { shape: vec![rows.rows.len(), row_size], values })
            }
        }
    }
}

/// An image of the visibility stage, which is run for a pipeline that has no image of that name.
fn first_hits(frame: &mut Frame, name: &str) -> Image {
    if let Some(image) = frame.graph.find_image(name) {
        return image;
    }
    frame.scope("first hits", |frame| {
        if frame.graph.find_image(name).is_none() {
            geometry::visibility(frame);
        }
        frame.graph.find_image(name).expect("the visibility stage makes it")
    })
}

impl TexelReadback {
    /// An image of one channel has no axis for it.
    fn wait(&self, gpu: &mut Gpu) -> Result<NumberArray> {
        let mut shape = vec![self.size.y as usize, self.size.x as usize];
        let values = match &self.meaning {
            TexelMeaning::Entity => {
                let ids = self.texels.wait::<[i32; 2]>(gpu)?;
                ArrayValues::Int(ids.iter().map(|[instance_plus_one, _]| instance_plus_one - 1).collect())
            }
            TexelMeaning::LinearDepth(view) => {
                ArrayValues::Float(self.decode(gpu, 1, |depth| view.linear_depth(depth))?)
            }
            &TexelMeaning::Channels(count) => {
                shape.extend((count > 1).then_some(count));
                // A float would round the larger values of a whole word.
                let has_words = self.format.bytes_per_texel() as usize == count * size_of::<u32>();
                match self.format.scalar() {
                    Scalar::Uint if has_words => ArrayValues::Uint(self.texels.wait(gpu)?),
                    Scalar::Uint => ArrayValues::Uint(self.decode(gpu, count, |value| value as u32)?),
                    _ => ArrayValues::Float(self.decode(gpu, count, |value| value)?),
                }
            }
        };
        Ok(NumberArray { shape, values })
    }

    /// The first `channels` values of each texel.
    fn decode<T: Clone + Default + Send>(
        &self,
        gpu: &mut Gpu,
        channels: usize,
        convert: impl Fn(f32) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (bytes, format) = (self.texels.wait_bytes(gpu)?, self.format);
        let mut values = vec![T::default(); self.size.element_product() as usize * channels];
        let pixels = values.par_chunks_mut(channels).zip(bytes.par_chunks(format.bytes_per_texel() as usize));
        pixels.with_min_len(PIXELS_PER_TASK).for_each(|(pixel, texel)| {
            pixel.iter_mut().zip(format.decode(texel).to_array()).for_each(|(value, found)| *value = convert(found));
        });
        Ok(values)
    }
}
