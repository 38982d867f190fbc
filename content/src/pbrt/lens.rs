//! Builds pbrt's `realistic` camera.

use std::f32::consts::{PI, SQRT_2};
use std::fmt::Display;
use std::sync::Arc;

use super::builder::Builder;
use super::entity::Entity;
use super::parser;
use super::syntax::Keyword;
use crate::{Camera, CompoundLens, Error, Film, LensRow, Projection, ScreenWindow, files};

/// A lens's file and the film are in millimetres, and the scene in metres.
const MILLIMETRE: f32 = 1e-3;
const MOST_SURFACES: usize = 128;

impl Builder<'_> {
    /// Gives the camera its lens, and the thin one that is most like it. The lens's brightness goes to the film.
    pub fn fit_lens(&mut self, entity: &Entity, camera: &mut Camera, film: &mut Film) -> Result<(), Error> {
        let path = self.folder.resolve(entity.required_string("lensfile")?);
        let fault = |cause: &dyn Display| entity.error(format!("\"{}\": {cause}", path.display()));
        let bytes = files::read(&path).map_err(|cause| fault(&cause))?;
        let numbers = parser::parse_numbers(&files::text(&bytes), path.display().to_string().into());
        let rows = rows(&numbers.map_err(|error| fault(&error))?, entity.positive("aperturediameter", 1.0)?);
        let diagonal =
            self.description.options.get(&Keyword::Film).map_or(Ok(35.0), |it| it.positive("diagonal", 35.0))?;
        let (film_radius, focus_distance) = (diagonal * MILLIMETRE / 2.0, entity.positive("focusdistance", 10.0)?);
        let lens = rows.and_then(|rows| CompoundLens::new(&rows, focus_distance, film_radius));
        let lens = lens.map_err(|cause| fault(&cause))?;
        if entity.string("aperture").is_some_and(|shape| !shape.is_empty()) {
            self.unsupported(entity, "an aperture with a shape of its own (drawn round)");
        }
        self.report.diagnostics.add_for_hybrid(entity.location(), "the camera \"realistic\" (a thin lens)");

        let shutter = (entity.float("shutterclose", 1.0) - entity.float("shutteropen", 0.0)).abs();
        let is_simple = entity.bool("simpleweighting", true);
        let gain = self.version.pick(if is_simple { simple_gain(&lens) } else { shutter }, 1.0);
        film.scale = entity.checked_color(glam::Vec3::splat(film.scale * lens.brightness * gain))?.x;
        let half_side = film_radius * film.size.as_vec2().normalize().min_element();
        camera.projection = Projection::Perspective { fov: 2.0 * (half_side / lens.image_distance).atan() };
        camera.window = ScreenWindow::FitShorterSide;
        camera.lens_radius = lens.image_distance * (lens.brightness / PI).sqrt();
        camera.focus_distance = focus_distance;
        camera.compound_lens = Some(Arc::new(lens));
        Ok(())
    }
}

/// `stop` is the greatest diameter of a stop.
fn rows(numbers: &[f32], stop: f32) -> Result<Vec<LensRow>, String> {
    let (rows, excess) = numbers.as_chunks();
    if rows.is_empty() || rows.len() > MOST_SURFACES || !excess.is_empty() {
        let found = numbers.len();
        return Err(format!("a lens needs 4 numbers for each of 1 to {MOST_SURFACES} surfaces, and this has {found}"));
    }
    let row = |(number, &[radius, thickness, index, diameter]): (usize, &[f32; 4])| {
        if thickness < 0.0 || index < 0.0 || diameter <= 0.0 {
            return Err(format!("surface {} has a negative thickness or index, or no opening", number + 1));
        }
        let diameter = if radius == 0.0 { diameter.min(stop) } else { diameter };
        let [radius, thickness, opening] = [radius, thickness, diameter / 2.0].map(|length| length * MILLIMETRE);
        Ok(LensRow { radius, thickness, opening, index: if index == 0.0 { 1.0 } else { index } })
    };
    rows.iter().enumerate().map(row).collect()
}

/// pbrt-v3 divides by the solid angle of a box around the pupil of the film's middle, with the margin that it leaves.
fn simple_gain(lens: &CompoundLens) -> f32 {
    const RINGS: f32 = 64.0;
    const MARGIN_PER_OPENING: f32 = 2.0 * 3.0 * SQRT_2 / 1024.0;
    let (rear, pupil) = (lens.surfaces[0], lens.pupil([0.0, lens.film_radius / RINGS]));
    let size = pupil.map_or(glam::Vec2::ZERO, |pupil| pupil.corners[1] - pupil.corners[0]);
    rear.z * rear.z / (size + 2.0 * MARGIN_PER_OPENING * rear.opening).element_product()
}
