//! `--show`: makes any image of the frame graph visible.

use glam::{UVec2, UVec4, Vec2, Vec4};
use lucerna_framegraph::{Bindings, Error, Format, Graph, Image, ImageDesc, Readback, Result, Scalar, suggestion};
use lucerna_passes::Output;

/// The image called `name`, or `name:level` for a mip level: its own values, and colours for them.
pub(crate) fn show(graph: &mut Graph, name: &str) -> Result<Output> {
    let source = find(graph, name)?;
    let mut range = graph.buffer::<Vec4>("shown range", 1);
    let mut display = graph.image("shown", ImageDesc::new(Format::Rgba8Unorm, source.extent()));
    let kind = bind_source(&source);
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

/// As [`show`] if there is a name, and else `output`. A wrong name fails the graph.
pub(crate) fn show_instead(graph: &mut Graph, name: Option<&str>, output: Output) -> Output {
    let Some(name) = name else { return output };
    show(graph, name).unwrap_or_else(|error| {
        graph.fail(error);
        output
    })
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

fn bind_source(source: &Image) -> Bindings {
    let format = source.format();
    Bindings::new()
        .define("IS_INTEGER", format.scalar() == Scalar::Uint)
        .define("IS_BYTES", format == Format::Rgba8Unorm)
        .define("CHANNELS", format.channels())
        .read("source", source)
}

/// One texel of an image, on its way back from the GPU.
pub(crate) struct Probe {
    pixel: UVec2,
    format: Format,
    bits: Readback,
}

impl Probe {
    /// `place` is in shares of the image's width and height.
    pub fn new(graph: &mut Graph, image: &Image, place: Vec2) -> Self {
        let pixel = (place * image.extent().as_vec2()).as_uvec2().min(image.extent() - 1);
        let (place, mut bits) = (graph.upload("probed pixel", &[pixel]), graph.buffer::<UVec4>("probed texel", 1));
        let pass = graph.compute("passes/show.hlsl").name("probe").entry("probe").bind(&bind_source(image));
        pass.read("probed_pixel", &place).write("probed_bits", &mut bits).dispatch(1);
        Self { pixel, format: image.format(), bits: graph.read_back(&bits) }
    }

    /// The pixel and its value as text, once the frame has finished.
    pub fn poll(&self) -> Option<String> {
        let channel = |bits: u32| match f32::from_bits(bits) {
            _ if self.format.scalar() == Scalar::Uint => bits.to_string(),
            value if value == 0.0 || (1e-2..1e4).contains(&value.abs()) => format!("{value:.4}"),
            value => format!("{value:.3e}"),
        };
        let channels = self.bits.poll::<u32>()?.into_iter().take(self.format.channels() as usize).map(channel);
        Some(format!("{}, {}:  {}", self.pixel.x, self.pixel.y, Vec::from_iter(channels).join("  ")))
    }
}
