//! Builds pbrt's lights.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{Affine3A, UVec2, Vec3};

use super::Version;
use super::builder::Builder;
use super::entity::Entity;
use super::textures::surface_image;
use crate::{
    Bitmap, Emission, EnvironmentMap, Error, Integrator, Light, Node, Portal, Scene, SphereLayout, SpotFalloff, Wrap,
    look_at, luminance,
};

impl Builder<'_> {
    pub fn light(&mut self, entity: &Entity) -> Result<Option<Node>, Error> {
        let (from, to) = (entity.triple("from", Vec3::ZERO), entity.triple("to", Vec3::Z));
        let position = project(entity, from);
        let aimed = || {
            let direction = entity.transform.transform_vector3(to - from).try_normalize();
            let direction = direction.ok_or_else(|| entity.error("\"from\" and \"to\" are the same point"))?;
            Ok(Affine3A { translation: position.into(), ..look_at(Vec3::ZERO, direction, Vec3::Y) })
        };
        let (transform, light) = match entity.kind() {
            "goniometric" | "projection" => {
                let (axes, light) = self.image_light(entity)?;
                (Affine3A::from_mat3_translation(axes, project(entity, Vec3::ZERO)), light)
            }
            "point" => {
                // pbrt-v3 applies `from` after the transform.
                let position = self.version.pick(from + project(entity, Vec3::ZERO), position);
                let intensity = self.scaled_to(entity, "I", "power", || 4.0 * PI)?;
                (Affine3A::from_translation(position), Light::Point { intensity, range: f32::INFINITY })
            }
            "spot" => (aimed()?, self.spot(entity)?),
            "distant" => {
                (aimed()?, Light::Directional { irradiance: self.scaled_to(entity, "L", "illuminance", || 1.0)? })
            }
            "infinite" | "exinfinite" => match self.environment(entity)? {
                // It is the same in all directions, so its transform may be anything.
                light @ Light::Environment { map: None, .. } => (Affine3A::IDENTITY, light),
                light => (Affine3A { matrix3: entity.transform.matrix3, ..Affine3A::IDENTITY }, light),
            },
            kind => {
                self.unsupported(entity, format!("the light \"{kind}\" (left out)"));
                return Ok(None);
            }
        };
        crate::shapes::check_transform(transform).map_err(|cause| entity.error(cause))?;
        Ok(Some(Node { name: Some(format!("{} light", entity.kind())), transform, ..light.into() }))
    }

    /// Warns, as pbrt does, of a scene that will be black.
    pub fn check_lit(&mut self, scene: &Scene) {
        let has_lights = !self.description.lights.is_empty()
            || self.description.shapes.iter().any(|shape| shape.appearance.area_light.is_some());
        let needs_lights = !matches!(scene.film.integrator, Integrator::AmbientOcclusion { .. });
        if let Some(world) = self.description.world.filter(|_| needs_lights && !has_lights) {
            self.report.diagnostics.warn(&world.location, "the scene has no lights");
        }
    }

    /// What an `AreaLightSource` emits, before any `power` is applied.
    pub fn emission(&mut self, index: usize) -> Result<Option<Emission>, Error> {
        let build = |builder: &mut Self, entity: &Entity| {
            if !matches!(entity.kind(), "diffuse" | "area") {
                builder.unsupported(entity, format!("the area light \"{}\" (left dark)", entity.kind()));
                return Ok(None);
            }
            Ok(Some(Emission {
                radiance: builder.emitted(entity, "L")?,
                texture: builder.image(entity, "an even light")?.map(|image| surface_image(image, Wrap::Clamp)),
                two_sided: entity.bool("twosided", false),
            }))
        };
        self.once(index, |builder| &mut builder.emissions, build)
    }

    /// The `power` or `illuminance` that a pbrt-v4 light asks for.
    pub fn target(&self, light: &Entity, name: &str) -> Option<f32> {
        Some(light.float(name, 0.0)).filter(|&target| target > 0.0 && self.version == Version::V4)
    }

    /// A light's colour, scaled to meet its `target`, of which a colour of 1 gives `unit`.
    pub fn scaled_to(
        &mut self,
        light: &Entity,
        color: &str,
        target: &str,
        unit: impl Fn() -> f32,
    ) -> Result<Vec3, Error> {
        let scale = self.target(light, target).map_or(1.0, |target| target / unit());
        light.checked_color(self.emitted(light, color)? * scale)
    }

    fn spot(&mut self, entity: &Entity) -> Result<Light, Error> {
        let cone = entity.float("coneangle", 30.0);
        let outer_angle = cone.to_radians().clamp(0.0, PI);
        let inner_angle = (cone - entity.float("conedeltaangle", 5.0)).to_radians().abs().min(outer_angle);
        let solid_angle = TAU * (1.0 - inner_angle.cos().midpoint(outer_angle.cos()));
        let intensity = self.scaled_to(entity, "I", "power", || solid_angle)?;
        let falloff = self.version.pick(SpotFalloff::FourthPower, SpotFalloff::Smoothstep);
        Ok(Light::Spot { intensity, range: f32::INFINITY, inner_angle, outer_angle, falloff })
    }

    fn environment(&mut self, entity: &Entity) -> Result<Light, Error> {
        let (image, portal) = (self.image(entity, "an even light")?, portal(entity)?);
        let radiance = self.scaled_to(entity, "L", "illuminance", || image.as_deref().map_or(PI, upper_illuminance))?;
        let white = || Arc::new(Bitmap::from_fn("white", UVec2::ONE, |_| Vec3::ONE));
        let map = image.or_else(|| portal.map(|_| white())).map(|image| {
            let is_equal_area = self.version == Version::V4 && image.size.x == image.size.y;
            EnvironmentMap {
                image,
                layout: if is_equal_area { SphereLayout::EqualArea } else { SphereLayout::LatLong },
                portal,
            }
        });
        Ok(Light::Environment { radiance, map })
    }
}

