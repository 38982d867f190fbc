//! Images of the frame graph as textures of the scene.

use lucerna::content::{self as content, Camera, Emission, MaterialKind, TriangleMesh};
use lucerna::engine::materials::LiveTexture;
use lucerna::engine::{Material, Mesh, Transform, World};
use lucerna::framegraph::Format;
use lucerna::glam::{Vec3, uvec2, vec3};
use lucerna::passes::testing::Harness;

#[test]
fn a_material_and_an_emission_show_the_last_image_that_filled_their_texture() {
    let screen = LiveTexture::new("screen", uvec2(8, 8));
    let mut world = World::new();
    world.spawn((Camera::perspective(0.2), Transform::at(Vec3::Z)));
    world.spawn((
        Mesh::new(TriangleMesh::quad()),
        Material::new(content::Material::new(MaterialKind::Unlit { color: screen.texture() })),
        Emission { texture: Some(screen.texture()), ..Emission::new(Vec3::splat(2.0)) },
    ));
    let mut harness = Harness::new(world, 4, 4);
    for color in [vec3(0.25, 0.5, 4.0), Vec3::X] {
        harness.submit(|frame| {
            let mut image = frame.image("picture", Format::Rgba32Float);
            frame.graph.clear_to(&mut image, color.extend(1.0));
            frame.fill_texture(&screen, &image);
        });
        let seen = harness.path_trace(1).mean();
        assert!(seen.abs_diff_eq(3.0 * color, 1e-2), "{seen} for {color}");
    }
}
