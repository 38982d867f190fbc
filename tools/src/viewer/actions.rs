//! What the keys and buttons do.

use std::path::PathBuf;

use anyhow::Result;
use egui::{Event, Key, KeyboardShortcut, Modifiers};
use lucerna_passes::display::Exposure;

use super::Viewer;
use super::dialogs::Dialog;
use super::gizmo::GizmoMode;
use super::live_denoiser::LiveDenoiser;
use super::loader::Loader;
use super::opening::is_environment;
use super::viewport::MIDDLE;
use crate::app::{HYBRID, PATH};
use crate::console::describe;
use crate::files::ImageFormat;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    NextPipeline,
    UsePipeline(String),
    ToggleSplit,
    /// Puts a mode on the right of the split view.
    CompareWith(String),
    ToggleDenoiser,
    TogglePlay,
    TogglePanels,
    ToggleTimes,
    ToggleHelp,
    NextCamera,
    ResetCamera,
    FrameSelection,
    Find,
    UseGizmo(GizmoMode),
    Undo,
    Redo,
    Save,
    AskForFile,
    Open(PathBuf),
    Reload,
    /// Puts the scene that has been loaded on screen.
    Arrive,
    Screenshot,
    SaveRadiance,
    Capture,
    Dismiss,
    Quit,
    /// Does this, though it loses edits.
    Confirmed(Box<Action>),
}

