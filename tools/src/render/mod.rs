//! `lucerna render`: from a scene to one image, or to the frames of an animation.

mod arguments;
mod checkpoint;
mod clock;
mod develop;
mod dropped;
mod fingerprint;
mod first_release;
mod identity;
mod images;
mod job;
pub(crate) mod layers;
mod matte;
pub(crate) mod merge;
mod output_kind;
pub(crate) mod pacing;
mod part;
mod render_files;
mod resume;
mod sampling;
mod sequence;
mod settling;
mod shown;
mod shutter;
mod signals;
mod stats;
mod video;

use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};

pub(crate) use arguments::RenderArguments;
use clock::{Clock, Stop};
use develop::Developer;
use fingerprint::KeptWork;
use identity::Identity;
use job::RenderJob;
use part::Part;
use render_files::RenderFiles;
use resume::PendingLineage;
use sequence::Sequence;
use settling::FirstFrame;
use stats::Stats;
use video::VideoEncoder;

use crate::app::PATH;
use crate::console::tell;
use crate::files::Completion;
use crate::{App, Session};

/// Each thing that can be refused is, before the first sample.
pub(crate) fn run(app: &App, arguments: &RenderArguments) -> Result<()> {
    let start = Instant::now();
    let arguments = &arguments.with_implied_fps();
    arguments.check(app)?;
    if arguments.writes_a_video() {
        VideoEncoder::check_installed()?;
    }
    let mut files = RenderFiles::open(arguments)?;
    let stored = files.source.as_deref().map(Part::read).transpose()?;
    let mut arguments = resume::completed(arguments, stored.as_ref());
    let developer = Developer::new(&arguments)?;

    let mut session = Session::open(app, &arguments.scene, PATH)?;
    if let Some(seconds) = arguments.shutter {
        session.renderer.options.film.shutter = seconds;
    }
    session.check_supported(arguments.scene.allow_unsupported)?;
    let device = session.gpu.device().info();
    if device.is_software && arguments.scene.device.name.is_none() {
        tell(format_args!(
            "note: no usable GPU was found, so this runs slowly, on the software driver {}",
            device.name
        ));
    }
    if arguments.alpha {
        matte::install(&mut session, arguments.kind()?.image_format());
    }
    if let Some(lineage) = stored.as_ref().map(|part| &part.header.lineage).filter(|it| it.is_of_first_release()) {
        arguments.until.get_or_insert(first_release::until(&lineage.identity, &session));
    }
    let arguments = &arguments;
    let sequence = Sequence::new(arguments, &session)?;
    files.add_frames(arguments, sequence.frames.clone())?;
    let stored_frame = stored.as_ref().map(|part| part.header.frame);
    let frames = resume::frames_left(sequence.frames.clone(), stored_frame, |frame| files.images.path(frame).exists());
    if let Some(&first) = frames.first().filter(|_| arguments.fps.is_some()) {
        session.set_time(sequence.time(first));
    }
    let rehearsal = rehearse(arguments, &mut session, &developer);
    let (rehearsed, kept) = rehearsal.map_err(|error| files.checkpoint.with_advice(error))?;
    files.add_inputs(&session)?;
    files.lock(arguments)?;

    let identity = fingerprint::identify(arguments, &session, &kept, sequence.frames.start);
    let resumed = part_to_resume(stored, &identity, &files, arguments, &session)?;
    if let Some(frame) = stored_frame {
        let advice = "so its samples would be lost. Give an --until that includes it";
        ensure!(
            frames.first() == Some(&frame),
            "the checkpoint is at frame {frame}, which this render lacks, {advice}"
        );
    }
    let finished = when_finished(arguments, &session);
    if arguments.resume.is_some() {
        frames.iter().try_for_each(|&frame| files.images.check(frame, &finished))?;
    }

    let lineage = PendingLineage::new(identity, resumed.as_ref(), arguments, &session);
    let (clock, stats) = (Clock::new(start, arguments)?, Stats::new(start));
    let video = arguments.fps.filter(|_| arguments.writes_a_video()).map(VideoEncoder::start).transpose()?;
    let mut job = RenderJob { arguments, session, developer, lineage, files, clock, stats, resumed, rehearsed, video };
    let stop = job.render(&sequence, &frames).map_err(|error| job.files.checkpoint.with_advice(error));
    // The frames so far are kept, whatever ended the render.
    let video = job.write_video(frames.len() as u32);
    let stop = stop?;
    video?;
    conclude(job, stop)
}

