//! A sheet over a floor, whose vertices a compute pass moves. Its shadow follows.

use lucerna::content::{Camera, Geometry, Light, Material, Object, Scene, TriangleMesh, look_at};
use lucerna::engine::{Mesh, Transform, VertexPass, World};
use lucerna::framegraph::gpu_struct;
use lucerna::glam::{Affine3A, Vec3, vec3};

gpu_struct! {
    struct Waves { time: f32, height: f32, _pad: [u32; 2] }
}

fn waves(time: f32) -> VertexPass {
    let height = 0.3;
    VertexPass::new(height, move |writer| {
        let vertices = writer.mesh.vertex_count;
        writer.compute("waves.hlsl").constants(Waves { time, height, _pad: [0; 2] }).dispatch(vertices);
    })
}

fn add_sheet(world: &mut World) {
    let sheet = TriangleMesh::grid(96, 96, |uv| (vec3(2.0 * uv.x - 1.0, 0.0, 1.0 - 2.0 * uv.y), Vec3::Y));
    world.spawn((Mesh::new(sheet), Transform::at(Vec3::Y), waves(0.0)));
}

fn sunlit_floor() -> Scene {
    let mut scene = Scene::default();
    let floor = Object::new(Geometry::from(TriangleMesh::cube()), Material::diffuse(Vec3::splat(0.6)));
    scene.add(Affine3A::from_scale(vec3(20.0, 0.01, 20.0)), floor);
    scene.add(look_at(vec3(-2.0, 1.5, 0.6), Vec3::ZERO, Vec3::Y), Light::Directional { irradiance: Vec3::splat(4.0) });
    scene.add(look_at(vec3(1.0, 4.0, 4.0), vec3(0.7, 0.4, 0.0), Vec3::Y), Camera::perspective(0.7));
    scene
}

fn main() -> std::process::ExitCode {
    lucerna::App::new()
        .shaders(lucerna::source_folder!())
        .scene(sunlit_floor)
        .startup(add_sheet)
        .system(|world, time| world.query_mut::<&mut VertexPass>().into_iter().for_each(|pass| *pass = waves(time)))
        .run()
}
