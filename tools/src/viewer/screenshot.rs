//! Saves the frame on screen: as an image, or as a capture for RenderDoc.

use anyhow::Result;
use lucerna_framegraph::Graph;
use lucerna_passes::Output;

use super::Viewer;
use crate::Session;
use crate::files::{ImageFormat, OutputFile};
use crate::inspect::capture::describe_capture;
use crate::nan::name_pass;
use crate::transfer::Print;

/// A frame's image, on its way to a file.
pub(super) struct Screenshot {
    pub format: ImageFormat,
    print: Print,
}

impl Screenshot {
    pub fn new(graph: &mut Graph, output: &Output, format: ImageFormat) -> Self {
        Self { format, print: Print::new(graph, output, format) }
    }
}

impl Viewer {
    /// Returns what to tell the user.
    pub(super) fn save_screenshot(&mut self, Screenshot { format, print }: &Screenshot) -> Result<String> {
        let file = new_file(&self.session, if *format == ImageFormat::Png { "png" } else { "exr" })?;
        let (picture, bad) = print.wait(&mut self.session.gpu)?;
        file.write_or_rescue(&picture.encode(*format)?)?;
        if let Some(bad) = bad {
            let pipeline = self.session.pipeline();
            let Session { gpu, renderer, world, .. } = &mut self.session;
            let found = gpu.find_source_of_nan(|graph| renderer.declare(graph, world, &*pipeline).radiance);
            self.notices.note(bad.describe(file.path(), &name_pass(found)));
        }
        Ok(format!("Saved {}", file.path().display()))
    }
}

/// Writes a capture that was taken in `session`, and returns what to tell the user.
pub(super) fn save_capture(session: &Session, capture: &[u8]) -> Result<String> {
    let file = new_file(session, "rdc")?;
    file.write_or_rescue(capture)?;
    Ok(describe_capture(&session.gpu, file.path()))
}

/// A name in the working folder that nothing has yet.
fn new_file(session: &Session, extension: &str) -> Result<OutputFile> {
    OutputFile::unused(&session.options.file_name(&session.mode, extension))
}
