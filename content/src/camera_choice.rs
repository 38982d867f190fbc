//! Chooses a scene's camera, and supplies one for a model that comes with none.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec3, vec3};

use crate::choices::choose;
use crate::{Bounds, Camera, Convention, Error, Scene, look_at};

/// The vertical field of view that a model is framed with, unless another is asked for.
pub(crate) const FRAMING_FOV: f32 = 0.6;

impl Scene {
    /// Makes the camera with this name, or this number from 0, the scene's only one.
    pub fn select_camera(&mut self, name_or_number: &str) -> Result<(), Error> {
        let cameras: Vec<usize> = (0..self.nodes.len()).filter(|&node| self.nodes[node].camera.is_some()).collect();
        let chosen = cameras[choose("camera", self.camera_names(), name_or_number)?];
        cameras.into_iter().filter(|&node| node != chosen).for_each(|node| self.nodes[node].camera = None);
        Ok(())
    }

    /// The node of the camera that is looked through.
    pub(crate) fn first_camera(&self) -> Option<usize> {
        self.nodes.iter().position(|node| node.camera.is_some())
    }

    /// The scene's upward direction: +y for a model, and for a pbrt scene the axis nearest to the camera's up.
    pub(crate) fn up(&self) -> Vec3 {
        let Some(camera) = self.first_camera().filter(|_| self.convention != Convention::Gltf) else { return Vec3::Y };
        let up = Vec3::from(self.world_transforms()[camera].y_axis);
        let axis = Vec3::AXES[up.abs().max_position()];
        axis * axis.dot(up).signum()
    }

    /// Each camera's name, if it has one.
    pub(crate) fn camera_names(&self) -> impl Iterator<Item = Option<&str>> {
        self.nodes.iter().filter(|node| node.camera.is_some()).map(|node| node.name.as_deref())
    }

    /// A camera that shows all of the scene, and its transform.
    pub(crate) fn framing_camera(&self) -> (Camera, Affine3A) {
        self.framing_camera_for(FRAMING_FOV, 1)
    }

    /// The same with this vertical field of view. It shows all from each of `views` even steps of a circle around +y.
    pub(crate) fn framing_camera_for(&self, fov: f32, views: u32) -> (Camera, Affine3A) {
        const MARGIN: f32 = 1.08;
        let bounds = self.bounds();
        let turn = look_at(viewing_direction(bounds.size()), Vec3::ZERO, Vec3::Y);
        let aspect = self.film.size.x as f32 / self.film.size.y as f32;
        let slopes = (0.5 * fov).tan() / MARGIN * glam::vec2(aspect, 1.0);
        let distance_to_see = |corner: Vec3| {
            let local = turn.matrix3.transpose() * corner;
            local.z + (local.truncate().abs() / slopes).max_element()
        };
        let centred = Bounds { min: -0.5 * bounds.size(), max: 0.5 * bounds.size() };
        let mut distance: f32 = 0.0;
        for view in 0..views {
            for corner in centred.corners() {
                distance = distance.max(distance_to_see(corner.rotate_y(TAU * view as f32 / views as f32)));
            }
        }
        let distance = if distance > 0.0 { distance } else { 1.0 };
        let translation = bounds.center().to_vec3a() + distance * turn.z_axis;
        let camera = Camera { focus_distance: distance, ..Camera::perspective(fov) };
        (camera, Affine3A { translation, ..turn })
    }
}

/// Towards the camera: a three-quarter view of a model's front, which is +z, and straight on for a flat one.
fn viewing_direction(size: Vec3) -> Vec3 {
    const FLAT: f32 = 0.25;
    if size.z < FLAT * size.x.min(size.y) {
        Vec3::Z
    } else if size.y < FLAT * size.x.min(size.z) {
        vec3(0.0, 1.0, 0.8)
    } else if size.z > 2.0 * size.x {
        vec3(1.0, 0.3, 0.6)
    } else {
        vec3(0.4, 0.3, 1.0)
    }
}
