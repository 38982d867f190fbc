//! Environment lights, and the one distribution of directions that samples their sum.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};
use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A, Vec4, uvec2, vec2};
use lucerna_content::{EnvironmentMap, Image, Light, SphereLayout};
use lucerna_framegraph::{Bindings, BindlessTexture, Filter, Graph, SamplerDesc, Wrap, gpu_struct};
use rayon::prelude::*;

use super::{LightSet, fill};
use crate::PackedBuffer;
use crate::layout::texture_format;

/// The sampling grid's side stays within these powers of two.
const MIN_CELLS: u32 = 32;
const MAX_CELLS: u32 = 512;
/// Each cell gets at least this share of the mean, so that light between the looked-up points is still sampled.
const FLOOR: f32 = 0.02;

gpu_struct! {
    /// An environment light with a map.
    struct GpuEnvironment {
        /// From world directions to the map's.
        rows: [Vec4; 3],
        radiance: Vec3,
        equal_area: u32,
        texture_index: u32,
        sampler_index: u32,
        _pad: [u32; 2],
    }
}

struct Map {
    source: EnvironmentMap,
    radiance: Vec3,
    to_local: Mat3A,
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        let rest = |map: &Self| (map.source.layout, map.radiance, map.to_local);
        Arc::ptr_eq(&self.source.image, &other.source.image) && rest(self) == rest(other)
    }
}

impl Map {
    /// The mean of the channels in the pixel that this world direction sees.
    fn brightness(&self, direction: Vec3A) -> f32 {
        let local = (self.to_local * direction).normalize_or(Vec3A::Z);
        let uv = match self.source.layout {
            SphereLayout::LatLong => {
                vec2(local.y.atan2(local.x).rem_euclid(TAU) / TAU, local.z.clamp(-1.0, 1.0).acos() / PI)
            }
            SphereLayout::EqualArea => equal_area_uv(local),
        };
        let image = &self.source.image;
        let pixel = (uv * image.size.as_vec2()).as_uvec2().min(image.size - 1);
        (image.texel(pixel.x, pixel.y).truncate() * self.radiance).abs().element_sum() / 3.0
    }
}

/// Clarberg's equal-area map, as in `hlsl/lib/sphere_layout.hlsl`.
fn equal_area_direction(uv: Vec2) -> Vec3A {
    let p = 2.0 * uv - 1.0;
    let to_equator = 1.0 - p.abs().element_sum();
    let r = 1.0 - to_equator.abs();
    let phi = FRAC_PI_4 * if r > 0.0 { (p.y.abs() - p.x.abs()) / r + 1.0 } else { 1.0 };
    (Vec2::from_angle(phi).copysign(p) * r * (2.0 - r * r).sqrt()).extend((1.0 - r * r).copysign(to_equator)).into()
}

fn equal_area_uv(direction: Vec3A) -> Vec2 {
    let r = (1.0 - direction.z.abs()).max(0.0).sqrt();
    let v = r * direction.y.abs().atan2(direction.x.abs()) / FRAC_PI_2;
    let p = if direction.z < 0.0 { vec2(1.0 - v, 1.0 - r + v) } else { vec2(r - v, v) };
    0.5 + 0.5 * p.copysign(direction.truncate())
}

pub(super) struct Environment {
    maps: Vec<Map>,
    uniform_radiance: Vec3,
    textures: Vec<(Arc<Image>, BindlessTexture)>,
    packed: PackedBuffer<GpuEnvironment>,
    sums: PackedBuffer<f32>,
    cells: u32,
    mean: f32,
}

impl Default for Environment {
    fn default() -> Self {
        let (packed, sums) = (PackedBuffer::new("environments"), PackedBuffer::new("environment_sums"));
        Self { maps: Vec::new(), uniform_radiance: Vec3::ZERO, textures: Vec::new(), packed, sums, cells: 0, mean: 0.0 }
    }
}

impl Environment {
    /// Follows the scene's lights, and returns the environment's part of their [`LightSet`].
    pub fn update(&mut self, graph: &mut Graph, lights: &[(Light, Affine3A)]) -> LightSet {
        let (mut maps, mut uniform_radiance) = (Vec::new(), Vec3::ZERO);
        for (light, transform) in lights {
            match light {
                Light::Environment { radiance, map: Some(map) } => {
                    maps.push(Map {
                        source: map.clone(),
                        radiance: *radiance,
                        to_local: transform.matrix3.inverse_or_zero(),
                    });
                }
                Light::Environment { radiance, map: None } => uniform_radiance += radiance,
                _ => {}
            }
        }
        if (&maps, uniform_radiance) != (&self.maps, self.uniform_radiance) {
            (self.maps, self.uniform_radiance) = (maps, uniform_radiance);
            self.pack_maps(graph);
            self.build_distribution();
        }
        LightSet {
            uniform_radiance,
            environment_irradiance: PI * self.mean,
            environment_count: self.maps.len() as u32,
            environment_cells: self.cells,
            ..LightSet::default()
        }
    }

