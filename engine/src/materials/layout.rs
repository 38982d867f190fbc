//! The structs and bits that hold materials and textures on the GPU.
//!
//! In each type's struct, a field that has a texture holds that texture's constant factor, and the shader multiplies
//! the two.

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

numbered! { MaterialFeatures, bit:
    /// The diffuse lobe is Oren and Nayar's.
    BSDF_OREN_NAYAR,
    /// The diffuse and specular lobes are Ashikhmin and Shirley's.
    BSDF_SUBSTRATE,
    /// The diffuse lobe is under a coat.
    BSDF_COATED,
    /// That coat scatters.
    BSDF_HAZY,
    /// Rough lobes send light through the surface, unbent.
    BSDF_DIFFUSE_TRANSMISSION,
    /// There is a specular lobe, with one of the next three Fresnel terms.
    BSDF_SPECULAR,
    /// A dielectric's.
    BSDF_DIELECTRIC,
    /// A conductor's.
    BSDF_CONDUCTOR,
    /// Schlick's.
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
    /// There is a lobe of fibres.
    BSDF_SHEEN,
    /// Some light goes straight on, as if there were no surface.
    BSDF_PASS_THROUGH,
    /// A table stands for all the lobes.
    BSDF_FOURIER,
    /// A colour scales all the lobes.
    BSDF_TINTED,
    /// The lobes are not the same along the tangent as across it.
    BSDF_ANISOTROPIC,
    /// A glTF dielectric's Fresnel term is not a fraction of glass's.
    BSDF_UNUSUAL_SPECULAR,
    /// The material's `Convention` is one of the next three.
    BSDF_GLTF,
    BSDF_PBRT_V3,
    BSDF_PBRT_V4,
    BSDF_BUMP,
    BSDF_NORMAL_MAP,
    /// The diffuse lobe is light that has travelled under the surface.
    BSDF_SUBSURFACE,
    /// The index of refraction varies with wavelength.
    BSDF_DISPERSIVE,
    /// A BSDF of the type's own stands for all the lobes. The engine sets it, by the type's role.
    BSDF_OWN,
    /// The viewer is behind the surface. Only the shader sets it.
    BSDF_FROM_BEHIND,
}

/// A specular lobe with a dielectric's Fresnel term.
pub const DIELECTRIC_LOBE: u32 = BSDF_SPECULAR | BSDF_DIELECTRIC;
/// A specular lobe with a conductor's Fresnel term.
pub const CONDUCTOR_LOBE: u32 = BSDF_SPECULAR | BSDF_CONDUCTOR;
/// A specular lobe with Schlick's Fresnel term.
pub const SCHLICK_LOBE: u32 = BSDF_SPECULAR | BSDF_SCHLICK;

// Where a texture's value goes. Types share slots, so a few hold something other than their name says.
numbered! { MaterialSlots, std::convert::identity:
    SLOT_COLOR, SLOT_SPECULAR_COLOR, SLOT_REFLECTANCE, SLOT_TRANSMITTANCE, SLOT_LAYER_COLOR,
    SLOT_ROUGHNESS_U, SLOT_ROUGHNESS_V, SLOT_COAT_ROUGHNESS_U, SLOT_COAT_ROUGHNESS_V, SLOT_SHEEN_ROUGHNESS,
    SLOT_ETA, SLOT_THICKNESS, SLOT_METALLIC, SLOT_SPECULAR, SLOT_OCCLUSION,
    SLOT_RELIEF, SLOT_HEIGHT_U, SLOT_HEIGHT_V, SLOT_COAT_RELIEF, SLOT_DIRECTION, SLOT_COUNT,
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
    /// 1 in a polka dot and 0 elsewhere.
    TEXTURE_DOTS,
    /// The absolute cosine between the normal and the first of `rows`.
    TEXTURE_FACING,
    /// The surface's coordinate `v`.
    TEXTURE_V,
}

/// The G-buffer has 18 bits for the row of a material that shades itself, and 0 stands for none.
pub const SHADED_ROWS: u32 = (1 << 18) - 1;

gpu_constants! { IndexLimits {
    /// A boundary whose relative index of refraction is this near to 1 neither bends nor reflects.
    pub const MATCHED_INDICES: f32 = 1e-3;
} }

gpu_constants! { SpectrumBands {
    /// Bands are numbered from 1 to this.
    pub const BAND_COUNT: u32 = lucerna_content::Dispersion::BAND_COUNT;
    /// The whole spectrum.
    pub const NO_BAND: u32 = 0;
} }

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
        /// The id of its registered type.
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
}
