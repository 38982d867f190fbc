//! Saved views: the `.lucerna` files that hold a camera, settings and edits for a scene, and open as that scene.

pub(crate) mod camera;
pub(crate) mod file;
pub(crate) mod opening;
