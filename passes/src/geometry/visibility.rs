//! Finds which triangle each pixel shows.

use lucerna_engine::layout::{INSTANCE_BLEND, INSTANCE_CULL_BACK, INSTANCE_CUTOUT, INSTANCE_TRANSMISSIVE};
use lucerna_framegraph::{Bindings, Cull, Format, Image, Load};

use super::culling::{self, CLASS_ONE_SIDED, CLASS_TESTED, CLASS_TRANSPARENT, CLASS_TWO_SIDED, Draws};
use super::depth_pyramid::depth_pyramid;
use crate::Frame;
use crate::visibility_costs::VisibilityMethod;

/// A far plane beyond this depth is no far plane.
const FARTHEST_PLANE: f32 = 1e18;

/// One surface for each pixel. `hlsl/lib/visible.hlsl` turns it into a point to shade.
#[derive(Clone, Debug)]
pub struct VisibilityLayer {
    /// 1 nearest, 0 where there is no surface.
    pub depth: Image,
    /// The instance plus one, or 0, and the primitive.
    pub ids: Image,
}

/// What the visibility stage finds.
#[derive(Clone, Debug)]
pub struct Visibility {
    /// The nearest opaque surfaces.
    pub opaque: VisibilityLayer,
    pub(super) transparent: TransparentSource,
    pub(super) traced_depth: Option<TracedDepth>,
}

/// Depths that rays have found. Filling a depth image from them takes time, so shaders read them from a plain one, and
/// the graph drops the copy unless a pass asks for the depth image itself.
#[derive(Clone, Debug)]
pub(super) struct TracedDepth {
    pub plain: Image,
    /// The depth image, while it holds the same.
    pub copy: Image,
}

/// Where transparent layers come from.
#[derive(Clone, Debug)]
pub(super) enum TransparentSource {
    /// The rasteriser draws the instances that are listed here.
    Draws(Draws),
    /// Rays find them, and may have found the nearest already.
    Rays(Option<VisibilityLayer>),
}

impl Visibility {
    /// For opaque surfaces that were found in some other way. Rays then find the transparent ones.
    pub fn new(opaque: VisibilityLayer) -> Self {
        Self { opaque, transparent: TransparentSource::Rays(None), traced_depth: None }
    }
}

/// The visibility stage: rasterises or traces the opaque instances, whichever has cost less.
pub fn visibility(frame: &mut Frame) -> Visibility {
    let method = choose_method(frame);
    frame.in_stage(method.stage(), if method == VisibilityMethod::Raster { rasterise } else { trace })
}

fn choose_method(frame: &mut Frame) -> VisibilityMethod {
    let may_draw = frame.enabled("raster-visibility");
    let may_trace = frame.enabled("traced-visibility");
    if frame.view.is_spherical() || (may_trace && !may_draw) {
        return VisibilityMethod::Rays;
    }
    if !may_trace {
        return VisibilityMethod::Raster;
    }
    let (scene, pixels) = (frame.snapshot(), frame.size().element_product());
    let Frame { graph, on_demand, .. } = frame;
    on_demand.visibility_costs.choose(&scene, pixels, on_demand.lit_by_rays, |stage| graph.stage_ms(stage))
}

fn rasterise(frame: &mut Frame) -> Visibility {
    let mut layer = VisibilityLayer::opaque(frame);
    let limits = Bindings::new().define("TRANSPARENT", false);
    let (candidates, [mut early, mut late]) = culling::candidates(frame);
    if frame.enabled("occlusion-culling") {
        let mut seen = candidates.select_early(frame, &mut early);
        layer.draw_opaque(frame, "early_", &early, &limits, Load::ZERO);
        let pyramid = depth_pyramid(frame.graph, &layer.depth);
        candidates.select_late(frame, &mut late, &mut seen, &pyramid);
        layer.draw_opaque(frame, "late_", &late, &limits, Load::Keep);
    } else {
        candidates.select_all(frame, &mut late);
        layer.draw_opaque(frame, "", &late, &limits, Load::ZERO);
    }
    Visibility { opaque: layer, transparent: TransparentSource::Draws(late), traced_depth: None }
}

fn trace(frame: &mut Frame) -> Visibility {
    // They have nothing to do here, but are not unknown.
    for switch in ["frustum-culling", "occlusion-culling"] {
        frame.enabled(switch);
    }
    let mut opaque = VisibilityLayer::opaque(frame);
    let mut nearest = has_transparency(frame).then(|| VisibilityLayer::transparent(frame));
    let mut plain = frame.image("traced_depth", Format::R32Float);
    trace_layers(frame, Some((&mut opaque, &mut plain)), nearest.as_mut(), &Bindings::new());
    let traced_depth = Some(TracedDepth { plain, copy: opaque.depth.clone() });
    Visibility { opaque, transparent: TransparentSource::Rays(nearest), traced_depth }
}

