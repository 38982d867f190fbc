//! Feeds the path tracer until its samples are taken, and saves checkpoints on the way.

use std::ops::Range;

use anyhow::Result;
use lucerna_framegraph::FRAMES_IN_FLIGHT;

use super::clock::Stop;
use super::pacing::Pacer;
use super::part::Part;
use super::{Job, progress_bar};
use crate::Session;

/// The aim for one batch. Desktops reset a GPU that is busy for two seconds, and stutter long before.
const BATCH_MS: f64 = 60.0;

/// Runs frames that take no samples, so that uploads, tree builds, compiles and allocations all precede the first.
pub(super) fn warm_up(session: &mut Session) -> Result<()> {
    for _ in 0..FRAMES_IN_FLIGHT {
        let graph = session.gpu.graph();
        session.submit_samples(graph, 0)?;
    }
    session.gpu.wait_idle()?;
    session.gpu.take_timings();
    Ok(())
}

/// Takes the samples in `share` that `resumed` lacks, and returns the mean of all, with why it stopped short if it did.
pub(super) fn take_samples(job: &mut Job, share: Range<u32>, resumed: Option<Part>) -> Result<(Part, Option<Stop>)> {
    let first = resumed.as_ref().map_or(share.start, |part| part.header.samples.end);
    job.session.renderer.progress.restart(first..share.end);
    let bar = progress_bar(share.len() as u32, "samples").with_position((first - share.start).into());
    let size = job.session.renderer.options.film.size;
    let mut pacer = Pacer::new(&job.session.gpu, size, BATCH_MS);

    let unit = if resumed.is_some() { "more samples" } else { "samples" };
    let start = job.stats.start_image();
    let mut stop = None;
    while !job.session.renderer.progress.is_finished() && stop.is_none() {
        let graph = job.session.gpu.graph();
        let batch = pacer.next_batch(&job.session.gpu);
        pacer.note_submitted(job.session.submit_samples(graph, batch)?, batch);
        job.stats.collect(&mut job.session.gpu);
        bar.set_position((first - share.start + job.session.renderer.progress.done()).into());
        stop = job.clock.stop();
        if job.clock.is_checkpoint_due() && stop.is_none() {
            let part = mean_so_far(job, resumed.as_ref())?;
            bar.suspend(|| job.save(&part));
        }
    }
    job.session.gpu.wait_idle()?;
    job.stats.finish_image(&mut job.session.gpu, start, job.session.renderer.progress.done(), unit);
    drop(bar);

    let part = mean_so_far(job, resumed.as_ref())?;
    // The last image of a job has nothing left to stop.
    let stop = stop.filter(|_| part.header.samples != share || job.arguments.fps.is_some());
    if stop.is_some() {
        job.save(&part);
    }
    Ok((part, stop))
}

fn mean_so_far(job: &mut Job, resumed: Option<&Part>) -> Result<Part> {
    let picture = job.developer.read_mean(&mut job.session)?;
    let progress = &job.session.renderer.progress;
    let first = progress.samples().start;
    let new = job.part(first..first + progress.done(), picture);
    let Some(mut part) = resumed.cloned() else { return Ok(new) };
    part.append(&new)?;
    Ok(part)
}
