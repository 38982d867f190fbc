//! Runs frames: owns what lasts from one to the next, and takes each through its stages.

use std::cell::Cell;
use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use glam::UVec2;
use smol_str::SmolStr;

use crate::compile::Schedule;
use crate::declare::pass::Pass;
use crate::declare::retained::Retained;
use crate::device::instance::VulkanInstance;
use crate::device::staging::{SPARE_LIFETIME, Staging};
use crate::device::{FRAMES_IN_FLIGHT, lock};
use crate::execute::Recorder;
use crate::execute::shader_tables::ShaderTables;
use crate::execute::slot::FrameSlot;
use crate::feedback::Feedback;
use crate::pace::Pace;
use crate::pipeline::library::Library;
use crate::pipeline::reload::Reloader;
use crate::pipeline::workshop::{Evaluation, Workshop};
use crate::planner::Planner;
use crate::shader::cache::DiskCache;
use crate::{
    Compilation, CompiledFrame, Device, DeviceOptions, FrameTimings, Graph, PassCounters, PassFacts, PrintedLine,
    Result, ShaderSources, toolchain,
};

/// The times of this many frames are kept until they are taken.
const KEPT_TIMINGS: usize = 1024;

struct InFlight {
    submission: u64,
    slot: FrameSlot,
    timings: FrameTimings,
    /// The stage of each pass.
    stages: Vec<SmolStr>,
}

/// Compiles and runs graphs. It owns the pipelines, the history resources, the transient heaps and the timers.
pub struct Gpu {
    reloader: Option<Reloader>,
    device: Device,
    library: Arc<Library>,
    retained: Arc<Mutex<Retained>>,
    pace: Arc<Mutex<Pace>>,
    planner: Planner,
    tables: ShaderTables,
    in_flight: VecDeque<InFlight>,
    idle_slots: Vec<FrameSlot>,
    frame_count: u64,
    last_taken_timings: FrameTimings,
    timings: VecDeque<FrameTimings>,
    wait_time: Duration,
    feedback: Feedback,
    checks_finite: bool,
}

impl Gpu {
    /// Sets up for running graphs on `device`, with compiled shaders kept in the user's cache folder.
    pub fn new(device: &Device, sources: ShaderSources) -> Result<Self> {
        let disk = toolchain::cache_dir().map_or(DiskCache::none(), |cache| DiskCache::new(&cache.join("shaders")));
        Self::with_cache(device, sources, disk)
    }

    /// Like [`new`](Self::new), with compiled shaders kept in `folder`, unless other users can write to it.
    pub fn with_cache_folder(device: &Device, sources: ShaderSources, folder: &Path) -> Result<Self> {
        Self::with_cache(device, sources, DiskCache::new(folder))
    }

    pub(crate) fn with_cache(device: &Device, sources: ShaderSources, disk: DiskCache) -> Result<Self> {
        Ok(Self {
            reloader: None,
            device: device.clone(),
            library: Arc::new(Library::new(Workshop::new(device, sources, disk, run_alone)?)),
            retained: Arc::default(),
            pace: Arc::new(Mutex::new(Pace::new(device))),
            planner: Planner::default(),
            tables: ShaderTables::default(),
            in_flight: VecDeque::new(),
            idle_slots: Vec::new(),
            frame_count: 0,
            last_taken_timings: FrameTimings::default(),
            timings: VecDeque::new(),
            wait_time: Duration::ZERO,
            feedback: Feedback::default(),
            checks_finite: false,
        })
    }