    pub fn upload(&mut self, graph: &mut Graph) -> Bindings {
        Bindings::new()
            .read("environments", &self.packed.upload(graph))
            .read("environment_sums", &self.sums.upload(graph))
    }

    fn pack_maps(&mut self, graph: &mut Graph) {
        let known = std::mem::take(&mut self.textures);
        for (index, map) in (0..).zip(&self.maps) {
            let image = &map.source.image;
            let texture = match known.iter().find(|(known, _)| Arc::ptr_eq(known, image)) {
                Some((_, texture)) => texture.clone(),
                None => graph.add_texture(&image.name, texture_format(image), image.size, &[image.pixels.as_bytes()]),
            };
            let equal_area = map.source.layout == SphereLayout::EqualArea;
            let wrap_u = if equal_area { Wrap::Clamp } else { Wrap::Repeat };
            let packed = GpuEnvironment {
                rows: [0, 1, 2].map(|row| map.to_local.row(row).extend(0.0)),
                radiance: map.radiance,
                equal_area: equal_area.into(),
                texture_index: texture.index(),
                sampler_index: SamplerDesc { filter: Filter::Linear, wrap_u, wrap_v: Wrap::Clamp }.index(),
                _pad: [0; 2],
            };
            self.packed.set(index, packed);
            self.textures.push((image.clone(), texture));
        }
    }

    fn build_distribution(&mut self) {
        self.mean = self.uniform_radiance.abs().element_sum() / 3.0;
        let Some(pixels) = self.maps.iter().map(|map| map.source.image.size.as_u64vec2().element_product()).max()
        else {
            return;
        };
        // Twice as fine as the finest map, so that no bright pixel is missed.
        let points = (2 * pixels.isqrt() as u32).max(MIN_CELLS);
        let cells = points.next_power_of_two().min(MAX_CELLS);
        let within = points.div_ceil(cells);
        let cell_mean = |cell: u32| {
            let corner = uvec2(cell % cells, cell / cells) * within;
            let places = (0..within * within).map(|i| (corner + uvec2(i % within, i / within)).as_vec2() + 0.5);
            let directions = places.map(|place| equal_area_direction(place / (cells * within) as f32));
            let total: f32 =
                directions.flat_map(|direction| self.maps.iter().map(move |map| map.brightness(direction))).sum();
            self.mean + total / (within * within) as f32
        };
        let means: Vec<f32> = (0..cells * cells).into_par_iter().map(cell_mean).collect();
        let mean = (means.iter().map(|&mean| f64::from(mean)).sum::<f64>() / means.len() as f64) as f32;
        let weights = Vec::from_iter(blurred(&means, cells as usize).map(|weight| f64::from(weight + FLOOR * mean)));
        let rows = weights.chunks(cells as usize);
        let row_weights = Vec::from_iter(rows.clone().map(|row| row.iter().sum()));
        fill(&mut self.sums, rows.chain([&row_weights[..]]).flat_map(running_shares));
        (self.cells, self.mean) = (cells, mean);
    }
}

/// Spreads some of each cell to its neighbours, as the shader's bilinear filter spreads the light.
fn blurred(grid: &[f32], side: usize) -> impl Iterator<Item = f32> {
    let near = move |i: usize| [i.saturating_sub(1), i, (i + 1).min(side - 1)];
    (0..grid.len()).map(move |cell| {
        let around: f32 = near(cell / side).iter().flat_map(|y| near(cell % side).map(|x| grid[y * side + x])).sum();
        (grid[cell] + around / 9.0) / 2.0
    })
}

/// From 0 to 1, the share of the total that comes before each weight and after the last.
fn running_shares(weights: &[f64]) -> impl Iterator<Item = f32> {
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let shares = weights.iter().scan(0.0, move |sum, weight| {
        *sum += weight;
        Some((*sum / total) as f32)
    });
    std::iter::once(0.0).chain(shares)
}
