//! Places a scene's camera, gives it a field of view, and sends it round on a turntable.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec3, vec3};

use crate::camera_choice::FRAMING_FOV;
use crate::{Animation, Camera, Interpolation, Node, Projection, Property, Scene, Track, look_at};

/// A model on a turntable is made to fit the image from this many sides.
const FRAMED_SIDES: u32 = 32;
/// A turn is played as this many arcs, since a key must be less than half a turn from the last.
const ARCS: u32 = 4;

/// Where a camera stands, and what it looks at, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LookAt {
    /// The camera's position.
    pub eye: Vec3,
    /// The point in the middle of the image, which is also in focus.
    pub target: Vec3,
}

/// Changes to a scene's camera. The default makes none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Framing {
    /// Moves the camera, and holds it upright.
    pub look_at: Option<LookAt>,
    /// Makes it a perspective camera whose image spans this angle from top to bottom.
    pub fov: Option<f32>,
    /// Adds a clip of this many seconds, in which the camera goes once around what it looks at.
    pub turntable: Option<f32>,
}

impl Scene {
    /// Changes the scene's camera, or one that shows all of it if it has none.
    pub(crate) fn frame(&mut self, framing: &Framing) {
        let node = self.first_camera().unwrap_or_else(|| self.add_framing_camera(framing));
        let up = self.up();
        let mut camera = self.nodes[node].camera.take().expect("the node has a camera");
        if let Some(fov) = framing.fov {
            let [bottom_left, top_right] = camera.window.corners(self.film.size.as_vec2());
            let half_height = (top_right.y - bottom_left.y).abs() / 2.0;
            camera.projection = Projection::Perspective { fov: 2.0 * ((fov / 2.0).tan() / half_height).atan() };
            camera.compound_lens = None;
        }
        if framing.look_at.is_none() && framing.turntable.is_none() {
            self.nodes[node].camera = Some(camera);
            return;
        }

        let mut transform = camera.placed_by(self.world_transforms()[node]);
        if let Some(aim) = framing.look_at {
            transform = aimed(transform, aim, up);
            // The file chose these depths for another place.
            camera = Camera { focus_distance: aim.eye.distance(aim.target), near: 0.0, far: f32::INFINITY, ..camera };
        }
        let mut parent = None;
        if let Some(seconds) = framing.turntable {
            let pivot = framing.look_at.map_or_else(|| self.pivot_for(transform), |aim| aim.target);
            parent = Some(self.add_turntable(pivot, up, seconds));
            transform = Affine3A::from_translation(-pivot) * transform;
        }
        // The camera leaves its old node, which the file's clips may move and other nodes may hang from.
        for other in &mut self.nodes {
            other.camera = None;
        }
        self.nodes.push(Node { name: Some("placed camera".into()), parent, transform, ..camera.into() });
    }

    fn add_framing_camera(&mut self, framing: &Framing) -> usize {
        let sides = if framing.turntable.is_some() { FRAMED_SIDES } else { 1 };
        let (camera, transform) = self.framing_camera_for(framing.fov.unwrap_or(FRAMING_FOV), sides);
        self.nodes.push(Node { name: Some("framing camera".into()), transform, ..camera.into() });
        self.nodes.len() - 1
    }

    /// The point of a camera's line of sight that is nearest to the middle of the scene, or the middle itself if that
    /// lies behind the camera.
    fn pivot_for(&self, camera_to_world: Affine3A) -> Vec3 {
        let (eye, forward) = (Vec3::from(camera_to_world.translation), -Vec3::from(camera_to_world.z_axis).normalize());
        let middle = self.bounds().center();
        let depth = forward.dot(middle - eye);
        if depth > 0.0 { eye + depth * forward } else { middle }
    }

    /// Adds a node at `pivot` that turns about `up`, and returns its index.
    fn add_turntable(&mut self, pivot: Vec3, up: Vec3, seconds: f32) -> usize {
        let node = self.nodes.len();
        let transform = Affine3A::from_translation(pivot);
        self.nodes.push(Node { name: Some("turntable".into()), transform, ..Node::default() });
        let shares = || (0..=ARCS).map(|key| key as f32 / ARCS as f32);
        let track = Track {
            node,
            rest: (Vec3::ONE, Quat::IDENTITY, pivot),
            property: Property::Rotation,
            interpolation: Interpolation::Linear,
            times: shares().map(|share| share * seconds).collect(),
            values: shares().flat_map(|share| Quat::from_axis_angle(up, share * TAU).to_array()).collect(),
        };
        self.animations.push(Animation { name: "turntable".into(), tracks: vec![track] });
        node
    }
}

/// The transform of a camera that is moved from `before`. One that mirrors, as most of pbrt's do, still does, so that
/// left and right stay as the file shows them.
fn aimed(before: Affine3A, aim: LookAt, up: Vec3) -> Affine3A {
    let handedness = before.matrix3.as_dmat3().determinant().signum() as f32;
    look_at(aim.eye, aim.target, up) * Affine3A::from_scale(vec3(handedness, 1.0, 1.0))
}
