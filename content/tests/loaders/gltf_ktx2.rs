//! Images of Basis Universal stay compressed.

use glam::uvec2;
use lucerna_content::{Pixels, srgb_to_linear};

use crate::support::ktx2::{asset_with, ktx2};
use crate::support::*;

#[test]
fn an_image_keeps_its_blocks_and_its_own_mip_levels() {
    let scene = asset_with(&ktx2(uvec2(10, 6), 4, |level, block| [40 * block as u8, 60 * level as u8, 255, 51])).load();
    assert_eq!(scene.unsupported, []);
    let image = &lookup(&standard_of(object(&scene)).base_color).image;
    let Pixels::Bc7(blocks) = &image.pixels else { panic!("it was decompressed") };
    assert_eq!((image.size, image.pixels.byte_count()), (uvec2(10, 6), 16 * (6 + 2 + 1 + 1)));
    assert_near(image.texel(9, 5).truncate(), [srgb_to_linear(200.0 / 255.0), 0.0, 1.0]);
    assert_eq!(image.texel(9, 5).w, 0.2);
    assert_eq!(image.uncompressed().texels(), image.texels());
    assert_eq!(blocks.decompress(image.size, 3).as_bytes(), [0, 180, 255, 51]);
}

#[test]
fn an_image_without_mip_levels_is_decompressed_so_that_it_gets_them() {
    let scene = asset_with(&ktx2(uvec2(4, 4), 1, |_, _| [1, 2, 3, 4])).load();
    assert_eq!(lookup(&standard_of(object(&scene)).base_color).image.pixels.as_bytes(), [1, 2, 3, 4].repeat(16));
}

#[test]
fn a_faulty_header_is_refused_and_another_format_is_listed() {
    let with_word = |offset: usize, word: u32| {
        let mut bytes = ktx2(uvec2(8, 8), 2, |_, _| [0; 4]);
        bytes[offset..][..4].copy_from_slice(&word.to_le_bytes());
        asset_with(&bytes).try_load()
    };
    for (offset, word, cause) in [
        (20, 1 << 20, "the limit is 65536 a side"),
        (36, 6, "a cube map"),
        (40, 5, "cannot have 5 mip levels"),
        (96, 1 << 30, "claims 1073741824 bytes, for 4 blocks"),
        (80, 1 << 30, "is damaged"),
    ] {
        assert_refused(with_word(offset, word), "", cause);
    }
    assert_listed(&with_word(12, 37).unwrap(), "materials[0]", "a.ktx2");
}
