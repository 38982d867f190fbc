//! Loop's subdivision surfaces (1987), with Warren's weights and creased boundaries.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::checks::ShapeFault;
use crate::TriangleMesh;
use crate::limits::Budget;

/// The memory for edges and rings while a surface is subdivided, for each triangle that comes out.
const WORKING_BYTES: u64 = 160;

/// About the vertices and triangles that a cage comes to. The caller of [`loop_subdivide`] reserves them.
pub fn subdivided_size(vertices: usize, triangles: usize, levels: u32) -> [usize; 2] {
    let triangles = triangles.max(1).saturating_mul(4usize.saturating_pow(levels));
    [vertices.saturating_add(triangles / 2), triangles]
}

/// Subdivides a checked mesh `levels` times, moves its vertices to the limit surface and gives them its normals.
pub fn loop_subdivide(mut mesh: TriangleMesh, levels: u32, budget: &Budget) -> Result<TriangleMesh, ShapeFault> {
    let [_, triangles] = subdivided_size(mesh.positions.len(), mesh.triangles.len(), levels);
    let _loan = budget.lend(WORKING_BYTES.saturating_mul(triangles as u64)).map_err(ShapeFault::TooLarge)?;
    for _ in 0..levels {
        mesh = subdivided(&mesh);
    }
    let (edges, _) = find_edges(&mesh);
    mesh.positions = smoothed(&mesh, &edges, 1.0 / 5.0, |valence| 1.0 / (valence + 3.0 / (8.0 * beta(valence))));
    mesh.normals = limit_normals(&mesh);
    Ok(mesh)
}

struct Edge {
    ends: [u32; 2],
    /// The sum of the far corners of the triangles that share it.
    wings: Vec3,
    triangles: u32,
}

impl Edge {
    fn is_crease(&self) -> bool {
        self.triangles != 2
    }
}

/// The weight of each neighbour of an interior vertex.
fn beta(valence: f32) -> f32 {
    if valence == 3.0 { 3.0 / 16.0 } else { 3.0 / (8.0 * valence) }
}

/// Each edge once, and for each triangle the edges that start at its corners.
fn find_edges(mesh: &TriangleMesh) -> (Vec<Edge>, Vec<[u32; 3]>) {
    let mut edges = Vec::new();
    let mut known = FxHashMap::default();
    let mut edge_of = |start: u32, end: u32, wing: u32| {
        let ends = [start.min(end), start.max(end)];
        let index = *known.entry(ends).or_insert_with(|| {
            edges.push(Edge { ends, wings: Vec3::ZERO, triangles: 0 });
            edges.len() - 1
        });
        edges[index].wings += mesh.positions[wing as usize];
        edges[index].triangles += 1;
        index as u32
    };
    let sides =
        mesh.triangles.iter().map(|&[a, b, c]| [edge_of(a, b, c), edge_of(b, c, a), edge_of(c, a, b)]).collect();
    (edges, sides)
}

/// Blends each vertex with its neighbours: along the crease if it lies on one, else with all of them.
fn smoothed(mesh: &TriangleMesh, edges: &[Edge], crease_weight: f32, weight: impl Fn(f32) -> f32) -> Vec<Vec3> {
    // Sums of neighbours, with their number in `w`.
    let mut rings = vec![[glam::Vec4::ZERO; 2]; mesh.positions.len()];
    for edge in edges {
        let [a, b] = edge.ends.map(|end| end as usize);
        for (vertex, neighbour) in [(a, b), (b, a)] {
            rings[vertex][usize::from(edge.is_crease())] += mesh.positions[neighbour].extend(1.0);
        }
    }
    let blend =
        |position: Vec3, ring: glam::Vec4, weight: f32| position + weight * (ring.truncate() - ring.w * position);
    let smooth = |(&position, [interior, crease]): (&Vec3, [glam::Vec4; 2])| match crease.w {
        0.0 if interior.w > 0.0 => blend(position, interior, weight(interior.w)),
        2.0 => blend(position, crease, crease_weight),
        _ => position,
    };
    mesh.positions.iter().zip(rings).map(smooth).collect()
}

fn subdivided(mesh: &TriangleMesh) -> TriangleMesh {
    let (edges, sides) = find_edges(mesh);
    let mut positions = smoothed(mesh, &edges, 1.0 / 8.0, beta);
    positions.extend(edges.iter().map(|edge| {
        let ends: Vec3 = edge.ends.iter().map(|&end| mesh.positions[end as usize]).sum();
        if edge.is_crease() { ends / 2.0 } else { (3.0 * ends + edge.wings) / 8.0 }
    }));
    let split = |(&[a, b, c], sides): (&[u32; 3], [u32; 3])| {
        let [ab, bc, ca] = sides.map(|side| mesh.positions.len() as u32 + side);
        [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
    };
    let triangles = mesh.triangles.iter().zip(sides).flat_map(split).collect();
    TriangleMesh { positions, triangles, ..TriangleMesh::default() }
}

/// Normals from the tangent masks where a vertex has a closed ring, and from its triangles elsewhere.
fn limit_normals(mesh: &TriangleMesh) -> Vec<Vec3> {
    let mut corners: Vec<_> = mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]).collect();
    corners.sort_unstable();
    let mut normals = mesh.smooth_normals();
    for fan in corners.chunk_by(|a, b| a[0] == b[0]) {
        if let Some(normal) = ring_normal(fan, &mesh.positions) {
            normals[fan[0][0] as usize] = normal;
        }
    }
    normals
}

/// Walks the sorted triangles around one vertex, which is the first corner of each.
fn ring_normal(fan: &[[u32; 3]], positions: &[Vec3]) -> Option<Vec3> {
    let [center, mut neighbour, _] = fan[0];
    let (mut tangent, mut bitangent) = (Vec3::ZERO, Vec3::ZERO);
    for step in 0..fan.len() {
        let mask = Vec2::from_angle(TAU * step as f32 / fan.len() as f32);
        let spoke = positions[neighbour as usize] - positions[center as usize];
        tangent += mask.x * spoke;
        bitangent += mask.y * spoke;
        neighbour = fan[fan.binary_search_by_key(&neighbour, |corner| corner[1]).ok()?][2];
    }
    tangent.cross(bitangent).try_normalize().filter(|_| neighbour == fan[0][1] && fan.len() > 2)
}
