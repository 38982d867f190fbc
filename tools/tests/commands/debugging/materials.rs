//! `printf` in a material, which the path tracer runs on threads that are not laid out as pixels.

use lucerna::content::{Camera, Light, TriangleMesh};
use lucerna::engine::materials::{MaterialRole, MaterialType};
use lucerna::engine::{Material, Mesh, Transform, World};
use lucerna::framegraph::{Gpu, gpu_struct};
use lucerna::glam::{Vec3, uvec2};
use lucerna::passes::shader_sources;
use lucerna::passes::testing::Harness;

gpu_struct! {
    struct Talkative { color: Vec3, _pad: u32 }
}

impl MaterialType for Talkative {
    const FILE: &str = "talkative.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

/// It prints the pixel in which its point is seen.
const SHADER: &str = r#"
    #include "lib/view.hlsl"
    void material_lobes(Talkative material, inout Bsdf b, MaterialPoint m, float3 wo) {
        printf("%u", pixel_of_clip(mul(view.world_to_clip, float4(view.position - wo, 1))));
        b.diffuse = material.color;
    }"#;

#[test]
fn a_material_prints_once_for_each_sample_of_the_pixel() {
    let mut world = World::new();
    world.spawn((Camera::perspective(0.2), Transform::at(Vec3::Z)));
    world.spawn((Light::Directional { irradiance: Vec3::ONE },));
    let material = Talkative { color: Vec3::ONE, _pad: 0 }.into_material();
    world.spawn((Mesh::new(TriangleMesh::quad()), Material::new(material)));
    let mut harness = Harness::new(world, 12, 8);
    harness.gpu = Gpu::new(harness.gpu.device(), shader_sources().file(Talkative::FILE, SHADER)).unwrap();
    harness.gpu.set_print_pixel(Some(uvec2(9, 6)));
    harness.path_trace(3);
    let lines = harness.gpu.take_printed_lines();
    assert_eq!(Vec::from_iter(lines.iter().map(|line| (&*line.pass, &*line.text))), [("finish_paths", "9, 6"); 3]);
}
