//! The window's layout: the bars around the image.

use egui::{Align, CentralPanel, ComboBox, Layout, Panel, ScrollArea, Slider, Ui};
use lucerna_framegraph::format_bytes;

use super::Viewer;
use super::actions::{Action, SHORTCUTS};
use super::gizmo::GizmoMode;
use super::outliner::OutlineChoice;
use crate::ui::widgets::ACCENT;

const SIDE_PANEL_WIDTH: f32 = 310.0;
const SCENE_PANEL_WIDTH: f32 = 230.0;
/// The share of the panel on the left that the times start with.
const TIMES_SHARE: f32 = 0.45;
/// The share of the image's height that a buffer's table starts with.
const TABLE_SHARE: f32 = 0.35;
/// A panel is left out if the image would be narrower than this, in points.
const NARROWEST_IMAGE: f32 = 420.0;

impl Viewer {
    pub(super) fn show(&mut self, ui: &mut Ui) {
        self.read_keys(ui.ctx());
        if self.shows_panels {
            Panel::top("toolbar").show(ui, |ui| ui.horizontal(|ui| self.show_toolbar(ui)));
            Panel::bottom("status").show(ui, |ui| ui.horizontal(|ui| self.show_status(ui)));
            if self.film.is_some() && ui.available_width() > NARROWEST_IMAGE + SIDE_PANEL_WIDTH {
                Panel::right("side").default_size(SIDE_PANEL_WIDTH).show(ui, |ui| self.show_side_panel(ui));
            }
            if self.film.is_some() && ui.available_width() > NARROWEST_IMAGE + SCENE_PANEL_WIDTH {
                Panel::left("scene").default_size(SCENE_PANEL_WIDTH).show(ui, |ui| self.show_scene_panel(ui));
            }
            if self.is_animated() {
                Panel::bottom("timeline").show(ui, |ui| ui.horizontal(|ui| self.show_timeline(ui)));
            }
            if self.resources.choice.is_some() {
                Panel::top("shown").show(ui, |ui| ui.horizontal(|ui| self.resources.show_bar(ui)));
            }
            if self.resources.is_buffer() {
                let table = Panel::bottom("rows").resizable(true).default_size(TABLE_SHARE * ui.available_height());
                table.show(ui, |ui| {
                    self.resources.show_table(ui);
                    ui.take_available_space();
                });
            }
        }
        let image = CentralPanel::no_frame().show(ui, |ui| self.show_viewport(ui)).response.rect;
        self.show_overlays(ui, image);
        self.show_dialog(ui.ctx());
        if !ui.input(|input| input.pointer.any_down()) && !ui.ctx().text_edit_focused() {
            self.history.end_gesture();
        }
    }

