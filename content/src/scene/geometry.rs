//! Shapes, in their own space.

use std::any::Any;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::Bounds;

/// A shape.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a shape is shared behind an Arc, and a box would add a second pointer")]
pub enum Geometry {
    /// Indexed triangles.
    Triangles(TriangleMesh),
    /// A curved surface that rays intersect exactly.
    Quadric(Quadric),
    /// A surface that a shader intersects. The engine's `ShapeType::into_geometry` makes one.
    Procedural {
        /// A box around it.
        bounds: Bounds,
        /// Its type and parameters, which only the engine reads.
        shape: Arc<dyn Any + Send + Sync>,
    },
}

impl Geometry {
    /// A box around the shape, before any morphing or skinning.
    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Triangles(mesh) => Bounds::around(mesh.positions.iter().copied().filter(|at| at.is_finite())),
            Self::Quadric(quadric) => quadric.bounds(),
            Self::Procedural { bounds, .. } => *bounds,
        }
    }
}

impl From<TriangleMesh> for Geometry {
    fn from(mesh: TriangleMesh) -> Self {
        Self::Triangles(mesh)
    }
}

impl From<Quadric> for Geometry {
    fn from(quadric: Quadric) -> Self {
        Self::Quadric(quadric)
    }
}

/// Indexed triangles. Each attribute is empty, or has one value for each position.
#[derive(Clone, Debug, Default)]
pub struct TriangleMesh {
    /// The vertices.
    pub positions: Vec<Vec3>,
    /// Indices into `positions`.
    pub triangles: Vec<[u32; 3]>,
    /// Shading normals. With none, shading is flat.
    pub normals: Vec<Vec3>,
    /// Tangents, with the sign of the bitangent in `w`. With none, the tangent follows `u`.
    pub tangents: Vec<Vec4>,
    /// Texture coordinates. With none, each triangle's corners get (0, 0), (1, 0) and (1, 1).
    pub uvs: Vec<Vec2>,
    /// A second set of texture coordinates.
    pub second_uvs: Vec<Vec2>,
    /// Linear RGBA, which only [`TextureNode::VertexColor`](super::TextureNode::VertexColor) reads.
    pub colors: Vec<Vec4>,
    /// The joints that move each vertex, as indices into [`Skin::joints`](super::Skin::joints).
    pub joints: Vec<[u16; 4]>,
    /// How much each of `joints` moves the vertex.
    pub joint_weights: Vec<Vec4>,
    /// Each vertex's joints beyond those four, with their weights.
    pub further_influences: Vec<Vec<(u16, f32)>>,
    /// Offsets that morph weights blend in.
    pub morph_targets: Vec<MorphTarget>,
    /// Says that the triangles stand for points or lines, so that they can be sized for a view.
    pub stroke: Option<Stroke>,
    /// Says that the triangles stand for curves, with `u` along each, and `v` across a ribbon or once around a tube.
    pub strands: Option<Strands>,
}

/// How triangles are shaded as pbrt's curves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strands {
    /// The kind of curve.
    pub shape: StrandShape,
    /// Whether rays start two widths from the curve, as in pbrt-v3, and not one.
    pub has_wide_berth: bool,
}

/// pbrt's kinds of curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StrandShape {
    /// A strip through the axis of a tube, which turns to face each ray.
    Flat,
    /// The same, with a normal that turns from one edge to the other.
    Round,
    /// A strip that lies where its triangles do.
    Ribbon,
}

impl TriangleMesh {
    /// The numbers in `joints` and `further_influences`, each once and in ascending order. A mesh often uses few of its skin's.
    pub fn used_joints(&self) -> Vec<u16> {
        let further = self.further_influences.iter().flatten().map(|(joint, _)| joint);
        let joints = self.joints.as_flattened().iter().chain(further);
        let Some(&highest) = joints.clone().max() else { return Vec::new() };
        let mut is_used = vec![false; usize::from(highest) + 1];
        for &joint in joints {
            is_used[usize::from(joint)] = true;
        }
        (0..=highest).filter(|&joint| is_used[usize::from(joint)]).collect()
    }

    /// The memory that it takes, without its morph targets, which copies share.
    pub(crate) fn bytes(&self) -> u64 {
        let shape = size_of_val(&*self.positions) + size_of_val(&*self.normals) + size_of_val(&*self.tangents);
        let paint = size_of_val(&*self.uvs) + size_of_val(&*self.second_uvs) + size_of_val(&*self.colors);
        let skin = size_of_val(&*self.joints) + size_of_val(&*self.joint_weights);
        let further: usize = self.further_influences.iter().map(|list| size_of_val(list) + size_of_val(&**list)).sum();
        (shape + paint + skin + further + size_of_val(&*self.triangles)) as u64
    }
}

/// What a mesh of small solids stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    /// Each four vertices are a tetrahedron around a point.
    Points,
    /// Each six vertices are a prism around a segment: three around its start, and three around its end.
    Lines,
}

/// Offsets from a mesh's attributes.
#[derive(Clone, Debug, Default)]
pub struct MorphTarget {
    /// Added to the positions.
    pub positions: MorphOffsets,
    /// Added to the normals.
    pub normals: MorphOffsets,
    /// Added to the tangents.
    pub tangents: MorphOffsets,
}

/// The vertices that a morph target moves, in ascending order, each with its offset. Clones share one copy.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphOffsets(pub Arc<[(u32, Vec3)]>);

impl From<Vec<Vec3>> for MorphOffsets {
    /// From one offset for each vertex.
    fn from(offsets: Vec<Vec3>) -> Self {
        Self((0..).zip(offsets).filter(|(_, offset)| *offset != Vec3::ZERO).collect())
    }
}

/// A surface of revolution about z, with pbrt's texture coordinates: `u` runs around the axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quadric {
    /// The profile that is swept.
    pub kind: QuadricKind,
    /// The outer radius.
    pub radius: f32,
    /// How far the profile is swept, from +x towards +y. At most a full turn.
    pub phi_max: f32,
}

/// The profile of a [`Quadric`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum QuadricKind {
    /// Faces outwards. `v` is linear in the polar angle, from `z_min` to `z_max`.
    Sphere {
        /// The lower cut, at least `-radius`.
        z_min: f32,
        /// The upper cut, at most `radius`.
        z_max: f32,
    },
    /// Faces +z. `v` runs from the rim inwards.
    Disk {
        /// Its place along z.
        height: f32,
        /// The radius of its hole.
        inner_radius: f32,
    },
    /// Faces outwards, and has no caps. `v` runs from `z_min` to `z_max`.
    Cylinder {
        /// The lower end.
        z_min: f32,
        /// The upper end.
        z_max: f32,
    },
}

/// Which side of a surface is its front.
///
/// The front of a triangle is the side that its vertex normals point to, or with no normals the side from which its
/// corners run counter-clockwise. That is decided in the shape's own space, so a mirroring transform keeps a solid's
/// outside outside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sides {
    /// Swaps front and back.
    pub reversed: bool,
    /// The camera sees through triangles whose corners run clockwise in the shape's own space. They still cast shadows.
    pub cull_back: bool,
}
