//! The world-space radiance cache, which gives rays their further bounces.

use glam::{UVec2, UVec3, Vec2, Vec3};
use lucerna_framegraph::{Bindings, gpu_struct};

use super::effects::kernel;
use super::layer::SurfaceLayer;
use super::quality::RayBudget;
use crate::Frame;

/// Cells are about this many pixels wide, but the image's shorter side spans at least these many of them.
const CELL_PIXELS: f32 = 12.0;
const LEAST_CELLS_ACROSS: f32 = 8.0;
/// Through a long lens, cells are sized as if the field of view were this many radians, as rays leave it anyway.
const NARROWEST_VIEW: f32 = 0.8;
/// Slots for each cell that the image spans, and each step of direction.
const SLOTS_PER_CELL: f32 = 170.0;
/// A frame may train one path for this many slots.
const SLOTS_PER_REQUEST: u32 = 4;
/// In a small image, no more than this share of the rays go on as training paths.
const MOST_TRAINING_CHANCE: f32 = 0.5;
/// With more bounces than this allowed, paths may end in the cache, which adds bounces without limit.
const MAX_EXACT_BOUNCES: u32 = 8;

gpu_struct! {
    /// The shape of the cache.
    struct CacheSettings {
        /// A cell's width at the camera, and its growth with each unit of distance.
        width: f32,
        spread: f32,
        /// A power of two.
        slots: u32,
        max_requests: u32,
        /// The chance that a ray's hit starts a training path.
        training_chance: f32,
        /// The most bounces of a training path, and whether it may end in a cell.
        max_bounces: u32,
        has_feedback: u32,
        /// The cells of a glossy surface tell directions apart in steps of one over this.
        direction_steps: f32,
        /// The bounces after which a path may end in a cell, and those after which it must. Each weakens the cache's
        /// feedback on itself.
        first_feedback: u32,
        last_bounce: u32,
        _pad: [u32; 2],
    }

    /// What the surfaces of one cell reflect.
    struct CacheCell {
        radiance: Vec3,
        /// How many samples that mean is worth.
        weight: f32,
        /// This frame's samples: the bits of their sum, and their number.
        sum: UVec3,
        count: u32,
    }

    /// A hit to start a training path from.
    struct CacheRequest {
        /// The slots of its coarse cell, and of its fine one or `NONE`.
        slots: UVec2,
        /// The two innermost media that the ray was in.
        media: UVec2,
        barycentrics: Vec2,
        instance: u32,
        primitive: u32,
        /// The packed direction of the ray that hit.
        direction: u32,
        _pad: [u32; 3],
    }
}

impl CacheSettings {
    fn new(frame: &Frame, budget: &RayBudget) -> Self {
        let side = frame.size().min_element() as f32;
        let cells_across = (side / CELL_PIXELS).clamp(LEAST_CELLS_ACROSS, budget.cells_across);
        let slots = ((cells_across.powi(2) * budget.direction_steps * SLOTS_PER_CELL) as u32).next_power_of_two();
        let rays = frame.size().element_product() * budget.rays / budget.stride;
        let bounces = frame.options.film.max_depth;
        let field_of_view = frame.view.cone_spread * side;
        Self {
            width: frame.view.cone_width * side / cells_across,
            spread: if field_of_view > 0.0 { field_of_view.max(NARROWEST_VIEW) / cells_across } else { 0.0 },
            slots,
            max_requests: slots / SLOTS_PER_REQUEST,
            direction_steps: budget.direction_steps,
            first_feedback: budget.training_bounces[0],
            last_bounce: budget.training_bounces[1],
            _pad: [0; 2],
            training_chance: (budget.training_paths as f32 / rays as f32).min(MOST_TRAINING_CHANCE),
            max_bounces: bounces - 1,
            has_feedback: (bounces > MAX_EXACT_BOUNCES).into(),
        }
    }
}

/// One frame's use of the cache. `hlsl/passes/lighting/lib/cache.hlsl` says how it works.
pub(super) struct Cache {
    settings: CacheSettings,
    bindings: Bindings,
}

impl Cache {
    /// Ages the cache for a new frame.
    pub fn new(frame: &mut Frame, layer: &SurfaceLayer) -> Self {
        let cache = Self::as_it_is(frame, layer);
        (frame.compute("passes/lighting/cache_update.hlsl").entry("age").name("cache_age"))
            .bind(&cache.bindings)
            .read("changes", &layer.lighting.changes)
            .dispatch(cache.settings.slots);
        cache
    }

    /// The cache as earlier passes have left it.
    pub fn as_it_is(frame: &mut Frame, layer: &SurfaceLayer) -> Self {
        let settings = CacheSettings::new(frame, &layer.budget(frame));
        let (graph, slots) = (&mut *frame.graph, settings.slots as usize);
        let requests = settings.max_requests as usize;
        let bindings = (layer.lighting.media.clone())
            .uniform("cache", settings)
            .read_write("cache_keys", &graph.persistent_buffer::<u32>("cache_keys", slots))
            .read_write("cache_uses", &graph.persistent_buffer::<u32>("cache_uses", slots))
            .read_write("cache_cells", &graph.persistent_buffer::<CacheCell>("cache_cells", slots))
            .read_write("cache_requests", &graph.persistent_buffer::<CacheRequest>("cache_requests", requests))
            .read_write("cache_request_count", &graph.persistent_buffer::<u32>("cache_request_count", 1));
        Self { settings, bindings }
    }

    pub fn bindings(&self) -> Bindings {
        self.bindings.clone()
    }

    /// Traces the paths that this frame's rays asked for, and averages them into their cells.
    pub fn train(&self, frame: &mut Frame) {
        kernel(frame, "passes/lighting/cache_train.hlsl", true)
            .bind(&self.bindings)
            .dispatch(self.settings.max_requests);
        (frame.compute("passes/lighting/cache_update.hlsl").entry("resolve").name("cache_resolve"))
            .bind(&self.bindings)
            .dispatch(self.settings.slots);
    }
}
