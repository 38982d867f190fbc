//! What the layers of one frame share.

use std::rc::Rc;

use lucerna_framegraph::{Bindings, Buffer};

use super::changes::changes;
use super::effects::Effects;
use super::light_clusters::light_clusters;
use crate::Frame;
use crate::geometry::GBuffer;
use crate::media::camera_media;

/// A ray scatters in media no more often than this, since a pass lasts as long as its longest path.
const MOST_SCATTERINGS: u32 = 32;

/// What the layers of one frame share. Each layer holds it, so every stage of the lighting can read it.
#[derive(Clone, Debug)]
pub struct Lighting {
    /// The nearest opaque surfaces, as the camera would see them with no mirrors or glass.
    pub gbuffer: GBuffer,
    /// Which kinds of light are wanted.
    pub effects: Effects,
    /// How much history a temporal pass may trust: a buffer of one `Changes`, from `gpu/Changes.hlsl`.
    pub changes: Buffer,
    /// What `lib/interior.hlsl` needs: the media that the camera stands in.
    pub media: Bindings,
    /// The point and spot lights that reach each part of the view, for `passes/lighting/lib/clusters.hlsl`.
    pub clusters: Bindings,
}

impl Lighting {
    /// Reads the switches, notes what has changed in the scene, and sorts the lights into clusters.
    pub fn new(frame: &mut Frame, gbuffer: GBuffer) -> Rc<Self> {
        let effects = Effects::of(frame);
        let changes = changes(frame, effects);
        let clusters = light_clusters(frame);
        let scatterings = if effects.scattering { (frame.options.film.max_depth - 1).min(MOST_SCATTERINGS) } else { 0 };
        let media = camera_media(frame, effects.traces())
            .define("REAL_TIME", true)
            .define("SCATTERING", effects.scattering)
            .define("MOST_SCATTERINGS", scatterings)
            .define("FRAME_TRACES", effects.traces())
            .define("EXACT_MATERIALS", effects.exact_materials);
        Rc::new(Self { gbuffer, effects, changes, media, clusters })
    }
}
