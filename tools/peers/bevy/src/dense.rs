//! The field of rocks of `lucerna bench dense`, as Bevy's virtual geometry.

use std::f32::consts::{PI, TAU};

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::pbr::experimental::meshlet::{
    MESHLET_DEFAULT_VERTEX_POSITION_QUANTIZATION_FACTOR, MeshletMesh, MeshletMesh3d,
};
use bevy::prelude::*;

/// A rock has this many squares around it, and as many from its top to its bottom.
const CELLS: u32 = 256;
/// The angle that is left open at each pole.
const POLE_GAP: f32 = 0.01;

pub fn spawn_rocks(world: &mut World, side: u32) {
    let quantization = MESHLET_DEFAULT_VERTEX_POSITION_QUANTIZATION_FACTOR;
    let rock = MeshletMesh::from_mesh(&rock(), quantization).expect("the rock has no meshlets");
    let rock: Handle<MeshletMesh> = world.add_asset(rock);
    let grey: Handle<StandardMaterial> = world.add_asset(StandardMaterial {
        base_color: Color::linear_rgb(0.5, 0.5, 0.5),
        perceptual_roughness: 1.0,
        metallic: 0.0,
        ..default()
    });
    let place = |n: u32| 2.0 * n as f32 - side as f32;
    world.spawn_batch((0..side * side).map(|i| {
        let transform = Transform::from_xyz(place(i / side), 0.0, place(i % side));
        (MeshletMesh3d(rock.clone()), MeshMaterial3d(grey.clone()), transform)
    }));
}

pub fn viewpoint(side: u32) -> Transform {
    let eye = side as f32 * Vec3::new(0.0, 0.5, 1.3);
    Transform::from_translation(eye).looking_at(Vec3::ZERO, Vec3::Y)
}

/// Meshlets need normals and texture coordinates, which Lucerna's rock goes without.
fn rock() -> Mesh {
    let (mut positions, mut uvs, mut indices) = (Vec::new(), Vec::new(), Vec::new());
    for row in 0..=CELLS {
        for column in 0..=CELLS {
            let uv = UVec2::new(column, row).as_vec2() / CELLS as f32;
            let (u, v) = (TAU * uv.x, POLE_GAP + (PI - 2.0 * POLE_GAP) * uv.y);
            let bumps = |around: f32, down: f32| (around * u).sin() * (down * v).sin();
            let radius = 0.8 + 0.08 * bumps(9.0, 7.0) + 0.02 * bumps(40.0, 37.0);
            let outwards = Vec3::new(v.sin() * u.cos(), v.cos(), v.sin() * u.sin());
            positions.push(radius * outwards + 0.9 * Vec3::Y);
            uvs.push(uv);
            if row < CELLS && column < CELLS {
                let (corner, below) = (row * (CELLS + 1) + column, CELLS + 1);
                indices.extend([0, 1, below + 1, 0, below + 1, below].map(|step| corner + step));
            }
        }
    }
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
        .with_inserted_indices(Indices::U32(indices))
        .with_computed_area_weighted_normals()
}
