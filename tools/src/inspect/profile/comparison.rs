//! `--against`: what has changed since an earlier profile.

use std::path::Path;

use anyhow::{Context, Result};
use lucerna_framegraph::{FrameTimings, format_bytes};
use serde::Deserialize;

use super::summary::{PassSummary, ProfileSummary, time_passes};
use super::table::{TextTable, format_count};
use crate::inspect::trace;
use crate::statistics::median;

/// Rays vary from frame to frame, so a change in them is named only if it is more than this share.
const RAY_TOLERANCE: f64 = 0.05;

/// A profile that was read from its trace.
pub(super) struct Baseline {
    pub summary: ProfileSummary,
    frame_ms: f64,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let not_a_profile = || format!("{} is not a trace that `lucerna profile` wrote", path.display());
        let trace = serde_json::from_slice(&bytes).with_context(not_a_profile)?;
        let (frames, summary) = trace::from_json(&trace).with_context(not_a_profile)?;
        let stored = Option::deserialize(summary).with_context(not_a_profile)?;
        let summary = stored.unwrap_or_else(|| ProfileSummary { setup: String::new(), passes: time_passes(&frames) });
        Ok(Self { summary, frame_ms: median(frames.iter().map(|frame| frame.gpu_ms)) })
    }

    /// The frame, and then each pass of either profile, with the largest change first.
    pub fn changes(&self, passes: &[PassSummary], frames: &[FrameTimings]) -> TextTable {
        let old_passes = &self.summary.passes;
        let mut rows = Vec::new();
        for new in passes {
            match old_passes.iter().find(|old| old.name == new.name) {
                Some(old) => rows.push((&new.name, old.ms_per_frame, new.ms_per_frame, changed_facts(old, new))),
                None => rows.push((&new.name, 0.0, new.ms_per_frame, "new".into())),
            }
        }
        for old in old_passes.iter().filter(|old| passes.iter().all(|new| new.name != old.name)) {
            rows.push((&old.name, old.ms_per_frame, 0.0, "gone".into()));
        }
        rows.sort_by(|a, b| (b.2 - b.1).abs().total_cmp(&(a.2 - a.1).abs()));

        let mut table = TextTable::new(&["pass", "old ms", "new ms", "change", "percent", ""]);
        table.add(row("frame", self.frame_ms, median(frames.iter().map(|frame| frame.gpu_ms)), String::new()));
        for (name, old_ms, new_ms, note) in rows {
            table.add(row(name, old_ms, new_ms, note));
        }
        table
    }
}

fn row(name: &str, old_ms: f64, new_ms: f64, note: String) -> [String; 6] {
    let change = new_ms - old_ms;
    let percent = if old_ms > 0.0 { format!("{:+.1}%", 100.0 * change / old_ms) } else { String::new() };
    [name.into(), format!("{old_ms:.3}"), format!("{new_ms:.3}"), format!("{change:+.3}"), percent, note]
}

/// What the pass now does differently, as far as the old profile says.
fn changed_facts(old: &PassSummary, new: &PassSummary) -> String {
    if old.runs == 0 || new.runs == 0 {
        return String::new();
    }
    let mut changes = Vec::new();
    let mut compare = |name: &str, show: fn(&PassSummary) -> String| {
        let (before, after) = (show(old), show(new));
        if before != after && !before.is_empty() && !after.is_empty() {
            changes.push(format!("{name} {before} -> {after}"));
        }
    };
    compare("runs", |pass| pass.runs.to_string());
    compare("dispatch", |pass| pass.dispatch.clone());
    compare("bytes", |pass| format_bytes(pass.bytes_read.saturating_add(pass.bytes_written)));
    if old.rays().abs_diff(new.rays()) as f64 > RAY_TOLERANCE * old.rays() as f64 {
        compare("rays", |pass| format_count(pass.rays()));
    }
    compare("registers", |pass| pass.registers.map(format_count).unwrap_or_default());
    compare("spills", |pass| pass.spills.map(format_count).unwrap_or_default());
    changes.join(", ")
}
