//! Orders a glTF document's nodes so that parents come first, and reads their transforms.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec3A, Vec4};

use super::Source;
use super::schema::{self, Document, entry};
use crate::scales::{SMALLEST_SCALE, compose};
use crate::{Error, limits};

/// A glTF node's place in the hierarchy.
#[derive(Clone, Copy)]
pub struct Visit {
    pub node: usize,
    /// An index into the list of visits.
    pub parent: Option<usize>,
    /// Whether it is in the default scene. Other nodes may still be joints.
    pub in_scene: bool,
    /// Whether it is in that scene and visible.
    pub shown: bool,
    visible: bool,
    depth: usize,
}

/// Every node once, depth first.
pub fn walk(source: &Source) -> Result<Vec<Visit>, Error> {
    let nodes = &source.document.nodes;
    let fault = |node: usize, cause: String| source.error(format!("nodes[{node}]"), cause);
    let mut parents = vec![None; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            entry(nodes, "nodes", child).map_err(|cause| fault(index, cause))?;
            if parents[child].replace(index).is_some_and(|other| other != index) {
                return Err(fault(child, "the node has more than one parent".into()));
            }
        }
    }
    let listed = scene_roots(source).map_err(|cause| source.error("scene", cause))?;
    let roots = (0..nodes.len()).rev().filter(|&node| parents[node].is_none());
    let mut stack: Vec<(usize, Option<usize>)> = roots.map(|node| (node, None)).collect();
    let mut visits: Vec<Visit> = Vec::with_capacity(nodes.len());
    let mut reached = vec![false; nodes.len()];
    while let Some((node, parent)) = stack.pop() {
        // A parent may list a child twice.
        if std::mem::replace(&mut reached[node], true) {
            continue;
        }
        let above = parent.map(|parent| visits[parent]);
        let depth = above.map_or(0, |above| above.depth + 1);
        if depth == limits::BLOCK_NESTING {
            return Err(fault(node, format!("nodes are nested deeper than the limit of {depth}")));
        }
        // A scene should list only roots, but some exporters list other nodes.
        let in_scene = listed[node] || above.is_some_and(|above| above.in_scene);
        let visible = nodes[node].extensions.visibility.visible && above.is_none_or(|above| above.visible);
        stack.extend(nodes[node].children.iter().rev().map(|&child| (child, Some(visits.len()))));
        visits.push(Visit { node, parent, in_scene, shown: in_scene && visible, visible, depth });
    }
    match reached.iter().position(|&reached| !reached) {
        Some(node) => Err(fault(node, "the node's ancestors form a cycle".into())),
        None => Ok(visits),
    }
}

/// The entries of a document's lists that bear on the picture.
pub struct Shown {
    pub scene: usize,
    pub nodes: Vec<bool>,
    pub meshes: Vec<bool>,
    pub materials: Vec<bool>,
}

impl Shown {
    pub fn new(document: &Document, visits: &[Visit]) -> Self {
        let shown_nodes = || visits.iter().filter(|visit| visit.shown).map(|visit| visit.node);
        let meshes = marked(document.meshes.len(), shown_nodes().filter_map(|node| document.nodes[node].mesh));
        let shown_meshes = document.meshes.iter().zip(&meshes).filter(|(_, shown)| **shown);
        let materials = shown_meshes.flat_map(|(mesh, _)| &mesh.primitives).filter_map(|primitive| primitive.material);
        let materials = marked(document.materials.len(), materials);
        Self { scene: default_scene(document), nodes: marked(document.nodes.len(), shown_nodes()), meshes, materials }
    }
}

/// For each of `count` entries, whether it is among `indices`.
fn marked(count: usize, indices: impl Iterator<Item = usize>) -> Vec<bool> {
    let mut marks = vec![false; count];
    indices.filter(|&index| index < count).for_each(|index| marks[index] = true);
    marks
}

/// The scene that the document names, or else the first that holds anything.
fn default_scene(document: &Document) -> usize {
    document.scene.or_else(|| document.scenes.iter().position(|scene| !scene.nodes.is_empty())).unwrap_or(0)
}

/// For each node, whether the default scene lists it. With no scenes, all count.
fn scene_roots(source: &Source) -> Result<Vec<bool>, String> {
    let document = source.document;
    let mut listed = vec![document.scenes.is_empty(); document.nodes.len()];
    if !document.scenes.is_empty() {
        for &node in &entry(&document.scenes, "scenes", default_scene(document))?.nodes {
            entry(&listed, "nodes", node)?;
            listed[node] = true;
        }
    }
    Ok(listed)
}

impl schema::Node {
    pub fn transform(&self) -> Affine3A {
        let Some(matrix) = &self.matrix else {
            return compose(self.scale.into(), self.rotation.into(), self.translation.into());
        };
        let mut transform = Affine3A::from_mat4(Mat4::from_cols_array(matrix));
        let axes = &mut transform.matrix3;
        for axis in 0..3 {
            if axes.col(axis) == Vec3A::ZERO {
                let across = axes.col((axis + 1) % 3).cross(axes.col((axis + 2) % 3));
                *axes.col_mut(axis) = SMALLEST_SCALE * across.normalize_or(Vec3A::AXES[axis]);
            }
        }
        transform
    }

    /// The scale, rotation and translation that animation starts from.
    pub fn rest(&self) -> (Vec3, Quat, Vec3) {
        match self.matrix.map(|_| self.transform()) {
            Some(transform) if transform.matrix3.determinant().is_normal() => transform.to_scale_rotation_translation(),
            Some(flat) => (Vec3::ZERO, Quat::IDENTITY, flat.translation.into()),
            None => (
                self.scale.into(),
                Quat::from_vec4(Vec4::from(self.rotation).normalize_or(Vec4::W)),
                self.translation.into(),
            ),
        }
    }
}
