//! Orders a glTF document's nodes so that parents come first, and reads their transforms.

use glam::{Affine3A, Mat3A, Mat4, Quat, Vec3, Vec4};

use super::Source;
use super::schema::{self, entry};
use crate::shapes::check_transform;
use crate::{Error, limits};

/// A glTF node's place in the hierarchy.
#[derive(Clone, Copy)]
pub struct Visit {
    pub node: usize,
    /// An index into the list of visits.
    pub parent: Option<usize>,
    /// Whether it is in the scene that is shown. Other nodes may still be joints.
    pub shown: bool,
    depth: usize,
}

/// Every node once, depth first.
pub fn walk(source: &Source) -> Result<Vec<Visit>, Error> {
    let nodes = &source.document.nodes;
    let fault = |node: usize, cause: String| source.error(format!("nodes[{node}]"), cause);
    let mut is_child = vec![false; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            entry(nodes, "nodes", child).map_err(|cause| fault(index, cause))?;
            if std::mem::replace(&mut is_child[child], true) {
                return Err(fault(child, "the node has more than one parent".into()));
            }
        }
    }
    let in_scene = scene_roots(source).map_err(|cause| source.error("scene", cause))?;
    let roots = (0..nodes.len()).rev().filter(|&node| !is_child[node]);
    // A scene should list only roots, but some exporters list other nodes.
    let mut stack: Vec<_> = roots.map(|node| (Visit { node, parent: None, shown: true, depth: 0 }, false)).collect();
    let mut visits = Vec::with_capacity(nodes.len());
    while let Some((visit, under_scene)) = stack.pop() {
        if visit.depth == limits::BLOCK_NESTING {
            return Err(fault(visit.node, format!("nodes are nested deeper than the limit of {}", visit.depth)));
        }
        let node = &nodes[visit.node];
        let (under_scene, shown) =
            (under_scene || in_scene[visit.node], visit.shown && node.extensions.visibility.visible);
        let child =
            |&node: &usize| (Visit { node, parent: Some(visits.len()), shown, depth: visit.depth + 1 }, under_scene);
        stack.extend(node.children.iter().rev().map(child));
        visits.push(Visit { shown: shown && under_scene, ..visit });
        is_child[visit.node] = false;
    }
    match is_child.iter().position(|&unreached| unreached) {
        Some(node) => Err(fault(node, "the node's ancestors form a cycle".into())),
        None => Ok(visits),
    }
}

/// For each node, whether the default scene lists it. With no scenes, all count.
fn scene_roots(source: &Source) -> Result<Vec<bool>, String> {
    let document = source.document;
    let mut listed = vec![document.scenes.is_empty(); document.nodes.len()];
    if !document.scenes.is_empty() {
        for &node in &entry(&document.scenes, "scenes", document.scene.unwrap_or(0))?.nodes {
            entry(&listed, "nodes", node)?;
            listed[node] = true;
        }
    }
    Ok(listed)
}

/// glTF lets a scale be zero, to hide or flatten a node. One this small does the same, and can be inverted.
const SMALLEST_SCALE: f32 = 1e-6;

/// The transform with this scale, rotation and translation.
pub fn compose(scale: Vec3, rotation: Vec4, translation: Vec3) -> Affine3A {
    let scale = scale.map(|factor| if factor == 0.0 { SMALLEST_SCALE } else { factor });
    Affine3A::from_scale_rotation_translation(scale, Quat::from_vec4(rotation.normalize_or(Vec4::W)), translation)
}

impl schema::Node {
    pub fn transform(&self) -> Result<Affine3A, &'static str> {
        let mut transform = match &self.matrix {
            Some(matrix) => Affine3A::from_mat4(Mat4::from_cols_array(matrix)),
            None => compose(self.scale.into(), self.rotation.into(), self.translation.into()),
        };
        if transform.matrix3 == Mat3A::ZERO {
            transform.matrix3 = Mat3A::IDENTITY * SMALLEST_SCALE;
        }
        check_transform(transform).map(|()| transform)
    }

    /// The scale, rotation and translation that animation starts from.
    pub fn rest(&self) -> (Vec3, Quat, Vec3) {
        match (self.matrix, self.transform()) {
            (Some(_), Ok(transform)) => transform.to_scale_rotation_translation(),
            _ => (
                self.scale.into(),
                Quat::from_vec4(Vec4::from(self.rotation).normalize_or(Vec4::W)),
                self.translation.into(),
            ),
        }
    }
}
