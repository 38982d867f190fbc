//! Plain scene data: what every loader produces.
//!
//! Shared things sit behind an [`Arc`], and two users of one `Arc` share one copy on the GPU. Colours are linear
//! RGB with sRGB's primaries. Angles are radians. Every quirk of a file format is resolved by its loader.

mod animation;
mod bounds;
mod camera;
mod check;
mod disney;
mod dispersion;
mod driver;
mod geometry;
mod hair;
mod integrator;
mod lens;
mod light;
mod look;
mod material;
mod measured;
mod medium;
mod parts;
mod roughness;
mod subsurface;
mod texture;
mod voxels;

use std::path::PathBuf;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

pub use animation::*;
pub use bounds::*;
pub use camera::*;
pub use disney::Disney;
pub use dispersion::Dispersion;
pub use driver::{Driven, DrivenValues, Driver};
pub use geometry::*;
pub use hair::Hair;
pub use integrator::*;
pub(crate) use lens::LensRow;
pub use lens::{CompoundLens, LensSurface};
pub use light::*;
pub use look::*;
pub use material::*;
pub use measured::{MeasuredBrdf, Squares};
pub use medium::*;
pub use roughness::{Remap, Roughness};
pub use subsurface::{Filling, FillingSpectra, Subsurface};
pub use texture::*;
pub use voxels::{GridPlacement, VoxelGrid};

/// Everything in a scene file.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The hierarchy. A parent comes before its children.
    pub nodes: Vec<Node>,
    /// The file's animation clips.
    pub animations: Vec<Animation>,
    /// What makes the materials, lights and cameras that those clips animate.
    pub drivers: Vec<Arc<Driver>>,
    /// Other sets of materials for its objects.
    pub variants: Vec<MaterialVariant>,
    /// The image that the file asks for.
    pub film: Film,
    /// Features that would change the image, and that the loader replaced with a stand-in or left out.
    pub unsupported: Vec<Unsupported>,
    /// Features that the path tracer renders, and that the hybrid pipeline replaces or leaves out.
    pub unsupported_in_hybrid: Vec<Unsupported>,
    /// Faults of the file that do not keep it from being rendered right.
    pub warnings: Vec<Warning>,
    /// The kind of file that it came from.
    pub convention: Convention,
    /// The format of a model, which is a scene with glTF's convention.
    pub model_format: ModelFormat,
    /// Every file that it was read from.
    pub files: Vec<PathBuf>,
}

/// A format whose files follow [`Convention::Gltf`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ModelFormat {
    /// glTF 2.0, and scenes made in code.
    #[default]
    Gltf,
    /// Wavefront OBJ.
    Obj,
    /// Autodesk FBX.
    Fbx,
    /// A PLY file by itself.
    Ply,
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

/// A fault of a file that Lucerna reads past, as the format's own renderer does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// The file and line, or the place in a glTF document.
    pub location: String,
    /// What is wrong, and what is done about it.
    pub text: String,
}

impl std::fmt::Display for Warning {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.location, self.text)
    }
}

impl Scene {
    /// Adds an [`Object`], a [`Light`] or a [`Camera`] with no parent, and returns its node's index.
    pub fn add(&mut self, transform: Affine3A, item: impl Into<Node>) -> usize {
        self.nodes.push(Node { transform, ..item.into() });
        self.nodes.len() - 1
    }

    /// For each node, from its space to the world's.
    pub fn world_transforms(&self) -> Vec<Affine3A> {
        let mut transforms: Vec<Affine3A> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            transforms.push(node.parent.map_or(node.transform, |parent| transforms[parent] * node.transform));
        }
        transforms
    }

    /// A box around all objects, in world space, with no animation playing.
    pub fn bounds(&self) -> Bounds {
        let transforms = self.world_transforms();
        let mut known = FxHashMap::default();
        let mut bounds = Bounds::EMPTY;
        for (node, transform) in self.nodes.iter().zip(&transforms) {
            let Some(object) = &node.object else { continue };
            bounds = bounds.union(match (&object.skin, &*object.geometry) {
                (Some(skin), Geometry::Triangles(mesh)) => Bounds::around(skin.posed_positions(mesh, &transforms)),
                (_, geometry) => known
                    .entry(Arc::as_ptr(&object.geometry))
                    .or_insert_with(|| geometry.bounds())
                    .transformed(transform),
            });
        }
        bounds
    }
}

impl Object {
    /// A solid surface that emits nothing, and is drawn from both sides.
    pub fn new(geometry: impl Into<Arc<Geometry>>, material: impl Into<Arc<Material>>) -> Self {
        Self {
            geometry: geometry.into(),
            material: material.into(),
            sides: Sides::default(),
            emission: None,
            cutout: None,
            media: None,
            skin: None,
            morph_weights: Vec::new(),
        }
    }
}

impl From<Object> for Node {
    fn from(object: Object) -> Self {
        Self { object: Some(object), ..Self::default() }
    }
}

impl From<Light> for Node {
    fn from(light: Light) -> Self {
        Self { light: Some(light), ..Self::default() }
    }
}

impl From<Camera> for Node {
    fn from(camera: Camera) -> Self {
        Self { camera: Some(camera), ..Self::default() }
    }
}

/// The transform of a camera or light at `eye` whose -z points at `target`, and whose +y is as near `up` as it can be.
pub fn look_at(eye: Vec3, target: Vec3, up: Vec3) -> Affine3A {
    let back = (eye - target).normalize_or(Vec3::Z);
    let right = up.cross(back).normalize_or(back.any_orthonormal_vector());
    Affine3A::from_cols(right.into(), back.cross(right).into(), back.into(), eye.into())
}
