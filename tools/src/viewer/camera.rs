//! Ties the [`Navigation`] to the world's camera entity, which an animation or the inspector may move too.

use glam::{Affine3A, Vec2, Vec3};
use lucerna_content::{Bounds, Camera, Projection};
use lucerna_engine::World;

use super::navigation::Navigation;
use crate::saved::camera::{cameras, place_in_world, widened};

/// How much room is left around what is framed.
const MARGIN: f32 = 1.1;

#[derive(Default)]
pub(super) struct CameraRig {
    navigation: Option<Navigation>,
    /// Where the scene put the camera, and its optics there.
    home: Option<(Navigation, Camera)>,
}

impl CameraRig {
    /// The pivot is what the camera looks straight at.
    pub fn new(world: &World) -> Self {
        let home = world.camera().and_then(|entity| {
            let transform = camera_to_world(world)?;
            let (position, forward) = (Vec3::from(transform.translation), -Vec3::from(transform.z_axis).normalize());
            let to_centre = || world.bounds().center().distance(position);
            let distance = world.pick(position, forward).map_or_else(to_centre, |pick| pick.distance);
            let navigation = Navigation::new(transform, if distance.is_normal() { distance } else { 1.0 });
            Some((navigation, Camera::clone(&*world.get::<Camera>(entity).ok()?)))
        });
        Self { navigation: home.as_ref().map(|home| home.0), home }
    }

    /// A length that is typical of the view, in world units.
    pub fn scale(&self) -> f32 {
        self.navigation.map_or(1.0, |navigation| navigation.distance)
    }

    /// Where the camera is now.
    pub fn place(&self, world: &World) -> Option<Navigation> {
        let mut navigation = self.navigation?;
        navigation.transform = camera_to_world(world)?;
        Some(navigation)
    }

    pub fn go_to(&mut self, world: &mut World, place: Navigation) {
        let Some(camera) = world.camera() else { return };
        place_in_world(world, camera, place.transform);
        self.navigation = Some(place);
    }

    /// Moves the camera, if `movement` does anything.
    pub fn drive(&mut self, world: &mut World, movement: impl FnOnce(&mut Navigation)) {
        let Some(before) = self.place(world) else { return };
        let mut after = before;
        movement(&mut after);
        if after != before && after.transform.is_finite() && after.distance.is_normal() {
            self.go_to(world, after);
            // Coming closer makes nothing larger in a parallel projection.
            if let Some(Projection::Orthographic { scale }) = optics(world).map(|camera| &mut camera.projection) {
                *scale *= after.distance / before.distance;
            }
        }
    }

    /// Makes an image of this size show all that the scene's `film` would, and more at two of its edges.
    pub fn fit(&self, world: &mut World, film: Vec2, image: Vec2) {
        let (Some((_, home)), Some(camera)) = (&self.home, optics(world)) else { return };
        camera.window = widened(home.window, film, image);
    }

    /// Fits `bounds` in the view, without turning.
    pub fn frame(&mut self, world: &mut World, bounds: Bounds) {
        let fit = match optics(world).map(|camera| camera.projection) {
            Some(Projection::Perspective { fov }) => bounds.radius() / (fov / 2.0).sin() * MARGIN,
            Some(Projection::Orthographic { scale }) => bounds.radius() / scale * self.scale() * MARGIN,
            _ => self.scale(),
        };
        self.drive(world, |navigation| {
            navigation.focus_on(bounds.center());
            navigation.approach(if fit > 0.0 { fit / navigation.distance } else { 1.0 });
        });
    }

    pub fn reset(&mut self, world: &mut World) {
        if let (Some((place, camera)), Some(current)) = (self.home.clone(), optics(world)) {
            *current = Camera { window: current.window, ..camera };
            self.go_to(world, place);
        }
    }

    pub fn next_camera(&mut self, world: &mut World) {
        let cameras = cameras(world);
        if let Some(current) = cameras.iter().position(|&camera| Some(camera) == world.camera()) {
            self.reset(world);
            // It gets its own screen window back, which `fit` starts from when it is next in use.
            if let (Some((_, home)), Some(camera)) = (&self.home, optics(world)) {
                camera.window = home.window;
            }
            world.set_camera(cameras[(current + 1) % cameras.len()]);
            *self = Self::new(world);
        }
    }
}

fn camera_to_world(world: &World) -> Option<Affine3A> {
    let entity = world.camera()?;
    Some(world.get::<Camera>(entity).ok()?.placed_by(world.world_transform(entity)))
}

fn optics(world: &mut World) -> Option<&mut Camera> {
    world.get_mut::<Camera>(world.camera()?).ok()
}
