//! Stages that are replaced or wrapped.

use std::cell::RefCell;
use std::rc::Rc;

use glam::{Vec3, Vec4, vec3};
use lucerna_framegraph::Format;
use lucerna_passes::lighting::{LayerLight, NoisySignal};
use lucerna_passes::testing::{Harness, TestImage};
use lucerna_passes::{Frame, HybridStage, HybridStages, hybrid_with};

use crate::stage::*;

type Log = Rc<RefCell<Vec<&'static str>>>;

fn lit_yard() -> Harness {
    let mut world = yard();
    point_light(&mut world, vec3(-1.5, 2.5, -0.5), 10.0);
    let mut harness = harness(world, &[]);
    harness.renderer.options.film.max_depth = 1;
    harness
}

/// A first frame of the stock stages and one of the changed ones, which have the same random numbers.
fn stock_and_changed(harness: &mut Harness, change: impl FnOnce(&mut HybridStages)) -> [TestImage; 2] {
    let mut changed = HybridStages::default();
    change(&mut changed);
    [HybridStages::default(), changed].map(|stages| first_frame(harness, &stages))
}

fn first_frame(harness: &mut Harness, stages: &HybridStages) -> TestImage {
    harness.gpu.forget_history();
    harness.renderer.forget_view();
    harness.frame(|frame| hybrid_with(frame, stages).radiance)
}

/// Wraps a stage, so that it notes `name` before it runs.
fn note<Input: 'static, Made: 'static>(stage: &mut HybridStage<Input, Made>, name: &'static str, log: &Log) {
    let log = log.clone();
    stage.wrap(move |frame, input, inner| {
        log.borrow_mut().push(name);
        inner.run(frame, input)
    });
}

#[test]
fn wrappers_run_in_the_order_of_the_stages_and_change_nothing() {
    let log = Log::default();
    let [stock, wrapped] = stock_and_changed(&mut lit_yard(), |stages| {
        note(&mut stages.anti_aliasing, "anti-aliasing", &log);
        note(&mut stages.composition, "composition", &log);
        note(&mut stages.denoising, "denoising", &log);
        note(&mut stages.gathering, "gathering", &log);
        note(&mut stages.shadows, "inner", &log);
        note(&mut stages.shadows, "shadows", &log);
        note(&mut stages.direct_light, "direct", &log);
        note(&mut stages.transparency, "transparency", &log);
        note(&mut stages.gbuffer, "gbuffer", &log);
        note(&mut stages.visibility, "visibility", &log);
        note(&mut stages.jitter, "jitter", &log);
    });
    assert!(stock.mean().x > 0.01 && wrapped == stock);
    let mut order = log.take();
    order.dedup();
    let expected =
        "jitter visibility gbuffer transparency direct shadows inner gathering denoising composition anti-aliasing";
    assert_eq!(order.join(" "), expected);
}

#[test]
fn a_denoiser_that_does_nothing_gives_the_image_of_none() {
    let mut harness = lit_yard();
    harness.renderer.controls.set("shadows.light-angle", 10.0);
    let [stock, replaced] = stock_and_changed(&mut harness, |stages| stages.denoising.replace(|_, noisy| noisy.image));
    harness.renderer.controls.switch("denoise", false);
    assert!(replaced != stock && replaced == first_frame(&mut harness, &HybridStages::default()));
}

#[test]
fn composition_multiplies_by_the_visibility_that_a_replaced_stage_gives() {
    let grey_shadows = |share: f32| {
        move |frame: &mut Frame, light: LayerLight| {
            let mut visibility = frame.image("even_visibility", Format::Rgba16Float);
            frame.graph.clear_to(&mut visibility, Vec4::new(share, share, share, 0.0));
            LayerLight { visibility: Some(visibility), ..light }
        }
    };
    let mut harness = lit_yard();
    let [stock, unshadowed] = stock_and_changed(&mut harness, |stages| stages.shadows.replace(grey_shadows(1.0)));
    let mut stages = HybridStages::default();
    stages.shadows.replace(grey_shadows(0.25));
    let dimmed = first_frame(&mut harness, &stages);
    assert!(unshadowed.mean().x > 1.01 * stock.mean().x, "{} for {}", unshadowed.mean(), stock.mean());
    assert!((dimmed.mean() / unshadowed.mean()).abs_diff_eq(Vec3::splat(0.25), 0.01), "{}", dimmed.mean());
}

#[test]
fn a_stage_that_is_reset_is_the_stock_one() {
    let [stock, reset] = stock_and_changed(&mut lit_yard(), |stages| {
        stages.denoising.replace(|_, noisy: NoisySignal| noisy.image);
        stages.denoising.reset();
    });
    assert_eq!(reset, stock);
}

/// Each stage has an arrow in, unless it takes nothing, and an arrow out. Their labels name its types.
#[test]
fn the_manuals_diagram_shows_every_stage_with_its_types() {
    let manual = include_str!("../../../docs/extending/stages.md");
    let arrows = Vec::from_iter(manual.lines().map(str::trim).filter(|line| line.contains("\" --> ")));
    let innermost = |kind: &'static str| kind.trim_end_matches(['>', ',']).rsplit('<').next().unwrap();
    let fields = include_str!("../../src/stages/mod.rs").lines().filter_map(|line| line.trim().strip_prefix("pub "));
    let stages = Vec::from_iter(fields.filter_map(|field| field.split_once(": HybridStage<")));
    assert!(!stages.is_empty());
    for (name, types) in stages {
        let (input, made) = types.split_once(", ").unwrap();
        let goes_in = |arrow: &&str| arrow.ends_with(&format!("> {name}")) && arrow.contains(innermost(input));
        let comes_out = |arrow: &&str| arrow.starts_with(&format!("{name} --")) && arrow.contains(innermost(made));
        assert!(input == "()" || arrows.iter().any(goes_in), "no {input} goes to `{name}`");
        assert!(arrows.iter().any(comes_out), "no {made} comes from `{name}`");
    }
}
