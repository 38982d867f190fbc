//! Reads the spectral BRDFs of the RGL material database, which are files of named arrays.

use std::f32::consts::TAU;

use glam::{Vec3, uvec2};
use rustc_hash::FxHashMap;

use crate::checked_bytes::CheckedBytes;
use crate::limits::Budget;
use crate::spectrum::{Ends, Spectrum};
use crate::{MeasuredBrdf, Squares};

/// With the format's version, 1.0.
const SIGNATURE: &[u8] = b"tensor_file\0\x01\0";
const FLOAT32: u8 = 10;
/// The most azimuths, elevations or wavelengths.
const MOST_STEPS: usize = 1024;

/// The BRDF in a `_spec.bsdf` file.
pub fn parse(bytes: &[u8], budget: &Budget) -> Result<MeasuredBrdf, String> {
    let arrays = NamedArrays::new(bytes, budget)?;
    let [azimuths, elevations, wavelengths] = ["phi_i", "theta_i", "wavelengths"].map(|name| arrays.steps(name));
    let (azimuths, elevations, wavelengths) = (azimuths?, elevations?, wavelengths?);
    if azimuths.len() > 2 && (TAU / (azimuths[azimuths.len() - 1] - azimuths[0])).round() != 1.0 {
        return Err("its azimuths do not go all the way round".into());
    }
    let spectra = arrays.squares("spectra", &[azimuths.len(), elevations.len(), wavelengths.len()])?;
    Ok(MeasuredBrdf {
        normals: arrays.squares("ndf", &[])?,
        projected_areas: arrays.squares("sigma", &[])?,
        visible_normals: arrays.squares("vndf", &[azimuths.len(), elevations.len()])?,
        colors: colors(&spectra, &wavelengths),
        azimuths,
        elevations,
    })
}

/// Sums each viewer's squares, of which it has one for each wavelength.
fn colors(spectra: &Squares<f32>, wavelengths: &[f32]) -> Squares<Vec3> {
    let share = |own: usize| {
        let peak = wavelengths.iter().enumerate().map(|(index, &wavelength)| [wavelength, f32::from(index == own)]);
        Spectrum::from_samples(peak.collect(), Ends::Held).reflectance()
    };
    let (shares, points) = (Vec::from_iter((0..wavelengths.len()).map(share)), spectra.size.element_product() as usize);
    let mut values = Vec::new();
    for viewer in spectra.values.chunks(points * wavelengths.len()) {
        let color =
            |point: usize| viewer.chunks(points).zip(&shares).map(|(it, share)| it[point] * share).sum::<Vec3>();
        values.extend((0..points).map(|point| color(point).clamp(Vec3::ZERO, Vec3::MAX)));
    }
    Squares { size: spectra.size, values }
}

struct NamedArrays<'a> {
    /// The shape of each array of floats, and the bytes from its start on.
    floats: FxHashMap<&'a [u8], (Vec<usize>, CheckedBytes<'a>)>,
    budget: &'a Budget,
}

impl<'a> NamedArrays<'a> {
    fn new(bytes: &'a [u8], budget: &'a Budget) -> Result<Self, String> {
        let header = CheckedBytes(bytes.strip_prefix(SIGNATURE).ok_or("this is not a measured BSDF of version 1")?);
        let (mut rest, mut floats) = (header.after(size_of::<u32>())?, FxHashMap::default());
        for _ in 0..header.get::<u32>(0)? {
            let name = rest.slice(2, rest.get::<u16>(0)?.into())?;
            // After the name come the number of axes, the type, the offset, and the length of each axis.
            let record = rest.after(2 + name.len())?;
            let (axes, kind, offset) =
                (usize::from(record.get::<u16>(0)?), record.get::<u8>(2)?, record.get::<u64>(3)?);
            let shape =
                record.slice(11, 8 * axes)?.as_chunks().0.iter().map(|&length| u64::from_le_bytes(length) as usize);
            if kind == FLOAT32 {
                floats.insert(name, (shape.collect(), CheckedBytes(bytes).after(offset as usize)?));
            }
            rest = record.after(11 + 8 * axes)?;
        }
        Ok(Self { floats, budget })
    }

    /// An array's shape and its values.
    fn get(&self, name: &str) -> Result<(&[usize], Vec<f32>), String> {
        let (shape, data) =
            self.floats.get(name.as_bytes()).ok_or_else(|| format!("it has no floats named \"{name}\""))?;
        let bytes =
            data.slice(0, shape.iter().fold(size_of::<f32>(), |bytes, &length| bytes.saturating_mul(length)))?;
        self.budget.charge_array::<u8>(bytes.len())?;
        let values = Vec::from_iter(bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)));
        match values.iter().all(|value| value.is_finite()) {
            true => Ok((shape, values)),
            false => Err(format!("\"{name}\" has a value that is NaN or infinite")),
        }
    }

    fn steps(&self, name: &str) -> Result<Vec<f32>, String> {
        match self.get(name)? {
            ([1..=MOST_STEPS], values) if values.is_sorted_by(|a, b| a < b) => Ok(values),
            _ => Err(format!("\"{name}\" must be a list of 1 to {MOST_STEPS} values that ascend")),
        }
    }

    /// `outer` is its shape before the rows and the columns. Negative values are taken as 0.
    fn squares(&self, name: &str, outer: &[usize]) -> Result<Squares<f32>, String> {
        let (shape, values) = self.get(name)?;
        let Some(&[rows @ (2..), columns @ (2..)]) = shape.strip_prefix(outer) else {
            return Err(format!("\"{name}\" has the shape {shape:?}, and not {outer:?} and then a grid"));
        };
        let values = values.into_iter().map(|value| value.max(0.0)).collect();
        Ok(Squares { size: uvec2(columns as u32, rows as u32), values })
    }
}
