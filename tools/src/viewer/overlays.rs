//! What floats over the image: messages, printed lines, progress and the help.

use std::time::Duration;

use egui::{Align2, Area, Id, ProgressBar, Rect, Ui};

use super::Viewer;
use super::actions::{Action, SHORTCUTS};
use crate::ui::widgets::{ACCENT, card, row, table};

/// A frame's progress is shown once it has taken this long: if it has new shaders, and if it is only slow.
const PATIENCE_WITH_SHADERS: Duration = Duration::from_millis(200);
const PATIENCE: Duration = Duration::from_secs(2);
const BAR_WIDTH: f32 = 300.0;

const MOUSE_HELP: [(&str, &str); 8] = [
    ("Drag", "Orbit"),
    ("Right drag", "Look around"),
    ("Middle or Shift drag", "Pan"),
    ("Wheel", "Come closer"),
    ("W A S D, Q E", "Fly; faster with Shift"),
    ("Click", "Select an entity"),
    ("Double click", "Orbit around that point"),
    ("Ctrl click", "Pick the pixel that `printf` prints for"),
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
        if let Some(pixel) = self.session.gpu.print_pixel() {
            // A panel of its own would shrink the image, and so move what the pixel shows.
            float("printed", Align2::RIGHT_BOTTOM, true, &mut |ui| {
                if card().show(ui, |ui| self.printed.show(ui, pixel)).inner {
                    self.actions.push(Action::ForgetPixel);
                }
            });
        }
        let centred = |name, contents: &mut dyn FnMut(&mut Ui)| {
            float(name, Align2::CENTER_CENTER, true, &mut |ui| _ = card().inner_margin(16.0).show(ui, &mut *contents));
        };
        if let Some((text, share)) = self.progress() {
            let seconds = self.frame_started.elapsed().as_secs_f32();
            float("progress", Align2::CENTER_TOP, false, &mut |ui| {
                card().show(ui, |ui| {
                    ui.set_width(BAR_WIDTH);
                    egui::Sides::new().show(ui, |ui| ui.strong(&text), |ui| ui.monospace(format!("{seconds:.1} s")));
                    share.map(|share| ui.add(ProgressBar::new(share).desired_height(4.0).fill(ACCENT)));
                });
            });
        }
        if self.actions.contains(&Action::Arrive) {
            centred("busy", &mut |ui| _ = ui.strong("Preparing the scene"));
        } else if let Some(loader) = &self.loader {
            let text = format!("Loading {}", loader.options.scene_name());
            centred("loading", &mut |ui| {
                _ = ui.add(ProgressBar::new(loader.progress()).desired_width(BAR_WIDTH).text(&text))
            });
        } else if self.shows_help {
            centred("help", &mut show_help);
        } else if self.film.is_none() || ui.input(|input| !input.raw.hovered_files.is_empty()) {
            centred("drop", &mut |ui| _ = ui.heading("Drop a scene here, or an HDR environment"));
        }
    }

    /// What the scene waits for, once that is worth saying, and the share of it that is done, if that is known.
    fn progress(&self) -> Option<(String, Option<f32>)> {
        if self.twin_capture.is_some() || self.actions.contains(&Action::Capture) {
            return Some(("Capturing".into(), None));
        }
        let frame = self.frame.as_ref()?;
        let patience = if frame.has_new_shaders() { PATIENCE_WITH_SHADERS } else { PATIENCE };
        (self.frame_started.elapsed() > patience).then(|| frame.progress())
    }
}

/// In two columns, so that it fits a small screen.
fn show_help(ui: &mut Ui) {
    let keys = SHORTCUTS.into_iter().map(|(keys, _, meaning)| (ui.ctx().format_shortcut(&keys), meaning));
    let entries =
        Vec::from_iter(MOUSE_HELP.into_iter().map(|(input, meaning)| (input.to_owned(), meaning)).chain(keys));
    ui.spacing_mut().item_spacing = egui::vec2(12.0, 2.0);
    ui.horizontal_top(|ui| {
        for column in entries.chunks(entries.len().div_ceil(2)) {
            ui.add_space(8.0);
            table(ui, &column[0].0, |ui| {
                for (input, meaning) in column {
                    row(ui, egui::RichText::new(input).color(ACCENT), |ui| ui.label(*meaning));
                }
            });
        }
    });
}
