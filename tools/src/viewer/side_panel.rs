//! The panel on the right: a program's own panels, then the selection, the render's options, the passes or the scene's
//! faults.

use egui::{ComboBox, DragValue, RichText, ScrollArea, Slider, SliderClamping, Ui};
use lucerna_content::Unsupported;
use lucerna_engine::tracing::Tracer;
use lucerna_passes::display::Exposure;

use super::actions::Action;
use super::{Viewer, pass_list};
use crate::RenderScale;
use crate::options::{QUALITIES, TONEMAPS};
use crate::ui::widgets::{ACCENT, choice, row, section, table};

/// How many entries a list shows. The rest are counted.
const LONGEST_LIST: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SideTab {
    Entity,
    Render,
    Faults,
}

impl Viewer {
    pub(super) fn show_side_panel(&mut self, ui: &mut Ui) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.add_space(4.0);
            for (title, show) in &self.session.app.panels {
                section(ui, title, |ui| show.borrow_mut()(ui, &mut self.session.world));
            }
            let unsupported = self.session.unsupported_in_viewer(self.modes());
            let fault_count = unsupported.len() + self.session.warnings.len();
            ui.horizontal(|ui| {
                ui.selectable_value(&mut self.tab, SideTab::Entity, "Entity");
                ui.selectable_value(&mut self.tab, SideTab::Render, "Render");
                if fault_count > 0 {
                    let title = match unsupported.len() {
                        0 => format!("⚠ Warnings: {fault_count}"),
                        count => format!("⚠ Not supported: {count}"),
                    };
                    let title = RichText::new(title).color(ACCENT);
                    ui.selectable_value(&mut self.tab, SideTab::Faults, title);
                }
            });
            ui.separator();
            match self.tab {
                SideTab::Entity => self.show_inspectors(ui),
                SideTab::Faults if fault_count > 0 => self.show_faults(ui, &unsupported),
                SideTab::Render | SideTab::Faults => {
                    table(ui, "options", |ui| {
                        self.show_variants(ui);
                        self.show_options(ui);
                    });
                    ui.separator();
                    section(ui, "Passes", |ui| pass_list::show_controls(ui, &mut self.session.renderer.controls));
                }
            }
        });
    }

    fn show_faults(&self, ui: &mut Ui, unsupported: &[Unsupported]) {
        list(ui, "Features with stand-ins", unsupported.iter().map(|entry| (&entry.feature, &entry.location)));
        list(ui, "Warnings", self.session.warnings.iter().map(|warning| (&warning.text, &warning.location)));
    }

    fn show_variants(&mut self, ui: &mut Ui) {
        const DEFAULT: &str = "default";
        if self.variants.is_empty() {
            return;
        }
        let shown = self.session.chosen.variant.map(|number| &self.variants[number]);
        let mut chosen = shown;
        row(ui, "variant", |ui| {
            ComboBox::from_id_salt("variant").selected_text(shown.map_or(DEFAULT, |name| name)).show_ui(ui, |ui| {
                ui.selectable_value(&mut chosen, None, DEFAULT);
                self.variants.iter().for_each(|name| _ = ui.selectable_value(&mut chosen, Some(name), name));
            })
        });
        if chosen != shown {
            self.actions.push(Action::UseVariant(chosen.cloned()));
        }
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
        row(ui, "scale", |ui| {
            let mut scale = self.scale.scale(is_tracing);
            let slider =
                Slider::new(&mut scale, RenderScale::LEAST..=1.0).step_by(0.05).clamping(SliderClamping::Edits);
            let slider =
                slider.custom_formatter(|scale, _| format!("{:.0}%", 100.0 * scale)).custom_parser(parse_percent);
            if ui.add(slider).changed() {
                self.scale.choice = RenderScale::Fixed(scale);
            }
            ui.selectable_value(&mut self.scale.choice, RenderScale::Auto, "auto");
        });
        row(ui, "bounces", |ui| ui.add(DragValue::new(&mut options.film.max_depth).speed(0.1)));
        if is_tracing && row(ui, "denoise", |ui| ui.checkbox(&mut self.sampling.denoiser.is_some(), "").changed()) {
            self.actions.push(Action::ToggleDenoiser);
        }
    }
}

/// Each entry is a text and its place in a file.
fn list<'a>(ui: &mut Ui, title: &str, entries: impl ExactSizeIterator<Item = (&'a String, &'a String)>) {
    let count = entries.len();
    if count == 0 {
        return;
    }
    section(ui, title, |ui| {
        for (text, place) in entries.take(LONGEST_LIST) {
            ui.label(text);
            ui.weak(place);
        }
        if count > LONGEST_LIST {
            ui.weak(format!("and {} more", count - LONGEST_LIST));
        }
    });
}

fn parse_percent(text: &str) -> Option<f64> {
    text.trim().trim_end_matches('%').parse().ok().map(|percent: f64| percent / 100.0)
}
