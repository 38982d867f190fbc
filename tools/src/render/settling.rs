//! Runs a real-time pipeline until its history has settled.

use anyhow::Result;
use glam::{UVec2, Vec4};

use super::clock::Stop;
use super::{Job, progress_bar};
use crate::files::Picture;
use crate::transfer::Download;

/// Enough for the hybrid pipeline.
const DEFAULT_FRAMES: u32 = 64;

/// Returns the last frame's image, with why it stopped short if it did.
pub(super) fn run_frames(job: &mut Job) -> Result<(Download, Option<Stop>)> {
    let (frames, is_animation) = (job.arguments.frames.unwrap_or(DEFAULT_FRAMES), job.arguments.fps.is_some());
    let (mut graph, mut output) = job.session.declare();
    job.session.check_controls()?;
    job.session.gpu.prepare(&graph)?;

    let bar = progress_bar(frames, "frames");
    let start = job.stats.start_image();
    let mut done = 1;
    while done < frames && job.clock.stop().is_none() {
        graph.keep(&output.display);
        job.session.gpu.submit(graph)?;
        job.stats.collect(&mut job.session.gpu);
        bar.inc(1);
        (graph, output) = job.session.declare();
        done += 1;
    }
    let download = job.developer.read_back(&mut graph, &output);
    job.session.gpu.submit(graph)?;
    job.session.gpu.wait_idle()?;
    job.stats.finish_image(&mut job.session.gpu, start, done, "frames");

    let stop = job.clock.stop().filter(|_| done < frames || is_animation);
    if is_animation && (stop.is_some() || job.clock.is_checkpoint_due()) {
        // History cannot be saved, so this checkpoint holds only the frame's number.
        job.save(&job.part(0..0, Picture::new(UVec2::ONE, &[Vec4::ZERO])));
    }
    Ok((download, stop))
}
