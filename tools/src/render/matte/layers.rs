//! Alpha for the hybrid pipeline. The background is cut from the opaque layer before anything is drawn over it, and each
//! frame's coverage goes through the same lens and anti-aliasing as its radiance, so that their edges agree.

use glam::Vec2;
use lucerna_framegraph::{Bindings, Error, Format, Graph, Image};
use lucerna_passes::Frame;
use lucerna_passes::lighting::{Aliased, LayerWindow, Lens, Lit, enlarge, taa};

const SHADER: &str = "passes/matte/layers.hlsl";

/// Returns the lit opaque layer without the background, and adds an image called `alpha_name`.
pub(super) fn cut_background(frame: &mut Frame, mut radiance: Image, alpha_name: &str) -> Image {
    let images = ["depth", "guides", "emissions", "tracks"].map(|name| frame.graph.find_image(name));
    let ([Some(depth), Some(guides), Some(emissions), Some(tracks)], Some(changes)) =
        (images, frame.graph.find_buffer("changes"))
    else {
        let problem = "it needs the `depth` and the opaque layer of the stock stages".into();
        frame.graph.fail(Error::Resource { resource: alpha_name.into(), problem });
        return radiance;
    };
    let opaque = Bindings::new().read("depth", &depth).read("guides", &guides).read("emissions", &emissions);
    let transparent = transparent_layers(frame.graph);
    let window = LayerWindow::of_transparent_layers(frame);
    let jitter = frame.enabled("taa").then_some(frame.view.jitter);

    let coverage = frame.scope("matte", |frame| {
        let mut lit = Lit { radiance: cut(frame, &opaque, &transparent, window, &mut radiance), tracks };
        frame.view = frame.view.through_lens(Vec2::ZERO, Vec2::ZERO);
        let lens = Lens::open(frame, jitter.is_some());
        if let Some(lens) = &lens {
            lit.radiance = lens.close(frame, &lit);
        }
        taa(frame, Aliased { lit, jitter, samples_lens: lens.is_some_and(|lens| lens.is_sampled()), changes })
    });
    let coverage = enlarge(frame, coverage);
    let mut alpha = frame.graph.image(alpha_name, coverage.desc().format(Format::Rgba32Float));
    frame.graph.copy(&coverage, &mut alpha);
    radiance
}

/// The `guides` and `passed` images of each transparent layer.
fn transparent_layers(graph: &Graph) -> Vec<Bindings> {
    let layer = |rank: u32| {
        let find = |name: &str| graph.find_image(&format!("forward_{rank}/{name}"));
        Some(Bindings::new().read("guides", &find("guides")?).read("passed", &find("passed")?))
    };
    (0..).map_while(layer).collect()
}

/// Returns this frame's coverage, with one sample for each pixel.
fn cut(
    frame: &mut Frame,
    opaque: &Bindings,
    transparent: &[Bindings],
    window: LayerWindow,
    radiance: &mut Image,
) -> Image {
    let (size, lights) = (frame.size(), frame.light_lists());
    let mut open = frame.image("open", Format::Rgba32Float);
    let mut coverage = frame.image("coverage", Format::Rgba32Float);
    (frame.compute(SHADER).entry("start").name("start"))
        .bind(opaque)
        .bind(&lights)
        .write("open", &mut open)
        .dispatch(size);
    let view = window.onto(frame.view);
    for layer in transparent {
        frame
            .compute(SHADER)
            .entry("dim")
            .name("dim")
            .bind(&lights)
            .bind(layer)
            .uniform("view", view)
            .read_write("open", &mut open)
            .dispatch(view.size);
    }
    (frame.compute(SHADER).entry("cut").name("cut").bind(&lights))
        .read_write("open", &mut open)
        .read_write("radiance", radiance)
        .write("coverage", &mut coverage)
        .dispatch(size);
    coverage
}
