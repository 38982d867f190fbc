//! A texture whose pixels come from the frame graph.

use std::sync::Arc;

use glam::UVec2;
use half::f16;
use lucerna_content::{Bitmap, Channel, ImageTexture, Mapping, Pixels, Texture, TextureNode, Wrap};

/// What a live texture shows until it is filled. Lights are also sampled as if it were this bright.
const MID_GREY: f32 = 0.18;

/// A texture that any image of the frame graph can fill. It keeps its contents until the next fill. Clones share them.
#[derive(Clone, Debug)]
pub struct LiveTexture(pub(super) Arc<Bitmap>);

impl LiveTexture {
    /// A grey texture of half floats, at least one pixel wide and high. Captures and messages show the name.
    pub fn new(name: &str, size: UVec2) -> Self {
        let size = size.max(UVec2::ONE);
        let grey = [MID_GREY, MID_GREY, MID_GREY, 1.0].map(f16::from_f32);
        let pixels = Pixels::Half(vec![grey; size.x as usize * size.y as usize]);
        Self(Arc::new(Bitmap { name: name.into(), size, pixels }))
    }

    /// Its width and height.
    pub fn size(&self) -> UVec2 {
        self.0.size
    }

    /// Its colours, for a material or an `Emission`. The UV (0, 0) is the image's top left corner.
    pub fn texture(&self) -> Texture {
        TextureNode::Image(self.lookup()).into()
    }

    /// The same as a look-up, to give it another channel, mapping or wrap mode.
    pub fn lookup(&self) -> ImageTexture {
        let (image, mapping) = (self.0.clone(), Mapping::default());
        ImageTexture { image, channel: Channel::Rgb, mapping, wrap: [Wrap::Clamp; 2], nearest: false }
    }
}
