//! From the drag of a handle to a change in the world.

use egui::Pos2;
use glam::{Affine3A, Mat3, Vec3};

use crate::ui::projector::Projector;

/// A drag of this many points to the right or upwards doubles the size.
const DOUBLING_DRAG: f32 = 100.0;
/// A stretch leaves at least this share of the length, so that the transform keeps an inverse.
const LEAST_STRETCH: f32 = 0.01;

/// What a handle does. Each axis is a unit vector in world space.
#[derive(Clone, Copy, Debug)]
pub(super) enum HandleMotion {
    Along(Vec3),
    /// Moves in the plane that faces the camera.
    Across,
    Around(Vec3),
    Stretch(Vec3),
    /// Scales equally along all axes.
    Grow,
}

impl HandleMotion {
    /// The point that is seen at `at`, and is as deep in the view as `pivot`.
    pub fn across_view(projector: &Projector, pivot: Vec3, at: Pos2) -> Option<Vec3> {
        let ((origin, direction), (_, forward)) = (projector.ray(at), projector.ray(projector.rect.center()));
        Some(origin + direction * (pivot - origin).dot(forward) / direction.dot(forward))
            .filter(|point| point.is_finite())
    }
}

/// A handle, as it was when it was grabbed.
pub(super) struct Grip {
    motion: HandleMotion,
    projector: Projector,
    pivot: Vec3,
    grabbed: Pos2,
}

impl Grip {
    pub fn new(motion: HandleMotion, projector: Projector, pivot: Vec3, grabbed: Pos2) -> Self {
        Self { motion, projector, pivot, grabbed }
    }

    /// What the drag to `at` does to world space. `None` where that point means nothing.
    pub fn change(&self, at: Pos2) -> Option<Affine3A> {
        let Self { motion, ref projector, pivot, grabbed } = *self;
        let about_pivot = |matrix| Affine3A::from_mat3_translation(matrix, pivot - matrix * pivot);
        Some(match motion {
            HandleMotion::Along(axis) => Affine3A::from_translation(
                axis * (self.distance_along(axis, at)? - self.distance_along(axis, grabbed)?),
            ),
            HandleMotion::Across => {
                let [from, to] = [grabbed, at].map(|at| HandleMotion::across_view(projector, pivot, at));
                Affine3A::from_translation(to? - from?)
            }
            HandleMotion::Around(axis) => {
                let centre = projector.point(pivot)?;
                // The screen's y points down, so this angle is clockwise, as a turn about an axis that points away is.
                let angle = (at - centre).angle() - (grabbed - centre).angle();
                let points_away = axis.dot(projector.ray(centre).1) > 0.0;
                about_pivot(Mat3::from_axis_angle(
                    axis,
                    if points_away == projector.is_mirrored() { -angle } else { angle },
                ))
            }
            HandleMotion::Stretch(axis) => {
                let gain =
                    (self.distance_along(axis, at)? / self.distance_along(axis, grabbed)?).max(LEAST_STRETCH) - 1.0;
                about_pivot(Mat3::IDENTITY + gain * Mat3::from_cols(axis * axis.x, axis * axis.y, axis * axis.z))
            }
            HandleMotion::Grow => {
                let drag = at - grabbed;
                about_pivot(Mat3::IDENTITY * ((drag.x - drag.y) / DOUBLING_DRAG).exp2())
            }
        })
    }

    /// How far from the pivot an axis comes nearest to the ray through `at`. `None` past its vanishing point.
    fn distance_along(&self, axis: Vec3, at: Pos2) -> Option<f32> {
        let (origin, direction) = self.projector.ray(at);
        let (offset, cosine) = (origin - self.pivot, axis.dot(direction));
        let distance = (offset.dot(axis) - cosine * offset.dot(direction)) / (1.0 - cosine * cosine);
        self.projector.point(self.pivot + distance * axis).map(|_| distance)
    }
}

#[cfg(test)]
mod tests {
    use egui::{Rect, pos2};
    use glam::{UVec2, vec3};
    use lucerna_content::{Bounds, Camera, Film, Projection, look_at};
    use lucerna_engine::view::View;

    use super::*;

    const PIVOT: Vec3 = vec3(1.0, 0.5, -1.0);

    /// A plain camera, a mirrored one and a parallel one, each looking down at the pivot from beside the y axis.
    fn projectors() -> [Projector; 3] {
        let film = Film { size: UVec2::new(300, 200), ..Film::default() };
        let (place, mirror) =
            (look_at(vec3(4.0, 9.0, 3.0), Vec3::ZERO, Vec3::Y), Affine3A::from_scale(vec3(-1.0, 1.0, 1.0)));
        let parallel = Camera { projection: Projection::Orthographic { scale: 4.0 }, ..Camera::perspective(1.0) };
        [(Camera::perspective(1.0), place), (Camera::perspective(1.0), place * mirror), (parallel, place)].map(
            |(camera, place)| {
                let view = View::new(&camera, place, &film, Bounds::around([Vec3::splat(-9.0), Vec3::splat(9.0)]));
                Projector::new(&view, Rect::from_min_max(pos2(50.0, 20.0), pos2(650.0, 420.0))).unwrap()
            },
        )
    }

    #[test]
    fn the_point_that_is_grabbed_follows_the_cursor() {
        for projector in projectors() {
            let on_screen = |offset: Vec3| projector.point(PIVOT + offset).unwrap();
            let drag = |motion, from: Vec3, to: Vec3| {
                let change = Grip::new(motion, projector, PIVOT, on_screen(from)).change(on_screen(to)).unwrap();
                (change.transform_point3(PIVOT + from) - PIVOT, change)
            };
            let (slid, _) = drag(HandleMotion::Along(Vec3::X), 0.5 * Vec3::X, -2.0 * Vec3::X);
            assert!(slid.abs_diff_eq(-2.0 * Vec3::X, 1e-3), "{slid}");
            let (stretched, stretch) = drag(HandleMotion::Stretch(Vec3::Z), Vec3::Z, 3.0 * Vec3::Z);
            assert!(stretched.abs_diff_eq(3.0 * Vec3::Z, 1e-3) && stretch.x_axis.abs_diff_eq(Vec3::X.into(), 1e-6));
            let (shifted, _) = drag(HandleMotion::Across, Vec3::ZERO, Vec3::ONE);
            assert!(on_screen(shifted).distance(on_screen(Vec3::ONE)) < 0.01);
            // A ring is seen at a slant, so the angle on the screen is only near to the angle in the world.
            let (turned, _) = drag(HandleMotion::Around(Vec3::Y), Vec3::X, Vec3::Z);
            assert!(turned.dot(Vec3::Z) > 0.95, "{turned}");
        }
    }
}
