//! The viewer's look, and the small widgets that its panels share.

use egui::{CollapsingHeader, Color32, CornerRadius, DragValue, Frame, Grid, Margin, RichText, Stroke, Theme, Ui};
use glam::Vec3;

pub(crate) const ACCENT: Color32 = Color32::from_rgb(255, 184, 92);
pub(crate) const ERROR: Color32 = Color32::from_rgb(255, 128, 112);

pub(crate) fn apply_theme(context: &egui::Context) {
    context.set_theme(Theme::Dark);
    context.global_style_mut(|style| {
        style.spacing.item_spacing = egui::vec2(6.0, 5.0);
        style.spacing.button_padding = egui::vec2(7.0, 2.0);
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        visuals.panel_fill = Color32::from_rgb(24, 25, 29);
        visuals.window_fill = visuals.panel_fill;
        visuals.selection.bg_fill = Color32::from_rgb(128, 84, 28);
        visuals.selection.stroke.color = Color32::from_rgb(255, 236, 208);
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(180);
        visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(205);
        visuals.slider_trailing_fill = true;
    });
}

/// The background of anything that lies over the image.
pub(crate) fn card() -> Frame {
    Frame::new()
        .fill(Color32::from_rgba_unmultiplied(18, 19, 22, 240))
        .stroke(Stroke::new(1.0, Color32::from_gray(60)))
        .corner_radius(CornerRadius::same(6))
        .inner_margin(Margin::same(8))
}

/// A part of a panel that can be folded away.
pub(crate) fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(RichText::new(title).strong()).default_open(true).show_unindented(ui, contents);
    ui.separator();
}

/// A table of [`row`]s.
pub(crate) fn table<R>(ui: &mut Ui, id: &str, rows: impl FnOnce(&mut Ui) -> R) -> R {
    Grid::new(id).num_columns(2).min_col_width(84.0).show(ui, rows).inner
}

pub(crate) fn row<R>(ui: &mut Ui, name: impl Into<egui::WidgetText>, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.label(name);
    let result = ui.horizontal(contents).inner;
    ui.end_row();
    result
}

/// Edits a colour of any brightness, as a hue and the largest of its channels.
pub(crate) fn bright_color(ui: &mut Ui, color: &mut Vec3) -> bool {
    let mut strength = color.max_element();
    let mut hue = if strength > 0.0 { *color / strength } else { Vec3::ONE };
    let step = 0.01 * if strength > 0.0 { strength } else { 1.0 };
    let changed = ui.color_edit_button_rgb(hue.as_mut()).changed()
        | ui.add(DragValue::new(&mut strength).speed(step).range(0.0..=f32::MAX)).changed();
    if changed {
        *color = hue * strength;
    }
    changed
}

/// Three numbers that change by `step` for each point that they are dragged. Says whether one did.
pub(crate) fn vector(ui: &mut Ui, vector: &mut Vec3, step: f32) -> bool {
    const WIDTH: f32 = 58.0;
    ui.spacing_mut().interact_size.x = WIDTH;
    let mut changed = false;
    for number in vector.as_mut() {
        changed |= ui.add(DragValue::new(number).speed(step)).changed();
    }
    changed
}

/// A button for each choice. Says whether another was chosen.
pub(crate) fn choice<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, choices: &[(T, &str)]) -> bool {
    choices.iter().fold(false, |any, &(choice, name)| any | ui.selectable_value(value, choice, name).changed())
}
