//! Cuts cubic curves into tubes and ribbons of triangles.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, Vec2, Vec3, vec2};

use crate::TriangleMesh;

/// A curve is cut into straight pieces that stray from it by about this share of its width.
const STRAY: f32 = 0.05;

/// One cubic Bézier segment of a curve.
#[derive(Clone, Copy)]
pub struct Segment {
    pub points: [Vec3; 4],
    /// At its start and its end.
    pub widths: [f32; 2],
    /// Those of a ribbon, at its start and its end. A tube has none.
    pub normals: Option<[Vec3; 2]>,
}

/// How finely segments are cut. The more there are, the smaller each is likely to look.
#[derive(Clone, Copy)]
pub struct Fineness {
    /// Even, so that each side of a tube faces another.
    sides: u32,
    most_pieces: u32,
}

impl Fineness {
    pub fn for_scene(curve_count: usize) -> Self {
        match curve_count {
            ..=2_000 => Self { sides: 12, most_pieces: 32 },
            2_001..=50_000 => Self { sides: 6, most_pieces: 8 },
            _ => Self { sides: 4, most_pieces: 4 },
        }
    }
}

impl Segment {
    /// The vertices and triangles that [`append_to`](Self::append_to) adds.
    pub fn size(&self, fineness: Fineness) -> [usize; 2] {
        let (pieces, sides) = (self.pieces(fineness) as usize, self.sides(fineness) as usize);
        [(pieces + 1) * (sides + 1), 2 * pieces * sides]
    }

    /// Adds its triangles. `u` runs along it, and `v` across a ribbon or once around a tube.
    pub fn append_to(&self, mesh: &mut TriangleMesh, fineness: Fineness) {
        let (pieces, sides) = (self.pieces(fineness), self.sides(fineness));
        let first = mesh.positions.len() as u32;
        // A polygon is as wide on average as the circle with its perimeter.
        let to_corner = (PI / sides as f32) / (PI / sides as f32).sin();
        let mut outwards = self.direction(0.0).any_orthonormal_vector();
        for ring in 0..=pieces {
            let u = ring as f32 / pieces as f32;
            let (center, along, width) = (self.point(u), self.direction(u), self.widths[0].lerp(self.widths[1], u));
            // A tube's seam is carried from ring to ring, so that it does not twist.
            outwards = self.normals.map_or(outwards, |[start, end]| start.slerp(end, u));
            outwards = outwards.reject_from_normalized(along).normalize_or(along.any_orthonormal_vector());
            let sideways = outwards.cross(along);
            for side in 0..=sides {
                let v = side as f32 / sides as f32;
                // The last corner of a tube is exactly its first.
                let turn = Vec2::from_angle(TAU * (side % sides) as f32 / sides as f32);
                let normal = turn.x * outwards + turn.y * sideways;
                let offset = if self.normals.is_some() { (v - 0.5) * sideways } else { 0.5 * to_corner * normal };
                mesh.positions.push(center + width * offset);
                mesh.normals.push(normal);
                mesh.uvs.push(vec2(u, v));
            }
        }
        for ring in 0..pieces {
            for side in 0..sides {
                let here = first + ring * (sides + 1) + side;
                let ahead = here + sides + 1;
                mesh.triangles.extend([[here, ahead, ahead + 1], [here, ahead + 1, here + 1]]);
            }
        }
    }

    fn sides(&self, fineness: Fineness) -> u32 {
        if self.normals.is_some() { 1 } else { fineness.sides }
    }

    /// Wang's bound on how far a cubic strays from its chords. A ribbon also needs pieces to twist in.
    fn pieces(&self, fineness: Fineness) -> u32 {
        const PIECES_PER_RADIAN: f32 = 8.0;
        let [a, b, c, d] = self.points;
        let bend = (a - 2.0 * b + c).length().max((b - 2.0 * c + d).length());
        let for_bend = (0.75 * bend / (STRAY * self.widths[0].max(self.widths[1]))).sqrt();
        let for_twist = self.normals.map_or(0.0, |[start, end]| PIECES_PER_RADIAN * start.angle_between(end));
        (for_bend.max(for_twist).ceil() as u32).clamp(1, fineness.most_pieces)
    }

    fn point(&self, u: f32) -> Vec3 {
        let [start, end] = self.tangent_ends(u);
        start.lerp(end, u)
    }

    /// Where control points coincide, the chord stands in for the tangent.
    fn direction(&self, u: f32) -> Vec3 {
        let [start, end] = self.tangent_ends(u);
        (end - start).normalize_or((self.points[3] - self.points[0]).normalize_or(Vec3::Z))
    }

    /// The last two points of de Casteljau's construction.
    fn tangent_ends(&self, u: f32) -> [Vec3; 2] {
        let [a, b, c] = [0, 1, 2].map(|index| self.points[index].lerp(self.points[index + 1], u));
        [a.lerp(b, u), b.lerp(c, u)]
    }
}
