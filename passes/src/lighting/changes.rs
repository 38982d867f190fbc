//! Tells temporal passes when the scene has changed.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use lucerna_framegraph::{Buffer, gpu_struct};

use super::effects::Effects;
use crate::Frame;

gpu_struct! {
    /// Numbers that change when the scene does, when its lights do, and when the way that it is lit does.
    struct SceneVersions {
        scene: u32,
        lights: u32,
        method: u32,
        frame: u32,
    }

    /// How much history may be trusted.
    struct Changes {
        /// The versions that the last frame saw.
        scene_version: u32,
        lights_version: u32,
        method: u32,
        /// The most frames that a pixel's mean may hold.
        pixel_history: f32,
        /// The same for a cell of the radiance cache.
        cache_history: f32,
        /// The factor on a cell's weight that keeps it to that.
        cache_retention: f32,
        /// Counts down the frames after a change.
        unrest: u32,
        /// The last frame that these passes drew.
        frame: u32,
    }
}

/// A buffer of one `Changes`.
pub(super) fn changes(frame: &mut Frame, effects: Effects) -> Buffer {
    let scene = frame.snapshot();
    let versions = SceneVersions {
        scene: scene.version as u32,
        lights: scene.lights_version as u32,
        method: BuildHasherDefault::<DefaultHasher>::new().hash_one((effects, frame.options.film.max_depth)) as u32,
        frame: frame.view.frame,
    };
    let mut changes = frame.graph.persistent_buffer::<Changes>("changes", 1);
    (frame.graph.compute("passes/lighting/changes.hlsl"))
        .read_write("changes", &mut changes)
        .constants(versions)
        .dispatch(1);
    changes
}
