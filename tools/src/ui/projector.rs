//! From the world to the screen, for what is drawn over the image.

use egui::{Pos2, Rect};
use glam::{Vec3, Vec4, Vec4Swizzles, vec2};
use lucerna_engine::view::View;

/// Lines are cut off this many half images from the middle, so that their ends stay within a float's precision.
const REACH: f32 = 2.0;

/// A view whose image fills a rectangle of the interface.
#[derive(Clone, Copy)]
pub(crate) struct Projector {
    view: View,
    pub rect: Rect,
}

impl Projector {
    /// `None` for a spherical camera, in whose image lines are not straight.
    pub fn new(view: &View, rect: Rect) -> Option<Self> {
        (!view.is_spherical()).then_some(Self { view: *view, rect })
    }

    /// `None` behind the camera.
    pub fn point(&self, point: Vec3) -> Option<Pos2> {
        self.on_screen(self.clip(point))
    }

    /// The part of a line that is in front of the camera, and in or near the image.
    pub fn line(&self, from: Vec3, to: Vec3) -> Option<[Pos2; 2]> {
        let (mut from, mut to) = (self.clip(from), self.clip(to));
        for side in [Vec4::X, Vec4::NEG_X, Vec4::Y, Vec4::NEG_Y] {
            let [from_inside, to_inside] = [from, to].map(|end| REACH * end.w - side.dot(end));
            let crossing = from.lerp(to, from_inside / (from_inside - to_inside));
            match (from_inside >= 0.0, to_inside >= 0.0) {
                (true, true) => {}
                (true, false) => to = crossing,
                (false, true) => from = crossing,
                (false, false) => return None,
            }
        }
        Some([self.on_screen(from)?, self.on_screen(to)?])
    }

    /// The origin and the direction of the ray through a point of the screen.
    pub fn ray(&self, at: Pos2) -> (Vec3, Vec3) {
        let shares = (at - self.rect.min) / self.rect.size();
        self.view.ray_through(vec2(shares.x, shares.y) * self.view.size.as_vec2())
    }

    /// Whether the image shows the world as a mirror would, as that of most pbrt scenes does.
    pub fn is_mirrored(&self) -> bool {
        self.view.is_mirrored()
    }

    fn clip(&self, point: Vec3) -> Vec4 {
        self.view.steady_offset_to_clip * (point - self.view.position).extend(1.0)
    }

    fn on_screen(&self, clip: Vec4) -> Option<Pos2> {
        let place = clip.xy() / clip.w;
        (clip.w > 0.0 && place.is_finite())
            .then(|| self.rect.center() + egui::vec2(place.x, -place.y) * self.rect.size() / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use egui::pos2;
    use glam::{Affine3A, UVec2, vec3};
    use lucerna_content::{Bounds, Camera, Film};

    use super::*;

    #[test]
    fn a_line_that_passes_the_camera_keeps_its_visible_part() {
        let film = Film { size: UVec2::splat(100), ..Film::default() };
        let scene = Bounds::around([Vec3::splat(-9.0), Vec3::splat(9.0)]);
        let view = View::new(&Camera::perspective(90f32.to_radians()), Affine3A::IDENTITY, &film, scene);
        let projector = Projector::new(&view, Rect::from_min_max(Pos2::ZERO, pos2(100.0, 100.0))).unwrap();
        let [ahead, behind] = projector.line(vec3(1.0, 0.0, -2.0), vec3(1.0, 0.0, 5.0)).unwrap();
        assert!(
            ahead.distance(pos2(75.0, 50.0)) < 1e-3 && behind.distance(pos2(150.0, 50.0)) < 1e-3,
            "{ahead} {behind}"
        );
        assert_eq!(projector.line(vec3(1.0, 0.0, 2.0), vec3(-1.0, 0.0, 5.0)), None);
        assert_eq!(projector.point(Vec3::Z), None);
    }
}
