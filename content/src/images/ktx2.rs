//! Transcodes KTX2 images of Basis Universal, in ETC1S or UASTC, to BC7.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use glam::UVec2;

use super::{BYTE_PIXEL, Encoding, checked_size, set_aside};
use crate::limits::Budget;
use crate::{Bitmap, Blocks, Pixels};

const SIGNATURE: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";

/// Byte offsets in the header.
const VULKAN_FORMAT: usize = 12;
const WIDTH: usize = 20;
const HEIGHT: usize = 24;
const DEPTH: usize = 28;
const LAYER_COUNT: usize = 32;
const FACE_COUNT: usize = 36;
const LEVEL_COUNT: usize = 40;
const LEVEL_INDEX: usize = 80;
/// Each level has three 64-bit numbers there: its offset, its length, and its length after inflation.
const LEVEL_ENTRY_BYTES: usize = 24;
const INFLATED_LENGTH: usize = 16;

/// Whether this is a KTX2 file of Basis Universal, which has no Vulkan format. It may still be damaged.
pub fn recognizes(bytes: &[u8]) -> bool {
    bytes.starts_with(SIGNATURE) && field::<4>(bytes, VULKAN_FORMAT).is_ok_and(|format| format == [0; 4])
}

/// The image, with the file's own mip levels. One that has none is decompressed, so that they can be made.
pub fn decode(bytes: &[u8], name: String, encoding: Encoding, budget: &Budget) -> Result<Bitmap, String> {
    let (size, level_count) = check_header(bytes)?;
    let loan = set_aside(size.map(|side| side.next_multiple_of(Blocks::SIDE)), 2 * BYTE_PIXEL, budget)?;
    let damaged = || "cannot decode the KTX2 image: its Basis Universal data is damaged".to_owned();
    let transcoder = Transcoder::new(bytes).map_err(|_| damaged())?;
    if transcoder.is_video() || !transcoder.supports(TargetFormat::Bc7Rgba) {
        return Err("the KTX2 image is a video or has a high dynamic range, and glTF allows neither".into());
    }
    let mut levels = Vec::new();
    for level in 0..level_count {
        let blocks = transcoder.transcode(level, TargetFormat::Bc7Rgba, DecodeFlags::NONE).map_err(|_| damaged())?;
        levels.push(blocks.as_chunks().0.to_vec());
    }
    let pixels = Pixels::Bc7(Blocks { levels, is_srgb: encoding == Encoding::Srgb });
    let mut image = Bitmap { name, size, pixels };
    if level_count == 1 {
        image = image.uncompressed().into_owned();
    }
    loan.settle(image.pixels.byte_count() as u64);
    Ok(image)
}

/// The size and the number of levels. It checks all that the transcoder allocates by.
fn check_header(bytes: &[u8]) -> Result<(UVec2, u32), String> {
    let word = |offset| field(bytes, offset).map(u32::from_le_bytes);
    let size = checked_size(word(WIDTH)?.into(), word(HEIGHT)?.into())?;
    if word(DEPTH)? > 0 || word(LAYER_COUNT)? > 1 || word(FACE_COUNT)? != 1 {
        return Err("the KTX2 image is a volume, an array or a cube map, and a texture must be flat".into());
    }
    let level_count = word(LEVEL_COUNT)?.max(1);
    if level_count > size.max_element().ilog2() + 1 {
        return Err(format!("a KTX2 image of {}x{} cannot have {level_count} mip levels", size.x, size.y));
    }
    for level in 0..level_count {
        let entry = LEVEL_INDEX + level as usize * LEVEL_ENTRY_BYTES;
        let inflated = u64::from_le_bytes(field(bytes, entry + INFLATED_LENGTH)?);
        let block_count = Blocks::grid(size, level).as_u64vec2().element_product();
        if inflated > block_count * size_of::<u128>() as u64 {
            return Err(format!(
                "mip level {level} of the KTX2 image claims {inflated} bytes, for {block_count} blocks"
            ));
        }
    }
    Ok((size, level_count))
}

fn field<const BYTES: usize>(bytes: &[u8], offset: usize) -> Result<[u8; BYTES], String> {
    let found = bytes.get(offset..).and_then(<[u8]>::first_chunk);
    found.copied().ok_or_else(|| "cannot decode the KTX2 image: its header is cut short".into())
}
