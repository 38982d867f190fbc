//! Chooses a scene's surroundings, and supplies them for a model that comes with none.

use std::f32::consts::{PI, TAU};
use std::path::Path;
use std::sync::Arc;

use glam::{Affine3A, Mat3, UVec2, Vec3, vec3};
use rustc_hash::FxHashSet;

use crate::framing::Framing;
use crate::sky::{Sky, Sun};
use crate::{
    Bitmap, Convention, Emission, EnvironmentMap, Error, Light, LightOrigin, Node, Scene, SphereLayout, Texture,
    look_at,
};

/// The width of the sky's panorama, in texels.
const SKY_WIDTH: u32 = 512;

impl Scene {
    /// Surrounds the scene with an image, in place of any environment that it has.
    ///
    /// The image is a latitude-longitude panorama, or if it is square an equal-area map as in pbrt-v4. Its top is
    /// +y for a model, and for a pbrt scene the axis nearest to the camera's up.
    pub fn set_environment(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let image = Arc::new(Bitmap::load(&path)?);
        let layout = if image.size.x == image.size.y { SphereLayout::EqualArea } else { SphereLayout::LatLong };
        for node in &mut self.nodes {
            node.light.take_if(|light| matches!(light, Light::Environment { .. }));
        }
        self.add_environment(EnvironmentMap::new(image, layout));
        self.files.push(path.as_ref().to_owned());
        Ok(())
    }

    /// Lights the scene with a sun and a clear sky, in place of any environment and directional lights that it has.
    pub fn set_sun(&mut self, sun: Sun) {
        for node in &mut self.nodes {
            node.light.take_if(|light| light.origin() != LightOrigin::Position);
        }
        let sky = Sky::new(sun);
        let image = Arc::new(panorama("sky", SKY_WIDTH, |direction| sky.radiance(direction)));
        self.add_environment(EnvironmentMap::new(image, SphereLayout::LatLong));
        // As a light of its own, and not a spot in the map, the sun is found by every surface that it reaches.
        let transform = look_at(self.panorama_to_world() * sun.direction(), Vec3::ZERO, self.up());
        let light = Light::Directional { irradiance: sky.sun_irradiance() };
        self.nodes.push(Node { name: Some("sun".into()), transform, ..light.into() });
    }

    /// Gives a model that has no camera one that shows all of it, and a model that has no light a soft studio. A file
    /// with its own camera and an emitter is lit as it means to be, and so is a pbrt scene. Points and lines are made
    /// one pixel wide for the film and the camera.
    pub fn frame_and_light(&mut self) {
        self.frame_and_light_for(&Framing::default());
    }

    /// The same, with these changes to the camera.
    pub fn frame_and_light_for(&mut self, framing: &Framing) {
        let has_camera = self.first_camera().is_some();
        self.frame(framing);
        let has_light = || self.nodes.iter().any(|node| node.light.is_some()) || (has_camera && self.has_emitter());
        if self.convention == Convention::Gltf && !has_light() {
            self.add_environment(EnvironmentMap::new(Arc::new(studio()), SphereLayout::LatLong));
        }
        self.size_strokes();
    }

    /// Whether any surface gives light. Exporters often write a white emissive factor with a black texture.
    fn has_emitter(&self) -> bool {
        let mut seen = FxHashSet::default();
        let mut emissions = self.nodes.iter().filter_map(|node| node.object.as_ref()?.emission.as_ref());
        emissions.any(|Emission { radiance, texture, .. }| {
            let is_new = !matches!(texture, Some(Texture::Node(node)) if !seen.insert(Arc::as_ptr(node)));
            is_new && (*radiance * texture.as_ref().map_or(Vec3::ONE, Texture::average)).max_element() > 0.0
        })
    }

    fn add_environment(&mut self, map: EnvironmentMap) {
        let transform = Affine3A::from_mat3(self.panorama_to_world());
        let light = Light::Environment { radiance: Vec3::ONE, map: Some(map) };
        self.nodes.push(Node { name: Some("environment".into()), transform, ..light.into() });
    }

    fn panorama_to_world(&self) -> Mat3 {
        let up = self.up();
        // The middle of a panorama lies straight ahead of a camera that looks along -z, and is not mirrored.
        let behind = if up.z == 0.0 { Vec3::Z } else { Vec3::NEG_Y };
        Mat3::from_cols(behind, behind.cross(up), up)
    }
}

/// A neutral panorama: a grey gradient, darkest behind the model, with a key, a fill and a rim light. A white surface shows at about 1.
fn studio() -> Bitmap {
    // In the panorama's space +z is up, +x is towards the camera and +y is its left.
    let lamps =
        [(vec3(0.6, 0.5, 0.7), 0.3, 12.0), (vec3(0.5, -0.8, 0.2), 0.45, 2.0), (vec3(-0.7, -0.4, 0.6), 0.25, 8.0)];
    panorama("studio", 256, |direction| {
        let lamp = |&(center, radius, radiance): &(Vec3, f32, f32)| {
            radiance * (4.0 * (1.0 - direction.angle_between(center) / radius)).clamp(0.0, 1.0)
        };
        Vec3::splat(0.28 + 0.09 * direction.x + 0.12 * direction.z + lamps.iter().map(lamp).sum::<f32>())
    })
}

/// A latitude-longitude image of the radiance from each direction.
pub(crate) fn panorama(name: &str, width: u32, radiance: impl Fn(Vec3) -> Vec3) -> Bitmap {
    let size = UVec2::new(width, width / 2);
    Bitmap::from_fn(name, size, |pixel| {
        let place = (pixel.as_vec2() + 0.5) / size.as_vec2();
        radiance(Vec3::Z.rotate_y(PI * place.y).rotate_z(TAU * place.x))
    })
}
