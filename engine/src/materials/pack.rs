//! Gathers one material's texture program, tables and flags while its type fills in its struct.

use glam::Vec3;
use lucerna_content::{Convention, Dispersion, Material, Relief, Texture};

use super::layout::*;
use super::program::Program;
use super::tables::Tables;
use super::types::{MaterialRole, MaterialValue};
use crate::registry::RegisteredType;

pub struct Packer<'a> {
    pub tables: &'a mut Tables,
    pub program: Program,
    /// Where each table starts that the material took a share in.
    pub used_tables: Vec<u32>,
    pub entry: MaterialEntry,
    /// Why the material cannot be rendered.
    pub problem: Option<String>,
    /// Its type, if textures name that type's fields.
    pub textured_type: Option<RegisteredType>,
    first_occlusion_op: Option<u32>,
}

/// All that a material has besides its struct.
pub struct PackedParts {
    pub program: Program,
    pub tables: Vec<u32>,
    /// Its operations count from the program's start, and its type and index are not set.
    pub entry: MaterialEntry,
    pub problem: Option<String>,
    pub textured_type: Option<RegisteredType>,
}

impl<'a> Packer<'a> {
    /// Starts with what any type of material has: its convention and its relief.
    pub fn new(tables: &'a mut Tables, material: &Material) -> Self {
        let flags = match material.convention {
            Convention::Gltf => BSDF_GLTF,
            Convention::PbrtV3 => BSDF_PBRT_V3,
            Convention::PbrtV4 => BSDF_PBRT_V4,
        };
        let (program, entry) = (Program::default(), MaterialEntry { flags, ..MaterialEntry::default() });
        let mut packer = Self {
            tables,
            program,
            used_tables: Vec::new(),
            entry,
            problem: None,
            textured_type: None,
            first_occlusion_op: None,
        };
        match &material.relief {
            Some(Relief::Bump(heights @ Texture::Node(_))) => {
                packer.entry.flags |= BSDF_BUMP;
                packer.entry.relief_scale = packer.program.bump(heights);
            }
            Some(Relief::NormalMap { .. }) => {
                packer.entry.flags |= BSDF_NORMAL_MAP;
                packer.entry.relief_scale = packer.normal_map(SLOT_RELIEF, &material.relief);
            }
            Some(Relief::Bump(Texture::Constant(_))) | None => {}
        }
        packer
    }

    /// Returns its scale, or 0 if the relief is no normal map.
    pub fn normal_map(&mut self, slot: u32, relief: &Option<Relief>) -> f32 {
        let Some(Relief::NormalMap { texture, scale }) = relief else { return 0.0 };
        self.program.whole(slot, texture, TEXTURE_RELIEF);
        *scale
    }

    /// Adds the one texture that only real-time shading reads. It comes after all others.
    pub fn occlusion(&mut self, texture: &Texture) -> f32 {
        self.first_occlusion_op = Some(self.program.ops.len() as u32);
        self.program.scalar(SLOT_OCCLUSION, texture)
    }

    /// Where the table of a dispersion starts, or 0 if there is none.
    pub fn dispersion(&mut self, dispersion: Option<&Dispersion>) -> u32 {
        self.entry.flags |= when(dispersion.is_some(), BSDF_DISPERSIVE);
        dispersion.map_or(0, |dispersion| self.tables.dispersion(dispersion, &mut self.used_tables))
    }

    pub fn finish(self, value: &MaterialValue) -> PackedParts {
        let end_op = self.program.ops.len() as u32;
        let first_occlusion_op = self.first_occlusion_op.unwrap_or(end_op);
        let flags = self.entry.flags | value.lobes | when(value.role == MaterialRole::Bsdf, BSDF_OWN);
        let entry = MaterialEntry { flags, first_occlusion_op, end_op, ..self.entry };
        PackedParts {
            program: self.program,
            tables: self.used_tables,
            entry,
            problem: self.problem,
            textured_type: self.textured_type,
        }
    }
}

pub fn when(condition: bool, bits: u32) -> u32 {
    if condition { bits } else { 0 }
}

pub fn is_constant(texture: &Texture, value: f32) -> bool {
    texture.constant() == Some(Vec3::splat(value))
}

pub fn unless_black(texture: &Texture, bits: u32) -> u32 {
    when(!is_constant(texture, 0.0), bits)
}
