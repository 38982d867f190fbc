//! Finds the part of the frame that a [`ShowChoice`] names.

use std::ops::Range;

use glam::uvec2;
use lucerna_framegraph::{Buffer, Format, Graph, Image, ImageDesc, Result, Scalar, suggestion};

use super::choice::ShowChoice;
use super::columns::row_count;

/// What has been found.
pub(crate) enum Selected {
    /// A flat image of the chosen level, slice and channel.
    Image(Image),
    /// A buffer, and the rows of it that were asked for, if any were.
    Rows(Buffer, Option<Range<u32>>),
}

impl Selected {
    pub(super) fn find(graph: &mut Graph, choice: &ShowChoice) -> Result<Self> {
        if let Some(image) = graph.find_image(&choice.name) {
            check_image(image.desc(), choice).map_err(|problem| choice.fault(problem))?;
            return Ok(Self::Image(flatten(graph, &image, choice)));
        }
        let buffers = Vec::from_iter(graph.buffer_names());
        if let Some(buffer) = graph.find_buffer(&choice.name).filter(|_| buffers.contains(&&*choice.name)) {
            check_buffer(&buffer, choice).map_err(|problem| choice.fault(problem))?;
            return Ok(Self::Rows(buffer, choice.rows.clone()));
        }
        let images = Vec::from_iter(graph.image_names());
        let nearest = suggestion(&choice.name, images.iter().chain(&buffers).copied());
        let (images, buffers) = (images.join(", "), buffers.join(", "));
        Err(choice.fault(format!(
            "the frame has no such image or buffer{nearest}\nIts images are: {images}\nIts buffers are: {buffers}"
        )))
    }
}

/// How many slices or layers a mip level has.
pub(super) fn slice_count(desc: ImageDesc, level: u32) -> u32 {
    desc.mip_size(level).z.max(desc.layer_count)
}

fn check_image(desc: ImageDesc, choice: &ShowChoice) -> Result<(), String> {
    let (slices, channels) =
        (slice_count(desc, choice.level), &ShowChoice::CHANNELS[..desc.format.channels() as usize]);
    if choice.level >= desc.mip_count {
        Err(format!("it has no mip level {}: its last is {}", choice.level, desc.mip_count - 1))
    } else if choice.slice >= slices {
        Err(format!("it has no slice {}: its last is {}", choice.slice, slices - 1))
    } else if let Some(channel) = choice.channel.filter(|&channel| channel >= channels.len()) {
        Err(format!("it has no channel {}, only {}", ShowChoice::CHANNELS[channel], channels.join(", ")))
    } else if choice.rows.is_some() {
        Err("it is an image, and `rows` is for buffers".into())
    } else {
        Ok(())
    }
}

fn check_buffer(buffer: &Buffer, choice: &ShowChoice) -> Result<(), String> {
    if *choice != (ShowChoice { rows: choice.rows.clone(), ..ShowChoice::new(&choice.name) }) {
        Err("it is a buffer, which takes `rows` and no level, slice, channel or range".into())
    } else if let Some(rows) = choice.rows.as_ref().filter(|rows| rows.start >= row_count(buffer)) {
        Err(format!("it has no row {}, only {} rows", rows.start, row_count(buffer)))
    } else {
        Ok(())
    }
}

/// A view of `image` if one will do, and else a copy of the slice or the channel.
fn flatten(graph: &mut Graph, image: &Image, choice: &ShowChoice) -> Image {
    let (format, is_volume) = (image.format(), image.desc().depth > 1);
    let source = if is_volume { image.mip(choice.level) } else { image.mip(choice.level).layer(choice.slice) };
    if !is_volume && choice.channel.is_none() {
        return source;
    }
    let channels = if choice.channel.is_some() { 1 } else { format.channels() };
    let flat_format = match (format.scalar(), channels) {
        (Scalar::Uint, 1) => Format::R32Uint,
        (Scalar::Uint, 2) => Format::Rg32Uint,
        (Scalar::Uint, _) => Format::Rgba32Uint,
        (_, 1) => Format::R32Float,
        (_, 2) => Format::Rg32Float,
        _ if format == Format::Rgba8Unorm => format,
        _ => Format::Rgba32Float,
    };
    let place = graph.upload("shown slice and channel", &[uvec2(choice.slice, choice.channel.unwrap_or(0) as u32)]);
    let mut flat = graph.image("shown part", ImageDesc::new(flat_format, source.extent()));
    (graph.compute("passes/show/flatten.hlsl").name("show part"))
        .define("IS_VOLUME", is_volume)
        .define("TEXEL", format.scalar().hlsl(4))
        .read("source", &source)
        .read("slice_and_channel", &place)
        .write("flat", &mut flat)
        .dispatch(source.extent());
    flat
}
