//! Reads pbrt's film, pixel filter, sampler and integrator.

use glam::{UVec2, Vec2, vec2};

use super::Version;
use super::builder::Builder;
use super::entity::Entity;
use super::syntax::Keyword;
use crate::spectrum::daylight_balance;
use crate::{Error, Film, Filter, FilterKind, limits};

impl Builder<'_> {
    /// The image that the scene asks for. This also sets the white balance, so it comes before any light.
    pub fn film(&mut self) -> Result<Film, Error> {
        let option = |keyword| self.description.options.get(&keyword);
        let usual_filter = self.version.pick(FilterKind::Box, FilterKind::Gaussian { sigma: 0.5 });
        let mut film = Film { filter: Filter::new(usual_filter), samples: 16, max_depth: 5, ..Film::default() };
        if let Some(sampler) = option(Keyword::Sampler) {
            let count = |name, default| sampler.integer(name, default).max(1).cast_unsigned();
            film.samples = match sampler.kind() {
                "stratified" => count("xsamples", 4).saturating_mul(count("ysamples", 4)),
                _ => count("pixelsamples", 16),
            };
        }
        if let Some(integrator) = option(Keyword::Integrator) {
            film.max_depth = integrator.integer("maxdepth", 5).max(0).cast_unsigned();
        }
        if let Some(camera) = option(Keyword::Camera).filter(|_| self.version == Version::V4) {
            film.scale = (camera.float("shutterclose", 1.0) - camera.float("shutteropen", 0.0)).abs();
        }
        if let Some(filter) = option(Keyword::PixelFilter) {
            film.filter = self.filter(filter)?;
        }
        if let Some(entity) = option(Keyword::Film) {
            let side = |name, default| entity.count(name, default, 1..=limits::IMAGE_SIDE);
            film.size = UVec2::new(side("xresolution", 1280)?, side("yresolution", 720)?);
            film.crop = crop(entity, film.size.as_vec2())?;
            film.scale *= match self.version {
                Version::V3 => entity.positive("scale", 1.0)?,
                Version::V4 => self.sensor(entity)?,
            };
            entity.checked_color(glam::Vec3::splat(film.scale))?;
        }
        Ok(film)
    }

    /// Sets the white balance, and returns the sensor's gain.
    fn sensor(&mut self, film: &Entity) -> Result<f32, Error> {
        if let Some(sensor) = film.string("sensor").filter(|&sensor| sensor != "cie1931") {
            self.unsupported(film, format!("the sensor \"{sensor}\" (seen as the eye sees it)"));
        }
        match film.float("whitebalance", 0.0) {
            0.0 => {}
            kelvin @ 1000.0.. => self.white_balance = daylight_balance(kelvin),
            kelvin => return Err(film.error(format!("\"whitebalance\" must be at least 1000 K, not {kelvin}"))),
        }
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
            other => return Err(entity.error(format!("no pixel filter is named \"{other}\""))),
        };
        let [x, y] = self.version.pick(["xwidth", "ywidth"], ["xradius", "yradius"]);
        Ok(Filter { kind, radius: vec2(entity.positive(x, radius)?, entity.positive(y, radius)?) })
    }
}

fn crop(film: &Entity, size: Vec2) -> Result<[Vec2; 2], Error> {
    let [first, second] = match (film.window("cropwindow")?, film.integers("pixelbounds")) {
        (Some([left, right, top, bottom]), _) => [vec2(left, top), vec2(right, bottom)],
        (None, []) => [Vec2::ZERO, Vec2::ONE],
        // A crop is rounded up to whole pixels, so a little is taken off against rounding errors.
        (None, &[left, right, top, bottom]) => {
            [(left, top), (right, bottom)].map(|(x, y)| (vec2(x as f32, y as f32) - 0.05) / size)
        }
        _ => return Err(film.error("\"pixelbounds\" needs four numbers")),
    };
    let crop = [first.min(second), first.max(second)].map(|corner| corner.clamp(Vec2::ZERO, Vec2::ONE));
    let [start, end] = crop.map(|corner| (corner * size).ceil());
    if start.cmplt(end).all() { Ok(crop) } else { Err(film.error("the crop window holds no pixel")) }
}
