//! Decompresses buffer views that meshoptimizer packed.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::schema::Meshopt;
use crate::limits::Budget;

/// No stream holds more than this many bytes for each of its own. A header's count is believed only that far.
const HIGHEST_RATIO: usize = 1024;

pub fn decode(view: &Meshopt, bytes: &[u8], budget: &Budget) -> Result<Vec<u8>, String> {
    let (count, stride) = (view.count, view.byte_stride);
    if count.saturating_mul(stride) > bytes.len() * HIGHEST_RATIO {
        return Err(format!("{} compressed bytes cannot hold {count} elements of {stride} bytes", bytes.len()));
    }
    // The result is copied once on its way out.
    budget.charge_array::<u8>(count * stride)?;
    let _loan = budget.lend((count * stride) as u64)?;
    // The library asserts on any other stride or count, so all are checked here.
    match (view.mode.as_str(), stride) {
        ("TRIANGLES", 2) if count % 3 == 0 => to_bytes(meshopt::decode_index_buffer::<u16>(bytes, count)),
        ("TRIANGLES", 4) if count % 3 == 0 => to_bytes(meshopt::decode_index_buffer::<u32>(bytes, count)),
        ("INDICES", 2) => to_bytes(meshopt::decode_index_sequence::<u16>(bytes, count)),
        ("INDICES", 4) => to_bytes(meshopt::decode_index_sequence::<u32>(bytes, count)),
        ("ATTRIBUTES", _) => {
            let mut words = attributes(bytes, count, stride)?;
            unfilter(&mut words, view.filter.as_deref().unwrap_or("NONE"), stride)?;
            Ok(cast_slice(&words).to_vec())
        }
        (mode, _) => Err(format!("the meshopt mode \"{mode}\" cannot hold {count} elements of {stride} bytes")),
    }
}

fn damaged(error: meshopt::Error) -> String {
    format!("the meshopt data is damaged: {error}")
}

fn to_bytes<T: Pod>(decoded: meshopt::Result<Vec<T>>) -> Result<Vec<u8>, String> {
    Ok(cast_slice(&decoded.map_err(damaged)?).to_vec())
}

/// The library takes the stride as a type, so each is spelled out.
fn attributes(bytes: &[u8], count: usize, stride: usize) -> Result<Vec<u32>, String> {
    macro_rules! by_words {
        ($($words:literal)*) => {
            match (stride / 4, stride % 4) {
                $(($words, 0) => meshopt::decode_vertex_buffer::<[u32; $words]>(bytes, count).map(Vec::into_flattened),)*
                _ => return Err(format!("a meshopt stride must be a multiple of 4 up to 128, not {stride}")),
            }
        };
    }
    by_words!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32).map_err(damaged)
}

fn unfilter(words: &mut [u32], filter: &str, stride: usize) -> Result<(), String> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(words)),
        _ => return Err(format!("the meshopt filter \"{filter}\" cannot have a stride of {stride}")),
    }
    Ok(())
}
