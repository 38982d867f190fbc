//! The driver's acceleration structures, for the `pipeline` and `query` tracers.

use std::collections::VecDeque;

use lucerna_framegraph::{Bindings, Blas, BlasGeometry, BlasTable, Graph, Result, ShaderTable, Tlas, TlasInstance};
use rustc_hash::FxHashSet;

use super::ChangedSlots;
use super::shader_table::{RAY_RADIANCE, RAY_SHADOW, RAY_TYPES, shader_table};
use crate::layout::{INSTANCE_CULL_BACK, INSTANCE_CUTOUT, INSTANCE_INTERFACE, NONE, SHAPE_TRIANGLES, Vertex};
use crate::placed::Placed;
use crate::{MeshEntry, PackedBuffer, Snapshot};

/// Refits make the top level slower to trace, so it is built again after this many.
const MAX_REFITS: u32 = 32;
/// Compacting a smaller structure saves too little to be worth another allocation and a new top level.
const LEAST_COMPACTED_BYTES: u64 = 16 << 10;
/// A frame stops compacting at this much, since each structure and its copy are in memory together for a while.
const COMPACTED_BYTES_PER_FRAME: u64 = 128 << 20;

struct Bottom {
    /// The mesh's id.
    id: u64,
    blas: Blas,
    refittable: bool,
    /// Whether an instance with a cut-out has used it.
    alpha_tested: bool,
}

pub struct Structures {
    bottoms: Vec<Option<Bottom>>,
    /// The mesh slots whose structures wait to be compacted, with the oldest first.
    uncompacted: VecDeque<u32>,
    /// Those of `bottoms`, for instances to refer to by mesh slot. Dropped when one of them comes or goes.
    blas_table: Option<BlasTable>,
    /// Kept without gaps, since each one costs time in every build.
    instances: PackedBuffer<TlasInstance>,
    /// The slot of each of `instances`, and each slot's place among them or `NONE`.
    slots: Vec<u32>,
    places: Vec<u32>,
    top: Option<Tlas>,
    refits: u32,
    /// Dropped when a mesh or its kind changes.
    table: Option<ShaderTable>,
}

impl Default for Structures {
    fn default() -> Self {
        Self {
            bottoms: Vec::new(),
            uncompacted: VecDeque::new(),
            blas_table: None,
            instances: PackedBuffer::new("top_level_instances"),
            slots: Vec::new(),
            places: Vec::new(),
            top: None,
            refits: 0,
            table: None,
        }
    }
}

impl Structures {
    pub fn update(&mut self, graph: &mut Graph, scene: &Snapshot, changes: ChangedSlots) -> Bindings {
        self.try_update(graph, scene, changes).unwrap_or_else(|error| {
            graph.fail(error);
            Bindings::new()
        })
    }

    fn try_update(&mut self, graph: &mut Graph, scene: &Snapshot, mut changes: ChangedSlots) -> Result<Bindings> {
        if self.update_bottoms(graph, scene, &changes.meshes)? {
            changes.instances = (0..scene.instances.len() as u32).collect();
        }
        self.compact_bottoms(graph);
        let has_same_bottoms = self.blas_table.is_some();
        let mut same_structures = has_same_bottoms;
        let was_count = self.slots.len();
        self.places.resize(scene.instances.len(), NONE);
        for &slot in &changes.instances {
            let instance = Placed::at(scene, slot).and_then(|placed| self.instance(placed));
            same_structures &= self.place(slot, instance);
        }
        let has_moved = !has_same_bottoms
            || !self.instances.changed().is_empty()
            || !changes.meshes.is_empty()
            || self.slots.len() != was_count;
        let (instances, count) = (self.instances.upload(graph), self.slots.len() as u32);
        let bottoms = self.bottoms.iter().map(|bottom| bottom.as_ref().map(|bottom| &bottom.blas));
        let bottoms = self.blas_table.get_or_insert_with(|| BlasTable::new(bottoms));
        let top_level = match self.top.as_ref().filter(|top| top.capacity() >= count) {
            Some(top) if !has_moved => graph.import_tlas(top),
            Some(top) => {
                self.refits = if same_structures { (self.refits + 1) % MAX_REFITS } else { 0 };
                if self.refits > 0 {
                    graph.refit_tlas(top, bottoms, &instances, count)
                } else {
                    graph.build_tlas(top, bottoms, &instances, count)
                }
            }
            None => {
                let top = self.top.insert(Tlas::new(graph.device(), "top_level", count + count / 4 + 1)?);
                graph.build_tlas(top, bottoms, &instances, count)
            }
        };
        Ok(Bindings::new().read("top_level", &top_level))
    }

    /// Adds, changes or removes a slot's instance. Returns whether a refit can follow that.
    fn place(&mut self, slot: u32, instance: Option<TlasInstance>) -> bool {
        let place = self.places[slot as usize];
        match instance {
            None if place == NONE => return true,
            None => {
                self.slots.swap_remove(place as usize);
                if let Some(&moved) = self.slots.get(place as usize) {
                    self.instances.set(place, self.instances.as_slice()[self.slots.len()]);
                    self.places[moved as usize] = place;
                }
                self.places[slot as usize] = NONE;
            }
            Some(instance) if place == NONE => {
                self.places[slot as usize] = self.slots.len() as u32;
                self.instances.set(self.slots.len() as u32, instance);
                self.slots.push(slot);
            }
            Some(instance) => {
                let before = self.instances.as_slice()[place as usize];
                self.instances.set(place, instance);
                return before.blas == instance.blas;
            }
        }
        false
    }

