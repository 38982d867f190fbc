//! What each view keeps on the CPU from one frame to the next. Its images and buffers are kept by the graph.

use std::any::Any;
use std::collections::HashMap;
use std::f32::consts::FRAC_PI_4;

use glam::{Affine3A, UVec2};
use lucerna_content::Camera;
use lucerna_engine::view::View;
use lucerna_engine::{Entity, GpuScene, World};
use lucerna_framegraph::Graph;

use crate::Options;

/// The prefix of the view that [`Renderer::declare`](crate::Renderer::declare) starts with.
pub(crate) const MAIN_VIEW: &str = "";
/// A view that is left out of this many frames starts afresh, as its history in the graph does.
const FRAMES_UNTIL_FORGOTTEN: u64 = 120;

#[derive(Default)]
pub(crate) struct ViewState {
    /// The camera as it was last declared, and the frame in which that was.
    last: Option<(View, u64)>,
    /// At most one value of each type.
    kept: Vec<Box<dyn Any>>,
    last_used: u64,
}

impl ViewState {
    pub fn view(&self) -> Option<&View> {
        self.last.as_ref().map(|(view, _)| view)
    }

    pub fn find<T: 'static>(&self) -> Option<&T> {
        self.kept.iter().find_map(|value| value.downcast_ref())
    }

    pub fn kept<T: Default + 'static>(&mut self) -> &mut T {
        if self.find::<T>().is_none() {
            self.kept.push(Box::new(T::default()));
        }
        self.kept.iter_mut().find_map(|value| value.downcast_mut()).expect("it was just added")
    }
}

/// Each view's state, by the prefix of its resources' names.
#[derive(Default)]
pub(crate) struct ViewStates {
    states: HashMap<String, ViewState>,
    frame: u64,
}

impl ViewStates {
    pub fn begin_frame(&mut self) {
        self.frame += 1;
        self.states.retain(|_, state| self.frame - state.last_used <= FRAMES_UNTIL_FORGOTTEN);
    }

    /// The value of this type in each view that keeps one.
    pub fn each_kept<T: 'static>(&mut self) -> impl Iterator<Item = &mut T> {
        self.states.values_mut().flat_map(|state| &mut state.kept).filter_map(|value| value.downcast_mut())
    }

    pub fn main(&self) -> Option<&ViewState> {
        self.states.get(MAIN_VIEW)
    }

    pub fn state(&mut self, prefix: &str) -> &mut ViewState {
        let state = self.states.entry(prefix.into()).or_default();
        state.last_used = self.frame;
        state
    }

    pub fn is_in_this_frame(&self, prefix: &str) -> bool {
        self.states.get(prefix).and_then(|state| state.last).is_some_and(|(_, frame)| frame == self.frame)
    }

    /// Notes `view` as this frame's camera, and returns it with its motion since it was last declared.
    pub fn advance(&mut self, prefix: &str, view: View) -> View {
        let frame = self.frame;
        let state = self.state(prefix);
        let view = state.view().map_or(view, |previous| view.after(previous));
        state.last = Some((view, frame));
        view
    }
}

/// The view from an entity's camera, or from the origin if there is none. A size that is too large fails the graph.
pub(crate) fn look(
    graph: &mut Graph,
    world: &World,
    camera: Option<Entity>,
    options: &Options,
    scene: &GpuScene,
) -> View {
    let placed =
        camera.and_then(|entity| Some(((*world.get::<Camera>(entity).ok()?).clone(), world.world_transform(entity))));
    let (camera, transform) = placed.unwrap_or((Camera::perspective(FRAC_PI_4), Affine3A::IDENTITY));
    let view = View::new(&camera, transform, &options.film, scene.bounds());
    let mut view = View { seed: options.seed, time: world.time(), medium: scene.medium(&camera.medium), ..view };
    if let Err(error) = options.check_size(graph.device()) {
        graph.fail(error);
        // Declaring the passes for all those pixels could take minutes.
        view.size = UVec2::ONE;
    }
    view
}
