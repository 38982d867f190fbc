//! Materials and textures on the GPU: a table of (type, index) into one packed array for each type, texture programs,
//! bindless images, and precomputed tables. `hlsl/lib/material.hlsl` and `hlsl/lib/texture.hlsl` read them.
//!
//! A [`MaterialType`] of your own is stored and dispatched as the stock ones are.

mod boundary;
mod custom;
mod features;
mod gloss;
mod layout;
mod live_texture;
mod mip_levels;
mod pack;
mod program;
mod stock;
mod tables;
pub mod testing;
mod textures;
mod types;

/// The bits of [`MaterialType::LOBES`].
pub mod lobes {
    pub use super::layout::{
        BSDF_ANISOTROPIC, BSDF_BURIED, BSDF_CLEARCOAT, BSDF_COAT, BSDF_COAT_NORMAL, BSDF_COATED,
        BSDF_DIFFUSE_TRANSMISSION, BSDF_DISPERSIVE, BSDF_FOURIER, BSDF_HAZY, BSDF_OREN_NAYAR, BSDF_OWN,
        BSDF_PASS_THROUGH, BSDF_REFRACTS, BSDF_SHEEN, BSDF_SUBSTRATE, BSDF_SUBSURFACE, BSDF_THIN, BSDF_TINTED,
        CONDUCTOR_LOBE, DIELECTRIC_LOBE, SCHLICK_LOBE,
    };
}

use std::sync::Arc;

use lucerna_content::{Material, MaterialKind, Texture};
use lucerna_framegraph::{Bindings, Error, Graph, Image};
use rustc_hash::FxHashMap;

use self::boundary::Boundary;
use self::custom::CustomFields;
use self::features::Needs;
pub use self::gloss::Gloss;
use self::layout::{MaterialEntry, SHADED_ROWS, SLOT_COLOR};
pub use self::live_texture::LiveTexture;
use self::pack::{PackedParts, Packer};
use self::program::Program;
use self::tables::Tables;
use self::textures::{StoredProgram, Textures};
pub use self::types::{MaterialRole, MaterialType, MaterialValue};
use crate::PackedBuffer;
use crate::pool::Pool;
use crate::registry::{RegisteredType, Registry, ValueSlot};

/// What a row of the material table holds on to.
struct StoredMaterial {
    source: Arc<Material>,
    role: MaterialRole,
    boundary: Boundary,
    needs: Needs,
    program: StoredProgram,
    /// Where its tables start.
    tables: Vec<u32>,
    children: Vec<u32>,
    /// Why it cannot be rendered.
    problem: Option<String>,
    textured_type: Option<RegisteredType>,
}

/// What shaders are told of all the materials together.
struct MaterialSummary {
    lobes: u32,
    defines: Bindings,
    /// A material that cannot be rendered, and why.
    fault: Option<(String, String)>,
}

/// All of a scene's materials, and the textures of its cut-outs and lights.
pub struct Materials {
    entries: PackedBuffer<MaterialEntry>,
    /// In the order of [`MaterialRole::ALL`].
    registries: [Registry; MaterialRole::ALL.len()],
    textures: Textures,
    tables: Tables,
    /// Rows of the table, by the address of their source.
    stored: Pool<usize, StoredMaterial>,
    lone_textures: FxHashMap<u32, (StoredProgram, Needs)>,
    /// Absent after a change.
    summary: Option<MaterialSummary>,
}

impl Default for Materials {
    /// An empty table.
    fn default() -> Self {
        Self {
            entries: PackedBuffer::new("materials"),
            registries: MaterialRole::ALL.map(|role| Registry::new(role.kind())),
            textures: Textures::new(),
            tables: Tables::new(),
            stored: Pool::default(),
            lone_textures: FxHashMap::default(),
            summary: None,
        }
    }
}

impl Materials {
    /// Returns the material's row of the table. Adding the same `Arc` again shares the row.
    pub fn add(&mut self, material: &Arc<Material>) -> u32 {
        if let Some((row, _)) = self.find(material) {
            self.add_users(row, 1);
            return row;
        }
        let children: Vec<_> = children_of(material).iter().map(|child| self.add(child)).collect();
        let mut packer = Packer::new(&mut self.tables, material);
        let value = stock::pack(&mut packer, material, &children);
        let PackedParts { program, tables, entry, mut problem, textured_type } = packer.finish(&value);
        let ValueSlot { type_id: kind, index } = self.registries[value.role as usize].insert(&value.parameters);
        let needs = Needs::of_material(&entry, &program);
        let program = self.textures.insert(program);
        let first_op = program.ops.start;
        let (first_occlusion_op, end_op) = (first_op + entry.first_occlusion_op, first_op + entry.end_op);
        let row = self.entries.insert(MaterialEntry { kind, index, first_op, first_occlusion_op, end_op, ..entry });
        if value.role == MaterialRole::Shaded && row >= SHADED_ROWS {
            problem = Some(format!("one that shades itself must be among a scene's first {SHADED_ROWS} materials"));
        }
        let boundary = Boundary::of(material, entry.flags, children.iter().map(|&child| self.boundary(child)));
        let (source, role) = (material.clone(), value.role);
        let stored =
            StoredMaterial { source, role, boundary, needs, program, tables, children, problem, textured_type };
        self.summary = None;
        self.stored.acquire(Arc::as_ptr(material).addr(), || (row, stored)).0
    }

