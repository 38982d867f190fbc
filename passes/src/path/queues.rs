//! Traces millions of paths together, a bounce at a time.
//!
//! Tracing and shading are separate passes, so that the small tracing shader keeps many rays in flight and the large
//! shading one has no idle threads (Laine, Karras and Aila 2013).

use std::ops::Range;

use glam::{UVec4, Vec4};
use lucerna_engine::layout::{INSTANCE_INTERFACE, INSTANCE_PANE, INSTANCE_VOLUME, MAX_NESTING};
use lucerna_framegraph::{Bindings, Buffer, gpu_constants};

use super::blocks::BlockGrid;
use super::light_paths::FIRST_PILOT_SAMPLE;
use super::reuse::{self, ACCOUNTS, REUSE_BYTES};
use super::wave::{FEWEST_TIMED_PATHS, UNTIMED_PATHS, WORKLOAD, Wave, grid, whole_groups};
use crate::Frame;

/// Bounds on the paths in a wave.
const PATHS: Range<u64> = 1 << 16..1 << 23;
/// The queues take at most about one byte in this many of the device's memory.
const MEMORY_DIVISOR: u64 = 16;
/// The most samples of one pixel in a wave.
const MAX_SAMPLES: u32 = 1024;
/// The stages that are added in a scene where going straight through a surface takes one, and is no bounce.
const CROSSING_STAGES: u32 = 4;
/// The paths of the wave that shows how fast the GPU is.
const TRIAL_PATHS: u32 = 1 << 17;
/// Enough threads to fill any GPU, for the passes whose threads take job after job.
const RESIDENT_THREADS: u32 = 1 << 18;
/// A software driver runs a group to its end on one core, so its threads take only this many and leave others some.
const SOFTWARE_JOBS: u32 = 4;

gpu_constants! { QueueConstants {
    /// The 16-byte parts of a queued path.
    const PATH_PARTS: u32 = 6;
    /// Those that follow in a scene with volumes.
    const INTERIOR_PARTS: u32 = MAX_NESTING / 4;
    /// Those of a hit.
    const HIT_PARTS: u32 = 2;
    /// Those of a light sample.
    const LIGHT_PARTS: u32 = 4;
    /// A stage's counters: its paths, its light samples, those with panes in their way, and how many rays and paths threads have taken.
    const COUNT_PATHS: u32 = 0;
    /// See `COUNT_PATHS`.
    const COUNT_LIGHTS: u32 = 32;
    /// See `COUNT_PATHS`.
    const TAKEN_RAYS: u32 = 64;
    /// See `COUNT_PATHS`.
    const TAKEN_PATHS: u32 = 96;
    /// See `COUNT_PATHS`.
    const COUNT_CROSSINGS: u32 = 128;
    /// The paths that lend their light, which only the first stage counts.
    const COUNT_LENDERS: u32 = 160;
    /// The room for them. Each has a cache line of its own.
    const STAGE_COUNTERS: u32 = 192;
} }

/// The buffers that a frame's waves use in turn.
pub(super) struct Waves {
    pub blocks: BlockGrid,
    /// The most sweeps that a wave holds, however fast the GPU is.
    pub most_sweeps: u32,
    /// The paths that the queues have room for, and those that the GPU traces in good time.
    capacity: u32,
    timely_paths: u32,
    team_bits: u32,
    /// How many bounces are shaded as stages, and whether any path can outlive them.
    stages: u32,
    has_tail: bool,
    /// Whether the scene has anything that light samples might go through.
    may_cross_surfaces: bool,
    /// The paths of even stages, and of odd ones.
    queues: [Buffer; 2],
    counters: Buffer,
    /// The rest of what `queues.hlsl` needs.
    shared: Bindings,
}

