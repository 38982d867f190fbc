//! The stages of the hybrid pipeline, any of which can be replaced or wrapped.

mod stage;

use std::rc::Rc;

use glam::Vec2;
use lucerna_framegraph::Image;

pub use self::stage::HybridStage;
use crate::geometry::{self, GBuffer, Visibility};
use crate::lighting::{self, Aliased, Composition, LayerLight, Lighting, Lit, NoisySignal, SurfaceLayer};

/// The stages that [`hybrid_with`](crate::hybrid_with) runs, in their order. The default is the stock ones.
///
/// Those that take one layer run once for each, in that layer's [scope](SurfaceLayer::scope).
#[derive(Clone)]
pub struct HybridStages {
    /// Where each pixel is sampled. Stock: [`lighting::jitter`].
    pub jitter: HybridStage<(), Option<Vec2>>,
    /// Which opaque surface each pixel shows. Stock: [`geometry::visibility()`].
    pub visibility: HybridStage<(), Visibility>,
    /// The material of that surface. Stock: [`geometry::fill_gbuffer`].
    pub gbuffer: HybridStage<Visibility, GBuffer>,
    /// The layers of blended and transmissive surfaces, nearest first. Stock: [`lighting::transparent_layers`].
    pub transparency: HybridStage<Rc<Lighting>, Vec<SurfaceLayer>>,
    /// The light that reaches a layer straight from the lights. Stock: [`lighting::direct_light()`].
    pub direct_light: HybridStage<SurfaceLayer, LayerLight>,
    /// The shadows of point, spot and directional lights on a layer. Stock: [`lighting::shadows()`].
    pub shadows: HybridStage<LayerLight, LayerLight>,
    /// Bounced light and reflections, for the opaque layer and then the transparent ones, nearest first. It keeps that
    /// list's order and length. Stock: [`lighting::gather()`].
    pub gathering: HybridStage<Vec<LayerLight>, Vec<LayerLight>>,
    /// The light of fog, clouds and fire, as a layer over all others. Stock: [`lighting::media()`].
    pub media: HybridStage<Rc<Lighting>, Option<LayerLight>>,
    /// One signal of one layer, with less noise. Stock: [`lighting::denoise()`].
    pub denoising: HybridStage<NoisySignal, Image>,
    /// A layer's radiance, over that of the layers behind it. Stock: [`lighting::compose()`].
    pub composition: HybridStage<Composition, Lit>,
    /// The finished radiance. Stock: [`lighting::taa()`].
    pub anti_aliasing: HybridStage<Aliased, Image>,
}

impl Default for HybridStages {
    fn default() -> Self {
        Self {
            jitter: HybridStage::new("jitter", |frame, ()| lighting::jitter(frame)),
            visibility: HybridStage::new("visibility", |frame, ()| geometry::visibility(frame)),
            gbuffer: HybridStage::new("gbuffer", geometry::fill_gbuffer),
            transparency: HybridStage::new("transparency", lighting::transparent_layers),
            direct_light: HybridStage::new("direct light", lighting::direct_light),
            shadows: HybridStage::new("shadows", lighting::shadows),
            gathering: HybridStage::new("gathering", lighting::gather),
            media: HybridStage::new("media", lighting::media),
            denoising: HybridStage::new("denoising", lighting::denoise),
            composition: HybridStage::new("composition", lighting::compose),
            anti_aliasing: HybridStage::new("anti-aliasing", lighting::taa),
        }
    }
}
