//! Sums a Fourier BSDF's series at a set of azimuths, so that a shader interpolates eight values where pbrt sums
//! sixteen series.
//!
//! The table has four parts. Each running sum is of the integral of the mean colour under the nodes' tent functions.
//!
//! | Entries | xyz | w |
//! |---|---|---|
//! | 1 | the number of cosines | |
//! | one for each cosine | the albedo for a viewer there | the cosine |
//! | one for each pair, row by viewer's row | where its azimuths start, and how many | the running sum along the row |
//! | one for each azimuth | the BSDF times the cosine | the running sum along the pair |

use std::f32::consts::PI;

use glam::{Vec3, Vec4, vec3, vec4};
use lucerna_content::FourierTable;
use rayon::prelude::*;

use crate::materials::layout::FourierMaterial;

/// Azimuths for each term of a series, before the limits below.
const AZIMUTHS_PER_TERM: usize = 8;
const MAX_AZIMUTHS: usize = 128;
/// Offsets are stored as floats, which count exactly up to here.
const MAX_ENTRIES: usize = 1 << 24;

/// Half the distance between a node's neighbours, which is the integral of its tent function.
fn tent_area(index: usize, count: usize, node: impl Fn(usize) -> f32) -> f32 {
    (node((index + 1).min(count - 1)) - node(index.saturating_sub(1))) / 2.0
}

/// The values of one pair of cosines.
struct Pair {
    azimuths: Vec<Vec4>,
    /// The integral over both cosine and azimuth that this pair's node accounts for.
    albedo: Vec3,
}

impl Pair {
    fn new(table: &FourierTable, row: usize, column: usize, max_azimuths: usize) -> Self {
        let size = table.cosines.len();
        let [start, terms] = table.series[row * size + column].map(|value| value as usize);
        let count = if terms == 0 { 0 } else { ((terms - 1) * AZIMUTHS_PER_TERM).min(max_azimuths).max(2) };
        let series = table.coefficients.get(start..start + terms * table.channels as usize).unwrap_or_default();
        let scale = radiance_scale(table, row, column);
        let azimuth = |node: usize| PI * (node as f32 / (count - 1) as f32).powi(2);
        let mut integral = Vec3::ZERO;
        let value = |node| {
            let color = scale * sum_series(series, terms, azimuth(node));
            // The other half of the circle is this one's mirror image.
            integral += 2.0 * tent_area(node, count, azimuth) * color;
            color.extend(mean(integral))
        };
        let azimuths = (0..count).map(value).collect();
        Self { azimuths, albedo: integral * tent_area(column, size, |node| table.cosines[node]) }
    }
}

fn mean(color: Vec3) -> f32 {
    color.element_sum() / 3.0
}

/// Tables list the cosine 0 twice, once for each side, so the side is taken from the neighbours.
fn is_above(table: &FourierTable, node: usize) -> bool {
    let cosines = &table.cosines;
    cosines[node] > 0.0 || cosines[node] == 0.0 && cosines.get(node + 1).is_some_and(|&next| next > 0.0)
}

/// The incident direction is measured as it travels, so it has the viewer's sign when it is transmitted.
fn is_transmitted(table: &FourierTable, row: usize, column: usize) -> bool {
    is_above(table, row) == is_above(table, column)
}

fn radiance_scale(table: &FourierTable, row: usize, column: usize) -> f32 {
    match (is_transmitted(table, row, column), is_above(table, column)) {
        (false, _) => 1.0,
        (true, true) => table.eta.powi(-2),
        (true, false) => table.eta.powi(2),
    }
}

/// The series holds luminance alone, or luminance, red and blue.
fn sum_series(series: &[f32], terms: usize, azimuth: f32) -> Vec3 {
    let cosine = f64::from(azimuth).cos();
    let mut channels = series.chunks(terms).map(|coefficients| {
        // Clenshaw's recurrence.
        let step = |(next, after): (f64, f64), &term: &f32| (f64::from(term) + 2.0 * cosine * next - after, next);
        let (first, second) = coefficients.iter().rev().fold((0.0, 0.0), step);
        (first - cosine * second) as f32
    });
    let luminance = channels.next().unwrap_or(0.0).max(0.0);
    match (channels.next(), channels.next()) {
        (Some(red), Some(blue)) => {
            vec3(red, 1.39829 * luminance - 0.100913 * blue - 0.297375 * red, blue).max(Vec3::ZERO)
        }
        _ => Vec3::splat(luminance),
    }
}

/// The table's entries, and its material with no `table` set.
pub fn resample(table: &FourierTable) -> (Vec<Vec4>, FourierMaterial) {
    let size = table.cosines.len();
    let max_azimuths = (MAX_ENTRIES / (size * size)).saturating_sub(2).min(MAX_AZIMUTHS);
    let pair = |index| Pair::new(table, index / size, index % size, max_azimuths);
    let pairs: Vec<_> = (0..size * size).into_par_iter().map(pair).collect();

    let mut entries = vec![Vec4::X * size as f32];
    let albedo = |row: &[Pair]| row.iter().map(|pair| pair.albedo).sum::<Vec3>();
    entries.extend(pairs.chunks(size).zip(&table.cosines).map(|(row, &cosine)| albedo(row).extend(cosine)));
    let mut start = entries.len() + pairs.len();
    for row in pairs.chunks(size) {
        let mut sum = 0.0;
        for pair in row {
            sum += mean(pair.albedo);
            entries.push(vec4(start as f32, pair.azimuths.len() as f32, 0.0, sum));
            start += pair.azimuths.len();
        }
    }
    entries.extend(pairs.iter().flat_map(|pair| &pair.azimuths));
    (entries, describe(table, &pairs))
}

/// Reads the row of one typical viewer as a Lambertian lobe plus a GGX peak.
fn describe(table: &FourierTable, pairs: &[Pair]) -> FourierMaterial {
    const VIEWER_COSINE: f32 = 0.8;
    let size = table.cosines.len();
    let node_near = |cosine| table.cosines.partition_point(|&node| node < cosine).min(size - 1);
    let row = node_near(VIEWER_COSINE);
    let (cosine, pairs_of_row) = (table.cosines[row], &pairs[row * size..][..size]);
    let albedo = |transmitted: bool| -> f32 {
        let side = (0..size).filter(|&column| is_transmitted(table, row, column) == transmitted);
        side.map(|column| mean(pairs_of_row[column].albedo)).sum()
    };
    let (reflected, transmitted) = (albedo(false), albedo(true));
    let mirrored = &pairs_of_row[node_near(-cosine - 1e-5)].azimuths;
    let brdf = |value: Option<&Vec4>| value.map_or(0.0, |value| mean(value.truncate())) / cosine;
    let (peak, floor) = (brdf(mirrored.first()), brdf(mirrored.last()));
    // A coat passes less light at grazing angles, so the diffuse albedo is a little under pi times the floor.
    let reflectance = (reflected - 0.95 * PI * floor).clamp(0.0, 1.0);
    let alpha = (reflectance / (4.0 * PI * cosine * cosine * (peak - floor).max(1e-6))).sqrt();
    let total = (reflected + transmitted).max(1e-6);
    let transmits = (0..pairs.len())
        .any(|index| pairs[index].albedo != Vec3::ZERO && is_transmitted(table, index / size, index % size));
    FourierMaterial {
        eta: table.eta,
        alpha: if alpha < 1.0 { alpha.max(0.01) } else { 1.0 },
        reflectance,
        specular_share: reflectance / total,
        transmitted_share: (transmitted / total).max(if transmits { f32::MIN_POSITIVE } else { 0.0 }),
        ..FourierMaterial::default()
    }
}
