//! What floats over the image: messages, progress, the help and the box that asks for a file.

use egui::{Align2, Area, Id, Key, ProgressBar, Rect, TextEdit, Ui};

use super::Viewer;
use super::actions::{Action, SHORTCUTS};
use super::widgets::{ACCENT, card, row, table};

const MOUSE_HELP: [(&str, &str); 7] = [
    ("Drag", "Orbit"),
    ("Right drag", "Look around"),
    ("Middle or Shift drag", "Pan"),
    ("Wheel", "Come closer"),
    ("W A S D, Q E", "Fly; faster with Shift"),
    ("Click", "Select an entity"),
    ("Double click", "Orbit around that point"),
];

impl Viewer {
    pub(super) fn show_overlays(&mut self, ui: &Ui, image: Rect) {
        let float = |name: &str, align: Align2, takes_mouse: bool, contents: &mut dyn FnMut(&mut Ui)| {
            let inside = image.shrink(12.0);
            Area::new(Id::new(name))
                .interactable(takes_mouse)
                .pivot(align)
                .fixed_pos(align.pos_in_rect(&inside))
                .fade_in(false)
                .show(ui.ctx(), |ui| {
                    ui.set_max_width(inside.width().clamp(100.0, 900.0));
                    contents(ui);
                });
        };
        float("notices", Align2::LEFT_BOTTOM, self.notices.has_buttons(), &mut |ui| self.notices.show(ui));
        let centred = |name, contents: &mut dyn FnMut(&mut Ui)| {
            float(name, Align2::CENTER_CENTER, true, &mut |ui| _ = card().inner_margin(16.0).show(ui, &mut *contents));
        };
        if self.actions.iter().any(Action::is_slow) {
            centred("busy", &mut |ui| _ = ui.strong("Preparing the scene and its shaders"));
        } else if self.path_to_open.is_some() {
            centred("open", &mut |ui| self.show_open_box(ui));
        } else if let Some(loader) = &self.loader {
            let text = format!("Loading {}", loader.options.scene_name());
            centred("loading", &mut |ui| {
                _ = ui.add(ProgressBar::new(loader.progress()).desired_width(300.0).text(&text))
            });
        } else if self.shows_help {
            centred("help", &mut show_help);
        } else if self.film.is_none() || ui.input(|input| !input.raw.hovered_files.is_empty()) {
            centred("drop", &mut |ui| _ = ui.heading("Drop a pbrt or glTF scene here, or an HDR environment"));
        }
    }

    fn show_open_box(&mut self, ui: &mut Ui) {
        let Some(path) = &mut self.path_to_open else { return };
        ui.label(
            "The path of a pbrt or glTF scene, or of an HDR environment. Except on Wayland, you can also drop it here.",
        );
        let id = Id::new("path to open");
        ui.memory_mut(|memory| memory.request_focus(id));
        ui.add(TextEdit::singleline(path).id(id).desired_width(480.0));
        let (is_confirmed, is_cancelled) =
            ui.input(|input| (input.key_pressed(Key::Enter), input.key_pressed(Key::Escape)));
        if is_confirmed && !path.trim().is_empty() {
            self.actions.push(Action::Open(path.trim().into()));
        }
        if is_confirmed || is_cancelled {
            self.path_to_open = None;
        }
    }
}

fn show_help(ui: &mut Ui) {
    let context = ui.ctx().clone();
    let keys = SHORTCUTS.into_iter().map(|(keys, _, meaning)| (context.format_shortcut(&keys), meaning));
    ui.spacing_mut().item_spacing = egui::vec2(16.0, 2.0);
    table(ui, "help", |ui| {
        for (input, meaning) in MOUSE_HELP.into_iter().map(|(input, meaning)| (input.to_owned(), meaning)).chain(keys) {
            row(ui, egui::RichText::new(input).color(ACCENT), |ui| ui.label(meaning));
        }
    });
}
