//! How many rays the hybrid pipeline spends.

/// Trades rays for time. Each level converges to the same image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quality {
    /// Diffuse and specular rays from every other pixel.
    Low,
    /// One shadow ray, one diffuse ray and one specular ray from each pixel.
    #[default]
    Medium,
    /// Two of each.
    High,
}

/// What a [`Quality`] buys in one frame.
pub(super) struct RayBudget {
    /// Points on lights that are weighed for each shadow ray.
    pub light_candidates: u32,
    /// Rays of each kind from a pixel that traces.
    pub rays: u32,
    /// One pixel in this many traces diffuse and specular rays.
    pub stride: u32,
    /// Surfaces along a sharp reflection that are lit exactly, before it ends in the cache.
    pub sharp_bounces: u32,
    /// Paths that train the radiance cache, besides those for cells that are new.
    pub training_paths: u32,
}

impl Quality {
    pub(super) fn budget(self) -> RayBudget {
        match self {
            Self::Low => {
                RayBudget { light_candidates: 1, rays: 1, stride: 2, sharp_bounces: 1, training_paths: 1 << 14 }
            }
            Self::Medium => {
                RayBudget { light_candidates: 2, rays: 1, stride: 1, sharp_bounces: 1, training_paths: 1 << 15 }
            }
            Self::High => {
                RayBudget { light_candidates: 4, rays: 2, stride: 1, sharp_bounces: 3, training_paths: 1 << 17 }
            }
        }
    }
}