    /// Builds, refits and frees. Returns whether a mesh that instances already use got a new structure.
    fn update_bottoms(&mut self, graph: &mut Graph, scene: &Snapshot, changed: &[u32]) -> Result<bool> {
        self.bottoms.resize_with(scene.meshes.len(), || None);
        // Uploads come first, so that the builds run as one batch.
        let shapes: Vec<_> = changed
            .iter()
            .map(|&slot| scene.meshes[slot as usize].as_ref().map(|mesh| (mesh.id, describe(graph, scene, mesh))))
            .collect();
        if !changed.is_empty() {
            let changed: FxHashSet<_> = changed.iter().collect();
            self.uncompacted.retain(|slot| !changed.contains(slot));
        }
        let mut replaced = false;
        for (&slot, shape) in changed.iter().zip(shapes) {
            let before = self.bottoms[slot as usize].take();
            let Some((id, geometry)) = shape else {
                self.blas_table = None;
                continue;
            };
            let geometry = [geometry];
            let bottom = match before.filter(|before| before.id == id) {
                Some(bottom) if bottom.refittable => {
                    graph.refit_blas(&bottom.blas, &geometry);
                    bottom
                }
                before => {
                    // A mesh that has been posed once will be posed again.
                    let refittable = before.is_some();
                    let blas = Blas::new(graph.device(), &format!("mesh_{slot}"), &geometry, refittable)?;
                    graph.build_blas(&blas, &geometry);
                    if !refittable && blas.size() >= LEAST_COMPACTED_BYTES {
                        self.uncompacted.push_back(slot);
                    }
                    (replaced, self.table, self.blas_table) = (replaced || refittable, None, None);
                    Bottom { id, blas, refittable, alpha_tested: false }
                }
            };
            self.bottoms[slot as usize] = Some(bottom);
        }
        Ok(replaced)
    }

    /// Replaces the structures of meshes that do not move by smaller copies, once their builds have finished.
    fn compact_bottoms(&mut self, graph: &mut Graph) {
        let mut bytes = 0;
        while bytes < COMPACTED_BYTES_PER_FRAME
            && let Some(&slot) = self.uncompacted.front()
            && let Some(bottom) = &mut self.bottoms[slot as usize]
            && let Some(compact) = graph.compact_blas(&bottom.blas)
        {
            bytes += compact.size();
            (bottom.blas, self.blas_table) = (compact, None);
            self.uncompacted.pop_front();
        }
    }

    fn instance(&mut self, placed: Placed) -> Option<TlasInstance> {
        let bottom = self.bottoms[placed.instance.mesh as usize].as_mut()?;
        let has = |flag: u32| placed.instance.flags & flag != 0;
        if has(INSTANCE_CUTOUT) && !std::mem::replace(&mut bottom.alpha_tested, true) {
            self.table = None;
        }
        let mask = 1 << RAY_RADIANCE | u32::from(!has(INSTANCE_INTERFACE)) << RAY_SHADOW;
        let opacity = if has(INSTANCE_CUTOUT) { TlasInstance::FORCE_NOT_OPAQUE } else { TlasInstance::FORCE_OPAQUE };
        let culling = if has(INSTANCE_CULL_BACK) { 0 } else { TlasInstance::NO_CULLING };
        let instance = TlasInstance::new(placed.instance.mesh, placed.instance.transform(), placed.slot);
        Some(
            TlasInstance { id_and_mask: placed.slot | mask << 24, ..instance }
                .record(placed.instance.mesh * RAY_TYPES, opacity | culling),
        )
    }

    /// The shader binding table of the scene's meshes.
    pub fn table(&mut self, scene: &Snapshot) -> ShaderTable {
        let meshes = scene.meshes.iter().zip(&self.bottoms).map(|(mesh, bottom)| {
            let info = mesh.as_ref().map(|mesh| mesh.info).unwrap_or_default();
            (info, bottom.as_ref().is_some_and(|bottom| bottom.alpha_tested))
        });
        self.table.get_or_insert_with(|| shader_table(meshes)).clone()
    }
}

fn describe(graph: &mut Graph, scene: &Snapshot, mesh: &MeshEntry) -> BlasGeometry {
    let info = &mesh.info;
    if info.shape != SHAPE_TRIANGLES {
        // A flat shape's box would otherwise be flat.
        let margin = 1e-4 * (info.bounds_max - info.bounds_min).max_element();
        let buffer = graph.upload("shape_box", &[info.bounds_min - margin, info.bounds_max + margin]);
        return BlasGeometry::Boxes { buffer, boxes: 0..1, opaque: true };
    }
    BlasGeometry::Triangles {
        positions: scene.vertices.clone(),
        stride: size_of::<Vertex>() as u32,
        vertices: info.first_vertex..info.first_vertex + mesh.vertex_count,
        index_buffer: scene.indices.clone(),
        indices: info.first_index..info.first_index + 3 * info.triangle_count,
        opaque: true,
    }
}
