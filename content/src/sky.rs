//! The sun and a clear sky, as seen from the ground.
//!
//! Sunlight is scattered once by air (Rayleigh) and by haze (Mie), and dimmed by both and by ozone, along each ray
//! through a spherical atmosphere (Nishita et al. 1993). The light that is scattered more often is taken to be the same
//! everywhere and in all directions. The coefficients are Bruneton and Neyret's (2008), and ozone is Hillaire's (2020).
//!
//! Lengths are in kilometres, and +z is up.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};

const EARTH_RADIUS: f32 = 6360.0;
const ATMOSPHERE_RADIUS: f32 = 6420.0;
/// Where the sky is seen from.
const EYE: Vec3 = vec3(0.0, 0.0, EARTH_RADIUS + 0.05);

/// Air's scattering coefficient at sea level, and the height over which it falls by a factor of e.
const AIR_SCATTERING: Vec3 = vec3(5.8e-3, 13.5e-3, 33.1e-3);
const AIR_HEIGHT: f32 = 8.0;
/// The same for haze, with the share of its extinction that is scattering, and the asymmetry of that.
const HAZE_SCATTERING: f32 = 21e-3;
const HAZE_HEIGHT: f32 = 1.2;
const HAZE_ALBEDO: f32 = 0.9;
const HAZE_ASYMMETRY: f32 = 0.76;
/// Ozone's absorption at the middle of its layer, the height of that, and the distance at which the layer ends.
const OZONE_ABSORPTION: Vec3 = vec3(0.65e-3, 1.881e-3, 0.085e-3);
const OZONE_HEIGHT: f32 = 25.0;
const OZONE_REACH: f32 = 15.0;

const GROUND_ALBEDO: f32 = 0.2;
/// The sun's irradiance above the atmosphere. On the ground, a white surface that faces a high sun shows at about 1.
const SOLAR_IRRADIANCE: f32 = 3.5;

/// How many pieces a ray from the eye is cut into, and a ray to the sun.
const EYE_STEPS: u32 = 24;
const SUN_STEPS: u32 = 8;
/// The light of the whole sky is summed over this many rings of this many directions.
const RINGS: u32 = 16;

/// Where the sun stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// Its angle above the horizon, in degrees.
    pub elevation: f32,
    /// Its angle about the upward axis, in degrees: from +z towards +x if +y is up, and from -y towards +x if +z is.
    pub azimuth: f32,
}

impl Default for Sun {
    /// High enough to reach the floor of a courtyard, and off the axes that walls follow.
    fn default() -> Self {
        Self { elevation: 60.0, azimuth: 65.0 }
    }
}

impl Sun {
    /// Towards it, in a panorama's space. That is left-handed.
    pub(crate) fn direction(self) -> Vec3 {
        direction(self.elevation.to_radians().sin(), -self.azimuth.to_radians())
    }
}

/// The light under one sun.
pub(crate) struct Sky {
    to_sun: Vec3,
    /// The mean over all directions of the light that has been scattered once.
    ambient: Vec3,
    /// The radiance of the ground.
    ground: Vec3,
}

impl Sky {
    pub fn new(sun: Sun) -> Self {
        let mut sky = Self { to_sun: sun.direction(), ambient: Vec3::ZERO, ground: Vec3::ZERO };
        let mean_above = sky.mean_above(|_| 1.0);
        sky.ambient = (mean_above + sky.ground_radiance()) / 2.0;
        sky.ground = sky.ground_radiance();
        sky
    }

    /// On a surface on the ground that faces the sun.
    pub fn sun_irradiance(&self) -> Vec3 {
        self.sunlight_at(EYE)
    }

    /// The radiance from a direction, without the sun's own disc.
    pub fn radiance(&self, direction: Vec3) -> Vec3 {
        let to_ground = distance_to_ground(EYE, direction);
        let cosine = direction.dot(self.to_sun);
        let (air_phase, haze_phase) = (rayleigh_phase(cosine), cornette_shanks_phase(cosine));
        let (mut radiance, mut transmittance) = (Vec3::ZERO, Vec3::ONE);
        for (distance, length) in pieces(to_ground.unwrap_or_else(|| distance_to_space(EYE, direction)), EYE_STEPS) {
            let point = EYE + distance * direction;
            let Atmosphere { air, haze, extinction } = Atmosphere::at(point);
            let scattered =
                self.sunlight_at(point) * (air * air_phase + haze * haze_phase) + self.ambient * (air + haze);
            // Within a piece the coefficients are constant, so its integral has a closed form.
            let passed = (-extinction * length).exp();
            radiance += transmittance * scattered * (1.0 - passed) / extinction;
            transmittance *= passed;
        }
        if to_ground.is_some() { radiance + transmittance * self.ground } else { radiance }
    }

    fn sunlight_at(&self, point: Vec3) -> Vec3 {
        if distance_to_ground(point, self.to_sun).is_some() {
            return Vec3::ZERO;
        }
        let mut optical_depth = Vec3::ZERO;
        for (distance, length) in pieces(distance_to_space(point, self.to_sun), SUN_STEPS) {
            optical_depth += Atmosphere::at(point + distance * self.to_sun).extinction * length;
        }
        SOLAR_IRRADIANCE * (-optical_depth).exp()
    }

    fn ground_radiance(&self) -> Vec3 {
        let from_sky = TAU * self.mean_above(|direction| direction.z);
        GROUND_ALBEDO / PI * (from_sky + self.sun_irradiance() * self.to_sun.z.max(0.0))
    }

