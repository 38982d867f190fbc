//! Gives visible colours to any flat image.

use glam::{Vec4, vec4};
use lucerna_framegraph::{Bindings, Buffer, Format, Graph, Image, ImageDesc, Scalar};
use lucerna_passes::Output;

/// `source` with its colours. `range` holds the values for black and for white, if they are not to be measured.
pub(super) fn in_color(graph: &mut Graph, source: Image, range: Option<[f32; 2]>) -> Output {
    let kind = bind_source(&source);
    let limits = match range {
        Some([black, white]) => graph.upload("shown range", &[vec4(black, white, 0.0, 0.0)]),
        None => measure(graph, &kind),
    };
    let mut display = graph.image("shown", ImageDesc::new(Format::Rgba8Unorm, source.extent()));
    (graph.compute("passes/show.hlsl").bind(&kind))
        .define("IS_RANGE_GIVEN", range.is_some())
        .read("range", &limits)
        .write("display", &mut display)
        .dispatch(source.extent());
    Output { radiance: source, display }
}

fn measure(graph: &mut Graph, source: &Bindings) -> Buffer {
    let mut range = graph.buffer::<Vec4>("shown range", 1);
    let pass = graph.compute("passes/show.hlsl").name("show range").entry("measure");
    pass.bind(source).write("measured", &mut range).dispatch(1);
    range
}

/// What each entry point of `show.hlsl` needs.
pub(super) fn bind_source(source: &Image) -> Bindings {
    let format = source.format();
    Bindings::new()
        .define("IS_INTEGER", format.scalar() == Scalar::Uint)
        .define("IS_BYTES", format == Format::Rgba8Unorm)
        .define("CHANNELS", format.channels())
        .read("source", source)
}
