//! Pipelines whose image is the mean of samples, and gets better for as long as nothing changes.
//!
//! An integrator implements [`Progressive`]. [`converge`] runs it as a pipeline, and is [`accumulate`] followed by
//! [`present`]. A program can put another image between those two: one that is denoised, or merged with stored samples.

mod progress;
mod subject;
mod sums;

use lucerna_framegraph::Image;

pub use progress::SampleProgress;
use subject::Subject;
use sums::Sums;
pub use sums::{Accumulated, DroppedSamples, SampleBatch};

use crate::first_hit::first_hit;
use crate::{Frame, Output, display};

/// A way of taking samples of each pixel's radiance.
///
/// A sample must depend only on its number, its pixel, the scene, the view, the options and the controls. Then any runs
/// of samples, from any frames or machines, add up to the image of one unbroken render.
pub trait Progressive {
    /// What `--mode`, checkpoints and messages call it.
    fn name(&self) -> &str;

    /// Declares the passes that add the batch's samples to each pixel, through `lib/accumulate.hlsl`. It must declare
    /// them for an empty batch too: that is how its shaders are compiled and its settings found before a render starts.
    fn sample(&self, frame: &mut Frame, batch: &SampleBatch);

    /// The most samples of a pixel that one batch may hold. The default suits a shader that takes them in a loop.
    fn largest_batch(&self) -> u32 {
        16
    }

    /// The switches and settings that change only the noise, and not what the image converges to. A name also stands
    /// for those that start with it and a dot. Changing any other starts the image again, and makes it another render.
    fn unbiased_controls(&self) -> &[&str] {
        &[]
    }

    /// From the mean of the samples to the radiance that extensions and the display get. The default leaves it as it is,
    /// and offers the images `depth`, `normal` and `albedo`.
    fn resolve(&self, frame: &mut Frame, radiance: Image) -> Image {
        first_hit(frame);
        radiance
    }
}

/// Takes the view's next samples, and shows the mean of all so far.
pub fn converge(frame: &mut Frame, pipeline: &dyn Progressive) -> Output {
    let radiance = accumulate(frame, pipeline).radiance;
    if frame.view_state::<SampleProgress>().done() == 0 {
        frame.graph.mark_as_rehearsal();
    }
    present(frame, pipeline, radiance)
}

/// Takes the samples that the view's [`SampleProgress`] asks for. It starts again if anything has changed that decides
/// the image.
pub fn accumulate(frame: &mut Frame, pipeline: &dyn Progressive) -> Accumulated {
    let (sums, mut subject) = (Sums::of(frame), Subject::of(frame, pipeline.name()));
    let last = frame.view_state::<Option<Subject>>().take();
    let blurs_motion = frame.view_state::<SampleProgress>().blurs_motion;
    let last = last.map(|last| if blurs_motion { last.posed_as(&subject) } else { last });
    let goes_on = !sums.are_fresh() && last.is_some_and(|last| subject.continues(&last, frame));
    let progress = frame.view_state::<SampleProgress>();
    if !goes_on {
        progress.restart(progress.samples());
    }
    let (samples, all_samples) = (progress.advance(pipeline.largest_batch().max(1)), progress.samples());
    let batch = sums.open(frame, samples, all_samples);

    let outer = frame.controls.start_watching();
    frame.in_stage("sampling", |frame| pipeline.sample(frame, &batch));
    subject.choices = frame.controls.stop_watching(outer);
    subject.choices.retain(|choice| !is_among(choice.own_name(), pipeline.unbiased_controls()));
    *frame.view_state() = Some(subject);
    frame.in_stage("resolving", |frame| batch.resolve(frame))
}

/// Resolves and shows [`Accumulated::radiance`], or an image that stands in for it.
pub fn present(frame: &mut Frame, pipeline: &dyn Progressive, radiance: Image) -> Output {
    let radiance = frame.in_stage("resolving", |frame| pipeline.resolve(frame, radiance));
    display::finish_scaled(frame, radiance)
}

/// Whether a switch or setting is in a list, by its own name or by that of its pass.
pub fn is_among(control: &str, list: &[&str]) -> bool {
    let pass = control.split_once('.').map_or(control, |(pass, _)| pass);
    list.contains(&control) || list.contains(&pass)
}
