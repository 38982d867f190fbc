//! Packs one instance for each entity that has a mesh, at the index of its id.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Vec3};
use lucerna_framegraph::gpu_constants;
use rustc_hash::FxHashMap;

use super::extent::SlotBounds;
use super::hierarchy::Placements;
use super::invertible::{OddScales, invertible};
use super::shading::{InstanceShading, ShadingData, ShadingQuery};
use super::shapes::{BendQuery, Shapes};
use super::{Emitter, PackedBuffer};
use crate::layout::{INSTANCE_ALIVE, INSTANCE_VOLUME, Instance, MeshInfo, NONE};
use crate::world::generation_of;
use crate::world::pose::Pose;
use crate::{Entity, IdSet, Mesh, World};

gpu_constants! { MirrorConstants {
    /// The instance holds a mesh and its shading. Without `INSTANCE_ALIVE`, its transform has shrunk it to nothing.
    pub const INSTANCE_HELD: u32 = 1 << 22;
    /// The instance follows a skeleton.
    pub const INSTANCE_SKINNED: u32 = 1 << 23;
    /// These bits of an instance's flags differ between entities that use one id in turn.
    pub const INSTANCE_GENERATION: u32 = 0xff00_0000;
} }

/// The flags below this bit are counted.
const COUNTED_FLAGS: usize = 16;

