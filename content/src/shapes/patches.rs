//! Tessellates smooth parametric surfaces.

use std::ops::{Add, Mul};

use glam::{Vec2, Vec3};

use super::Faceted;
use super::checks::{check_attribute, check_indices};
use super::quadric::SEGMENTS_PER_TURN;
use crate::TriangleMesh;

impl TriangleMesh {
    /// Samples a smooth surface over the unit square. Its front is where `u` runs counter-clockwise into `v`.
    pub(crate) fn smooth_grid(columns: u32, rows: u32, position: impl Fn(Vec2) -> Vec3) -> Self {
        const STEP: f32 = 2e-3;
        Self::grid(columns, rows, |uv| {
            // Keeping clear of the edges also keeps clear of a pole, where one derivative vanishes.
            let inner = uv.clamp(Vec2::splat(STEP), Vec2::splat(1.0 - STEP));
            let slope =
                |axis: Vec2| (position(inner + STEP * axis) - position(inner - STEP * axis)).normalize_or_zero();
            (position(uv), slope(Vec2::X).cross(slope(Vec2::Y)).normalize_or_zero())
        })
    }

    /// Sweeps a curve about z, through `angle`. The curve's parameter is `v`.
    pub(crate) fn revolved(angle: f32, profile: impl Fn(f32) -> Vec3) -> Self {
        Self::smooth_grid(SEGMENTS_PER_TURN, SEGMENTS_PER_TURN / 2, |uv| profile(uv.y).rotate_z(uv.x * angle))
    }
}

fn bilerp<T: Copy + Add<Output = T> + Mul<f32, Output = T>>([a, b, c, d]: [T; 4], uv: Vec2) -> T {
    (a * (1.0 - uv.x) + b * uv.x) * (1.0 - uv.y) + (c * (1.0 - uv.x) + d * uv.x) * uv.y
}

fn corners<T: Copy>(values: &[T], patch: [u32; 4]) -> Option<[T; 4]> {
    (!values.is_empty()).then(|| patch.map(|index| values[index as usize]))
}

/// Tessellates bilinear patches, whose corners are at (0, 0), (1, 0), (0, 1) and (1, 1) and index `vertices`.
/// A parallelogram becomes two triangles.
pub fn bilinear_patches(vertices: &TriangleMesh, patches: &[[u32; 4]]) -> Result<Faceted, String> {
    const CELLS_IN_MESH: usize = 1 << 18;
    let count = vertices.positions.len();
    check_indices(patches.as_flattened(), count)?;
    check_attribute("normals", &vertices.normals, count)?;
    check_attribute("texture coordinates", &vertices.uvs, count)?;
    let finest = (CELLS_IN_MESH / patches.len().max(1)).isqrt().clamp(1, 16) as u32;
    let mut shape = Faceted::from(TriangleMesh::default());
    for &patch in patches {
        let positions = patch.map(|index| vertices.positions[index as usize]);
        let (normals, uvs) = (corners(&vertices.normals, patch), corners(&vertices.uvs, patch));
        let is_twisted = |[a, b, c, d]: [Vec3; 4]| (a + d - b - c).length() > 1e-4 * a.distance(d);
        let twisted = is_twisted(positions) || uvs.is_some_and(|uvs| is_twisted(uvs.map(|uv| uv.extend(0.0))));
        let cells = if twisted { finest } else { 1 };
        let mut piece = TriangleMesh::smooth_grid(cells, cells, |uv| bilerp(positions, uv));
        if let Some(normals) = normals {
            piece.normals = piece.uvs.iter().map(|&uv| bilerp(normals, uv)).collect();
        }
        if let Some(uvs) = uvs {
            piece.uvs.iter_mut().for_each(|uv| *uv = bilerp(uvs, *uv));
        }
        let start = shape.mesh.triangles.len();
        shape.mesh.append(&piece);
        shape.patches.push(start..shape.mesh.triangles.len());
    }
    Ok(shape)
}
