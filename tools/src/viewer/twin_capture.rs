//! Takes a capture when the viewer does not run under RenderDoc: on a second device, while the window goes on.

use std::mem::swap;

use anyhow::Result;
use lucerna_engine::World;
use lucerna_framegraph::{Compilation, Graph};

use super::Viewer;
use super::screenshot::save_capture;
use crate::Session;
use crate::inspect::WARM_UP_FRAMES;
use crate::inspect::capture::twin_under_renderdoc;

const ADVICE: &str = "It has little history. To capture the very frame on screen, start the viewer with --renderdoc.";

pub(super) struct TwinCapture {
    /// The frame that waits for its shaders.
    waiting: Option<(Graph, Compilation)>,
    frames_left: u32,
    twin: Session,
    /// How the twin differs.
    note: String,
}

impl TwinCapture {
    /// `shown` names the image that the window has in place of the pipeline's output, if any.
    pub fn new(session: &Session, shown: Option<String>) -> Result<Self> {
        let (mut twin, note) = twin_under_renderdoc(session)?;
        twin.shown = shown;
        Ok(Self { waiting: None, frames_left: WARM_UP_FRAMES, twin, note })
    }

    /// Goes as far as it can now. At its end, returns what to tell the user.
    fn advance(&mut self, world: &mut World) -> Result<Option<String>> {
        let twin = &mut self.twin;
        if self.waiting.is_none() && twin.gpu.frames_running()? == 0 {
            swap(world, &mut twin.world);
            twin.step(0.0);
            let (mut graph, pipeline) = (twin.gpu.graph(), twin.pipeline());
            graph.postpone_reflection();
            let output = twin.renderer.declare(&mut graph, &mut twin.world, &*pipeline);
            swap(world, &mut twin.world);
            graph.keep(&output.display);
            let compilation = twin.gpu.compile_in_background(&graph);
            self.frames_left -= u32::from(graph.is_complete());
            self.waiting = Some((graph, compilation));
        }
        let Some((graph, _)) = self.waiting.take_if(|(_, compilation)| compilation.is_finished()) else {
            return Ok(None);
        };
        if self.frames_left > 0 {
            twin.gpu.submit(graph)?;
            return Ok(None);
        }
        let capture = twin.gpu.capture(graph)?;
        Ok(Some(format!("{}{}\n{ADVICE}", self.note, save_capture(twin, &capture)?)))
    }
}

impl Viewer {
    /// Says whether a capture has just ended.
    pub(super) fn advance_capture(&mut self) -> bool {
        let advanced =
            self.twin_capture.as_mut().and_then(|capture| capture.advance(&mut self.session.world).transpose());
        let Some(outcome) = advanced else { return false };
        self.twin_capture = None;
        self.notices.report(outcome);
        true
    }
}
