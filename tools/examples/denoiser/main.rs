//! The hybrid pipeline with a denoiser of its own.

use std::process::ExitCode;

use lucerna::App;
use lucerna::framegraph::{Format, Image, gpu_struct};
use lucerna::passes::Frame;
use lucerna::passes::lighting::NoisySignal;

gpu_struct! {
    struct Blur { radius: i32, _pad: [u32; 3] }
}

fn blur(frame: &mut Frame, signal: NoisySignal) -> Image {
    let radius = frame.setting("blur.radius", 3.0, 1.0..=8.0).clamp(1.0, 8.0) as i32;
    let name = format!("blurred_{}", signal.kind.name());
    let mut blurred = frame.image(&name, Format::Rgba32Float);
    (frame.compute("denoiser.hlsl").name(&name))
        .bind(&signal.layer.bindings())
        .read("noisy", &signal.image)
        .write("blurred", &mut blurred)
        .constants(Blur { radius, ..Default::default() })
        .dispatch(blurred.extent());
    blurred
}

fn main() -> ExitCode {
    App::new().shaders(lucerna::source_folder!()).stages(|stages| stages.denoising.replace(blur)).run()
}