const fn plain(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

const fn command(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

/// The keys, for both the help and the input.
pub(super) const SHORTCUTS: [(KeyboardShortcut, Action, &str); 25] = [
    (command(Key::F), Action::Find, "Find an entity by its name"),
    (plain(Key::Num1), Action::UseGizmo(GizmoMode::Move), "Move the selection"),
    (plain(Key::Num2), Action::UseGizmo(GizmoMode::Turn), "Turn it"),
    (plain(Key::Num3), Action::UseGizmo(GizmoMode::Scale), "Scale it"),
    (command(Key::Z), Action::Undo, "Undo"),
    (command(Key::Y), Action::Redo, "Redo"),
    (KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z), Action::Redo, "Redo"),
    (command(Key::S), Action::Save, "Save the camera, settings and edits"),
    (plain(Key::M), Action::NextPipeline, "Switch between hybrid and path"),
    (plain(Key::V), Action::ToggleSplit, "Split view: two pipelines side by side"),
    (plain(Key::N), Action::ToggleDenoiser, "Denoise the path tracer"),
    (plain(Key::Space), Action::TogglePlay, "Play or pause"),
    (plain(Key::F), Action::FrameSelection, "Frame the selection, or the scene"),
    (plain(Key::R), Action::ResetCamera, "Put the camera back"),
    (plain(Key::K), Action::NextCamera, "The scene's next camera"),
    (KeyboardShortcut::new(Modifiers::SHIFT, Key::P), Action::SaveRadiance, "Save the radiance as an EXR"),
    (plain(Key::P), Action::Screenshot, "Save the image as a PNG"),
    (plain(Key::C), Action::Capture, "Capture a frame for RenderDoc"),
    (command(Key::O), Action::AskForFile, "Open a file"),
    (plain(Key::F5), Action::Reload, "Load the scene again, and keep the edits"),
    (plain(Key::T), Action::ToggleTimes, "Hide or show the passes' times"),
    (plain(Key::U), Action::TogglePanels, "Hide or show the panels"),
    (plain(Key::H), Action::ToggleHelp, "Hide or show this help"),
    (plain(Key::Escape), Action::Dismiss, "Close messages, and select nothing"),
    (command(Key::Q), Action::Quit, "Quit"),
];

impl Viewer {
    pub(super) fn read_keys(&mut self, context: &egui::Context) {
        let is_typing = context.text_edit_focused();
        let action = |event: &Event| {
            let Event::Key { key, modifiers, pressed: true, repeat: false, .. } = event else { return None };
            // A box of text has its own undo, and a program its own keys.
            let is_ours = match modifiers.command {
                true => !is_typing || ![Key::Z, Key::Y].contains(key),
                false => !is_typing && self.input.is_free(*key),
            };
            let is_match =
                |keys: &KeyboardShortcut| keys.logical_key == *key && modifiers.matches_exact(keys.modifiers);
            SHORTCUTS.into_iter().find(|(keys, ..)| is_ours && is_match(keys)).map(|(_, action, _)| action)
        };
        if self.dialog.is_none() {
            context.input(|input| self.actions.extend(input.events.iter().filter_map(action)));
        }
    }

    /// Does what the last frame asked for. No failure here ends the viewer.
    pub(super) fn perform_actions(&mut self) {
        for action in std::mem::take(&mut self.actions) {
            if let Err(error) = self.perform(action) {
                self.notices.error(describe(&error));
            }
        }
        if self.loader.as_ref().is_some_and(Loader::is_finished) {
            self.actions.push(Action::Arrive);
        }
    }

    fn perform(&mut self, action: Action) -> Result<()> {
        let world = &mut self.session.world;
        match action {
            Action::NextPipeline => {
                let names = || self.session.app.pipelines.iter().map(|(name, _)| name);
                let next = names().cycle().skip_while(|&name| *name != self.session.mode).nth(1);
                self.use_pipeline(next.cloned().unwrap_or(HYBRID.into()), None);
            }
            Action::UsePipeline(name) => self.use_pipeline(name, None),
            Action::ToggleSplit => {
                let (mode, against) = (&self.session.mode, &self.viewport.against);
                let another = if mode == HYBRID { PATH } else { HYBRID };
                let first = if mode == against { another } else { mode };
                self.use_pipeline(first.into(), self.viewport.split.xor(Some(MIDDLE)));
                if self.viewport.split.is_some()
                    && matches!(self.session.renderer.options.exposure, Exposure::Auto { .. })
                {
                    self.notices.note("Each side is metered alone. To compare brightness, fix the exposure.".into());
                }
            }
            Action::CompareWith(name) => (self.viewport.against, self.fault) = (name, None),
            Action::ToggleDenoiser if self.sampling.denoiser.is_some() => self.sampling.denoiser = None,
            Action::ToggleDenoiser => self.sampling.denoiser = Some(LiveDenoiser::new()?),
            Action::TogglePlay => self.is_playing = !self.is_playing && self.is_animated(),
            Action::TogglePanels => self.shows_panels ^= true,
            Action::ToggleTimes => self.shows_times ^= true,
            Action::ToggleHelp => self.shows_help ^= true,
            Action::NextCamera => self.rig.next_camera(world),
            Action::ResetCamera => self.rig.reset(world),
            Action::FrameSelection => {
                let bounds =
                    self.viewport.selection.as_ref().map_or_else(|| world.bounds(), |chosen| chosen.bounds(world));
                self.rig.frame(world, bounds);
            }
            Action::Find => (self.shows_panels, self.outliner.wants_focus) = (true, true),
            Action::UseGizmo(mode) => self.gizmo.use_mode(mode),
            Action::Undo | Action::Redo => self.step_through_history(action == Action::Redo),
            Action::Save => {
                let saved = self.save()?;
                self.notices.note(saved);
            }
            Action::AskForFile => self.dialog = Some(Dialog::Open(String::new())),
            Action::Open(path) if is_environment(&path) => self.reload(Some(path)),
            Action::Open(_) | Action::Quit if self.has_unsaved_edits() => self.dialog = Some(Dialog::Unsaved(action)),
            Action::Open(path) => self.open(path)?,
            Action::Reload => self.reload(None),
            Action::Arrive => self.arrive()?,
            Action::Screenshot | Action::SaveRadiance | Action::Capture if self.film.is_none() => {
                anyhow::bail!("there is no frame to save")
            }
            Action::Screenshot => self.wanted_screenshots.push(ImageFormat::Png),
            Action::SaveRadiance => self.wanted_screenshots.push(ImageFormat::Exr),
            Action::Capture if self.is_under_renderdoc => self.wants_capture = true,
            Action::Capture => {
                let captured = self.capture_elsewhere();
                self.notices.report(captured);
            }
            Action::Dismiss => {
                (self.viewport.selection, self.shows_help) = (None, false);
                self.notices.clear();
            }
            Action::Quit => self.has_quit = true,
            Action::Confirmed(action) => match *action {
                Action::Open(path) => self.open(path)?,
                _ => self.has_quit = true,
            },
        }
        Ok(())
    }

    fn use_pipeline(&mut self, name: String, split: Option<f32>) {
        (self.session.mode, self.viewport.split, self.fault) = (name, split, None);
    }
}
