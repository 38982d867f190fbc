//! Systems that run in every frame: what they are given, and what they can draw.

pub(crate) mod input;
pub(crate) mod sketch;

use self::input::Input;
use self::sketch::Sketch;

/// One step of a program, as a system that runs in [every frame](crate::App::every_frame) sees it.
pub struct Tick<'a> {
    /// The seconds since the last one. It is 0 while the viewer is paused.
    pub seconds: f32,
    /// The keyboard and the mouse.
    pub input: &'a Input,
    /// What to draw over this frame.
    pub draw: &'a mut Sketch,
}