/// Fills those of the two layers that are given, with one ray for each pixel. The opaque one comes with a plain image
/// for its depths.
fn trace_layers(
    frame: &mut Frame,
    opaque: Option<(&mut VisibilityLayer, &mut Image)>,
    transparent: Option<&mut VisibilityLayer>,
    limits: &Bindings,
) {
    let (size, (opaque, plain_depth)) = (frame.size(), opaque.unzip());
    let limits = limits.clone().define("OPAQUE", opaque.is_some()).define("TRANSPARENT", transparent.is_some());
    let mut targets = Vec::new();
    for (name, layer) in [("opaque", opaque), ("transparent", transparent)] {
        let Some(layer) = layer else { continue };
        let depths = frame.graph.buffer::<f32>(&format!("{name}_depths"), size.element_product() as usize);
        targets.push((name, layer, depths));
    }
    let mut pass = frame.trace_visibility("passes/geometry/traced_visibility.hlsl").bind(&limits);
    for (name, layer, depths) in &mut targets {
        pass = pass.write(&format!("{name}_depths"), depths).write(&format!("{name}_ids"), &mut layer.ids);
    }
    if let Some(plain_depth) = plain_depth {
        pass = pass.write("traced_depth", plain_depth);
    }
    pass.dispatch(size);
    for (_, layer, depths) in targets {
        frame.graph.copy_texels(&depths, &mut layer.depth);
    }
}

/// Whether the scene has a blended or transmissive surface.
pub(super) fn has_transparency(frame: &Frame) -> bool {
    frame.snapshot().instance_flags & (INSTANCE_BLEND | INSTANCE_TRANSMISSIVE) != 0
}

/// The nearest transparent surfaces between the layer `in_front` and `opaque_depth`.
pub(super) fn transparent(
    frame: &mut Frame,
    source: &TransparentSource,
    opaque_depth: &Image,
    in_front: Option<&VisibilityLayer>,
) -> VisibilityLayer {
    if let (TransparentSource::Rays(Some(nearest)), None) = (source, in_front) {
        return nearest.clone();
    }
    let mut layer = VisibilityLayer::transparent(frame);
    let limits = Bindings::new()
        .define("TRANSPARENT", true)
        .define("PEELED", in_front.is_some())
        .read("opaque_depth", opaque_depth)
        .read("front_depth", in_front.map_or(opaque_depth, |layer| &layer.depth));
    match source {
        TransparentSource::Draws(draws) => frame.in_stage(VisibilityMethod::Raster.stage(), |frame| {
            layer.draw(frame, "draw_transparent", draws, CLASS_TRANSPARENT, &limits, Load::ZERO);
        }),
        TransparentSource::Rays(_) => frame.in_stage(VisibilityMethod::Rays.stage(), |frame| {
            trace_layers(frame, None, Some(&mut layer), &limits);
        }),
    }
    layer
}

impl VisibilityLayer {
    fn opaque(frame: &mut Frame) -> Self {
        Self { depth: frame.image("depth", Format::Depth32Float), ids: frame.image("visibility", Format::Rg32Uint) }
    }

    fn transparent(frame: &mut Frame) -> Self {
        let depth = frame.image("transparent_depth", Format::Depth32Float);
        Self { depth, ids: frame.image("transparent_visibility", Format::Rg32Uint) }
    }

    /// Draws each opaque class that the scene may have.
    fn draw_opaque(&mut self, frame: &mut Frame, phase: &str, draws: &Draws, limits: &Bindings, load: Load) {
        self.draw(frame, &format!("{phase}draw"), draws, CLASS_TWO_SIDED, limits, load);
        let flags = frame.snapshot().instance_flags;
        if flags & INSTANCE_CULL_BACK != 0 {
            self.draw(frame, &format!("{phase}draw_one_sided"), draws, CLASS_ONE_SIDED, limits, Load::Keep);
        }
        if flags & (INSTANCE_CULL_BACK | INSTANCE_CUTOUT) != 0 || frame.snapshot().has_boxed_shapes {
            self.draw(frame, &format!("{phase}draw_tested"), draws, CLASS_TESTED, limits, Load::Keep);
        }
    }

    fn draw(&mut self, frame: &mut Frame, name: &str, draws: &Draws, class: u32, limits: &Bindings, load: Load) {
        let (view, indices) = (frame.view, frame.snapshot().indices);
        if load != Load::Keep {
            frame.graph.compute("passes/geometry/clear_ids.hlsl").write("ids", &mut self.ids).dispatch(view.size);
        }
        let pass = frame
            .raster("passes/geometry/visibility.hlsl")
            .name(name)
            .bind(limits)
            .define("HAS_FAR_PLANE", view.far < FARTHEST_PLANE)
            .pixel_entry(Some(if matches!(class, CLASS_TESTED | CLASS_TRANSPARENT) { "tested_pixel" } else { "pixel" }))
            .cull(if class == CLASS_ONE_SIDED { Cull::Back } else { Cull::None })
            .clockwise(view.is_mirrored())
            .color(&mut self.ids, Load::Keep)
            .depth(&mut self.depth, load)
            .indices(indices);
        draws.issue(pass, class);
    }
}
