//! Declares and submits the viewer's frames.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::Vec2;
use lucerna_framegraph::{Error, Graph, Swapchain};
use lucerna_passes::{Output, Subview};

use super::Viewer;
use super::painter::{Painter, UiShapes};
use crate::console::tell;
use crate::show::{Probe, show};

/// How often a scene that cannot be drawn is tried again, in case a shader has been mended.
const RETRY_TIME: Duration = Duration::from_secs(1);

impl Viewer {
    /// Fails only if nothing more can be drawn at all.
    pub(super) fn draw(&mut self, painter: &mut Painter, shapes: &UiShapes, swapchain: &Swapchain) -> Result<()> {
        let is_due = self.fault.as_ref().is_none_or(|(_, tried)| tried.elapsed() > RETRY_TIME);
        let mut submit = |viewer: &mut Self, with_scene: bool| {
            let mut graph = viewer.session.gpu.graph();
            let views = if with_scene { viewer.declare_scene(&mut graph) } else { Vec::new() };
            let window = painter.paint(&mut graph, shapes, &Vec::from_iter(views.into_iter().map(|view| view.display)));
            graph.present(swapchain, &window);
            viewer.session.gpu.submit(graph).inspect_err(|_| painter.forget_upload())
        };
        match (self.film.is_some() && is_due).then(|| submit(self, true)) {
            Some(Ok(frame)) => self.note_success(frame),
            Some(Err(error @ (Error::DeviceLost | Error::Validation(_)))) => return Err(error.into()),
            Some(Err(error)) => {
                if !self.notices.standing.contains(&error.to_string()) {
                    tell(format_args!("error: {error}"));
                }
                (self.fault, self.viewport.probe, self.sampling.denoiser) =
                    (Some((error.to_string(), Instant::now())), None, None);
                submit(self, false)?;
            }
            None => _ = submit(self, false)?,
        }
        self.watch_shaders();
        self.times.update(self.session.gpu.timings());
        Ok(())
    }

    /// The pipeline's output, and in a split view the other one's after it.
    pub(super) fn declare_scene(&mut self, graph: &mut Graph) -> Vec<Output> {
        let Self { session, viewport, sampling, images, notices, .. } = self;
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

        *images = graph.image_names().map(String::from).collect();
        match session.shown.as_ref().map(|name| show(graph, name)) {
            Some(Ok(shown)) => views[0] = shown,
            Some(Err(error)) => {
                notices.note(error.to_string().lines().next().unwrap_or_default().into());
                session.shown = None;
            }
            None => {}
        }
        if let Some(cursor) = viewport.cursor.filter(|_| viewport.probe.is_none()) {
            let view = &views[usize::from(viewport.split.is_some_and(|split| cursor.x >= split))];
            viewport.probe = Some(Probe::new(graph, &view.radiance, cursor));
        }
        views
    }

    fn note_success(&mut self, frame: u64) {
        self.fault = None;
        self.sampling.end_frame(frame);
        // The name may be meant for another pipeline, so the viewer goes on.
        if !std::mem::replace(&mut self.has_checked_controls, true)
            && let Err(error) = self.session.check_controls()
        {
            self.notices.error(error.to_string());
        }
        if let Some(text) = self.viewport.probe.as_ref().and_then(Probe::poll) {
            (self.viewport.probed, self.viewport.probe) = (text, None);
        }
        if let Some(Err(error)) =
            self.sampling.denoiser.as_mut().map(|denoiser| denoiser.exchange(&mut self.session.gpu))
        {
            self.notices.error(format!("{error:#}"));
            self.sampling.denoiser = None;
        }
    }

    fn watch_shaders(&mut self) {
        let gpu = &self.session.gpu;
        let fault = self.fault.iter().map(|(error, _)| error.clone());
        self.notices.standing = gpu.reload_errors().into_iter().chain(fault).collect();
        if std::mem::replace(&mut self.reloads, gpu.reload_count()) != gpu.reload_count() {
            self.notices.note("Reloaded the shaders".into());
            self.sampling.restart(&mut self.session.renderer);
        }
    }
}
