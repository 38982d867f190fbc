//! `lucerna capture`: one frame for RenderDoc.

use std::path::{Path, PathBuf};

use anyhow::Result;
use lucerna_engine::tracing::Tracer;
use lucerna_framegraph::{DeviceOptions, Gpu};

use super::{WARM_UP_FRAMES, advance, open, warm_up};
use crate::console::print;
use crate::files::Roster;
use crate::{App, SceneOptions, Session};

#[derive(clap::Args)]
pub(crate) struct CaptureArguments {
    /// Where to write the capture
    #[arg(short, long, value_name = "FILE.rdc", default_value = "frame.rdc")]
    output: PathBuf,
    /// How many frames to run, so that history settles. The last one is captured
    #[arg(long, value_name = "N", default_value_t = WARM_UP_FRAMES, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    #[command(flatten)]
    scene: SceneOptions,
}

pub(crate) fn run(app: &App, arguments: CaptureArguments) -> Result<()> {
    let mut roster = Roster::default();
    let output = roster.add_output(arguments.output)?;
    let session = open(app, &arguments.scene, Some(&mut roster))?;
    let (mut twin, note) = twin_under_renderdoc(&session)?;
    twin.world = session.world;
    output.write(capture_last_frame(&mut twin, arguments.frames, &mut roster)?)?;
    print(format_args!("{note}{}", describe_capture(&twin.gpu, output.path())))
}

/// A session like this one, with an empty world, that can take captures. With it comes a line on how it differs, or
/// nothing.
///
/// RenderDoc has to be loaded before a device is made, and then slows it and may hide its ray tracing. So it gets a
/// device of its own, for as long as the capture takes.
pub(crate) fn twin_under_renderdoc(session: &Session) -> Result<(Session, String)> {
    let mut options = session.options.clone();
    options.device.tracer = Tracer::Compute;
    let gpu = session.app.open_gpu(&options, &DeviceOptions { capture: true, ..options.device.options() })?;
    let wanted = session.tracer();
    let is_hidden = !wanted.runs_on(gpu.device());
    let mut twin = Session::new(&session.app, &options, session.mode.clone(), gpu)?;
    twin.renderer.controls.clone_from(&session.renderer.controls);
    twin.renderer.options.clone_from(&session.renderer.options);
    twin.renderer.options.tracer = if is_hidden { Tracer::Compute } else { wanted };
    let note =
        format!("This RenderDoc hides ray tracing, so the frame uses the `compute` tracer instead of `{wanted}`.\n");
    Ok((twin, if is_hidden { note } else { String::new() }))
}

fn capture_last_frame(session: &mut Session, frames: u32, roster: &mut Roster) -> Result<Vec<u8>> {
    warm_up(session, frames - 1)?;
    advance(session);
    let (mut graph, output) = session.declare();
    graph.keep(&output.display);
    let captured = session.gpu.capture(graph)?;
    session.check_controls()?;
    roster.add_inputs(session.inputs())?;
    Ok(captured)
}

/// What to tell the user once a capture that `gpu` took is at `path`: how to open it.
pub(crate) fn describe_capture(gpu: &Gpu, path: &Path) -> String {
    let variables = gpu.replay_environment();
    if variables.is_empty() {
        return format!("Wrote {}; open it in RenderDoc.", path.display());
    }
    let assign = |(name, value): &(&str, PathBuf)| {
        if cfg!(windows) { format!("$env:{name}={}; ", quoted(value)) } else { format!("{name}={} ", quoted(value)) }
    };
    let file = quoted(&std::path::absolute(path).unwrap_or_else(|_| path.into()));
    let command = format!("{}qrenderdoc {file}", String::from_iter(variables.iter().map(assign)));
    format!("Wrote {}. RenderDoc needs the driver from `lucerna setup`, so open it with:\n{command}", path.display())
}

/// A path as one word for the shell, or on Windows for PowerShell.
fn quoted(path: &Path) -> String {
    let quote_within = if cfg!(windows) { "''" } else { r"'\''" };
    format!("'{}'", path.display().to_string().replace('\'', quote_within))
}
