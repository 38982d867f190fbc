//! The panels beside the image: what is unsupported, the selection, the render's options, the passes and their times.

use egui::{CollapsingHeader, DragValue, RichText, ScrollArea, Slider, SliderClamping, Ui};
use hecs::{Entity, Or, With};
use lucerna_content::{Camera, Emission, Light};
use lucerna_engine::tracing::Tracer;
use lucerna_passes::display::Exposure;

use super::actions::Action;
use super::viewport::Selection;
use super::widgets::{ACCENT, choice, row, table};
use super::{Viewer, inspector, pass_list};
use crate::options::{QUALITIES, TONEMAPS};

/// How many entries a list shows. The rest are counted.
const LONGEST_LIST: usize = 200;

impl Viewer {
    pub(super) fn show_side_panel(&mut self, ui: &mut Ui) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let unsupported = self.session.unsupported_in(self.modes());
            if !unsupported.is_empty() {
                let title = RichText::new(format!("⚠ Not supported: {}", unsupported.len())).color(ACCENT);
                section(ui, title, true, |ui| {
                    list(ui, unsupported.iter(), |ui, entry| {
                        ui.label(&entry.feature);
                        ui.weak(&entry.location);
                    });
                });
            }
            let warnings = &self.session.warnings;
            if !warnings.is_empty() {
                section(ui, format!("Warnings: {}", warnings.len()), false, |ui| {
                    list(ui, warnings.iter(), |ui, warning| {
                        ui.label(&warning.text);
                        ui.weak(&warning.location);
                    });
                });
            }
            if let Some(entity) = self.viewport.selection.as_ref().map(|selection| selection.entity) {
                let world = &mut self.session.world;
                section(ui, inspector::label(world, entity), true, |ui| {
                    ui.weak("Edits are not saved to the scene file.");
                    inspector::show(ui, world, entity, self.rig.scale())
                });
            }
            section(ui, "Render", true, |ui| table(ui, "options", |ui| self.show_options(ui)));
            section(ui, "Passes", true, |ui| pass_list::show_controls(ui, &mut self.session.renderer.controls));
            section(ui, "Lights and cameras", false, |ui| self.show_lights_and_cameras(ui));
        });
    }

    pub(super) fn show_times(&self, ui: &mut Ui) {
        ui.add_space(4.0);
        ui.strong("GPU time");
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.times.show(ui));
    }

    fn show_options(&mut self, ui: &mut Ui) {
        let is_tracing = self.is_tracing();
        let (options, device) = (&mut self.session.renderer.options, self.session.gpu.device());
        let (Exposure::Auto { stops } | Exposure::Fixed { stops } | Exposure::Ev100(stops)) = &mut options.exposure;
        row(ui, "exposure", |ui| {
            ui.add(Slider::new(stops, -8.0..=8.0).clamping(SliderClamping::Never).max_decimals(1))
        });
        row(ui, "tonemap", |ui| choice(ui, &mut options.tonemap, &TONEMAPS));
        row(ui, "quality", |ui| choice(ui, &mut options.quality, &QUALITIES));
        row(ui, "tracer", |ui| {
            for tracer in Tracer::ALL.into_iter().filter(|tracer| tracer.runs_on(device)) {
                if ui.selectable_label(options.tracer.resolve(device) == tracer, tracer.to_string()).clicked() {
                    options.tracer = tracer;
                }
            }
        });
        row(ui, "resolution", |ui| {
            let slider = Slider::new(&mut self.viewport.scale, 0.1..=1.0).step_by(0.05);
            ui.add(slider.custom_formatter(|scale, _| format!("{:.0}%", 100.0 * scale)).custom_parser(parse_percent))
        });
        row(ui, "bounces", |ui| ui.add(DragValue::new(&mut options.film.max_depth).speed(0.1)));
        if is_tracing && row(ui, "denoise", |ui| ui.checkbox(&mut self.sampling.denoiser.is_some(), "").changed()) {
            self.actions.push(Action::ToggleDenoiser);
        }
    }

    fn show_lights_and_cameras(&mut self, ui: &mut Ui) {
        let (world, selection) = (&self.session.world, &mut self.viewport.selection);
        let mut entities = world.query::<With<Entity, Or<&Camera, Or<&Light, &Emission>>>>();
        list(ui, entities.iter(), |ui, entity| {
            let is_selected = selection.as_ref().is_some_and(|selection| selection.entity == entity);
            if ui.selectable_label(is_selected, inspector::label(world, entity)).clicked() {
                *selection = Some(Selection::new(world, entity));
            }
        });
    }
}

fn section(ui: &mut Ui, title: impl Into<RichText>, is_open: bool, contents: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(title.into().strong()).default_open(is_open).show_unindented(ui, contents);
    ui.separator();
}

fn list<T>(ui: &mut Ui, entries: impl ExactSizeIterator<Item = T>, mut show: impl FnMut(&mut Ui, T)) {
    let hidden = entries.len().saturating_sub(LONGEST_LIST);
    entries.take(LONGEST_LIST).for_each(|entry| show(ui, entry));
    if hidden > 0 {
        ui.weak(format!("and {hidden} more"));
    }
}

fn parse_percent(text: &str) -> Option<f64> {
    text.trim().trim_end_matches('%').parse().ok().map(|percent: f64| percent / 100.0)
}
