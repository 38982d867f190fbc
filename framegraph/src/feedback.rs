//! What shaders tell the CPU about themselves: the lines that they print, and what they count.

use std::collections::VecDeque;
use std::fmt;

use glam::UVec2;

/// The lines that are kept until they are taken.
const KEPT_LINES: usize = 1 << 14;

/// The length of `pass_counters`.
pub const COUNTER_WORDS: usize = 16;

/// What one call of `printf` printed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrintedLine {
    /// The number that [`Gpu::submit`](crate::Gpu::submit) returned.
    pub frame: u64,
    /// The pass's name.
    pub pass: String,
    /// The text, without a line break at its end.
    pub text: String,
}

impl fmt::Display for PrintedLine {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "frame {}, {}: {}", self.frame, self.pass, self.text)
    }
}

/// What one pass left in `RWStructuredBuffer<uint> pass_counters`, which starts as zeros and needs no binding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassCounters {
    /// The pass's name.
    pub pass: String,
    /// The buffer's contents.
    pub words: [u32; COUNTER_WORDS],
}

/// What has come back from finished frames, and what later ones are asked for.
#[derive(Default)]
pub(crate) struct Feedback {
    pub pixel: Option<UVec2>,
    pub listener: Option<fn(&PrintedLine)>,
    pub lines: VecDeque<PrintedLine>,
    /// Those of the newest finished frame.
    pub counters: Vec<PassCounters>,
}

impl Feedback {
    pub fn add_line(&mut self, line: PrintedLine) {
        if let Some(listener) = self.listener {
            listener(&line);
        }
        if self.lines.len() == KEPT_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back(line);
    }
}
