//! Which code the scene's shaders need.

use lucerna_framegraph::Bindings;

use super::layout::MaterialEntry;
use super::program::Program;

/// The shader code that one material or lone texture needs. Each field is a set of bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    pub lobes: u32,
    pub slots: u32,
    pub material_textures: u32,
    pub lone_textures: u32,
    /// A number, not bits.
    pub stack_depth: u32,
}

impl Needs {
    pub fn of_material(entry: &MaterialEntry, program: &Program) -> Self {
        let slots = program.ops.iter().fold(0, |bits, op| bits | op.slots);
        let Self { lone_textures, stack_depth, .. } = Self::of_texture(program);
        Self { lobes: entry.flags, slots, material_textures: lone_textures, lone_textures: 0, stack_depth }
    }

    pub fn of_texture(program: &Program) -> Self {
        let lone_textures = program.ops.iter().fold(0, |bits, op| bits | op.flags);
        Self { lone_textures, stack_depth: program.stack_depth, ..Self::default() }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            lobes: self.lobes | other.lobes,
            slots: self.slots | other.slots,
            material_textures: self.material_textures | other.material_textures,
            lone_textures: self.lone_textures | other.lone_textures,
            stack_depth: self.stack_depth.max(other.stack_depth),
        }
    }

    pub fn defines(&self) -> Bindings {
        let bits = |bits: u32| format!("{bits:#x}u");
        Bindings::new()
            .define("BSDF_FEATURES", bits(self.lobes))
            .define("TEXTURED_SLOTS", bits(self.slots))
            .define("MATERIAL_TEXTURE_FEATURES", bits(self.material_textures))
            .define("LONE_TEXTURE_FEATURES", bits(self.lone_textures))
            .define("TEXTURE_STACK_DEPTH", self.stack_depth.max(1))
    }
}
