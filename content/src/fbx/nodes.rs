//! Adds an FBX file's hierarchy. Each of its nodes has the same index in the scene as in the file.

use glam::Affine3A;

use crate::models::{ModelContext, rotation, vector};
use crate::scales::compose;
use crate::{Error, Node};

/// A node's index. The file's nodes are in order of depth, so a parent comes before its children.
pub fn index_of(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

pub fn transform(pose: &ufbx::Transform) -> Affine3A {
    compose(vector(pose.scale), rotation(pose.rotation).into(), vector(pose.translation))
}

/// The nodes that are neither hidden, nor under a hidden one, nor a coarser level of detail.
pub fn shown(file: &ufbx::Scene) -> Vec<&ufbx::Node> {
    let mut is_shown = vec![false; file.nodes.len()];
    for node in &file.nodes {
        let is_let_through = node.parent.as_ref().is_none_or(|parent| {
            let is_finest = || parent.children.first().is_some_and(|first| index_of(first) == index_of(node));
            is_shown[index_of(parent)] && (parent.attrib_type != ufbx::ElementType::LodGroup || is_finest())
        });
        // In files before version 6, the library misses a visibility that is not an integer.
        let visibility = ufbx::find_prop(&node.element.props, "Visibility").map_or(0.0, |it| it.value_vec4.x);
        is_shown[index_of(node)] = (node.visible || visibility > 0.0) && is_let_through;
    }
    file.nodes.into_iter().filter(|node| is_shown[index_of(node)]).collect()
}

pub fn add_all(file: &ufbx::Scene, context: &mut ModelContext) -> Result<(), Error> {
    for node in &file.nodes {
        let (parent, to_parent) = (node.parent.as_deref().map(index_of), transform(&node.local_transform));
        let fault = |cause| Error::new(context.place("node", &node.element.name), cause);
        if !to_parent.is_finite() || !transform(&node.geometry_transform).is_finite() {
            return Err(fault("the transform is too large, or not finite"));
        }
        if parent.is_some_and(|parent| parent >= index_of(node)) {
            return Err(fault("the node is its own ancestor"));
        }
        let name = Some(node.element.name.to_string()).filter(|name| !name.is_empty());
        context.add_node(Node { name, parent, transform: to_parent, ..Node::default() })?;
    }
    Ok(())
}
