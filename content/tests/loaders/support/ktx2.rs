//! Writes KTX2 files of UASTC blocks that each have one colour.

use glam::UVec2;
use lucerna_content::Blocks;
use serde_json::json;

use super::asset::Asset;

/// `color` is given the level and the block's number in it.
pub fn ktx2(size: UVec2, level_count: u32, color: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    const SOLID_MODE: u128 = 0x17;
    const UASTC_MODEL: u32 = 166;
    let block = |level, index| (SOLID_MODE | u128::from(u32::from_le_bytes(color(level, index))) << 5).to_le_bytes();
    // The format's description: its size, version, model, block size, bytes in a block, and one sample of RGBA.
    let description =
        [44, 0, 2 | 40 << 16, UASTC_MODEL | 1 << 8 | 1 << 16, 0x303, 16, 0, 127 << 16 | 3 << 24, 0, 0, !0];
    let description_start = 80 + 24 * level_count;
    let header = [0, 1, size.x, size.y, 0, 0, 1, level_count, 0, description_start, 44, 0, 0, 0, 0, 0, 0];
    let (mut index, mut data) = (Vec::new(), Vec::new());
    for level in 0..level_count {
        let count = Blocks::grid(size, level).element_product();
        index.extend([description_start + 44 + data.len() as u32, 0, 16 * count, 0, 16 * count, 0]);
        data.extend((0..count).flat_map(|number| block(level, number)));
    }
    let words = [&header[..], &index, &description].concat();
    [b"\xabKTX 20\xbb\r\n\x1a\n", bytemuck::cast_slice(&words), &data].concat()
}

/// A triangle whose colour is the image `a.ktx2`, with a PNG to fall back on.
pub fn asset_with(image: &[u8]) -> Asset {
    let mut asset = Asset::new();
    asset.folder.write("a.ktx2", image);
    asset.material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
    let source = asset.push("images", json!({"uri": "a.ktx2"}));
    asset.set("textures/0/extensions/KHR_texture_basisu/source", json!(source));
    asset.set("extensionsRequired", json!(["KHR_texture_basisu"]));
    asset
}
