//! Materials and textures on the GPU: a table of (type, index) into one packed array for each type, texture programs,
//! bindless images, and precomputed tables. `hlsl/lib/material.hlsl` and `hlsl/lib/texture.hlsl` read them.

mod arrays;
mod features;
mod layout;
mod pack;
mod program;
mod tables;
mod textures;

use std::sync::Arc;

use lucerna_content::{Material, MaterialKind, Texture};
use lucerna_framegraph::{Bindings, Device, Graph};
use rustc_hash::FxHashMap;

use self::arrays::Arrays;
use self::features::Needs;
pub use self::features::instance_flags;
use self::layout::{MaterialEntry, SLOT_COLOR};
use self::pack::Packer;
use self::program::Program;
use self::tables::{TableKey, Tables};
use self::textures::{StoredProgram, Textures};
use crate::PackedBuffer;

/// What a row of the material table holds on to.
struct StoredMaterial {
    source: Arc<Material>,
    users: u32,
    needs: Needs,
    program: StoredProgram,
    tables: Vec<TableKey>,
    children: Vec<u32>,
}

/// All of a scene's materials, and the textures of its cut-outs and lights.
pub struct Materials {
    entries: PackedBuffer<MaterialEntry>,
    arrays: Arrays,
    textures: Textures,
    tables: Tables,
    stored: FxHashMap<u32, StoredMaterial>,
    /// Rows of the table, by the address of their source.
    rows: FxHashMap<usize, u32>,
    lone_textures: FxHashMap<u32, (StoredProgram, Needs)>,
    /// What all of them need, and the defines for that. Absent after a change.
    needs: Option<(Needs, Bindings)>,
}

impl Materials {
    /// An empty table.
    pub fn new(device: &Device) -> Self {
        Self {
            entries: PackedBuffer::new("materials"),
            arrays: Arrays::new(),
            textures: Textures::new(device.info().limits.image_size),
            tables: Tables::new(),
            stored: FxHashMap::default(),
            rows: FxHashMap::default(),
            lone_textures: FxHashMap::default(),
            needs: None,
        }
    }

    /// Returns the material's row of the table. Adding the same `Arc` again shares the row.
    pub fn add(&mut self, material: &Arc<Material>) -> u32 {
        let address = Arc::as_ptr(material) as usize;
        if let Some(&row) = self.rows.get(&address) {
            self.stored.entry(row).and_modify(|stored| stored.users += 1);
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
        self.stored
            .insert(row, StoredMaterial { source: material.clone(), users: 1, needs, program, tables, children });
        self.rows.insert(address, row);
        self.needs = None;
        row
    }

    /// Undoes one [`add`](Self::add). The last one frees the row, and whatever only it used.
    pub fn remove(&mut self, row: u32) {
        let Some(mut stored) = self.stored.remove(&row) else { return };
        stored.users -= 1;
        if stored.users > 0 {
            self.stored.insert(row, stored);
            return;
        }
        self.rows.remove(&(Arc::as_ptr(&stored.source) as usize));
        self.arrays.remove(&self.entries.as_slice()[row as usize]);
        self.entries.remove(row);
        self.textures.remove(stored.program);
        stored.tables.into_iter().for_each(|key| self.tables.release(key));
        stored.children.into_iter().for_each(|child| self.remove(child));
        self.needs = None;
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
