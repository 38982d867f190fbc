//! What a type of material is: one `gpu_struct!`, one HLSL file, and the role that the file plays.

use std::sync::Arc;

use lucerna_content::{CustomMaterial, Material, MaterialKind, Texture};
use lucerna_framegraph::GpuType;

use super::layout::*;
use crate::registry::RegisteredValue;

/// A type of material. Its values get a packed array of their own, and shaders call the functions in its file.
///
/// A type needs no registering: shaders include it for as long as the scene has a material of it.
pub trait MaterialType: GpuType + Send + Sync {
    /// The HLSL file, which is looked up as a pass's shader is, and reloads as one does.
    const FILE: &'static str;
    /// Which functions that file defines.
    const ROLE: MaterialRole;
    /// The [`lobes`](super::lobes) that it has besides those of its role.
    const LOBES: u32 = 0;

    /// A material with these parameters.
    fn into_material(self) -> Material {
        self.textured([])
    }

    /// The same, with textures. Each multiplies the `f32` or `Vec3` field that it names.
    fn textured<const N: usize>(self, textures: [(&str, Texture); N]) -> Material {
        let value = MaterialValue::new(self);
        let label = value.parameters.registered_type().name();
        let textures = textures.map(|(field, texture)| (field.to_owned(), texture)).into();
        Material::new(MaterialKind::Custom(CustomMaterial { label, value: Arc::new(value), textures }))
    }

    /// The parameters of a material, if [`into_material`](Self::into_material) or [`textured`](Self::textured) made it of this
    /// type.
    fn of(material: &Material) -> Option<Self> {
        let MaterialKind::Custom(custom) = &material.kind else { return None };
        MaterialValue::of(custom)?.parameters.get()
    }
}

/// What the HLSL file of a [`MaterialType`] does. `hlsl/lib/material/types.hlsl` lists the functions of each role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaterialRole {
    /// It computes glTF's standard parameters at each point.
    Pattern,
    /// It evaluates and samples a BSDF of its own.
    Bsdf,
    /// It is a pattern that also shades for itself under each light in the hybrid pipeline.
    Shaded,
    /// It computes a colour that no light changes, and that lights nothing.
    Unlit,
    /// It sets the shared lobes of a `Bsdf` directly, as most stock types do.
    Lobes,
    /// It picks another row of the material table at each hit.
    Mix,
}

impl MaterialRole {
    pub(super) const ALL: [Self; 6] = [Self::Pattern, Self::Bsdf, Self::Shaded, Self::Unlit, Self::Lobes, Self::Mix];

    /// What the role's registry is called.
    pub(super) fn kind(self) -> &'static str {
        match self {
            Self::Pattern => "pattern",
            Self::Bsdf => "bsdf",
            Self::Shaded => "shading",
            Self::Unlit => "glow",
            Self::Lobes => "lobe",
            Self::Mix => "mixer",
        }
    }

    /// The `BSDF_` bits that all its types have.
    fn lobes(self) -> u32 {
        const OPAQUE_STANDARD: u32 = SCHLICK_LOBE | BSDF_UNUSUAL_SPECULAR | BSDF_COAT | BSDF_CLEARCOAT | BSDF_SHEEN;
        match self {
            Self::Pattern => OPAQUE_STANDARD,
            // Its row reaches the lighting passes where an anisotropic material's tangent does.
            Self::Shaded => OPAQUE_STANDARD | BSDF_ANISOTROPIC,
            Self::Bsdf | Self::Unlit | Self::Lobes | Self::Mix => 0,
        }
    }
}

/// A value of any [`MaterialType`].
#[derive(Clone, Debug)]
pub struct MaterialValue {
    /// The struct, whose fields an editor may change.
    pub parameters: RegisteredValue,
    pub(super) role: MaterialRole,
    /// `BSDF_` bits.
    pub(super) lobes: u32,
}

impl MaterialValue {
    pub(super) fn new<T: MaterialType>(value: T) -> Self {
        Self { parameters: RegisteredValue::new(value, T::FILE), role: T::ROLE, lobes: T::ROLE.lobes() | T::LOBES }
    }

    /// Adds lobes that this value has and others of its type may lack.
    pub(super) fn with_lobes(self, lobes: u32) -> Self {
        Self { lobes: self.lobes | lobes, ..self }
    }

    /// What a [`MaterialType`] put in a custom material.
    pub fn of(custom: &CustomMaterial) -> Option<&Self> {
        custom.value.downcast_ref()
    }
}
