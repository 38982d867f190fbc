//! Reads pbrt's film, sensor, pixel filter and sampler.

use glam::{Mat3, UVec2, Vec2, vec2};

use super::Version;
use super::builder::Builder;
use super::entity::Entity;
use super::report::nearest;
use super::syntax::Keyword;
use crate::spectrum::{daylight_balance, sensor_names, sensor_response};
use crate::{Error, Film, Filter, FilterKind, limits};

/// The white balance of a named sensor that is given none.
const USUAL_KELVIN: f32 = 6500.0;

impl Builder<'_> {
    /// The image that the scene asks for. This also sets the white balance, so it comes before any light.
    pub fn film(&mut self) -> Result<Film, Error> {
        let options = &self.description.options;
        let option = |keyword| options.get(&keyword);
        let usual_filter = self.version.pick(FilterKind::Box, FilterKind::Gaussian { sigma: 0.5 });
        let mut film = Film { filter: Filter::new(usual_filter), samples: 16, max_depth: 5, ..Film::default() };
        if let Some(sampler) = option(Keyword::Sampler) {
            let count = |name, default| sampler.integer(name, default).max(1).cast_unsigned();
            film.samples = match sampler.kind() {
                "stratified" => count("xsamples", 4).saturating_mul(count("ysamples", 4)),
                _ => count("pixelsamples", 16),
            };
        }
        if let Some(camera) = option(Keyword::Camera) {
            film.scale = self.exposure_time(camera)?;
        }
        if let Some(filter) = option(Keyword::PixelFilter) {
            film.filter = self.filter(filter)?;
        }
        if let Some(entity) = option(Keyword::Film) {
            let side = |name, default| entity.count(name, default, 1..=limits::IMAGE_SIDE);
            film.size = UVec2::new(side("xresolution", 1280)?, side("yresolution", 720)?);
            film.crop = self.crop(entity, film.size.as_vec2())?;
            film.scale *= match self.version {
                Version::V3 => entity.positive("scale", 1.0)?,
                Version::V4 => self.sensor(entity)?,
            };
            entity.checked_color(glam::Vec3::splat(film.scale))?;
            let clamp = self.version.pick("maxsampleluminance", "maxcomponentvalue");
            if entity.float(clamp, f32::INFINITY).is_finite() {
                let fault = entity.error(format!("\"{clamp}\" darkens bright samples in pbrt"));
                self.report.warn(fault, "ignored: no light is lost");
            }
        }
        if let Some(integrator) = option(Keyword::Integrator) {
            self.read_integrator(integrator, &mut film);
        }
        Ok(film)
    }

    /// What the shutter multiplies the image by.
    fn exposure_time(&mut self, camera: &Entity) -> Result<f32, Error> {
        let time = camera.float("shutterclose", 1.0) - camera.float("shutteropen", 0.0);
        if time < 0.0 || time == 0.0 && self.version == Version::V4 {
            self.report.tolerate(camera.error("the shutter does not close after it opens"), "the times are swapped")?;
        }
        Ok(self.version.pick(1.0, time))
    }

    /// Sets the white balance, and returns the sensor's gain.
    fn sensor(&mut self, film: &Entity) -> Result<f32, Error> {
        let kelvin = match film.float("whitebalance", 0.0) {
            0.0 => None,
            kelvin @ 1000.0.. => Some(kelvin),
            kelvin => return Err(film.error(format!("\"whitebalance\" must be at least 1000 K, not {kelvin}"))),
        };
        self.white_balance = match film.string("sensor").unwrap_or("cie1931") {
            "cie1931" => kelvin.map_or(Mat3::IDENTITY, daylight_balance),
            name => sensor_response(name, kelvin.unwrap_or(USUAL_KELVIN)).ok_or_else(|| {
                film.error(format!("no sensor is named \"{name}\"{}", nearest(name, sensor_names().chain(["cie1931"]))))
            })?,
        };
        Ok(film.positive("iso", 100.0)? / 100.0)
    }

    fn filter(&self, entity: &Entity) -> Result<Filter, Error> {
        let (kind, radius) = match entity.kind() {
            "box" => (FilterKind::Box, 0.5),
            "triangle" => (FilterKind::Triangle, 2.0),
            "gaussian" if self.version == Version::V3 => {
                (FilterKind::Gaussian { sigma: (2.0 * entity.positive("alpha", 2.0)?).sqrt().recip() }, 2.0)
            }
            "gaussian" => (FilterKind::Gaussian { sigma: entity.positive("sigma", 0.5)? }, 1.5),
            "mitchell" => {
                (FilterKind::Mitchell { b: entity.float("B", 1.0 / 3.0), c: entity.float("C", 1.0 / 3.0) }, 2.0)
            }
            "sinc" => (FilterKind::Lanczos { tau: entity.positive("tau", 3.0)? }, 4.0),
            other => {
                let hint = nearest(other, ["box", "triangle", "gaussian", "mitchell", "sinc"]);
                return Err(entity.error(format!("no pixel filter is named \"{other}\"{hint}")));
            }
        };
        let [x, y] = self.version.pick(["xwidth", "ywidth"], ["xradius", "yradius"]);
        Ok(Filter { kind, radius: vec2(entity.positive(x, radius)?, entity.positive(y, radius)?) })
    }

    fn crop(&mut self, film: &Entity, size: Vec2) -> Result<[Vec2; 2], Error> {
        let [first, second] = match (film.window("cropwindow"), film.integers("pixelbounds")) {
            (Some([left, right, top, bottom]), bounds) => {
                if !bounds.is_empty() {
                    self.report.warn(film.error("there are both pixel bounds and a crop window"), "the window is used");
                }
                [vec2(left, top), vec2(right, bottom)]
            }
            // A crop is rounded up to whole pixels, so a little is taken off against rounding errors.
            (None, &[left, right, top, bottom]) => {
                let corners = [(left, top), (right, bottom)].map(|(x, y)| vec2(x as f32, y as f32));
                if corners.iter().any(|&corner| corner != corner.clamp(Vec2::ZERO, size)) {
                    self.report.warn(film.error("the pixel bounds reach beyond the image"), "clamped");
                }
                corners.map(|corner| (corner - 0.05) / size)
            }
            _ => [Vec2::ZERO, Vec2::ONE],
        };
        let crop = [first.min(second), first.max(second)].map(|corner| corner.clamp(Vec2::ZERO, Vec2::ONE));
        let [start, end] = crop.map(|corner| (corner * size).ceil());
        if start.cmplt(end).all() { Ok(crop) } else { Err(film.error("the crop window holds no pixel")) }
    }
}
