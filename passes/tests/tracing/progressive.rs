//! An integrator of the user's own, whose samples are their own numbers.

use glam::{Vec3, uvec2};
use lucerna_engine::World;
use lucerna_framegraph::Gpu;
use lucerna_passes::progressive::{DroppedSamples, accumulate};
use lucerna_passes::testing::Harness;
use lucerna_passes::{Frame, Progressive, SampleBatch, Subview, shader_sources};

/// Of the pixel (2, 1), the odd samples are NaN.
const SHADER: &str = r#"
    #include "lib/accumulate.hlsl"
    [numthreads(4, 4, 1)] void main(uint2 pixel : SV_DispatchThreadID) {
        PixelSum sum = load_sum(pixel);
        for (uint index = batch.first; index < batch.first + batch.count; index++) {
            sum.add(all(pixel == uint2(2, 1)) && index % 2 ? asfloat(0x7fc00000) : float(index));
        }
        sum.store();
    }"#;

struct Counting(&'static str);

impl Progressive for Counting {
    fn name(&self) -> &str {
        self.0
    }

    fn sample(&self, frame: &mut Frame, batch: &SampleBatch) {
        for setting in ["look", "noise.shape"] {
            frame.setting(setting, 0.0, 0.0..=1.0);
        }
        frame.graph.compute("counting.hlsl").bind(&batch.bindings()).dispatch(uvec2(4, 4));
    }

    fn unbiased_controls(&self) -> &[&str] {
        &["noise"]
    }
}

fn harness() -> Harness {
    let mut harness = Harness::new(World::new(), 4, 4);
    harness.gpu = Gpu::new(harness.gpu.device(), shader_sources().file("counting.hlsl", SHADER)).unwrap();
    harness
}

#[test]
fn the_mean_is_of_the_range_and_samples_that_are_not_finite_are_counted() {
    let mut harness = harness();
    for _ in 0..2 {
        harness.renderer.progress_mut().restart(10..50);
        harness.renderer.progress_mut().batch = 1000;
        let mean = harness.frames(3, |frame| accumulate(frame, &Counting("a")).mean);
        assert_eq!((mean.at(0, 0), mean.at(2, 1)), (Vec3::splat(29.5), Vec3::splat(14.5)));
        let dropped = harness.submit(|frame| {
            let accumulated = accumulate(frame, &Counting("a"));
            frame.graph.read_back(accumulated.dropped())
        });
        let dropped = dropped.wait::<DroppedSamples>(&mut harness.gpu).unwrap()[0];
        assert_eq!((dropped.count(), dropped.first_pixel(4)), (20, Some(uvec2(2, 1))));
    }
}

#[test]
fn only_what_changes_the_image_starts_it_again() {
    let mut harness = harness();
    let earlier =
        |harness: &mut Harness, name| harness.submit(|frame| accumulate(frame, &Counting(name)).earlier_samples);
    assert_eq!([(); 2].map(|()| earlier(&mut harness, "a")), [0, 1]);
    harness.renderer.controls.set("noise.shape", 1.0);
    harness.renderer.controls.set("bloom.strength", 1.0);
    assert_eq!(earlier(&mut harness, "a"), 2);
    harness.renderer.controls.set("look", 1.0);
    assert_eq!([(); 2].map(|()| earlier(&mut harness, "a")), [0, 1]);
    assert_eq!([(); 2].map(|()| earlier(&mut harness, "b")), [0, 1]);
    drop(harness.gpu.graph());
    assert_eq!([(); 2].map(|()| earlier(&mut harness, "b")), [0, 1]);
    harness.renderer.restart_samples();
    assert_eq!(earlier(&mut harness, "b"), 0);

    let in_a_view = [0.0, 0.0, 1.0].map(|look| {
        let view = Subview::new("side").set("look", look);
        harness.submit(|frame| view.declare(frame, |frame| accumulate(frame, &Counting("a")).earlier_samples))
    });
    assert_eq!(in_a_view, [0, 1, 0]);
}
