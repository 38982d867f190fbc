//! Traces millions of paths together, a bounce at a time.
//!
//! Tracing and shading are separate passes, so that the small tracing shader keeps many rays in flight and the large
//! shading one has no idle threads (Laine, Karras and Aila 2013).

use std::ops::Range;

use glam::{UVec2, Vec2, Vec3, uvec2};
use lucerna_engine::layout::INSTANCE_INTERFACE;
use lucerna_framegraph::{Bindings, Buffer, gpu_constants, gpu_struct};

use crate::Frame;

/// Bounds on the paths in a wave. The upper one is what a dispatch can cover.
const PATHS: Range<u64> = 1 << 16..(1 << 22) - (1 << 10);
/// The queues take at most about one byte in this many of the device's memory.
const MEMORY_DIVISOR: u64 = 16;
/// The most samples of one pixel in a wave.
const MAX_SAMPLES: u32 = 1024;
/// Enough threads to fill any GPU, for the passes whose threads take job after job.
const RESIDENT_THREADS: u32 = 1 << 18;
/// A software driver's threads take only this many. Mesa's silently ends a shader's loops after 65,535 turns in all.
const SOFTWARE_JOBS: u32 = 4;

gpu_constants! { WaveConstants {
    /// The height of the tiles that slots are ordered by.
    const TILE_ROWS: u32 = 4;
    /// The width of a tracing pass's group, so that each group has consecutive threads.
    const DISPATCH_WIDTH: u32 = 8;
    /// A stage's counters: its paths, its light samples, and how many rays and paths threads have taken.
    const COUNT_PATHS: u32 = 0;
    /// See `COUNT_PATHS`.
    const COUNT_LIGHTS: u32 = 32;
    /// See `COUNT_PATHS`.
    const TAKEN_RAYS: u32 = 64;
    /// See `COUNT_PATHS`.
    const TAKEN_PATHS: u32 = 96;
    /// The room for them. Each has a cache line of its own.
    const STAGE_COUNTERS: u32 = 128;
} }

gpu_struct! {
    /// Which samples a wave holds, and where a pass stands in it.
    pub(super) struct Wave {
        pub first_row: u32,
        /// A multiple of `TILE_ROWS`, so it may pass the image's edge.
        pub rows: u32,
        pub first_sample: u32,
        pub sample_count: u32,
        /// How many samples the pixels' sums already hold.
        pub samples_before: u32,
        pub first_guided_sample: u32,
        /// Counts the bounces that have been shaded.
        pub stage: u32,
        /// How many threads share a queue, and the most jobs that each takes.
        pub threads: u32,
        pub jobs_per_thread: u32,
        pub _pad: [u32; 3],
    }
}

gpu_struct! {
    /// All that a path carries from one vertex to the next, apart from its ray.
    struct PathState {
        throughput: Vec3,
        /// Undoes, for the roulette, what refraction and the guide have done to the throughput.
        worth: f32,
        /// The last vertex.
        from: Vec3,
        /// The density with which it chose the ray, or 0 if sampling a light there could not have.
        pdf: f32,
        /// The normal above which it sampled lights.
        horizon: Vec3,
        /// The cell of the guide that it followed.
        cell: u32,
        /// A `Sobol`.
        random: UVec2,
        /// The ray cone that filters textures.
        cone_width: f32,
        cone_spread: f32,
        /// Where its radiance goes.
        slot: u32,
        medium: u32,
        bounces: u32,
        interfaces: u32,
    }
}

gpu_struct! {
    struct QueuedRay {
        origin: Vec3,
        t_max: f32,
        direction: Vec3,
        cull_back: u32,
    }
}

gpu_struct! {
    struct QueuedHit {
        instance: u32,
        primitive: u32,
        barycentrics: Vec2,
        t: f32,
        _pad: [u32; 3],
    }
}

gpu_struct! {
    struct QueuedLight {
        ray: QueuedRay,
        radiance: Vec3,
        slot: u32,
    }
}

const BYTES_PER_PATH: usize = 2 * size_of::<(PathState, QueuedRay)>() + size_of::<(QueuedHit, QueuedLight, [f32; 4])>();

/// One stage's paths.
struct Queue {
    states: Buffer,
    rays: Buffer,
}

/// The buffers that a frame's waves use in turn.
pub(super) struct Waves {
    /// The shape of a full wave.
    rows: u32,
    samples: u32,
    /// How many bounces are shaded as stages, and whether any path can outlive them.
    stages: u32,
    has_tail: bool,
    queues: [Queue; 2],
    hits: Buffer,
    light_samples: Buffer,
    counters: Buffer,
    pub slot_radiance: Buffer,
}

