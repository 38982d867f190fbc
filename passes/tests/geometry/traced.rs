//! Rays find the same surfaces as the rasteriser.

use glam::{Affine3A, Vec3};
use lucerna_content::{AlphaMode, Cutout, Mapping, Projection, TextureNode};
use lucerna_engine::{Entity, Transform};
use lucerna_passes::geometry::gbuffer;
use lucerna_passes::lighting::{Lighting, opaque_layer};
use lucerna_passes::testing::{Harness, TestImage};

use crate::scenes::*;

/// The rasteriser snaps vertices, so this many pixels on edges may show other surfaces.
const MOST_EDGE_PIXELS: usize = 6;

/// Clutter in which some objects are blended and some have holes, and those objects.
fn mixed_clutter(projection: Projection) -> (Harness, Vec<Entity>) {
    let mut harness = stage(48, 32);
    camera_mut(&mut harness).projection = projection;
    let objects = clutter(&mut harness.world, 300);
    let mapping = Mapping { transform: glam::Affine2::from_scale(glam::Vec2::splat(2.0)), ..Mapping::default() };
    let holes = TextureNode::Checkerboard { even: 1.0.into(), odd: 0.0.into(), mapping };
    let masked = Cutout { alpha: holes.into(), mode: AlphaMode::Mask(0.5), shadow_alpha: None };
    let blended = Cutout { alpha: 0.5.into(), mode: AlphaMode::Blend, shadow_alpha: None };
    for group in objects.chunks(5) {
        harness.world.insert_one(group[0], masked.clone()).unwrap();
        harness.world.insert_one(group[1], blended.clone()).unwrap();
    }
    (harness, objects)
}

/// The ids, depth and motion of the opaque surfaces, and the ids of two transparent layers, with `switch` off. Before
/// each image the camera and half of the objects move.
fn images_without(switch: &str, projection: Projection) -> [TestImage; 5] {
    let (mut harness, objects) = mixed_clutter(projection);
    harness.renderer.controls.switch(switch, false);
    let mut shift = 0.0;
    [0, 1, 2, 3, 4].map(|index| {
        shift += 0.2;
        place_camera(&mut harness, Transform::looking_at(Vec3::new(3.0 + shift, 4.0, 14.0), Vec3::ZERO));
        for &object in objects.iter().step_by(2) {
            let transform = harness.world.get_mut::<Transform>(object).unwrap();
            transform.0 = Affine3A::from_translation(0.3 * Vec3::Y) * transform.0;
        }
        harness.frame(|frame| {
            let gbuffer = gbuffer(frame);
            let first = gbuffer.transparent_layer(frame, None).unwrap();
            let second = gbuffer.transparent_layer(frame, Some(&first)).unwrap();
            [gbuffer.visibility, gbuffer.depth, gbuffer.motion, first.ids, second.ids][index].clone()
        })
    })
}

#[test]
fn traced_and_rasterised_visibility_agree() {
    for projection in [Projection::Perspective { fov: 1.0 }, Projection::Orthographic { scale: 8.0 }] {
        let drawn = images_without("traced-visibility", projection);
        let traced = images_without("raster-visibility", projection);
        let names = ["ids", "depth", "motion", "the first transparent layer", "the second"];
        for ((name, drawn), traced) in names.iter().zip(drawn).zip(traced) {
            let pairs = || drawn.pixels.iter().zip(&traced.pixels).map(|(a, b)| (a.truncate(), b.truncate()));
            // Ids are whole numbers below a thousand, so this tells any two apart.
            let differences = pairs().filter(|(a, b)| a.distance(*b) > 1e-3 * a.length()).count();
            let covered = pairs().filter(|(a, _)| *a != Vec3::ZERO).count();
            assert!(covered > 3 * MOST_EDGE_PIXELS, "{projection:?}, {name}: only {covered} pixels show anything");
            assert!(differences <= MOST_EDGE_PIXELS, "{projection:?}, {name}: {differences} pixels differ");
        }
    }
}

#[test]
fn traced_depths_fill_the_depth_image_only_on_demand_and_give_way_to_a_change_of_it() {
    let mut harness = stage(8, 8);
    wall(&mut harness.world, 2.0, 10.0);
    harness.renderer.controls.switch("raster-visibility", false);
    // The opaque layer is made from the depths that shaders read, and has no surface where those are 0.
    let mut look = |clears_depth: bool| {
        let tracks = harness.frame(|frame| {
            let mut gbuffer = gbuffer(frame);
            if clears_depth {
                frame.graph.clear(&mut gbuffer.depth);
            }
            let lighting = Lighting::new(frame, gbuffer);
            opaque_layer(frame, &lighting, None).tracks
        });
        let was_filled = harness.gpu.timings().passes.iter().any(|pass| pass.name == "copy to depth");
        (tracks.at(4, 4), was_filled)
    };
    let ((wall, was_filled), (nothing, _)) = (look(false), look(true));
    assert!(!was_filled);
    assert_ne!(wall, nothing);
}
