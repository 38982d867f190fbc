//! Lights that shine with an image, as one registered type.

use std::borrow::Cow;
use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use lucerna_content::{Light, LightImage, SphereLayout, Throw};
use lucerna_framegraph::{BindlessTexture, Graph, SamplerDesc, SamplerFilter, SamplerWrap, gpu_constants, gpu_struct};
use rustc_hash::FxHashMap;

use super::light_type::LightType;
use crate::layout::texture_format;

gpu_constants! { ImageThrows {
    const THROW_SLIDE: u32 = 0;
    const THROW_LAT_LONG: u32 = 1;
    const THROW_EQUAL_AREA: u32 = 2;
} }

gpu_struct! {
    struct ImageLight {
        /// Where a slide's top right corner falls on the plane z = -1.
        corner: Vec2,
        /// A `THROW_` value.
        throw_kind: u32,
        texture_index: u32,
        sampler_index: u32,
        power: f32,
        _pad: [u32; 2],
    }
}

impl LightType for ImageLight {
    const FILE: &'static str = "lib/light/image.hlsl";

    fn power(&self) -> f32 {
        self.power
    }

    fn spread(&self) -> f32 {
        // A little more, so that the cone's soft rim stays clear of the corners.
        const MARGIN: f32 = 0.01;
        if self.throw_kind == THROW_SLIDE { self.corner.length().atan() + MARGIN } else { PI }
    }
}

/// An image on the GPU, and its light for each way in which it has been thrown.
struct UploadedImage {
    texture: BindlessTexture,
    throws: Vec<(LightImage, ImageLight)>,
    is_used: bool,
}

/// The images of the scene's lights, by the address of their `Arc`.
#[derive(Default)]
pub(super) struct LightImages(FxHashMap<usize, UploadedImage>);

impl LightImages {
    /// A custom light in place of one with an image, and any other as it is.
    pub fn resolve<'a>(&mut self, graph: &mut Graph, light: &'a Light) -> Cow<'a, Light> {
        let Light::Image { intensity, shape } = light else { return Cow::Borrowed(light) };
        let uploaded = self.0.entry(Arc::as_ptr(&shape.image).addr()).or_insert_with(|| {
            let image = shape.image.uncompressed();
            let texture =
                graph.add_texture(&image.name, texture_format(&image), image.size, &[image.pixels.as_bytes()]);
            UploadedImage { texture, throws: Vec::new(), is_used: false }
        });
        uploaded.is_used = true;
        let is_same = |known: &LightImage| (known.throw, known.nearest) == (shape.throw, shape.nearest);
        let known = uploaded.throws.iter().find(|(known, _)| is_same(known)).map(|&(_, packed)| packed);
        let packed = known.unwrap_or_else(|| {
            let packed = pack(shape, uploaded.texture.index());
            uploaded.throws.push((shape.clone(), packed));
            packed
        });
        let mut custom = packed.into_light();
        if let Light::Custom { scale, .. } = &mut custom {
            *scale = *intensity;
        }
        Cow::Owned(custom)
    }

    /// Frees the images that no light has been resolved with since the last call.
    pub fn sweep(&mut self) {
        self.0.retain(|_, uploaded| std::mem::take(&mut uploaded.is_used));
    }
}

fn pack(shape: &LightImage, texture_index: u32) -> ImageLight {
    let (throw_kind, corner, wrap_u) = match shape.throw {
        Throw::Slide(corner) => (THROW_SLIDE, corner, SamplerWrap::Clamp),
        Throw::Around(SphereLayout::LatLong) => (THROW_LAT_LONG, Vec2::ZERO, SamplerWrap::Repeat),
        Throw::Around(SphereLayout::EqualArea) => (THROW_EQUAL_AREA, Vec2::ZERO, SamplerWrap::Clamp),
    };
    let filter = if shape.nearest { SamplerFilter::Nearest } else { SamplerFilter::Linear };
    let sampler_index = SamplerDesc { filter, wrap_u, wrap_v: SamplerWrap::Clamp }.index();
    let power = shape.integral().max(Vec3::ZERO).element_sum() / 3.0;
    ImageLight { corner, throw_kind, texture_index, sampler_index, power, _pad: [0; 2] }
}