    /// Undoes one [`add`](Self::add). The last one frees the row, and whatever only it used.
    pub fn remove(&mut self, row: u32) {
        self.add_users(row, -1);
        self.sweep();
    }

    /// The row of a material that has been added, and its instance flags.
    pub(crate) fn find(&self, material: &Arc<Material>) -> Option<(u32, u32)> {
        self.stored.find(&Arc::as_ptr(material).addr()).map(|(row, stored)| (row, stored.boundary.flags))
    }

    /// What instances need to know of a row's material.
    pub(crate) fn boundary(&self, row: u32) -> Boundary {
        self.stored.get(row).boundary
    }

    /// Adds or removes users of a row. One that has none stays until the next [`sweep`](Self::sweep).
    pub(crate) fn add_users(&mut self, row: u32, count: i32) {
        self.stored.add_users(row, count);
    }

    pub(crate) fn sweep(&mut self) {
        while let Some((row, stored)) = self.stored.take_unused() {
            let MaterialEntry { kind: type_id, index, .. } = self.entries.as_slice()[row as usize];
            self.registries[stored.role as usize].remove(ValueSlot { type_id, index });
            self.entries.remove(row);
            self.textures.remove(stored.program);
            stored.tables.into_iter().for_each(|start| self.tables.release(start));
            stored.children.into_iter().for_each(|child| self.add_users(child, -1));
            self.summary = None;
        }
    }

    /// How many rows are in use.
    pub(crate) fn count(&self) -> usize {
        self.stored.len()
    }

    /// Returns the index that HLSL's `texture_value` takes.
    pub fn add_texture(&mut self, texture: &Texture) -> u32 {
        let mut program = Program::default();
        program.whole(SLOT_COLOR, texture, 0);
        let needs = Needs::of_texture(&program);
        let program = self.textures.insert(program);
        let index = program.ops.start;
        self.lone_textures.insert(index, (program, needs));
        self.summary = None;
        index
    }

    /// Frees what [`add_texture`](Self::add_texture) added.
    pub fn remove_texture(&mut self, index: u32) {
        if let Some((program, _)) = self.lone_textures.remove(&index) {
            self.textures.remove(program);
            self.summary = None;
        }
    }

    /// Puts `image` in a live texture. It does nothing unless something used that texture at the last upload.
    pub fn fill_texture(&self, graph: &mut Graph, texture: &LiveTexture, image: &Image) {
        if let Some(target) = self.textures.on_device(&texture.0) {
            graph.fill_texture(target, image);
        }
    }

    /// The gloss of the glossiest material.
    pub fn highest_gloss(&self) -> Gloss {
        let gloss = |stored: &StoredMaterial| Gloss::of(&stored.source, stored.role, stored.needs.lobes);
        self.stored.values().map(gloss).max().unwrap_or(Gloss::Matte)
    }

    /// How many distinct images the GPU holds, as of the last upload.
    pub fn image_count(&self) -> usize {
        self.textures.image_count()
    }

    /// Sends any changes, and returns this frame's buffers with the defines that leave unused code out of shaders.
    pub fn upload(&mut self, graph: &mut Graph) -> Bindings {
        let summary = self.summary.take().unwrap_or_else(|| self.summarize());
        let MaterialSummary { defines, fault, .. } = self.summary.insert(summary);
        if let Some((resource, problem)) = fault.clone() {
            graph.fail(Error::Resource { resource, problem });
        }
        let mut bindings = defines.clone();
        for registry in self.registries.iter_mut().filter(|registry| registry.types().next().is_some()) {
            bindings = registry.upload(graph, bindings);
        }
        bindings
            .read("materials", &self.entries.upload(graph))
            .read("texture_ops", &self.textures.upload(graph))
            .read("material_tables", &self.tables.upload(graph))
    }

    /// The [`lobes`] that at least one material had at the last upload.
    pub fn lobes_in_use(&self) -> u32 {
        self.summary.as_ref().map_or(0, |summary| summary.lobes)
    }

    fn summarize(&self) -> MaterialSummary {
        let mut needs = self.lone_textures.values().fold(Needs::default(), |needs, lone| needs.union(lone.1));
        let (mut fields, mut fault) = (CustomFields::default(), None);
        for stored in self.stored.values() {
            needs = needs.union(stored.needs);
            fields.note(stored.textured_type);
            if let Some(problem) = &stored.problem {
                fault = Some((format!("material {}", stored.source.kind.label()), problem.clone()));
            }
        }
        let type_count = self.registries.iter().flat_map(Registry::types).count();
        let defines = needs.defines().define("HAS_ONE_MATERIAL_TYPE", type_count == 1);
        MaterialSummary { defines: fields.define(defines), lobes: needs.lobes, fault }
    }
}

/// A mix's two materials. One that has no relief takes the mix's.
fn children_of(material: &Material) -> Vec<Arc<Material>> {
    let MaterialKind::Mix { first, second, .. } = &material.kind else { return Vec::new() };
    let inherit = |child: &Arc<Material>| match (&child.relief, &material.relief) {
        (None, Some(_)) => Arc::new(Material { relief: material.relief.clone(), ..Material::clone(child) }),
        _ => child.clone(),
    };
    vec![inherit(first), inherit(second)]
}
