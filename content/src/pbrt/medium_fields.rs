//! Builds what varies or glows in pbrt's media: grids, clouds, emission and temperature.

use glam::{Affine3A, FloatExt, Mat3, UVec3, Vec3, uvec3};

use super::builder::Builder;
use super::entity::Entity;
use super::syntax::{Parameter, ParameterKind};
use crate::nanovdb::{self, NanoVdbFault};
use crate::shapes::{check_transform, is_singular};
use crate::spectrum::{Spectrum, xyz_to_rgb};
use crate::{Bounds, Cloud, Density, Error, GridPlacement, Heat, MediumField, VoxelGrid, files};

/// The integral of the observer's luminance over nanometres. pbrt-v4 divides most emission by it, but neither that of an
/// `rgbgrid` nor that of a temperature.
const LUMINANCE_INTEGRAL: f32 = 106.857;
/// Nothing colder glows, in kelvins.
const COLDEST_GLOW: f32 = 100.0;
/// The colours that a range of temperatures is cut into.
const HEAT_COLORS: usize = 512;

impl Builder<'_> {
    /// The field of a medium of this type, or `None` if it is listed as unsupported.
    pub fn medium_field(&mut self, entity: &Entity, kind: &str) -> Result<Option<MediumField>, Error> {
        Ok(Some(match kind {
            "homogeneous" => {
                let radiance = self.medium_radiance(entity)? * entity.float("Lescale", 1.0);
                MediumField { radiance: entity.checked_color(radiance)?, ..MediumField::default() }
            }
            "heterogeneous" | "uniformgrid" => self.uniform_grid(entity)?,
            "rgbgrid" => self.rgb_grid(entity)?,
            "cloud" => MediumField { density: Density::Cloud(cloud(entity)?), ..MediumField::default() },
            "nanovdb" => return self.nanovdb(entity),
            _ => {
                self.unsupported(entity, format!("the medium \"{kind}\" (left empty)"));
                return Ok(None);
            }
        }))
    }

    fn medium_radiance(&mut self, entity: &Entity) -> Result<Vec3, Error> {
        let color = self.find_color(entity, "Le")?.map_or(Vec3::ZERO, |color| color.emitted(self.version));
        entity.checked_color(self.white_balance * color)
    }

    fn uniform_grid(&mut self, entity: &Entity) -> Result<MediumField, Error> {
        let lattice = Lattice::of(entity)?;
        let grid = |name: &str, least: f32| {
            let values = lattice.values(entity, name, ParameterKind::Float)?;
            let grid = values.map(|values| self.cells(entity, &lattice, 1, |cell, _| values[cell].max(least)));
            grid.transpose()
        };
        let density = grid("density", 0.0)?.ok_or_else(|| entity.error("a grid needs a \"float density\""))?;
        let (glow, temperature) = (grid("Lescale", 0.0)?, grid("temperature", f32::MIN)?);
        let heat = temperature.map(|grid| self.heat(entity, grid));
        let radiance = match heat {
            Some(_) if entity.find("Le", &ParameterKind::COLORS).is_some() => {
                return Err(entity.error("a grid takes \"Le\" or \"temperature\", not both"));
            }
            Some(None) => Vec3::ZERO,
            Some(Some(_)) => Vec3::ONE,
            None => self.medium_radiance(entity)?,
        };
        // With no `Lescale`, pbrt has a grid of one cell, so the glow fades towards the sides of the box.
        let one_cell = Lattice { cells: UVec3::ONE, ..lattice };
        let glow = glow.map_or_else(|| self.cells(entity, &one_cell, 1, |_, _| 1.0), Ok)?;
        Ok(MediumField { density: Density::Grid(density), radiance, glow: Some(glow), heat: heat.flatten() })
    }

    fn rgb_grid(&mut self, entity: &Entity) -> Result<MediumField, Error> {
        let lattice = Lattice::of(entity)?;
        let values = |name| lattice.values(entity, name, ParameterKind::Rgb);
        let (coefficients, emitted) = ([values("sigma_a")?, values("sigma_s")?], values("Le")?);
        if coefficients == [None, None] {
            return Err(entity.error("\"rgbgrid\" needs an \"rgb sigma_a\" or an \"rgb sigma_s\""));
        }
        let color = |values: &[f32], cell: usize, to_srgb: Mat3| {
            (to_srgb * Vec3::from_slice(&values[3 * cell..])).clamp(Vec3::ZERO, Vec3::MAX)
        };
        let to_srgb = entity.inherited.to_srgb;
        // A coefficient that is not given is 1, right up to the sides of the box.
        let density = VoxelGrid::from_fn(lattice.placement(), 6, &self.folder.budget, |point, channel| {
            let in_cell = |values| lattice.cell(point).map_or(Vec3::ZERO, |cell| color(values, cell, to_srgb));
            coefficients[channel as usize / 3].map_or(Vec3::ONE, in_cell)[channel as usize % 3]
        });
        let to_film = self.white_balance * to_srgb;
        let glow = emitted.map(|it| self.cells(entity, &lattice, 3, |cell, channel| color(it, cell, to_film)[channel]));
        let radiance = emitted.map_or(0.0, |_| LUMINANCE_INTEGRAL * entity.float("Lescale", 1.0));
        Ok(MediumField {
            density: Density::Grid(density.map_err(|cause| entity.error(cause))?),
            radiance: entity.checked_color(Vec3::splat(radiance))?,
            glow: glow.transpose()?,
            heat: None,
        })
    }

    fn nanovdb(&mut self, entity: &Entity) -> Result<Option<MediumField>, Error> {
        let path = self.folder.resolve(entity.required_string("filename")?);
        let fault = |cause: &dyn std::fmt::Display| entity.error(format!("\"{}\": {cause}", path.display()));
        let (bytes, world_to_file) = (files::read(&path).map_err(|cause| fault(&cause))?, world_to_medium(entity)?);
        let read = |name| nanovdb::read_grid(&bytes, name, world_to_file, &self.folder.budget);
        let name = entity.string("gridname").unwrap_or("density");
        let grids =
            read(name).and_then(|it| Ok((it, read(entity.string("temperaturename").unwrap_or("temperature"))?)));
        let (density, temperature) = match grids {
            Ok((Some(density), temperature)) => (Density::Grid(density), temperature),
            Ok((None, _)) => return Err(fault(&format!("no grid is named \"{name}\""))),
            Err(NanoVdbFault::Damaged(cause)) => return Err(fault(&cause)),
            Err(NanoVdbFault::Unsupported(feature)) => {
                self.unsupported(entity, format!("{feature} (the medium is left empty)"));
                return Ok(None);
            }
        };
        let heat = temperature.and_then(|grid| self.heat(entity, grid));
        let radiance = heat.as_ref().map_or(0.0, |_| entity.float("Lescale", 1.0));
        Ok(Some(MediumField { density, radiance: entity.checked_color(Vec3::splat(radiance))?, glow: None, heat }))
    }

    /// A grid with a value for each of the lattice's cells and channels.
    fn cells(
        &self,
        entity: &Entity,
        lattice: &Lattice,
        channels: u32,
        value: impl Fn(usize, usize) -> f32 + Sync,
    ) -> Result<VoxelGrid, Error> {
        let at = |point, channel: u32| lattice.cell(point).map_or(0.0, |cell| value(cell, channel as usize));
        VoxelGrid::from_fn(lattice.placement(), channels, &self.folder.budget, at).map_err(|cause| entity.error(cause))
    }

    /// The black bodies that a grid's values stand for, unless all are too cold to glow.
    fn heat(&self, entity: &Entity, grid: VoxelGrid) -> Option<Heat> {
        let offset = entity.float("temperatureoffset", entity.float("temperaturecutoff", 0.0));
        let scale = entity.float("temperaturescale", 1.0);
        let kelvin = |value: f32| (value - offset) * scale;
        let hottest = grid.values().iter().map(|&value| kelvin(value)).fold(kelvin(0.0), f32::max);
        let range = [COLDEST_GLOW, hottest].map(|kelvin| kelvin / scale + offset);
        let color = |index: usize| {
            let spectrum = Spectrum::blackbody(COLDEST_GLOW.lerp(hottest, index as f32 / (HEAT_COLORS - 1) as f32));
            (self.white_balance * xyz_to_rgb(spectrum.xyz()) * LUMINANCE_INTEGRAL).max(Vec3::ZERO)
        };
        let glows = hottest > COLDEST_GLOW && (range[1] - range[0]).is_normal();
        glows.then(|| Heat { grid, range, colors: (0..HEAT_COLORS).map(color).collect() })
    }
}

