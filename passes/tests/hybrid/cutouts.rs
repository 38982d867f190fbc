//! Cut-outs that are far finer than a pixel.

use std::sync::Arc;

use glam::{Vec3, uvec2, vec3};
use lucerna_content::*;
use lucerna_engine::World;

use crate::stage::*;

/// Of the fence's texels, this many in each period are red bars. The rest are green, and cut away.
const BAR: u32 = 8;
const PERIOD: u32 = 29;
const TEXELS: u32 = 64 * PERIOD;

/// An unlit fence that fills the view, with more than a period in each pixel.
fn fence(mode: AlphaMode) -> World {
    let texel = |x| if x % PERIOD < BAR { [255, 0, 0, 255] } else { [0, 255, 0, 0] };
    let pixels = Pixels::Srgb8((0..64 * TEXELS).map(texel).collect());
    let image = Arc::new(Bitmap { name: "fence".into(), size: uvec2(TEXELS, 64), pixels });
    let texture = |channel| {
        let (image, mapping) = (image.clone(), Mapping::default());
        TextureNode::Image(ImageTexture { image, channel, mapping, wrap: [Wrap::Repeat; 2], nearest: true }).into()
    };
    let mut world = World::new();
    let paint = Material::new(MaterialKind::Unlit { color: texture(Channel::Rgb) });
    let fence = panel(&mut world, Vec3::ZERO, Vec3::Z, 1.2, paint);
    world.insert_one(fence, Cutout { alpha: texture(Channel::Alpha), mode, shadow_alpha: None }).unwrap();
    look(&mut world, Vec3::Z, Vec3::ZERO);
    world
}

#[test]
fn a_far_fence_keeps_its_coverage_and_its_colour() {
    let expected = vec3(BAR as f32 / PERIOD as f32, 0.0, 0.0);
    for mode in [AlphaMode::Mask(0.1), AlphaMode::Mask(0.9), AlphaMode::Blend] {
        let mut harness = harness(fence(mode), &["lighting"]);
        for (pipeline, picture) in [("path", harness.path_trace(8)), ("hybrid", radiance(&mut harness, 8))] {
            assert!(picture.mean().abs_diff_eq(expected, 0.015), "{pipeline}, {mode:?}: {}", picture.mean());
        }
    }
}
