//! Traces millions of paths together, a bounce at a time.
//!
//! Tracing and shading are separate passes, so that the small tracing shader keeps many rays in flight and the large
//! shading one has no idle threads (Laine, Karras and Aila 2013).

use std::ops::Range;

use glam::{UVec2, UVec4, Vec4, uvec2};
use lucerna_engine::layout::{INSTANCE_INTERFACE, INSTANCE_PANE, INSTANCE_VOLUME, MAX_NESTING};
use lucerna_framegraph::{Bindings, Buffer, gpu_constants, gpu_struct};

use crate::Frame;

/// Bounds on the paths in a wave. The upper one is what a dispatch can cover.
const PATHS: Range<u64> = 1 << 16..(1 << 22) - (1 << 10);
/// The kind of work that the graph times, to say how many paths one pass can take before a system would reset the GPU.
const WORKLOAD: &str = "paths of a wave";
/// The paths in a pass until that is known, which the slowest GPU traces within that time.
pub(super) const UNTIMED_PATHS: u64 = 1 << 19;
/// With fewer than this, a pass would wait for its longest path and be no shorter.
const FEWEST_TIMED_PATHS: u64 = 1 << 14;
/// The queues take at most about one byte in this many of the device's memory.
const MEMORY_DIVISOR: u64 = 16;
/// The most samples of one pixel in a wave.
const MAX_SAMPLES: u32 = 1024;
/// Enough threads to fill any GPU, for the passes whose threads take job after job.
const RESIDENT_THREADS: u32 = 1 << 18;
/// A software driver runs a group to its end on one core, so its threads take only this many and leave others some.
const SOFTWARE_JOBS: u32 = 4;

gpu_constants! { WaveConstants {
    /// The height of the tiles that slots are ordered by.
    const TILE_ROWS: u32 = 4;
    /// The width of a tracing pass's group, so that each group has consecutive threads.
    const DISPATCH_WIDTH: u32 = 8;
    /// The 16-byte parts of a queued path.
    const PATH_PARTS: u32 = 7;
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
    /// The room for them. Each has a cache line of its own.
    const STAGE_COUNTERS: u32 = 160;
} }

gpu_struct! {
    /// Which samples a wave holds, and where a pass stands in it.
    pub(super) struct Wave {
        pub first_row: u32,
        /// A multiple of `TILE_ROWS`, so it may pass the image's edge.
        pub rows: u32,
        pub first_sample: u32,
        pub sample_count: u32,
        pub first_guided_sample: u32,
        /// Counts the bounces that have been shaded.
        pub stage: u32,
        /// How many threads share a queue, and the most jobs that each takes.
        pub threads: u32,
        pub jobs_per_thread: u32,
        /// How many paths the queues have room for.
        pub capacity: u32,
        pub _pad: [u32; 3],
    }
}

/// The buffers that a frame's waves use in turn.
pub(super) struct Waves {
    /// The shape of a full wave.
    rows: u32,
    samples: u32,
    /// How many bounces are shaded as stages, and whether any path can outlive them.
    stages: u32,
    has_tail: bool,
    /// Whether the scene has anything that light samples might go through.
    may_meet_panes: bool,
    /// The paths of even stages, and of odd ones.
    queues: [Buffer; 2],
    counters: Buffer,
    /// The rest of what `queues.hlsl` needs.
    shared: Bindings,
}

