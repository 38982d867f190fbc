//! The light that has been found for a layer.

use lucerna_framegraph::{Bindings, Image};

use super::layer::SurfaceLayer;

/// A layer's light, which the stages fill in one after another. The scene or a switch may rule out any part.
///
/// A signal is an estimate of light with the albedo divided out, so that no filter can blur a texture.
/// `lib/layer/signal.hlsl` says what its alpha holds.
#[derive(Clone, Debug)]
pub struct LayerLight {
    /// The surfaces that are lit.
    pub layer: SurfaceLayer,
    /// The radiance that they would reflect from point, spot and directional lights if nothing cast a shadow. It has
    /// no noise. Alpha names the light that the pixel's shadow ray goes to.
    pub unshadowed: Option<Image>,
    /// A signal: the share of `unshadowed` that arrives. With none, all of it does.
    pub visibility: Option<Image>,
    /// Whether `visibility` has no noise at all, as with one light, so that it is not denoised.
    pub is_visibility_exact: bool,
    /// A signal: diffuse light straight from emissive surfaces and the environment.
    pub direct: Option<Image>,
    /// A signal: the rest of the diffuse light.
    pub indirect: Option<Image>,
    /// A signal: the highlights of emissive surfaces and the environment, to which gathering adds reflections.
    pub specular: Option<Image>,
    /// How `direct` changes as a surface tilts, with which the denoiser keeps the shading of bumps.
    pub direct_gradient: Option<Image>,
    /// The same for `indirect`.
    pub indirect_gradient: Option<Image>,
    /// Ambient occlusion, from 0 for closed to 1 for open, if it stands in for rays.
    pub openness: Option<Image>,
}

/// Which of a layer's signals an image is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignalKind {
    /// [`LayerLight::visibility`].
    Visibility,
    /// [`LayerLight::direct`].
    Direct,
    /// [`LayerLight::indirect`].
    Indirect,
    /// [`LayerLight::specular`].
    Specular,
}

/// One signal of one layer, as the denoising stage gets it.
#[derive(Clone, Debug)]
pub struct NoisySignal {
    /// The surfaces, whose guides and tracks tell which pixels belong together.
    pub layer: SurfaceLayer,
    /// Which signal it is.
    pub kind: SignalKind,
    /// This frame's samples.
    pub image: Image,
    /// How the signal changes as a surface tilts, for `passes/lighting/lib/gradient.hlsl`.
    pub gradient: Option<Image>,
}

impl SignalKind {
    /// The name of its field, which sets the images and passes of one signal apart from those of the others.
    pub fn name(self) -> &'static str {
        match self {
            Self::Visibility => "visibility",
            Self::Direct => "direct",
            Self::Indirect => "indirect",
            Self::Specular => "specular",
        }
    }
}

impl LayerLight {
    /// A layer that has no light yet.
    pub fn dark(layer: SurfaceLayer) -> Self {
        Self {
            layer,
            unshadowed: None,
            visibility: None,
            is_visibility_exact: false,
            direct: None,
            indirect: None,
            specular: None,
            direct_gradient: None,
            indirect_gradient: None,
            openness: None,
        }
    }

    /// Puts what `denoise` makes of each signal in its place, if the layer [is denoised](SurfaceLayer::is_denoised).
    pub fn denoised(mut self, mut denoise: impl FnMut(NoisySignal) -> Image) -> Self {
        if !self.layer.is_denoised() {
            return self;
        }
        for (kind, signal, gradient) in [
            (SignalKind::Visibility, &mut self.visibility, None),
            (SignalKind::Direct, &mut self.direct, self.direct_gradient.clone()),
            (SignalKind::Indirect, &mut self.indirect, self.indirect_gradient.clone()),
            (SignalKind::Specular, &mut self.specular, None),
        ] {
            if kind == SignalKind::Visibility && self.is_visibility_exact {
                continue;
            }
            *signal =
                signal.take().map(|image| denoise(NoisySignal { layer: self.layer.clone(), kind, image, gradient }));
        }
        self
    }

    /// The layer's bindings, and each part of its light under the name of its field. `HAS_UNSHADOWED`, `HAS_VISIBILITY`,
    /// `HAS_DIRECT`, `HAS_INDIRECT` and `HAS_SPECULAR` are defined for those that it has.
    pub fn bindings(&self) -> Bindings {
        let parts = [
            ("unshadowed", "HAS_UNSHADOWED", &self.unshadowed),
            ("visibility", "HAS_VISIBILITY", &self.visibility),
            ("direct", "HAS_DIRECT", &self.direct),
            ("indirect", "HAS_INDIRECT", &self.indirect),
            ("specular", "HAS_SPECULAR", &self.specular),
        ];
        let mut bindings = self.layer.bindings();
        for (name, flag, image) in parts {
            if let Some(image) = image {
                bindings = bindings.read(name, image).define(flag, true);
            }
        }
        bindings
    }
}
