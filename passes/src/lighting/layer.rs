//! One surface to light for each pixel.

use std::cell::OnceCell;
use std::rc::Rc;

use lucerna_engine::view::View;
use lucerna_framegraph::{Bindings, ComputePass, Format, Image, ImageDesc};

use super::shared::Lighting;
use crate::Frame;

/// The scope of the layer of [`media`](super::media()).
pub(super) const MEDIA_SCOPE: &str = "media";

/// One surface to light for each pixel. `load_point` in `lib/layer.hlsl` decodes it.
#[derive(Clone, Debug)]
pub struct SurfaceLayer {
    /// What it shares with the frame's other layers.
    pub lighting: Rc<Lighting>,
    /// The view whose pixels it has. A transparent layer's is a [window](super::LayerWindow) onto the frame's.
    pub view: View,
    /// Each surface's offset from the camera, its normal and its roughness. `unpack_guide` decodes them.
    pub guides: Image,
    /// The same in the last frame.
    pub previous_guides: Image,
    /// The material, the shading normal and the direction to the viewer, packed.
    pub appearances: Image,
    /// The motion in pixels to the last frame, the length of the camera's path, and the point's rounding error, packed.
    pub tracks: Image,
    /// The factor on each surface's radiance in the image, and its relative index of refraction, packed.
    pub weights: Image,
    /// The radiance that needs no lighting: what surfaces emit, and the environment where there is no surface, packed.
    pub emissions: Image,
    /// The geometric normal, and how far the smooth surface stands above it. pbrt's materials leave it unwritten.
    pub footings: Image,
    /// The media on both sides of each surface, written if the scene has any.
    pub interiors: Image,
    /// The direction and strength of anisotropy, written if the scene has any.
    pub anisotropies: Image,
    /// The clearcoat's normal, packed. It is written if any coat in the scene has another normal than its base.
    pub coat_normals: Image,
    /// The hit that each surface came from, written with [`Effects::exact_materials`](super::Effects::exact_materials).
    pub hits: Image,
    /// Marks the pixels of the opaque layer that are seen through dispersive glass, if the scene has any.
    pub dispersed: Option<Image>,
    /// What the stock denoiser makes of `guides`, once it has been asked for any of the layer's signals.
    pub filter_guides: Rc<OnceCell<Bindings>>,
    /// `None` for the opaque layer.
    pub transparency: Option<Transparency>,
}

/// What only a transparent layer has.
#[derive(Clone, Debug)]
pub struct Transparency {
    /// How many transparent layers lie in front of it.
    pub rank: usize,
    /// Whether it holds the light of [`media`](super::media()), and no surfaces.
    pub is_media: bool,
    /// The share of the light from behind that gets through, and over 0 where the way on is bent, from `pack_magnitudes`.
    pub passed: Image,
    /// With refraction, the origin and the packed direction of the ray that goes on.
    pub onward: Option<Image>,
}

impl SurfaceLayer {
    /// An opaque layer that is still to be written. A scope can hold only one.
    pub fn new(frame: &mut Frame, lighting: &Rc<Lighting>) -> Self {
        let (previous_guides, guides) =
            frame.graph.history_image("guides", ImageDesc::new(Format::Rgba32Uint, frame.view.size));
        Self {
            view: frame.view,
            guides,
            previous_guides,
            appearances: frame.image("appearances", Format::Rgba32Uint),
            tracks: frame.image("tracks", Format::Rgba16Float),
            weights: frame.image("weights", Format::Rg32Uint),
            emissions: frame.image("emissions", Format::Rg32Uint),
            footings: frame.image("footings", Format::R32Uint),
            interiors: frame.image("interiors", Format::Rgba32Uint),
            anisotropies: frame.image("anisotropies", Format::R32Uint),
            coat_normals: frame.image("coat_normals", Format::R32Uint),
            hits: frame.image("hits", Format::Rgba32Uint),
            dispersed: None,
            filter_guides: Rc::default(),
            lighting: lighting.clone(),
            transparency: None,
        }
    }

    /// Gives `pass` what `store_point` needs.
    pub fn written_by<'p>(&mut self, pass: ComputePass<'p>) -> ComputePass<'p> {
        pass.define("REFLECTIONS", self.lighting.effects.reflections)
            .write("guides", &mut self.guides)
            .write("appearances", &mut self.appearances)
            .write("tracks", &mut self.tracks)
            .write("weights", &mut self.weights)
            .write("emissions", &mut self.emissions)
            .write("footings", &mut self.footings)
            .write("interiors", &mut self.interiors)
            .write("anisotropies", &mut self.anisotropies)
            .write("coat_normals", &mut self.coat_normals)
            .write("hits", &mut self.hits)
            .bind(&self.lighting.media)
    }

    /// What a pass needs to read the layer.
    pub fn bindings(&self) -> Bindings {
        let passed =
            self.transparency.as_ref().map_or_else(Bindings::new, |own| Bindings::new().read("passed", &own.passed));
        passed
            .define("IS_MEDIA", self.transparency.as_ref().is_some_and(|own| own.is_media))
            .read("guides", &self.guides)
            .read("previous_guides", &self.previous_guides)
            .read("appearances", &self.appearances)
            .read("tracks", &self.tracks)
            .read("weights", &self.weights)
            .read("emissions", &self.emissions)
            .read("footings", &self.footings)
            .read("interiors", &self.interiors)
            .read("anisotropies", &self.anisotropies)
            .read("coat_normals", &self.coat_normals)
            .read("hits", &self.hits)
            .bind(&self.lighting.media)
    }

    /// Whether its signals go through the denoising stage. Those of layers behind the first transparent one do not,
    /// since their history would cost more memory than they are worth.
    pub fn is_denoised(&self) -> bool {
        self.lighting.effects.denoise && self.transparency.as_ref().is_none_or(|own| own.rank == 0)
    }

    /// Names passes and resources apart from those of other layers, and gives them the layer's view.
    pub fn scope<R>(&self, frame: &mut Frame, declare: impl FnOnce(&mut Frame) -> R) -> R {
        match &self.transparency {
            Some(own) if own.is_media => frame.scope(MEDIA_SCOPE, declare),
            Some(own) => frame.scope(&forward_scope(own.rank), |frame| {
                frame.view = self.view;
                declare(frame)
            }),
            None => declare(frame),
        }
    }
}

/// The scope of the transparent layer that has `rank` others in front of it.
pub(super) fn forward_scope(rank: usize) -> String {
    format!("forward_{rank}")
}
