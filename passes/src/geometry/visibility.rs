//! Finds which triangle each pixel shows.

use lucerna_engine::layout::{INSTANCE_CULL_BACK, INSTANCE_CUTOUT};
use lucerna_framegraph::{Bindings, Cull, Format, Image, Load};

use super::culling::{self, CLASS_ONE_SIDED, CLASS_TESTED, CLASS_TRANSPARENT, CLASS_TWO_SIDED, Draws};
use super::depth_pyramid::depth_pyramid;
use crate::Frame;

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
    /// Where the transparent instances are listed, unless rays find them.
    pub(super) draws: Option<Draws>,
}

impl Visibility {
    /// For opaque surfaces that were found in some other way. Rays then find the transparent ones.
    pub fn new(opaque: VisibilityLayer) -> Self {
        Self { opaque, draws: None }
    }
}

/// The visibility stage: culls the instances, and rasterises the opaque ones. A spherical view is traced.
pub fn visibility(frame: &mut Frame) -> Visibility {
    let mut layer = VisibilityLayer::new(frame, "depth", "visibility");
    let limits = Bindings::new().define("TRANSPARENT", false);
    if frame.view.is_spherical() {
        layer.trace(frame, &limits);
        return Visibility::new(layer);
    }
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
    Visibility { opaque: layer, draws: Some(late) }
}

/// The nearest transparent surfaces between the layer `in_front` and `opaque_depth`.
pub(super) fn transparent(
    frame: &mut Frame,
    draws: Option<&Draws>,
    opaque_depth: &Image,
    in_front: Option<&VisibilityLayer>,
) -> VisibilityLayer {
    let mut layer = VisibilityLayer::new(frame, "transparent_depth", "transparent_visibility");
    let limits = Bindings::new()
        .define("TRANSPARENT", true)
        .define("PEELED", in_front.is_some())
        .read("opaque_depth", opaque_depth)
        .read("front_depth", in_front.map_or(opaque_depth, |layer| &layer.depth));
    match draws {
        Some(draws) => layer.draw(frame, "draw_transparent", draws, CLASS_TRANSPARENT, &limits, Load::ZERO),
        None => layer.trace(frame, &limits),
    }
    layer
}

impl VisibilityLayer {
    fn new(frame: &mut Frame, depth_name: &str, ids_name: &str) -> Self {
        let depth_format = if frame.view.is_spherical() { Format::R32Float } else { Format::Depth32Float };
        Self { depth: frame.image(depth_name, depth_format), ids: frame.image(ids_name, Format::Rg32Uint) }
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

    fn trace(&mut self, frame: &mut Frame, limits: &Bindings) {
        let size = frame.size();
        frame
            .trace("passes/geometry/traced_visibility.hlsl")
            .bind(limits)
            .write("depth_target", &mut self.depth)
            .write("ids_target", &mut self.ids)
            .dispatch(size);
    }
}
