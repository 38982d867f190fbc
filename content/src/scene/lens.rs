//! A camera's lens as a row of glass surfaces (Kolb et al. 1995, "A realistic camera model for computer graphics").

use glam::{DMat2, DVec2, Vec2, Vec3, dvec2, vec2};

/// The film's radii for which the way through the lens is noted.
const PUPIL_RINGS: usize = 32;
/// The rays along each side of a search for a pupil. They are odd, so that its middle is tried.
const FINE_STEPS: u32 = 95;
const COARSE_STEPS: u32 = 31;
const OPAQUE: &str = "no light gets through it";

/// A lens in the camera's space. The film lies at z = 0, and the surfaces below it.
#[derive(Debug, PartialEq)]
pub struct CompoundLens {
    /// From the film outwards.
    pub surfaces: Vec<LensSurface>,
    /// The film's length for each unit of the camera's screen plane.
    pub image_distance: f32,
    /// Half of the film's diagonal.
    pub film_radius: f32,
    /// For even steps of that radius along +x, the low and the high corner of a rectangle in the plane of the first
    /// surface. All light for that part of the film passes it.
    pub pupils: Vec<[Vec2; 2]>,
    /// The irradiance in the middle of the film, for a radiance of 1.
    pub brightness: f32,
}

/// A spherical surface between two glasses, or a stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LensSurface {
    /// Where it meets the axis.
    pub z: f32,
    /// From there to its centre, along z. It is 0 for a stop.
    pub radius: f32,
    /// The radius of its rim.
    pub opening: f32,
    /// The index on the film's side over that on the scene's.
    pub index_ratio: f32,
}

/// One line of a lens's prescription, which runs from the scene to the film.
#[derive(Clone, Copy)]
pub(crate) struct LensRow {
    pub radius: f32,
    /// The gap to the next surface, and the index of what fills it.
    pub thickness: f32,
    pub index: f32,
    pub opening: f32,
}

impl CompoundLens {
    /// Places the lens so that it is focused on a plane this far from the film.
    pub(crate) fn new(rows: &[LensRow], focus_distance: f32, film_radius: f32) -> Result<Self, String> {
        let (gap, image_distance) = focus(rows, focus_distance.into()).ok_or("it cannot focus at that distance")?;
        let (mut surfaces, mut z) = (Vec::new(), -gap as f32);
        for (number, row) in rows.iter().enumerate().rev() {
            let outer = number.checked_sub(1).map(|number| rows[number]);
            let index_ratio = row.index / outer.map_or(1.0, |outer| outer.index);
            surfaces.push(LensSurface { z, radius: row.radius, opening: row.opening, index_ratio });
            z -= outer.map_or(0.0, |outer| outer.thickness);
        }
        let image_distance = image_distance as f32;
        let mut lens = Self { surfaces, image_distance, film_radius, pupils: Vec::new(), brightness: 0.0 };
        let middle = lens.pupil([0.0; 2]).ok_or(OPAQUE)?;
        lens.brightness = middle.open_area / (gap * gap) as f32;
        lens.pupils = lens.follow_pupil(middle);
        if lens.brightness.is_normal() { Ok(lens) } else { Err(OPAQUE.into()) }
    }

    /// What the points of the film between two distances along +x see of the first surface's plane.
    pub(crate) fn pupil(&self, film: [f32; 2]) -> Option<Pupil> {
        /// Each search looks closer at what the last one found.
        const SEARCHES: usize = 3;
        // A curved surface can be reached through its plane beyond its rim.
        let reach = Vec2::splat(1.5 * self.surfaces[0].opening);
        let first = self.search(film, [-reach, reach], FINE_STEPS);
        (1..SEARCHES).fold(first, |found, _| found.and_then(|it| self.search(film, it.padded(), FINE_STEPS)).or(found))
    }

