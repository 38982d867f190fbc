//! The passes' switches, settings and times.

use std::time::Instant;

use egui::{Align2, FontId, Sense, Slider, SliderClamping, Ui};
use indexmap::IndexMap;
use lucerna_framegraph::FrameTimings;
use lucerna_passes::Controls;

use crate::statistics::by_family;
use crate::ui::widgets::{ACCENT, row, table};

/// A time on screen follows the measured one with this delay, in milliseconds, so that it can be read.
const SMOOTHING_MS: f64 = 400.0;
const ROW_HEIGHT: f32 = 15.0;

/// A checkbox for each switch, then a slider for each setting.
pub(super) fn show_controls(ui: &mut Ui, controls: &mut Controls) {
    let switches = controls.switches().to_vec();
    egui::Grid::new("switches").min_col_width(ui.available_width() / 2.0 - 8.0).show(ui, |ui| {
        for pair in switches.chunks(2) {
            for (name, mut is_on) in pair.iter().cloned() {
                if ui.checkbox(&mut is_on, &name).changed() {
                    controls.switch(&name, is_on);
                }
            }
            ui.end_row();
        }
    });
    ui.spacing_mut().slider_width = 70.0;
    table(ui, "settings", |ui| {
        for mut setting in controls.settings().to_vec() {
            row(ui, egui::RichText::new(&setting.name).size(11.0), |ui| {
                let slider = ui.add(Slider::new(&mut setting.value, setting.range).clamping(SliderClamping::Never));
                if slider.on_hover_text("Right-click for the default").secondary_clicked() {
                    controls.set(&setting.name, setting.default);
                } else if controls.settings().iter().any(|old| old.name == setting.name && old.value != setting.value) {
                    controls.set(&setting.name, setting.value);
                }
            });
        }
    });
}

/// Smoothed times, in milliseconds.
#[derive(Default)]
pub(super) struct PassTimes {
    /// In the order of the last frame. Passes whose names differ only in a final number count as one.
    passes: IndexMap<String, f64>,
    frame_ms: f64,
    last_update: Option<Instant>,
}

impl PassTimes {
    pub fn update(&mut self, timings: &FrameTimings) {
        let elapsed = self.last_update.replace(Instant::now()).map_or(0.0, |last| 1e3 * last.elapsed().as_secs_f64());
        let smooth = |old: f64, new: f64| new + (old - new) * (-elapsed / SMOOTHING_MS).exp();
        self.frame_ms = smooth(self.frame_ms, elapsed);
        let totals = by_family(&timings.passes, |name| {
            name.trim_end_matches(|character: char| character.is_ascii_digit()).trim_end_matches('_')
        });
        let smoothed = |name: &str, new| self.passes.get(name).map_or(new, |&old| smooth(old, new));
        self.passes = totals.into_iter().map(|(name, total)| (name.into(), smoothed(name, total.gpu_ms))).collect();
    }

    /// From one frame to the next, on the wall clock.
    pub fn frame_ms(&self) -> f64 {
        self.frame_ms
    }

    /// A bar for each pass, as long as its share of the slowest one's time.
    pub fn show(&self, ui: &mut Ui) {
        let longest = self.passes.values().copied().fold(f64::MIN_POSITIVE, f64::max);
        let total = ("all passes", self.passes.values().fold(0.0, |sum, time| sum + time));
        let passes = self.passes.iter().map(|(name, &time)| (&**name, time));
        ui.spacing_mut().item_spacing.y = 1.0;
        for (index, (name, time)) in std::iter::once(total).chain(passes).enumerate() {
            let (rect, _) = ui.allocate_exact_size(egui::vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
            let (share, color) = if index == 0 { (0.0, ACCENT) } else { (time / longest, ui.visuals().text_color()) };
            let painter = ui.painter_at(rect);
            painter.rect_filled(
                rect.with_max_x(rect.left() + rect.width() * share as f32),
                2.0,
                ACCENT.gamma_multiply(0.25),
            );
            let text = rect.shrink2(egui::vec2(4.0, 0.0));
            let figure = format!("{time:.2} ms");
            let figure =
                painter.text(text.right_center(), Align2::RIGHT_CENTER, figure, FontId::monospace(11.0), color);
            let painter = painter.with_clip_rect(rect.with_max_x(figure.left() - 6.0));
            painter.text(text.left_center(), Align2::LEFT_CENTER, name, FontId::proportional(12.0), color);
        }
    }
}
