//! Mirrors, glass and blended surfaces.

use glam::{Affine3A, Quat, Vec3, vec3};
use lucerna_content::{
    AlphaMode, Cutout, Dispersion, Material, MaterialKind, Metal, Relief, Remap, Roughness, Standard, TriangleMesh,
};
use lucerna_engine::{Mesh, Transform, World};
use lucerna_passes::Point;
use lucerna_passes::testing::TestImage;

use crate::stage::*;

fn glass(roughness: f32) -> Material {
    let glass = Standard { roughness: roughness.into(), transmission: 1.0.into(), solid: true, ..Standard::default() };
    Material::new(MaterialKind::Standard(Box::new(glass)))
}

/// A wall of coloured stripes at this z, under a white sky.
fn stripes(z: f32) -> World {
    let mut world = World::new();
    for stripe in -6..6 {
        let color = if stripe % 2 == 0 { vec3(0.9, 0.1, 0.1) } else { vec3(0.1, 0.1, 0.9) };
        block(&mut world, vec3(stripe as f32 + 0.5, 0.0, z), vec3(1.0, 12.0, 0.1), matte(color));
    }
    sky(&mut world);
    look(&mut world, vec3(0.0, 0.0, 2.0), Vec3::ZERO);
    world
}

#[test]
fn a_mirror_shows_a_lit_wall_that_is_out_of_view() {
    let mut world = stripes(3.0);
    panel(&mut world, Vec3::ZERO, vec3(0.2, 0.0, 1.0).normalize(), 2.0, Material::standard(Vec3::splat(0.9), 1.0, 0.0));
    point_light(&mut world, vec3(0.0, 3.0, 1.0), 30.0);
    assert_agrees_only_with(&mut harness(world, &[]), "reflections", 0.05);
}

#[test]
fn glossy_metal_reflects_the_room() {
    let mut world = room(1.0);
    uplight(&mut world, 1.0);
    panel(&mut world, vec3(-0.2, -0.2, -0.95), Vec3::Z, 1.5, Material::standard(vec3(0.9, 0.7, 0.4), 1.0, 0.25));
    assert_agrees_only_with(&mut harness(world, &[]), "reflections", 0.06);
}

#[test]
fn an_anisotropic_highlight_has_its_shape() {
    let brushed = |u: f32, v: f32| {
        let mut world = World::new();
        let roughness = Roughness { u: u.into(), v: v.into(), remap: Remap::None };
        let metal = MaterialKind::Conductor { metal: Metal::Ior { eta: 0.2.into(), k: 3.0.into() }, roughness };
        panel(&mut world, Vec3::ZERO, vec3(0.1, 0.1, 1.0).normalize(), 4.0, Material::new(metal));
        point_light(&mut world, vec3(0.3, 0.3, 2.0), 10.0);
        look(&mut world, 2.0 * Vec3::Z, Vec3::ZERO);
        harness(world, &TRACING)
    };
    for (u, v) in [(0.4, 0.08), (0.1, 0.3)] {
        let mut harness = brushed(u, v);
        let error = block_error(&radiance(&mut harness, 4), &harness.path_trace(16));
        assert!(error < 0.08, "the error is {error} for widths of {u} and {v}");
    }
}

#[test]
fn a_clearcoat_has_its_highlight_where_its_own_normal_puts_it() {
    let tilt = |x: f32| Some(Relief::NormalMap { texture: vec3(0.5 + x, 0.5, 1.0).into(), scale: 1.0 });
    for (relief, clearcoat_relief) in [(None, tilt(0.12)), (tilt(0.12), None), (tilt(-0.12), tilt(0.12))] {
        let lacquer = Standard {
            base_color: 0.02.into(),
            clearcoat: 1.0.into(),
            clearcoat_roughness: 0.3.into(),
            clearcoat_relief,
            ..Standard::default()
        };
        let mut world = World::new();
        let material = Material { relief, ..Material::new(MaterialKind::Standard(Box::new(lacquer))) };
        panel(&mut world, Vec3::ZERO, Vec3::Z, 4.0, material);
        point_light(&mut world, 2.0 * Vec3::Z, 10.0);
        look(&mut world, 2.0 * Vec3::Z, Vec3::ZERO);
        let mut harness = harness(world, &["global-illumination", "reflections", "refraction"]);
        let error = block_error(&radiance(&mut harness, 4), &harness.path_trace(16));
        assert!(error < 0.05, "the error is {error}");
    }
}

#[test]
fn dispersive_glass_moves_red_and_blue_apart() {
    let mut world = World::new();
    let bar = block(&mut world, vec3(0.0, 0.0, -2.0), vec3(0.5, 8.0, 0.1), grey());
    glowing(&mut world, bar, Vec3::ONE);
    let flint = Material { dispersion: Some(Dispersion::from_abbe(1.5, 2.0)), ..glass(0.0) };
    let slab = block(&mut world, Vec3::ZERO, Vec3::ONE, flint);
    let slanted =
        Affine3A::from_scale_rotation_translation(vec3(3.5, 8.0, 1.5), Quat::from_rotation_y(0.7), Vec3::ZERO);
    world.insert_one(slab, Transform(slanted)).unwrap();
    look(&mut world, vec3(0.0, 0.0, 2.0), Vec3::ZERO);
    // How many pixels to the right of the blue image the red one lies.
    let spread = |picture: &TestImage| {
        let columns = || (0..SIDE).map(|x| mean_of(picture, x..x + 1, SIDE / 3..2 * SIDE / 3));
        let centers = columns().zip(0..).map(|(color, x)| color * x as f32).sum::<Vec3>() / columns().sum::<Vec3>();
        centers.x - centers.z
    };
    let mut harness = harness(world, &[]);
    let (found, expected) = (spread(&radiance(&mut harness, 16)), spread(&harness.path_trace(256)));
    assert!(expected.abs() > 1.0 && (found / expected - 1.0).abs() < 0.25, "{found} pixels, and not {expected}");
}

