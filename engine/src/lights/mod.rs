//! The scene's lights as `hlsl/lib/light.hlsl` samples them.

mod area;
mod distribution;
mod environment;
mod image;
mod layout;
mod light_type;
mod punctual;
mod refit;
mod tree;

use glam::Vec3;
use lucerna_content::{AlphaMode, Light};
use lucerna_framegraph::{Bindings, GpuType, Graph};
use rayon::prelude::*;

use self::environment::Environment;
use self::image::LightImages;
use self::layout::*;
pub use self::layout::{LIGHT_CLUSTERS, LightSet};
use self::light_type::CustomLights;
pub use self::light_type::LightType;
pub use self::punctual::{DirectionalLight, PunctualLight};
use self::refit::{Refitter, TreeMembers};
use self::tree::{LightBound, LightNode};
use crate::layout::NONE;
use crate::placed::Placed;
use crate::{PackedBuffer, Snapshot};

/// The packed lights. They are brought up to date only after a light or an emitter has changed.
pub struct Lights {
    set: LightSet,
    punctual: PackedBuffer<PunctualLight>,
    custom: CustomLights,
    images: LightImages,
    directional: PackedBuffer<DirectionalLight>,
    nodes: PackedBuffer<LightNode>,
    ranked: PackedBuffer<GpuLight>,
    first_ranks: PackedBuffer<u32>,
    ranks: PackedBuffer<u32>,
    cluster_roots: PackedBuffer<u32>,
    subtree_count: u32,
    refitter: Refitter,
    environment: Environment,
    /// The versions of the scene's lights that the lists and the tree were made from.
    lists_version: Option<u64>,
    tree_version: Option<u64>,
    /// Defines for the kinds of light in the tree.
    tree_features: Bindings,
}

impl Default for Lights {
    fn default() -> Self {
        Self {
            set: LightSet::default(),
            punctual: PackedBuffer::new("punctual_lights"),
            custom: CustomLights::new(),
            images: LightImages::default(),
            directional: PackedBuffer::new("directional_lights"),
            nodes: PackedBuffer::new("light_nodes"),
            ranked: PackedBuffer::new("lights"),
            first_ranks: PackedBuffer::new("first_light_ranks"),
            ranks: PackedBuffer::new("light_ranks"),
            cluster_roots: PackedBuffer::new("cluster_roots"),
            subtree_count: 0,
            refitter: Refitter::new(),
            environment: Environment::default(),
            lists_version: None,
            tree_version: None,
            tree_features: Bindings::new(),
        }
    }
}

/// What a light is sampled in proportion to: the mean of its channels.
fn brightness(color: Vec3) -> f32 {
    color.abs().element_sum() / 3.0
}

/// Whether the scene has a light that no ray can hit: one with no surface, or with a hidden one.
pub fn has_unseen_lights(scene: &Snapshot) -> bool {
    let is_hidden = |slot: u32| {
        let optics = &scene.extras[scene.instances[slot as usize].extras as usize];
        AlphaMode::Mask(optics.alpha_cutoff) == AlphaMode::HIDDEN
    };
    scene.lights.iter().any(|(light, _)| !matches!(light, Light::Environment { .. }))
        || scene.emitters.iter().any(|emitter| is_hidden(emitter.instance))
}

/// Overwrites the start of a buffer. Only what differs is uploaded.
fn fill<T: GpuType + Send + Sync>(buffer: &mut PackedBuffer<T>, values: impl IntoIterator<Item = T>) -> u32 {
    (0..).zip(values).map(|(index, value)| buffer.set(index, value)).count() as u32
}

impl Lights {
    /// What `lib/light/punctual.hlsl` and `lib/light/environment.hlsl` need. It builds no tree.
    pub fn lists(&mut self, graph: &mut Graph, scene: &Snapshot) -> Bindings {
        if self.lists_version.replace(scene.lights_version) != Some(scene.lights_version) {
            self.custom.clear();
            let punctual = scene.lights.iter().filter_map(|(light, transform)| {
                PunctualLight::new(&self.images.resolve(graph, light), transform, &mut self.custom)
            });
            self.set = LightSet {
                punctual_count: fill(&mut self.punctual, punctual),
                directional_count: fill(&mut self.directional, scene.lights.iter().filter_map(DirectionalLight::new)),
                ..self.environment.update(graph, scene.lights)
            };
            self.images.sweep();
        }
        let environment = self.environment.upload(graph);
        self.custom
            .upload(graph, environment)
            .uniform("light_set", self.set)
            .read("punctual_lights", &self.punctual.upload(graph))
            .read("directional_lights", &self.directional.upload(graph))
            .define("HAS_PUNCTUAL_LIGHTS", self.set.punctual_count > 0)
            .define("HAS_DIRECTIONAL_LIGHTS", self.set.directional_count > 0)
            .define("HAS_ENVIRONMENT", self.set.environment_irradiance > 0.0)
            .define("HAS_ENVIRONMENT_MAPS", self.set.environment_count > 0)
    }