    /// The pupil of each ring of the film, which is sought near that of the ring before.
    fn follow_pupil(&self, middle: Pupil) -> Vec<[Vec2; 2]> {
        let (width, mut last) = (self.film_radius / PUPIL_RINGS as f32, Some(middle));
        let next = |ring: usize| {
            let film = [ring, ring + 1].map(|edge| edge as f32 * width);
            let [low, high] = last?.padded();
            let margin = vec2(2.0 * width, 0.0) + (high - low) / 8.0;
            last = self.search(film, [low - margin, high + margin], COARSE_STEPS);
            last = last.and_then(|found| self.search(film, found.padded(), COARSE_STEPS)).or(last);
            last.map(Pupil::padded)
        };
        (0..PUPIL_RINGS).map(next).map(Option::unwrap_or_default).collect()
    }

    fn search(&self, film: [f32; 2], [low, high]: [Vec2; 2], steps: u32) -> Option<Pupil> {
        let step = (high - low) / steps as f32;
        let points = (0..steps * steps).map(|it| low + step * (vec2((it % steps) as f32, (it / steps) as f32) + 0.5));
        let passes = |point: &Vec2| film.iter().any(|&x| self.passes(x * Vec3::X, point.extend(self.surfaces[0].z)));
        let open = Vec::from_iter(points.filter(passes));
        let corners = [open.iter().copied().reduce(Vec2::min)?, open.iter().copied().reduce(Vec2::max)?];
        Some(Pupil { corners, step, open_area: open.len() as f32 * step.element_product() })
    }

    /// Whether the ray from a point of the film through another gets out.
    fn passes(&self, mut origin: Vec3, through: Vec3) -> bool {
        let mut direction = (through - origin).normalize();
        self.surfaces.iter().all(|surface| {
            let (offset, curvature) =
                (origin - surface.z * Vec3::Z, if surface.radius == 0.0 { 0.0 } else { surface.radius.recip() });
            let height = curvature * offset.length_squared() - 2.0 * offset.z;
            let slope = direction.z - curvature * offset.dot(direction);
            origin += direction * height / (slope - (slope * slope - curvature * height).sqrt());
            if surface.radius != 0.0 {
                let normal = Vec3::Z - curvature * (origin - surface.z * Vec3::Z);
                direction = direction.refract(normal.normalize(), surface.index_ratio);
            }
            origin.truncate().length() <= surface.opening && direction.z < 0.0
        })
    }
}

/// The points of a grid through which light gets to some part of the film.
#[derive(Clone, Copy)]
pub(crate) struct Pupil {
    /// The low and the high corner of a rectangle around them.
    pub corners: [Vec2; 2],
    step: Vec2,
    open_area: f32,
}

impl Pupil {
    /// With room for what lies between the points.
    fn padded(self) -> [Vec2; 2] {
        [self.corners[0] - 2.0 * self.step, self.corners[1] + 2.0 * self.step]
    }
}

/// The gap from the last surface to the film, and that from the rear principal plane, by paraxial optics.
fn focus(rows: &[LensRow], distance: f64) -> Option<(f64, f64)> {
    // It takes a ray's height and its slope times the index, from before the first surface to behind the last.
    let (mut system, mut outer_index, mut length) = (DMat2::IDENTITY, 1.0, 0.0);
    for (number, row) in rows.iter().enumerate() {
        let index = f64::from(row.index);
        let power = if row.radius == 0.0 { 0.0 } else { (index - outer_index) / f64::from(row.radius) };
        let thickness = if number + 1 < rows.len() { row.thickness.into() } else { 0.0 };
        let crossing = DMat2::from_cols(DVec2::X, dvec2(thickness / index, 1.0));
        system = crossing * DMat2::from_cols(dvec2(1.0, -power), DVec2::Y) * system;
        (outer_index, length) = (index, length + thickness);
    }
    // The object's distance and the image's add up to `room`, which gives a quadratic.
    let ([a, c, b, d], room) = (system.to_cols_array(), distance - length);
    let (linear, constant) = (c * room + d - a, a * room + b);
    let gap = 2.0 * constant / ((linear * linear + 4.0 * c * constant).sqrt() - linear);
    let image_distance = gap - (1.0 - a) / c;
    (c < 0.0 && gap > 0.0 && gap < room && image_distance > 0.0).then_some((gap, image_distance))
}