/// A portal's corners are in world space, whatever the light's transform.
fn portal(light: &Entity) -> Result<Option<Portal>, Error> {
    /// The cosine by which its angles may be off.
    const TOLERANCE: f32 = 1e-2;
    let (corner, edges, opposite) = match *light.triples("portal") {
        [] => return Ok(None),
        [corner, next, opposite, last] => (corner, [next - corner, last - corner], opposite),
        ref other => return Err(light.error(format!("\"portal\" needs 4 corners, not {}", other.len()))),
    };
    let diagonal = edges[0] + edges[1];
    let is_rectangle = edges[0].cross(edges[1]).length().is_normal()
        && edges[0].normalize().dot(edges[1].normalize()).abs() < TOLERANCE
        && opposite.distance(corner + diagonal) < TOLERANCE * diagonal.length();
    if is_rectangle { Ok(Some(Portal { corner, edges })) } else { Err(light.error("\"portal\" is not a rectangle")) }
}

/// A point of a light's space, in the world.
fn project(light: &Entity, point: Vec3) -> Vec3 {
    light.transform.transform_point3(point) / light.last_row.dot(point.extend(1.0))
}

/// What pbrt-v4 takes as the illuminance from the upper half of an equal-area map. It gives each pixel half of its
/// true solid angle, and scenes are lit to suit.
fn upper_illuminance(image: &Bitmap) -> f32 {
    let size = image.size.as_vec2();
    let pixel = |x: u32, y: u32| {
        let radius = (2.0 * (glam::uvec2(x, y).as_vec2() + 0.5) / size - 1.0).abs().element_sum();
        luminance(image.texel(x, y).truncate()) * (1.0 - radius * radius).max(0.0)
    };
    let sum: f32 = (0..image.size.y).map(|y| (0..image.size.x).map(|x| pixel(x, y)).sum::<f32>()).sum();
    sum * TAU / size.element_product()
}