/// A box that is cut into cells. Each has its value at its centre, and the values around the box are 0.
#[derive(Clone, Copy)]
struct Lattice {
    world_to_box: Affine3A,
    cells: UVec3,
}

impl Lattice {
    fn of(entity: &Entity) -> Result<Self, Error> {
        let side = |name| entity.count(name, 1, 1..=crate::limits::IMAGE_SIDE);
        let bounds = box_of(entity);
        let to_box = Affine3A::from_scale(bounds.size().recip()) * Affine3A::from_translation(-bounds.min);
        let world_to_box = to_box * world_to_medium(entity)?;
        if !world_to_box.is_finite() {
            return Err(entity.error("the box from \"p0\" to \"p1\" is flat"));
        }
        Ok(Self { world_to_box, cells: uvec3(side("nx")?, side("ny")?, side("nz")?) })
    }

    /// The grid has one more point on each side, for the zeros.
    fn placement(&self) -> GridPlacement {
        let (cells, half) = (self.cells.as_vec3(), Vec3::splat(0.5));
        GridPlacement {
            world_to_grid: Affine3A::from_translation(half) * Affine3A::from_scale(cells) * self.world_to_box,
            size: self.cells + 2,
            bounds: Bounds { min: half, max: cells + half },
        }
    }

    /// The number of the cell that a point of the grid is the centre of.
    fn cell(&self, point: UVec3) -> Option<usize> {
        let (cell, cells) = (point.wrapping_sub(UVec3::ONE).as_usizevec3(), self.cells.as_usizevec3());
        cell.cmplt(cells).all().then(|| cell.x + cells.x * (cell.y + cells.y * cell.z))
    }

