//! A heat map of what it costs to trace each pixel's camera ray.

use lucerna_engine::tracing::{Tracer, Tracing};
use lucerna_framegraph::{Format, gpu_struct};

use crate::{Frame, Output, display};

const FILE: &str = "passes/traversal_cost.hlsl";

gpu_struct! {
    struct HeatScale {
        /// The cost that is shown as white.
        hottest: f32,
        _pad: [u32; 3],
    }
}

/// The trees of a view whose frame has another tracer, and how many graphs had been discarded when they were last used.
#[derive(Default)]
struct OwnTrees(Tracing, u64);

/// A pipeline that colours each pixel by how many nodes and leaves its camera ray visits.
///
/// Its radiance is the image `traversal_cost`: the nodes, the leaves, and their sum. No driver shows the work in its own
/// structures, so the trees are those of the `compute` tracer, whichever is chosen.
pub fn traversal_cost(frame: &mut Frame) -> Output {
    frame.in_stage("traversal cost", |frame| {
        let hottest = frame.setting("traversal.hottest", 64.0, 1.0..=1024.0);
        let mut cost = frame.image("traversal_cost", Format::Rgba32Float);
        let mut heat = frame.image("traversal_heat", Format::Rgba8Unorm);
        let pass = if frame.options.tracer.resolve(frame.graph.device()) == Tracer::Compute {
            frame.trace(FILE)
        } else {
            let OwnTrees(mut tracing, discarded) = std::mem::take(frame.view_state());
            if discarded != frame.graph.discarded() {
                // A frame never ran, so its uploads are lost.
                tracing = Tracing::default();
            }
            let trees = tracing.update(frame.graph, &frame.snapshot(), Tracer::Compute);
            *frame.view_state() = OwnTrees(tracing, frame.graph.discarded());
            trees.pass(frame.graph, FILE).bind(frame.scene.bindings()).uniform("view", frame.view)
        };
        pass.define("COUNT_RAYS", true)
            .write("cost", &mut cost)
            .write("heat", &mut heat)
            .constants(HeatScale { hottest, ..Default::default() })
            .dispatch(cost.extent());
        Output { radiance: cost, display: display::resize(frame, heat) }
    })
}
