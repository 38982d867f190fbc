//! Alpha for a progressive pipeline. The background's part in each sample is summed beside the samples, and taken from
//! their mean. Both are means, so checkpoints and shards hold alpha as they hold colour.

use std::rc::Rc;

use glam::{Vec3, Vec4};
use lucerna_content::Integrator;
use lucerna_framegraph::{Format, Graph, Image, ImageDesc};
use lucerna_passes::path::pixel_filter;
use lucerna_passes::{Frame, Progressive, SampleBatch};

use crate::files::Picture;

const BACKGROUND_IMAGE: &str = "mean background";

/// Alpha that is nearer than this to 0 or to 1 differs from that only by rounding.
const ROUNDING: f32 = 1e-5;

/// A pipeline that also keeps the mean of the background that its samples show. It does not pass `batch_step` on, so the
/// path tracer takes one camera ray for each sample.
pub(super) struct WithBackground(pub Rc<dyn Progressive>);

impl Progressive for WithBackground {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn sample(&self, frame: &mut Frame, batch: &SampleBatch) {
        self.0.sample(frame, batch);
        let size = frame.size();
        let mut background = frame.graph.persistent_image(BACKGROUND_IMAGE, ImageDesc::new(Format::Rgba32Float, size));
        let shows_environment = !matches!(frame.options.film.integrator, Integrator::AmbientOcclusion { .. });
        let mut bindings = pixel_filter(frame).bind(&batch.bindings()).define("SHOWS_ENVIRONMENT", shows_environment);
        if frame.view.medium.sigma_t != Vec3::ZERO {
            bindings = bindings.define("HAS_MEDIA", true);
        }
        (frame.trace("passes/matte/samples.hlsl").name("background"))
            .bind(&bindings)
            .read_write("background", &mut background)
            .dispatch(size);
    }

    fn largest_batch(&self) -> u32 {
        self.0.largest_batch()
    }

    fn unbiased_controls(&self) -> &[&str] {
        self.0.unbiased_controls()
    }

    fn resolve(&self, frame: &mut Frame, radiance: Image) -> Image {
        self.0.resolve(frame, radiance)
    }
}

/// That mean, if the frame's pipeline keeps one. Its alpha is the share of the pixel that shows the background.
pub(in crate::render) fn find_background(graph: &Graph) -> Option<Image> {
    graph.find_image(BACKGROUND_IMAGE)
}

/// The premultiplied picture for the mean of some samples, which has the film's `scale`, and their background.
pub(in crate::render) fn remove_background(mean: &Picture, background: &[Vec4], scale: f32) -> Picture {
    let mut pixels = mean.color();
    for (pixel, behind) in pixels.iter_mut().zip(background) {
        *pixel = match behind.w {
            open if (open - 1.0).abs() < ROUNDING => Vec4::ZERO,
            open if open.abs() < ROUNDING => *pixel,
            open => (pixel.truncate() - scale * behind.truncate()).extend(1.0 - open),
        };
    }
    let mut picture = Picture::new(mean.size, &pixels);
    picture.set_alpha(pixels.iter().map(|pixel| pixel.w).collect());
    picture
}

/// Takes out what the denoiser has spread into the pixels that `picture` leaves open.
pub(in crate::render) fn clear_uncovered(denoised: &mut [Vec4], picture: &Picture) {
    for (pixel, &alpha) in denoised.iter_mut().zip(picture.alpha().unwrap_or_default()) {
        if alpha == 0.0 {
            *pixel = Vec4::W;
        }
    }
}