    /// A parameter that has a number or a colour for each cell, if it is given.
    fn values<'a>(&self, entity: &Entity<'a>, name: &str, kind: ParameterKind) -> Result<Option<&'a [f32]>, Error> {
        let width = if kind == ParameterKind::Rgb { 3 } else { 1 };
        let (UVec3 { x, y, z }, count) = (self.cells, self.cells.as_u64vec3().element_product());
        let checked = |parameter: &'a Parameter| match parameter.floats().len() as u64 / width {
            found if found == count => Ok(parameter.floats()),
            found => Err(entity.error_in(parameter, format!("{x}x{y}x{z} cells need {count} values, not {found}"))),
        };
        entity.find(name, &[kind]).map(checked).transpose()
    }
}

fn box_of(entity: &Entity) -> Bounds {
    Bounds::around([entity.triple("p0", Vec3::ZERO), entity.triple("p1", Vec3::ONE)])
}

fn world_to_medium(entity: &Entity) -> Result<Affine3A, Error> {
    if is_singular(entity.transform) || entity.is_projective() {
        return Err(entity.error("the medium's transform is singular or projective"));
    }
    check_transform(entity.transform).map_err(|cause| entity.error(cause))?;
    Ok(entity.transform.inverse())
}

fn cloud(entity: &Entity) -> Result<Cloud, Error> {
    Ok(Cloud {
        world_to_cloud: world_to_medium(entity)?,
        bounds: box_of(entity),
        density: entity.float("density", 1.0),
        wispiness: entity.float("wispiness", 1.0).max(0.0),
        frequency: entity.float("frequency", 5.0),
    })
}
