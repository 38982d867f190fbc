//! Tells when samples can no longer be averaged with those before them.

use lucerna_content::{Film, Filter, Integrator};
use lucerna_engine::view::View;

use crate::Frame;
use crate::controls::{UserChoice, ViewControls};

/// All that decides what the samples converge to, and which they are.
pub(super) struct Subject {
    pipeline: String,
    view: View,
    scene_version: u64,
    /// A frame that never ran has lost its samples.
    discarded_graphs: u64,
    filter: Filter,
    max_depth: u32,
    integrator: Integrator,
    /// The defaults that the view gives to switches and settings.
    defaults: ViewControls,
    /// What the user had chosen for each switch and setting that changes the image.
    pub choices: Vec<UserChoice>,
}

impl Subject {
    /// What a frame shows. Its choices are known only once the pipeline has asked for them.
    pub fn of(frame: &Frame, pipeline: &str) -> Self {
        let Film { filter, max_depth, integrator, .. } = frame.options.film;
        Self {
            pipeline: pipeline.into(),
            view: frame.view,
            scene_version: frame.snapshot().version,
            discarded_graphs: frame.graph.discarded(),
            filter,
            max_depth,
            integrator,
            defaults: frame.controls.view().clone(),
            choices: Vec::new(),
        }
    }

    /// This subject, with the camera and the scene of another.
    pub fn posed_as(self, other: &Self) -> Self {
        Self { view: View { seed: self.view.seed, ..other.view }, scene_version: other.scene_version, ..self }
    }

    /// Whether the samples of this frame can be averaged with those of `last`.
    pub fn continues(&self, last: &Self, frame: &Frame) -> bool {
        let rest = |s: &Self| (s.view.seed, s.scene_version, s.discarded_graphs, s.filter, s.max_depth, s.integrator);
        (&self.pipeline, &self.defaults) == (&last.pipeline, &last.defaults)
            && self.view.sees_as(&last.view)
            && rest(self) == rest(last)
            && last.choices.iter().all(|choice| frame.controls.still_has(choice))
    }
}