impl Waves {
    pub fn new(frame: &mut Frame) -> Self {
        let (device, film, size) = (frame.graph.device().info().clone(), &frame.options.film, frame.size());
        let affordable = (device.memory_bytes / MEMORY_DIVISOR / BYTES_PER_PATH as u64).clamp(PATHS.start, PATHS.end);
        let most = if device.is_software { PATHS.start } else { affordable } as u32;
        let bands = size.y.div_ceil((most / size.x / TILE_ROWS).max(1) * TILE_ROWS);
        let rows = size.y.div_ceil(bands).next_multiple_of(TILE_ROWS);
        let samples = (most / (rows * size.x)).min(film.samples).clamp(1, MAX_SAMPLES);
        let paths = (rows * size.x * samples) as usize;

        // A software driver gains nothing from stages, and would have another shader to compile.
        let wanted =
            frame.setting("path.stages", if device.is_software { 0.0 } else { 10.0 }, 0.0..=16.0).min(64.0) as u32;
        let vertices = film.max_depth.saturating_add(1);
        let has_tail = wanted < vertices || frame.snapshot().instance_flags & INSTANCE_INTERFACE != 0;
        let stages = wanted.min(vertices);

        let graph = &mut *frame.graph;
        let queues = ["even", "odd"].map(|turn| Queue {
            states: graph.buffer::<PathState>(&format!("{turn}_path_states"), paths),
            rays: graph.buffer::<QueuedRay>(&format!("{turn}_path_rays"), paths),
        });
        // The first stage has no light samples, but must be given some.
        let mut light_samples = graph.buffer::<QueuedLight>("light_samples", if stages > 0 { paths } else { 1 });
        graph.write(&mut light_samples, 0, &[QueuedLight::default()]);
        Self {
            rows,
            samples,
            stages,
            has_tail,
            queues,
            hits: graph.buffer::<QueuedHit>("path_hits", paths),
            light_samples,
            counters: graph.buffer::<u32>("path_counters", ((stages + 1) * STAGE_COUNTERS) as usize),
            slot_radiance: graph.buffer::<glam::Vec4>("path_radiance", paths),
        }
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

    /// Fills `slot_radiance`. `walk` holds what `walk.hlsl` needs.
    pub fn trace(&mut self, frame: &mut Frame, walk: &Bindings, mut wave: Wave) {
        let paths = (wave.sample_count * wave.rows * frame.size().x).max(1);
        (wave.threads, wave.jobs_per_thread) = match frame.graph.device().info().is_software {
            true => ((2 * paths).div_ceil(SOFTWARE_JOBS), SOFTWARE_JOBS),
            false => (paths.min(RESIDENT_THREADS), u32::MAX),
        };
        wave.threads = wave.threads.next_multiple_of(DISPATCH_WIDTH * DISPATCH_WIDTH);

        frame.graph.clear(&mut self.counters);
        (frame.trace("passes/path/start_paths.hlsl").bind(walk).uniform("wave", wave))
            .read_write("counters", &mut self.counters)
            .write("slot_radiance", &mut self.slot_radiance)
            .write("next_states", &mut self.queues[0].states)
            .write("next_rays", &mut self.queues[0].rays)
            .dispatch(grid(paths));
        for stage in 0..self.stages {
            self.trace_rays(frame, Wave { stage, ..wave });
            self.shade(frame, walk, Wave { stage, ..wave }, paths);
        }
        if self.has_tail {
            wave.stage = self.stages;
            self.trace_rays(frame, wave);
            self.finish(frame, walk, wave);
        }
    }

    fn trace_rays(&mut self, frame: &mut Frame, wave: Wave) {
        (frame.trace("passes/path/trace_paths.hlsl").uniform("wave", wave))
            .read("rays", &self.queues[wave.stage as usize % 2].rays)
            .read("light_samples", &self.light_samples)
            .read_write("counters", &mut self.counters)
            .read_write("slot_radiance", &mut self.slot_radiance)
            .write("hits", &mut self.hits)
            .dispatch(grid(wave.threads));
    }

    fn shade(&mut self, frame: &mut Frame, walk: &Bindings, wave: Wave, paths: u32) {
        let queued = self.queued(wave);
        let next = &mut self.queues[(wave.stage as usize + 1) % 2];
        (frame.trace("passes/path/shade_paths.hlsl").bind(walk).bind(&queued))
            .read_write("counters", &mut self.counters)
            .read_write("slot_radiance", &mut self.slot_radiance)
            .write("next_states", &mut next.states)
            .write("next_rays", &mut next.rays)
            .write("light_samples", &mut self.light_samples)
            .dispatch(grid(paths));
    }

    fn finish(&mut self, frame: &mut Frame, walk: &Bindings, wave: Wave) {
        (frame.trace("passes/path/finish_paths.hlsl").bind(walk).bind(&self.queued(wave)))
            .read_write("counters", &mut self.counters)
            .read_write("slot_radiance", &mut self.slot_radiance)
            .dispatch(grid(wave.threads));
    }

    /// What `queued_path.hlsl` needs.
    fn queued(&self, wave: Wave) -> Bindings {
        let Queue { states, rays } = &self.queues[wave.stage as usize % 2];
        Bindings::new().uniform("wave", wave).read("states", states).read("rays", rays).read("hits", &self.hits)
    }
}

/// At least this many threads, laid out as `thread_index` counts them.
fn grid(threads: u32) -> UVec2 {
    uvec2(DISPATCH_WIDTH, threads.div_ceil(DISPATCH_WIDTH))
}
