//! Several cameras in one frame.

use std::cell::RefCell;
use std::rc::Rc;

use glam::{Vec3, Vec4, uvec2, vec4};
use lucerna_content::{Camera, Emission, TriangleMesh};
use lucerna_engine::{Entity, Mesh, Transform, World};
use lucerna_framegraph::{Format, Image};
use lucerna_passes::display::Exposure;
use lucerna_passes::testing::Harness;
use lucerna_passes::{Frame, Options, Output, Point, SampleProgress, Subview, display, path};

/// The main camera is inside a red box, and the one that is returned inside a green box.
fn two_rooms() -> (Harness, Entity) {
    let mut world = World::new();
    let [_, second] = [Vec3::X, Vec3::Y].map(|color| {
        let (place, inwards) =
            (Transform::at(5.0 * color), lucerna_content::Sides { reversed: true, ..Default::default() });
        world.spawn((Mesh::new(TriangleMesh::cube()), Emission::new(color), inwards, place));
        world.spawn((Camera::perspective(1.0), place))
    });
    (Harness::new(world, 8, 8), second)
}

fn flat(frame: &mut Frame, color: Vec4) -> Image {
    let mut image = frame.image("flat", Format::Rgba32Float);
    frame.graph.clear_to(&mut image, color);
    image
}

fn grey(frame: &mut Frame) -> Output {
    let radiance = flat(frame, Vec4::splat(0.25));
    display::finish(frame, radiance)
}

#[test]
fn two_path_traced_cameras_accumulate_apart() {
    let (mut harness, second) = two_rooms();
    let side = || Subview::new("side").camera(second).size(uvec2(4, 2));
    let counts = |harness: &mut Harness| {
        let count = |frame: &mut Frame| (path(frame), frame.view_state::<SampleProgress>().done()).1;
        harness.submit(|frame| [count(frame), side().declare(frame, count)])
    };
    assert_eq!([(); 3].map(|()| counts(&mut harness)), [[1, 1], [2, 2], [3, 3]]);
    harness.world.get_mut::<Transform>(second).unwrap().translation.x += 0.01;
    assert_eq!(counts(&mut harness), [4, 1]);

    let green = harness.frame(|frame| side().declare(frame, path).radiance);
    let red = harness.frame(|frame| path(frame).radiance);
    assert!(green.size == uvec2(4, 2) && green.mean().y >= 1.0 && green.mean().x == 0.0, "{green:?}");
    assert!(red.size == uvec2(8, 8) && red.mean().x >= 1.0 && red.mean().y == 0.0, "{red:?}");
}

#[test]
fn each_view_follows_its_own_previous_camera() {
    let (mut harness, second) = two_rooms();
    let views = |harness: &mut Harness| {
        harness.submit(|frame| [frame.view, Subview::new("side").camera(second).declare(frame, |frame| frame.view)])
    };
    harness.submit(|_| ());
    assert_eq!(views(&mut harness).map(|view| (view.frame, view.has_moved())), [(1, false), (0, false)]);
    harness.world.get_mut::<Transform>(second).unwrap().translation.x += 0.25;
    let [main, side] = views(&mut harness);
    assert!(!main.has_moved() && side.has_moved());
    assert_eq!((side.frame, side.previous_position), (1, 5.0 * Vec3::Y));
}

#[test]
fn each_view_has_its_own_switches_and_settings() {
    let (mut harness, _) = two_rooms();
    let ask = |frame: &mut Frame| (frame.enabled("fog"), frame.setting("fog.depth", 1.0, 0.0..=9.0));
    harness.renderer.controls.set("fog.depth", 2.0);
    harness.renderer.controls.set("a/fog.depth", 3.0);
    let views = [Subview::new("a").set("fog.depth", 4.0), Subview::new("b").disable("fog"), Subview::twin("c")];
    let (inner, main) = harness.submit(|frame| (views.map(|view| view.declare(frame, ask)), ask(frame)));
    assert_eq!((inner, main), ([(true, 3.0), (false, 1.0), (true, 2.0)], (true, 2.0)));
    let switches = Vec::from_iter(harness.renderer.controls.switches().iter().map(|(name, _)| name.as_str()));
    assert_eq!(switches, ["a/fog", "b/fog", "fog"]);
}

#[test]
fn extensions_run_only_in_the_main_view_and_where_they_are_asked_for() {
    let (mut harness, _) = two_rooms();
    let widths = Rc::new(RefCell::new(Vec::new()));
    let seen = widths.clone();
    harness.renderer.extensions.add(Point::Hdr, move |frame, image| {
        seen.borrow_mut().push(frame.size().x);
        image
    });
    harness.submit(|frame| {
        frame.scope("scope", grey);
        Subview::new("plain").size(uvec2(1, 1)).declare(frame, grey);
        Subview::new("extended").size(uvec2(2, 2)).with_extensions().declare(frame, grey);
        Subview::twin("twin").size(uvec2(3, 3)).declare(frame, grey);
        grey(frame);
    });
    assert_eq!(*widths.borrow(), [2, 3, 8]);
}

#[test]
fn a_view_is_shown_at_its_display_size_with_its_own_exposure() {
    let (mut harness, _) = two_rooms();
    let options = Options { exposure: Exposure::Fixed { stops: 1.0 }, ..harness.renderer.options.clone() };
    let view = Subview::new("small").options(options).size(uvec2(3, 2)).display_size(uvec2(7, 5));
    let shown = harness.frame(|frame| {
        let output = view.disable("tonemap").disable("bloom").declare(frame, grey);
        assert_eq!(output.radiance.extent(), uvec2(3, 2));
        output.display
    });
    let half_in_srgb = Vec3::splat(0.735);
    assert!(shown.size == uvec2(7, 5) && shown.at(6, 4).abs_diff_eq(half_in_srgb, 0.01), "{shown:?}");
}

#[test]
fn a_smaller_display_averages_light_and_not_its_encoding() {
    let mut harness = Harness::new(World::new(), 2, 1);
    harness.renderer.options.display_size = Some(uvec2(1, 1));
    let shown = harness.frame(|frame| {
        let mut image = frame.image("stripes", Format::Rgba32Float);
        frame.graph.write_image(&mut image, &[vec4(0.0, 1.0, 0.5, 1.0), vec4(1.0, 1.0, 0.5, 1.0)]);
        display::resize(frame, image)
    });
    assert!(shown.at(0, 0).abs_diff_eq(Vec3::new(0.735, 1.0, 0.5), 0.002), "{shown:?}");
}

#[test]
fn a_view_that_cannot_be_rendered_is_an_error_that_names_it() {
    let (mut harness, _) = two_rooms();
    let stranger = harness.world.spawn((Transform::default(),));
    for (views, problem) in [
        (vec![Subview::new("side"), Subview::new("side")], "two views"),
        (vec![Subview::new("side").camera(stranger)], "has no `Camera`"),
        (vec![Subview::new("side").size(uvec2(0, 4))], "size of 0"),
    ] {
        let mut graph = harness.gpu.graph();
        harness.renderer.declare(&mut graph, &mut harness.world, |frame| {
            views.into_iter().for_each(|view| _ = view.declare(frame, grey));
        });
        let error = harness.gpu.submit(graph).unwrap_err().to_string();
        assert!(error.contains("side") && error.contains(problem), "{error}");
    }
}
