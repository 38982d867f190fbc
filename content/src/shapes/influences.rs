//! Chooses the joints that move a vertex.

use glam::Vec4;

use crate::TriangleMesh;

/// The unsupported feature of a mesh that lost joints that matter.
pub const LOST_JOINTS: &str = "more than four joints on a vertex (the strongest four are kept)";
/// The share of a vertex's weight that may be lost with its weakest joints before that is worth telling.
const NEGLIGIBLE_WEIGHT: f32 = 0.02;

impl TriangleMesh {
    /// Gives the next vertex the strongest four of these joints, with weights that sum to 1. Returns whether the rest
    /// mattered.
    pub(crate) fn push_influences(&mut self, influences: &mut Vec<(u16, f32)>) -> bool {
        influences.retain(|&(_, weight)| weight.is_finite() && weight > 0.0);
        influences.sort_by(|a, b| b.1.total_cmp(&a.1));
        influences.resize(influences.len().max(4), (0, 0.0));
        let weights = Vec4::from([0, 1, 2, 3].map(|i| influences[i].1));
        let (kept, rest) = (weights.element_sum(), influences[4..].iter().map(|it| it.1).sum::<f32>());
        self.joints.push([0, 1, 2, 3].map(|i| influences[i].0));
        self.joint_weights.push(if weights.x > 0.0 { weights / kept } else { Vec4::X });
        rest > NEGLIGIBLE_WEIGHT * (kept + rest)
    }
}
