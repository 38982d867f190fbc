//! Packs one instance for each entity that has a mesh, at the index of its id.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3, Vec3A};
use lucerna_framegraph::gpu_constants;

use super::hierarchy::Placements;
use super::looks::{Look, LookQuery, Looks};
use super::shapes::Shapes;
use super::{Emitter, PackedBuffer};
use crate::layout::{INSTANCE_ALIVE, Instance};
use crate::world::pose::Pose;
use crate::world::{PREFETCH_SIZE, generation_of};
use crate::{Entity, IdSet, Mesh, MorphWeights, Skeleton, World};

gpu_constants! { MirrorConstants {
    /// The instance holds a mesh and a look. Without `INSTANCE_ALIVE`, its transform has shrunk it to nothing.
    pub const INSTANCE_HELD: u32 = 1 << 22;
    /// The instance follows a skeleton.
    pub const INSTANCE_SKINNED: u32 = 1 << 23;
    /// These bits of an instance's flags differ between entities that use one id in turn.
    pub const INSTANCE_GENERATION: u32 = 0xff00_0000;
} }

/// The thickness, relative to its width, of an instance that its transform has flattened. Tracers need an inverse.
const LEAST_THICKNESS: f32 = 1e-5;
/// The flags below this bit are counted.
const COUNTED_FLAGS: usize = 16;

type DrawnQuery = (Entity, &'static Mesh, Option<&'static Skeleton>, Option<&'static MorphWeights>, LookQuery);

pub(super) struct Instances {
    pub buffer: PackedBuffer<Instance>,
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

    /// Packs the mesh and look of each of these entities, or frees its instance.
    pub fn restyle(&mut self, world: &World, ids: &IdSet, shapes: &mut Shapes, looks: &mut Looks) {
        let drawn = world.view::<DrawnQuery>();
        let (mut ids, mut group) = (ids.iter().peekable(), Vec::new());
        while ids.peek().is_some() {
            group.extend(ids.by_ref().take(PREFETCH_SIZE).map(|id| (id, self.held(id))));
            world.prefetch(group.iter().map(|&(id, _)| id));
            for (id, old) in group.drain(..) {
                let components = world.entity(id).and_then(|entity| drawn.get(entity));
                let new = components.and_then(|components| pack_style(components, old.as_ref(), shapes, looks));
                if let Some(old) = old {
                    shapes.release(old.mesh);
                    self.count(old.flags, -1);
                    if new.is_none() {
                        looks.release(&old);
                    }
                }
                if old.is_some() || new.is_some() {
                    let (instance, radiance) = new.unwrap_or_default();
                    self.count(instance.flags, 1);
                    self.buffer.set(id, instance);
                    self.set_radiance(id, radiance);
                }
            }
        }
    }

    fn held(&self, id: u32) -> Option<Instance> {
        self.buffer.as_slice().get(id as usize).copied().filter(|instance| instance.flags & INSTANCE_HELD != 0)
    }

    /// Packs the world transforms of these entities, on all cores.
    pub fn place(&mut self, placements: &Placements<'_>, ids: &IdSet) {
        self.buffer.par_edit(ids, |id, instance| {
            if instance.flags & INSTANCE_HELD != 0 {
                let transform = invertible(Pose::anchor(placements.of_id(id), instance.flags & INSTANCE_SKINNED != 0));
                instance.rows = Instance::rows_of(&transform.unwrap_or(Affine3A::ZERO));
                instance.flags =
                    instance.flags & !INSTANCE_ALIVE | if transform.is_some() { INSTANCE_ALIVE } else { 0 };
            }
        });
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
        let shown = self.radiances.iter().filter(|(id, _)| instance(**id).flags & INSTANCE_ALIVE != 0);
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

/// An entity's instance, still with its `old` transform, and its mean radiance. `None` if it has nothing to draw.
fn pack_style(
    (entity, mesh, skeleton, weights, look): <DrawnQuery as hecs::Query>::Item<'_>,
    old: Option<&Instance>,
    shapes: &mut Shapes,
    looks: &mut Looks,
) -> Option<(Instance, Option<Vec3>)> {
    let mesh = shapes.acquire(entity, &mesh.0, skeleton, weights)?;
    let Look { material, extras, flags, radiance } = looks.replace(old, look);
    let old = old.copied().unwrap_or_default();
    let generation = generation_of(entity) << INSTANCE_GENERATION.trailing_zeros();
    let skinned = if skeleton.is_some() { INSTANCE_SKINNED } else { 0 };
    let flags = flags | INSTANCE_HELD | skinned | generation | old.flags & INSTANCE_ALIVE;
    Some((Instance { rows: old.rows, mesh, material, extras, flags }, radiance))
}

/// The transform, given a little thickness if it flattens space to a plane. `None` if it leaves no area.
fn invertible(mut transform: Affine3A) -> Option<Affine3A> {
    if transform.matrix3.determinant().is_normal() {
        return transform.translation.is_finite().then_some(transform);
    }
    let matrix = &mut transform.matrix3;
    let spanned = |axis: usize| matrix.col((axis + 1) % 3).cross(matrix.col((axis + 2) % 3));
    let lost = (0..3).max_by(|&a, &b| spanned(a).length_squared().total_cmp(&spanned(b).length_squared()))?;
    let normal: Vec3A = spanned(lost);
    *matrix.col_mut(lost) += LEAST_THICKNESS * normal / normal.length().sqrt();
    (transform.matrix3.determinant().is_normal() && transform.is_finite()).then_some(transform)
}
