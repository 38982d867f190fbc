//! Builds pbrt's camera.

use glam::{Affine3A, Vec2, vec2, vec3};

use super::builder::Builder;
use super::entity::Entity;
use super::syntax::Keyword;
use crate::shapes::check_transform;
use crate::{Camera, Error, Node, Projection, Scene, ScreenWindow, SphereLayout};

const DEFAULT_FOV: f32 = 90.0;

impl Builder<'_> {
    pub fn add_camera(&mut self, scene: &mut Scene) -> Result<(), Error> {
        // The camera's medium may be defined anywhere in the scene.
        const END_OF_SCENE: usize = usize::MAX - 1;
        let mut camera = Camera {
            window: ScreenWindow::FitShorterSide,
            medium: self.media(self.description.camera_media, END_OF_SCENE)?.outside,
            ..Camera::perspective(DEFAULT_FOV.to_radians())
        };
        let entity = self.description.options.get(&Keyword::Camera);
        if let Some(entity) = entity {
            if check_transform(entity.transform).is_err() {
                return Err(entity.error("the camera's transform is singular, or too large"));
            }
            if entity.is_projective() {
                self.unsupported(entity, "a projective transform of the camera (its affine part)");
            }
            camera.projection = self.projection(entity)?;
            camera.window = screen_window(entity)?;
            if !matches!(camera.projection, Projection::Spherical(_)) {
                camera.lens_radius = entity.float("lensradius", 0.0).max(0.0);
            }
            if camera.lens_radius > 0.0 {
                camera.focus_distance = entity.positive("focaldistance", 1e6)?;
            }
            if entity.kind() == "realistic" {
                self.fit_lens(entity, &mut camera, &mut scene.film)?;
            }
        }
        // pbrt's camera looks along +z. A field of view with a negative tangent turns the image upside down.
        let upright = entity
            .filter(|it| it.kind() == "perspective")
            .map_or(1.0, |it| half_fov_degrees(it).to_radians().tan().signum());
        let turned = Affine3A::from_scale(vec3(upright, upright, -1.0));
        let placement = entity.map(|entity| self.placement(entity, &mut scene.nodes)).transpose()?;
        let (parent, transform) = placement.unwrap_or_default();
        scene.nodes.push(Node { name: Some("camera".into()), parent, transform: transform * turned, ..camera.into() });
        Ok(())
    }

    fn projection(&mut self, entity: &Entity) -> Result<Projection, Error> {
        Ok(match (entity.kind(), entity.string("mapping")) {
            ("perspective" | "realistic", _) => {
                let degrees = 2.0 * half_fov_degrees(entity);
                let within_turn = degrees.rem_euclid(360.0);
                if within_turn % 180.0 == 0.0 {
                    return Err(entity.error(format!("\"fov\" must be between 0 and 180 degrees, not {degrees}")));
                }
                Projection::Perspective { fov: within_turn.min(360.0 - within_turn).to_radians() }
            }
            ("orthographic", _) => Projection::Orthographic { scale: 1.0 },
            ("environment", _) | ("spherical", Some("equirectangular")) => Projection::Spherical(SphereLayout::LatLong),
            ("spherical", None | Some("equalarea")) => Projection::Spherical(SphereLayout::EqualArea),
            ("spherical", Some(other)) => return Err(entity.error(format!("no camera mapping is named \"{other}\""))),
            (kind, _) => {
                self.unsupported(entity, format!("the camera \"{kind}\" (drawn through a pinhole)"));
                Projection::Perspective { fov: 45f32.to_radians() }
            }
        })
    }
}

fn half_fov_degrees(camera: &Entity) -> f32 {
    Some(camera.float("halffov", 0.0)).filter(|&half| half > 0.0).unwrap_or(camera.float("fov", DEFAULT_FOV) / 2.0)
}

fn screen_window(entity: &Entity) -> Result<ScreenWindow, Error> {
    Ok(match entity.window("screenwindow") {
        Some([left, right, bottom, top]) if left == right || bottom == top => {
            return Err(entity.error("the screen window is empty"));
        }
        Some([left, right, bottom, top]) => ScreenWindow::Fixed { min: vec2(left, bottom), max: vec2(right, top) },
        None if entity.floats("frameaspectratio").is_empty() => ScreenWindow::FitShorterSide,
        None => {
            let aspect = entity.positive("frameaspectratio", 1.0)?.max(f32::EPSILON);
            let max = vec2(aspect, aspect.recip()).max(Vec2::ONE);
            ScreenWindow::Fixed { min: -max, max }
        }
    })
}
