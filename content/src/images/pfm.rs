//! Decodes portable float maps.

use super::{FLOAT_PIXEL, Stored, StoredValues, checked_size, set_aside};
use crate::limits::Budget;

pub fn recognizes(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PF") || bytes.starts_with(b"Pf")
}

pub fn decode<'a>(bytes: &[u8], budget: &'a Budget) -> Result<Stored<'a>, String> {
    let mut rest = bytes;
    let mut word = || {
        rest = rest.trim_ascii_start();
        let length = rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
        String::from_utf8_lossy(rest.split_off(..length).unwrap_or_default())
    };
    let channels = if word() == "PF" { 3 } else { 1 };
    let (Ok(width), Ok(height), Ok(scale)) = (word().parse(), word().parse(), word().parse::<f32>()) else {
        return Err("the PFM header needs a width, a height and a scale".into());
    };
    let size = checked_size(width, height)?;
    let row_bytes = 4 * channels * size.x as usize;
    let needed = row_bytes * size.y as usize;
    let line_end = if rest.starts_with(b"\r\n") && rest.len() == needed + 2 { 2 } else { 1 };
    let data = rest.get(line_end..line_end + needed);
    let short =
        || format!("the header promises {needed} bytes for {width}x{height}, but the file holds {}", rest.len());
    let data = data.ok_or_else(short)?;
    let loan = set_aside(size, FLOAT_PIXEL, budget)?;
    // The scale's sign gives the byte order.
    let number = |bytes| scale.abs() * if scale < 0.0 { f32::from_le_bytes(bytes) } else { f32::from_be_bytes(bytes) };
    let pixel =
        |values: &[[u8; 4]]| [number(values[0]), number(values[1 % channels]), number(values[2 % channels]), 1.0];
    let pixels = data.chunks(row_bytes).rev().flat_map(|row| row.as_chunks().0.chunks(channels)).map(pixel).collect();
    Ok(Stored { size, values: StoredValues::Floats(pixels), is_rgba: false, loan })
}
