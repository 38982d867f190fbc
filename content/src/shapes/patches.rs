//! Tessellates smooth parametric surfaces.

use std::ops::{Add, Mul};

use glam::{UVec2, Vec2, Vec3};

use super::Faceted;
use super::checks::{ShapeFault, check_indices, reserve_mesh};
use super::quadric::SEGMENTS_PER_TURN;
use crate::limits::Budget;
use crate::{Bounds, TriangleMesh};

/// The cells around a surface of revolution, and along its profile.
pub const REVOLVED_CELLS: UVec2 = UVec2::new(SEGMENTS_PER_TURN, SEGMENTS_PER_TURN / 2);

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
        Self::smooth_grid(REVOLVED_CELLS.x, REVOLVED_CELLS.y, |uv| profile(uv.y).rotate_z(uv.x * angle))
    }
}

fn bilerp<T: Copy + Add<Output = T> + Mul<f32, Output = T>>([a, b, c, d]: [T; 4], uv: Vec2) -> T {
    (a * (1.0 - uv.x) + b * uv.x) * (1.0 - uv.y) + (c * (1.0 - uv.x) + d * uv.x) * uv.y
}

fn corners<T: Copy>(values: &[T], patch: [u32; 4]) -> Option<[T; 4]> {
    (!values.is_empty()).then(|| patch.map(|index| values[index as usize]))
}

/// How far the last of four corners is from making a parallelogram. The middle of their patch is a quarter of this
/// away from the middle of their two triangles.
fn twist([a, b, c, d]: [Vec3; 4]) -> f32 {
    (a + d - b - c).length()
}

/// One patch of a mesh, cut into `cells` by `cells` squares.
fn patch_grid(
    vertices: &TriangleMesh,
    patch: [u32; 4],
    cells: u32,
    budget: &Budget,
) -> Result<TriangleMesh, ShapeFault> {
    reserve_mesh([(cells + 1).pow(2), 2 * cells.pow(2)].map(|count| count as usize), budget)?;
    let positions = patch.map(|index| vertices.positions[index as usize]);
    let mut piece = TriangleMesh::smooth_grid(cells, cells, |uv| bilerp(positions, uv));
    if let Some(normals) = corners(&vertices.normals, patch) {
        piece.normals = piece.uvs.iter().map(|&uv| bilerp(normals, uv)).collect();
    }
    if let Some(uvs) = corners(&vertices.uvs, patch) {
        piece.uvs.iter_mut().for_each(|uv| *uv = bilerp(uvs, *uv));
    }
    Ok(piece)
}

/// Tessellates bilinear patches, whose corners are at (0, 0), (1, 0), (0, 1) and (1, 1) and index `vertices`.
/// A parallelogram becomes two triangles.
pub fn bilinear_patches(vertices: &TriangleMesh, patches: &[[u32; 4]], budget: &Budget) -> Result<Faceted, ShapeFault> {
    const CELLS_IN_MESH: usize = 1 << 18;
    check_indices(patches.as_flattened(), vertices.positions.len())?;
    let finest = (CELLS_IN_MESH / patches.len().max(1)).isqrt().clamp(1, 16) as u32;
    let mut shape = Faceted::from(TriangleMesh::default());
    for &patch in patches {
        let is_twisted = |points: [Vec3; 4]| twist(points) > 1e-4 * points[0].distance(points[3]);
        let twisted = is_twisted(patch.map(|index| vertices.positions[index as usize]))
            || corners(&vertices.uvs, patch).is_some_and(|uvs| is_twisted(uvs.map(|uv| uv.extend(0.0))));
        let start = shape.mesh.triangles.len();
        shape.mesh.append(&patch_grid(vertices, patch, if twisted { finest } else { 1 }, budget)?);
        shape.patches.push(start..shape.mesh.triangles.len());
    }
    Ok(shape)
}

/// Makes bilinear patches of a mesh's quads. Each of its `patches` is the two triangles `a b c` and `a c d`.
///
/// A quad is cut only as finely as it must be to stay within a share of the whole mesh's size. So the small quads of
/// a dense mesh cost nothing.
pub fn curve_quads(shape: Faceted, budget: &Budget) -> Result<Faceted, ShapeFault> {
    const TOLERANCE: f32 = 1e-3;
    let Faceted { mut mesh, patches } = shape;
    if patches.is_empty() {
        return Ok(mesh.into());
    }
    mesh.check_counts()?;
    let bounds = Bounds::around(mesh.positions.iter().copied().filter(|position| position.is_finite()));
    let allowed = TOLERANCE * bounds.min.distance(bounds.max);
    let flat = std::mem::take(&mut mesh.triangles);
    let (mut curved, mut done) = (Vec::with_capacity(patches.len()), 0);
    for quad in patches {
        mesh.triangles.extend(&flat[done..quad.start]);
        let start = mesh.triangles.len();
        let ([a, b, c], [_, _, d]) = (flat[quad.start], flat[quad.start + 1]);
        let gap = quad_gap(&mesh, [a, b, d, c]);
        if gap > allowed && gap.is_finite() && allowed > 0.0 {
            // The gap falls with the square of the number of cells.
            let mut piece = patch_grid(&mesh, [a, b, d, c], (gap / allowed).sqrt().ceil() as u32, budget)?;
            piece.normals.retain(|_| !mesh.normals.is_empty());
            piece.uvs.retain(|_| !mesh.uvs.is_empty());
            mesh.append(&piece);
        } else {
            mesh.triangles.extend(&flat[quad.clone()]);
        }
        curved.push(start..mesh.triangles.len());
        done = quad.end;
    }
    mesh.triangles.extend(&flat[done..]);
    Ok(Faceted { mesh, patches: curved })
}

/// How far a point of a patch can be from the same point of its two triangles. With no texture to tell points apart,
/// only what is out of the plane counts.
fn quad_gap(mesh: &TriangleMesh, patch: [u32; 4]) -> f32 {
    let points @ [a, b, c, d] = patch.map(|index| mesh.positions[index as usize]);
    let out_of_plane = || (a + d - b - c).dot((d - a).cross(c - b).normalize_or_zero()).abs();
    let gap = if mesh.uvs.is_empty() { out_of_plane() } else { twist(points) };
    gap / 4.0
}