impl Waves {
    pub fn new(frame: &mut Frame, samples_per_sweep: u32) -> Self {
        let team_bits = reuse::team_bits(frame);
        let (device, film) = (frame.graph.device().info().clone(), &frame.options.film);
        let blocks = BlockGrid::covering(frame.size(), team_bits > 0 || samples_per_sweep > 1);
        let flags = frame.snapshot().instance_flags;
        let path_parts = PATH_PARTS + if flags & INSTANCE_VOLUME != 0 { INTERIOR_PARTS } else { 0 };
        let (accounts, reuse_bytes) = if team_bits > 0 { (ACCOUNTS, REUSE_BYTES) } else { (1, 0) };
        let parts = 2 * path_parts + HIT_PARTS + LIGHT_PARTS + accounts;
        let bytes_per_path = parts as usize * size_of::<UVec4>() + reuse_bytes;
        let affordable = (device.memory_bytes / MEMORY_DIVISOR / bytes_per_path as u64).clamp(PATHS.start, PATHS.end);
        let most = if device.is_software { PATHS.start } else { affordable } as u32;
        // The queues keep their size when the GPU's pace asks for smaller waves.
        let all_sweeps = film.samples.min(MAX_SAMPLES).div_ceil(samples_per_sweep);
        let (most_sweeps, visits) = wave_shape(blocks, samples_per_sweep, all_sweeps, most);
        let capacity = most_sweeps * visits * blocks.pixels_each();
        let timely = frame.graph.most_work(WORKLOAD).unwrap_or(UNTIMED_PATHS).max(FEWEST_TIMED_PATHS);
        let (paths, timely_paths) = (capacity as usize, timely.min(capacity.into()) as u32);

        // A software driver gains nothing from stages, and would have another shader to compile.
        let wanted =
            frame.setting("path.stages", if device.is_software { 0.0 } else { 10.0 }, 0.0..=16.0).min(64.0) as u32;
        let vertices = film.max_depth.max(1).saturating_add(1);
        let may_cross_surfaces = flags & (INSTANCE_PANE | INSTANCE_VOLUME | INSTANCE_INTERFACE) != 0;
        let has_tail = wanted < vertices || may_cross_surfaces;
        let stages = wanted.min(vertices) + if may_cross_surfaces && wanted > 0 { CROSSING_STAGES } else { 0 };

        // Kept between frames, so that a render never waits for so much memory to be allocated.
        let mut queue = |name: &str, parts: u32| frame.graph.persistent_buffer::<UVec4>(name, parts as usize * paths);
        let queues = ["even_paths", "odd_paths"].map(|name| queue(name, path_parts));
        let (hits, light_samples) = (queue("path_hits", HIT_PARTS), queue("light_samples", LIGHT_PARTS));
        let slot_radiance = frame.graph.persistent_buffer::<Vec4>("path_radiance", accounts as usize * paths);
        let mut shared = Bindings::new()
            .uniform("blocks", blocks)
            .read_write("hits", &hits)
            .read_write("light_samples", &light_samples)
            .read_write("slot_radiance", &slot_radiance);
        if team_bits > 0 {
            shared = shared.bind(&reuse::records(frame, paths));
        }
        let counters = frame.graph.buffer::<u32>("path_counters", ((stages + 1) * STAGE_COUNTERS) as usize);
        Self {
            blocks,
            most_sweeps,
            capacity,
            timely_paths,
            team_bits,
            stages,
            has_tail,
            may_cross_surfaces,
            queues,
            counters,
            shared,
        }
    }

    /// The waves whose sweeps stand for these samples. With no samples, they have no sweeps, and cover each block once.
    pub fn plan(&self, samples: Range<u32>, samples_per_sweep: u32) -> Vec<Wave> {
        let samples_per_sweep = if samples.is_empty() { 1 } else { samples_per_sweep };
        let sweeps = samples.start / samples_per_sweep..samples.end.div_ceil(samples_per_sweep);
        let all_visits = self.blocks.total() * samples_per_sweep;
        let (sweeps_each, visits_each) =
            wave_shape(self.blocks, samples_per_sweep, self.most_sweeps, self.timely_paths);
        let mut waves = Vec::new();
        for first_sweep in (sweeps.start..sweeps.end.max(sweeps.start + 1)).step_by(sweeps_each as usize) {
            for first_visit in (0..all_visits).step_by(visits_each as usize) {
                let sweep_count = sweeps_each.min(sweeps.end - first_sweep);
                let visit_count = visits_each.min(all_visits - first_visit);
                waves.push(Wave {
                    first_sweep,
                    sweep_count,
                    first_visit,
                    visit_count,
                    samples_per_sweep,
                    ..Wave::default()
                });
            }
        }
        waves
    }

