//! The structs and bits that hold materials and textures on the GPU.
//!
//! A field that has a texture holds that texture's constant factor, and the shader multiplies the two.

use glam::{Vec2, Vec3, Vec4};
use lucerna_framegraph::{gpu_constants, gpu_struct};

/// Declares `u32` constants for both languages, numbered in order by `$value`.
macro_rules! numbered {
    ($group:ident, $value:path: $($(#[$attribute:meta])* $name:ident),* $(,)?) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum $group { $($name),* }
        gpu_constants! { $group { $($(#[$attribute])* pub const $name: u32 = $value($group::$name as u32);)* } }
    };
}

const fn bit(position: u32) -> u32 {
    1 << position
}

numbered! { MaterialTypes, bit:
    MATERIAL_DIFFUSE, MATERIAL_DIFFUSE_TRANSMISSION, MATERIAL_MIRROR, MATERIAL_CONDUCTOR, MATERIAL_DIELECTRIC,
    MATERIAL_PLASTIC, MATERIAL_UBER, MATERIAL_TRANSLUCENT, MATERIAL_FOURIER, MATERIAL_COATED_DIFFUSE,
    MATERIAL_COATED_CONDUCTOR, MATERIAL_STANDARD, MATERIAL_UNLIT, MATERIAL_MIX, MATERIAL_INTERFACE,
}

numbered! { MaterialFeatures, bit:
    /// The diffuse lobe is Oren and Nayar's.
    BSDF_OREN_NAYAR,
    /// The diffuse and specular lobes are Ashikhmin and Shirley's.
    BSDF_SUBSTRATE,
    /// The diffuse lobe is under a coat.
    BSDF_COATED,
    /// That coat scatters.
    BSDF_HAZY,
    BSDF_DIFFUSE_TRANSMISSION,
    /// There is a specular lobe, with one of the next three Fresnel terms.
    BSDF_SPECULAR,
    BSDF_DIELECTRIC,
    BSDF_CONDUCTOR,
    BSDF_SCHLICK,
    /// The specular lobe transmits, and bends what it transmits.
    BSDF_REFRACTS,
    /// It transmits through a thin wall.
    BSDF_THIN,
    /// It is under a coat.
    BSDF_BURIED,
    /// There is a second glossy lobe.
    BSDF_COAT,
    /// That lobe is glTF's, whose Fresnel term is in its colour.
    BSDF_CLEARCOAT,
    /// It has a normal of its own.
    BSDF_COAT_NORMAL,
    BSDF_SHEEN,
    BSDF_PASS_THROUGH,
    /// A table stands for all the lobes.
    BSDF_FOURIER,
    BSDF_TINTED,
    BSDF_ANISOTROPIC,
    /// A glTF dielectric's Fresnel term is not a fraction of glass's.
    BSDF_UNUSUAL_SPECULAR,
    /// The material's `Convention` is one of the next three.
    BSDF_GLTF,
    BSDF_PBRT_V3,
    BSDF_PBRT_V4,
    BSDF_BUMP,
    BSDF_NORMAL_MAP,
    /// The viewer is behind the surface. Only the shader sets it.
    BSDF_FROM_BEHIND,
}

// Where a texture's value goes. Types share slots, so a few hold something other than their name says.
numbered! { MaterialSlots, std::convert::identity:
    SLOT_COLOR, SLOT_SPECULAR_COLOR, SLOT_REFLECTANCE, SLOT_TRANSMITTANCE, SLOT_LAYER_COLOR,
    SLOT_ROUGHNESS_U, SLOT_ROUGHNESS_V, SLOT_COAT_ROUGHNESS_U, SLOT_COAT_ROUGHNESS_V, SLOT_SHEEN_ROUGHNESS,
    SLOT_ETA, SLOT_THICKNESS, SLOT_METALLIC, SLOT_SPECULAR, SLOT_OCCLUSION,
    SLOT_RELIEF, SLOT_HEIGHT_U, SLOT_HEIGHT_V, SLOT_COAT_RELIEF, SLOT_COUNT,
}

numbered! { TextureFeatures, bit:
    TEXTURE_IMAGE,
    TEXTURE_VERTEX_COLOR,
    /// 0 in even cells and 1 in odd ones.
    TEXTURE_CHECKER,
    TEXTURE_NOISE,
    /// Takes two values off the stack.
    TEXTURE_PRODUCT,
    /// Takes three.
    TEXTURE_MIX,
    /// The channels are summed with `channel_weights`.
    TEXTURE_SCALAR,
    TEXTURE_ABSOLUTE_OCTAVES,
    TEXTURE_ABSOLUTE_SUM,
    TEXTURE_MARBLE,
    /// The marble is pbrt-v3's.
    TEXTURE_EXTRAPOLATED,
    TEXTURE_SECOND_UV,
    /// The coordinates come from the position and `rows`, and then go through any of the next four.
    TEXTURE_PROJECTED,
    TEXTURE_NORMALIZED,
    TEXTURE_SPHERICAL,
    TEXTURE_CYLINDRICAL,
    TEXTURE_SOLID,
    /// It is part of a bump or normal map.
    TEXTURE_RELIEF,
    /// It is looked up one step along u, or along v.
    TEXTURE_STEP_U,
    TEXTURE_STEP_V,
}

gpu_constants! { IndexLimits {
    /// A boundary whose relative index of refraction is this near to 1 neither bends nor reflects.
    pub const MATCHED_INDICES: f32 = 1e-3;
} }

numbered! { RoughnessRemaps, std::convert::identity: REMAP_NONE, REMAP_PBRT_V3, REMAP_SQUARE_ROOT }

gpu_struct! {
    /// One step of a texture program. With no leaf or operator among its flags, its value is `scale`.
    pub struct TextureOp {
        /// Multiplies the result.
        pub scale: Vec3,
        /// `TEXTURE_` bits.
        pub flags: u32,
        /// The columns of the matrix that is applied to the coordinates.
        pub uv_matrix: Vec4,
        pub uv_offset: Vec2,
        /// An index into `textures`.
        pub image: u32,
        /// An index into `samplers`.
        pub sampler_index: u32,
        /// If this ends a texture, a bit for each slot that takes its value.
        pub slots: u32,
        /// Texels or cells for each unit of the coordinates' source.
        pub density: f32,
        pub octaves: f32,
        pub roughness: f32,
        pub channel_weights: Vec4,
        /// The rows of the transform from world space.
        pub rows: [Vec4; 3],
        pub variation: f32,
        pub _pad: [u32; 3],
    }

    /// A row of the material table.
    pub struct MaterialEntry {
        /// A `MATERIAL_` bit.
        pub kind: u32,
        /// Its place in that type's array.
        pub index: u32,
        /// `BSDF_` bits.
        pub flags: u32,
        /// Where its textures start in `texture_ops`.
        pub first_op: u32,
        /// Where those start that only real-time shading needs.
        pub first_occlusion_op: u32,
        pub end_op: u32,
        /// A normal map's scale, or a bump map's least step in the units of `uv`.
        pub relief_scale: f32,
        /// The scale of the clearcoat's normal map, or 0 if it has none.
        pub coat_relief_scale: f32,
    }

    pub struct GpuRoughness {
        pub values: Vec2,
        /// A `REMAP_` value.
        pub remap: u32,
        pub _pad: u32,
    }

    pub struct GpuCoating {
        pub roughness: GpuRoughness,
        pub eta: f32,
        pub thickness: f32,
        /// Where the coat's table starts, and how many roughnesses it has rows for.
        pub table: u32,
        pub rows: u32,
        /// The same for the table of what closed forms leave out.
        pub response: u32,
        pub response_rows: u32,
        /// The share of the light from the layers that was never scattered in them.
        pub clarity: f32,
        /// The most times that light bounces off the base.
        pub bounces: f32,
    }

    pub struct DiffuseMaterial { pub reflectance: Vec3, pub sigma: f32 }

    pub struct DiffuseTransmissionMaterial { pub reflectance: Vec3, pub transmittance: Vec3, pub _pad: [u32; 2] }

    pub struct MirrorMaterial { pub reflectance: Vec3, pub _pad: u32 }

    pub struct ConductorMaterial {
        pub eta: Vec3,
        pub k_is_reflectance: u32,
        pub k: Vec3,
        pub _pad: u32,
        pub roughness: GpuRoughness,
    }

    /// Thick or thin.
    pub struct DielectricMaterial {
        pub reflectance: Vec3,
        pub eta: f32,
        pub transmittance: Vec3,
        pub _pad: u32,
        pub roughness: GpuRoughness,
    }

    /// A plastic or a substrate.
    pub struct PlasticMaterial { pub kd: Vec3, pub ks: Vec3, pub _pad: [u32; 2], pub roughness: GpuRoughness }

    pub struct UberMaterial {
        pub kd: Vec3,
        pub eta: f32,
        pub ks: Vec3,
        pub kr: Vec3,
        pub kt: Vec3,
        pub opacity: Vec3,
        pub roughness: GpuRoughness,
    }

    pub struct TranslucentMaterial {
        pub kd: Vec3,
        pub ks: Vec3,
        pub reflected: Vec3,
        pub transmitted: Vec3,
        pub roughness: GpuRoughness,
    }

    /// All but the first two fields describe the table roughly, for real-time shading.
    pub struct FourierMaterial {
        /// Where it starts in `material_tables`.
        pub table: u32,
        pub eta: f32,
        /// The GGX width of its peak.
        pub alpha: f32,
        /// The albedo of that peak near normal incidence.
        pub reflectance: f32,
        pub specular_share: f32,
        pub transmitted_share: f32,
        pub _pad: [u32; 2],
    }

    pub struct CoatedDiffuseMaterial { pub reflectance: Vec3, pub _pad: u32, pub coating: GpuCoating }

    pub struct CoatedConductorMaterial {
        pub metal: ConductorMaterial,
        pub coating: GpuCoating,
        /// How much of the coat's GGX width the metal's lobe takes on.
        pub widening: f32,
        /// Whether the rows of the response are for the coat's roughness, and not the metal's.
        pub rows_follow_coat: u32,
        pub _pad: [u32; 2],
    }

    pub struct StandardMaterial {
        pub base_color: Vec3,
        pub metallic: f32,
        pub roughness: f32,
        pub occlusion: f32,
        pub ior: f32,
        pub transmission: f32,
        pub specular_color: Vec3,
        pub specular: f32,
        pub sheen_color: Vec3,
        pub sheen_roughness: f32,
        pub clearcoat: f32,
        pub clearcoat_roughness: f32,
        /// Where the albedos of a rough boundary start in `material_tables`, or `NONE` for a smooth one.
        pub refraction_table: u32,
        pub _pad: u32,
    }

    pub struct UnlitMaterial { pub color: Vec3, pub _pad: u32 }

    pub struct MixMaterial {
        pub amount: Vec3,
        /// Rows of the material table.
        pub first: u32,
        pub second: u32,
        pub _pad: [u32; 3],
    }
}
