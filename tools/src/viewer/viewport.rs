//! The rendered image in the window, and what the mouse does on it.

use egui::{Align2, Color32, CursorIcon, FontId, PointerButton, Pos2, Rect, Response, Sense, Stroke, Ui, pos2};
use glam::{UVec2, Vec2, vec2};
use lucerna_framegraph::Graph;
use lucerna_passes::Output;

use super::Viewer;
use super::selection::Selection;
use crate::show::Probe;
use crate::ui::painter::VIEWS;
use crate::ui::projector::Projector;

/// Where a split view starts out divided.
pub(super) const MIDDLE: f32 = 0.5;
/// The width of the strip by which a split is dragged, in points.
const HANDLE_WIDTH: f32 = 12.0;

#[derive(Default)]
pub(super) struct Viewport {
    /// The size of the image that is rendered, and the size that is shaded for it.
    pub size: UVec2,
    pub shaded_size: UVec2,
    /// Where the right side of a split view starts, as a share of the width.
    pub split: Option<f32>,
    /// The mode on that side.
    pub against: String,
    pub selection: Option<Selection>,
    /// Where the cursor is, as shares of the image's width and height.
    pub cursor: Option<Vec2>,
    /// The value under the cursor, on its way from the GPU.
    pub probe: Option<Probe>,
    /// The last such value, as text.
    pub probed: String,
}

impl Viewport {
    pub fn new(split: Option<f32>, against: String) -> Self {
        Self { split, against, size: UVec2::ONE, shaded_size: UVec2::ONE, ..Self::default() }
    }

    /// Reads the value under the cursor from one of a frame's `views`, unless one is on its way.
    pub fn probe_under_cursor(&mut self, graph: &mut Graph, views: &[Output]) {
        if let Some(cursor) = self.cursor.filter(|_| self.probe.is_none()) {
            let view = &views[usize::from(self.split.is_some_and(|split| cursor.x >= split))];
            self.probe = Some(Probe::new(graph, &view.radiance, cursor));
        }
    }

    /// Call this after each frame.
    pub fn collect_probe(&mut self) {
        if let Some(text) = self.probe.as_ref().and_then(Probe::poll) {
            (self.probed, self.probe) = (text, None);
        }
    }
}

impl Viewer {
    pub(super) fn show_viewport(&mut self, ui: &mut Ui) {
        let rect = ui.max_rect();
        let pixels = vec2(rect.width(), rect.height()) * ui.pixels_per_point();
        let (scale, upscales) = (self.scale.scale(self.is_tracing()), self.upscales());
        let [whole, shaded] = [pixels, pixels * scale].map(|size| size.round().as_uvec2().max(UVec2::ONE));
        (self.viewport.size, self.viewport.shaded_size) = (if upscales { whole } else { shaded }, shaded);
        self.session.renderer.options.render_scale = (upscales && scale < 1.0).then_some(scale);
        let Some(film) = self.film.as_ref().filter(|_| self.fault.is_none() && rect.is_positive()) else { return };
        self.rig.fit(&mut self.session.world, film.size.as_vec2(), self.viewport.size.as_vec2());
        let response = ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG);
        let painter = ui.painter_at(rect);
        painter.image(VIEWS[0], rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
        self.show_split(ui, &painter);

        let projector = self.session.renderer.view().and_then(|view| Projector::new(view, rect));
        self.input.gather(&response, projector.as_ref());
        self.viewport.cursor = self.input.cursor;
        if self.dialog.is_none() {
            self.rig.drive(&mut self.session.world, |navigation| navigation.steer(&response, &self.input));
        }
        self.pick(&response);
        self.mark_printed_pixel(&painter);
        projector.inspect(|projector| self.show_selection(ui, projector));
    }

    fn show_split(&mut self, ui: &mut Ui, painter: &egui::Painter) {
        let (Some(split), rect) = (&mut self.viewport.split, painter.clip_rect()) else { return };
        let x = rect.lerp_inside([*split, 0.0]).x;
        painter.image(
            VIEWS[1],
            rect.with_min_x(x),
            Rect::from_min_max(pos2(*split, 0.0), pos2(1.0, 1.0)),
            Color32::WHITE,
        );
        painter.vline(x, rect.y_range(), Stroke::new(1.0, Color32::WHITE));
        painter.circle(pos2(x, rect.center().y), 6.0, Color32::from_black_alpha(160), Stroke::new(1.5, Color32::WHITE));
        for (name, side, align) in
            [(&*self.session.mode, -1.0, Align2::RIGHT_TOP), (&self.viewport.against, 1.0, Align2::LEFT_TOP)]
        {
            let text = painter.layout_no_wrap(name.into(), FontId::proportional(14.0), Color32::WHITE);
            let place = align.anchor_size(pos2(x + 14.0 * side, rect.top() + 12.0), text.size());
            painter.rect_filled(place.expand2(egui::vec2(7.0, 3.0)), 4.0, Color32::from_black_alpha(170));
            painter.galley(place.min, text, Color32::WHITE);
        }
        let strip = Rect::from_center_size(pos2(x, rect.center().y), egui::vec2(HANDLE_WIDTH, rect.height()));
        let handle =
            ui.interact(strip, ui.id().with("split"), Sense::DRAG).on_hover_cursor(CursorIcon::ResizeHorizontal);
        *split = (*split + handle.drag_delta().x / rect.width()).clamp(0.0, 1.0);
    }

    /// A click selects what is under the cursor, and a double click makes that point the pivot. With Ctrl, it picks the
    /// pixel for `printf`.
    fn pick(&mut self, response: &Response) {
        if response.clicked() && response.ctx.input(|input| input.modifiers.command) {
            return self.pick_pixel(self.viewport.cursor);
        }
        if !response.clicked() || !self.input.is_free(PointerButton::Primary) {
            return;
        }
        let pick = self.input.ray.and_then(|(origin, direction)| self.session.world.pick(origin, direction));
        self.select(pick.map(|pick| pick.entity));
        if let Some(pick) = pick.filter(|_| response.double_clicked()) {
            self.rig.drive(&mut self.session.world, |navigation| navigation.focus_on(pick.position));
        }
    }
}
