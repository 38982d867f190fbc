//! Denoises a progressive pipeline's image on another thread, again and again as its samples grow.

use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::Result;
use glam::{UVec2, Vec4};
use lucerna_framegraph::{Format, Gpu, Image, ImageDesc};
use lucerna_passes::progressive::Accumulated;
use lucerna_passes::{Frame, SampleProgress};

use crate::denoise::Denoiser;
use crate::files::Picture;
use crate::render::layers::{LayerReadback, OutputLayer};
use crate::transfer::Download;

/// The image is denoised again when it has this many times the samples.
const GROWTH: u32 = 2;

pub(super) struct LiveDenoiser {
    requests: Sender<Picture>,
    results: Receiver<Result<Vec<Vec4>>>,
    /// The pipeline and the image size of the last frame.
    subject: Option<(String, UVec2)>,
    /// How many samples of that subject were last sent to be denoised.
    sent_samples: u32,
    /// What has been read back in the last frame.
    reading: Option<(Download, LayerReadback)>,
    is_working: bool,
    /// The denoised image of that subject, and whether the GPU has it.
    image: Option<(Vec<Vec4>, bool)>,
}

impl LiveDenoiser {
    pub fn new() -> Result<Self> {
        let denoiser = Denoiser::new()?;
        let ((requests, inbox), (outbox, results)) = (mpsc::channel(), mpsc::channel());
        std::thread::spawn(move || inbox.iter().try_for_each(|picture| outbox.send(denoiser.denoise(&picture))));
        Ok(Self { requests, results, subject: None, sent_samples: 0, reading: None, is_working: false, image: None })
    }

    /// Sends the samples to be denoised if that is due. Returns the denoised image, unless something has changed since.
    pub fn update(
        &mut self,
        frame: &mut Frame,
        pipeline: &str,
        samples: &Accumulated,
        progress: &SampleProgress,
    ) -> Option<Image> {
        let subject = Some((pipeline.to_owned(), frame.size()));
        if samples.earlier_samples == 0 || self.subject != subject {
            (self.subject, self.image, self.sent_samples) = (subject, None, 0);
        }
        let is_final = progress.is_finished() && progress.done() == samples.earlier_samples;
        self.offer(frame, &samples.radiance, samples.earlier_samples, is_final);
        self.image(frame)
    }

    fn image(&mut self, frame: &mut Frame) -> Option<Image> {
        let (pixels, is_uploaded) = self.image.as_mut()?;
        let mut image = frame.graph.persistent_image("denoised", ImageDesc::new(Format::Rgba32Float, frame.size()));
        if !std::mem::replace(is_uploaded, true) || image.is_fresh() {
            frame.graph.write_image(&mut image, pixels);
        }
        Some(image)
    }

    /// Reads `mean` back, if it is worth denoising. `samples` is how many the frames before this one took of it.
    fn offer(&mut self, frame: &mut Frame, mean: &Image, samples: u32, is_final: bool) {
        let has_grown =
            samples >= self.sent_samples.saturating_mul(GROWTH) || (is_final && samples != self.sent_samples);
        if !self.is_working && has_grown && samples > 0 {
            self.reading = Some((Download::new(frame.graph, mean), LayerReadback::new(frame, &OutputLayer::GUIDES)));
            (self.sent_samples, self.is_working) = (samples, true);
        }
    }

    /// Call this after each frame is submitted.
    pub fn exchange(&mut self, gpu: &mut Gpu) -> Result<()> {
        if let Some((mean, guides)) = self.reading.take() {
            let mut picture = mean.wait(gpu)?;
            guides.add_to(&mut picture, gpu)?;
            self.requests.send(picture)?;
        }
        if let Ok(result) = self.results.try_recv() {
            // A change of subject since the request has reset the count.
            self.image = Some((result?, false)).filter(|_| self.sent_samples > 0);
            self.is_working = false;
        }
        Ok(())
    }
}
