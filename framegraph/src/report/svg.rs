//! The frame as a picture. Time runs from left to right through three charts: the passes, what each does to each
//! resource, and where the transient resources lie in memory.

use super::{CompiledFrame, Row, printable};
use crate::compile::{Effect, PassKind};
use crate::format_bytes;

// Lengths are in pixels.
const COLUMN: f64 = 20.0;
const ROW: f64 = 15.0;
const MARGIN: f64 = 16.0;
/// About the mean width of a letter, for laying out text with no font at hand.
const LETTER: f64 = 6.4;
const MEMORY_HEIGHT: f64 = 360.0;
const LEAST_WIDTH: f64 = 820.0;

/// Longer names are cut short. Their tooltips have the rest.
const LONGEST_NAME: usize = 40;

const INK: &str = "#1f2430";
const FAINT: &str = "#9aa0ab";
const READ: &str = "#2a7ab9";
const WRITE: &str = "#d9541e";
const TRANSIENT: &str = "#cfd6e0";
const KEPT: &str = "#f3e3b5";

const KINDS: [(PassKind, &str, &str); 5] = [
    (PassKind::Compute, "compute", "#7fb7e0"),
    (PassKind::Raster, "raster", "#8fd0a0"),
    (PassKind::RayTracing, "ray tracing", "#c3a0e0"),
    (PassKind::Transfer, "transfer", "#d8c8a8"),
    (PassKind::Build, "build", "#f0a8b0"),
];

fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        text.to_owned()
    } else {
        text.chars().take(most.saturating_sub(1)).chain(['…']).collect()
    }
}

fn name_width<'a>(names: impl Iterator<Item = &'a str>) -> f64 {
    names.map(|name| name.chars().count().min(LONGEST_NAME)).max().unwrap_or(0) as f64 * LETTER
}

struct Chart<'a> {
    compiled: &'a CompiledFrame,
    rows: Vec<Row<'a>>,
    /// The column of each step.
    step_columns: Vec<usize>,
    left: f64,
    elements: Vec<String>,
}

impl CompiledFrame {
    /// The frame as an SVG picture: its passes and barriers, each resource's uses, and its memory against time.
    pub fn to_svg(&self) -> String {
        let rows = self.rows();
        let step_columns = (0..rows.len()).filter(|&column| rows[column].step.is_some()).collect();
        let left = MARGIN + name_width(self.frame.resources.iter().map(|resource| &*resource.name)).max(60.0) + 76.0;
        let mut chart = Chart { compiled: self, rows, step_columns, left, elements: Vec::new() };
        let slant = name_width(self.frame.passes.iter().map(|pass| &*pass.name));

        let below_heading = chart.heading();
        let below_passes = chart.passes(below_heading + slant * 0.87 + ROW);
        let below_resources = chart.resources(below_passes + 6.0);
        let height = chart.memory(below_resources + 3.0 * ROW) + MARGIN;
        let width = (chart.x(chart.rows.len()) + slant * 0.5 + MARGIN).max(LEAST_WIDTH);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" font-family=\"sans-serif\" \
             font-size=\"11\">\n<rect width=\"{width:.0}\" height=\"{height:.0}\" fill=\"white\"/>\n{}\n</svg>\n",
            chart.elements.join("\n")
        )
    }
}

