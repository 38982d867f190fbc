//! Plain scene data: what every loader produces.
//!
//! Shared things sit behind an [`Arc`], and two users of one `Arc` share one copy on the GPU. Colours are linear
//! RGB with sRGB's primaries. Angles are radians. Every quirk of a file format is resolved by its loader.

mod animation;
mod camera;
mod geometry;
mod light;
mod material;
mod texture;

use std::sync::Arc;

use glam::Affine3A;

pub use animation::*;
pub use camera::*;
pub use geometry::*;
pub use light::*;
pub use material::*;
pub use texture::*;

/// Everything in a scene file.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The hierarchy. A parent comes before its children.
    pub nodes: Vec<Node>,
    /// The file's animation clips.
    pub animations: Vec<Animation>,
    /// The image that the file asks for.
    pub film: Film,
    /// Features that would change the image, and that the loader replaced with a stand-in or left out.
    pub unsupported: Vec<Unsupported>,
}

/// One place in the hierarchy, and what stands there.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// Its name in the file, if it has one.
    pub name: Option<String>,
    /// An index into [`Scene::nodes`].
    pub parent: Option<usize>,
    /// From this node's space to its parent's. It may shear and mirror.
    pub transform: Affine3A,
    /// A surface to draw.
    pub object: Option<Object>,
    /// A light with no surface.
    pub light: Option<Light>,
    /// A point of view. The first in the scene is the default.
    pub camera: Option<Camera>,
}

/// A shape and how it looks.
#[derive(Clone, Debug)]
pub struct Object {
    /// The shape, in the node's space.
    pub geometry: Arc<Geometry>,
    /// How the surface scatters light.
    pub material: Arc<Material>,
    /// Which side is the front, and whether the back is drawn.
    pub sides: Sides,
    /// Makes the surface an area light.
    pub emission: Option<Emission>,
    /// Makes holes in the surface.
    pub cutout: Option<Cutout>,
    /// What fills the space on each side. With `None`, a ray that passes through stays in the medium it was in.
    pub media: Option<Media>,
    /// Bends the mesh with a skeleton.
    pub skin: Option<Arc<Skin>>,
    /// One weight for each of the mesh's morph targets.
    pub morph_weights: Vec<f32>,
}

/// A feature of a file that Lucerna cannot render.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported {
    /// The file and line, or the place in a glTF document.
    pub location: String,
    /// What the file asks for.
    pub feature: String,
}
