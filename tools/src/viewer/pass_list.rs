//! The passes' switches and settings.

use egui::{Slider, SliderClamping, Ui};
use lucerna_passes::Controls;

use crate::ui::widgets::{row, table};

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
                    controls.set(&setting.name, setting.value.clamp(*setting.limits.start(), *setting.limits.end()));
                }
            });
        }
    });
}
