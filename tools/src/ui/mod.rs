//! What the viewer, the inspectors and debug drawing share of egui.

pub(crate) mod painter;
pub(crate) mod projector;
pub(crate) mod thumbnail;
pub(crate) mod widgets;
