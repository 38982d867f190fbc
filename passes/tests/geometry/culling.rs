//! Culling saves work, and never changes the image.

use glam::{Vec3, vec3};
use lucerna_content::{Projection, TriangleMesh};
use lucerna_engine::{Mesh, Transform};
use lucerna_passes::geometry::gbuffer;
use lucerna_passes::testing::Harness;

use crate::scenes::*;

fn set_culling(harness: &mut Harness, frustum: bool, occlusion: bool) {
    harness.renderer.controls.switch("frustum-culling", frustum);
    harness.renderer.controls.switch("occlusion-culling", occlusion);
}

#[test]
fn culling_never_changes_the_image() {
    let mut harness = stage(150, 83);
    let objects = clutter(&mut harness.world, 1500);
    for step in 0..10 {
        let turn = 0.5 * step as f32;
        place_camera(
            &mut harness,
            Transform::looking_at(2.0 * step as f32 * vec3(turn.cos(), 0.2, turn.sin()), Vec3::X),
        );
        if step == 7 {
            camera_mut(&mut harness).projection = Projection::Orthographic { scale: 9.0 };
        }
        for &object in objects.iter().skip(step).step_by(17) {
            harness.world.get_mut::<Transform>(object).unwrap().translation *= -0.9;
        }
        // The first render of each step starts from what the last step saw, and the second from what it sees itself.
        let images = [true, true, false].map(|on| {
            set_culling(&mut harness, on, on);
            visibility(&mut harness)
        });
        assert!(images[2].mean().x > 0.0);
        assert!(images[0] == images[2] && images[1] == images[2], "step {step}");
    }
}

/// How many instances one frame draws.
fn drawn(harness: &mut Harness) -> u32 {
    let [counters, early, late] = harness.submit(|frame| {
        let visibility = gbuffer(frame).visibility;
        frame.graph.keep(&visibility);
        ["culling_counters", "early_draws", "late_draws"].map(|name| {
            let buffer = frame.graph.find_buffer(name).unwrap();
            frame.graph.read_back(&buffer)
        })
    });
    // All are two-sided, so the first class has every draw.
    let draw_count = counters.wait::<u32>(&mut harness.gpu).unwrap()[2] as usize;
    let commands = [early, late].map(|draws| draws.wait::<u32>(&mut harness.gpu).unwrap());
    commands.iter().flat_map(|words| words.chunks(5).take(draw_count)).map(|command| command[1]).sum()
}

#[test]
fn each_kind_of_culling_leaves_out_what_it_should() {
    let mut harness = stage(64, 64);
    wall(&mut harness.world, 2.0, 5.0);
    let cube = Mesh::new(TriangleMesh::cube());
    for side in [-1.0, 1.0] {
        let place = |index: u32| Transform::at(vec3(index as f32 - 5.0, 0.0, 10.0 * side));
        harness.world.spawn_batch((0..10).map(|index| (cube.clone(), place(index))));
    }
    for (frustum, occlusion, expected) in [(false, false, 21), (true, false, 11), (true, true, 1)] {
        set_culling(&mut harness, frustum, occlusion);
        let counts = [(); 3].map(|()| drawn(&mut harness));
        assert_eq!(counts[2], expected, "{counts:?}");
    }
}
