//! Lucerna's hecs world and its mirror on the GPU.
//!
//! A [`World`] holds entities, and notes which of them may have changed. Once a frame, a [`GpuScene`] packs and uploads
//! those alone.
//!
//! ```
//! use glam::Vec3;
//! use lucerna_content::TriangleMesh;
//! use lucerna_engine::{Mesh, Parent, Transform, World};
//!
//! let mut world = World::new();
//! let cart = world.spawn((Transform::default(),));
//! let load = world.spawn((Mesh::new(TriangleMesh::cube()), Transform::at(Vec3::Y), Parent(cart)));
//!
//! // This is all that it takes for the next frame to show the move.
//! *world.get_mut::<Transform>(cart)? = Transform::at(Vec3::X);
//! assert_eq!(world.world_transform(load), *Transform::at(Vec3::X + Vec3::Y));
//! # Ok::<(), hecs::QueryOneError>(())
//! ```

mod batch;
pub mod layout;
pub mod lights;
pub mod materials;
mod media;
mod mirror;
mod placed;
mod pool;
mod procedural;
pub mod registry;
mod split;
pub mod tracing;
pub mod view;
mod world;

pub use hecs::{self, Entity};
pub use lights::LightType;
pub use mirror::{Emitter, GpuScene, MeshEntry, PackedBuffer, Snapshot};
pub use procedural::ShapeType;
pub use world::*;

#[cfg(doctest)]
#[doc = include_str!("../../docs/world.md")]
struct Manual;
