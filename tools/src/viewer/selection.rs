//! The selected entity: its outline, its gizmo, its inspectors, and the undoing of what they do.

use egui::{Stroke, Ui};
use glam::Vec3;
use hecs::Entity;
use lucerna_content::Bounds;
use lucerna_engine::{Mesh, Transform, World};

use super::Viewer;
use super::side_panel::SideTab;
use crate::editing::directory::label;
use crate::editing::edits::Change;
use crate::editing::inspector::Inspector;
use crate::editing::stock::transform_inspector;
use crate::saved::camera::place_in_world;
use crate::ui::projector::Projector;
use crate::ui::widgets::{ACCENT, section};

/// How much of each edge of the selection's box is drawn from either end.
const TICK: f32 = 0.2;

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
    fn outline(&self, painter: &egui::Painter, world: &World, projector: &Projector) {
        let to_world = world.world_transform(self.entity);
        let corners = self.local_bounds.corners().map(|corner| to_world.transform_point3(corner));
        // Each bit of a corner's index stands for one axis.
        for (index, &corner) in corners.iter().enumerate() {
            for bit in [1, 2, 4] {
                let tick = projector.line(corner, corner.lerp(corners[index ^ bit], TICK));
                tick.map(|ends| painter.line_segment(ends, Stroke::new(1.5, ACCENT)));
            }
        }
    }
}

impl Viewer {
    pub(super) fn select(&mut self, entity: Option<Entity>) {
        let world = &self.session.world;
        self.viewport.selection =
            entity.filter(|&entity| world.contains(entity)).map(|entity| Selection::new(world, entity));
        self.gizmo.let_go();
        if entity.is_some() {
            self.tab = SideTab::Entity;
        }
    }

    pub(super) fn selected(&self) -> Option<Entity> {
        self.viewport
            .selection
            .as_ref()
            .map(|selection| selection.entity)
            .filter(|&one| self.session.world.contains(one))
    }

    /// Draws the outline and the gizmo, and does what that is dragged to.
    pub(super) fn show_selection(&mut self, ui: &Ui, projector: &Projector) {
        let (Some(entity), Some(selection), world) = (self.selected(), &self.viewport.selection, &self.session.world)
        else {
            return;
        };
        selection.outline(&ui.painter_at(projector.rect), world, projector);
        if world.camera() == Some(entity) || world.get::<Transform>(entity).is_err() {
            return;
        }
        // Many files give each mesh the world's origin, so the middle of its box is the better pivot.
        let (pivot, transform) = (selection.bounds(world).center(), world.world_transform(entity));
        if let Some(moved) = self.gizmo.show(ui, projector, pivot, transform).filter(|moved| *moved != transform) {
            self.edit(entity, &transform_inspector(), |world| place_in_world(world, entity, moved));
        }
    }

    pub(super) fn show_inspectors(&mut self, ui: &mut Ui) {
        let Some(entity) = self.selected() else {
            ui.weak("Click on the image, or on the list, to select an entity.");
            return;
        };
        ui.add(
            egui::Label::new(egui::RichText::new(label(&self.session.world, entity)).heading().size(15.0)).truncate(),
        );
        let length = self.rig.scale();
        for inspector in self.session.app.inspectors.clone() {
            if inspector.applies_to(&self.session.world, entity) {
                section(ui, &inspector.title, |ui| {
                    self.edit(entity, &inspector, |world| inspector.show(ui, world, entity, length));
                });
            }
        }
    }

    pub(super) fn step_through_history(&mut self, is_forwards: bool) {
        let (world, edits) = (&mut self.session.world, &mut self.session.edits);
        let change = if is_forwards { self.history.redo(world, edits) } else { self.history.undo(world, edits) };
        if let Some(Change { entity, inspector, .. }) = change {
            let verb = if is_forwards { "Redid" } else { "Undid" };
            self.notices.note(format!("{verb} the change to the {} of {}", inspector.title, label(world, *entity)));
        }
        self.gizmo.let_go();
    }

    /// Runs `edit`, and records what it does to the fields that `inspector` lists.
    fn edit(&mut self, entity: Entity, inspector: &Inspector, edit: impl FnOnce(&mut World)) {
        if let Some(change) = Change::watch(&mut self.session.world, entity, inspector, edit) {
            self.history.record(&mut self.session.edits, change);
        }
    }
}