    /// The list of entities, over the passes' times.
    fn show_scene_panel(&mut self, ui: &mut Ui) {
        if self.shows_times {
            let times = Panel::bottom("times").resizable(true).default_size(TIMES_SHARE * ui.available_height());
            times.frame(egui::Frame::NONE).show(ui, |ui| {
                ui.add_space(4.0);
                ui.strong("GPU time");
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.times.show(ui));
            });
        }
        ui.add_space(4.0);
        let (selected, edited) = (self.selected(), self.session.edits.differences());
        match self.outliner.show(ui, &mut self.session.world, selected, |entity| edited.contains_key(&entity)) {
            Some(OutlineChoice::Select(entity)) => self.select(Some(entity)),
            Some(OutlineChoice::Frame(entity)) => {
                self.select(Some(entity));
                self.actions.push(Action::FrameSelection);
            }
            None => {}
        }
    }

    fn button(&mut self, ui: &mut Ui, text: &str, is_on: bool, action: Action) {
        let shortcut = SHORTCUTS.into_iter().find(|(_, known, _)| *known == action);
        let mut response = ui.selectable_label(is_on, text);
        if let Some((keys, _, meaning)) = shortcut {
            response = response.on_hover_text(format!("{meaning} ({})", ui.ctx().format_shortcut(&keys)));
        }
        if response.clicked() {
            self.actions.push(action);
        }
    }

    fn show_toolbar(&mut self, ui: &mut Ui) {
        ui.label(egui::RichText::new("Lucerna").color(ACCENT).size(16.0));
        self.button(ui, "Open", false, Action::AskForFile);
        self.button(ui, if self.has_unsaved_edits() { "Save*" } else { "Save" }, false, Action::Save);
        ui.add_enabled_ui(self.history.can_undo(), |ui| self.button(ui, "Undo", false, Action::Undo));
        ui.add_enabled_ui(self.history.can_redo(), |ui| self.button(ui, "Redo", false, Action::Redo));
        ui.separator();
        for (name, mode) in [("Move", GizmoMode::Move), ("Turn", GizmoMode::Turn), ("Scale", GizmoMode::Scale)] {
            self.button(ui, name, self.gizmo.mode == mode, Action::UseGizmo(mode));
        }
        ui.separator();
        let is_split = self.viewport.split.is_some();
        for (name, _) in self.session.app.pipelines.clone() {
            self.button(ui, &name, !is_split && name == self.session.mode, Action::UsePipeline(name.clone()));
        }
        self.button(ui, "split", is_split, Action::ToggleSplit);
        if is_split {
            ComboBox::from_id_salt("against").selected_text(format!("against {}", self.viewport.against)).show_ui(
                ui,
                |ui| {
                    for (name, _) in self.session.app.pipelines.clone() {
                        self.button(ui, &name, name == self.viewport.against, Action::CompareWith(name.clone()));
                    }
                },
            );
        }
        ui.separator();
        ui.label("Show");
        self.resources.show_list(ui);
        ui.separator();
        self.button(ui, "Times", self.shows_times, Action::ToggleTimes);
        self.button(ui, "Screenshot", false, Action::Screenshot);
        self.button(ui, "Capture", false, Action::Capture);
        self.button(ui, "Help", self.shows_help, Action::ToggleHelp);
    }

    fn show_status(&mut self, ui: &mut Ui) {
        let (size, device) = (self.viewport.size, self.session.gpu.device());
        ui.monospace(format!("{:5.1} ms", self.times.frame_ms()));
        ui.separator();
        let shaded = self.viewport.shaded_size;
        let upscaled = if shaded == size { String::new() } else { format!(", from {}x{}", shaded.x, shaded.y) };
        ui.label(format!("{}x{}{upscaled}", size.x, size.y));
        if self.is_tracing() {
            ui.separator();
            ui.label(format!("{} samples", self.sampling.done()));
        }
        if self.viewport.cursor.is_some() {
            ui.separator();
            ui.monospace(&self.viewport.probed);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let text = format!("{}, {}", device.info().name, format_bytes(device.memory_usage().allocated_bytes));
            ui.add(egui::Label::new(egui::RichText::new(text).weak()).truncate());
        });
    }

    fn show_timeline(&mut self, ui: &mut Ui) {
        self.button(ui, if self.is_playing { "⏸" } else { "⏵" }, false, Action::TogglePlay);
        let world = &mut self.session.world;
        let names =
            Vec::from_iter(world.animations().enumerate().map(|(number, clip)| format!("{number} {}", clip.name)));
        let mut clip = self.clip;
        if names.len() > 1 {
            ComboBox::from_id_salt("clip").selected_text(clip.map_or("All clips", |clip| &names[clip])).show_ui(
                ui,
                |ui| {
                    ui.selectable_value(&mut clip, None, "All clips");
                    names
                        .iter()
                        .enumerate()
                        .for_each(|(number, name)| _ = ui.selectable_value(&mut clip, Some(number), name));
                },
            );
        }
        if std::mem::replace(&mut self.clip, clip) != clip {
            world.play(clip);
        }
        let (duration, mut time) = (world.duration(), world.time());
        ui.spacing_mut().slider_width = (ui.available_width() - 80.0).max(40.0);
        let scrubber = if duration > 0.0 {
            time = if time > duration { time % duration } else { time };
            ui.add(
                Slider::new(&mut time, 0.0..=duration)
                    .suffix(" s")
                    .clamping(egui::SliderClamping::Edits)
                    .fixed_decimals(2),
            )
        } else {
            ui.add(egui::DragValue::new(&mut time).speed(0.02).suffix(" s").fixed_decimals(2))
        };
        if scrubber.changed() {
            self.is_playing = false;
            self.session.pose(time);
        }
    }
}
