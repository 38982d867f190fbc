//! Rendered images in memory, and as EXR, PFM and PNG files.

use std::collections::{BTreeMap, HashMap};
use std::io::Cursor;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use exr::prelude::{
    AnyChannel, AnyChannels, AttributeValue, Encoding, FlatSamples, Image, Layer, LayerAttributes, Text, WritableImage,
    read_first_flat_layer_from_file,
};
use glam::{UVec2, Vec4};
use png::ColorType;
use rayon::prelude::*;

use super::completion::Completion;

const COLOR: [&str; 3] = ["R", "G", "B"];
const ALPHA: &str = "A";
/// The fewest pixels that are worth a task of their own.
pub(crate) const PIXELS_PER_TASK: usize = 8192;

/// The kinds of image file that Lucerna writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    /// Linear 32-bit floats, with any number of layers.
    Exr,
    /// Linear 32-bit floats.
    Pfm,
    /// The image as a screen shows it.
    Png,
}

impl ImageFormat {
    /// The format that a file's name asks for.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("exr") => Ok(Self::Exr),
            Some("pfm") => Ok(Self::Pfm),
            Some("png") => Ok(Self::Png),
            _ => bail!("{}: the name of an image must end in .exr, .pfm or .png", path.display()),
        }
    }
}

/// An image of 32-bit floats: the channels `R`, `G` and `B`, and any others.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// Its width and height.
    pub size: UVec2,
    /// Each channel's values by its name in an EXR file, row by row from the top.
    pub channels: BTreeMap<String, Vec<f32>>,
}

impl Picture {
    /// A picture of the pixels' red, green and blue.
    pub fn new(size: UVec2, pixels: &[Vec4]) -> Self {
        let mut picture = Self { size, channels: BTreeMap::new() };
        picture.add_channels(&COLOR, pixels);
        picture
    }

    /// Adds the pixels' first components, one for each name.
    pub fn add_channels(&mut self, names: &[&str], pixels: &[Vec4]) {
        for (component, &name) in names.iter().enumerate() {
            let values = pixels.par_iter().with_min_len(PIXELS_PER_TASK).map(|pixel| pixel[component]);
            self.channels.insert(name.into(), values.collect());
        }
    }

    /// The named channels as the first components of pixels, whose others are 1.
    pub fn pixels_of(&self, names: &[&str]) -> Option<Vec<Vec4>> {
        let mut pixels = vec![Vec4::ONE; self.size.element_product() as usize];
        for (component, &name) in names.iter().enumerate() {
            let pairs = pixels.par_iter_mut().zip(self.channels.get(name)?).with_min_len(PIXELS_PER_TASK);
            pairs.for_each(|(pixel, &value)| pixel[component] = value);
        }
        Some(pixels)
    }

    /// Red, green and blue, with an alpha of 1.
    pub fn color(&self) -> Vec<Vec4> {
        self.pixels_of(&COLOR).expect("a picture has colour channels")
    }

    /// The channel `A`: how much of each pixel is covered.
    pub fn alpha(&self) -> Option<&[f32]> {
        self.channels.get(ALPHA).map(Vec::as_slice)
    }

    /// Adds that channel. By custom, an EXR's colours are multiplied by it, and a PNG's are not. A PFM leaves it out.
    pub fn set_alpha(&mut self, alpha: Vec<f32>) {
        self.channels.insert(ALPHA.into(), alpha);
    }

    /// The bytes of a file. For PNG, the values must be as a screen takes them already: tonemapped and encoded.
    pub fn encode(&self, format: ImageFormat) -> Result<Vec<u8>> {
        self.encode_with(format, None)
    }

    /// The same, for a file that states its completion if the format has room for that.
    pub(crate) fn encode_with(&self, format: ImageFormat, completion: Option<&Completion>) -> Result<Vec<u8>> {
        match format {
            ImageFormat::Exr => self.encode_exr(completion.map(Completion::exr_attribute).into_iter().collect()),
            ImageFormat::Pfm => Ok(self.encode_pfm()),
            ImageFormat::Png => match self.pixels_of(&[&COLOR[..], &[ALPHA]].concat()) {
                Some(pixels) => {
                    let bytes = Vec::from_iter(pixels.iter().flat_map(Vec4::to_array).map(to_byte));
                    png_with(self.size, ColorType::Rgba, &bytes, completion)
                }
                None => png_with(self.size, ColorType::Rgb, &self.to_bytes(), completion),
            },
        }
    }

    /// Red, green and blue, from 0..1 to 0..255.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.color().iter().flat_map(|pixel| pixel.truncate().to_array()).map(to_byte).collect()
    }

    pub(crate) fn encode_exr(&self, header: HashMap<Text, AttributeValue>) -> Result<Vec<u8>> {
        let channel = |(name, values): (&String, &Vec<f32>)| AnyChannel::new(&**name, FlatSamples::F32(values.clone()));
        let layer = Layer::new(
            (self.size.x as usize, self.size.y as usize),
            LayerAttributes { other: header, ..LayerAttributes::default() },
            Encoding::SMALL_LOSSLESS,
            AnyChannels::sort(self.channels.iter().map(channel).collect()),
        );
        let mut bytes = Vec::new();
        Image::from_layer(layer).write().to_buffered(Cursor::new(&mut bytes))?;
        Ok(bytes)
    }

    /// The first layer of an EXR file, and the attributes of its header that the standard does not define.
    pub(crate) fn read_exr(path: &Path) -> Result<(Self, HashMap<Text, AttributeValue>)> {
        // Opened first, so that a missing file is not called a damaged one.
        std::fs::File::open(path)?;
        let image = read_first_flat_layer_from_file(path).map_err(|error| anyhow!("not a whole EXR file: {error}"))?;
        let layer = image.layer_data;
        let channels = layer.channel_data.list.iter();
        let picture = Self {
            size: UVec2::new(layer.size.0 as u32, layer.size.1 as u32),
            channels: channels.map(|c| (c.name.to_string(), c.sample_data.values_as_f32().collect())).collect(),
        };
        ensure!(COLOR.iter().all(|&name| picture.channels.contains_key(name)), "it lacks one of R, G and B");
        Ok((picture, layer.attributes.other))
    }

    /// Rows run from the bottom, and a negative scale means little-endian.
    fn encode_pfm(&self) -> Vec<u8> {
        let mut bytes = format!("PF\n{} {}\n-1.0\n", self.size.x, self.size.y).into_bytes();
        for pixel in self.color().rchunks(self.size.x as usize).flatten() {
            bytes.extend(pixel.truncate().to_array().map(f32::to_le_bytes).as_flattened());
        }
        bytes
    }
}

fn to_byte(value: f32) -> u8 {
    (value * 255.0).round() as u8
}

/// The bytes of a PNG file, from three bytes a pixel.
pub fn encode_png(size: UVec2, rgb: &[u8]) -> Result<Vec<u8>> {
    png_with(size, ColorType::Rgb, rgb, None)
}

fn png_with(size: UVec2, color_type: ColorType, pixels: &[u8], completion: Option<&Completion>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.x, size.y);
    encoder.set_color(color_type);
    encoder.set_compression(png::Compression::Fast);
    if let Some(completion) = completion {
        encoder.add_text_chunk(Completion::KEY.into(), completion.to_string())?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(bytes)
}