    /// What all of `lib/light.hlsl` needs.
    pub fn update(&mut self, graph: &mut Graph, scene: &Snapshot) -> Bindings {
        let lists = self.lists(graph, scene);
        let has_changed = self.tree_version.replace(scene.lights_version) != Some(scene.lights_version);
        let needs_refit = has_changed && self.update_tree(scene);
        let (mut nodes, mut ranked) = (self.nodes.upload(graph), self.ranked.upload(graph));
        if needs_refit {
            self.refitter.refit(graph, scene, &mut nodes, &mut ranked);
        }
        let clusters = (1 << self.subtree_count) - 1
            + (u32::from(self.set.environment_irradiance > 0.0) << CLUSTER_ENVIRONMENT)
            + (u32::from(self.set.directional_count > 0) << CLUSTER_DIRECTIONAL);
        lists
            .bind(&self.tree_features)
            .uniform("light_set", LightSet { clusters, ..self.set })
            .read("cluster_roots", &self.cluster_roots.upload(graph))
            .read("light_nodes", &nodes)
            .read("lights", &ranked)
            .read("first_light_ranks", &self.first_ranks.upload(graph))
            .read("light_ranks", &self.ranks.upload(graph))
    }

    /// Moves the tree's leaves, or builds it again. Returns whether the GPU must then refit it.
    fn update_tree(&mut self, scene: &Snapshot) -> bool {
        let members = TreeMembers::of(scene, self.set.punctual_count);
        if self.refitter.suits(&members) && self.move_leaves(scene) {
            return true;
        }
        let nodes = self.build_tree(scene);
        self.refitter.follow(members, &nodes)
    }

    /// Updates the leaves of the lights that are not triangles. Fails if one has been put out or lit.
    fn move_leaves(&mut self, scene: &Snapshot) -> bool {
        let (mut moved, mut next_id) = (Vec::new(), 0);
        for emitter in scene.emitters {
            let Some(placed) = Placed::at(scene, emitter.instance) else { continue };
            if placed.triangles().is_none() {
                moved.extend((next_id..).zip(area::lights_of(placed, scene.extras, emitter.mean_radiance)));
            }
            next_id += placed.triangles().map_or(1, |mesh| mesh.triangles.len());
        }
        moved.extend((next_id..).zip(self.punctual_leaves()));
        for (id, (light, bound)) in moved {
            let rank = self.ranks.as_slice()[id];
            if bound.gives_light() != (rank != NONE) {
                return false;
            }
            if rank != NONE {
                self.ranked.set(rank, GpuLight { cluster: self.ranked.as_slice()[rank as usize].cluster, ..light });
                self.nodes.set(self.refitter.leaf(rank), bound.leaf(rank));
            }
        }
        true
    }

    fn punctual_leaves(&self) -> impl Iterator<Item = (GpuLight, LightBound)> {
        (0..self.set.punctual_count).map(|index| self.punctual.as_slice()[index as usize].leaf(index))
    }

    fn build_tree(&mut self, scene: &Snapshot) -> Vec<LightNode> {
        let emitters = Vec::from_iter(
            scene
                .emitters
                .iter()
                .filter_map(|emitter| Some((Placed::at(scene, emitter.instance)?, emitter.mean_radiance))),
        );
        let mut first = 0;
        for (placed, _) in &emitters {
            self.first_ranks.set(placed.instance.extras, first);
            first += placed.triangles().map_or(1, |mesh| mesh.triangles.len() as u32);
        }
        let mut all: Vec<(GpuLight, LightBound)> =
            emitters.par_iter().flat_map_iter(|&(placed, mean)| area::lights_of(placed, scene.extras, mean)).collect();
        all.extend(self.punctual_leaves());

        let numbered = (0..).zip(&all).map(|(id, (_, bound))| LightBound { id, ..*bound });
        let mut bounds = Vec::from_iter(numbered.filter(LightBound::gives_light));
        let nodes = tree::build(&mut bounds);
        let roots = tree::cut(&nodes, CLUSTER_ENVIRONMENT as usize);
        let cluster = |rank| roots.partition_point(|&root| nodes[root as usize].first_rank <= rank) as u32 - 1;
        let mut ranks = vec![NONE; all.len()];
        (0..).zip(&bounds).for_each(|(rank, bound)| ranks[bound.id as usize] = rank);
        fill(&mut self.ranks, ranks);
        let ranked =
            (0..).zip(&bounds).map(|(rank, bound)| GpuLight { cluster: cluster(rank), ..all[bound.id as usize].0 });
        // All is sent, since a refit may have changed what the GPU has.
        self.ranked.slice_mut(0..bounds.len() as u32).copy_from_slice(&Vec::from_iter(ranked));
        self.nodes.slice_mut(0..nodes.len() as u32).copy_from_slice(&nodes);
        self.subtree_count = fill(&mut self.cluster_roots, roots);

        let has = |kinds: &[u32]| bounds.iter().any(|bound| kinds.contains(&all[bound.id as usize].0.kind));
        self.tree_features = Bindings::new()
            .define("HAS_LIGHT_TREE", !bounds.is_empty())
            .define("HAS_AREA_LIGHTS", has(&[LIGHT_TRIANGLE, LIGHT_SPHERE, LIGHT_SHAPE]))
            .define("HAS_SHAPE_LIGHTS", has(&[LIGHT_SPHERE, LIGHT_SHAPE]));
        nodes
    }
}
