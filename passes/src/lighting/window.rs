//! The part of the image that transparent layers cover, so that a small glass costs little memory and time.

use glam::{UVec2, Vec2, Vec3, vec2};
use lucerna_engine::Snapshot;
use lucerna_engine::layout::{INSTANCE_BLEND, INSTANCE_TRANSMISSIVE};
use lucerna_engine::view::View;

use crate::Frame;

/// A scene with more instances than this is not searched, and its window is the whole image.
const MOST_SEARCHED_INSTANCES: usize = 1 << 14;
/// A window's sides are multiples of one part in this many of the image's. A new size loses the layers' history.
const SIZE_STEPS: u32 = 8;
/// Boxes grow by this share of their size, for shapes that bulge past their triangles, and by these pixels, for jitter.
const MARGIN: (f32, f32) = (0.02, 2.0);
/// A window shrinks when it has this many times the area that it needs.
const MOST_WASTE: u32 = 3;

/// A rectangle of the image.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LayerWindow {
    /// The pixel at its top left corner.
    pub first: UVec2,
    /// That pixel in the last frame.
    pub previous_first: UVec2,
    /// Its width and height.
    pub size: UVec2,
}

/// The last window of a view, and the number and size of the frame that it was for.
#[derive(Default)]
struct LastWindow(Option<(LayerWindow, u32, UVec2)>);

impl LayerWindow {
    /// A window that holds every blended and transmissive surface in view.
    pub fn of_transparent_layers(frame: &mut Frame) -> Self {
        let (view, scene) = (frame.view, frame.snapshot());
        let LastWindow(last) = frame.view_state();
        let window = match last.filter(|&(_, _, image)| image == view.size) {
            Some((window, number, _)) if number == view.frame => window,
            kept => Self::around(covered_pixels(&scene, &view), view.size, kept.map(|(window, ..)| window)),
        };
        *last = Some((window, view.frame, view.size));
        window
    }

    /// The part of `view` that it shows.
    pub fn onto(self, view: View) -> View {
        view.window(self.first, self.previous_first, self.size)
    }

    /// Holds the pixels from `low` up to `high`, and differs from the `last` window as little as it can.
    fn around([low, high]: [UVec2; 2], image: UVec2, last: Option<Self>) -> Self {
        let step = image.map(|side| side.div_ceil(SIZE_STEPS));
        let needed = high.saturating_sub(low);
        let mut size = ((needed / step + 1) * step).min(image);
        if let Some(last) = last.filter(|last| last.size.element_product() < MOST_WASTE * size.element_product()) {
            size = if needed.cmple(last.size).all() { last.size } else { size.max(last.size) };
        }
        let previous_first = last.map_or(low.saturating_sub((size - needed) / 2), |last| last.first);
        let first = previous_first.min(low).max(high.saturating_sub(size)).min(image - size);
        Self { first, previous_first: if last.is_some() { previous_first } else { first }, size }
    }
}

/// The first pixel, and the one past the last, of a box around the transparent instances.
fn covered_pixels(scene: &Snapshot, view: &View) -> [UVec2; 2] {
    if view.is_spherical() || scene.instances.len() > MOST_SEARCHED_INSTANCES {
        return [UVec2::ZERO, view.size];
    }
    let size = view.size.as_vec2();
    let (mut low, mut high) = (size, Vec2::ZERO);
    for instance in scene.instances.iter().filter(|it| it.flags & (INSTANCE_BLEND | INSTANCE_TRANSMISSIVE) != 0) {
        let Some(mesh) = &scene.meshes[instance.mesh as usize] else { continue };
        let margin = MARGIN.0 * (mesh.info.bounds_max - mesh.info.bounds_min);
        let corners = [0, 1, 2, 3, 4, 5, 6, 7].map(|corner: u32| {
            let is_high = glam::BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            let local = Vec3::select(is_high, mesh.info.bounds_max + margin, mesh.info.bounds_min - margin);
            let offset = Vec3::from(instance.rows.map(|row| row.dot(local.extend(1.0)))) - view.position;
            view.steady_offset_to_clip * offset.extend(1.0)
        });
        if corners.iter().all(|clip| clip.w <= 0.0) {
            continue;
        }
        // A box that reaches behind the camera may cover anything.
        if !corners.iter().all(|clip| clip.w > 0.0) {
            return [UVec2::ZERO, view.size];
        }
        let pixels = corners.map(|clip| (0.5 + vec2(0.5, -0.5) * vec2(clip.x, clip.y) / clip.w) * size);
        let own_low = (pixels.into_iter().fold(Vec2::INFINITY, Vec2::min) - MARGIN.1).max(Vec2::ZERO);
        let own_high = (pixels.into_iter().fold(Vec2::NEG_INFINITY, Vec2::max) + MARGIN.1).min(size);
        if own_low.cmplt(own_high).all() {
            (low, high) = (low.min(own_low), high.max(own_high));
        }
    }
    [low.min(high).floor().as_uvec2(), high.ceil().as_uvec2()]
}

#[cfg(test)]
mod tests {
    use glam::uvec2;

    use super::*;

    #[test]
    fn a_window_follows_a_moving_box_at_one_size() {
        let (image, mut last) = (uvec2(1001, 500), None::<LayerWindow>);
        for step in 0..90 {
            let low = uvec2(10 * step, 4 * step);
            let high = low + uvec2(100 + step % 7, 130);
            let window = LayerWindow::around([low, high], image, last);
            assert!(window.first.cmple(low).all() && (window.first + window.size).cmpge(high).all(), "{window:?}");
            assert!((window.first + window.size).cmple(image).all() && window.size == uvec2(126, 189), "{window:?}");
            assert_eq!(window.previous_first, last.unwrap_or(window).first);
            last = Some(window);
        }
    }
}
