//! Refines a mesh, and moves its vertices along their normals by a texture.

use glam::{Affine3A, IVec2, Vec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::checks::{ShapeFault, check_size, reserve_mesh};
use crate::limits::Budget;
use crate::{Coordinates, ImageTexture, Texture, TextureNode, TriangleMesh, Wrap};

/// New vertices are charged to the budget this many at a time.
const CHARGED_TOGETHER: usize = 1 << 12;

/// A texture that needs only a vertex's coordinates: constants and images, and their products and mixes.
#[derive(Clone, Copy)]
pub struct Heights<'a>(&'a Texture);

impl<'a> Heights<'a> {
    pub fn of(texture: &'a Texture) -> Option<Self> {
        value_at(texture, Vec2::ZERO).map(|_| Self(texture))
    }
}

fn value_at(texture: &Texture, uv: Vec2) -> Option<f32> {
    let Texture::Node(node) = texture else { return Some(texture.constant()?.x) };
    match &**node {
        TextureNode::Image(lookup) if lookup.mapping.source == Coordinates::Uv => Some(look_up(lookup, uv)),
        TextureNode::Product(first, second) => Some(value_at(first, uv)? * value_at(second, uv)?),
        TextureNode::Mix { from, to, amount } => {
            let from = value_at(from, uv)?;
            Some(from + (value_at(to, uv)? - from) * value_at(amount, uv)?)
        }
        _ => None,
    }
}

fn look_up(lookup: &ImageTexture, uv: Vec2) -> f32 {
    let size = lookup.image.size;
    let texel = |at: IVec2| {
        let [x, y] = [0, 1].map(|axis| wrapped(at[axis], size[axis].cast_signed(), lookup.wrap[axis]));
        x.zip(y).map_or(0.0, |(x, y)| lookup.channel.of(lookup.image.texel(x, y)).x)
    };
    let place = lookup.mapping.transform.transform_point2(uv) * size.as_vec2();
    if lookup.nearest {
        return texel(place.floor().as_ivec2());
    }
    let (corner, share) = ((place - 0.5).floor().as_ivec2(), (place - 0.5).fract_gl());
    let row = |y| [0, 1].map(|x| texel(corner.saturating_add(IVec2::new(x, y))));
    let [top, bottom] = [0, 1].map(row).map(|[left, right]| left + (right - left) * share.x);
    top + (bottom - top) * share.y
}

/// `None` where there is only black.
fn wrapped(index: i32, count: i32, wrap: Wrap) -> Option<u32> {
    let inside = match wrap {
        Wrap::Repeat => index.rem_euclid(count),
        Wrap::Mirror => index.rem_euclid(2 * count).min(2 * count - 1 - index.rem_euclid(2 * count)),
        Wrap::Clamp => index.clamp(0, count - 1),
        Wrap::Black => index,
    };
    (0..count).contains(&inside).then_some(inside.cast_unsigned())
}

/// The mesh, which has texture coordinates, with each edge shorter than `longest_edge` in the world before it is moved.
pub fn displace(
    source: &TriangleMesh,
    heights: Heights,
    to_world: Affine3A,
    longest_edge: f32,
    budget: &Budget,
) -> Result<TriangleMesh, ShapeFault> {
    let mut mesh = refine(source, to_world, longest_edge, budget)?;
    let vertices = mesh.positions.par_iter_mut().zip(&mesh.normals).zip(&mesh.uvs);
    vertices.for_each(|((position, &normal), &uv)| *position += normal * value_at(heights.0, uv).unwrap_or_default());
    mesh.normals = mesh.smooth_normals();
    Ok(mesh.checked()?)
}

/// Halves each triangle's longest edge until all are short. Every long edge is halved on both sides, so no crack opens.
fn refine(
    source: &TriangleMesh,
    to_world: Affine3A,
    longest_edge: f32,
    budget: &Budget,
) -> Result<TriangleMesh, ShapeFault> {
    check_least_size(source, to_world, longest_edge, budget)?;
    reserve_mesh(source.size(), budget)?;
    let normals = if source.normals.is_empty() { source.smooth_normals() } else { source.normals.clone() };
    let mut mesh =
        TriangleMesh { positions: source.positions.clone(), uvs: source.uvs.clone(), normals, ..Default::default() };
    let mut middles: FxHashMap<[u32; 2], u32> = FxHashMap::default();
    let mut waiting = source.triangles.clone();
    while let Some([a, b, c]) = waiting.pop() {
        let length = |[from, to, _]: &[u32; 3]| {
            to_world.transform_vector3(mesh.positions[*to as usize] - mesh.positions[*from as usize]).length()
        };
        let turns = [[a, b, c], [b, c, a], [c, a, b]].into_iter().filter(|turn| length(turn) >= longest_edge);
        let Some([from, to, apex]) = turns.max_by(|first, second| length(first).total_cmp(&length(second))) else {
            mesh.triangles.push([a, b, c]);
            continue;
        };
        let middle = *middles.entry([from.min(to), from.max(to)]).or_insert_with(|| add_middle(&mut mesh, from, to));
        waiting.extend([[from, middle, apex], [middle, to, apex]]);
        if (mesh.triangles.len() + waiting.len()).is_multiple_of(CHARGED_TOGETHER) {
            check_size(mesh.triangles.len() + waiting.len()).map_err(ShapeFault::TooLarge)?;
            reserve_mesh([CHARGED_TOGETHER; 2], budget)?;
        }
    }
    Ok(mesh)
}

/// Refuses at once what is sure to be too large: no triangle of the result covers more than half a square of the edge.
fn check_least_size(
    source: &TriangleMesh,
    to_world: Affine3A,
    longest_edge: f32,
    budget: &Budget,
) -> Result<(), ShapeFault> {
    let least_parts = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| to_world.transform_vector3(source.positions[index as usize]).as_dvec3());
        let [first, second] = [b - a, c - a].map(|edge| edge / f64::from(longest_edge));
        first.cross(second).length().max(first.length()).max(second.length())
    };
    let triangles = source.triangles.iter().map(least_parts).sum::<f64>() as usize;
    check_size(triangles).map_err(ShapeFault::TooLarge)?;
    budget.lend((triangles * size_of::<[Vec3; 2]>()) as u64).map(drop).map_err(ShapeFault::TooLarge)
}

fn add_middle(mesh: &mut TriangleMesh, from: u32, to: u32) -> u32 {
    let (from, to) = (from as usize, to as usize);
    mesh.positions.push(mesh.positions[from].midpoint(mesh.positions[to]));
    mesh.normals.push((mesh.normals[from] + mesh.normals[to]).normalize_or_zero());
    mesh.uvs.push(mesh.uvs[from].midpoint(mesh.uvs[to]));
    mesh.positions.len() as u32 - 1
}
