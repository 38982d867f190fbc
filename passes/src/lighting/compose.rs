//! From a layer's signals to radiance.

use lucerna_framegraph::{Format, Image};

use super::signals::LayerLight;
use crate::Frame;

/// The layers that have been drawn so far.
#[derive(Clone, Debug)]
pub struct Lit {
    /// Their linear radiance.
    pub radiance: Image,
    /// The [`tracks`](super::SurfaceLayer::tracks) of what each pixel mostly shows.
    pub tracks: Image,
}

/// What the composition stage gets.
#[derive(Clone, Debug)]
pub struct Composition {
    /// A layer with all its light, denoised.
    pub light: LayerLight,
    /// What a transparent layer is drawn over. `None` for the opaque layer, which comes first.
    pub behind: Option<Lit>,
}

/// The composition stage: multiplies a layer's signals by its albedos, and draws their sum over what is behind.
pub fn compose(frame: &mut Frame, composition: Composition) -> Lit {
    let Composition { light, behind } = composition;
    let (is_over, size) = (behind.is_some(), frame.size());
    let mut lit = behind.unwrap_or_else(|| Lit {
        radiance: frame.image("lit", Format::Rgba32Float),
        tracks: light.layer.tracks.clone(),
    });
    let pass = frame.compute("passes/lighting/compose.hlsl").define("OVER", is_over).bind(&light.bindings());
    if is_over {
        pass.read_write("radiance", &mut lit.radiance).read_write("shown_tracks", &mut lit.tracks).dispatch(size);
    } else {
        pass.write("radiance", &mut lit.radiance).dispatch(size);
    }
    lit
}