type DrawnQuery = (Entity, &'static Mesh, BendQuery, ShadingQuery);
type Drawn<'a> = <DrawnQuery as hecs::Query>::Item<'a>;

pub(super) struct Instances {
    pub buffer: PackedBuffer<Instance>,
    /// The instances that are volumes.
    pub volumes: BTreeSet<u32>,
    /// What any instance has had so far.
    pub odd_scales: OddScales,
    /// For each bit of the flags, how many instances have it.
    flag_counts: [u32; COUNTED_FLAGS],
    /// The mean radiance of each instance that emits.
    radiances: BTreeMap<u32, Vec3>,
    /// The keys of `radiances`.
    emitting: IdSet,
    emitters_edited: bool,
}

impl Instances {
    pub fn new() -> Self {
        Self {
            buffer: PackedBuffer::new("instances"),
            volumes: BTreeSet::new(),
            odd_scales: OddScales::default(),
            flag_counts: [0; COUNTED_FLAGS],
            radiances: BTreeMap::new(),
            emitting: IdSet::default(),
            emitters_edited: false,
        }
    }

    /// The flags that at least one instance has.
    pub fn flags_in_use(&self) -> u32 {
        (0..).zip(self.flag_counts).filter(|&(_, count)| count > 0).map(|(bit, _)| 1 << bit).sum()
    }

    /// Packs the mesh and shading of each of these entities, or frees its instance. The usual cases run on all cores.
    pub fn restyle(&mut self, world: &World, ids: &IdSet, shapes: &mut Shapes, shading_data: &mut ShadingData) {
        let drawn = world.view::<DrawnQuery>();
        let components = |id: u32| drawn.get(world.entity(id)?);
        let known = self.buffer.len();
        let tallies = self.buffer.par_edit_with(ids, |tally: &mut Tally, id, instance| {
            match find_style(components(id), instance, shapes, shading_data) {
                Some(new) => tally.note(&std::mem::replace(instance, new), &new),
                None => tally.left_over.push(id),
            }
        });
        for (&(mesh, material, flags), &count) in tallies.iter().flat_map(|tally| &tally.users) {
            shapes.add_users(mesh, count);
            shading_data.materials.add_users(material, count);
            self.count(flags, count);
        }
        let left_over = tallies.into_iter().flat_map(|tally| tally.left_over);
        for id in left_over.chain(ids.iter_from(known)) {
            self.restyle_one(id, components(id), shapes, shading_data);
        }
    }

    /// Takes any change of style, since it may add meshes, materials and extras.
    fn restyle_one(
        &mut self,
        id: u32,
        components: Option<Drawn<'_>>,
        shapes: &mut Shapes,
        shading_data: &mut ShadingData,
    ) {
        let old = self.buffer.as_slice().get(id as usize).copied().filter(is_held);
        let new = components.and_then(|(entity, mesh, bends @ (skeleton, ..), shading)| {
            let mesh = shapes.acquire(entity, &mesh.0, bends)?;
            let shading = shading_data.replace(old.as_ref(), shading);
            Some((styled(&old.unwrap_or_default(), entity, mesh, &shading, skeleton.is_some()), shading.radiance))
        });
        if let Some(old) = old {
            shapes.add_users(old.mesh, -1);
            self.count(old.flags, -1);
            if new.is_none() {
                shading_data.release(&old);
            }
        }
        if old.is_some() || new.is_some() {
            let (instance, radiance) = new.unwrap_or_default();
            self.count(instance.flags, 1);
            self.buffer.set(id, instance);
            self.set_radiance(id, radiance);
            match instance.flags & INSTANCE_VOLUME {
                0 => self.volumes.remove(&id),
                _ => self.volumes.insert(id),
            };
        }
    }

    /// Packs the world transforms of these entities, on all cores. Returns a box around them.
    pub fn place(&mut self, placements: &Placements<'_>, ids: &IdSet, meshes: &[MeshInfo]) -> SlotBounds {
        let found =
            self.buffer.par_edit_with(ids, |(odd_scales, bounds): &mut (OddScales, SlotBounds), id, instance| {
                if is_held(instance) {
                    let anchor = Pose::anchor(placements.of_id(id), instance.flags & INSTANCE_SKINNED != 0);
                    let transform = invertible(anchor, odd_scales);
                    instance.rows = Instance::rows_of(&transform.unwrap_or(Affine3A::ZERO));
                    instance.flags =
                        instance.flags & !INSTANCE_ALIVE | if transform.is_some() { INSTANCE_ALIVE } else { 0 };
                }
                bounds.add(instance, meshes);
            });
        found.iter().for_each(|&(odd_scales, _)| self.odd_scales.add(odd_scales));
        found.into_iter().map(|(_, bounds)| bounds).fold(SlotBounds::default(), SlotBounds::union)
    }

    /// The instances that emit, if any of them was edited, moved or deformed since the last upload.
    pub fn changed_emitters(&mut self, changed_meshes: &IdSet, extras_changed: &IdSet) -> Option<Vec<Emitter>> {
        let instance = |id: u32| &self.buffer.as_slice()[id as usize];
        let reshaped = |id| changed_meshes.contains(instance(id).mesh) || extras_changed.contains(instance(id).extras);
        let edited = std::mem::take(&mut self.emitters_edited);
        if edited {
            self.emitting.clear();
            self.emitting.extend(self.radiances.keys().copied());
        }
        let changed = edited
            || self.buffer.changed().intersection(&self.emitting).next().is_some()
            || (!(changed_meshes.is_empty() && extras_changed.is_empty()) && self.emitting.iter().any(reshaped));
        let shown = self.radiances.iter().filter(|(id, _)| instance(**id).is_alive());
        changed.then(|| shown.map(|(&instance, &mean_radiance)| Emitter { instance, mean_radiance }).collect())
    }

    fn set_radiance(&mut self, id: u32, radiance: Option<Vec3>) {
        let old = match radiance {
            Some(radiance) => self.radiances.insert(id, radiance),
            None => self.radiances.remove(&id),
        };
        self.emitters_edited |= old != radiance;
    }

    fn count(&mut self, flags: u32, step: i32) {
        let mut rest = flags & !INSTANCE_ALIVE & ((1 << COUNTED_FLAGS) - 1);
        while rest != 0 {
            let count = &mut self.flag_counts[rest.trailing_zeros() as usize];
            *count = count.wrapping_add_signed(step);
            rest &= rest - 1;
        }
    }
}

/// What one thread's share of [`Instances::restyle`] leaves to be done.
#[derive(Default)]
struct Tally {
    /// How many more instances have each mesh, material and flags.
    users: FxHashMap<(u32, u32, u32), i32>,
    /// The entities that need [`Instances::restyle_one`].
    left_over: Vec<u32>,
}

impl Tally {
    fn note(&mut self, old: &Instance, new: &Instance) {
        for (instance, count) in [(old, -1), (new, 1)].into_iter().filter(|(instance, _)| is_held(instance)) {
            let key = (instance.mesh, instance.material, instance.flags & !INSTANCE_GENERATION);
            *self.users.entry(key).or_default() += count;
        }
    }
}

fn is_held(instance: &Instance) -> bool {
    instance.flags & INSTANCE_HELD != 0
}

/// An entity's instance, if it takes only what is on the GPU already and gives up no extras.
fn find_style(
    components: Option<Drawn<'_>>,
    old: &Instance,
    shapes: &Shapes,
    shading_data: &ShadingData,
) -> Option<Instance> {
    match components {
        _ if is_held(old) && old.extras != NONE => None,
        None => Some(Instance::default()),
        Some((entity, mesh, (None, None, None), shading)) => {
            Some(styled(old, entity, shapes.find(&mesh.0)?, &shading_data.find(shading)?, false))
        }
        Some(_) => None,
    }
}

/// An instance that stands where `old` does, with a new style.
fn styled(old: &Instance, entity: Entity, mesh: u32, shading: &InstanceShading, is_skinned: bool) -> Instance {
    let generation = generation_of(entity) << INSTANCE_GENERATION.trailing_zeros();
    let skinned = if is_skinned { INSTANCE_SKINNED } else { 0 };
    let flags = shading.flags | INSTANCE_HELD | skinned | generation | old.flags & INSTANCE_ALIVE;
    Instance { rows: old.rows, mesh, material: shading.material, extras: shading.extras, flags }
}
