//! Shows an image or a buffer of the frame graph in place of the pipeline's output.

use std::ops::Range;

use egui::{
    Align2, ComboBox, DragValue, FontId, PopupCloseBehavior, ScrollArea, Sense, Slider, TextEdit, Ui, pos2, vec2,
};
use lucerna_framegraph::{Graph, Result};
use lucerna_passes::Output;

use crate::show::{BufferRows, FrameResource, ResourceShape, RowsReadback, Selected, ShowChoice, select, show};
use crate::ui::widgets::ACCENT;

const LIST_WIDTH: f32 = 380.0;
const LIST_HEIGHT: f32 = 520.0;
const ROW_HEIGHT: f32 = 17.0;
const CELL_TEXT: f32 = 12.0;
/// A column has room for at least this many characters.
const NARROWEST_COLUMN: usize = 8;
/// How many rows beyond those in view are read, so that scrolling finds them there.
const SPARE_ROWS: u32 = 64;

#[derive(Default)]
pub(super) struct Resources {
    /// Those of the last frame.
    all: Vec<FrameResource>,
    search: String,
    pub choice: Option<ShowChoice>,
    /// Of a buffer: the rows in view, those on their way from the GPU, and the last that came.
    visible_rows: Range<u32>,
    reading: Option<RowsReadback>,
    rows: Option<BufferRows>,
}

impl Resources {
    pub fn new(choice: Option<ShowChoice>) -> Self {
        Self { choice, ..Self::default() }
    }

    /// Adds the passes that show the choice, and replaces `output` if it is an image. A wrong choice is dropped.
    pub fn declare(&mut self, graph: &mut Graph, output: &mut Output) -> Result<()> {
        self.all = FrameResource::all_of(graph);
        let Some(choice) = self.choice.take() else { return Ok(()) };
        if self.is_image(&choice) {
            *output = show(graph, &choice.to_string())?;
        } else if let (None, (_, Selected::Rows(buffer, _))) = (&self.reading, select(graph, &choice.name)?) {
            let Range { start, end } = self.visible_rows;
            self.reading = Some(RowsReadback::new(graph, &buffer, start.saturating_sub(SPARE_ROWS)..end + SPARE_ROWS));
        }
        self.choice = Some(choice);
        Ok(())
    }

    /// The choice as `--show` takes it, if that is an image.
    pub fn shown_image(&self) -> Option<String> {
        self.choice.as_ref().filter(|choice| self.is_image(choice)).map(ShowChoice::to_string)
    }

    /// A name that the frame lacks counts as one.
    fn is_image(&self, choice: &ShowChoice) -> bool {
        !matches!(self.shape_of(choice), Some(ResourceShape::Buffer { .. }))
    }

    /// Call this after each frame.
    pub fn collect_rows(&mut self) {
        if let Some(rows) = self.reading.as_ref().and_then(RowsReadback::poll) {
            (self.rows, self.reading) = (Some(rows), None);
        }
    }

    /// Call this when a frame did not run.
    pub fn forget_reading(&mut self) {
        self.reading = None;
    }

    pub fn is_buffer(&self) -> bool {
        matches!(self.choice.as_ref().and_then(|choice| self.shape_of(choice)), Some(ResourceShape::Buffer { .. }))
    }

    fn shape_of(&self, choice: &ShowChoice) -> Option<&ResourceShape> {
        self.all.iter().find(|resource| resource.name == choice.name).map(|resource| &resource.shape)
    }

    pub fn show_list(&mut self, ui: &mut Ui) {
        let before = self.choice.as_ref().map(|choice| choice.name.clone());
        let mut chosen = before.clone();
        let list =
            ComboBox::from_id_salt("show").height(LIST_HEIGHT).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        list.selected_text(before.as_deref().unwrap_or("the image")).truncate().show_ui(ui, |ui| {
            ui.set_min_width(LIST_WIDTH);
            ui.add(TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(LIST_WIDTH))
                .request_focus();
            ui.selectable_value(&mut chosen, None, "the image");
            for FrameResource { name, shape } in self.all.iter().filter(|one| one.name.contains(self.search.trim())) {
                let entry = egui::Button::selectable(before.as_ref() == Some(name), name);
                if ui.add(entry.right_text(egui::RichText::new(shape.to_string()).weak().size(11.0))).clicked() {
                    chosen = Some(name.clone());
                }
            }
            if chosen != before {
                ui.close();
            }
        });
        if chosen != before {
            *self = Self { all: std::mem::take(&mut self.all), ..Self::new(chosen.as_deref().map(ShowChoice::new)) };
        }
    }

