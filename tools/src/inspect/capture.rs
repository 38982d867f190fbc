//! `lucerna capture`, and the viewer's key: one frame for RenderDoc.

use std::mem::swap;
use std::path::PathBuf;

use anyhow::Result;
use lucerna_engine::tracing::Tracer;
use lucerna_framegraph::DeviceOptions;

use super::{WARM_UP_FRAMES, open, warm_up};
use crate::console::print;
use crate::files::{OutputFile, Roster};
use crate::{App, SceneOptions, Session};

#[derive(clap::Args)]
pub(crate) struct CaptureArguments {
    /// Where to write the capture
    #[arg(short, long, value_name = "FILE.rdc", default_value = "frame.rdc")]
    output: PathBuf,
    #[command(flatten)]
    scene: SceneOptions,
}

pub(crate) fn run(app: &App, arguments: CaptureArguments) -> Result<()> {
    let mut roster = Roster::default();
    let output = roster.add_output(arguments.output)?;
    let mut session = open(app, &arguments.scene, Some(&mut roster))?;
    print(capture(&mut session, &arguments.scene, &output, &mut roster)?)
}

/// Captures the session's world as it stands, and returns what to tell the user.
///
/// RenderDoc has to be loaded before a device is made, and then slows it and may hide its ray tracing. So it gets a
/// device of its own, for as long as the capture takes.
pub(crate) fn capture(
    session: &mut Session,
    options: &SceneOptions,
    output: &OutputFile,
    roster: &mut Roster,
) -> Result<String> {
    let mut options = options.clone();
    options.device.tracer = Tracer::Compute;
    let gpu = session.app.open_gpu(&options, &DeviceOptions { capture: true, ..options.device.options() })?;
    let wanted = session.tracer();
    let is_hidden = !wanted.runs_on(gpu.device());
    let mut twin = Session::new(&session.app, &options, session.mode.clone(), gpu)?;
    twin.shown.clone_from(&session.shown);
    twin.renderer.controls.clone_from(&session.renderer.controls);
    twin.renderer.options.clone_from(&session.renderer.options);
    twin.renderer.options.tracer = if is_hidden { Tracer::Compute } else { wanted };

    swap(&mut session.world, &mut twin.world);
    let captured = capture_steady_frame(&mut twin, roster);
    swap(&mut session.world, &mut twin.world);
    output.write(captured?)?;

    let note =
        format!("This RenderDoc hides ray tracing, so the frame uses the `compute` tracer instead of `{wanted}`.\n");
    Ok(format!("{}Wrote {}; open it in RenderDoc.", if is_hidden { &note } else { "" }, output.path().display()))
}

fn capture_steady_frame(session: &mut Session, roster: &mut Roster) -> Result<Vec<u8>> {
    warm_up(session, WARM_UP_FRAMES - 1)?;
    roster.add_inputs(session.inputs())?;
    let (mut graph, output) = session.declare();
    graph.keep(&output.display);
    Ok(session.gpu.capture(graph)?)
}
