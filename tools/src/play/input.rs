//! The keyboard and the mouse, from one tick to the next.

use std::cell::RefCell;
use std::collections::HashSet;

use egui::{Event, Key, PointerButton, Response};
use glam::{Vec2, Vec3, vec2};

use crate::ui::projector::Projector;

/// A key, or a button of the mouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Button {
    /// A key, pressed without Ctrl.
    Key(Key),
    /// The mouse's button of this number: 0 is the left one, 1 the right one and 2 the middle one.
    Mouse(u8),
}

impl From<Key> for Button {
    fn from(key: Key) -> Self {
        Self::Key(key)
    }
}

impl From<PointerButton> for Button {
    fn from(button: PointerButton) -> Self {
        Self::Mouse(button as u8)
    }
}

/// What the user does over the image. Outside the viewer, that is nothing.
///
/// Once a system has asked about a key or a button, it is the program's, and the viewer no longer acts on it.
#[derive(Default)]
pub struct Input {
    /// Where the cursor is, in shares of the image's width and height from its top left corner.
    pub cursor: Option<Vec2>,
    /// The origin and the direction of the ray under the cursor, as [`World::pick`](lucerna_engine::World::pick) takes
    /// them.
    pub ray: Option<(Vec3, Vec3)>,
    /// How far the mouse has moved since the last tick, in points.
    pub motion: Vec2,
    /// How far the wheel has scrolled since then, in points.
    pub scroll: f32,
    held: HashSet<Button>,
    pressed: HashSet<Button>,
    asked: RefCell<HashSet<Button>>,
}

impl Input {
    /// Whether a [`Key`] or a [`PointerButton`] is down, or has been since the last tick.
    pub fn is_held(&self, button: impl Into<Button>) -> bool {
        let button = button.into();
        self.was_pressed(button) || self.held.contains(&button)
    }

    /// Whether it has gone down since the last tick.
    pub fn was_pressed(&self, button: impl Into<Button>) -> bool {
        let button = button.into();
        self.asked.borrow_mut().insert(button);
        self.pressed.contains(&button)
    }

    /// -1, 0 or 1, by which of two keys is held.
    pub fn axis(&self, negative: Key, positive: Key) -> f32 {
        f32::from(self.is_held(positive)) - f32::from(self.is_held(negative))
    }

    /// Whether the viewer may act on it.
    pub(crate) fn is_free(&self, button: impl Into<Button>) -> bool {
        !self.asked.borrow().contains(&button.into())
    }

    /// Whether a key that the viewer may act on is down. One that went down with Ctrl is not, even after Ctrl is let go.
    pub(crate) fn is_held_for_viewer(&self, key: Key) -> bool {
        self.is_free(key) && self.held.contains(&key.into())
    }

    /// Adds one frame of the interface. There may be several to a tick.
    pub(crate) fn gather(&mut self, image: &Response, projector: Option<&Projector>) {
        let in_shares = |at: egui::Pos2| (at - image.rect.min) / image.rect.size();
        self.cursor = image.hover_pos().map(in_shares).map(|at| vec2(at.x, at.y));
        self.ray = image.hover_pos().zip(projector).map(|(at, projector)| projector.ray(at));
        let is_typing = image.ctx.text_edit_focused();
        image.ctx.input(|input| {
            for event in &input.events {
                match *event {
                    Event::Key { key, pressed, repeat: false, modifiers, .. } => {
                        self.set(key.into(), pressed && !is_typing && !modifiers.command);
                    }
                    Event::PointerButton { button, pressed, .. } => {
                        self.set(button.into(), pressed && image.contains_pointer());
                    }
                    Event::WindowFocused(false) => self.held.clear(),
                    _ => {}
                }
            }
            if self.cursor.is_some() {
                self.motion += vec2(input.pointer.delta().x, input.pointer.delta().y);
                self.scroll += input.smooth_scroll_delta.y;
            }
        });
    }

    pub(crate) fn end_tick(&mut self) {
        self.pressed.clear();
        (self.motion, self.scroll) = (Vec2::ZERO, 0.0);
    }

    fn set(&mut self, button: Button, is_down: bool) {
        if !is_down {
            self.held.remove(&button);
        } else if self.held.insert(button) {
            self.pressed.insert(button);
        }
    }
}
