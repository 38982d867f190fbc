//! Scales the saturation of linear radiance.

use glam::{Vec3, vec3};
use lucerna_framegraph::{Image, gpu_struct};

use crate::Frame;

gpu_struct! {
    struct ExampleSettings { weights: Vec3, saturation: f32 }
}

/// Returns `source` with its saturation scaled by the setting `example.saturation`.
pub fn example(frame: &mut Frame, source: &Image) -> Image {
    let saturation = frame.setting("example.saturation", 0.3, 0.0..=2.0);
    let mut target = frame.graph.image("example", source.desc());
    (frame.compute("passes/example.hlsl"))
        .read("source", source)
        .write("target", &mut target)
        .constants(ExampleSettings { weights: vec3(0.2126, 0.7152, 0.0722), saturation })
        .dispatch(source.extent());
    target
}
