//! Decodes PNG, JPEG, TGA, HDR and WebP images.

use std::io::Cursor;

use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{BYTE_PIXEL, FLOAT_PIXEL, Stored, StoredValues, check_packing, checked_size, set_aside};
use crate::limits::Budget;

const MOST_METADATA_BYTES: u64 = 64 << 20;

pub fn decode<'a>(bytes: &[u8], format: ImageFormat, budget: &'a Budget) -> Result<Stored<'a>, String> {
    let damaged = |error| format!("cannot decode the image: {error}");
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    // This bounds what the decoder takes beside the pixels, such as a compressed colour profile.
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(MOST_METADATA_BYTES + 2 * bytes.len() as u64);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    let size = checked_size(width.into(), height.into())?;
    check_packing(size, 1, bytes)?;
    if format == ImageFormat::Jpeg && !jpeg_has_an_end(bytes) {
        return Err("cannot decode the image: the JPEG data is cut short".into());
    }
    let color = decoder.color_type();
    let converted = if color.bytes_per_pixel() == color.channel_count() { BYTE_PIXEL } else { FLOAT_PIXEL };
    // A decoder of bytes makes up to four for each pixel on its way to RGBA.
    let loan = set_aside(size, usize::from(color.bytes_per_pixel()).max(BYTE_PIXEL) + converted, budget)?;
    let decoded = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    let values = match (decoded, color) {
        (DynamicImage::ImageRgb8(rgb), _) => opaque(&rgb),
        (decoded, ColorType::L8 | ColorType::La8 | ColorType::Rgba8) => {
            StoredValues::Bytes(decoded.into_rgba8().as_chunks().0.to_vec())
        }
        (decoded, ColorType::Rgb32F) => StoredValues::Floats(decoded.into_rgba32f().as_chunks().0.to_vec()),
        (decoded, _) => StoredValues::Deep(decoded.into_rgba32f().as_chunks().0.to_vec()),
    };
    Ok(Stored { size, values, is_rgba: color.has_alpha() && color.has_color(), loan })
}

/// The decoder would fill what is missing with grey. Segments are stepped over, because a thumbnail has its own end.
fn jpeg_has_an_end(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let &[0xff, marker @ 0xc0..=0xfe, high, low, ..] = rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|pair| pair == END_OF_IMAGE)
}

pub fn decode_webp<'a>(bytes: &[u8], budget: &'a Budget) -> Result<Stored<'a>, String> {
    let damaged = |error| format!("cannot decode the WebP image: {error}");
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    let ((width, height), is_rgba) = (decoder.dimensions(), decoder.has_alpha());
    let size = checked_size(width.into(), height.into())?;
    let loan = set_aside(size, 2 * BYTE_PIXEL, budget)?;
    let mut decoded = vec![0; decoder.output_buffer_size().unwrap_or_default()];
    decoder.read_image(&mut decoded).map_err(damaged)?;
    let values = if is_rgba { StoredValues::Bytes(decoded.as_chunks().0.to_vec()) } else { opaque(&decoded) };
    Ok(Stored { size, values, is_rgba, loan })
}

fn opaque(rgb: &[u8]) -> StoredValues {
    StoredValues::Bytes(rgb.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, u8::MAX]).collect())
}
