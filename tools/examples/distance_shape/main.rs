//! A procedural shape: a rippled ring, given by its signed distance.

use std::process::ExitCode;

use lucerna::App;
use lucerna::content::{self, Bounds};
use lucerna::engine::{Material, Mesh, ShapeType, Transform, World};
use lucerna::framegraph::gpu_struct;
use lucerna::glam::vec3;

gpu_struct! {
    struct Ring { radius: f32, thickness: f32, ripples: f32, depth: f32 }
}

impl ShapeType for Ring {
    const FILE: &str = "ring.hlsl";

    fn bounds(&self) -> Bounds {
        let corner = vec3(self.radius, self.radius, 0.0) + self.thickness + self.depth;
        Bounds { min: -corner, max: corner }
    }
}

fn add_ring(world: &mut World) {
    let ring = Ring { radius: 0.4, thickness: 0.12, ripples: 14.0, depth: 0.02 };
    let green = Material::new(content::Material::standard(vec3(0.05, 0.7, 0.1), 0.0, 0.3));
    world.spawn((Mesh::new(ring.into_geometry()), green, Transform::at(vec3(-1.0, 0.54, -0.3))));
}

fn main() -> ExitCode {
    App::new().shaders(lucerna::source_folder!()).startup(add_ring).run()
}
