//! Materials and textures on the GPU: a table of (type, index) into one packed array for each type, texture programs,
//! bindless images, and precomputed tables. `hlsl/lib/material.hlsl` and `hlsl/lib/texture.hlsl` read them.

mod arrays;
mod boundary;
mod features;
mod layout;
mod live_texture;
mod pack;
mod program;
mod tables;
mod textures;

use std::sync::Arc;

use lucerna_content::{Material, MaterialKind, Texture};
use lucerna_framegraph::{Bindings, Graph, Image};
use rustc_hash::FxHashMap;

use self::arrays::Arrays;
use self::boundary::Boundary;
use self::features::Needs;
use self::layout::{MaterialEntry, SLOT_COLOR};
pub use self::live_texture::LiveTexture;
use self::pack::Packer;
use self::program::Program;
use self::tables::Tables;
use self::textures::{StoredProgram, Textures};
use crate::PackedBuffer;
use crate::pool::Pool;

/// What a row of the material table holds on to.
struct StoredMaterial {
    _source: Arc<Material>,
    boundary: Boundary,
    needs: Needs,
    program: StoredProgram,
    /// Where its tables start.
    tables: Vec<u32>,
    children: Vec<u32>,
}

/// All of a scene's materials, and the textures of its cut-outs and lights.
pub struct Materials {
    entries: PackedBuffer<MaterialEntry>,
    arrays: Arrays,
    textures: Textures,
    tables: Tables,
    /// Rows of the table, by the address of their source.
    stored: Pool<usize, StoredMaterial>,
    lone_textures: FxHashMap<u32, (StoredProgram, Needs)>,
    /// What all of them need, and the defines for that. Absent after a change.
    needs: Option<(Needs, Bindings)>,
}

impl Default for Materials {
    /// An empty table.
    fn default() -> Self {
        Self {
            entries: PackedBuffer::new("materials"),
            arrays: Arrays::new(),
            textures: Textures::new(),
            tables: Tables::new(),
            stored: Pool::default(),
            lone_textures: FxHashMap::default(),
            needs: None,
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
        let mut packer = Packer::new(&mut self.tables);
        let (kind, index) = self.arrays.insert(packer.pack(material, &children));
        let Packer { program, used_tables: tables, entry, .. } = packer;
        let needs = Needs::of_material(&MaterialEntry { kind, ..entry }, &program);
        let program = self.textures.insert(program);
        let first_op = program.ops.start;
        let (first_occlusion_op, end_op) = (first_op + entry.first_occlusion_op, first_op + entry.end_op);
        let row = self.entries.insert(MaterialEntry { kind, index, first_op, first_occlusion_op, end_op, ..entry });
        let boundary = Boundary::of(material);
        let stored = StoredMaterial { _source: material.clone(), boundary, needs, program, tables, children };
        self.needs = None;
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
            self.arrays.remove(&self.entries.as_slice()[row as usize]);
            self.entries.remove(row);
            self.textures.remove(stored.program);
            stored.tables.into_iter().for_each(|start| self.tables.release(start));
            stored.children.into_iter().for_each(|child| self.add_users(child, -1));
            self.needs = None;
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
        self.needs = None;
        index
    }

    /// Frees what [`add_texture`](Self::add_texture) added.
    pub fn remove_texture(&mut self, index: u32) {
        if let Some((program, _)) = self.lone_textures.remove(&index) {
            self.textures.remove(program);
            self.needs = None;
        }
    }

    /// Puts `image` in a live texture. It does nothing unless something used that texture at the last upload.
    pub fn fill_texture(&self, graph: &mut Graph, texture: &LiveTexture, image: &Image) {
        if let Some(target) = self.textures.on_device(&texture.0) {
            graph.fill_texture(target, image);
        }
    }

    /// How many distinct images the GPU holds, as of the last upload.
    pub fn image_count(&self) -> usize {
        self.textures.image_count()
    }

    /// Sends any changes, and returns this frame's buffers with the defines that leave unused code out of shaders.
    pub fn upload(&mut self, graph: &mut Graph) -> Bindings {
        let (needs, defines) = self.needs.get_or_insert_with(|| {
            let all =
                self.stored.values().map(|stored| stored.needs).chain(self.lone_textures.values().map(|lone| lone.1));
            let needs = all.fold(Needs::default(), Needs::union);
            (needs, needs.defines())
        });
        self.arrays
            .upload(graph, needs.types, defines.clone())
            .read("materials", &self.entries.upload(graph))
            .read("texture_ops", &self.textures.upload(graph))
            .read("material_tables", &self.tables.upload(graph))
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
