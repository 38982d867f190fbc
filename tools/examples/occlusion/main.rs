//! A pipeline of its own, whose one ray-tracing pass runs on all three tracers.

use std::process::ExitCode;

use lucerna::App;
use lucerna::framegraph::{Format, gpu_struct};
use lucerna::passes::{Frame, Output, display};

gpu_struct! {
    struct Occlusion { reach: f32, ray_count: u32, _pad: [u32; 2] }
}

fn occlusion(frame: &mut Frame) -> Output {
    let settings = Occlusion {
        reach: frame.setting("occlusion.reach", 0.1, 0.0..=1.0) * frame.view.scene_size,
        ray_count: frame.setting("occlusion.rays", 16.0, 1.0..=256.0).max(1.0) as u32,
        ..Default::default()
    };
    let mut openness = frame.image("openness", Format::Rgba16Float);
    frame.trace("occlusion.hlsl").write("openness", &mut openness).constants(settings).dispatch(openness.extent());
    display::finish(frame, openness)
}

fn main() -> ExitCode {
    App::new().shaders(lucerna::source_folder!()).pipeline("occlusion", occlusion).run()
}
