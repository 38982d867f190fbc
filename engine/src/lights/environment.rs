//! Environment lights, and the one distribution of directions that samples their sum.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec3, Vec3A, Vec4, vec2};
use lucerna_content::{EnvironmentMap, Image, Light, SphereLayout};
use lucerna_framegraph::{Bindings, BindlessTexture, Filter, Graph, SamplerDesc, Wrap, gpu_struct};

use super::distribution::{Distribution, equal_area_uv};
use super::{LightSet, brightness, fill};
use crate::PackedBuffer;
use crate::layout::texture_format;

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
        brightness(image.texel(pixel.x, pixel.y).truncate() * self.radiance)
    }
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
        let uniform = brightness(self.uniform_radiance);
        self.mean = uniform;
        if let Some(pixels) = self.maps.iter().map(|map| map.source.image.size.as_u64vec2().element_product()).max() {
            let from = |direction| uniform + self.maps.iter().map(|map| map.brightness(direction)).sum::<f32>();
            let Distribution { cells, mean, sums } = Distribution::new(pixels, from);
            fill(&mut self.sums, sums);
            (self.cells, self.mean) = (cells, mean);
        }
    }
}
