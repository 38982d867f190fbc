//! Makes `printf` write to a buffer, and reads that buffer back into lines of text.

use std::fmt::Write;

use glam::UVec2;
use rustc_hash::FxHashMap;

use super::print_format::{PrintedNumber, fill_in};
use super::text::{code_lines, is_word};

/// The size of a pass's log.
pub(crate) const LOG_WORDS: usize = 1 << 14;

/// A log opens with the picked pixel's x and y, the words that threads have asked for, the end of the last record that
/// fitted, and the count of those that did not.
const PIXEL: usize = 0;
const TAKEN: usize = 2;
const END: usize = 3;
const LOST: usize = 4;
pub(crate) const HEADER_WORDS: usize = 5;

/// The most values in one call.
const MOST_VALUES: usize = 16;

/// The calls in a pipeline's shaders, by their numbers: each one's `FILE:LINE`, a line break, and its format.
pub(crate) type PrintSites = FxHashMap<u32, String>;

pub(crate) fn calls_printf(source: &str) -> bool {
    let has_word = |line: &str| line.split(|character| !is_word(character)).any(|word| word == "printf");
    source.contains("printf") && code_lines(source).any(has_word)
}

/// What goes before a shader that calls `printf`.
pub(crate) fn prelude() -> String {
    let mut text = String::new();
    for (name, value) in [("PIXEL", PIXEL), ("TAKEN", TAKEN), ("END", END), ("LOST", LOST), ("WORDS", LOG_WORDS)] {
        let _ = writeln!(text, "#define LUCERNA_LOG_{name} {value}");
    }
    text += "#line 1 \"printf.hlsl\"\n";
    text += include_str!("printf.hlsl");
    // HLSL has no variadic templates.
    for count in 0..=MOST_VALUES {
        let each = |pattern: &str| String::from_iter((0..count).map(|index| pattern.replace('#', &index.to_string())));
        if count > 0 {
            let _ = write!(text, "template <{}> ", each("typename T#,").trim_end_matches(','));
        }
        let (parameters, words, puts) =
            (each(", T# v#"), each(" + lucerna_words(v#)"), each("lucerna_put(place, v#); "));
        let body = format!("uint place; if (lucerna_begin(site, {count}, 0{words}, place)) {{ {puts}}}");
        let _ = writeln!(text, "void lucerna_print(uint site{parameters}) {{ {body} }}");
    }
    text
}

/// The start of an empty log. With no pixel, no thread writes to it.
pub(crate) fn header(pixel: Option<UVec2>) -> [u32; HEADER_WORDS] {
    let mut header = [0; HEADER_WORDS];
    pixel.unwrap_or(UVec2::MAX).write_to_slice(&mut header[PIXEL..]);
    header[TAKEN] = HEADER_WORDS as u32;
    header
}

/// The lines of a whole log, and a last one if any did not fit.
pub(crate) fn read_log(log: &[u32], sites: &PrintSites) -> Vec<String> {
    let mut words = log.iter().copied().take(log[END] as usize).skip(HEADER_WORDS);
    let mut lines = Vec::from_iter(std::iter::from_fn(|| read_record(&mut words, sites)));
    if log[LOST] > 0 {
        lines.push(format!("(and {} more lines, for which there was no room)", log[LOST]));
    }
    lines
}

fn read_record(words: &mut impl Iterator<Item = u32>, sites: &PrintSites) -> Option<String> {
    let (place, format) = sites.get(&words.next()?)?.split_once('\n')?;
    let mut values = Vec::new();
    for _ in 0..words.next()? {
        let mut components = Vec::new();
        for _ in 0..words.next()? {
            components.push(PrintedNumber { float: f32::from_bits(words.next()?), integer: words.next()? });
        }
        values.push(components);
    }
    Some(fill_in(format.trim_end_matches('\n'), &values).unwrap_or_else(|problem| format!("{place}: {problem}")))
}
