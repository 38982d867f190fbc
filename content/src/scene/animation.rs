//! Keyframes and skeletons.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::TriangleMesh;

/// A clip.
#[derive(Clone, Debug, Default)]
pub struct Animation {
    /// Its name in the file.
    pub name: String,
    /// What it moves.
    pub tracks: Vec<Track>,
}

impl Animation {
    /// The time of the last key, in seconds.
    pub fn duration(&self) -> f32 {
        self.tracks.iter().filter_map(|track| track.times.last().copied()).fold(0.0, f32::max)
    }
}

/// The keyframes of one property of one node. Tracks may share their keys.
#[derive(Clone, Debug)]
pub struct Track {
    /// An index into [`Scene::nodes`](super::Scene::nodes).
    pub node: usize,
    /// The node's scale, rotation and translation where no track sets them.
    pub rest: (Vec3, Quat, Vec3),
    /// What the values set.
    pub property: Property,
    /// How to get from one key to the next.
    pub interpolation: Interpolation,
    /// The keys' times, in seconds, ascending. Never empty.
    pub times: Arc<[f32]>,
    /// Each key's components, or for a cubic spline its in-tangent, value and out-tangent.
    pub values: Arc<[f32]>,
}

impl Track {
    /// Checks that there are keys, and that the values are those of a property with `width` components.
    pub(crate) fn check_counts(&self, width: usize) -> Result<(), String> {
        let (keys, found) = (self.times.len(), self.values.len());
        let needed = keys * width * if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        if keys == 0 {
            Err("there must be at least one key".into())
        } else if found != needed {
            Err(format!("{keys} keys need {needed} numbers, not {found}"))
        } else {
            Ok(())
        }
    }

    /// The property's components at `time`, in seconds. The first and last keys hold beyond their times.
    pub fn sample(&self, time: f32) -> Vec<f32> {
        let next = self.times.partition_point(|&key| key <= time);
        let key = next.saturating_sub(1);
        let mut value = if next == 0 || next == self.times.len() {
            self.key(key)[1].to_vec()
        } else {
            let span = self.times[next] - self.times[key];
            self.between(key, (time - self.times[key]) / span, span)
        };
        if self.property == Property::Rotation {
            unit_rotation(&value).write_to_slice(&mut value);
        }
        value
    }

    /// A key's in-tangent, value and out-tangent. Only splines have tangents.
    fn key(&self, index: usize) -> [&[f32]; 3] {
        let stride = self.values.len() / self.times.len();
        let key = &self.values[index * stride..][..stride];
        match self.interpolation {
            Interpolation::CubicSpline => [0, 1, 2].map(|part| &key[part * stride / 3..][..stride / 3]),
            _ => [&[], key, &[]],
        }
    }

    /// The value a fraction `t` of the way from `key` to the next, which is `span` seconds later.
    fn between(&self, key: usize, t: f32, span: f32) -> Vec<f32> {
        let ([_, from, leaving], [arriving, to, _]) = (self.key(key), self.key(key + 1));
        match (self.interpolation, self.property) {
            (Interpolation::Step, _) => from.to_vec(),
            (Interpolation::Linear, Property::Rotation) => {
                unit_rotation(from).slerp(unit_rotation(to), t).to_array().to_vec()
            }
            (Interpolation::Linear, _) => from.iter().zip(to).map(|(from, to)| from + (to - from) * t).collect(),
            (Interpolation::CubicSpline, _) => {
                let blend = t * t * (3.0 - 2.0 * t);
                let slopes = |i: usize| span * t * (1.0 - t) * ((1.0 - t) * leaving[i] - t * arriving[i]);
                (0..from.len()).map(|i| from[i] + (to[i] - from[i]) * blend + slopes(i)).collect()
            }
        }
    }
}

/// Keys are often off unit length, which interpolation along an arc assumes.
fn unit_rotation(components: &[f32]) -> Quat {
    Quat::from_vec4(Vec4::from_slice(components).normalize_or(Vec4::W))
}

/// What a [`Track`] sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    /// Three components.
    Translation,
    /// A quaternion.
    Rotation,
    /// Three components.
    Scale,
    /// One component for each morph target of the node's object.
    MorphWeights,
    /// Any number of components, for the node's material, light or camera.
    Parameter {
        /// An index into [`Scene::drivers`](super::Scene::drivers).
        driver: u32,
        /// Its number there.
        parameter: u32,
    },
}

/// How to get from one key to the next, as glTF defines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// Hold the earlier key.
    Step,
    /// A straight line, or for a rotation the shortest arc.
    Linear,
    /// A cubic Hermite spline.
    CubicSpline,
}

/// A skeleton. A skinned mesh follows its joints and ignores its own node's transform.
#[derive(Clone, Debug, Default)]
pub struct Skin {
    /// Indices into [`Scene::nodes`](super::Scene::nodes).
    pub joints: Vec<usize>,
    /// For each joint, from the mesh's space to the joint's in the bind pose.
    pub inverse_binds: Arc<[Affine3A]>,
}

impl Skin {
    /// A mesh's vertices in world space, given every node's world transform.
    pub fn posed_positions(&self, mesh: &TriangleMesh, transforms: &[Affine3A]) -> impl Iterator<Item = Vec3> {
        let follow = move |joint: usize, position: Vec3| {
            transforms[self.joints[joint]].transform_point3(self.inverse_binds[joint].transform_point3(position))
        };
        mesh.positions.iter().take(mesh.joints.len()).enumerate().map(move |(vertex, &position)| {
            mesh.influences(vertex).map(|(joint, weight)| weight * follow(joint.into(), position)).sum()
        })
    }
}
