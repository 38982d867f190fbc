//! The rendered image in the window, and what the mouse does on it.

use egui::{Align2, Color32, CursorIcon, FontId, Pos2, Rect, Response, Sense, Stroke, Ui, pos2};
use glam::{UVec2, Vec2, Vec3, vec2};
use hecs::Entity;
use lucerna_content::Bounds;
use lucerna_engine::view::View;
use lucerna_engine::{Mesh, World};

use super::Viewer;
use super::painter::VIEWS;
use super::widgets::ACCENT;
use crate::show::Probe;

/// Where a split view starts out divided.
pub(super) const MIDDLE: f32 = 0.5;
/// The width of the strip by which a split is dragged, in points.
const HANDLE_WIDTH: f32 = 12.0;

#[derive(Default)]
pub(super) struct Viewport {
    /// Rendered pixels for each of the window's.
    pub scale: f32,
    /// The size to render at.
    pub size: UVec2,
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
    pub fn new(scale: f32, split: Option<f32>, against: String) -> Self {
        Self { scale, split, against, size: UVec2::ONE, ..Self::default() }
    }
}

pub(super) struct Selection {
    pub entity: Entity,
    /// In the entity's space. One with no mesh is a point.
    local_bounds: Bounds,
}

impl Selection {
    pub fn new(world: &World, entity: Entity) -> Self {
        let bounds = world.get::<Mesh>(entity).map(|mesh| mesh.0.bounds());
        Self { entity, local_bounds: bounds.unwrap_or(Bounds::around([Vec3::ZERO])) }
    }

    /// In world space.
    pub fn bounds(&self, world: &World) -> Bounds {
        self.local_bounds.transformed(&world.world_transform(self.entity))
    }

    /// Draws the corners of the entity's box.
    fn outline(&self, painter: &egui::Painter, world: &World, view: &View) {
        const TICK: f32 = 0.2;
        let (rect, to_world) = (painter.clip_rect(), world.world_transform(self.entity));
        let on_screen = |point: Vec3| {
            let clip = view.steady_world_to_clip * to_world.transform_point3(point).extend(1.0);
            (clip.w > 0.0).then(|| rect.center() + egui::vec2(clip.x, -clip.y) / clip.w * rect.size() / 2.0)
        };
        let Bounds { min, max } = self.local_bounds;
        let corners = self.local_bounds.corners();
        let tick = |index: usize, axis: usize| (corners[index], corners[index].lerp(corners[index ^ axis], TICK));
        let ticks = (0..8).flat_map(|index| [1, 2, 4].map(|axis| tick(index, axis)));
        for (from, to) in ticks.filter_map(|(from, to)| on_screen(from).zip(on_screen(to))) {
            painter.line_segment([from, to], Stroke::new(1.5, ACCENT));
        }
        if let Some(point) = on_screen(min).filter(|_| min == max) {
            painter.circle_stroke(point, 8.0, Stroke::new(1.5, ACCENT));
        }
    }
}

impl Viewer {
    pub(super) fn show_viewport(&mut self, ui: &mut Ui) {
        let rect = ui.max_rect();
        let pixels = vec2(rect.width(), rect.height()) * ui.pixels_per_point() * self.viewport.scale;
        self.viewport.size = pixels.round().as_uvec2().max(UVec2::ONE);
        let Some(film) = self.film.as_ref().filter(|_| self.fault.is_none() && rect.is_positive()) else { return };
        self.rig.fit(&mut self.session.world, film.size.as_vec2(), self.viewport.size.as_vec2());
        let response = ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG);
        let painter = ui.painter_at(rect);
        painter.image(VIEWS[0], rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
        self.show_split(ui, &painter);

        let world = &mut self.session.world;
        self.viewport.selection.take_if(|selection| !world.contains(selection.entity));
        self.viewport.cursor = response.hover_pos().map(|at| (at - rect.min) / rect.size()).map(|at| vec2(at.x, at.y));
        if let (Some(selection), Some(view)) = (&self.viewport.selection, self.session.renderer.view())
            && !view.is_spherical()
        {
            selection.outline(&painter, world, view);
        }
        self.rig.drive(world, |navigation| navigation.steer(&response));
        self.pick(&response);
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

    /// A click selects what is under the cursor, and a double click makes that point the pivot.
    fn pick(&mut self, response: &Response) {
        let (true, Some(cursor), Some(view)) = (response.clicked(), self.viewport.cursor, self.session.renderer.view())
        else {
            return;
        };
        let (origin, direction) = view.ray_through(cursor * view.size.as_vec2());
        let world = &mut self.session.world;
        let pick = world.pick(origin, direction).filter(|_| !view.is_spherical());
        self.viewport.selection = pick.map(|pick| Selection::new(world, pick.entity));
        if let Some(pick) = pick.filter(|_| response.double_clicked()) {
            self.rig.drive(world, |navigation| navigation.focus_on(pick.position));
        }
    }
}
