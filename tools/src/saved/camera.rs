//! The camera of a saved view.

use glam::{Affine3A, Mat3A, Vec2};
use hecs::{Entity, With};
use lucerna_content::{Camera, Projection, ScreenWindow};
use lucerna_engine::{Parent, Transform, World};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct SavedCamera {
    /// Which of the scene's cameras it is, as `--camera` counts.
    pub number: usize,
    /// In world space.
    position: [f32; 3],
    /// The directions to the image's right, to its top, and backwards.
    axes: [[f32; 3]; 3],
    /// In degrees. A parallel camera has a half height instead, and a spherical one neither.
    field_of_view: Option<f32>,
    half_height: Option<f32>,
    /// The image's bottom left and top right corners, in units of half the field of view or of the half height.
    window: [[f32; 2]; 2],
    /// The width of the image that showed it, over its height.
    aspect: f32,
    lens_radius: f32,
    focus_distance: f32,
    near: f32,
    far: f32,
}

impl SavedCamera {
    /// The world's camera, for an image of this size.
    pub fn of(world: &World, number: usize, size: Vec2) -> Option<Self> {
        let entity = world.camera()?;
        let camera = world.get::<Camera>(entity).ok()?;
        let transform = camera.placed_by(world.world_transform(entity));
        let (field_of_view, half_height) = match camera.projection {
            Projection::Perspective { fov } => (Some(fov.to_degrees()), None),
            Projection::Orthographic { scale } => (None, Some(scale)),
            Projection::Spherical(_) => (None, None),
        };
        Some(Self {
            number,
            position: transform.translation.into(),
            axes: transform.matrix3.to_cols_array_2d(),
            field_of_view,
            half_height,
            window: camera.window.corners(size).map(Into::into),
            aspect: size.x / size.y,
            lens_radius: camera.lens_radius,
            focus_distance: camera.focus_distance,
            near: camera.near,
            far: camera.far,
        })
    }

    /// Says what is wrong with it, if it could make no image.
    pub fn check(&self) -> Result<(), &'static str> {
        let [min, max] = self.window.map(Vec2::from);
        let is_length = |length: f32| length.is_finite() && length >= 0.0;
        if !self.transform().as_daffine3().inverse().is_finite() {
            Err("its position must be finite, and its axes must span space")
        } else if self.field_of_view.is_some_and(|degrees| !(degrees > 0.0 && degrees < 180.0)) {
            Err("its field-of-view must be between 0 and 180 degrees")
        } else if self.half_height.is_some_and(|height| !height.is_normal()) {
            Err("its half-height must be above 0")
        } else if !((max - min).element_product() * self.aspect).is_normal() || self.aspect < 0.0 {
            Err("its window must have an area, and its aspect must be above 0")
        } else if ![self.lens_radius, self.focus_distance, self.near].into_iter().all(is_length) {
            Err("its lens-radius, focus-distance and near must be finite, and not negative")
        } else if self.far.is_nan() || self.far <= self.near {
            Err("its far must be beyond its near")
        } else {
            Ok(())
        }
    }

    /// Makes it the world's camera, and puts it in its place. Returns `None` if the scene has no such camera.
    pub fn place(&self, world: &mut World) -> Option<Entity> {
        let entity = *cameras(world).get(self.number)?;
        world.set_camera(entity);
        place_in_world(world, entity, self.transform());
        Some(entity)
    }

    /// Gives a camera these optics. An image of this size shows all that the saved one did.
    pub fn focus(&self, camera: &mut Camera, size: Vec2) {
        let perspective = self.field_of_view.map(|degrees| Projection::Perspective { fov: degrees.to_radians() });
        let parallel = self.half_height.map(|scale| Projection::Orthographic { scale });
        camera.projection = perspective.or(parallel).unwrap_or(camera.projection);
        let [min, max] = self.window.map(Vec2::from);
        camera.window = widened(ScreenWindow::Fixed { min, max }, Vec2::new(self.aspect, 1.0), size);
        (camera.lens_radius, camera.focus_distance) = (self.lens_radius, self.focus_distance);
        (camera.near, camera.far) = (self.near, self.far);
    }

    fn transform(&self) -> Affine3A {
        Affine3A { matrix3: Mat3A::from_cols_array_2d(&self.axes), translation: self.position.into() }
    }
}

/// The world's cameras, in the scene's order.
pub(crate) fn cameras(world: &World) -> Vec<Entity> {
    let mut cameras: Vec<_> = world.query::<With<Entity, &Camera>>().iter().collect();
    cameras.sort_by_key(|camera| camera.id());
    cameras
}

/// Gives an entity this transform to world space, whatever its parent's is.
pub(crate) fn place_in_world(world: &mut World, entity: Entity, transform: Affine3A) {
    let parent = world.get::<Parent>(entity).map_or(Affine3A::IDENTITY, |parent| world.world_transform(parent.0));
    let local = (parent.as_daffine3().inverse() * transform.as_daffine3()).as_affine3a();
    if local.is_finite() {
        world.insert_one(entity, Transform(local)).ok();
    }
}

/// The window in which an `image` shows all that a `film` does in this one, and more at two of its edges.
pub(crate) fn widened(window: ScreenWindow, film: Vec2, image: Vec2) -> ScreenWindow {
    let [min, max] = window.corners(film);
    let (centre, reach) = (min.midpoint(max), (max - min) / 2.0 * (image / film) / (image / film).min_element());
    ScreenWindow::Fixed { min: centre - reach, max: centre + reach }
}
