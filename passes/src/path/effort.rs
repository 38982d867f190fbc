//! Adaptive sampling: gives more paths to the blocks whose relative error is high, and fewer to the others.
//!
//! A few samples in a row form a sweep, and all get the mean of its paths. A pilot, whose samples are not part of the
//! image, decides how many those are in each block. So there is no bias, and a sample still takes one path on average.

use std::ops::Range;

use glam::{Vec2, uvec2};
use lucerna_framegraph::{Bindings, Buffer, gpu_struct};

use super::blocks::{BlockGrid, LARGE_BLOCK_PIXELS};
use super::light_paths::FIRST_PILOT_SAMPLE;
use super::wave::{Wave, grid};
use crate::Frame;

/// A render with fewer sweeps than this would spend too much on its pilot.
const FEWEST_SWEEPS: u32 = 8;
/// The pilot takes one sample for this many of the image, within the bounds.
const SAMPLES_PER_PILOT_SAMPLE: u32 = 64;
const PILOT_SAMPLES: Range<u32> = 2..16;

gpu_struct! {
    struct EffortPlan {
        pilot_samples: f32,
        /// Those of one sweep.
        visits: u32,
        _pad: [u32; 2],
    }
}

/// How many samples a sweep stands for, in a render of these.
pub(super) fn samples_per_sweep(frame: &mut Frame, all_samples: &Range<u32>) -> u32 {
    // A software driver would have three more shaders to compile.
    let default = if frame.graph.device().info().is_software { 1.0 } else { 4.0 };
    let wanted = frame.setting("path.sweep", default, 1.0..=8.0) as u32;
    // A render without end is watched, and its frames should be short.
    let pays = all_samples.end < u32::MAX && frame.options.film.samples >= FEWEST_SWEEPS * wanted;
    if pays { wanted } else { 1 }
}

/// Which blocks the visits of a sweep go to.
pub(super) struct VisitTable {
    blocks: BlockGrid,
    samples_per_sweep: u32,
    visit_blocks: Buffer,
    first_visits: Buffer,
}

impl VisitTable {
    pub fn new(frame: &mut Frame, blocks: BlockGrid, samples_per_sweep: u32) -> Self {
        let visits = if samples_per_sweep > 1 { blocks.total() * samples_per_sweep } else { 1 };
        Self {
            blocks,
            samples_per_sweep,
            visit_blocks: frame.graph.persistent_buffer::<u32>("visit_blocks", visits as usize),
            first_visits: frame.graph.persistent_buffer::<u32>("first_visits", blocks.total().min(visits) as usize + 1),
        }
    }

    /// Whether the tables are needed, and have been made anew.
    pub fn is_fresh(&self) -> bool {
        self.samples_per_sweep > 1 && (self.visit_blocks.is_fresh() || self.first_visits.is_fresh())
    }

    /// What `wave.hlsl` needs of them.
    pub fn bindings(&self) -> Bindings {
        Bindings::new().read("visit_blocks", &self.visit_blocks).read("first_visits", &self.first_visits)
    }

    /// Gets ready for the pilot, unless all blocks are to get the same. A rehearsal has no samples.
    pub fn prepare_pilot(&self, frame: &mut Frame, is_rehearsal: bool) -> Option<NoisePilot> {
        (self.samples_per_sweep > 1).then(|| {
            let count =
                (frame.options.film.samples / SAMPLES_PER_PILOT_SAMPLE).clamp(PILOT_SAMPLES.start, PILOT_SAMPLES.end);
            let mut moments = frame.graph.buffer::<Vec2>("pilot_moments", frame.size().element_product() as usize);
            frame.graph.clear(&mut moments);
            NoisePilot {
                samples: FIRST_PILOT_SAMPLE..FIRST_PILOT_SAMPLE + if is_rehearsal { 0 } else { count },
                moments,
            }
        })
    }

    /// Deals the visits by the noise that the pilot has found.
    pub fn learn(&mut self, frame: &mut Frame, pilot: &NoisePilot) {
        let plan = EffortPlan {
            pilot_samples: pilot.samples.len().max(1) as f32,
            visits: self.blocks.total() * self.samples_per_sweep,
            _pad: [0; 2],
        };
        let shared = Bindings::new().uniform("blocks", self.blocks).uniform("plan", plan);
        let mut variances = frame.graph.buffer::<f32>("block_variances", self.blocks.total() as usize);
        (frame.compute("passes/path/effort/weigh_blocks.hlsl").bind(&shared))
            .read("moments", &pilot.moments)
            .write("block_variances", &mut variances)
            .dispatch(self.blocks.count * uvec2(LARGE_BLOCK_PIXELS, 1));
        (frame.compute("passes/path/effort/plan_visits.hlsl").bind(&shared))
            .read("block_variances", &variances)
            .write("visit_blocks", &mut self.visit_blocks)
            .write("first_visits", &mut self.first_visits)
            .dispatch(1);
    }
}

/// Samples that only measure each pixel's noise.
pub(super) struct NoisePilot {
    pub samples: Range<u32>,
    moments: Buffer,
}

impl NoisePilot {
    /// Takes in one of its waves.
    pub fn note(&self, frame: &mut Frame, traced: &Bindings, wave: Wave) {
        let moments = Bindings::new().read_write("moments", &self.moments);
        let threads = grid(wave.visit_count * LARGE_BLOCK_PIXELS);
        frame.compute("passes/path/effort/note_noise.hlsl").bind(traced).bind(&moments).dispatch(threads);
    }
}
