//! Path guiding: learns where light comes from, before the image's samples are taken.
//!
//! It trains on paths of its own, so the image's samples are independent of it and stay unbiased, and every part of a
//! split render gets the same guide.

use glam::UVec2;
use lucerna_engine::lights::LIGHT_CLUSTERS;
use lucerna_framegraph::{Bindings, Buffer, gpu_constants, gpu_struct};

use super::wave::{self, UNTIMED_PATHS};
use crate::Frame;

/// Fewer training paths than this teach too little to be worth a second shader.
const MIN_PATHS: f32 = (1 << 17) as f32;
/// More than this would hold up the first samples for too long. A software driver stops at the least.
const MAX_PATHS: f32 = (1 << 23) as f32;
/// The paths that only measure the image's brightness.
const METERING_PATHS: f32 = (1 << 12) as f32;
const PATHS_PER_THREAD: u32 = 3;
/// The kind of work by which the graph sizes the bands of a round.
const WORKLOAD: &str = "training paths";
/// Until it is timed, a round is taken to last as long as this many passes of a wave of as many paths.
const WAVE_PASSES_PER_ROUND: u64 = 16;
/// The table has this many cells for each that would tile the image, for other depths, sides and places.
const CELLS_PER_VISIBLE_CELL: f32 = 64.0;

gpu_constants! { GuideConstants {
    /// The side of a cell's grid of directions.
    const GUIDE_SIDE: u32 = 16;
    /// The bins in that grid.
    const GUIDE_BINS: u32 = GUIDE_SIDE * GUIDE_SIDE;
    /// The tallies that come before the first cell's.
    const GUIDE_HEADER_TALLIES: u32 = 2;
    /// Each cell's tallies: its visits, its bins and its light clusters.
    const GUIDE_CELL_TALLIES: u32 = 1 + GUIDE_BINS + LIGHT_CLUSTERS;
} }

gpu_struct! {
    struct GuideGrid {
        /// A power of two.
        cell_count: u32,
        /// How wide a cell looks from the camera.
        cell_pixels: f32,
        /// The greatest probability of taking a direction from the guide.
        direction_share: f32,
        _pad: u32,
    }
}

gpu_struct! {
    struct GuideCell {
        /// The probability of taking a diffuse surface's next direction from this cell.
        direction_share: f32,
        /// Whether it has had enough visits to be used at all.
        knows_lights: u32,
        _pad: [u32; 2],
    }
}

gpu_struct! {
    struct GuideRound {
        threads: UVec2,
        paths_per_thread: u32,
        /// Round 0 measures brightness, round 1 learns with no guide, and each later one follows the guide so far.
        index: u32,
        /// The rows of threads that one pass runs.
        first_row: u32,
        end_row: u32,
        _pad: [u32; 2],
    }
}

/// The guide's tables for one frame.
pub(super) struct Guide {
    grid: GuideGrid,
    /// How many paths it trains on, or 0 if there is no guide.
    paths: f32,
    cells: Buffer,
    directions: Buffer,
    lights: Buffer,
}

impl Guide {
    /// Sizes the guide by the work that the whole render is to take.
    pub fn new(frame: &mut Frame) -> Self {
        let pixels = frame.size().as_vec2().element_product();
        let share = frame.setting("guide.training_share", 0.02, 0.0..=0.25);
        let most = if frame.graph.device().info().is_software { MIN_PATHS } else { MAX_PATHS };
        let paths = (pixels * frame.options.film.samples as f32 * share).min(most);
        let paths = if frame.enabled("guide") && paths >= MIN_PATHS { paths } else { 0.0 };
        let visible_cells = paths / frame.setting("guide.paths_per_cell", 8192.0, 1024.0..=65536.0).max(256.0);
        let grid = GuideGrid {
            cell_count: ((CELLS_PER_VISIBLE_CELL * visible_cells) as u32).next_power_of_two(),
            cell_pixels: (pixels / visible_cells.max(1.0)).sqrt(),
            direction_share: frame.setting("guide.direction_share", 0.6, 0.0..=0.9).clamp(0.0, 0.9),
            _pad: 0,
        };
        let count = grid.cell_count as usize;
        Self {
            grid,
            paths,
            cells: frame.graph.persistent_buffer::<GuideCell>("guide_cells", count),
            directions: frame.graph.persistent_buffer::<f32>("guide_directions", count * GUIDE_BINS as usize),
            lights: frame.graph.persistent_buffer::<f32>("guide_lights", count * LIGHT_CLUSTERS as usize),
        }
    }

    /// What `guide.hlsl` needs.
    pub fn bindings(&self) -> Bindings {
        Bindings::new()
            .define("GUIDED", self.paths > 0.0)
            .uniform("guide_grid", self.grid)
            .read("guide_cells", &self.cells)
            .read("guide_directions", &self.directions)
            .read("guide_lights", &self.lights)
    }

    /// Learns the scene afresh. A rehearsal traces no path, and only has the shaders compiled.
    pub fn train(&mut self, frame: &mut Frame, walk: &Bindings, rehearsal: bool) {
        if self.paths == 0.0 {
            return;
        }
        let count = GUIDE_HEADER_TALLIES + self.grid.cell_count * GUIDE_CELL_TALLIES;
        let mut tallies = frame.graph.buffer::<u32>("guide_tallies", count as usize);
        frame.graph.clear(&mut tallies);
        let rounds = frame.setting("guide.rounds", 2.0, 1.0..=8.0).clamp(1.0, 64.0) as u32;
        for index in 0..=rounds {
            let paths = if index == 0 { METERING_PATHS } else { self.paths / rounds as f32 };
            let size = frame.size().as_vec2();
            let threads = (size * (paths / PATHS_PER_THREAD as f32 / size.element_product()).sqrt()).ceil().as_uvec2();
            let paths_per_thread = if rehearsal { 0 } else { PATHS_PER_THREAD };
            let forecast = frame.graph.most_work(wave::WORKLOAD).map(|paths| paths / WAVE_PASSES_PER_ROUND);
            let most_paths = frame.graph.most_work(WORKLOAD).unwrap_or(forecast.unwrap_or(0).max(UNTIMED_PATHS));
            let band_rows = (most_paths / u64::from(threads.x * PATHS_PER_THREAD)).clamp(1, threads.y.into()) as u32;
            for first_row in (0..threads.y).step_by(band_rows as usize) {
                let rows = band_rows.min(threads.y - first_row);
                let end_row = first_row + rows;
                (frame.trace("passes/path/guide_train.hlsl").bind(walk).bind(&self.bindings()))
                    .read_write("tallies", &mut tallies)
                    .constants(GuideRound { threads, paths_per_thread, index, first_row, end_row, _pad: [0; 2] })
                    .workload(WORKLOAD, (threads.x * rows * paths_per_thread).into())
                    .dispatch(threads.with_y(rows));
            }
            if index > 0 {
                self.build(frame, &tallies);
            }
        }
    }

    fn build(&mut self, frame: &mut Frame, tallies: &Buffer) {
        let lights = frame.lights();
        (frame.compute("passes/path/guide_build.hlsl").bind(&lights))
            .read("tallies", tallies)
            .write("guide_cells", &mut self.cells)
            .write("guide_directions", &mut self.directions)
            .write("guide_lights", &mut self.lights)
            .constants(self.grid)
            .dispatch(self.grid.cell_count);
    }

    /// Whether the tables are needed, and have been made anew.
    pub fn is_fresh(&self) -> bool {
        self.paths > 0.0 && self.cells.is_fresh()
    }
}
