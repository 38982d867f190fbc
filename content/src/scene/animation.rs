//! Keyframes and skeletons.

use glam::{Affine3A, Quat, Vec3};

/// A clip.
#[derive(Clone, Debug, Default)]
pub struct Animation {
    /// Its name in the file.
    pub name: String,
    /// What it moves.
    pub tracks: Vec<Track>,
}

/// The keyframes of one property of one node.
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
    pub times: Vec<f32>,
    /// Each key's components, or for a cubic spline its in-tangent, value and out-tangent.
    pub values: Vec<f32>,
}

/// What a [`Track`] sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// Three components.
    Translation,
    /// A quaternion.
    Rotation,
    /// Three components.
    Scale,
    /// One component for each morph target of the node's object.
    MorphWeights,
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
    pub inverse_binds: Vec<Affine3A>,
}
