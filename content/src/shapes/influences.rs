//! The joints that move a vertex.

use glam::Vec4;

use crate::TriangleMesh;

impl TriangleMesh {
    /// Each joint that moves a vertex, with its weight. With none, the vertex stays where it is.
    pub fn influences(&self, vertex: usize) -> impl Iterator<Item = (u16, f32)> {
        let first_four = self.joints.get(vertex).zip(self.joint_weights.get(vertex));
        let first_four =
            first_four.into_iter().flat_map(|(joints, weights)| joints.iter().copied().zip(weights.to_array()));
        let further = self.further_influences.get(vertex).into_iter().flatten().copied();
        first_four.chain(further).filter(|&(_, weight)| weight != 0.0)
    }

    /// Gives the next vertex these joints, strongest first, with weights that sum to 1.
    pub(crate) fn push_influences(&mut self, influences: &mut Vec<(u16, f32)>) {
        influences.retain(|&(_, weight)| weight.is_finite() && weight > 0.0);
        influences.sort_by(|a, b| b.1.total_cmp(&a.1));
        if influences.is_empty() {
            influences.push((0, 1.0));
        }
        let total: f32 = influences.iter().map(|&(_, weight)| weight).sum();
        influences.iter_mut().for_each(|(_, weight)| *weight /= total);
        influences.resize(influences.len().max(4), (0, 0.0));
        let (first_four, further) = influences.split_at(4);
        if !further.is_empty() || !self.further_influences.is_empty() {
            self.further_influences.resize(self.joints.len(), Vec::new());
            self.further_influences.push(further.to_vec());
        }
        self.joints.push([0, 1, 2, 3].map(|i| first_four[i].0));
        self.joint_weights.push(Vec4::from([0, 1, 2, 3].map(|i| first_four[i].1)));
    }
}
