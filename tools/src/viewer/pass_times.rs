//! The frame's GPU time, by stage and by pass.

use std::collections::HashSet;
use std::time::Instant;

use egui::{Align2, Color32, FontId, Response, Sense, Ui, vec2};
use indexmap::IndexMap;
use lucerna_framegraph::{Gpu, PassFacts, format_bytes};

use crate::statistics::{NO_STAGE, by_family};
use crate::ui::widgets::ACCENT;

/// A time on screen follows the measured one with this delay, in milliseconds, so that it can be read.
const SMOOTHING_MS: f64 = 400.0;
const ROW_HEIGHT: f32 = 16.0;
const INDENT: f32 = 14.0;

/// Smoothed times, in milliseconds.
#[derive(Default)]
pub(super) struct PassTimes {
    /// By [`family`].
    passes: IndexMap<String, f64>,
    facts: Vec<PassFacts>,
    /// The stages whose passes are listed.
    expanded: HashSet<String>,
    frame_ms: f64,
    last_update: Option<Instant>,
}

/// Passes whose names differ only in a final number count as one.
fn family(name: &str) -> &str {
    name.trim_end_matches(|character: char| character.is_ascii_digit()).trim_end_matches('_')
}

impl PassTimes {
    pub fn update(&mut self, gpu: &Gpu) {
        let elapsed = self.last_update.replace(Instant::now()).map_or(0.0, |last| 1e3 * last.elapsed().as_secs_f64());
        let smooth = |old: f64, new: f64| new + (old - new) * (-elapsed / SMOOTHING_MS).exp();
        self.frame_ms = smooth(self.frame_ms, elapsed);
        let totals = by_family(&gpu.timings().passes, family);
        let smoothed = |name: &str, new| self.passes.get(name).map_or(new, |&old| smooth(old, new));
        self.passes = totals.into_iter().map(|(name, total)| (name.into(), smoothed(name, total.gpu_ms))).collect();
        self.passes.sort_by(|_, first, _, second| second.total_cmp(first));
        self.facts = gpu.pass_facts().to_vec();
    }

    /// From one frame to the next, on the wall clock.
    pub fn frame_ms(&self) -> f64 {
        self.frame_ms
    }

    /// The stages, slowest first. A click on one lists its passes.
    pub fn show(&mut self, ui: &mut Ui) {
        let mut stages = IndexMap::<&str, (f64, Vec<(&str, f64)>)>::new();
        for (name, &time) in &self.passes {
            let stage = self.facts.iter().find(|run| family(&run.name) == name).map(|run| &*run.stage);
            let (total, passes) =
                stages.entry(stage.filter(|stage| !stage.is_empty()).unwrap_or(NO_STAGE)).or_default();
            *total += time;
            passes.push((name, time));
        }
        stages.sort_by(|_, first, _, second| second.0.total_cmp(&first.0));
        let whole = stages.values().fold(0.0, |sum, (total, _)| sum + total);

        ui.spacing_mut().item_spacing.y = 1.0;
        bar(ui, "all passes", 0.0, whole, 0.0, ACCENT);
        for (stage, (total, passes)) in stages {
            let is_expanded = self.expanded.contains(stage);
            let title = format!("{} {stage}", if is_expanded { "⏷" } else { "⏵" });
            let row = bar(ui, &title, 0.0, total, total / whole, ui.visuals().strong_text_color());
            if row.on_hover_text(format!("{:.0}% of the frame", 100.0 * total / whole)).clicked()
                && !self.expanded.remove(stage)
            {
                self.expanded.insert(stage.into());
            }
            for (name, time) in passes.into_iter().filter(|_| is_expanded) {
                let row = bar(ui, name, INDENT, time, time / whole, ui.visuals().text_color());
                row.on_hover_ui(|ui| self.show_facts(ui, name));
            }
        }
    }

    fn show_facts(&self, ui: &mut Ui, name: &str) {
        for PassFacts { name, size, bytes_read, bytes_written, .. } in
            self.facts.iter().filter(|run| family(&run.name) == name)
        {
            ui.label(format!(
                "{name}  {size}  reads {}, writes {}",
                format_bytes(*bytes_read),
                format_bytes(*bytes_written)
            ));
        }
    }
}

/// A row with a name and a time, over a bar that is as long as its share of the frame.
fn bar(ui: &mut Ui, name: &str, indent: f32, time: f64, share: f64, color: Color32) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
    let painter = ui.painter_at(rect);
    if share > 0.0 {
        painter.rect_filled(
            rect.with_max_x(rect.left() + rect.width() * share as f32),
            2.0,
            ACCENT.gamma_multiply(0.25),
        );
    }
    let text = rect.shrink2(vec2(4.0, 0.0));
    let figure = painter.text(
        text.right_center(),
        Align2::RIGHT_CENTER,
        format!("{time:.2} ms"),
        FontId::monospace(11.0),
        color,
    );
    let painter = painter.with_clip_rect(rect.with_max_x(figure.left() - 6.0));
    painter.text(text.left_center() + vec2(indent, 0.0), Align2::LEFT_CENTER, name, FontId::proportional(12.0), color);
    response
}
