//! Turns pbrt's moving transforms into one clip, during whose first second the shutter is open.
//!
//! As in pbrt, a transform is split into a stretch, a rotation and a translation, and each is interpolated by itself.

use glam::{Affine3A, DMat3, Quat, Vec3};

use super::builder::Builder;
use super::entity::Entity;
use super::syntax::{Keyword, Location};
use crate::shapes::{check_transform, is_singular};
use crate::{Animation, Error, Interpolation, Node, Property, Scene, Track};

/// Stretches that differ by less than this share are the same.
const STRETCH_TOLERANCE: f64 = 1e-4;

impl Builder<'_> {
    /// The parent and the transform of a node that is placed by an entity.
    pub fn placement(&mut self, entity: &Entity, nodes: &mut Vec<Node>) -> Result<(Option<usize>, Affine3A), Error> {
        self.moving(entity.location(), entity.transform, entity.end_transform.as_deref(), nodes)
    }

    /// The same for a transform and its `end`. If it moves, a node that does is added, to be the parent.
    pub fn moving(
        &mut self,
        location: &Location,
        start: Affine3A,
        end: Option<&Affine3A>,
        nodes: &mut Vec<Node>,
    ) -> Result<(Option<usize>, Affine3A), Error> {
        let Some(&end) = end else { return Ok((None, start)) };
        let parts = [start, end].map(|it| (check_transform(it).is_ok() && !is_singular(it)).then(|| split(it)));
        let followed =
            parts[0].zip(parts[1]).and_then(|(first, last)| Some(([first.0, last.0], growth(first.1, last.1)?)));
        let (Some((rotations, (scales, stretch))), Some(times)) = (followed, self.key_times()) else {
            self.report
                .diagnostics
                .add(location, "motion that shears, flattens, mirrors or leaps (drawn where it starts)");
            return Ok((None, start));
        };
        self.folder.budget.charge_nodes(1).map_err(|cause| location.error(cause))?;
        self.folder.budget.charge_array::<Track>(6).map_err(|cause| location.error(cause))?;
        let (node, rest) = (nodes.len(), (scales[0], rotations[0], start.translation.into()));
        let transform = Affine3A::from_scale_rotation_translation(rest.0, rest.1, rest.2);
        nodes.push(Node { name: Some("motion".into()), transform, ..Node::default() });
        let mut add = |property, first: &[f32], last: &[f32]| {
            let (times, values) = (times.into(), [first, last, last].concat().into());
            self.motion.push(Track { node, rest, property, interpolation: Interpolation::Linear, times, values });
        };
        add(Property::Translation, start.translation.as_ref(), end.translation.as_ref());
        add(Property::Rotation, &rotations[0].to_array(), &rotations[1].to_array());
        add(Property::Scale, scales[0].as_ref(), scales[1].as_ref());
        Ok((Some(node), Affine3A::from_mat3(stretch.as_mat3())))
    }

    /// Gives the scene the clip and the shutter, if anything moves.
    pub fn finish_motion(&mut self, scene: &mut Scene) {
        if !self.motion.is_empty() {
            scene.animations.push(Animation { name: "motion".into(), tracks: std::mem::take(&mut self.motion) });
            scene.film.shutter = 1.0;
        }
    }

    /// When a motion starts and ends, in the clip. A third key keeps the clip from looping while the shutter is open.
    fn key_times(&self) -> Option<[f32; 3]> {
        let camera = self.description.options.get(&Keyword::Camera);
        let [open, close] = [("shutteropen", 0.0), ("shutterclose", 1.0)]
            .map(|(name, usual)| camera.map_or(usual, |camera| camera.float(name, usual)));
        // A shutter that is open for no time sees the first instant of a very slow motion.
        let (open, length) = (open.min(close), (close - open).abs().max(f32::EPSILON));
        let [start, end] = self.description.transform_times.unwrap_or([0.0, 1.0]).map(|time| (time - open) / length);
        (start < end && (end - start).is_finite()).then_some([start, end, end.max(1.0)])
    }
}

/// The polar decomposition of a transform that is not singular: its rotation, and the stretch that comes before that.
fn split(transform: Affine3A) -> (Quat, DMat3) {
    const ITERATIONS: usize = 20;
    let matrix = transform.matrix3.as_dmat3();
    let mut rotation = matrix;
    for _ in 0..ITERATIONS {
        // A mirror goes to the stretch.
        rotation /= rotation.determinant().cbrt();
        rotation = (rotation + rotation.inverse().transpose()) / 2.0;
    }
    (Quat::from_mat3(&rotation.as_mat3()).normalize(), rotation.transpose() * matrix)
}

/// Two scales along the axes, and a stretch before them that stays the same, which give these two stretches.
fn growth(first: DMat3, last: DMat3) -> Option<([Vec3; 2], DMat3)> {
    let change = last * first.inverse();
    let scale = glam::dvec3(change.x_axis.x, change.y_axis.y, change.z_axis.z);
    let is_along_axes = change.abs_diff_eq(DMat3::from_diagonal(scale), STRETCH_TOLERANCE * scale.max_element());
    (is_along_axes && scale.min_element() > 0.0).then_some(([Vec3::ONE, scale.as_vec3()], first))
}
