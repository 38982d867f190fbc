//! Reads some of a buffer's rows back, and writes them as text.

use std::ops::Range;

use glam::uvec2;
use lucerna_framegraph::{Buffer, Gpu, Graph, Readback, Result};

use super::columns::{TableColumn, row_count, row_layout};

const WORD: u64 = size_of::<u32>() as u64;
/// The copy has at most this many threads, each of which takes as many words as it must.
const MOST_THREADS: u32 = 1 << 16;

/// Rows on their way back from the GPU.
pub(crate) struct RowsReadback {
    /// Without their bytes.
    rows: BufferRows,
    words: Readback,
    /// How many bytes of the first word come before the first row.
    lead: usize,
}

impl RowsReadback {
    /// Reads those of `rows` that the buffer has, and copies no more than that.
    pub fn new(graph: &mut Graph, buffer: &Buffer, rows: Range<u32>) -> Self {
        let (layout, total) = (row_layout(buffer), row_count(buffer));
        let end = rows.end.min(total);
        let rows = rows.start.min(end)..end;
        let [first_byte, end_byte] = [rows.start, rows.end].map(|row| u64::from(row) * layout.size as u64);
        let (first_word, end_word) = ((first_byte / WORD) as u32, end_byte.div_ceil(WORD) as u32);
        let word_count = end_word - first_word;

        let window = graph.upload("shown window", &[uvec2(first_word, word_count)]);
        let mut words = graph.buffer::<u32>("shown rows", word_count.max(1) as usize);
        (graph.compute("passes/show/rows.hlsl").name("show rows"))
            .define("MOST_THREADS", MOST_THREADS)
            .read("source", &buffer.untyped())
            .read("window", &window)
            .write("words", &mut words)
            .dispatch(word_count.clamp(1, MOST_THREADS));
        let rows =
            BufferRows { rows, total, columns: TableColumn::all_of(layout), row_size: layout.size, bytes: Vec::new() };
        Self { rows, words: graph.read_back(&words), lead: (first_byte % WORD) as usize }
    }

    /// The rows, if their frame has finished.
    pub fn poll(&self) -> Option<BufferRows> {
        self.words.poll().map(|bytes| self.filled(bytes))
    }

    pub fn wait(&self, gpu: &mut Gpu) -> Result<BufferRows> {
        self.words.wait(gpu).map(|bytes| self.filled(bytes))
    }

    fn filled(&self, mut bytes: Vec<u8>) -> BufferRows {
        bytes.drain(..self.lead);
        BufferRows { bytes, ..self.rows.clone() }
    }
}

/// A run of a buffer's rows.
#[derive(Clone, Debug)]
pub(crate) struct BufferRows {
    /// The numbers of those that are here.
    pub rows: Range<u32>,
    /// How many the whole buffer has.
    pub total: u32,
    columns: Vec<TableColumn>,
    row_size: usize,
    bytes: Vec<u8>,
}

impl BufferRows {
    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| &*column.name)
    }

    /// Each column's name, its first byte in a row, and its type as NumPy spells it.
    pub fn column_types(&self) -> impl Iterator<Item = (&str, usize, String)> {
        self.columns.iter().map(|column| (&*column.name, column.offset, column.type_code()))
    }

    /// The bytes of the rows, and how many each row has.
    pub fn bytes(&self) -> (&[u8], usize) {
        (&self.bytes[..self.rows.len() * self.row_size], self.row_size)
    }

    /// The text of each column, in the row of this number. There is none if that row is not here.
    pub fn cells(&self, row: u32) -> Vec<String> {
        if !self.rows.contains(&row) {
            return Vec::new();
        }
        let bytes = &self.bytes[(row - self.rows.start) as usize * self.row_size..];
        self.columns.iter().map(|column| column.text(bytes)).collect()
    }

    /// The heading, and then each row after its number.
    fn lines(&self) -> impl Iterator<Item = Vec<String>> {
        let heading = ["row"].into_iter().chain(self.column_names()).map(String::from).collect();
        let numbered = |row: u32| [row.to_string()].into_iter().chain(self.cells(row)).collect();
        [heading].into_iter().chain(self.rows.clone().map(numbered))
    }

    /// No name or cell holds a comma, so none is quoted.
    pub fn to_csv(&self) -> String {
        self.lines().map(|cells| cells.join(",") + "\n").collect()
    }

    /// With the columns lined up.
    pub fn to_text(&self) -> String {
        let mut widths = vec![0; self.columns.len() + 1];
        for cells in self.lines() {
            widths.iter_mut().zip(cells).for_each(|(width, cell)| *width = cell.len().max(*width));
        }
        let mut text = String::new();
        for cells in self.lines() {
            text +=
                &Vec::from_iter(cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:>width$}"))).join("  ");
            text.push('\n');
        }
        text
    }
}
