//! From a layer's signals to radiance.

use lucerna_framegraph::{Bindings, Format, Image};

use super::Layer;
use crate::Frame;

/// The layers that have been drawn so far.
#[derive(Clone, Debug)]
pub struct Lit {
    /// Their linear radiance.
    pub radiance: Image,
    /// The motion and distance of what each pixel mostly shows.
    pub(super) tracks: Image,
}

/// Each of `parts` is named as in `compose.hlsl`.
pub(super) fn compose(frame: &mut Frame, layer: &Layer, parts: &[(&str, Image)], behind: Option<Lit>) -> Lit {
    let parts = parts.iter().fold(Bindings::new(), |bag, (name, image)| {
        bag.read(name, image).define(&format!("HAS_{}", name.to_uppercase()), true)
    });
    let (is_over, size) = (behind.is_some(), frame.size());
    let mut lit = behind
        .unwrap_or_else(|| Lit { radiance: frame.image("lit", Format::Rgba32Float), tracks: layer.tracks.clone() });
    let pass =
        frame.compute("passes/lighting/compose.hlsl").define("OVER", is_over).bind(&parts).bind(&layer.bindings());
    if is_over {
        pass.read_write("radiance", &mut lit.radiance).read_write("shown_tracks", &mut lit.tracks).dispatch(size);
    } else {
        pass.write("radiance", &mut lit.radiance).dispatch(size);
    }
    lit
}
