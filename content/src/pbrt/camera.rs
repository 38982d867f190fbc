//! Builds pbrt's camera.

use glam::{Affine3A, Vec2, vec2, vec3};

use super::builder::Builder;
use super::entity::Entity;
use super::syntax::Keyword;
use crate::{Camera, Error, Node, Projection, ScreenWindow, SphereLayout};

const DEFAULT_FOV: f32 = 90.0;

impl Builder<'_> {
    pub fn camera(&mut self) -> Result<Node, Error> {
        let mut camera = Camera {
            window: ScreenWindow::FitShorterSide,
            medium: self.media(self.description.camera_media)?.outside,
            ..Camera::perspective(DEFAULT_FOV.to_radians())
        };
        let entity = self.description.options.get(&Keyword::Camera);
        if let Some(entity) = entity {
            camera.projection = self.projection(entity)?;
            camera.window = screen_window(entity)?;
            if !matches!(camera.projection, Projection::Spherical(_)) {
                camera.lens_radius = entity.float("lensradius", 0.0).max(0.0);
            }
            if camera.lens_radius > 0.0 {
                camera.focus_distance = entity.positive("focaldistance", 1e6)?;
            }
        }
        // pbrt's camera looks along +z.
        let turned = Affine3A::from_scale(vec3(1.0, 1.0, -1.0));
        let transform = entity.map_or(Affine3A::IDENTITY, |entity| entity.transform) * turned;
        Ok(Node { name: Some("camera".into()), transform, ..camera.into() })
    }

    fn projection(&mut self, entity: &Entity) -> Result<Projection, Error> {
        Ok(match (entity.kind(), entity.string("mapping")) {
            ("perspective", _) => {
                let half = entity.float("halffov", 0.0);
                let fov = if half > 0.0 { 2.0 * half } else { entity.float("fov", DEFAULT_FOV) };
                if fov <= 0.0 || fov >= 180.0 {
                    return Err(entity.error(format!("\"fov\" must be between 0 and 180 degrees, not {fov}")));
                }
                Projection::Perspective { fov: fov.to_radians() }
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

fn screen_window(entity: &Entity) -> Result<ScreenWindow, Error> {
    Ok(match entity.window("screenwindow")? {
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
