//! `--show`: makes any image of the frame graph visible.

use glam::Vec4;
use lucerna_framegraph::{Error, Format, Graph, Image, ImageDesc, Result, Scalar, suggestion};
use lucerna_passes::Output;

/// The image called `name`, or `name:level` for a mip level: its own values, and colours for them.
pub(crate) fn show(graph: &mut Graph, name: &str) -> Result<Output> {
    let source = find(graph, name)?;
    let format = source.format();
    let mut range = graph.buffer::<Vec4>("shown range", 1);
    let mut display = graph.image("shown", ImageDesc::new(Format::Rgba8Unorm, source.extent()));
    let kind = lucerna_framegraph::Bindings::new()
        .define("IS_INTEGER", format.scalar() == Scalar::Uint)
        .define("IS_BYTES", format == Format::Rgba8Unorm)
        .define("CHANNELS", format.channels())
        .read("source", &source);
    graph
        .compute("passes/show.hlsl")
        .name("show range")
        .entry("measure")
        .bind(&kind)
        .write("measured", &mut range)
        .dispatch(1);
    graph
        .compute("passes/show.hlsl")
        .bind(&kind)
        .read("range", &range)
        .write("display", &mut display)
        .dispatch(source.extent());
    Ok(Output { radiance: source, display })
}

fn find(graph: &Graph, name: &str) -> Result<Image> {
    let with_level = name.rsplit_once(':').and_then(|(name, level)| Some((name, level.parse().ok()?)));
    let (name, level) = with_level.unwrap_or((name, 0));
    let fault = |problem| Err(Error::Resource { resource: name.into(), problem });
    match graph.find_image(name) {
        Some(image) if image.desc().depth > 1 => fault("a volume cannot be shown".into()),
        Some(image) if level >= image.desc().mip_count => fault(format!("it has no mip level {level}")),
        Some(image) => Ok(image.mip(level).layer(0)),
        None => {
            let (nearest, all) =
                (suggestion(name, graph.image_names()), Vec::from_iter(graph.image_names()).join(", "));
            fault(format!("the frame has no such image{nearest}\nIts images are: {all}"))
        }
    }
}
