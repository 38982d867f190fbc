//! Builds pbrt's `goniometric` and `projection` lights.

use std::sync::Arc;

use glam::{Mat3, UVec2, Vec3, vec3};

use super::Version;
use super::builder::Builder;
use super::entity::Entity;
use crate::{Bitmap, Channel, Error, Light, LightImage, SphereLayout, Throw, luminance};

/// Both versions put a profile's pole on y.
const SWAP_Y_AND_Z: Mat3 = Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::Y);
/// A transform that changes lengths by no more than this between directions counts as even.
const STRETCH_TOLERANCE: f32 = 1e-2;

impl Builder<'_> {
    /// The light, and its node's axes.
    pub fn image_light(&mut self, entity: &Entity) -> Result<(Mat3, Light), Error> {
        let white = || Arc::new(Bitmap::from_fn("white", UVec2::ONE, |_| Vec3::ONE));
        let image = self.image(entity, "an even light")?.unwrap_or_else(white);
        let (axes, image, throw) = match (entity.kind(), self.version) {
            ("goniometric", Version::V3) => (SWAP_Y_AND_Z, image, Throw::Around(SphereLayout::LatLong)),
            ("goniometric", Version::V4) => {
                (SWAP_Y_AND_Z, self.grey_square(entity, &image)?, Throw::Around(SphereLayout::EqualArea))
            }
            // A projector shines along +z, and pbrt-v3's throws its slide upside down.
            _ => {
                let throw = slide(entity, self.version, image.size)?;
                (Mat3::from_diagonal(vec3(1.0, self.version.pick(-1.0, 1.0), -1.0)), image, throw)
            }
        };
        let to_world = Mat3::from(entity.transform.matrix3);
        let squares = to_world.transpose() * to_world;
        if !(squares / squares.x_axis.x).abs_diff_eq(Mat3::IDENTITY, 2.0 * STRETCH_TOLERANCE) {
            self.unsupported(entity, "an uneven scale on a light with an image (not stretched)");
        }
        let shape = LightImage { image, throw, nearest: self.version == Version::V4 };
        let intensity = self.scaled_to(entity, "I", "power", || luminance(shape.integral()))?;
        Ok((to_world * axes, Light::Image { intensity, shape }))
    }

    /// pbrt-v4 takes the mean of a profile's channels.
    fn grey_square(&mut self, entity: &Entity, image: &Bitmap) -> Result<Arc<Bitmap>, Error> {
        let UVec2 { x, y } = image.size;
        if x != y {
            return Err(
                entity.error(format!("a goniometric light needs an equal-area square, not an image of {x}x{y}"))
            );
        }
        self.folder.budget.charge_array::<[f32; 4]>(x as usize * y as usize).map_err(|cause| entity.error(cause))?;
        Ok(Arc::new(Bitmap::from_fn(&image.name, image.size, |at| Channel::Average.of(image.texel(at.x, at.y)))))
    }
}

/// The field of view spans the image's shorter side.
fn slide(entity: &Entity, version: Version, size: UVec2) -> Result<Throw, Error> {
    let degrees = entity.positive("fov", version.pick(45.0, 90.0))?;
    if degrees >= 180.0 {
        return Err(entity.error(format!("\"fov\" must be below 180, not {degrees}")));
    }
    Ok(Throw::Slide((degrees.to_radians() / 2.0).tan() * size.as_vec2() / size.min_element() as f32))
}
