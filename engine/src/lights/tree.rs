//! The binary tree that `hlsl/lib/light/tree.hlsl` descends.

use glam::{Vec3, Vec3A};
use lucerna_framegraph::gpu_struct;
use obvhs::aabb::Aabb;

use super::layout::LIGHT_CONE_MARGIN;
use crate::layout::NONE;

/// How many places along each axis a split is tried at.
const BINS: usize = 12;
/// Subtrees with fewer lights than this are built on one thread.
const PARALLEL_LIGHTS: usize = 2048;
/// From this depth on, lights are split in half, which bounds the depth.
const MAX_FREE_DEPTH: u32 = 32;

gpu_struct! {
    /// A bound on a group of lights.
    pub struct LightNode {
        /// The centre of their box.
        pub center: Vec3,
        /// The sum of their peak radiant intensities.
        pub intensity: f32,
        /// Half the box's size.
        pub half_extent: Vec3,
        /// The greatest height of `center` above the plane of any of them.
        pub slack: f32,
        /// The middle of their normals.
        pub axis: Vec3,
        /// The cosine of the greatest angle from `axis` to a normal.
        pub cos_spread: f32,
        /// The first of two adjacent nodes, or `NONE` if this is one light.
        pub first_child: u32,
        /// The rank of the first light under it.
        pub first_rank: u32,
        /// The part of `intensity` that comes from area lights.
        pub area_intensity: f32,
        /// The greatest range of any of them.
        pub reach: f32,
    }
}

/// What the tree knows of one light.
#[derive(Clone, Copy)]
pub struct LightBound {
    /// The caller's name for it.
    pub id: u32,
    pub bounds: Aabb,
    /// A point of the plane that it shines away from, and that plane's normal. `None` if it shines all round.
    pub plane: Option<(Vec3A, Vec3A)>,
    pub intensity: f32,
    pub is_area: bool,
    pub reach: f32,
}

impl LightBound {
    /// Whether it belongs in the tree.
    pub fn gives_light(&self) -> bool {
        self.intensity.is_normal() && self.bounds.diagonal().is_finite()
    }

    /// Its node.
    pub fn leaf(&self, rank: u32) -> LightNode {
        LightNode { first_rank: rank, ..enclose(&[*self]) }
    }
}

/// Builds the tree, and sorts `lights` into the order of its leaves. Node 0 is the root.
pub fn build(lights: &mut [LightBound]) -> Vec<LightNode> {
    let mut nodes = vec![LightNode::default(); (2 * lights.len()).saturating_sub(1)];
    if let Some((root, below)) = nodes.split_first_mut() {
        *root = build_subtree(lights, below, 1, 0, 0);
    }
    nodes
}

/// Cuts the tree into at most `count` subtrees, splitting the widest and brightest first. Returns their roots, in the
/// order of their lights.
pub fn cut(nodes: &[LightNode], count: usize) -> Vec<u32> {
    let mut roots = Vec::from_iter(nodes.first().map(|_| 0));
    while roots.len() < count {
        let inner =
            roots.iter().map(|&root| &nodes[root as usize]).enumerate().filter(|(_, node)| node.first_child != NONE);
        let weight = |node: &LightNode| node.intensity.sqrt() * node.half_extent.length();
        let Some((place, node)) = inner.max_by(|a, b| weight(a.1).total_cmp(&weight(b.1))) else { break };
        roots.splice(place..=place, [node.first_child, node.first_child + 1]);
    }
    roots
}

/// Returns the node over `lights`, and puts its descendants in `below`, which starts at index `first_node`.
fn build_subtree(
    lights: &mut [LightBound],
    below: &mut [LightNode],
    first_node: u32,
    first_rank: u32,
    depth: u32,
) -> LightNode {
    let mut node = LightNode { first_rank, ..enclose(lights) };
    if let [first, second, rest @ ..] = below {
        node.first_child = first_node;
        let is_large = lights.len() >= PARALLEL_LIGHTS;
        let count = partition(lights, depth);
        let (first_lights, second_lights) = lights.split_at_mut(count);
        let (first_below, second_below) = rest.split_at_mut(2 * count - 2);
        let count = count as u32;
        let mut build_first = || build_subtree(first_lights, first_below, first_node + 2, first_rank, depth + 1);
        let mut build_second =
            || build_subtree(second_lights, second_below, first_node + 2 * count, first_rank + count, depth + 1);
        (*first, *second) =
            if is_large { rayon::join(build_first, build_second) } else { (build_first(), build_second()) };
    }
    node
}

