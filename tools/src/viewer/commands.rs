//! What the keys and buttons do.

use anyhow::Result;
use egui::{Event, Key, KeyboardShortcut};
use lucerna_passes::display::Exposure;

use super::Viewer;
use super::actions::{Action, SHORTCUTS};
use super::dialogs::Dialog;
use super::live_denoiser::LiveDenoiser;
use super::loader::Loader;
use super::opening::is_environment;
use super::twin_capture::TwinCapture;
use super::viewport::MIDDLE;
use crate::SceneOptions;
use crate::app::{HYBRID, PATH, TRAVERSAL};
use crate::console::describe;
use crate::files::ImageFormat;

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
                let names = self.session.app.pipelines.iter().map(|(name, _)| name);
                let mut after = names.cycle().skip_while(|&name| *name != self.session.mode).skip(1);
                let next = after.find(|&name| name != TRAVERSAL);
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
            Action::Open(path) if is_environment(&path) => {
                let light = |options: &mut SceneOptions| (options.env, options.shot.sun) = (Some(path.clone()), None);
                light(&mut self.command_line);
                self.reload(light);
            }
            Action::Open(_) | Action::Quit if self.has_unsaved_edits() => self.dialog = Some(Dialog::Unsaved(action)),
            Action::Open(path) => self.open(path)?,
            Action::Reload => self.reload(|_| {}),
            Action::UseVariant(name) => self.reload(|options| options.shot.variant = name),
            Action::Arrive => self.arrive()?,
            Action::Screenshot | Action::SaveRadiance | Action::Capture if self.film.is_none() => {
                anyhow::bail!("there is no frame to save")
            }
            Action::Screenshot => self.wanted_screenshots.push(ImageFormat::Png),
            Action::SaveRadiance => self.wanted_screenshots.push(ImageFormat::Exr),
            Action::Capture if self.is_under_renderdoc => self.wants_capture = true,
            Action::Capture if self.twin_capture.is_some() => {}
            Action::Capture => self.twin_capture = Some(TwinCapture::new(&self.session, self.resources.shown_image())?),
            Action::ForgetPixel => self.pick_pixel(None),
            Action::Dismiss => {
                (self.viewport.selection, self.shows_help) = (None, false);
                self.notices.clear();
                self.pick_pixel(None);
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
