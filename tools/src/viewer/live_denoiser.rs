//! Denoises the path tracer's image on another thread, again and again as its samples grow.

use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::Result;
use glam::Vec4;
use lucerna_framegraph::{Format, Gpu, Image, ImageDesc};
use lucerna_passes::Frame;
use lucerna_passes::path::Subject;

use crate::denoise::Denoiser;
use crate::files::Picture;
use crate::render::layers::{LayerReadback, OutputLayer};
use crate::transfer::Download;

/// The image is denoised again when it has this many times the samples.
const GROWTH: u32 = 2;

pub(super) struct LiveDenoiser {
    requests: Sender<Picture>,
    results: Receiver<Result<Vec<Vec4>>>,
    /// The subject of the last frame.
    subject: Option<Subject>,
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

    /// The denoised image, unless something has changed since.
    pub fn image(&mut self, frame: &mut Frame) -> Option<Image> {
        let subject = Subject::of(frame);
        if !self.subject.replace(subject.clone()).is_some_and(|last| last.is(&subject)) {
            (self.image, self.sent_samples) = (None, 0);
        }
        let (pixels, is_uploaded) = self.image.as_mut()?;
        let mut image = frame.graph.persistent_image("denoised", ImageDesc::new(Format::Rgba32Float, frame.size()));
        if !std::mem::replace(is_uploaded, true) || image.is_fresh() {
            frame.graph.write_image(&mut image, pixels);
        }
        Some(image)
    }

    /// Reads `mean` back, if it is worth denoising. `samples` is how many the frames before this one took of it.
    pub fn offer(&mut self, frame: &mut Frame, mean: &Image, samples: u32, is_final: bool) {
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
