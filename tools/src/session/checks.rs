//! What a session was asked for, and cannot give.

use anyhow::{Result, bail};
use lucerna_content::Unsupported;

use super::Session;
use crate::console::{one_line, tell};
use crate::controls::check_controls;

impl Session {
    /// The features that are not supported in the present [`mode`](Self::mode).
    pub fn unsupported_in_mode(&self) -> Vec<Unsupported> {
        self.unsupported_in([&*self.mode])
    }

    /// The features that any of these modes does not support.
    pub(crate) fn unsupported_in<'a>(&self, modes: impl IntoIterator<Item = &'a str>) -> Vec<Unsupported> {
        let mut features = self.unsupported.clone();
        if modes.into_iter().any(|mode| self.app.is_hybrid(mode)) {
            features.extend(self.unsupported_in_hybrid.iter().map(|gap| Unsupported {
                feature: format!("{}, which needs --mode path", gap.feature),
                ..gap.clone()
            }));
        }
        features
    }

    /// The same for the viewer, whose progressive pipelines play a motion where `render` blurs it.
    pub(crate) fn unsupported_in_viewer<'a>(&self, modes: impl IntoIterator<Item = &'a str>) -> Vec<Unsupported> {
        let mut features = self.unsupported_in(modes);
        if self.renderer.options.film.shutter > 0.0 && self.is_progressive() {
            let feature = "motion blur (played as an animation), which needs `lucerna render`".into();
            features.push(Unsupported { location: "the camera's shutter".into(), feature });
        }
        features
    }

    /// Lists the features that are not supported: as an error, or if `allowed` as a warning.
    pub fn check_supported(&self, allowed: bool) -> Result<()> {
        self.check_supported_in(&[&self.mode], allowed)
    }

    /// The same for a command that runs several modes.
    pub(crate) fn check_supported_in(&self, modes: &[&str], allowed: bool) -> Result<()> {
        let line = |Unsupported { location, feature }: &_| format!("\n  {}: {}", one_line(location), one_line(feature));
        let list: String = self.unsupported_in(modes.iter().copied()).iter().map(line).collect();
        if !allowed && !list.is_empty() {
            bail!(
                "the scene uses features that are not supported:{list}\n--allow-unsupported renders it with stand-ins"
            );
        } else if !list.is_empty() {
            tell(format_args!("warning: stand-ins replace these features:{list}"));
        }
        Ok(())
    }

    /// Fails if the last frame did not come to a `--post` shader.
    pub(crate) fn check_posts(&self) -> Result<()> {
        let is_offered = |stem: &str| {
            self.renderer.controls.switches().iter().any(|(name, _)| name.rsplit('/').next() == Some(stem))
        };
        for path in &self.options.post {
            if !is_offered(&path.canonicalize()?.file_stem().unwrap_or_default().to_string_lossy()) {
                let (path, mode) = (path.display(), &self.mode);
                bail!("{path} would not run: the pipeline `{mode}` does not come to `Point::Hdr` in its main view");
            }
        }
        Ok(())
    }

    /// Fails if `--disable` or `--set` names something that no pass of the last frame has.
    pub fn check_controls(&self) -> Result<()> {
        let mut controls = self.renderer.controls.clone();
        // A saved view also holds those of pipelines that are not running.
        let saved = self.options.saved.iter().flat_map(|view| view.contents.passes.keys());
        let is_unknown = |name: &&String| {
            let all = &self.renderer.controls;
            all.unknown_switches().chain(all.unknown_settings()).any(|unknown| unknown == *name)
        };
        saved.filter(is_unknown).for_each(|name| controls.forget(name));
        check_controls(&controls)
    }
}