impl Waves {
    pub fn new(frame: &mut Frame) -> Self {
        let (device, film, size) = (frame.graph.device().info().clone(), &frame.options.film, frame.size());
        let flags = frame.snapshot().instance_flags;
        let path_parts = PATH_PARTS + if flags & INSTANCE_VOLUME != 0 { INTERIOR_PARTS } else { 0 };
        let bytes_per_path = u64::from(2 * path_parts + HIT_PARTS + LIGHT_PARTS + 1) * size_of::<UVec4>() as u64;
        let affordable = (device.memory_bytes / MEMORY_DIVISOR / bytes_per_path).clamp(PATHS.start, PATHS.end);
        let most = if device.is_software { PATHS.start } else { affordable } as u32;
        // The queues keep their size when the GPU's pace asks for smaller waves.
        let (rows, samples) = wave_shape(size, film.samples, most);
        let paths = (rows * size.x * samples) as usize;
        let timely = frame.graph.most_work(WORKLOAD).unwrap_or(UNTIMED_PATHS).max(FEWEST_TIMED_PATHS);
        let (rows, samples) = wave_shape(size, film.samples, timely.min(paths as u64) as u32);

        // A software driver gains nothing from stages, and would have another shader to compile.
        let wanted =
            frame.setting("path.stages", if device.is_software { 0.0 } else { 10.0 }, 0.0..=16.0).min(64.0) as u32;
        let vertices = film.max_depth.max(1).saturating_add(1);
        let may_meet_panes = flags & (INSTANCE_PANE | INSTANCE_VOLUME) != 0;
        // Going straight through a surface takes a stage, and is no bounce.
        let has_tail = wanted < vertices || may_meet_panes || flags & INSTANCE_INTERFACE != 0;
        let stages = wanted.min(vertices);

        // Kept between frames, so that a render never waits for so much memory to be allocated.
        let mut queue = |name: &str, parts: u32| frame.graph.persistent_buffer::<UVec4>(name, parts as usize * paths);
        let queues = ["even_paths", "odd_paths"].map(|name| queue(name, path_parts));
        let (hits, light_samples) = (queue("path_hits", HIT_PARTS), queue("light_samples", LIGHT_PARTS));
        let slot_radiance = frame.graph.persistent_buffer::<Vec4>("path_radiance", paths);
        let shared = Bindings::new()
            .read_write("hits", &hits)
            .read_write("light_samples", &light_samples)
            .read_write("slot_radiance", &slot_radiance);
        let counters = frame.graph.buffer::<u32>("path_counters", ((stages + 1) * STAGE_COUNTERS) as usize);
        Self { rows, samples, stages, has_tail, may_meet_panes, queues, counters, shared }
    }

    /// The waves that take these samples of an image this high. With no samples, there is an empty one for each band.
    pub fn plan(&self, height: u32, samples: Range<u32>) -> Vec<Wave> {
        let firsts = (samples.start..samples.end)
            .step_by(self.samples as usize)
            .chain(samples.is_empty().then_some(samples.start));
        let wave = |first_sample: u32, first_row| {
            let sample_count = self.samples.min(samples.end - first_sample);
            Wave { first_row, rows: self.rows, first_sample, sample_count, ..Wave::default() }
        };
        firsts.flat_map(|first| (0..height).step_by(self.rows as usize).map(move |row| wave(first, row))).collect()
    }

    /// Traces a wave. `walk` holds what `walk.hlsl` needs. Returns what `wave.hlsl` needs to read the paths' radiance.
    pub fn trace(&mut self, frame: &mut Frame, walk: &Bindings, mut wave: Wave) -> Bindings {
        let slots_per_sample = wave.rows * frame.size().x;
        let paths = (wave.sample_count * slots_per_sample).max(1);
        let (threads, jobs_per_thread) = match frame.graph.device().info().is_software {
            true => ((2 * paths).div_ceil(SOFTWARE_JOBS), SOFTWARE_JOBS),
            false => (paths.min(RESIDENT_THREADS), u32::MAX),
        };
        let threads = threads.next_multiple_of(DISPATCH_WIDTH * DISPATCH_WIDTH);
        wave = Wave { threads, jobs_per_thread, capacity: self.samples * slots_per_sample, ..wave };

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
                .workload(WORKLOAD, (wave.sample_count * slots_per_sample).into())
                .dispatch(grid(threads));
        };
        run("passes/path/start_paths.hlsl", 0, 0, paths);
        for stage in 0..self.stages + u32::from(self.has_tail) {
            run("passes/path/trace_paths.hlsl", stage, stage + 1, threads);
            if self.may_meet_panes && stage > 0 {
                run("passes/path/cross_panes.hlsl", stage, stage + 1, threads);
            }
            if stage < self.stages {
                run("passes/path/shade_paths.hlsl", stage, stage + 1, paths);
            } else {
                run("passes/path/finish_paths.hlsl", stage, stage + 1, threads);
            }
        }
        shared.uniform("wave", wave)
    }
}

/// The rows and the samples of a wave of at most `paths` paths, or else of the smallest that there is.
fn wave_shape(size: UVec2, most_samples: u32, paths: u32) -> (u32, u32) {
    let most_rows = (paths / size.x / TILE_ROWS).max(1) * TILE_ROWS;
    let bands = size.y.div_ceil(most_rows);
    let rows = size.y.div_ceil(bands).next_multiple_of(TILE_ROWS);
    (rows, (paths / (rows * size.x)).min(most_samples).clamp(1, MAX_SAMPLES))
}

/// At least this many threads, laid out as `thread_index` counts them.
fn grid(threads: u32) -> UVec2 {
    uvec2(DISPATCH_WIDTH, threads.div_ceil(DISPATCH_WIDTH))
}