#[test]
fn a_glass_ball_bends_what_is_behind_it() {
    for roughness in [0.0, 0.3] {
        let mut world = stripes(-2.0);
        let ball = (Mesh::new(TriangleMesh::sphere(0.9)), lucerna_engine::Material::new(glass(roughness)));
        let entity = world.spawn(ball);
        world.insert_one(entity, Transform::default()).unwrap();
        assert_agrees_only_with(&mut harness(world, &[]), "refraction", 0.12);
    }
}

/// Two half-transparent sheets over the yard's block, the lower one in the upper one's shadow.
fn veiled_yard() -> World {
    let mut world = yard();
    for (height, color) in [(1.2, vec3(0.1, 0.9, 0.1)), (1.5, vec3(0.1, 0.1, 0.9))] {
        let sheet = panel(&mut world, vec3(0.3, height, 0.8), Vec3::Y, 2.0, matte(color));
        world.insert_one(sheet, Cutout { alpha: 0.5.into(), mode: AlphaMode::Blend, shadow_alpha: None }).unwrap();
    }
    point_light(&mut world, vec3(-1.0, 3.0, 0.0), 10.0);
    world
}

#[test]
fn the_forward_pass_lights_and_shadows_blended_surfaces() {
    // With refraction, rays find the second sheet. Without it, that is a peeled layer.
    for disabled in [&["refraction"][..], &[]] {
        let mut harness = harness(veiled_yard(), disabled);
        harness.renderer.options.film.max_depth = 1;
        assert_agrees_only_with(&mut harness, "forward", 0.07);
    }
}

#[test]
fn two_translucent_sheets_a_hair_apart_glow_with_the_lamp_behind_them() {
    let mut world = World::new();
    let paper = MaterialKind::DiffuseTransmission { reflectance: 0.3.into(), transmittance: 0.4.into() };
    for z in [0.0, -2e-4] {
        panel(&mut world, vec3(0.0, 0.0, z), Vec3::Z, 3.0, Material::new(paper.clone()));
    }
    let lamp = panel(&mut world, vec3(0.0, 0.0, -0.3), Vec3::Z, 1.0, grey());
    glowing(&mut world, lamp, Vec3::splat(10.0));
    look(&mut world, vec3(0.5, 0.0, 2.0), Vec3::ZERO);
    assert_agrees_only_with(&mut harness(world, &[]), "lighting", 0.15);
}

#[test]
fn a_pass_at_the_opaque_point_runs_under_the_transparent_layers() {
    let mut harness = harness(veiled_yard(), &["refraction"]);
    harness.renderer.options.film.max_depth = 1;
    harness.renderer.extensions.add(Point::Opaque, |frame, mut image| {
        frame.graph.clear(&mut image);
        image
    });
    let picture = radiance(&mut harness, 2);
    assert!(picture.at(0, 0) == Vec3::ZERO && picture.at(24, 24).z > 0.01);
}

#[test]
fn sheen_has_the_path_tracers_shape() {
    let velvet = Standard {
        base_color: 0.05.into(),
        specular: 0.0.into(),
        sheen_color: 0.9.into(),
        sheen_roughness: 0.4.into(),
        ..Standard::default()
    };
    let material = lucerna_engine::Material::new(Material::new(MaterialKind::Standard(Box::new(velvet))));
    let mut world = World::new();
    world.spawn((Mesh::new(TriangleMesh::sphere(0.9)), material, Transform::default()));
    point_light(&mut world, vec3(3.0, 1.0, 0.5), 30.0);
    look(&mut world, 2.0 * Vec3::Z, Vec3::ZERO);
    assert_agrees_only_with(&mut harness(world, &TRACING), "exact-materials", 0.06);
}

#[test]
fn a_small_transparent_surface_is_lit_in_a_window_that_follows_it() {
    let mut world = yard();
    let sheet = panel(&mut world, vec3(-1.0, 1.2, 0.8), Vec3::Y, 0.7, matte(vec3(0.1, 0.9, 0.1)));
    world.insert_one(sheet, Cutout { alpha: 0.8.into(), mode: AlphaMode::Blend, shadow_alpha: None }).unwrap();
    point_light(&mut world, vec3(-1.0, 3.0, 0.0), 10.0);
    let mut harness = harness(world, &[]);
    harness.renderer.options.film.max_depth = 1;
    for _ in 0..3 {
        harness.world.get_mut::<Transform>(sheet).unwrap().0.translation.x += 0.6;
        let error = block_error(&radiance(&mut harness, 12), &harness.path_trace(32));
        assert!(error < 0.03, "the error is {error}");
    }
    let layer = harness.frame(|frame| {
        lucerna_passes::hybrid(frame);
        frame.graph.find_image("forward_0/tracks").unwrap()
    });
    assert!(layer.size.element_product() < SIDE * SIDE / 4, "the layer has {} pixels", layer.size);
}
