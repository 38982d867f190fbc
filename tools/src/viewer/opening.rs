//! Opens scenes and saved views in the viewer, and loads them again.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use lucerna_content::Scene;

use super::Viewer;
use super::camera::CameraRig;
use super::document::Document;
use super::loader::Loader;
use super::outliner::Outliner;
use crate::editing::history::UndoHistory;
use crate::saved::file::{SavedView, unplaced};
use crate::{RenderScale, SceneOptions};

/// The samples that a software driver is expected to reach. The path guide's training is sized by it.
const SOFTWARE_SAMPLES: u32 = 8;

/// Whether a file lights the scene that is open, and is not a scene itself.
pub(super) fn is_environment(path: &Path) -> bool {
    ["hdr", "exr", "pfm"].iter().any(|&kind| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind)))
}

impl Viewer {
    /// Starts to load another scene, with the options of the command line.
    pub(super) fn open(&mut self, path: PathBuf) -> Result<()> {
        let mut options = SceneOptions { scene: Some(path), camera: None, ..self.command_line.clone() };
        (options.shot.look_at, options.shot.clip, options.shot.variant) = (None, None, None);
        self.loader = Some(Loader::start(&self.session.app, options.over_saved()?, false));
        Ok(())
    }

    /// Starts to load the same scene again, after a change to its options.
    pub(super) fn reload(&mut self, change: impl FnOnce(&mut SceneOptions)) {
        let mut options = self.session.options.clone();
        change(&mut options);
        self.loader = Some(Loader::start(&self.session.app, options, self.film.is_some()));
    }

    /// Puts the scene that has been loaded on screen.
    pub(super) fn arrive(&mut self) -> Result<()> {
        let Some(loader) = self.loader.take_if(|loader| loader.is_finished()) else { return Ok(()) };
        let is_reload = loader.is_reload;
        let (options, scene, chosen) = loader.finish()?;
        let known_warnings = scene.warnings.len();
        let variants = scene.variants.iter().map(|variant| variant.name.clone()).collect();
        if is_reload {
            self.arrive_again(options, scene)?
        } else {
            self.arrive_anew(options, scene)?
        }
        self.document.saved_edits = self.session.edits.differences().clone();
        (self.session.chosen, self.history) = (chosen, UndoHistory::default());
        (self.viewport.selection, self.clip, self.fault) = (None, None, None);
        (self.outliner, self.variants) = (Outliner::default(), variants);
        self.scale.forget_memory();
        self.is_playing = self.is_animated() && self.session.options.time.is_none() && !self.is_tracing();
        self.notices.clear();
        for lost in &self.session.warnings[known_warnings..] {
            // Edits that were carried over come from no file.
            self.notices.warning(if is_reload { lost.text.clone() } else { lost.to_string() });
        }
        self.notices.note(format!("Opened {}. Press H for help.", self.session.options.scene_name()));
        let beside = self.default_save_path();
        if self.document.file.is_none() && beside.exists() {
            self.notices.note(format!("{} holds a saved view: open that to see its edits.", beside.display()));
        }
        Ok(())
    }

    fn arrive_anew(&mut self, options: SceneOptions, scene: Scene) -> Result<()> {
        let mode = self.session.app.mode(&options, &self.session.mode)?;
        let opened_with = self.for_window(&options);
        let film = opened_with.film(&scene.film);
        for path in &options.post {
            ensure!(path.is_file(), "cannot read {}", path.display());
        }
        self.session.open_saved_scene(&opened_with, scene)?;
        // What the user has chosen for one scene stays for the next, but a saved view has choices of its own.
        if options.saved.is_some() || self.session.options.saved.is_some() {
            let film = self.session.renderer.options.film.clone();
            self.session.set_up_passes(&options)?;
            self.scale.choice = options.render_scale.unwrap_or(RenderScale::Auto);
            (self.session.mode, self.session.renderer.options.film) = (mode, film);
        }
        self.sampling.limit(options.spp);
        self.document = Document::of(options.saved.as_deref());
        (self.session.options, self.film) = (options, Some(film));
        self.rig = CameraRig::new(&self.session.world);
        Ok(())
    }

    /// The camera and the edits stay.
    fn arrive_again(&mut self, options: SceneOptions, scene: Scene) -> Result<()> {
        let (place, had_unsaved_edits) = (self.rig.place(&self.session.world), self.has_unsaved_edits());
        let mut contents = options.saved.as_ref().map(|view| view.contents.clone()).unwrap_or_default();
        contents.edits = self.session.edits.for_saving(&self.session.world, None).0.into_iter().map(unplaced).collect();
        let carried = SavedView::parse(&self.default_save_path(), contents.to_text()?)?;
        let opened_with = SceneOptions { saved: Some(Arc::new(carried)), ..self.for_window(&options) };
        let film = opened_with.film(&scene.film);
        self.session.open_saved_scene(&opened_with, scene)?;
        self.document.has_carried_edits = had_unsaved_edits;
        (self.session.options, self.film) = (options, Some(film));
        self.rig = CameraRig::new(&self.session.world);
        place.inspect(|&place| self.rig.go_to(&mut self.session.world, place));
        Ok(())
    }

    /// The options that the window's film is made with.
    fn for_window(&self, options: &SceneOptions) -> SceneOptions {
        let is_software = self.session.gpu.device().info().is_software;
        SceneOptions { spp: options.spp.or(is_software.then_some(SOFTWARE_SAMPLES)), ..options.clone() }
    }
}
