//! A light that throws stripes, as if through a blind.

use std::f32::consts::{FRAC_PI_4, TAU};
use std::process::ExitCode;

use lucerna::App;
use lucerna::engine::{LightType, Transform, World};
use lucerna::framegraph::gpu_struct;
use lucerna::glam::{Vec3, vec3};

gpu_struct! {
    struct Blind { intensity: Vec3, slats: f32 }
}

impl LightType for Blind {
    const FILE: &str = "blind.hlsl";

    fn power(&self) -> f32 {
        let cone = TAU * (1.0 - self.spread().cos());
        0.5 * cone * self.intensity.element_sum() / 3.0
    }

    fn spread(&self) -> f32 {
        FRAC_PI_4
    }
}

fn add_light(world: &mut World) {
    let blind = Blind { intensity: vec3(0.0, 0.0, 60.0), slats: 4.0 };
    world.spawn((blind.into_light(), Transform::looking_at(vec3(0.0, 3.0, -1.0), Vec3::ZERO)));
}

fn main() -> ExitCode {
    App::new().shaders(lucerna::source_folder!()).startup(add_light).run()
}
