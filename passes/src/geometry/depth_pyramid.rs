//! Reduces the depth buffer to the farthest depth in ever larger tiles.

use lucerna_framegraph::{Format, Graph, Image, ImageDesc};

use super::culling::{PYRAMID_LEVELS, PYRAMID_TILE};

pub(super) fn depth_pyramid(graph: &mut Graph, depth: &Image) -> Image {
    // Every level is exactly half of the one before.
    let size = depth.extent().map(|pixels| pixels.div_ceil(PYRAMID_TILE).next_multiple_of(1 << (PYRAMID_LEVELS - 1)));
    let pyramid = graph.image("depth_pyramid", ImageDesc::new(Format::R32Float, size).mips(PYRAMID_LEVELS));
    for level in 0..PYRAMID_LEVELS {
        let (source, tile) = if level == 0 { (depth.clone(), PYRAMID_TILE) } else { (pyramid.mip(level - 1), 2) };
        graph
            .compute("passes/geometry/depth_pyramid.hlsl")
            .define("TILE", tile)
            .read("source", &source)
            .write("target", &mut pyramid.mip(level))
            .dispatch(size >> level);
    }
    pyramid
}
