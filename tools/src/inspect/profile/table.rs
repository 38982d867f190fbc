//! Lines text up in columns.

use std::fmt;

/// The first column is set to the left, as is one with no heading. The others are set to the right.
pub(super) struct TextTable {
    /// The headings come first. A row may be short.
    rows: Vec<Vec<String>>,
}

impl TextTable {
    pub fn new(headings: &[&str]) -> Self {
        Self { rows: vec![headings.iter().map(ToString::to_string).collect()] }
    }

    pub fn add(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// The width of a column, or none if it has only a heading.
    fn width(&self, column: usize) -> Option<usize> {
        let widths = self.rows.iter().map(|row| row.get(column).map_or(0, |cell| cell.chars().count()));
        widths.clone().skip(1).any(|width| width > 0).then(|| widths.max().unwrap_or(0))
    }
}

impl fmt::Display for TextTable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let widths = Vec::from_iter((0..self.rows[0].len()).map(|column| self.width(column)));
        for row in &self.rows {
            let mut line = String::new();
            for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
                let Some(width) = width else { continue };
                let is_left = column == 0 || self.rows[0][column].is_empty();
                line += &if is_left { format!("{cell:width$}  ") } else { format!("{cell:>width$}  ") };
            }
            writeln!(formatter, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// A count for people, such as `1.25 M`.
pub(super) fn format_count(count: u64) -> String {
    match count {
        0..10_000 => count.to_string(),
        10_000..1_000_000 => format!("{:.1} k", count as f64 / 1e3),
        _ => format!("{:.2} M", count as f64 / 1e6),
    }
}
