//! Which lobes a material has, and from that which code the scene's shaders need.

use glam::Vec3;
use lucerna_content::{Coating, Convention, Material, MaterialKind, Relief, Roughness, Standard, Texture};
use lucerna_framegraph::Bindings;

use super::layout::*;
use super::program::Program;

fn when(condition: bool, bits: u32) -> u32 {
    if condition { bits } else { 0 }
}

fn is(texture: &Texture, value: f32) -> bool {
    texture.constant() == Some(Vec3::splat(value))
}

fn unless_black(texture: &Texture, bits: u32) -> u32 {
    when(!is(texture, 0.0), bits)
}

fn anisotropy(Roughness { u, v, .. }: &Roughness) -> u32 {
    let same = match (u, v) {
        (Texture::Constant(u), Texture::Constant(v)) => u == v,
        (Texture::Node(u), Texture::Node(v)) => std::sync::Arc::ptr_eq(u, v),
        _ => false,
    };
    when(!same, BSDF_ANISOTROPIC)
}

fn coating_flags(coating: &Coating) -> u32 {
    BSDF_COATED | anisotropy(&coating.roughness) | unless_black(&coating.albedo, BSDF_HAZY)
}

fn standard_flags(standard: &Standard, has_relief: bool) -> u32 {
    // glTF gives an index of 0 to a dielectric that reflects everything.
    let refracts = standard.solid && standard.ior > 0.0;
    let coat_normal = when(has_relief || standard.clearcoat_relief.is_some(), BSDF_COAT_NORMAL);
    (BSDF_SPECULAR | BSDF_SCHLICK)
        | unless_black(&standard.transmission, if refracts { BSDF_REFRACTS } else { BSDF_THIN })
        | unless_black(&standard.clearcoat, BSDF_COAT | BSDF_CLEARCOAT | coat_normal)
        | unless_black(&standard.sheen_color, BSDF_SHEEN)
        | when(standard.ior != 1.5 || !is(&standard.specular_color, 1.0), BSDF_UNUSUAL_SPECULAR)
}

/// The `BSDF_` bits of the material's lobes.
pub fn lobe_flags(material: &Material) -> u32 {
    use MaterialKind::*;
    const DIELECTRIC: u32 = BSDF_SPECULAR | BSDF_DIELECTRIC;
    const CONDUCTOR: u32 = BSDF_SPECULAR | BSDF_CONDUCTOR;
    const SCHLICK: u32 = BSDF_SPECULAR | BSDF_SCHLICK;
    match &material.kind {
        Diffuse { sigma, .. } => unless_black(sigma, BSDF_OREN_NAYAR),
        DiffuseTransmission { .. } => BSDF_DIFFUSE_TRANSMISSION,
        Mirror { .. } => SCHLICK | BSDF_TINTED,
        Conductor { roughness, .. } => CONDUCTOR | anisotropy(roughness),
        Dielectric { transmittance, roughness, .. } => {
            DIELECTRIC | unless_black(transmittance, BSDF_REFRACTS) | anisotropy(roughness)
        }
        ThinDielectric { .. } => DIELECTRIC | BSDF_THIN,
        Plastic { ks, roughness, .. } => unless_black(ks, DIELECTRIC | anisotropy(roughness)),
        Substrate { roughness, .. } => SCHLICK | BSDF_SUBSTRATE | anisotropy(roughness),
        Uber { ks, kr, kt, opacity, eta, roughness, .. } => {
            let reflects =
                unless_black(ks, DIELECTRIC | anisotropy(roughness)) | unless_black(kr, DIELECTRIC | BSDF_COAT);
            when(!is(eta, 1.0), reflects)
                | unless_black(kt, DIELECTRIC | BSDF_COAT | BSDF_REFRACTS)
                | when(!is(opacity, 1.0), BSDF_PASS_THROUGH)
        }
        Translucent { ks, roughness, .. } => {
            BSDF_DIFFUSE_TRANSMISSION | unless_black(ks, DIELECTRIC | BSDF_REFRACTS | anisotropy(roughness))
        }
        Fourier(_) => BSDF_FOURIER,
        CoatedDiffuse { coating, .. } => DIELECTRIC | coating_flags(coating),
        CoatedConductor { roughness, coating, .. } => {
            CONDUCTOR | BSDF_BURIED | BSDF_COAT | anisotropy(roughness) | coating_flags(coating)
        }
        Standard(standard) => standard_flags(standard, material.relief.is_some()),
        Unlit { .. } => 0,
        Mix { amount, .. } => when(amount.constant().is_none_or(|value| value != Vec3::splat(value.x)), BSDF_TINTED),
        Interface => BSDF_PASS_THROUGH,
    }
}

/// The material's `BSDF_` bits.
pub fn bsdf_flags(material: &Material) -> u32 {
    let convention = match material.convention {
        Convention::Gltf => BSDF_GLTF,
        Convention::PbrtV3 => BSDF_PBRT_V3,
        Convention::PbrtV4 => BSDF_PBRT_V4,
    };
    let relief = match &material.relief {
        Some(Relief::Bump(Texture::Node(_))) => BSDF_BUMP,
        Some(Relief::NormalMap { .. }) => BSDF_NORMAL_MAP,
        Some(Relief::Bump(Texture::Constant(_))) | None => 0,
    };
    lobe_flags(material) | convention | relief
}

/// The shader code that one material or lone texture needs. Each field is a set of bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    pub types: u32,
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
        Self {
            types: entry.kind,
            lobes: entry.flags,
            slots,
            material_textures: lone_textures,
            lone_textures: 0,
            stack_depth,
        }
    }

    pub fn of_texture(program: &Program) -> Self {
        let lone_textures = program.ops.iter().fold(0, |bits, op| bits | op.flags);
        Self { lone_textures, stack_depth: program.stack_depth, ..Self::default() }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            types: self.types | other.types,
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
            .define("MATERIAL_TYPES", bits(self.types))
            .define("BSDF_FEATURES", bits(self.lobes))
            .define("TEXTURED_SLOTS", bits(self.slots))
            .define("MATERIAL_TEXTURE_FEATURES", bits(self.material_textures))
            .define("LONE_TEXTURE_FEATURES", bits(self.lone_textures))
            .define("TEXTURE_STACK_DEPTH", self.stack_depth.max(1))
    }
}
