//! What shaders `printf` for the picked pixel.

use egui::{Color32, Painter, RichText, ScrollArea, Sides, Stroke, TextStyle, Ui};
use glam::{UVec2, Vec2};
use lucerna_framegraph::PrintedLine;

use super::Viewer;
use crate::console::tell;
use crate::ui::widgets::ACCENT;

/// The radius of the ring around the pixel, in points.
const MARK_RADIUS: f32 = 6.0;
/// The list's size, in points.
const WIDTH: f32 = 400.0;
const MOST_HEIGHT: f32 = 180.0;

#[derive(Default)]
pub(super) struct Printed {
    /// Those of the last frame that printed any.
    lines: Vec<PrintedLine>,
}

impl Printed {
    /// The first lines for each pixel go to the terminal too, where they can be copied.
    pub fn update(&mut self, mut lines: Vec<PrintedLine>) {
        let Some(newest) = lines.last().map(|line| line.frame) else { return };
        lines.retain(|line| line.frame == newest);
        if self.lines.is_empty() {
            lines.iter().for_each(tell);
        }
        self.lines = lines;
    }

    /// Says whether it was closed.
    pub fn show(&self, ui: &mut Ui, pixel: UVec2) -> bool {
        ui.set_width(WIDTH.min(ui.available_width()));
        let frame = self.lines.first().map_or(String::new(), |line| format!(", in frame {}", line.frame));
        let title = |ui: &mut Ui| ui.strong(format!("printf at {}, {}{frame}", pixel.x, pixel.y));
        let (_, close) = Sides::new().show(ui, title, |ui| ui.small_button("Close"));
        if self.lines.is_empty() {
            ui.weak("Nothing has been printed. Put a printf in any shader, and save it.");
        }
        let height = ui.text_style_height(&TextStyle::Monospace).max(ui.spacing().interact_size.y);
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::both().auto_shrink([false, true]).max_height(MOST_HEIGHT).show_rows(
            ui,
            height,
            self.lines.len(),
            |ui, visible| {
                for line in &self.lines[visible] {
                    ui.horizontal(|ui| {
                        ui.label(RichText::new(&line.pass).monospace().color(ACCENT));
                        ui.monospace(&line.text);
                    });
                }
            },
        );
        close.clicked()
    }
}

impl Viewer {
    /// `place` is in shares of the image's width and height.
    pub(super) fn pick_pixel(&mut self, place: Option<Vec2>) {
        let size = self.viewport.shaded_size;
        self.session.gpu.set_print_pixel(place.map(|place| (place * size.as_vec2()).as_uvec2().min(size - 1)));
        self.printed = Printed::default();
        if place.is_some() {
            // A pipeline that has converged runs no pass that could print.
            self.sampling.restart(&mut self.session.renderer);
        }
    }

    pub(super) fn mark_printed_pixel(&self, painter: &Painter) {
        let Some(pixel) = self.session.gpu.print_pixel() else { return };
        let place = (pixel.as_vec2() + 0.5) / self.viewport.size.as_vec2();
        let centre = painter.clip_rect().lerp_inside(place.to_array());
        painter.circle_stroke(centre, MARK_RADIUS, Stroke::new(3.5, Color32::BLACK));
        painter.circle_stroke(centre, MARK_RADIUS, Stroke::new(1.5, ACCENT));
    }
}
