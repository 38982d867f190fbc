//! A compute pass at a named point of both stock pipelines.

use std::process::ExitCode;

use lucerna::App;
use lucerna::framegraph::{Image, gpu_struct};
use lucerna::glam::{Vec3, vec3};
use lucerna::passes::{Frame, Point};

gpu_struct! {
    struct Vignette { tint: Vec3, strength: f32 }
}

fn vignette(frame: &mut Frame, source: Image) -> Image {
    let strength = frame.setting("vignette.strength", 0.9, 0.0..=1.0);
    let mut target = frame.graph.image("vignetted", source.desc());
    (frame.compute("vignette.hlsl"))
        .read("source", &source)
        .write("target", &mut target)
        .constants(Vignette { tint: vec3(0.1, 0.02, 0.0), strength })
        .dispatch(source.extent());
    target
}

fn main() -> ExitCode {
    App::new().shaders(lucerna::source_folder!()).extend(Point::Hdr, vignette).run()
}