    /// A small wave to time, if a render's first waves would otherwise have to be short. Those are slow on a fast GPU,
    /// since each pass waits for its longest ray.
    pub fn trial(&self, frame: &Frame) -> Option<Wave> {
        let (_, visit_count) = wave_shape(self.blocks, 1, 1, TRIAL_PATHS);
        // From the middle of the image, where its subject is likely to be.
        let first_visit = (self.blocks.total() - visit_count) / 2;
        let one_sweep =
            Wave { first_sweep: FIRST_PILOT_SAMPLE, sweep_count: 1, samples_per_sweep: 1, ..Wave::default() };
        let is_useful = self.timely_paths < self.capacity && frame.graph.most_work(WORKLOAD).is_none();
        is_useful.then_some(Wave { first_visit, visit_count, ..one_sweep })
    }

    /// Traces a wave. `walk` holds what `walk.hlsl` needs. Returns what `wave.hlsl` needs to read the paths' radiance.
    pub fn trace(&mut self, frame: &mut Frame, walk: &Bindings, mut wave: Wave) -> Bindings {
        let slots = wave.sweep_count * wave.visit_count * self.blocks.pixels_each();
        let (threads, jobs_per_thread) = match frame.graph.device().info().is_software {
            true => ((2 * slots).div_ceil(SOFTWARE_JOBS), SOFTWARE_JOBS),
            false => (slots.min(RESIDENT_THREADS), u32::MAX),
        };
        let threads = whole_groups(threads);
        let all_sweeps = frame.options.film.samples.div_ceil(wave.samples_per_sweep);
        wave =
            Wave { threads, jobs_per_thread, all_sweeps, capacity: self.capacity, team_bits: self.team_bits, ..wave };

        frame.graph.clear(&mut self.counters);
        let shared = self.shared.clone().bind(walk).read_write("counters", &self.counters);
        let mut run = |file: &str, stage: u32, next_stage: u32, threads: u32| {
            let queues = Bindings::new()
                .read_write("paths", &self.queues[stage as usize % 2])
                .read_write("next_paths", &self.queues[next_stage as usize % 2]);
            frame
                .trace(file)
                .bind(&shared)
                .bind(&queues)
                .uniform("wave", Wave { stage, ..wave })
                .workload(WORKLOAD, slots.into())
                .dispatch(grid(threads));
        };
        run("passes/path/start_paths.hlsl", 0, 0, slots);
        for stage in 0..self.stages + u32::from(self.has_tail) {
            run("passes/path/trace_paths.hlsl", stage, stage + 1, threads);
            if self.may_cross_surfaces && stage > 0 {
                run("passes/path/cross_panes.hlsl", stage, stage + 1, threads);
            }
            if stage < self.stages {
                run("passes/path/shade_paths.hlsl", stage, stage + 1, slots);
            } else {
                run("passes/path/finish_paths.hlsl", stage, stage + 1, threads);
            }
        }
        if self.team_bits > 0 {
            reuse::share_light(frame, &shared, wave, slots);
        }
        shared.uniform("wave", wave)
    }
}

/// The sweeps of a wave of at most `paths` paths, and the visits that it holds of each. A sweep that does not fit is
/// cut into equal pieces.
fn wave_shape(blocks: BlockGrid, samples_per_sweep: u32, most_sweeps: u32, paths: u32) -> (u32, u32) {
    let (visits, room) = (blocks.total() * samples_per_sweep, paths / blocks.pixels_each());
    let pieces = visits.div_ceil(room);
    ((room / visits).min(most_sweeps).max(1), visits.div_ceil(pieces))
}
