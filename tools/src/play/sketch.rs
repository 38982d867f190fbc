//! Debug lines, boxes and text, and the pass that draws them over the shown image.

use egui::{Align2, Color32, FontId, Pos2, RawInput, Rect, Stroke, Ui};
use glam::{Affine3A, Vec3};
use lucerna_content::Bounds;
use lucerna_framegraph::Image;
use lucerna_passes::Frame;

use crate::ui::painter::Painter;
use crate::ui::projector::Projector;
use crate::ui::thumbnail::color;

/// Sizes are in points. An image has this many from top to bottom, unless that would make a point less than a pixel.
const POINTS_HIGH: f32 = 720.0;
const LINE_WIDTH: f32 = 1.5;
const TEXT_SIZE: f32 = 14.0;

/// What is drawn over one frame. Places are in world space, and colours are linear, from 0 to 1. Nothing hides them.
#[derive(Default)]
pub struct Sketch {
    lines: Vec<(Vec3, Vec3, Color32)>,
    texts: Vec<(Vec3, String, Color32)>,
}

impl Sketch {
    /// A line.
    pub fn line(&mut self, from: Vec3, to: Vec3, rgb: Vec3) {
        self.lines.push((from, to, color(rgb)));
    }

    /// The edges of a box, after a transform such as an entity's.
    pub fn bounds(&mut self, bounds: Bounds, transform: Affine3A, rgb: Vec3) {
        let corners = bounds.corners().map(|corner| transform.transform_point3(corner));
        // Each bit of a corner's index stands for one axis.
        for index in 0..corners.len() {
            for bit in [1, 2, 4].into_iter().filter(|bit| index & bit == 0) {
                self.line(corners[index], corners[index | bit], rgb);
            }
        }
    }

    /// Text that stands on a point, and faces the camera.
    pub fn text(&mut self, at: Vec3, text: impl ToString, rgb: Vec3) {
        self.texts.push((at, text.to_string(), color(rgb)));
    }

    pub(crate) fn clear(&mut self) {
        self.lines.clear();
        self.texts.clear();
    }

    fn paint(&self, ui: &Ui, projector: &Projector) {
        let painter = ui.painter();
        for &(from, to, color) in &self.lines {
            projector.line(from, to).map(|ends| painter.line_segment(ends, Stroke::new(LINE_WIDTH, color)));
        }
        for (at, text, color) in &self.texts {
            let Some(foot) = projector.point(*at) else { continue };
            // A shadow keeps it readable on any ground.
            for (offset, color) in [(egui::Vec2::splat(1.0), Color32::BLACK), (egui::Vec2::ZERO, *color)] {
                painter.text(foot + offset, Align2::CENTER_BOTTOM, text, FontId::proportional(TEXT_SIZE), color);
            }
        }
    }
}

/// A sketch, and what it takes to draw one.
#[derive(Default)]
pub(crate) struct SketchPass {
    pub sketch: Sketch,
    context: egui::Context,
    painter: Painter,
}

impl SketchPass {
    pub fn draw(&mut self, frame: &mut Frame, mut display: Image) -> Image {
        let pixels = display.extent().as_vec2();
        let pixels_per_point = (pixels.y / POINTS_HIGH).max(1.0);
        let screen = Rect::from_min_size(Pos2::ZERO, egui::vec2(pixels.x, pixels.y) / pixels_per_point);
        let is_empty = self.sketch.lines.is_empty() && self.sketch.texts.is_empty();
        let is_wanted = frame.enabled("debug-drawing") && !is_empty;
        let Some(projector) = Projector::new(&frame.view, screen).filter(|_| is_wanted) else { return display };

        let mut input = RawInput { screen_rect: Some(screen), ..RawInput::default() };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(pixels_per_point);
        let mut output = self.context.run_ui(input, |ui| self.sketch.paint(ui, &projector));
        self.painter.take(&self.context, &mut output);
        self.painter.paint(frame.graph, "debug drawing", &mut display, &[]);
        display
    }
}