    /// The mean over the upper hemisphere of the radiance times `weight`.
    fn mean_above(&self, weight: impl Fn(Vec3) -> f32) -> Vec3 {
        let middle = |index: u32| (index as f32 + 0.5) / RINGS as f32;
        let mut sum = Vec3::ZERO;
        for ring in 0..RINGS {
            for step in 0..RINGS {
                let direction = direction(middle(ring), TAU * middle(step));
                sum += weight(direction) * self.radiance(direction);
            }
        }
        sum / (RINGS * RINGS) as f32
    }
}

/// The coefficients at one point.
struct Atmosphere {
    /// What air scatters, and what haze does.
    air: Vec3,
    haze: f32,
    extinction: Vec3,
}

impl Atmosphere {
    fn at(point: Vec3) -> Self {
        let height = (point.length() - EARTH_RADIUS).max(0.0);
        let air = AIR_SCATTERING * (-height / AIR_HEIGHT).exp();
        let haze = HAZE_SCATTERING * (-height / HAZE_HEIGHT).exp();
        let ozone = OZONE_ABSORPTION * (1.0 - (height - OZONE_HEIGHT).abs() / OZONE_REACH).max(0.0);
        Self { air, haze, extinction: air + haze / HAZE_ALBEDO + ozone }
    }
}

/// The unit vector with this `z`, at this angle from +x towards +y.
fn direction(z: f32, angle: f32) -> Vec3 {
    let radius = (1.0 - z * z).max(0.0).sqrt();
    vec3(radius * angle.cos(), radius * angle.sin(), z)
}

/// The middle and the length of each piece of a ray. They are shortest at its start, where the air is densest.
fn pieces(length: f32, count: u32) -> impl Iterator<Item = (f32, f32)> {
    let edge = move |index: u32| length * (index as f32 / count as f32).powi(2);
    (0..count).map(move |index| (edge(index).midpoint(edge(index + 1)), edge(index + 1) - edge(index)))
}

/// The two distances at which a ray's line meets a sphere about the earth's centre.
fn crossings(origin: Vec3, direction: Vec3, radius: f32) -> Option<[f32; 2]> {
    let (to_nearest, from_centre) = (-origin.dot(direction), origin.length());
    let discriminant = to_nearest * to_nearest - (from_centre - radius) * (from_centre + radius);
    (discriminant >= 0.0).then(|| [to_nearest - discriminant.sqrt(), to_nearest + discriminant.sqrt()])
}

fn distance_to_ground(origin: Vec3, direction: Vec3) -> Option<f32> {
    let [entry, exit] = crossings(origin, direction, EARTH_RADIUS)?;
    (entry + exit > 0.0).then_some(entry.max(0.0))
}

fn distance_to_space(origin: Vec3, direction: Vec3) -> f32 {
    crossings(origin, direction, ATMOSPHERE_RADIUS).map_or(0.0, |[_, exit]| exit)
}

fn rayleigh_phase(cosine: f32) -> f32 {
    3.0 / (16.0 * PI) * (1.0 + cosine * cosine)
}

/// Cornette and Shanks's (1992) approximation of Mie scattering.
fn cornette_shanks_phase(cosine: f32) -> f32 {
    let g = HAZE_ASYMMETRY;
    let peak = (1.0 + g * g - 2.0 * g * cosine).powf(-1.5);
    3.0 / (8.0 * PI) * (1.0 - g * g) / (2.0 + g * g) * (1.0 + cosine * cosine) * peak
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::luminance;

    fn sky(elevation: f32) -> Sky {
        Sky::new(Sun { elevation, azimuth: 0.0 })
    }

    #[test]
    fn each_phase_function_integrates_to_one() {
        const STEPS: u32 = 10_000;
        for phase in [rayleigh_phase, cornette_shanks_phase] {
            let sum: f32 = (0..STEPS).map(|step| phase(2.0 * (step as f32 + 0.5) / STEPS as f32 - 1.0)).sum();
            assert!((sum * 2.0 * TAU / STEPS as f32 - 1.0).abs() < 1e-3, "{sum}");
        }
    }

    #[test]
    fn the_sun_overhead_is_dimmed_by_one_column_of_the_atmosphere() {
        let column =
            AIR_SCATTERING * AIR_HEIGHT + HAZE_SCATTERING / HAZE_ALBEDO * HAZE_HEIGHT + OZONE_ABSORPTION * OZONE_REACH;
        let share = sky(90.0).sun_irradiance() / SOLAR_IRRADIANCE;
        assert!(share.abs_diff_eq((-column).exp(), 0.01), "{share}");
    }

    #[test]
    fn the_day_is_blue_and_the_sunset_red() {
        let (day, sunset) = (sky(60.0), sky(2.0));
        let overhead = day.radiance(Vec3::Z);
        assert!(overhead.z > overhead.y && overhead.y > overhead.x, "{overhead}");
        assert!(sunset.sun_irradiance().x > 10.0 * sunset.sun_irradiance().z);
        assert_eq!(sky(-3.0).sun_irradiance(), Vec3::ZERO);
        // On a clear day, a tenth to a fifth of the light on the ground comes from the sky.
        let from_sky = luminance(TAU * day.mean_above(|direction| direction.z));
        let share = from_sky / (from_sky + luminance(day.sun_irradiance()) * day.to_sun.z);
        assert!((0.08..0.2).contains(&share), "{share}");
    }
}
