//! Takes each frame of the scene from its declaration to the screen, and never waits for a compiler on the way.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::Vec2;
use lucerna_framegraph::{Compilation, Error, Graph};
use lucerna_passes::{Output, Subview};

use super::Viewer;
use super::screen::ScreenPicture;
use super::screenshot::{Screenshot, save_capture};
use crate::console::{describe, tell};

/// How often a scene that cannot be drawn is tried again, in case a shader has been mended.
const RETRY_TIME: Duration = Duration::from_secs(1);
/// The most that an animation advances in one frame, so that it does not leap after a pause for compiling.
const LONGEST_STEP: Duration = Duration::from_millis(250);

/// After a change of size, the old images are gone within this many frames.
const FRAMES_TO_FREE_MEMORY: u32 = 8;

/// A frame that is not on the screen yet.
pub(super) struct SceneFrame {
    /// Its graph, until that is submitted.
    graph: Option<Graph>,
    compilation: Compilation,
    /// `None` if it lacks a pass, and so is not to be shown.
    pictures: Option<Vec<ScreenPicture>>,
    screenshots: Vec<Screenshot>,
}

impl SceneFrame {
    /// What it waits for, and the share of that which is done, if that is known.
    pub fn progress(&self) -> (String, Option<f32>) {
        let (done, total) = (self.compilation.done(), self.compilation.total());
        match self.graph {
            Some(_) => (format!("Compiling shaders: {done} of {total}"), Some(done as f32 / total.max(1) as f32)),
            None if total > 0 => ("The driver is compiling shaders".into(), None),
            None => ("Rendering".into(), None),
        }
    }

    pub fn has_new_shaders(&self) -> bool {
        self.compilation.total() > 0
    }
}

impl Viewer {
    /// Runs the systems and declares the next frame, unless the last is still under way.
    pub(super) fn start_frame(&mut self) -> Result<()> {
        let is_due = self.fault.is_none() || self.frame_started.elapsed() > RETRY_TIME;
        if self.is_waiting() || self.film.is_none() || !is_due {
            return Ok(());
        }
        let step = std::mem::replace(&mut self.frame_started, Instant::now()).elapsed().min(LONGEST_STEP);
        self.session.step_with(if self.is_playing { step.as_secs_f32() } else { 0.0 }, &self.input);
        self.input.end_tick();

        let mut graph = self.session.gpu.graph();
        graph.postpone_reflection();
        let views = self.declare_scene(&mut graph);
        let (mut pictures, mut screenshots) = (None, Vec::new());
        if graph.is_complete() {
            screenshots
                .extend(self.wanted_screenshots.drain(..).map(|format| Screenshot::new(&mut graph, &views[0], format)));
            let fetched = self.screen.fetch(&mut graph, &Vec::from_iter(views.into_iter().map(|view| view.display)));
            pictures = fetched.map_err(|error| graph.fail(error)).ok();
        }
        let compilation = self.session.gpu.compile_in_background(&graph);
        self.frame = Some(SceneFrame { graph: Some(graph), compilation, pictures, screenshots });
        self.advance_frame().map(drop)
    }

    /// Takes the frame as far as it can go now, and says whether that was to its end. Fails only if nothing more can be
    /// drawn at all.
    pub(super) fn advance_frame(&mut self) -> Result<bool> {
        let Some(mut frame) = self.frame.take_if(|frame| frame.compilation.is_finished()) else { return Ok(false) };
        match frame.graph.take().map(|graph| self.submit(graph)) {
            Some(Err(error @ (Error::DeviceLost | Error::Validation(_)))) => return Err(error.into()),
            Some(Err(Error::TooLarge { .. })) if self.scale.note_full_memory(self.is_tracing()) => {
                self.wanted_screenshots.extend(frame.screenshots.iter().map(|screenshot| screenshot.format));
                self.forget_readings();
                return Ok(true);
            }
            Some(Err(error)) => {
                self.note_fault(&error, &frame);
                return Ok(true);
            }
            Some(Ok(number)) => self.sampling.end_frame(number),
            None => {}
        }
        // On one device, the screen's own frame comes after it in the queue.
        if !self.screen.shares_device && self.session.gpu.frames_running()? > 0 {
            self.frame = Some(frame);
            return Ok(false);
        }
        self.finish(frame);
        Ok(true)
    }

