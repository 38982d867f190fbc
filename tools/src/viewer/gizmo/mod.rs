//! The handles by which the selection is moved, turned and scaled.

mod grip;
mod handles;

use egui::{Color32, CursorIcon, Id, PointerButton, Sense, Ui};
use glam::{Affine3A, Vec3};

use self::grip::Grip;
pub(super) use self::handles::GizmoMode;
use self::handles::handles;
use crate::ui::projector::Projector;

/// A handle is grabbed from this many points away.
const GRAB_DISTANCE: f32 = 7.0;

#[derive(Default)]
pub(super) struct Gizmo {
    pub mode: GizmoMode,
    /// The number of the handle that is being dragged, where it was grabbed, and the entity's transform then.
    drag: Option<(usize, Grip, Affine3A)>,
}

impl Gizmo {
    /// Draws the handles around `pivot`, for an entity with this transform to world space. While one is dragged, returns
    /// the entity's new transform.
    pub fn show(&mut self, ui: &Ui, projector: &Projector, pivot: Vec3, transform: Affine3A) -> Option<Affine3A> {
        let handles = handles(self.mode, projector, pivot, transform);
        let (pointer, origin) = ui.input(|input| (input.pointer.latest_pos(), input.pointer.press_origin()));
        let is_left_down = ui.input(|input| input.pointer.button_down(PointerButton::Primary));
        // While a button is down, what counts is where it went down.
        let aim = origin.or(pointer).filter(|&at| projector.rect.contains(at));
        let nearest = aim.and_then(|at| {
            let distances = handles.iter().map(|handle| handle.distance_to(at)).enumerate();
            distances.filter(|&(_, distance)| distance < GRAB_DISTANCE).min_by(|a, b| a.1.total_cmp(&b.1))
        });
        let active = self.drag.as_ref().map(|drag| drag.0).or(nearest.map(|(index, _)| index));
        for (index, handle) in handles.iter().enumerate() {
            handle.paint(
                &ui.painter_at(projector.rect),
                if active == Some(index) { Color32::WHITE } else { handle.color },
            );
        }

        // Only near a handle does it lie over the image, and keep a drag from the camera.
        let index = active?;
        let response = ui.interact(projector.rect, Id::new("gizmo"), Sense::DRAG).on_hover_cursor(CursorIcon::Grab);
        if self.drag.is_none() && response.is_pointer_button_down_on() && is_left_down {
            self.drag = Some((index, Grip::new(handles[index].motion, *projector, pivot, aim?), transform));
        }
        let (_, grip, start) = self.drag.as_ref()?;
        let moved = pointer.and_then(|at| grip.change(at)).map(|change| change * *start);
        if !is_left_down {
            self.drag = None;
        }
        moved.filter(|moved| moved.is_finite())
    }

    pub fn use_mode(&mut self, mode: GizmoMode) {
        (self.mode, self.drag) = (mode, None);
    }

    /// Ends any drag.
    pub fn let_go(&mut self) {
        self.drag = None;
    }
}
