//! Further cameras in a frame.

use glam::{UVec2, Vec2};
use lucerna_content::Camera;
use lucerna_engine::Entity;
use lucerna_framegraph::Error;

use crate::controls::ViewControls;
use crate::view_state::look;
use crate::{Frame, Options};

/// A view inside a frame, with its own camera, history, settings and sizes. It shares the scene and the tracer.
///
/// It is described anew in each frame, and known by its name. What is not set here is as in the view that declares it.
#[derive(Clone, Debug)]
#[must_use = "nothing happens until `declare` is called"]
pub struct Subview {
    name: String,
    camera: Option<Entity>,
    options: Option<Options>,
    size: Option<UVec2>,
    display_size: Option<UVec2>,
    controls: ViewControls,
    shares_controls: bool,
    has_extensions: bool,
}

impl Subview {
    /// Its images, passes, switches and settings are called `name/…`.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            camera: None,
            options: None,
            size: None,
            display_size: None,
            controls: ViewControls::default(),
            shares_controls: false,
            has_extensions: false,
        }
    }

    /// A view to compare with the declaring one: it has the same switches, settings and extensions.
    pub fn twin(name: &str) -> Self {
        Self { shares_controls: true, ..Self::new(name).with_extensions() }
    }

    /// Looks through this entity's [`Camera`].
    pub fn camera(self, entity: Entity) -> Self {
        Self { camera: Some(entity), ..self }
    }

    /// Has this film, seed, quality, exposure and tone curve.
    pub fn options(self, options: Options) -> Self {
        Self { options: Some(options), ..self }
    }

    /// Renders this many pixels, with no crop. That is also the display size, unless one is given.
    pub fn size(self, size: UVec2) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Makes [`Output::display`](crate::Output::display) this size.
    pub fn display_size(self, size: UVec2) -> Self {
        Self { display_size: Some(size), ..self }
    }

    /// Switches a pass off in this view, unless the user switches it on.
    pub fn disable(mut self, switch: &str) -> Self {
        self.controls.disabled.push(switch.into());
        self
    }

    /// Gives a setting another default in this view.
    pub fn set(mut self, setting: &str, value: f32) -> Self {
        self.controls.defaults.push((setting.into(), value));
        self
    }

    /// Also runs the declaring view's extensions, such as `--post` shaders, in this one.
    pub fn with_extensions(self) -> Self {
        Self { has_extensions: true, ..self }
    }

    /// Adds the passes of `pipeline` to the frame, as seen in this view.
    pub fn declare<R>(self, frame: &mut Frame, pipeline: impl FnOnce(&mut Frame) -> R) -> R {
        let options = &self.complete_options(frame.options);
        let camera = self.camera.or(frame.camera);
        let extensions = frame.extensions.filter(|_| self.has_extensions);
        let outer = frame.controls.view();
        let controls =
            if self.shares_controls { outer.with(&self.controls) } else { outer.child(&self.name, &self.controls) };
        let outer = frame.controls.enter_view(controls);
        let declared = frame.scope(&self.name, |frame| {
            self.check(frame);
            let view = look(frame.graph, frame.world, camera, options, frame.scene);
            let view = frame.views.advance(frame.prefix, view);
            pipeline(&mut Frame { options, view, camera, extensions, ..frame.reborrow() })
        });
        frame.controls.enter_view(outer);
        declared
    }

    fn complete_options(&self, outer: &Options) -> Options {
        let mut options = Options { tracer: outer.tracer, ..self.options.as_ref().unwrap_or(outer).clone() };
        if let Some(size) = self.size {
            (options.film.size, options.film.crop, options.display_size) = (size, [Vec2::ZERO, Vec2::ONE], None);
        }
        options.display_size = self.display_size.or(options.display_size);
        options
    }

    fn check(&self, frame: &mut Frame) {
        let problem = if frame.views.is_in_this_frame(frame.prefix) {
            "two views of one frame have this name"
        } else if self.camera.is_some_and(|entity| frame.world.get::<Camera>(entity).is_err()) {
            "the entity that this view looks through has no `Camera`"
        } else if [self.size, self.display_size].into_iter().flatten().any(|size| size.min_element() == 0) {
            "a view cannot have a size of 0"
        } else {
            return;
        };
        frame.graph.fail(Error::Resource { resource: self.name.as_str().into(), problem: problem.into() });
    }
}
