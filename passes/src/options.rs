//! What a view is asked for.

use glam::UVec2;
use lucerna_content::Film;
use lucerna_engine::tracing::Tracer;
use lucerna_engine::view::cropped;
use lucerna_framegraph::{Device, Error, Result};

use crate::display::{Exposure, Tonemap};
use crate::lighting::Quality;

/// The choices that apply to whole pipelines. Those of single passes are [`Controls`](crate::Controls).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The image's size, crop, filter and scale, and the path tracer's depth.
    pub film: Film,
    /// The size of [`Output::display`](crate::Output::display), if that is not the size that is rendered.
    pub display_size: Option<UVec2>,
    /// The share of the film's width and height that the hybrid pipeline shades, if that is less than all. Its
    /// anti-aliasing brings the image to the film's size.
    pub render_scale: Option<f32>,
    /// Picks the random numbers.
    pub seed: u32,
    /// How rays are traced.
    pub tracer: Tracer,
    /// How many rays the hybrid pipeline spends.
    pub quality: Quality,
    /// How bright the shown image is.
    pub exposure: Exposure,
    /// How radiance is fitted to a display.
    pub tonemap: Tonemap,
}

impl Options {
    /// Fails if the device cannot hold an image of the film's size, or of the display's.
    pub fn check_size(&self, device: &Device) -> Result<()> {
        let size = self.display_size.unwrap_or_default().max(cropped(&self.film).1);
        let most = device.info().limits.image_size;
        if size.max_element() <= most {
            return Ok(());
        }
        let problem = format!("{}x{} is too large: this device's images end at {most}x{most}", size.x, size.y);
        Err(Error::Resource { resource: "image".into(), problem })
    }
}
