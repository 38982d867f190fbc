//! A box around a mesh in any pose, at a cost that grows with its joints and morph targets and not with its vertices.

use glam::{Affine3A, Vec3};
use lucerna_content::{Bounds, TriangleMesh};

use crate::world::pose::Pose;

/// How many roundings a posed coordinate goes through, besides one for each joint and morph target.
const FIXED_ROUNDINGS: usize = 16;

/// What the bounds of a mesh's poses are made from.
pub(super) struct PoseBounds {
    whole: Bounds,
    /// Around the vertices that each used joint moves, and around those that none does.
    by_joint: Vec<Bounds>,
    unskinned: Bounds,
    /// Around each morph target's offsets, and zero.
    by_target: Vec<Bounds>,
    /// The least and the greatest sum of a vertex's weights, and the greatest size of the sum of its negative ones.
    weight_sums: [f32; 2],
    negative_weight: f32,
    most_influences: usize,
}

impl PoseBounds {
    /// `place_of` gives a joint's place among the `joint_count` that the mesh uses.
    pub fn new(
        mesh: &TriangleMesh,
        by_target: Vec<Bounds>,
        joint_count: usize,
        place_of: impl Fn(u16) -> usize,
    ) -> Self {
        let mut bounds = Self {
            whole: Bounds::EMPTY,
            by_joint: vec![Bounds::EMPTY; joint_count],
            unskinned: Bounds::EMPTY,
            by_target,
            weight_sums: [1.0; 2],
            negative_weight: 0.0,
            most_influences: 0,
        };
        for (vertex, &position) in mesh.positions.iter().enumerate().filter(|(_, at)| at.is_finite()) {
            let point = Bounds::around([position]);
            bounds.whole = bounds.whole.union(point);
            let (mut sum, mut negative, mut count) = (0.0, 0.0, 0);
            for (joint, weight) in mesh.influences(vertex) {
                let of_joint = &mut bounds.by_joint[place_of(joint)];
                *of_joint = of_joint.union(point);
                (sum, negative, count) = (sum + weight, negative - weight.min(0.0), count + 1);
            }
            if count == 0 {
                bounds.unskinned = bounds.unskinned.union(point);
                continue;
            }
            bounds.weight_sums = [bounds.weight_sums[0].min(sum), bounds.weight_sums[1].max(sum)];
            bounds.negative_weight = bounds.negative_weight.max(negative);
            bounds.most_influences = bounds.most_influences.max(count);
        }
        bounds
    }

    /// A box around the posed mesh, and the most by which rounding can move one of its coordinates.
    pub fn of(&self, pose: &Pose) -> (Bounds, f32) {
        let mut offsets = Bounds::around([Vec3::ZERO]);
        let mut roundings = FIXED_ROUNDINGS + self.most_influences;
        for (target, &weight) in self.by_target.iter().zip(&pose.morph_weights).filter(|(_, weight)| **weight != 0.0) {
            offsets = sum(offsets, scaled(*target, weight));
            roundings += 1;
        }
        let (mut bounds, mut magnitude) = (Bounds::EMPTY, 0.0_f32);
        let mut add = |part: Bounds, transform: &Affine3A| {
            if !part.is_empty() {
                let morphed = sum(part, offsets);
                let terms = transform.matrix3.abs() * morphed.min.abs().max(morphed.max.abs());
                magnitude = magnitude.max(terms.max_element() + transform.translation.abs().max_element());
                bounds = bounds.union(morphed.transformed(transform));
            }
        };
        add(if pose.joints.is_empty() { self.whole } else { self.unskinned }, &Affine3A::IDENTITY);
        self.by_joint.iter().zip(&pose.joints).for_each(|(&part, (_, transform))| add(part, transform));

        // So far it holds each vertex whose weights are positive and sum to 1.
        let [least, greatest] = self.weight_sums;
        let error = roundings as f32 * f32::EPSILON * magnitude * (greatest + 2.0 * self.negative_weight);
        let margin = self.negative_weight * bounds.size() + error;
        (sum(scaled(bounds, least).union(scaled(bounds, greatest)), Bounds { min: -margin, max: margin }), error)
    }
}

fn scaled(bounds: Bounds, factor: f32) -> Bounds {
    Bounds::around([factor * bounds.min, factor * bounds.max])
}

/// Around each sum of a point of one and a point of the other.
fn sum(one: Bounds, other: Bounds) -> Bounds {
    Bounds { min: one.min + other.min, max: one.max + other.max }
}
