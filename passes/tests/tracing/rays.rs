//! Traces single rays on the device.

use fastrand::Rng;
use glam::{Vec3, vec3};
use lucerna_framegraph::gpu_struct;
use lucerna_passes::testing::Harness;

gpu_struct! {
    pub struct Probe {
        pub origin: Vec3,
        pub cull_back: u32,
        pub direction: Vec3,
        pub _pad: u32,
    }
}

gpu_struct! {
    pub struct ProbeResult {
        pub instance: u32,
        pub t: f32,
        /// Whether the same ray is blocked as a shadow ray.
        pub blocked: u32,
        /// Whether its mirror reflection is.
        pub bounce_blocked: u32,
    }
}

impl Probe {
    pub fn towards(origin: Vec3, target: Vec3) -> Self {
        Self { origin, direction: (target - origin).normalize(), ..Self::default() }
    }
}

/// Uniform in the cube from -1 to 1.
pub fn random_point(rng: &mut Rng) -> Vec3 {
    2.0 * vec3(rng.f32(), rng.f32(), rng.f32()) - 1.0
}

pub fn trace(harness: &mut Harness, probes: &[Probe]) -> Vec<ProbeResult> {
    let results = harness.submit(|frame| {
        let input = frame.graph.upload("probes", probes);
        let mut results = frame.graph.buffer::<ProbeResult>("results", probes.len());
        frame
            .trace(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tracing/rays.hlsl"))
            .read("probes", &input)
            .write("results", &mut results)
            .dispatch(probes.len() as u32);
        frame.graph.read_back(&results)
    });
    results.wait(&mut harness.gpu).unwrap()
}
