//! Moves the camera: in orbit around a pivot, or in free flight.

use egui::{Key, PointerButton, Response};
use glam::{Affine3A, Vec2, Vec3};

use crate::Input;

/// Radians for each point that the mouse is dragged.
const TURN_RATE: f32 = 0.005;
/// The distance to the pivot shrinks by a factor of e for this many points of scrolling.
const ZOOM_SCROLL: f32 = 300.0;
/// How much faster flight is with Shift held.
const SPRINT: f32 = 4.0;
/// The sine of the steepest pitch, which keeps the camera from going over the top.
const STEEPEST: f32 = 0.999;
/// The longest step of flight, in seconds, so that a slow frame does not throw the camera out of the scene.
const LONGEST_STEP: f32 = 0.1;

/// A camera's place, and the point that it turns around.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Navigation {
    /// From the camera's space to the world. It mirrors in most pbrt scenes.
    pub transform: Affine3A,
    /// How far ahead the pivot is. Speeds follow it, so that scenes of any scale feel the same.
    pub distance: f32,
    up: Vec3,
}

impl Navigation {
    pub fn new(transform: Affine3A, distance: f32) -> Self {
        // No format says which way is up. It is the axis along which the camera leans least to the side, with a
        // preference for y where a camera that looks along an axis leaves two to choose from.
        let (right, up) = (axis(&transform, Vec3::X), axis(&transform, Vec3::Y));
        let score = |axis: &Vec3| up.dot(*axis) * (1.0 + 0.25 * axis.y) - 4.0 * right.dot(*axis).abs();
        let axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        Self { transform, distance, up: axes.max_by(|a, b| score(a).total_cmp(&score(b))).unwrap_or(Vec3::Y) }
    }

    /// Follows the mouse and the keys over the image, but for those that a program has taken.
    pub fn steer(&mut self, image: &Response, program: &Input) {
        let drag = Vec2::new(image.drag_delta().x, image.drag_delta().y);
        let (shift, scroll) = image.ctx.input(|input| (input.modifiers.shift, input.smooth_scroll_delta.y));
        let is_dragged_by = |button| image.dragged_by(button) && program.is_free(button);
        if is_dragged_by(PointerButton::Middle) || (is_dragged_by(PointerButton::Primary) && shift) {
            self.shift(Vec3::new(-drag.x, drag.y, 0.0) * self.distance / image.rect.height());
        } else if is_dragged_by(PointerButton::Primary) {
            self.turn(drag * TURN_RATE, self.pivot());
        } else if is_dragged_by(PointerButton::Secondary) {
            self.turn(drag * TURN_RATE, self.position());
        }
        if image.hovered() && scroll != 0.0 {
            self.approach((-scroll / ZOOM_SCROLL).exp());
        }
        let step = flight(program) * image.ctx.input(|input| input.stable_dt).min(LONGEST_STEP);
        if step != Vec3::ZERO {
            self.shift(step * self.distance * if shift { SPRINT } else { 1.0 });
            image.ctx.request_repaint();
        }
    }

    /// Slides the camera until `point` is its pivot.
    pub fn focus_on(&mut self, point: Vec3) {
        self.distance = self.position().distance(point);
        self.transform.translation = (point - self.forward() * self.distance).into();
    }

    /// Multiplies the distance to the pivot.
    pub fn approach(&mut self, factor: f32) {
        self.shift(Vec3::NEG_Z * self.distance * (1.0 - factor));
        self.distance *= factor;
    }

    pub fn position(&self) -> Vec3 {
        self.transform.translation.into()
    }

    fn forward(&self) -> Vec3 {
        axis(&self.transform, Vec3::NEG_Z)
    }

    fn pivot(&self) -> Vec3 {
        self.position() + self.forward() * self.distance
    }

    /// Moves along the camera's own axes, by world units.
    fn shift(&mut self, by: Vec3) {
        if by != Vec3::ZERO {
            self.transform.translation += glam::Vec3A::from(axis(&self.transform, by) * by.length());
        }
    }

    /// Turns the view right and down by these angles.
    fn turn(&mut self, angles: Vec2, centre: Vec3) {
        if angles == Vec2::ZERO {
            return;
        }
        let angles = -angles * self.transform.matrix3.determinant().signum();
        let about = |axis, angle| {
            Affine3A::from_translation(centre)
                * Affine3A::from_axis_angle(axis, angle)
                * Affine3A::from_translation(-centre)
        };
        let pitched = about(axis(&self.transform, Vec3::X), angles.y) * self.transform;
        let is_upright = axis(&pitched, Vec3::Y).dot(self.up) > 0.0;
        let steepness = |transform| axis(transform, Vec3::Z).dot(self.up).abs();
        if is_upright && steepness(&pitched) <= STEEPEST.max(steepness(&self.transform)) {
            self.transform = pitched;
        }
        self.transform = about(self.up, angles.x) * self.transform;
    }
}

/// A direction of the camera's space, in the world.
fn axis(transform: &Affine3A, direction: Vec3) -> Vec3 {
    transform.transform_vector3(direction).normalize_or(direction)
}

/// The velocity along the camera's axes, in distances to the pivot for each second.
fn flight(input: &Input) -> Vec3 {
    let held = |key| f32::from(input.is_held_for_viewer(key));
    let along = |positive, negative| held(positive) - held(negative);
    Vec3::new(along(Key::D, Key::A), along(Key::E, Key::Q), along(Key::S, Key::W))
}

#[cfg(test)]
mod tests {
    use glam::{vec2, vec3};
    use lucerna_content::look_at;

    use super::*;

    fn cameras() -> [(Affine3A, Vec3); 4] {
        let mirror = Affine3A::from_scale(vec3(-1.0, 1.0, 1.0));
        let camera = |eye, up| look_at(eye, Vec3::ZERO, up);
        [
            (camera(vec3(3.0, 9.0, 4.0), Vec3::Y), Vec3::Y),
            (camera(vec3(0.0, 4.0, 4.0), Vec3::Y) * mirror, Vec3::Y),
            (camera(vec3(3.0, 4.0, 9.0), Vec3::Z) * mirror, Vec3::Z),
            (camera(vec3(0.0, -9.0, 3.0), Vec3::Z), Vec3::Z),
        ]
    }

    #[test]
    fn orbiting_keeps_the_pivot_and_a_level_horizon() {
        for (transform, up) in cameras() {
            let mut navigation = Navigation::new(transform, transform.translation.length());
            assert_eq!(navigation.up, up);
            for _ in 0..100 {
                navigation.turn(vec2(0.1, 0.05), navigation.pivot());
            }
            assert!(navigation.pivot().length() < 1e-2);
            assert!(axis(&navigation.transform, Vec3::X).dot(up).abs() < 1e-3);
            assert!(axis(&navigation.transform, Vec3::Y).dot(up) > 0.0, "it went over the top");
        }
    }

    #[test]
    fn a_mirrored_camera_turns_the_same_way_on_screen() {
        for (transform, _) in cameras() {
            let mut navigation = Navigation::new(transform, 1.0);
            navigation.turn(Vec2::splat(0.05), navigation.position());
            let seen = transform.inverse().transform_vector3(navigation.forward());
            assert!(seen.x > 0.0 && seen.y < 0.0, "{seen}");
        }
    }
}
