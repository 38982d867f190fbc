//! How many rays the hybrid pipeline spends.

use glam::UVec2;

/// An image with fewer pixels costs little and shows noise the more, so twice as many of them trace.
const SMALL_IMAGE: u32 = 1 << 18;

/// Trades rays for time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quality {
    /// One pixel in four samples the lights, and traces a diffuse and a specular ray.
    Low,
    /// Every other pixel does.
    #[default]
    Medium,
    /// Every pixel does twice, with the path tracer's own materials and a finer radiance cache.
    High,
}

/// What a [`Quality`] buys in one frame.
pub(super) struct RayBudget {
    /// Points on lights that are weighed for each shadow ray.
    pub light_candidates: u32,
    /// Rays of each kind from a pixel that traces.
    pub rays: u32,
    /// One pixel in this many traces them: 1, 2 or 4.
    pub stride: u32,
    /// Surfaces along a sharp reflection that are lit exactly, before it ends in the cache.
    pub sharp_bounces: u32,
    /// A reflection counts as sharp while its cone is narrower than this share of a cell of the cache.
    pub lit_share: f32,
    /// The mirrors and faces of glass that a pixel's own path may pass.
    pub sight_steps: u32,
    /// The bounces after which a path that trains the cache may end in it, and those after which it must.
    pub training_bounces: [u32; 2],
    /// Paths that train the radiance cache, besides those for cells that are new.
    pub training_paths: u32,
    /// The most cells of that cache across the image's shorter side.
    pub cells_across: f32,
    /// The cells of a glossy surface tell directions apart in steps of one over this, along each axis.
    pub direction_steps: f32,
}

impl Quality {
    /// For an image of this size.
    pub(super) fn budget(self, size: UVec2) -> RayBudget {
        let sparse = if size.element_product() < SMALL_IMAGE { 1 } else { 2 };
        let medium = RayBudget {
            light_candidates: 1,
            rays: 1,
            stride: sparse,
            sharp_bounces: 1,
            lit_share: 0.4,
            sight_steps: 7,
            training_bounces: [2, 3],
            training_paths: 1 << 15,
            cells_across: 32.0,
            direction_steps: 3.0,
        };
        match self {
            Self::Low => RayBudget { stride: 2 * sparse, training_paths: 1 << 14, ..medium },
            Self::Medium => medium,
            Self::High => RayBudget {
                light_candidates: 2,
                rays: 2,
                stride: 1,
                sharp_bounces: 3,
                lit_share: 1.0,
                sight_steps: 12,
                training_bounces: [3, 8],
                training_paths: 1 << 19,
                cells_across: 48.0,
                direction_steps: 4.0,
            },
        }
    }
}