    /// The pipeline's output, and in a split view the other one's after it.
    fn declare_scene(&mut self, graph: &mut Graph) -> Vec<Output> {
        let Self { session, viewport, sampling, resources, notices, .. } = self;
        let film = &mut session.renderer.options.film;
        (film.size, film.crop) = (viewport.size, [Vec2::ZERO, Vec2::ONE]);
        sampling.begin_frame(&session.gpu);
        let (app, against) = (&session.app, &viewport.against);
        let mut views = session.renderer.declare(graph, &mut session.world, |frame| {
            let second = viewport
                .split
                .map(|_| Subview::twin(against).declare(frame, |frame| sampling.run(frame, app, against)));
            let first = sampling.run(frame, app, &session.mode);
            Vec::from_iter([first].into_iter().chain(second))
        });
        // What is to be shown may come from the pass that is missing.
        if graph.is_complete()
            && let Err(error) = resources.declare(graph, &mut views[0])
        {
            notices.note(error.to_string().lines().next().unwrap_or_default().into());
        }
        viewport.probe_under_cursor(graph, &views);
        views
    }

    /// Returns the frame's number.
    fn submit(&mut self, graph: Graph) -> Result<u64, Error> {
        if !graph.is_complete() || !std::mem::take(&mut self.wants_capture) {
            return self.session.gpu.submit(graph);
        }
        let capture = self.session.gpu.capture(graph)?;
        let saved = save_capture(&self.session, &capture);
        self.notices.report(saved);
        Ok(self.session.gpu.timings().frame)
    }

    fn note_fault(&mut self, error: &Error, frame: &SceneFrame) {
        if self.fault.as_ref() != Some(&error.to_string()) {
            tell(format_args!("error: {error}"));
        }
        if !frame.screenshots.is_empty() {
            self.notices.error("there is no image to save".into());
        }
        self.fault = Some(error.to_string());
        self.forget_readings();
        self.watch_shaders();
    }

    /// Drops whatever waits for a frame that did not run.
    fn forget_readings(&mut self) {
        (self.viewport.probe, self.sampling.denoiser) = (None, None);
        self.resources.forget_reading();
    }

    /// A picked pixel holds the scale, so that it stays the same pixel.
    fn adapt_scale(&mut self) {
        let (gpu, is_tracing) = (&self.session.gpu, self.is_tracing());
        if !is_tracing && gpu.print_pixel().is_none() {
            self.scale.note_time(gpu.timings().gpu_ms);
        }
        self.frames_over_budget = if gpu.device().is_over_budget() { self.frames_over_budget + 1 } else { 0 };
        if self.frames_over_budget > FRAMES_TO_FREE_MEMORY {
            self.frames_over_budget = 0;
            self.scale.note_full_memory(is_tracing);
        }
    }

    fn finish(&mut self, frame: SceneFrame) {
        let Some(pictures) = frame.pictures else { return };
        self.fault = None;
        self.screen.show(pictures);
        for screenshot in frame.screenshots {
            let saved = self.save_screenshot(&screenshot);
            self.notices.report(saved);
        }
        // The name may be meant for another pipeline, so the viewer goes on.
        if !std::mem::replace(&mut self.has_checked_controls, true)
            && let Err(error) = self.session.check_controls()
        {
            self.notices.error(error.to_string());
        }
        self.document.note_controls(&self.session.renderer.controls);
        self.viewport.collect_probe();
        self.resources.collect_rows();
        if let Some(Err(error)) =
            self.sampling.denoiser.as_mut().map(|denoiser| denoiser.exchange(&mut self.session.gpu))
        {
            self.notices.error(describe(&error));
            self.sampling.denoiser = None;
        }
        self.watch_shaders();
        self.adapt_scale();
        self.times.update(&self.session.gpu);
        self.printed.update(self.session.gpu.take_printed_lines());
    }

    fn watch_shaders(&mut self) {
        let gpu = &self.session.gpu;
        self.notices.standing = gpu.reload_errors().into_iter().chain(self.fault.clone()).collect();
        if std::mem::replace(&mut self.reloads, gpu.reload_count()) != gpu.reload_count() {
            self.notices.note("Reloaded the shaders".into());
            self.sampling.restart(&mut self.session.renderer);
        }
    }
}