    /// Opens the best device under the validation layers. Any message is an error of the next submit or wait, or else a
    /// panic when the device is dropped.
    ///
    /// On a real GPU, the calling thread then has the GPU to itself until it ends: tests hang on NVIDIA's driver when
    /// many threads open and close validated devices at once.
    ///
    /// # Panics
    /// If there is no usable device, or the layers are missing.
    pub fn for_tests(sources: ShaderSources) -> Self {
        static TURNS: Mutex<()> = Mutex::new(());
        thread_local!(static TURN: Cell<Option<MutexGuard<'static, ()>>> = const { Cell::new(None) });
        let turn = TURN.take().unwrap_or_else(|| lock(&TURNS));
        let device = Device::new(&DeviceOptions { validate: true, ..Default::default() });
        let gpu = device.and_then(|device| Self::new(&device, sources)).unwrap_or_else(|error| panic!("{error}"));
        gpu.device.0.is_strict.store(true, Ordering::Relaxed);
        if !gpu.device.info().is_software {
            // NVIDIA's driver can be unloaded and loaded again only so many times, so one instance keeps it loaded.
            static RESIDENT: OnceLock<Result<VulkanInstance>> = OnceLock::new();
            RESIDENT.get_or_init(|| VulkanInstance::with_best_drivers(&DeviceOptions::default()));
            TURN.set(Some(turn));
        }
        gpu
    }

    /// The device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Starts a frame, first waiting until fewer than [`FRAMES_IN_FLIGHT`] are running.
    pub fn graph(&mut self) -> Graph {
        let waited = self.wait_for_free_slot();
        let mut graph = Graph::new(&self.device, &self.retained, &self.library, &self.pace);
        if let Err(error) = waited {
            graph.fail(error);
        }
        if self.checks_finite {
            graph.start_finite_checks();
        }
        graph
    }

    /// Compiles the shaders of `graph` and plans it, without running it. The graph can then be submitted with no wait.
    pub fn prepare(&mut self, graph: &Graph) -> Result<()> {
        self.device.check_owns(&graph.device, "graph")?;
        self.planner.plan(graph, &self.library).map(drop)
    }

    /// Starts to compile the shaders that `graph` lacks, on other threads. Keep the graph, and submit it when they are
    /// done. Any error comes from [`submit`](Self::submit).
    pub fn compile_in_background(&self, graph: &Graph) -> Compilation {
        let passes = graph.passes.iter().chain(graph.postponed.iter().flatten());
        Compilation::start(&self.library, passes.filter_map(Pass::shader))
    }

    /// How many frames are still running. It never waits, and completes the read-backs of those that have finished.
    pub fn frames_running(&mut self) -> Result<usize> {
        self.wait_for_submission(0)?;
        Ok(self.in_flight.len())
    }

    /// Runs a frame, without waiting for it, and returns its number, counting from 1. If it fails, none of it runs.
    ///
    /// A frame that is [checked for NaN](Self::set_check_finite) is waited for, and may fail after it has run.
    pub fn submit(&mut self, mut graph: Graph) -> Result<u64> {
        let Some(checks) = graph.finite_checks.take() else { return self.run(graph) };
        let verdict = graph.read_back(&checks.verdict);
        let frame = self.run(graph)?;
        self.wait_idle()?;
        let Some(error) = verdict.poll().and_then(|verdict| checks.error(verdict[0])) else { return Ok(frame) };
        // Otherwise the next frame would blame whichever pass first reads the spoilt history.
        self.forget_history();
        Err(error)
    }

    fn run(&mut self, mut graph: Graph) -> Result<u64> {
        self.device.check_owns(&graph.device, "graph")?;
        let declare_time = graph.started.elapsed();
        self.wait_for_free_slot()?;
        let mut staging = std::mem::replace(&mut graph.staging, Staging::new(&self.device));

        let (start, compile_seconds) = (Instant::now(), self.compile_seconds());
        let planned = self.planner.plan(&graph, &self.library)?;
        let recording = Instant::now();

        let mut slot = self.idle_slots.pop().map_or_else(|| FrameSlot::new(&self.device), Ok)?;
        self.tables.begin_frame();
        let pixel = self.feedback.pixel.filter(|_| !graph.is_rehearsal);
        let submission = Recorder::begin(&graph, planned, &mut slot, &mut staging, &mut self.tables)?.run(pixel)?;
        self.frame_count += 1;
        let timings = FrameTimings {
            frame: self.frame_count,
            declare_ms: declare_time.as_secs_f64() * 1e3,
            plan_ms: ((recording - start).as_secs_f64() - (self.compile_seconds() - compile_seconds)) * 1e3,
            record_ms: recording.elapsed().as_secs_f64() * 1e3,
            submissions: slot.submission_count(),
            ..Default::default()
        };
        let stages = self.pass_facts().iter().map(|pass| pass.stage.clone()).collect();
        self.in_flight.push_back(InFlight { submission, slot, timings, stages });
        graph.is_submitted = true;
        lock(&self.retained).end_frame();
        self.device.check_validation()?;
        Ok(self.frame_count)
    }

    /// Waits for every frame.
    pub fn wait_idle(&mut self) -> Result<()> {
        self.wait_for_submission(self.device.submitted())
    }

    /// The structure and plan of the graph that was last prepared or submitted.
    pub fn last_frame(&self) -> Option<Arc<CompiledFrame>> {
        self.planner.last_frame()
    }

    /// What each pass that runs in that graph does, in their order. There are none after a graph that failed.
    pub fn pass_facts(&self) -> &[PassFacts] {
        self.planner.last_facts()
    }

    /// Asks the driver for the registers and spills of each shader that is compiled from now on. The code is the same,
    /// but a driver may not take it from its cache.
    pub fn keep_shader_statistics(&mut self) {
        self.device.0.keeps_statistics.store(true, Ordering::Relaxed);
    }

    /// The counters of each pass that has any, in the newest frame that is known to have finished.
    pub fn counters(&self) -> &[PassCounters] {
        &self.feedback.counters
    }

    /// Chooses the pixel for which shaders' `printf` prints, from the next submit on. Nothing is compiled again.
    pub fn set_print_pixel(&mut self, pixel: Option<UVec2>) {
        self.feedback.pixel = pixel;
    }

    /// That pixel.
    pub fn print_pixel(&self) -> Option<UVec2> {
        self.feedback.pixel
    }

    /// The lines of each frame that has finished since the last call, up to the last 16,384.
    pub fn take_printed_lines(&mut self) -> Vec<PrintedLine> {
        self.feedback.lines.drain(..).collect()
    }

    /// Also hands each line to `listener`, as soon as its frame is seen to have finished.
    pub fn set_print_listener(&mut self, listener: Option<fn(&PrintedLine)>) {
        self.feedback.listener = listener;
    }

    /// Makes each later graph fail at the first pass that writes NaN or infinity to a float image, or to a float in a
    /// typed buffer. Frames are then much slower, and no pass that writes floats is culled.
    pub fn set_check_finite(&mut self, on: bool) {
        self.checks_finite = on;
    }

    /// Drops every persistent and history resource, so that the next frame is like a first one.
    pub fn forget_history(&mut self) {
        lock(&self.retained).clear();
    }

    /// The files on disk that the shaders so far were read from, includes too.
    pub fn shader_files(&self) -> BTreeSet<PathBuf> {
        lock(&self.library.shelf).files()
    }

    /// For each shader so far, a hash of the text that it read from disk. Places that are
    /// [`unchecked`](ShaderSources::unchecked), as the stock shaders' are, do not count.
    pub fn shader_hashes(&self) -> BTreeSet<String> {
        lock(&self.library.shelf).own_text_hashes()
    }

    /// Changes how later frames are ordered and placed in memory.
    pub fn set_schedule(&mut self, schedule: Schedule) {
        self.planner.set_schedule(schedule);
    }

    /// Sets how long one submission should run: a longer frame is cut into several, between passes. It starts as 250 ms
    /// on a GPU, and as no limit on a software driver.
    pub fn set_submission_limit(&mut self, limit: Duration) {
        lock(&self.pace).set_limit(limit);
    }

    /// The times of the newest frame that is known to have finished.
    pub fn timings(&self) -> &FrameTimings {
        self.timings.back().unwrap_or(&self.last_taken_timings)
    }

    /// The times of each frame that has finished since the last call, up to the last 1024.
    pub fn take_timings(&mut self) -> Vec<FrameTimings> {
        self.last_taken_timings = self.timings().clone();
        self.timings.drain(..).collect()
    }

    /// The wall-clock time spent waiting for shaders and pipelines to compile.
    pub fn compile_seconds(&self) -> f64 {
        lock(&self.library.shelf).compile_time.as_secs_f64()
    }

    /// The wall-clock time spent waiting for the GPU.
    pub fn wait_seconds(&self) -> f64 {
        self.wait_time.as_secs_f64()
    }

    /// Watches the files of the shaders in use. An edited shader is compiled on another thread, and used once it is ready.
    /// If it is broken, the last good one stays in use.
    pub fn set_hot_reload(&mut self, on: bool) {
        let running = self.reloader.take();
        self.reloader = on.then(|| running.unwrap_or_else(|| Reloader::start(self.library.clone())));
    }

    /// What is wrong with each shader in use whose latest edit is broken.
    pub fn reload_errors(&self) -> Vec<String> {
        let shelf = lock(&self.library.shelf);
        let mut errors: Vec<_> =
            shelf.recent().filter_map(|(_, entry)| Some(entry.edit_error.as_ref()?.to_string())).collect();
        errors.sort();
        errors.dedup();
        errors
    }

    /// How many times a pipeline has been replaced after an edit.
    pub fn reload_count(&self) -> u64 {
        lock(&self.library.shelf).reload_count
    }

    fn wait_for_free_slot(&mut self) -> Result<()> {
        let oldest = self.in_flight.front().filter(|_| self.in_flight.len() >= FRAMES_IN_FLIGHT);
        self.wait_for_submission(oldest.map_or(0, |oldest| oldest.submission))
    }

    /// Waits, then collects the times and the memory of every frame that has finished.
    pub(crate) fn wait_for_submission(&mut self, submission: u64) -> Result<()> {
        let start = Instant::now();
        let completed = self.device.wait(submission)?;
        self.wait_time += start.elapsed();
        while let Some(InFlight { submission, mut slot, mut timings, stages }) =
            self.in_flight.pop_front_if(|oldest| oldest.submission <= completed)
        {
            (timings.gpu_start_ms, timings.passes) = slot.timings()?;
            timings.gpu_ms = timings.passes.iter().map(|pass| pass.gpu_ms).sum();
            lock(&self.pace).learn(slot.workloads(&timings.passes));
            slot.collect_compact_sizes(submission)?;
            slot.reports.collect(timings.frame, &mut self.feedback);
            self.idle_slots.push(slot);
            lock(&self.retained).pass_times =
                stages.into_iter().zip(timings.passes.iter().map(|pass| pass.gpu_ms)).collect();
            if self.timings.len() == KEPT_TIMINGS {
                self.timings.pop_front();
            }
            self.timings.push_back(timings);
        }
        lock(&self.device.0.staging).trim(&self.device.0, completed.saturating_sub(SPARE_LIFETIME));
        self.device.check_validation()
    }
}

/// Runs on a device of its own, because a frame may be half declared on the caller's.
fn run_alone(Evaluation { file, text, entry, buffer, count }: Evaluation, like: &Device) -> Result<Vec<u8>> {
    let options = DeviceOptions { name: like.0.options.name.clone(), without_ray_tracing: true, ..Default::default() };
    let mut gpu = Gpu::with_cache(&Device::new(&options)?, ShaderSources::new().file(file, text), DiskCache::none())?;
    let mut graph = gpu.graph();
    let mut values = graph.buffer::<glam::UVec2>(buffer, count);
    graph.compute(file).entry(entry).write(buffer, &mut values).dispatch(1);
    let values = graph.read_back(&values);
    gpu.submit(graph)?;
    values.wait(&mut gpu)
}
