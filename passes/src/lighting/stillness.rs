//! Counts the frames for which the picture has stood still.

use lucerna_engine::view::View;

/// The last frame that was counted.
#[derive(Default)]
pub(super) struct Stillness {
    view: Option<View>,
    scene_version: u64,
    frames: u32,
}

impl Stillness {
    /// How many frames in a row before this one had the same view and scene, and were counted too.
    pub fn count(&mut self, view: View, scene_version: u64) -> u32 {
        let last = self.view.replace(view).filter(|last| last.sees_as(&view) && self.scene_version == scene_version);
        self.scene_version = scene_version;
        self.frames = match last.map(|last| view.frame.wrapping_sub(last.frame)) {
            Some(0) => self.frames,
            Some(1) => self.frames.saturating_add(1),
            _ => 0,
        };
        self.frames
    }
}
