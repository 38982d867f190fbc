//! Runs a real-time pipeline until its history has settled.

use anyhow::Result;
use lucerna_framegraph::Graph;
use lucerna_passes::Output;

use super::clock::Clock;
use super::develop::{Developer, Proof};
use super::shutter::Shutter;
use super::stats::Stats;
use crate::Session;
use crate::console::progress_bar;

/// An image's first frame: declared and compiled, and not yet run.
pub(super) struct FirstFrame {
    pub graph: Graph,
    pub output: Output,
    shutter: Option<Shutter>,
}

/// Each image starts with no history, so that it is the same whichever frames this run has rendered before it.
pub(super) fn first_frame(session: &mut Session) -> Result<FirstFrame> {
    session.gpu.forget_history();
    session.renderer.forget_view();
    let shutter = Shutter::open(session);
    shutter.iter().for_each(|shutter| shutter.pose_before_midway(session));
    let (graph, output) = session.declare();
    session.check_controls()?;
    session.gpu.prepare(&graph)?;
    Ok(FirstFrame { graph, output, shutter })
}

/// Returns the last frame's image, and how many frames ran: `due`, unless the clock stopped it short.
pub(super) fn run_frames(
    FirstFrame { mut graph, mut output, shutter }: FirstFrame,
    due: u32,
    session: &mut Session,
    developer: &Developer,
    clock: &Clock,
    stats: &mut Stats,
) -> Result<(Proof, u32)> {
    // Motion is found between two frames.
    let due = if shutter.is_some() { due.max(2) } else { due };
    let bar = progress_bar(due, "frames");
    let start = stats.start_image();
    let mut done = 1;
    while done < due && clock.stop().is_none() {
        graph.keep(&output.display);
        session.gpu.submit(graph)?;
        stats.collect(&mut session.gpu);
        bar.inc(1);
        done += 1;
        if let Some(shutter) = shutter.as_ref().filter(|_| done == due) {
            shutter.step_to_midway(session);
        }
        (graph, output) = session.declare();
    }
    let proof = developer.read_back(&mut graph, &output)?;
    session.gpu.submit(graph)?;
    session.gpu.wait_idle()?;
    stats.finish_image(&mut session.gpu, start, done, "frames");
    Ok((proof, done))
}
