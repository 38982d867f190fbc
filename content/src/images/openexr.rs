//! Decodes OpenEXR images.

use std::io::Cursor;

use exr::meta::MetaData;
use exr::meta::attribute::Chromaticities;
use exr::prelude::{ReadChannels, ReadLayers};
use glam::{Mat3, UVec2, Vec3, vec2};
use rayon::prelude::*;

use super::{FLOAT_PIXEL, Stored, StoredValues, check_packing, checked_size, set_aside};
use crate::limits::Budget;
use crate::spectrum::ColorSpace;

/// The first layer's R, G and B, or else its Y or its only channel, with sRGB's primaries.
pub fn decode<'a>(bytes: &[u8], budget: &'a Budget) -> Result<Stored<'a>, String> {
    let damaged = |error| format!("cannot decode the EXR image: {error}");
    let checked = |size: exr::math::Vec2<usize>| checked_size(size.0 as u64, size.1 as u64);
    // Only one layer is read, so the memory for the largest will do.
    let mut largest = (UVec2::ZERO, 0);
    for header in MetaData::read_from_buffered(bytes, false).map_err(damaged)?.headers {
        let size = checked(header.layer_size)?;
        check_packing(size, header.channels.list.len(), bytes)?;
        largest = (largest.0.max(size), largest.1.max(header.channels.bytes_per_pixel));
    }
    let loan = set_aside(largest.0, largest.1 + FLOAT_PIXEL, budget)?;
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let file = reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(bytes)).map_err(damaged)?;
    let size = checked(file.layer_data.size)?;
    let channels = &file.layer_data.channel_data.list;
    let named = |name: &str| channels.iter().find(|channel| channel.name.eq_case_insensitive(name));
    let color = match (["R", "G", "B"].map(named), named("Y"), &channels[..]) {
        ([Some(red), Some(green), Some(blue)], ..) => [red, green, blue],
        (_, Some(grey), _) | (_, _, [grey]) => [grey; 3],
        _ => return Err("the EXR image has neither R, G and B channels nor a Y channel".into()),
    };
    let alpha = named("A");
    let count = size.x as usize * size.y as usize;
    if color.into_iter().chain(alpha).any(|channel| channel.sample_data.len() != count) {
        return Err("the EXR image has subsampled channels".into());
    }
    let to_srgb = file.attributes.chromaticities.map_or(Mat3::IDENTITY, conversion);
    let pixel = |index| {
        let color = to_srgb * Vec3::from(color.map(|channel| channel.sample_data.value_by_flat_index(index).to_f32()));
        color.extend(alpha.map_or(1.0, |alpha| alpha.sample_data.value_by_flat_index(index).to_f32())).to_array()
    };
    Ok(Stored {
        size,
        values: StoredValues::Floats((0..count).into_par_iter().map(pixel).collect()),
        is_rgba: alpha.is_some(),
        loan,
    })
}

fn conversion(Chromaticities { red, green, blue, white }: Chromaticities) -> Mat3 {
    let point = |xy: exr::math::Vec2<f32>| vec2(xy.0, xy.1);
    ColorSpace { primaries: [red, green, blue].map(point), white: point(white) }.to_srgb()
}