/// Compiles all that the render runs. Returns a real-time pipeline's first frame, and what it has learnt of the passes
/// whose work is kept: in a still those are only the ones that take samples.
fn rehearse(
    arguments: &RenderArguments,
    session: &mut Session,
    developer: &Developer,
) -> Result<(Option<FirstFrame>, KeptWork)> {
    if !session.is_progressive() {
        let mut first = settling::first_frame(session)?;
        developer.find_shown(&mut first.graph)?;
        developer.check_output(session, &first.output)?;
        return Ok((Some(first), KeptWork::so_far(session)));
    }
    let graph = session.gpu.graph();
    session.submit_samples(graph, 0)?;
    let of_sampling = KeptWork::so_far(session);
    developer.rehearse(session)?;
    let of_all_passes = KeptWork::so_far(session);
    sampling::warm_up(session)?;
    Ok((None, if arguments.fps.is_some() { of_all_passes } else { of_sampling }))
}

fn part_to_resume(
    stored: Option<Part>,
    identity: &Identity,
    files: &RenderFiles,
    arguments: &RenderArguments,
    session: &Session,
) -> Result<Option<Part>> {
    let check = |part: &Part| resume::check(part, identity, arguments, session);
    if let Some((part, source)) = stored.zip(files.source.as_ref()) {
        check(&part).with_context(|| format!("{} is from another render", source.display()))?;
        return Ok(Some(part));
    }
    if arguments.resume.is_none() {
        return Ok(None);
    }
    // A shard that is requeued after it has finished finds its own part.
    let has_part = arguments.writes_a_part() && arguments.output.is_file();
    let own_part = has_part.then(|| Part::read(&arguments.output).ok()).flatten().filter(|part| check(part).is_ok());
    if own_part.is_none() {
        let path = files.checkpoint.path().display();
        tell(format_args!("There is no {path} yet, so the render starts from the beginning"));
    }
    Ok(own_part)
}

fn when_finished(arguments: &RenderArguments, session: &Session) -> Completion {
    let samples = arguments.share_of(session.renderer.options.film.samples).len() as u32;
    if session.is_progressive() {
        Completion::samples(samples, samples)
    } else {
        Completion::frames(arguments.frames(), arguments.frames())
    }
}

/// Succeeds only if all that was promised is on disk.
fn conclude(mut job: RenderJob, stop: Option<Stop>) -> Result<()> {
    let checkpoint = &mut job.files.checkpoint;
    if stop.is_none() {
        checkpoint.remove();
    }
    if let Some(file) = &job.files.stats {
        file.write(job.stats.to_json(&job.session)).map_err(|error| checkpoint.with_advice(error))?;
    }
    let is_resumable = match job.arguments.fps {
        Some(_) => job.arguments.writes_numbered_files(),
        None => job.session.is_progressive(),
    };
    match stop {
        None => Ok(()),
        Some(Stop::Signal) => Err(checkpoint.with_advice(anyhow!("interrupted"))),
        Some(Stop::TimeLimit) if is_resumable && !checkpoint.is_in_place() => {
            Err(checkpoint
                .with_advice(anyhow!("the time is up, and {} could not be written", checkpoint.path().display())))
        }
        Some(Stop::TimeLimit) => {
            tell(checkpoint.with_advice(anyhow!("The time is up")));
            Ok(())
        }
    }
}