    /// The widgets for the level, slice, channel and range.
    pub fn show_bar(&mut self, ui: &mut Ui) {
        let Some(shape) = self.choice.as_ref().and_then(|choice| self.shape_of(choice)).cloned() else { return };
        let Some(choice) = &mut self.choice else { return };
        ui.strong(&choice.name);
        ui.weak(shape.to_string());
        let ResourceShape::Image(desc) = &shape else { return };
        ui.spacing_mut().slider_width = 70.0;
        index_slider(ui, "level", &mut choice.level, desc.mip_count);
        index_slider(ui, "slice", &mut choice.slice, shape.slices(choice.level));
        if desc.format.channels() > 1 {
            ui.separator();
            ui.selectable_value(&mut choice.channel, None, "all");
            for (index, name) in ShowChoice::CHANNELS.into_iter().enumerate().take(desc.format.channels() as usize) {
                ui.selectable_value(&mut choice.channel, Some(index), name);
            }
        }
        ui.separator();
        if ui.checkbox(&mut choice.range.is_some(), "range").on_hover_text("The values for black and white").changed() {
            choice.range = choice.range.xor(Some([0.0, 1.0]));
        }
        if let Some(range) = &mut choice.range {
            let (mut ends, step) = (*range, 0.005 * (range[1] - range[0]).abs());
            ends.iter_mut().for_each(|end| _ = ui.add(DragValue::new(end).speed(step)));
            if (ends[1] - ends[0]).is_normal() {
                *range = ends;
            }
        }
    }

    /// The buffer's rows, under a heading that stays in view.
    pub fn show_table(&mut self, ui: &mut Ui) {
        let Some(rows) = &self.rows else { return };
        let font = FontId::monospace(CELL_TEXT);
        let character = ui.fonts_mut(|fonts| fonts.glyph_width(&font, '0'));
        let heading = Vec::from_iter(["row"].into_iter().chain(rows.column_names()).map(String::from));
        let numbered = |row: u32| Vec::from_iter([row.to_string()].into_iter().chain(rows.cells(row)));
        let mut widths = Vec::from_iter(heading.iter().map(|name| name.len().max(NARROWEST_COLUMN)));
        for row in rows.rows.clone() {
            widths.iter_mut().zip(numbered(row)).for_each(|(width, cell)| *width = cell.len().max(*width));
        }
        let widths = Vec::from_iter(widths.into_iter().map(|characters| (characters + 2) as f32 * character));
        let line = |ui: &mut Ui, cells: &[String], color, is_striped: bool| {
            let (rect, _) = ui.allocate_exact_size(vec2(widths.iter().sum(), ROW_HEIGHT), Sense::hover());
            if is_striped {
                ui.painter().rect_filled(rect, 0.0, ui.visuals().faint_bg_color);
            }
            let mut right = rect.left() - character;
            for (cell, width) in cells.iter().zip(&widths) {
                right += width;
                ui.painter().text(pos2(right, rect.center().y), Align2::RIGHT_CENTER, cell, font.clone(), color);
            }
        };
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
            line(ui, &heading, ACCENT, false);
            let mut list = ScrollArea::vertical().auto_shrink(false);
            if let Some(asked) = self.choice.as_mut().and_then(|choice| choice.rows.take()) {
                list = list.vertical_scroll_offset(asked.start as f32 * ROW_HEIGHT);
            }
            list.show_rows(ui, ROW_HEIGHT, rows.total as usize, |ui, visible| {
                self.visible_rows = visible.start as u32..visible.end as u32;
                for row in self.visible_rows.clone() {
                    line(ui, &numbered(row), ui.visuals().text_color(), row.is_multiple_of(2));
                }
            });
        });
    }
}

/// Chooses one of `count`, if there is a choice.
fn index_slider(ui: &mut Ui, name: &str, index: &mut u32, count: u32) {
    *index = (*index).min(count - 1);
    if count > 1 {
        ui.separator();
        ui.label(name);
        ui.add(Slider::new(index, 0..=count - 1));
    }
}
