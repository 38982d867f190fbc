//! Loads a scene in the background, while the viewer goes on showing the last one.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow};
use lucerna_content::Scene;

use crate::options::ChosenNumbers;
use crate::{App, SceneOptions};

pub(super) struct Loader {
    /// The options that name the scene.
    pub options: SceneOptions,
    /// Whether it is the scene that is on screen.
    pub is_reload: bool,
    /// The bits of an `f32` from 0 to 1, which are ordered as the numbers are.
    progress: Arc<AtomicU32>,
    thread: JoinHandle<Result<(Scene, ChosenNumbers)>>,
}

impl Loader {
    pub fn start(app: &App, options: SceneOptions, is_reload: bool) -> Self {
        let progress = Arc::new(AtomicU32::new(0));
        let (fallback, to_load, shared) = (app.scene.clone(), options.clone(), progress.clone());
        let report = move |share: f32| _ = shared.fetch_max(share.to_bits(), Ordering::Relaxed);
        Self { options, is_reload, progress, thread: thread::spawn(move || to_load.load(&*fallback, &report)) }
    }

    pub fn progress(&self) -> f32 {
        f32::from_bits(self.progress.load(Ordering::Relaxed))
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn finish(self) -> Result<(SceneOptions, Scene, ChosenNumbers)> {
        let (scene, chosen) = self.thread.join().map_err(|_| anyhow!("the loader crashed"))??;
        Ok((self.options, scene, chosen))
    }
}
