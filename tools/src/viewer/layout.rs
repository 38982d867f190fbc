//! The window's layout: the bars around the image.

use egui::{Align, CentralPanel, ComboBox, Layout, Panel, Slider, Ui};
use lucerna_framegraph::format_bytes;

use super::Viewer;
use super::actions::{Action, SHORTCUTS};
use super::widgets::ACCENT;

const SIDE_PANEL_WIDTH: f32 = 310.0;
const TIMES_PANEL_WIDTH: f32 = 230.0;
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
            if self.film.is_some() && self.shows_times && ui.available_width() > NARROWEST_IMAGE + TIMES_PANEL_WIDTH {
                Panel::left("times").default_size(TIMES_PANEL_WIDTH).show(ui, |ui| self.show_times(ui));
            }
            if self.is_animated() {
                Panel::bottom("timeline").show(ui, |ui| ui.horizontal(|ui| self.show_timeline(ui)));
            }
        }
        let image = CentralPanel::no_frame().show(ui, |ui| self.show_viewport(ui)).response.rect;
        self.show_overlays(ui, image);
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
        self.button(ui, "Open", self.path_to_open.is_some(), Action::AskForFile);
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
        let shown = &mut self.session.shown;
        ComboBox::from_id_salt("show").height(500.0).selected_text(shown.as_deref().unwrap_or("the image")).show_ui(
            ui,
            |ui| {
                ui.selectable_value(shown, None, "the image");
                self.images.iter().for_each(|name| _ = ui.selectable_value(shown, Some(name.clone()), name));
            },
        );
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
        ui.label(format!("{}x{}", size.x, size.y));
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
            self.session.set_time(time);
        }
    }
}
