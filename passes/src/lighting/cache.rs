//! The world-space radiance cache, which gives rays their further bounces.

use glam::{UVec2, UVec3, Vec2, Vec3, uvec2};
use lucerna_framegraph::{Bindings, Buffer, gpu_struct};

use super::effects::kernel;
use crate::Frame;

/// Cells are about this many pixels wide, but the image's shorter side spans between these many of them.
const CELL_PIXELS: f32 = 12.0;
const CELLS_ACROSS: (f32, f32) = (8.0, 32.0);
/// Through a long lens, cells are sized as if the field of view were this many radians, as rays leave it anyway.
const NARROWEST_VIEW: f32 = 0.8;
/// Slots and training paths allowed for each cell that the image spans.
const SLOTS_PER_CELL: f32 = 1024.0;
const REQUESTS_PER_CELL: f32 = 256.0;
/// With more bounces than this allowed, paths may end in the cache, which adds bounces without limit.
const MAX_EXACT_BOUNCES: u32 = 8;
/// The width of the training pass, which is that of a group, so that each group's requests are consecutive.
const REQUEST_COLUMNS: u32 = 8;

gpu_struct! {
    /// The shape of the cache.
    struct CacheSettings {
        /// A cell's width at the camera, and its growth with each unit of distance.
        width: f32,
        spread: f32,
        /// A power of two.
        slots: u32,
        max_requests: u32,
        request_columns: u32,
        /// The chance that a ray's hit starts a training path.
        training_chance: f32,
        /// The most bounces of a training path, and whether it may end in a cell.
        max_bounces: u32,
        has_feedback: u32,
    }

    /// What the surfaces of one cell reflect.
    struct CacheCell {
        radiance: Vec3,
        /// How many samples that mean is worth.
        weight: f32,
        /// This frame's samples: the bits of their sum, and their number.
        sum: UVec3,
        count: u32,
        /// One more than the last frame in which a ray ended here.
        last_used: u32,
        _pad: [u32; 3],
    }

    /// A hit to start a training path from.
    struct CacheRequest {
        /// The packed direction of the ray that hit.
        direction: u32,
        slot: u32,
        /// The two innermost media that the ray was in.
        media: UVec2,
        barycentrics: Vec2,
        instance: u32,
        primitive: u32,
    }
}

impl CacheSettings {
    fn new(frame: &Frame) -> Self {
        let side = frame.size().min_element() as f32;
        let cells_across = (side / CELL_PIXELS).clamp(CELLS_ACROSS.0, CELLS_ACROSS.1);
        let budget = frame.options.quality.budget();
        let rays = frame.size().element_product() * budget.rays / budget.stride;
        let bounces = frame.options.film.max_depth;
        let field_of_view = frame.view.cone_spread * side;
        Self {
            width: frame.view.cone_width * side / cells_across,
            spread: if field_of_view > 0.0 { field_of_view.max(NARROWEST_VIEW) / cells_across } else { 0.0 },
            slots: ((cells_across.powi(2) * SLOTS_PER_CELL) as u32).next_power_of_two(),
            max_requests: (cells_across.powi(2) * REQUESTS_PER_CELL) as u32,
            request_columns: REQUEST_COLUMNS,
            training_chance: (budget.training_paths as f32 / rays as f32).min(0.125),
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
    pub fn new(frame: &mut Frame, changes: &Buffer) -> Self {
        let settings = CacheSettings::new(frame);
        let graph = &mut *frame.graph;
        let bindings = Bindings::new()
            .uniform("cache", settings)
            .read_write("cache_keys", &graph.persistent_buffer::<u32>("cache_keys", settings.slots as usize))
            .read_write("cache_cells", &graph.persistent_buffer::<CacheCell>("cache_cells", settings.slots as usize))
            .read_write(
                "cache_requests",
                &graph.persistent_buffer::<CacheRequest>("cache_requests", settings.max_requests as usize),
            )
            .read_write("cache_request_count", &graph.persistent_buffer::<u32>("cache_request_count", 1));
        (frame.compute("passes/lighting/cache_update.hlsl").entry("age").name("cache_age"))
            .bind(&bindings)
            .read("changes", changes)
            .dispatch(settings.slots);
        Self { settings, bindings }
    }

    pub fn bindings(&self) -> Bindings {
        self.bindings.clone()
    }

    /// Traces the paths that this frame's rays asked for, and averages them into their cells.
    pub fn train(&self, frame: &mut Frame, media: &Bindings) {
        let threads = uvec2(REQUEST_COLUMNS, self.settings.max_requests.div_ceil(REQUEST_COLUMNS));
        kernel(frame, "passes/lighting/cache_train.hlsl", true).bind(&self.bindings).bind(media).dispatch(threads);
        (frame.compute("passes/lighting/cache_update.hlsl").entry("resolve").name("cache_resolve"))
            .bind(&self.bindings)
            .dispatch(self.settings.slots);
    }
}
