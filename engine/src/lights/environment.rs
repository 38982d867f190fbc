//! Environment lights, and the distributions of directions that sample them.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Affine3A, UVec2, Vec3, Vec4};
use lucerna_content::{EnvironmentMap, Light, SphereLayout};
use lucerna_framegraph::{Bindings, BindlessTexture, Graph, SamplerDesc, SamplerFilter, SamplerWrap, gpu_struct};

use super::distribution::Distribution;
use super::{LightSet, brightness, fill};
use crate::PackedBuffer;
use crate::layout::texture_format;

gpu_struct! {
    /// An environment light with a map.
    struct GpuEnvironment {
        /// From world directions to the map's, with a determinant of 1 or -1.
        rows: [Vec4; 3],
        radiance: Vec3,
        equal_area: u32,
        texture_index: u32,
        sampler_index: u32,
        /// The columns and rows of its distribution, and where that starts in `environment_sums`.
        cells: UVec2,
        first_sum: u32,
        /// The probability that a sample of the environment is taken from it.
        share: f32,
        has_portal: u32,
        _pad: u32,
        /// The portal's corner, and its two edges from there.
        portal: [Vec4; 3],
    }
}

/// What a map needs on the GPU, however it is turned or dimmed.
struct PreparedMap {
    source: EnvironmentMap,
    texture: BindlessTexture,
    distribution: Distribution,
}

impl PreparedMap {
    fn new(graph: &mut Graph, source: &EnvironmentMap) -> Self {
        let image = &*source.image.uncompressed();
        let texture = graph.add_texture(&image.name, texture_format(image), image.size, &[image.pixels.as_bytes()]);
        Self { source: source.clone(), texture, distribution: Distribution::new(source) }
    }

    fn is_of(&self, map: &EnvironmentMap) -> bool {
        Arc::ptr_eq(&self.source.image, &map.image) && self.source.layout == map.layout
    }
}

pub(super) struct Environment {
    maps: Vec<PreparedMap>,
    packed: PackedBuffer<GpuEnvironment>,
    sums: PackedBuffer<f32>,
    has_portals: bool,
}

impl Default for Environment {
    fn default() -> Self {
        let (packed, sums) = (PackedBuffer::new("environments"), PackedBuffer::new("environment_sums"));
        Self { maps: Vec::new(), packed, sums, has_portals: false }
    }
}

impl Environment {
    /// Follows the scene's lights, and returns the environment's part of their [`LightSet`].
    pub fn update(&mut self, graph: &mut Graph, lights: &[(Light, Affine3A)]) -> LightSet {
        let (mut mapped, mut uniform_radiance) = (Vec::new(), Vec3::ZERO);
        for (light, transform) in lights {
            match light {
                Light::Environment { radiance, map: Some(map) } => mapped.push((map, *radiance, transform)),
                Light::Environment { radiance, map: None } => uniform_radiance += radiance,
                _ => {}
            }
        }
        self.prepare(graph, &Vec::from_iter(mapped.iter().map(|light| light.0)));

        self.has_portals = mapped.iter().any(|light| light.0.portal.is_some());
        let mut packed = Vec::new();
        let mut first_sum = 0;
        for (map, (source, radiance, transform)) in self.maps.iter().zip(mapped) {
            // In double precision, so that no scale is too small for the determinant.
            let to_world = transform.matrix3.as_dmat3();
            let to_local = (to_world.inverse_or_zero() * to_world.determinant().abs().cbrt()).as_mat3();
            let equal_area = map.source.layout == SphereLayout::EqualArea;
            let wrap_u = if equal_area { SamplerWrap::Clamp } else { SamplerWrap::Repeat };
            packed.push(GpuEnvironment {
                rows: [0, 1, 2].map(|row| to_local.row(row).extend(0.0)),
                radiance,
                equal_area: equal_area.into(),
                texture_index: map.texture.index(),
                sampler_index: SamplerDesc { filter: SamplerFilter::Linear, wrap_u, wrap_v: SamplerWrap::Clamp }
                    .index(),
                cells: map.distribution.cells,
                first_sum,
                share: brightness(radiance) * map.distribution.mean,
                has_portal: source.portal.is_some().into(),
                portal: source
                    .portal
                    .map_or([Vec3::ZERO; 3], |it| [it.corner, it.edges[0], it.edges[1]])
                    .map(|it| it.extend(0.0)),
                _pad: 0,
            });
            first_sum += map.distribution.sums.len() as u32;
        }
        let mean = brightness(uniform_radiance) + packed.iter().map(|map| map.share).sum::<f32>();
        let share_of = |part: f32| if mean > 0.0 { part / mean } else { 0.0 };
        let packed = packed.into_iter().map(|map| GpuEnvironment { share: share_of(map.share), ..map });
        LightSet {
            uniform_radiance,
            uniform_share: share_of(brightness(uniform_radiance)),
            environment_irradiance: PI * mean,
            environment_count: fill(&mut self.packed, packed),
            ..LightSet::default()
        }
    }

    pub fn upload(&mut self, graph: &mut Graph) -> Bindings {
        Bindings::new()
            .define("HAS_PORTALS", self.has_portals)
            .read("environments", &self.packed.upload(graph))
            .read("environment_sums", &self.sums.upload(graph))
    }

    /// Makes `self.maps` those of `wanted`, and keeps what it can.
    fn prepare(&mut self, graph: &mut Graph, wanted: &[&EnvironmentMap]) {
        if self.maps.len() == wanted.len() && self.maps.iter().zip(wanted).all(|(map, wanted)| map.is_of(wanted)) {
            return;
        }
        let mut known = std::mem::take(&mut self.maps);
        for &source in wanted {
            let kept = known.iter().position(|map| map.is_of(source)).map(|place| known.swap_remove(place));
            self.maps.push(kept.unwrap_or_else(|| PreparedMap::new(graph, source)));
        }
        fill(&mut self.sums, self.maps.iter().flat_map(|map| map.distribution.sums.iter().copied()));
    }
}
