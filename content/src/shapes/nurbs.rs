//! Tessellates rational B-spline surfaces.

use std::ops::RangeInclusive;

use glam::{FloatExt, Vec2, Vec4};

use crate::TriangleMesh;

const HIGHEST_ORDER: usize = 16;
/// The cells along each side of a surface: pbrt's own tessellation.
pub const NURBS_CELLS: u32 = 29;

/// The basis of a spline along one direction.
pub struct Knots<'a> {
    knots: &'a [f32],
    order: usize,
    /// The part of the spline that is drawn.
    span: [f32; 2],
}

impl<'a> Knots<'a> {
    /// The basis for `points` control points, drawn where `wanted` overlaps its domain.
    pub fn new(knots: &'a [f32], points: usize, order: usize, wanted: RangeInclusive<f32>) -> Result<Self, String> {
        if !(2..=HIGHEST_ORDER.min(points)).contains(&order) {
            return Err(format!("an order must be from 2 to {HIGHEST_ORDER}, and at most the number of points"));
        }
        if knots.len() != points + order || !knots.is_sorted() {
            return Err(format!("{points} points of order {order} need {} ascending knots", points + order));
        }
        Ok(Self { knots, order, span: [knots[order - 1].max(*wanted.start()), knots[points].min(*wanted.end())] })
    }

    fn points(&self) -> usize {
        self.knots.len() - self.order
    }

    fn parameter(&self, fraction: f32) -> f32 {
        self.span[0].lerp(self.span[1], fraction)
    }

    /// De Boor's algorithm, a `fraction` of the way along the span.
    fn evaluate(&self, fraction: f32, point: impl Fn(usize) -> Vec4) -> Vec4 {
        let t = self.parameter(fraction);
        let first = self.knots.partition_point(|&knot| knot <= t).clamp(self.order, self.points()) - self.order;
        let mut blend: Vec<_> = (first..first + self.order).map(point).collect();
        for level in 1..self.order {
            for i in (level..self.order).rev() {
                let (low, high) = (self.knots[first + i], self.knots[first + i + self.order - level]);
                blend[i] = blend[i - 1].lerp(blend[i], if high > low { (t - low) / (high - low) } else { 0.0 });
            }
        }
        blend[self.order - 1]
    }
}

/// Tessellates the surface with these homogeneous control points, which run along `u` first.
pub fn nurbs(u: &Knots, v: &Knots, points: &[Vec4]) -> Result<TriangleMesh, String> {
    if points.len() != u.points() * v.points() {
        return Err(format!("there are {} control points for a net of {}x{}", points.len(), u.points(), v.points()));
    }
    let mut mesh = TriangleMesh::smooth_grid(NURBS_CELLS, NURBS_CELLS, |uv| {
        let point = v.evaluate(uv.y, |row| u.evaluate(uv.x, |column| points[row * u.points() + column]));
        point.truncate() / point.w
    });
    mesh.uvs.iter_mut().for_each(|uv| *uv = Vec2::new(u.parameter(uv.x), v.parameter(uv.y)));
    Ok(mesh)
}
