//! The media that the camera stands in.

use glam::{UVec2, Vec3};
use lucerna_engine::layout::{INSTANCE_HAZY, MAX_NESTING, NONE};
use lucerna_framegraph::Bindings;

use crate::Frame;

/// What `lib/interior.hlsl` needs beyond the scene: the camera's own medium, and the volumes around the camera.
/// Without `may_trace`, the camera is taken to be outside all volumes.
pub fn camera_media(frame: &mut Frame, may_trace: bool) -> Bindings {
    let mut interior = frame.graph.upload("camera_volumes", &[NONE; MAX_NESTING as usize]);
    if may_trace && frame.scene().may_be_in_volume(frame.view.position) {
        interior = frame.graph.buffer::<u32>("camera_volumes_found", MAX_NESTING as usize);
        frame.trace("passes/camera_volumes.hlsl").write("found", &mut interior).dispatch(UVec2::ONE);
    }
    let (medium, is_hazy) = (frame.view.medium, frame.snapshot().instance_flags & INSTANCE_HAZY != 0);
    let mut bindings = Bindings::new().read("camera_volumes", &interior).define("HAS_HAZY_PANES", is_hazy);
    for (name, coefficient) in [("HAS_MEDIA", medium.sigma_t), ("HAS_SCATTERING", medium.sigma_s)] {
        if coefficient != Vec3::ZERO {
            bindings = bindings.define(name, true);
        }
    }
    bindings
}
