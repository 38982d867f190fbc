//! Opens a saved view: its options go under the command line's, and its camera and edits into the world.

use std::ffi::OsString;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use clap::Parser;
use glam::Vec2;
use lucerna_content::{Camera, Film, Warning};
use lucerna_engine::World;
use lucerna_framegraph::suggestion;
use lucerna_passes::Controls;
use toml::Value;

use super::file::{PassChoice, SavedView, is_saved_view};
use crate::SceneOptions;
use crate::editing::edits::WorldEdits;
use crate::editing::inspector::Inspector;
use crate::files::hash_of;

/// The options that a file may hold.
const OPTIONS: [&str; 16] = [
    "mode",
    "size",
    "spp",
    "max-depth",
    "seed",
    "filter",
    "env",
    "sun",
    "time",
    "clip",
    "variant",
    "quality",
    "render-scale",
    "tonemap",
    "exposure",
    "post",
];

#[derive(Parser)]
#[command(no_binary_name = true)]
struct SavedOptions {
    #[command(flatten)]
    options: SceneOptions,
}

impl SceneOptions {
    /// If the scene is a saved view, these options with the file's in place of those that were not given.
    pub(crate) fn over_saved(&self) -> Result<Self> {
        let Some(path) = self.scene.as_ref().filter(|path| is_saved_view(path) && self.saved.is_none()) else {
            return Ok(self.clone());
        };
        let view = SavedView::read(path)?;
        let (saved, mut own) = (parse_options(&view)?, self.clone());
        if own.env.is_none() && own.shot.sun.is_none() {
            (own.env, own.shot.sun) = (saved.env.map(|path| view.resolve(&path)), saved.shot.sun);
        }
        // The viewer's scale is part of its image, and of no other.
        if own.size.is_none() && own.post.is_empty() {
            own.render_scale = own.render_scale.or(saved.render_scale);
        }
        if own.post.is_empty() {
            own.post = saved.post.iter().map(|path| view.resolve(path)).collect();
        }
        own.shot.clip = own.shot.clip.or(saved.shot.clip);
        own.shot.variant = own.shot.variant.or(saved.shot.variant);
        Ok(Self {
            mode: own.mode.or(saved.mode),
            size: own.size.or(saved.size),
            spp: own.spp.or(saved.spp),
            max_depth: own.max_depth.or(saved.max_depth),
            seed: if own.seed == 0 { saved.seed } else { own.seed },
            filter: own.filter.or(saved.filter),
            time: own.time.or(saved.time),
            quality: own.quality.or(saved.quality),
            tonemap: own.tonemap.or(saved.tonemap),
            exposure: own.exposure.or(saved.exposure),
            saved: Some(Arc::new(view)),
            ..own
        })
    }
}

/// They are read as the command line's are, with one more each time, so that an error has its line.
fn parse_options(view: &SavedView) -> Result<SceneOptions> {
    let (mut words, mut options) = (Vec::new(), SceneOptions::default());
    for (name, value) in &view.contents.options {
        let place = view.place(value.span());
        if !OPTIONS.contains(&&**name) {
            bail!("{place}: a saved view has no option `{name}`{}", suggestion(name, OPTIONS));
        }
        let values = value.get_ref().as_array().map_or(std::slice::from_ref(value.get_ref()), Vec::as_slice);
        for value in values {
            let text = if let Value::String(text) = value { text.clone() } else { value.to_string() };
            words.push(OsString::from(format!("--{name}={text}")));
        }
        let parsed = SavedOptions::try_parse_from(&words).map_err(|error| {
            let text = error.to_string();
            anyhow!("{place}: {}", text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: "))
        });
        options = parsed?.options;
    }
    Ok(options)
}

impl SavedView {
    pub fn set_controls(&self, controls: &mut Controls) {
        for (name, choice) in &self.contents.passes {
            match *choice {
                PassChoice::Switch(is_on) => controls.switch(name, is_on),
                PassChoice::Setting(value) => controls.set(name, value),
            }
        }
    }

    /// Makes the edits. Returns a warning for each that no longer fits the scene.
    pub fn edit(&self, world: &mut World, edits: &mut WorldEdits, inspectors: &[Inspector]) -> Result<Vec<Warning>> {
        let mut warnings = Vec::new();
        for edit in &self.contents.edits {
            let location = self.place(edit.span());
            let reports =
                edits.apply(world, inspectors, edit.get_ref()).map_err(|fault| anyhow!("{location}: {fault}"))?;
            warnings.extend(reports.into_iter().map(|text| Warning { location: location.clone(), text }));
        }
        Ok(warnings)
    }

    /// Looks through the saved camera, unless the options choose or move one. Warns if the scene has lost it.
    pub fn aim(&self, world: &mut World, options: &SceneOptions, film: &mut Film) -> Option<Warning> {
        let is_overruled =
            options.camera.is_some() || options.shot.look_at.is_some() || options.shot.turntable.is_some();
        let saved = self.contents.camera.as_ref().filter(|_| !is_overruled)?;
        let Some(entity) = saved.get_ref().place(world) else {
            let text = format!("the scene no longer has camera {}, so its first one is used", saved.get_ref().number);
            return Some(Warning { location: self.place(saved.span()), text });
        };
        // The viewer shows the whole frame.
        film.crop = [Vec2::ZERO, Vec2::ONE];
        if let (None, Ok(camera)) = (options.shot.fov, world.get_mut::<Camera>(entity)) {
            saved.get_ref().focus(camera, film.size.as_vec2());
        }
        None
    }

    /// Stands for the camera and the edits in a render's identity. The options and the passes count by their own names.
    pub fn scene_hash(&self) -> u128 {
        let (camera, edits) = (&self.contents.camera, &self.contents.edits);
        let text = serde_json::to_string(&(camera, edits)).unwrap_or_default();
        u128::from_str_radix(&hash_of(text)[..32], 16).unwrap_or_default()
    }
}
