//! Path reuse: the light that one path finds also lights the pixels of a few others.
//!
//! `hlsl/passes/path/reuse/records.hlsl` gives the method.

use glam::{UVec2, UVec4, Vec3};
use lucerna_content::Integrator;
use lucerna_framegraph::{Bindings, gpu_constants};

use super::wave::{WORKLOAD, Wave, grid, whole_groups};
use crate::Frame;

/// What each path takes, besides its further accounts.
pub(super) const REUSE_BYTES: usize = (REUSE_PARTS as usize + 1) * size_of::<UVec4>() + SOURCES * size_of::<UVec2>();
/// The most sources that a path has.
const SOURCES: usize = 2;
/// The sums into which a path's radiance is divided.
pub(super) const ACCOUNTS: u32 = 4;

gpu_constants! { ReuseConstants {
    /// The 16-byte parts of what is kept of a path.
    const REUSE_PARTS: u32 = 7;
    /// The binary logarithm of the most paths in a team.
    const MOST_TEAM_BITS: u32 = 4;
} }

/// The binary logarithm of the number of paths that share their light.
pub(super) fn team_bits(frame: &mut Frame) -> u32 {
    // A software driver would have three more shaders to compile.
    let default = if frame.graph.device().info().is_software { 1.0 } else { 8.0 };
    let size = frame.setting("path.team", default, 1.0..=(1 << MOST_TEAM_BITS) as f32) as u32;
    let film = &frame.options.film;
    let has_indirect_light =
        matches!(film.integrator, Integrator::Path | Integrator::SurfacePath) && film.max_depth > 1;
    if has_indirect_light && frame.view.medium.sigma_t == Vec3::ZERO { size.max(1).ilog2() } else { 0 }
}

/// What `reuse/records.hlsl` needs, for waves of this many paths.
pub(super) fn records(frame: &mut Frame, paths: usize) -> Bindings {
    Bindings::new()
        .define("REUSES_PATHS", true)
        .read_write(
            "reuse_records",
            &frame.graph.persistent_buffer::<UVec4>("reuse_records", REUSE_PARTS as usize * paths),
        )
        .read_write("patch_words", &frame.graph.persistent_buffer::<UVec4>("patch_words", paths))
        .read_write("lenders", &frame.graph.persistent_buffer::<UVec2>("lenders", SOURCES * paths))
}

/// Shares the light of a wave's paths, once all have ended.
pub(super) fn share_light(frame: &mut Frame, traced: &Bindings, wave: Wave, slots: u32) {
    let threads = whole_groups(slots);
    let traced = traced.clone().uniform("wave", Wave { threads, ..wave });
    frame.compute("passes/path/reuse/list_lenders.hlsl").bind(&traced).dispatch(grid(threads));
    (frame.trace("passes/path/reuse/trace_links.hlsl").bind(&traced))
        .workload(WORKLOAD, slots.into())
        .dispatch(grid(threads));
    frame.compute("passes/path/reuse/share_light.hlsl").bind(&traced).dispatch(threads);
}