fn enclose(lights: &[LightBound]) -> LightNode {
    let group = lights.iter().fold(Group::EMPTY, |group, light| group.merge(Group::of(light)));
    let center = group.bounds.center();
    let axis = group.facing.normalize_or(Vec3A::Z);
    let (mut cos_spread, mut slack) = (1.0_f32, f32::MIN);
    for light in lights {
        let (cosine, height) = match light.plane {
            Some((point, normal)) => (normal.dot(axis), normal.dot(center - point)),
            None => (-1.0, (center - light.bounds.center()).length() + light.bounds.diagonal().length() / 2.0),
        };
        (cos_spread, slack) = (cos_spread.min(cosine), slack.max(height));
    }
    LightNode {
        center: center.into(),
        intensity: group.intensity,
        half_extent: (group.bounds.diagonal() / 2.0).into(),
        slack,
        axis: axis.into(),
        cos_spread: (cos_spread - LIGHT_CONE_MARGIN).max(-1.0),
        first_child: NONE,
        first_rank: 0,
        area_intensity: lights.iter().filter(|light| light.is_area).map(|light| light.intensity).sum(),
        reach: lights.iter().map(|light| light.reach).fold(0.0, f32::max),
    }
}

/// Sums over some lights.
#[derive(Clone, Copy)]
struct Group {
    bounds: Aabb,
    intensity: f32,
    /// Their normals, weighted by intensity.
    facing: Vec3A,
}

impl Group {
    const EMPTY: Self = Self { bounds: Aabb::INVALID, intensity: 0.0, facing: Vec3A::ZERO };

    fn of(light: &LightBound) -> Self {
        let facing = light.plane.map_or(Vec3A::ZERO, |(_, normal)| light.intensity * normal);
        Self { bounds: light.bounds, intensity: light.intensity, facing }
    }

    fn merge(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(&other.bounds),
            intensity: self.intensity + other.intensity,
            facing: self.facing + other.facing,
        }
    }

    /// How badly one node stands for these lights: it grows with their power, their extent and their disagreement.
    fn cost(&self) -> f64 {
        let disagreement = 1.0 - f64::from((self.facing / self.intensity).length());
        f64::from(self.intensity) * f64::from(self.bounds.diagonal().length_squared()) * (1.0 + 3.0 * disagreement)
    }
}

/// Moves the lights of the first child to the front, and returns how many they are: some, and not all.
fn partition(lights: &mut [LightBound], depth: u32) -> usize {
    let centers = lights.iter().fold(Aabb::empty(), |mut all, light| *all.extend(light.bounds.center()));
    let bin = |light: &LightBound, axis: usize| {
        let share = (light.bounds.center_axis(axis) - centers.min[axis]) / centers.diagonal()[axis];
        ((share * BINS as f32) as usize).min(BINS - 1)
    };
    let splits = (0..3).filter(|_| depth < MAX_FREE_DEPTH).flat_map(|axis| {
        let mut bins = [Group::EMPTY; BINS];
        for light in lights.iter() {
            bins[bin(light, axis)] = bins[bin(light, axis)].merge(Group::of(light));
        }
        let cost = |bins: &[Group]| bins.iter().copied().fold(Group::EMPTY, Group::merge).cost();
        (1..BINS)
            .filter(move |&split| bins[split].intensity > 0.0)
            .map(move |split| (cost(&bins[..split]) + cost(&bins[split..]), axis, split))
    });
    let Some((_, axis, split)) = splits.filter(|(cost, ..)| cost.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0)) else {
        return lights.len() / 2;
    };
    lights.sort_by_key(|light| bin(light, axis) >= split);
    lights.partition_point(|light| bin(light, axis) < split)
}
