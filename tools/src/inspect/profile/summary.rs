//! One row for each name among a frame's passes: its times, and the facts that explain them.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use lucerna_engine::tracing::RayCounts;
use lucerna_framegraph::{CompiledFrame, FrameTimings, PassCounters, PassFacts, ShaderStatistics};
use serde::{Deserialize, Serialize};

use crate::statistics::{NO_STAGE, by_name, median, percentile};

/// What a trace holds besides its times.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ProfileSummary {
    /// The device, mode, size and tracer.
    pub setup: String,
    pub passes: Vec<PassSummary>,
}

/// The passes of one name. Times, bytes and rays add up, and the rest are the largest.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct PassSummary {
    pub name: String,
    pub stage: String,
    /// Each as its median and its 99th percentile.
    pub gpu_ms: [f64; 2],
    pub cpu_ms: [f64; 2],
    /// The median, scaled down if some frames lack the pass.
    pub ms_per_frame: f64,
    pub runs: usize,
    /// That of the first run.
    pub dispatch: String,
    pub bytes_read: u64,
    pub bytes_written: u64,
    /// All transient memory that is in use while it runs.
    pub live_bytes: u64,
    pub closest_rays: u64,
    pub shadow_rays: u64,
    pub nodes_visited: u64,
    pub leaves_tested: u64,
    pub registers: Option<u64>,
    pub spills: Option<u64>,
    pub scratch_bytes: Option<u64>,
    /// All that the driver says, by the names of the shader and of the figure.
    pub driver: BTreeMap<String, BTreeMap<String, f64>>,
}

/// The median and the 99th percentile.
pub(super) fn spread(times: impl Iterator<Item = f64> + Clone) -> [f64; 2] {
    [median(times.clone()), percentile(times, 0.99)]
}

/// The times of each pass in these frames, slowest first.
pub(super) fn time_passes(frames: &[FrameTimings]) -> Vec<PassSummary> {
    // A pass has one entry for each frame in which it ran.
    let mut totals = IndexMap::<_, Vec<_>>::new();
    for (name, total) in frames.iter().flat_map(|frame| by_name(&frame.passes)) {
        totals.entry(name).or_default().push(total);
    }
    let mut passes = Vec::new();
    for (name, totals) in totals {
        let gpu_ms = spread(totals.iter().map(|total| total.gpu_ms));
        passes.push(PassSummary {
            name: name.into(),
            stage: NO_STAGE.into(),
            gpu_ms,
            cpu_ms: spread(totals.iter().map(|total| total.cpu_ms)),
            ms_per_frame: gpu_ms[0] * totals.len() as f64 / frames.len() as f64,
            ..PassSummary::default()
        });
    }
    passes.sort_by(|a, b| b.ms_per_frame.total_cmp(&a.ms_per_frame));
    passes
}

/// The passes of each stage, in their order, with the slowest stage first.
pub(super) fn by_stage(passes: &[PassSummary]) -> Vec<Vec<&PassSummary>> {
    let names = BTreeSet::from_iter(passes.iter().map(|pass| &pass.stage));
    let of_stage = |stage: &String| Vec::from_iter(passes.iter().filter(|pass| pass.stage == *stage));
    let mut stages = Vec::from_iter(names.into_iter().map(of_stage));
    stages.sort_by(|a, b| total_ms(b.iter().copied()).total_cmp(&total_ms(a.iter().copied())));
    stages
}

pub(super) fn total_ms<'a>(passes: impl IntoIterator<Item = &'a PassSummary>) -> f64 {
    passes.into_iter().map(|pass| pass.ms_per_frame).sum()
}

impl PassSummary {
    /// `facts` has an entry for each step of `compiled`.
    pub fn add_facts(&mut self, facts: &[PassFacts], compiled: &CompiledFrame) {
        for (step, run) in facts.iter().enumerate().filter(|(_, run)| run.name == self.name) {
            if self.runs == 0 {
                self.dispatch = run.size.to_string();
                self.stage = if run.stage.is_empty() { NO_STAGE } else { &run.stage }.into();
            }
            self.runs += 1;
            self.bytes_read += run.bytes_read;
            self.bytes_written += run.bytes_written;
            self.live_bytes = self.live_bytes.max(compiled.live_bytes(step));
            for shader in &run.shaders {
                let ShaderStatistics { name, figures } = shader;
                self.registers = self.registers.max(shader.registers());
                self.spills = self.spills.max(shader.spills());
                self.scratch_bytes = self.scratch_bytes.max(shader.scratch_bytes());
                self.driver.entry(name.clone()).or_insert_with(|| figures.iter().cloned().collect());
            }
        }
    }

    pub fn add_rays(&mut self, counters: &[PassCounters]) {
        let RayCounts { closest, shadow, nodes, leaves } =
            RayCounts::of(counters.iter().filter(|counters| counters.pass == self.name));
        (self.closest_rays, self.shadow_rays, self.nodes_visited, self.leaves_tested) =
            (closest, shadow, nodes, leaves);
    }

    pub fn rays(&self) -> u64 {
        self.closest_rays + self.shadow_rays
    }
}
