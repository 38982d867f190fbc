//! What bends a mesh. The GPU poses what is drawn; this file does for what the CPU is asked, such as a pick.

use std::ops::AddAssign;

use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use hecs::Entity;
use lucerna_content::{MorphOffsets, MorphTarget, TriangleMesh};

use super::{MorphWeights, Skeleton};

/// The state of everything that bends one entity's mesh.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Pose {
    pub morph_weights: Vec<f32>,
    /// Each joint that the mesh uses, with the transform from the bind pose to the space of [`Pose::anchor`].
    pub joints: Vec<(u16, Affine3A)>,
}

impl Pose {
    /// Whether these components can change the mesh.
    pub fn applies(mesh: &TriangleMesh, skeleton: Option<&Skeleton>, weights: Option<&MorphWeights>) -> bool {
        (skeleton.is_some() && !mesh.joints.is_empty()) || (weights.is_some() && !mesh.morph_targets.is_empty())
    }

    /// From the posed mesh to the world, for an entity at `transform`. A skin follows its joints alone, so any
    /// transform that can be undone will do, and the entity's own keeps the winding that glTF asks for.
    pub fn anchor(transform: Affine3A, skinned: bool) -> Affine3A {
        if skinned && !transform.inverse().is_finite() { Affine3A::IDENTITY } else { transform }
    }

    /// The pose of `entity`, given its mesh's [`TriangleMesh::used_joints`] and the world transform of any entity.
    pub fn new(
        entity: Entity,
        used_joints: &[u16],
        skeleton: Option<&Skeleton>,
        weights: Option<&MorphWeights>,
        mut world_transform: impl FnMut(Entity) -> Affine3A,
    ) -> Self {
        let joints = skeleton.map(|skeleton| {
            let to_anchor = Self::anchor(world_transform(entity), true).inverse();
            let mut pose = |number: u16| {
                let (joint, bind) =
                    (skeleton.joints.get(usize::from(number))?, skeleton.inverse_binds.get(usize::from(number))?);
                Some(to_anchor * world_transform(*joint) * *bind)
            };
            used_joints.iter().map(|&number| (number, pose(number).unwrap_or(Affine3A::IDENTITY))).collect()
        });
        Self {
            morph_weights: weights.map(|weights| weights.0.clone()).unwrap_or_default(),
            joints: joints.unwrap_or_default(),
        }
    }

    /// A copy of `rest` in this pose, with its triangles, positions, normals and tangents alone.
    pub fn apply(&self, rest: &TriangleMesh) -> TriangleMesh {
        let mut posed = TriangleMesh {
            triangles: rest.triangles.clone(),
            positions: rest.positions.clone(),
            normals: rest.normals.clone(),
            tangents: rest.tangents.clone(),
            ..TriangleMesh::default()
        };
        for (target, &weight) in rest.morph_targets.iter().zip(&self.morph_weights) {
            if weight != 0.0 {
                morph(&mut posed, target, weight);
            }
        }
        if !self.joints.is_empty() {
            self.skin(rest, &mut posed);
        }
        posed
    }

    /// Linear blend skinning. Normals and tangents come out at any length.
    fn skin(&self, rest: &TriangleMesh, posed: &mut TriangleMesh) {
        let mut by_number = Vec::new();
        for &(number, transform) in &self.joints {
            by_number.resize(number.into(), Affine3A::IDENTITY);
            by_number.push(transform);
        }
        for (index, position) in posed.positions.iter_mut().enumerate() {
            let Some(transform) = blend(&by_number, rest.influences(index)) else { continue };
            *position = transform.transform_point3a((*position).into()).into();
            if let Some(normal) = posed.normals.get_mut(index) {
                *normal = (normal_matrix(&transform.matrix3) * Vec3A::from(*normal)).into();
            }
            if let Some(tangent) = posed.tangents.get_mut(index) {
                *tangent = (transform.matrix3 * Vec3A::from_vec4(*tangent)).extend(tangent.w);
            }
        }
    }
}

/// The weighted sum of some joints' transforms, or `None` for no joints.
fn blend(transforms: &[Affine3A], influences: impl Iterator<Item = (u16, f32)>) -> Option<Affine3A> {
    let mut sum = None;
    for (joint, weight) in influences {
        let (sum, joint) = (sum.get_or_insert(Affine3A::ZERO), transforms[usize::from(joint)]);
        sum.matrix3 += joint.matrix3 * weight;
        sum.translation += joint.translation * weight;
    }
    sum
}

fn morph(mesh: &mut TriangleMesh, target: &MorphTarget, weight: f32) {
    add_offsets(&mut mesh.positions, &target.positions, |offset| weight * offset);
    add_offsets(&mut mesh.normals, &target.normals, |offset| weight * offset);
    add_offsets(&mut mesh.tangents, &target.tangents, |offset| (weight * offset).extend(0.0));
}

fn add_offsets<T: AddAssign>(values: &mut [T], offsets: &MorphOffsets, weighted: impl Fn(Vec3) -> T) {
    for &(vertex, offset) in offsets.0.iter() {
        if let Some(value) = values.get_mut(vertex as usize) {
            *value += weighted(offset);
        }
    }
}

/// The inverse transpose, up to a positive factor.
fn normal_matrix(matrix: &Mat3A) -> Mat3A {
    let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
    let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
    if cofactors.x_axis.dot(x) < 0.0 { -cofactors } else { cofactors }
}