impl Chart<'_> {
    fn x(&self, column: usize) -> f64 {
        self.left + column as f64 * COLUMN
    }

    fn text(&mut self, (x, y): (f64, f64), color: &str, attributes: &str, text: &str) {
        self.elements
            .push(format!("<text x=\"{x:.1}\" y=\"{y:.1}\" fill=\"{color}\" {attributes}>{}</text>", escaped(text)));
    }

    fn rectangle(&mut self, [x, y, width, height]: [f64; 4], fill: &str, stroke: &str, tooltip: &[String]) {
        let tooltip: Vec<_> = tooltip.iter().map(|line| escaped(line)).collect();
        self.elements.push(format!(
            "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" fill=\"{fill}\" stroke=\"{stroke}\" \
             stroke-width=\"0.6\"><title>{}</title></rect>",
            tooltip.join("\n")
        ));
    }

    /// A dot for a read, a square for a write, and a dot in a square for both.
    fn mark(&mut self, (x, y): (f64, f64), effect: Effect, is_culled: bool) {
        let [read, write] = if is_culled { [FAINT, FAINT] } else { [READ, WRITE] };
        if effect.writes() {
            self.elements.push(format!(
                "<rect x=\"{:.1}\" y=\"{:.1}\" width=\"9\" height=\"9\" fill=\"{write}\"/>",
                x - 4.5,
                y - 4.5
            ));
        }
        if effect.reads() {
            let (radius, fill) = if effect.writes() { (2.2, "white") } else { (3.5, read) };
            self.elements.push(format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"{fill}\"/>"));
        }
    }

    /// Each chart returns the height at which it ends.
    fn heading(&mut self) -> f64 {
        let barriers: usize = self.rows.iter().map(|row| row.barriers.len()).sum();
        let (run, all) = (self.step_columns.len(), self.rows.len());
        let title = format!("{run} passes, {} more culled, {barriers} barriers", all - run);
        self.text((MARGIN, MARGIN + 10.0), INK, "font-size=\"15\" font-weight=\"bold\"", &title);
        let (mut x, y) = (MARGIN, MARGIN + 32.0);
        let mut entry = |chart: &mut Self, label: &str| {
            chart.text((x + 15.0, y + 4.0), INK, "", label);
            let start = x;
            x += 26.0 + label.len() as f64 * LETTER;
            start
        };
        let swatches =
            KINDS.map(|(_, label, color)| (label, color)).into_iter().chain([("transient", TRANSIENT), ("kept", KEPT)]);
        for (label, color) in swatches {
            let x = entry(self, label);
            self.rectangle([x, y - 5.0, 10.0, 10.0], color, "none", &[]);
        }
        for (label, effect) in [("read", Effect::Read), ("write", Effect::Write), ("both", Effect::ReadWrite)] {
            let x = entry(self, label);
            self.mark((x + 5.0, y), effect, false);
        }
        let x = entry(self, "barrier");
        self.rectangle([x + 5.0, y - 6.0, 1.5, 12.0], INK, "none", &[]);
        y + ROW
    }

    fn passes(&mut self, top: f64) -> f64 {
        self.text((self.left - 8.0, top + 12.0), FAINT, "text-anchor=\"end\"", "barriers");
        for column in 0..self.rows.len() {
            let Row { pass, step, barriers } = self.rows[column];
            let (pass, x) = (&self.compiled.frame.passes[pass], self.x(column));
            let color = KINDS.iter().find(|kind| kind.0 == pass.kind).map_or(FAINT, |kind| kind.2);
            let (fill, ink, name) = match step {
                Some(_) => (color, INK, pass.name.to_string()),
                None => ("white", FAINT, format!("{} (culled)", pass.name)),
            };
            let turn = format!("transform=\"rotate(-60 {:.1} {:.1})\"", x + 12.0, top - 4.0);
            self.text((x + 12.0, top - 4.0), ink, &turn, &shortened(&name, LONGEST_NAME));
            let mut tooltip = vec![name];
            let waits = self.compiled.waits_for(self.rows[column].pass);
            tooltip.extend(waits.into_iter().map(|wait| self.compiled.describe_wait(wait)));
            tooltip.extend(barriers.iter().map(|barrier| self.compiled.describe(barrier)));
            self.rectangle([x + 1.0, top, COLUMN - 2.0, 16.0], fill, FAINT, &tooltip);
            if !barriers.is_empty() {
                let centered = "text-anchor=\"middle\" pointer-events=\"none\"";
                self.text((x + COLUMN / 2.0, top + 12.0), INK, centered, &barriers.len().to_string());
            }
        }
        top + 16.0
    }

    fn resources(&mut self, top: f64) -> f64 {
        let CompiledFrame { frame, plan } = self.compiled;
        // Each resource that some pass names gets a line, in the order of first use.
        let mut lines = vec![None; frame.resources.len()];
        let mut bottom = top;
        for access in self.rows.iter().flat_map(|row| &frame.passes[row.pass].accesses) {
            if lines[access.resource as usize].is_none() {
                lines[access.resource as usize] = Some(bottom);
                bottom += ROW;
            }
        }
        for column in (0..self.rows.len()).step_by(2) {
            self.rectangle([self.x(column), top, COLUMN, bottom - top], "#f5f6f8", "none", &[]);
        }
        for ((resource, life), y) in frame.resources.iter().zip(&plan.lifetimes).zip(&lines) {
            let Some(y) = *y else { continue };
            let size = resource.transient.map_or_else(|| "kept".to_owned(), |footprint| format_bytes(footprint.size));
            self.text(
                (MARGIN, y + 11.0),
                if life.is_some() { INK } else { FAINT },
                "",
                &shortened(&resource.name, LONGEST_NAME),
            );
            self.text((self.left - 8.0, y + 11.0), FAINT, "text-anchor=\"end\"", &size);
            self.rectangle([MARGIN, y + ROW, self.x(self.rows.len()) - MARGIN, 0.4], TRANSIENT, "none", &[]);
            if let Some(life) = life {
                let (start, width) = self.span(life.first, life.last);
                let fill = if resource.transient.is_some() { TRANSIENT } else { KEPT };
                self.rectangle(
                    [start, y + 2.0, width, ROW - 4.0],
                    fill,
                    "none",
                    &[format!("{}, {size}", resource.name)],
                );
            }
        }
        for column in 0..self.rows.len() {
            let Row { pass, step, barriers } = self.rows[column];
            let (x, line) = (self.x(column), |resource: u32| lines[resource as usize].unwrap_or(top));
            for access in &frame.passes[pass].accesses {
                self.mark((x + COLUMN / 2.0, line(access.resource) + ROW / 2.0), access.effect, step.is_none());
            }
            for barrier in barriers {
                self.rectangle(
                    [x + 1.0, line(barrier.resource) + 1.5, 1.5, ROW - 3.0],
                    INK,
                    "none",
                    &[self.compiled.describe(barrier)],
                );
            }
        }
        bottom
    }

    /// The left edge and the width of a run of steps.
    fn span(&self, first: u32, last: u32) -> (f64, f64) {
        let start = self.x(self.step_columns[first as usize]);
        (start, self.x(self.step_columns[last as usize] + 1) - start)
    }

    fn memory(&mut self, top: f64) -> f64 {
        let CompiledFrame { frame, plan } = self.compiled;
        let bytes = plan.transient_bytes;
        let [allocated, peak, unaliased] = [bytes.allocated, bytes.peak_live, bytes.unaliased].map(format_bytes);
        let title = format!(
            "Transient memory: {allocated} allocated, {peak} live at the peak (the line), {unaliased} without sharing"
        );
        self.text((MARGIN, top - 12.0), INK, "font-size=\"13\" font-weight=\"bold\"", &title);
        let y = |offset: u64| top + MEMORY_HEIGHT * (1.0 - offset as f64 / bytes.allocated.max(1) as f64);
        self.rectangle([self.left, top, self.x(self.rows.len()) - self.left, MEMORY_HEIGHT], "none", FAINT, &[]);
        for offset in (0..=4).map(|quarter| bytes.allocated * quarter / 4) {
            self.text((self.left - 8.0, y(offset) + 4.0), FAINT, "text-anchor=\"end\"", &format_bytes(offset));
        }
        for (index, resource) in frame.resources.iter().enumerate() {
            let (Some(footprint), Some(place), Some(life)) =
                (resource.transient, plan.placements[index], plan.lifetimes[index])
            else {
                continue;
            };
            let offset = plan.heaps[..place.heap].iter().map(|heap| heap.size).sum::<u64>() + place.offset;
            let ((start, width), (upper, lower)) =
                (self.span(life.first, life.last), (y(offset + footprint.size), y(offset)));
            let fill = if resource.is_image { "#cfe2f3" } else { "#e6dcc8" };
            self.rectangle(
                [start, upper, width, lower - upper],
                fill,
                FAINT,
                &[format!("{}, {}", resource.name, format_bytes(footprint.size))],
            );
            let letters = ((width - 4.0) / (LETTER * 0.85)) as usize;
            if lower - upper >= 9.0 && letters >= 4 {
                self.text(
                    (start + 3.0, (upper + lower) / 2.0 + 3.0),
                    INK,
                    "font-size=\"9\"",
                    &shortened(&resource.name, letters),
                );
            }
        }
        let corners = (0..plan.steps.len()).map(|step| {
            let ((start, width), height) = (self.span(step as u32, step as u32), y(self.compiled.live_bytes(step)));
            format!("{start:.1},{height:.1} {:.1},{height:.1}", start + width)
        });
        let points = Vec::from_iter(corners).join(" ");
        self.elements
            .push(format!("<polyline points=\"{points}\" fill=\"none\" stroke=\"{WRITE}\" stroke-width=\"1.5\"/>"));
        top + MEMORY_HEIGHT
    }
}
