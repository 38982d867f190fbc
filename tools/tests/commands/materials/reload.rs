//! An edit to a type's file reaches the running renderer.

use std::time::{Duration, Instant};

use lucerna::content::{Camera, Light, TriangleMesh};
use lucerna::engine::materials::{MaterialRole, MaterialType};
use lucerna::engine::{Material, Mesh, Transform, World};
use lucerna::framegraph::{Gpu, ShaderSources, gpu_struct};
use lucerna::glam::{Vec3, vec3};
use lucerna::passes::shader_sources;
use lucerna::passes::testing::Harness;

use crate::support::Folder;

/// Far longer than a reload takes: it only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

gpu_struct! {
    struct Chalk { color: Vec3, _pad: u32 }
}

impl MaterialType for Chalk {
    const FILE: &str = "chalk.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

#[test]
fn a_saved_file_changes_the_image() {
    let (folder, color) = (Folder::new(), vec3(0.2, 0.4, 0.8));
    let save = |channels: &str| {
        let head = "void material_lobes(Chalk chalk, inout Bsdf b, MaterialPoint m, float3 wo)";
        folder.write("chalk.hlsl", &format!("{head} {{ b.diffuse = chalk.color.{channels}; }}"));
    };
    save("rgb");
    let mut world = World::new();
    world.spawn((Camera::perspective(0.2), Transform::at(Vec3::Z)));
    world.spawn((Light::Directional { irradiance: Vec3::splat(std::f32::consts::PI) },));
    world.spawn((Mesh::new(TriangleMesh::quad()), Material::new(Chalk { color, _pad: 0 }.into_material())));
    let mut harness = Harness::new(world, 4, 4);
    let sources = ShaderSources::new().folder(folder.path("")).and(shader_sources());
    harness.gpu = Gpu::new(harness.gpu.device(), sources).unwrap();
    harness.gpu.set_hot_reload(true);
    assert!(harness.path_trace(1).mean().abs_diff_eq(color, 1e-3));

    save("bgr");
    let start = Instant::now();
    while !harness.path_trace(1).mean().abs_diff_eq(vec3(color.z, color.y, color.x), 1e-3) {
        assert!(start.elapsed() < PATIENCE, "the edit never showed");
        std::thread::sleep(Duration::from_millis(10));
    }
}
