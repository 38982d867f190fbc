//! Saves the view, with its settings and edits.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use lucerna_passes::Controls;
use toml::Value;

use super::Viewer;
use crate::editing::edits::Differences;
use crate::files::{OutputFile, unused_path};
use crate::options::{QUALITIES, TONEMAPS, describe_exposure, name_of};
use crate::saved::camera::{SavedCamera, cameras};
use crate::saved::file::{EXTENSION, PassChoice, SavedView, ViewContents, unplaced};

/// What the viewer knows of the file that it saves to.
#[derive(Default)]
pub(super) struct Document {
    /// The saved view that was opened or last written, and its text then.
    pub file: Option<(PathBuf, String)>,
    /// The edits that it holds.
    pub saved_edits: Differences,
    /// Whether edits that it does not hold were carried over when the scene was loaded again.
    pub has_carried_edits: bool,
    /// The switches and settings that are not at their defaults, also of pipelines that are not on screen.
    passes: BTreeMap<String, PassChoice>,
}

impl Document {
    pub fn of(view: Option<&SavedView>) -> Self {
        let file = view.map(|view| (view.path.clone(), view.text.clone()));
        Self { file, passes: view.map(|view| view.contents.passes.clone()).unwrap_or_default(), ..Self::default() }
    }

    /// Call this after each frame.
    pub fn note_controls(&mut self, controls: &Controls) {
        let mut note = |name: &String, choice, is_default| match is_default {
            true => self.passes.remove(name),
            false => self.passes.insert(name.clone(), choice),
        };
        for (name, is_on) in controls.switches() {
            note(name, PassChoice::Switch(*is_on), *is_on);
        }
        for setting in controls.settings() {
            note(&setting.name, PassChoice::Setting(setting.value), setting.value == setting.default);
        }
    }
}

impl Viewer {
    pub(super) fn has_unsaved_edits(&self) -> bool {
        self.document.has_carried_edits || *self.session.edits.differences() != self.document.saved_edits
    }

    /// Beside the scene, or in the working folder for a program's own.
    pub(super) fn default_save_path(&self) -> PathBuf {
        self.session.options.scene.clone().unwrap_or("demo".into()).with_extension(EXTENSION)
    }

    /// Replaces only a file that this viewer opened or wrote, and that nobody has changed since.
    pub(super) fn save(&mut self) -> Result<String> {
        ensure!(self.film.is_some(), "there is no scene to save");
        let is_ours = |(path, text): &&(PathBuf, String)| SavedView::read(path).is_ok_and(|view| view.text == *text);
        let path = match self.document.file.as_ref().filter(is_ours) {
            Some((path, _)) => path.clone(),
            None => unused_path(&self.default_save_path()),
        };
        let (edits, unsaved) = self.session.edits.for_saving(&self.session.world, self.session.world.camera());
        let contents = ViewContents {
            scene: self.session.options.scene_file().map(|scene| named_from(&path, &scene)),
            options: self
                .options_to_save(&path)
                .into_iter()
                .map(|(name, value)| (name.into(), unplaced(value)))
                .collect(),
            passes: self.document.passes.clone(),
            camera: self.camera_to_save().map(unplaced),
            edits: edits.into_iter().map(unplaced).collect(),
            ..ViewContents::default()
        };
        let text = contents.to_text()?;
        OutputFile::new(&path)?.write_or_rescue(text.as_bytes())?;
        for label in unsaved {
            self.notices.warning(format!("the edits of {label} are not saved, since it does not come with the scene"));
        }
        let message = format!("Saved the view to {}", path.display());
        (self.document.file, self.document.has_carried_edits) = (Some((path, text)), false);
        self.document.saved_edits = self.session.edits.differences().clone();
        Ok(message)
    }

    fn camera_to_save(&self) -> Option<SavedCamera> {
        let world = &self.session.world;
        // `--camera` has left the world no other of the scene's.
        let number = self.session.chosen.camera + cameras(world).iter().position(|&one| Some(one) == world.camera())?;
        SavedCamera::of(world, number, self.viewport.size.as_vec2())
    }

    fn options_to_save(&self, file: &Path) -> Vec<(&'static str, Value)> {
        let (given, chosen, size) = (&self.session.options, &self.session.renderer.options, self.viewport.size);
        let named = |path: &PathBuf| Value::from(named_from(file, path).to_string_lossy().as_ref());
        let clip = self.session.chosen.clip.or(self.clip).filter(|_| given.shot.turntable.is_none());
        let options = [
            ("mode", Some(self.session.mode.as_str().into())),
            ("size", Some(format!("{}x{}", size.x, size.y).into())),
            ("spp", given.spp.map(Value::from)),
            ("max-depth", Some(chosen.film.max_depth.into())),
            ("seed", (given.seed != 0).then(|| given.seed.into())),
            ("filter", given.filter.and_then(|filter| filter.to_possible_value()).map(|name| name.get_name().into())),
            ("env", given.env.as_ref().map(named)),
            ("sun", given.shot.sun().map(|sun| format!("{},{}", sun.elevation, sun.azimuth).into())),
            ("time", self.is_animated().then(|| self.session.world.time().into())),
            ("clip", clip.map(|number| (number as u32).into())),
            ("variant", self.session.chosen.variant.map(|number| self.variants[number].as_str().into())),
            ("quality", Some(name_of(chosen.quality, &QUALITIES).into())),
            ("render-scale", chosen.render_scale.map(Value::from)),
            ("tonemap", Some(name_of(chosen.tonemap, &TONEMAPS).into())),
            ("exposure", Some(describe_exposure(chosen.exposure).into())),
            ("post", (!given.post.is_empty()).then(|| Value::Array(given.post.iter().map(named).collect()))),
        ];
        options.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

/// How `file` names `target`: from its own folder if it lies in or under that, so that the folder can be moved.
fn named_from(file: &Path, target: &Path) -> PathBuf {
    let whole = |path: &Path| std::path::absolute(path).unwrap_or(path.into());
    let (file, target) = (whole(file), whole(target));
    file.parent().and_then(|folder| target.strip_prefix(folder).ok()).unwrap_or(&target).into()
}
