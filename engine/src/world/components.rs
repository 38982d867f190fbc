//! The components that the renderer reads, besides those that `lucerna_content` defines.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use hecs::Entity;
use lucerna_content::{self as content, Geometry};

/// From an entity's space to its [`Parent`]'s, or to the world's. It may shear and mirror. With none, the two spaces
/// are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Transform(pub Affine3A);

impl Transform {
    /// Stands at `position`, unturned.
    pub fn at(position: Vec3) -> Self {
        Self(Affine3A::from_translation(position))
    }

    /// Stands at `position`, with -z towards `target` and +y as near to the world's as can be.
    pub fn looking_at(position: Vec3, target: Vec3) -> Self {
        Self(content::look_at(position, target, Vec3::Y))
    }

    /// Replaces the rotation, scale and shear, and keeps the position.
    pub fn set_rotation(&mut self, rotation: Quat) {
        self.0.matrix3 = glam::Mat3A::from_quat(rotation);
    }
}

impl Deref for Transform {
    type Target = Affine3A;

    fn deref(&self) -> &Affine3A {
        &self.0
    }
}

impl DerefMut for Transform {
    fn deref_mut(&mut self) -> &mut Affine3A {
        &mut self.0
    }
}

/// The entity that this one moves with. The link is ignored if that entity is gone, or if it is part of a cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parent(pub Entity);

/// The shape to draw. Entities that share the `Arc` share one copy on the GPU, and one draw.
#[derive(Clone, Debug)]
pub struct Mesh(pub Arc<Geometry>);

impl Mesh {
    /// A new shape. Clone the result to share it.
    pub fn new(geometry: impl Into<Geometry>) -> Self {
        Self(Arc::new(geometry.into()))
    }
}

/// How a [`Mesh`] scatters light. With none, it is matte grey. To edit one entity's, use [`Arc::make_mut`].
#[derive(Clone, Debug)]
pub struct Material(pub Arc<content::Material>);

impl Material {
    /// A new material. Clone the result to share it.
    pub fn new(material: content::Material) -> Self {
        Self(Arc::new(material))
    }
}

/// What people call the entity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(pub String);

/// Bends the entity's [`Mesh`]. The mesh then follows the joints, wherever the entity itself stands.
#[derive(Clone, Debug)]
pub struct Skeleton {
    /// The entities that the mesh's joint indices refer to.
    pub joints: Arc<[Entity]>,
    /// For each joint, from the mesh's space to the joint's in the bind pose.
    pub inverse_binds: Arc<[Affine3A]>,
}

/// How much of each of its [`Mesh`]'s morph targets the entity shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphWeights(pub Vec<f32>);
