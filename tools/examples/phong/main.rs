//! A BSDF of its own, on a ball that it adds to the scene.

use std::process::ExitCode;

use lucerna::App;
use lucerna::content::TriangleMesh;
use lucerna::engine::materials::{MaterialRole, MaterialType};
use lucerna::engine::{Material, Mesh, Transform, World};
use lucerna::framegraph::gpu_struct;
use lucerna::glam::{Vec3, vec3};

gpu_struct! {
    struct Phong { color: Vec3, gloss: f32, exponent: f32, _pad: [u32; 3] }
}

impl MaterialType for Phong {
    const FILE: &str = "phong.hlsl";
    const ROLE: MaterialRole = MaterialRole::Bsdf;
}

fn add_ball(world: &mut World) {
    let phong = Phong { color: vec3(0.05, 0.7, 0.1), gloss: 0.2, exponent: 60.0, ..Phong::default() };
    let (ball, place) = (Mesh::new(TriangleMesh::sphere(0.5)), Transform::at(vec3(0.0, 0.5, -0.8)));
    world.spawn((ball, place, Material::new(phong.into_material())));
}

fn main() -> ExitCode {
    App::new().shaders(lucerna::source_folder!()).startup(add_ball).run()
}
