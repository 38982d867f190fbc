//! Media that vary, glow and scatter, and light under surfaces.

use std::sync::Arc;

use glam::{Affine3A, UVec3, Vec3, vec3};
use lucerna_content::limits::Budget;
use lucerna_content::{
    Bounds, Camera, Density, Filling, GridPlacement, Material, MaterialKind, Media, Medium, MediumField, Remap,
    Roughness, Subsurface, TriangleMesh, VoxelGrid,
};
use lucerna_engine::World;
use lucerna_passes::testing::Harness;

use crate::rig::*;

/// A density that grows from 0 at z = -1 to 2 at z = 1, in a box of several bricks.
fn ramp() -> Density {
    const CELLS: f32 = 20.0;
    let world_to_grid = Affine3A::from_scale(Vec3::splat(CELLS / 2.0)) * Affine3A::from_translation(Vec3::ONE);
    let bounds = Bounds { min: Vec3::ZERO, max: Vec3::splat(CELLS) };
    let placement = GridPlacement { world_to_grid, size: UVec3::splat(CELLS as u32 + 1), bounds };
    let grid = VoxelGrid::from_fn(placement, 1, &Budget::new(u64::MAX), |point, _| 2.0 * point.z as f32 / CELLS);
    Density::Grid(grid.unwrap())
}

/// A white sky, and an invisible box around the ramp's. The camera stands inside it or outside.
fn filled_with(medium: Medium, holds_camera: bool) -> World {
    let mut world = seen_from(if holds_camera { 1.5 } else { 3.0 }, 0.5);
    white_sky(&mut world);
    let body =
        add(&mut world, TriangleMesh::cube(), Vec3::ZERO, Vec3::splat(4.0), Material::new(MaterialKind::Interface));
    if holds_camera {
        world.get_mut::<Camera>(world.camera().unwrap()).unwrap().medium = medium.clone();
    }
    world.insert_one(body, Media { inside: medium, ..Media::default() }).unwrap();
    world
}

/// Checks both pipelines, with no history of the scene before.
#[track_caller]
fn assert_afresh(harness: &mut Harness, world: World, expected: Vec3) {
    // No surface lights another here, and these passes take the longest to compile.
    for pass in ["global-illumination", "reflections", "refraction", "denoise"] {
        harness.renderer.controls.switch(pass, false);
    }
    harness.gpu.forget_history();
    assert_both(harness, world, expected, 0.02);
}

/// All in one test, since these scenes share their shaders.
#[test]
fn a_grid_absorbs_glows_and_scatters_by_its_density() {
    let (sigma, glow) = (vec3(0.2, 0.5, 1.5), vec3(2.0, 0.5, 0.25));
    let field = |radiance| Some(Arc::new(MediumField { density: ramp(), radiance, ..MediumField::default() }));
    let mut harness = rig(64);
    for holds_camera in [false, true] {
        // It scatters, but too little to see.
        let smoke = Medium { sigma_a: sigma, sigma_s: Vec3::splat(1e-6), g: 0.0, field: field(glow) };
        let passed = (-2.0 * sigma).exp();
        assert_afresh(&mut harness, filled_with(smoke, holds_camera), passed + (1.0 - passed) * glow);
    }
    // What absorbs as much of the sky as it emits cannot be seen, however it scatters.
    let fog = Medium { sigma_a: Vec3::splat(0.3), sigma_s: sigma, g: 0.5, field: field(Vec3::ONE) };
    assert_afresh(&mut harness, filled_with(fog, false), Vec3::ONE);
}

#[test]
fn a_thick_slab_has_the_albedo_that_it_is_given() {
    let albedo = vec3(0.8, 0.5, 0.2);
    let slab = Subsurface {
        filling: Filling::Look { albedo: albedo.into(), free_path: vec3(0.05, 0.02, 0.01).into() },
        spectra: None,
        g: 0.0,
        eta: 1.5,
        roughness: Roughness { u: 0.0.into(), v: 0.0.into(), remap: Remap::None },
        reflectance: 1.0.into(),
        transmittance: 1.0.into(),
    };
    let mut world = seen_from(1.0, 0.1);
    white_sky(&mut world);
    sheet(&mut world, 0.0, Material::new(MaterialKind::Subsurface(Box::new(slab))));
    assert_afresh(&mut rig(4), world, 0.04 + 0.96 * albedo);
}
