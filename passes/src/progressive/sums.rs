//! Each pixel's sum of samples, and their mean.

use std::ops::Range;

use glam::{UVec2, Vec4, uvec2};
use lucerna_framegraph::{Bindings, Buffer, Format, Image, ImageDesc, gpu_struct};

use crate::{Frame, display};

gpu_struct! {
    /// The samples of each pixel that a pass takes.
    struct SampleRun {
        /// The number of the first.
        first: u32,
        count: u32,
        /// How many samples the pixels' sums already hold.
        before: u32,
        _pad: u32,
    }

    /// Counts the samples that were NaN or infinite. Each counts as black.
    pub struct DroppedSamples {
        /// The count's low 32 bits.
        low: u32,
        /// Its high 32 bits.
        high: u32,
        /// The complement of the index of the first pixel with one, so that zero stands for none.
        not_first_pixel: u32,
        _pad: u32,
    }
}

impl DroppedSamples {
    /// How many there were, in all pixels.
    pub fn count(&self) -> u64 {
        u64::from(self.high) << u32::BITS | u64::from(self.low)
    }

    /// The first pixel that had one, in an image of this width.
    pub fn first_pixel(&self, width: u32) -> Option<UVec2> {
        let index = !self.not_first_pixel;
        (self.count() > 0).then(|| uvec2(index % width, index / width))
    }
}

/// The samples that one frame takes of each pixel, and the sums that they go to.
pub struct SampleBatch {
    samples: Range<u32>,
    all_samples: Range<u32>,
    step: u32,
    sums: Sums,
}

impl SampleBatch {
    /// The numbers of this frame's samples. There are none in a frame that only compiles or shows the result.
    pub fn samples(&self) -> Range<u32> {
        self.samples.clone()
    }

    /// The numbers of all that are being averaged, in earlier and later frames too. In a render without end they run
    /// to `u32::MAX`.
    pub fn all_samples(&self) -> Range<u32> {
        self.all_samples.clone()
    }

    /// What the pipeline's [`batch_step`](super::Progressive::batch_step) has asked for. It is 1 inside a pipeline that
    /// wraps another and does not pass that on.
    pub fn step(&self) -> u32 {
        self.step
    }

    /// What `lib/accumulate.hlsl` needs, for a pass that takes all of this frame's samples.
    pub fn bindings(&self) -> Bindings {
        self.bindings_for(self.samples())
    }

    /// The same for one that takes only these. For each pixel, the passes must take the samples in order.
    pub fn bindings_for(&self, samples: Range<u32>) -> Bindings {
        let before = samples.start.saturating_sub(self.all_samples.start);
        Bindings::new()
            .uniform("batch", SampleRun { first: samples.start, count: samples.len() as u32, before, _pad: 0 })
            .read_write("pixel_totals", &self.sums.total)
            .read_write("pixel_compensations", &self.sums.compensation)
            .read_write("dropped_samples", &self.sums.dropped)
    }

    /// Call this once the samples are declared.
    pub(super) fn resolve(self, frame: &mut Frame) -> Accumulated {
        let mut mean = frame.image("path_mean", Format::Rgba32Float);
        (frame.graph.compute("passes/mean.hlsl").bind(&self.bindings()))
            .write("mean", &mut mean)
            .dispatch(mean.extent());
        let radiance = display::film_scale(frame, mean.clone());
        let earlier_samples = self.samples.start - self.all_samples.start;
        Accumulated { radiance, mean, earlier_samples, sums: self.sums }
    }
}

/// What a view keeps on the GPU.
pub(super) struct Sums {
    total: Image,
    /// What rounding has dropped from `total`.
    compensation: Image,
    dropped: Buffer,
}

impl Sums {
    pub fn of(frame: &mut Frame) -> Self {
        let desc = ImageDesc::new(Format::Rgba32Float, frame.size());
        Self {
            total: frame.graph.persistent_image("path_sum", desc),
            compensation: frame.graph.persistent_image("path_compensation", desc),
            dropped: frame.graph.persistent_buffer::<DroppedSamples>("path_dropped", 1),
        }
    }

    /// Whether they have been made anew, and so hold nothing.
    pub fn are_fresh(&self) -> bool {
        self.total.is_fresh()
    }

    pub fn open(mut self, frame: &mut Frame, samples: Range<u32>, all_samples: Range<u32>, step: u32) -> SampleBatch {
        if samples.start == all_samples.start {
            frame.graph.clear(&mut self.dropped);
        }
        SampleBatch { samples, all_samples, step, sums: self }
    }
}

/// The samples so far, this frame's included.
pub struct Accumulated {
    /// Their mean.
    pub mean: Image,
    /// That times the film's scale, as a checkpoint holds it.
    pub radiance: Image,
    /// How many of them earlier frames took. It is 0 when the image has started again.
    pub earlier_samples: u32,
    sums: Sums,
}

impl Accumulated {
    /// One [`DroppedSamples`], to read back.
    pub fn dropped(&self) -> &Buffer {
        &self.sums.dropped
    }

    /// Makes the images hold what they would after `count` samples with this [`radiance`](Self::radiance), for later
    /// passes that read them by name. Restart the view's progress before it takes more samples.
    pub fn overwrite(&mut self, frame: &mut Frame, radiance: &[Vec4], count: u32) {
        let scale = frame.options.film.scale;
        let unscale = if scale == 0.0 { 0.0 } else { scale.recip() };
        let mut fill = |name: &str, target: &mut Image, factor: f32, alpha: f32| {
            let pixels = Vec::from_iter(radiance.iter().map(|pixel| (pixel.truncate() * factor).extend(alpha)));
            let mut stored = frame.image(name, Format::Rgba32Float);
            frame.graph.write_image(&mut stored, &pixels);
            frame.graph.copy(&stored, target);
        };
        fill("stored sum", &mut self.sums.total, unscale * count as f32, 0.0);
        fill("stored compensation", &mut self.sums.compensation, 0.0, 0.0);
        fill("stored mean", &mut self.mean, unscale, 1.0);
        if scale == 1.0 {
            self.radiance = self.mean.clone();
        } else {
            fill("stored radiance", &mut self.radiance, 1.0, 1.0);
        }
    }
}
