//! The parts of a glTF document that bear on the picture, under the specification's names.

use std::collections::BTreeMap;

use serde::Deserialize;

/// The value given, or the type's own default: 0, false, empty or `None`.
macro_rules! value_or_default {
    () => {
        Default::default()
    };
    ($value:expr) => {
        $value
    };
}

/// Declares structs for JSON objects, any of whose members may be absent.
///
/// | A member written as | Has the key | And if absent is |
/// |---|---|---|
/// | `byte_offset: usize` | `byteOffset` | its type's default |
/// | `mode: u32 = 4` | `mode` | 4 |
/// | `kind as "type": String` | `type` | its type's default |
macro_rules! objects {
    ($($(#[$attribute:meta])* $name:ident { $($field:ident $(as $key:literal)?: $type:ty $(= $default:expr)?),* $(,)? })*) => {$(
        $(#[$attribute])*
        #[derive(Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name {
            $($(#[serde(rename = $key)])? pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: value_or_default!($($default)?),)* }
            }
        }
    )*};
}

/// From an attribute's name to its accessor.
pub type AttributeAccessors = BTreeMap<String, usize>;

objects! {
    Document {
        asset: Asset,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        cameras: Vec<Camera>,
        animations: Vec<Animation>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
        extensions: DocumentExtensions,
    }
    Asset { version: String }
    DocumentExtensions { punctual as "KHR_lights_punctual": Lights, variants as "KHR_materials_variants": VariantNames }
    VariantNames { variants: Vec<VariantName> }
    VariantName { name: String }
    Lights { lights: Vec<Light> }
    Light {
        name: Option<String>,
        kind as "type": String,
        color: [f32; 3] = [1.0; 3],
        intensity: f32 = 1.0,
        range: f32,
        spot: Spot,
    }
    Spot { inner_cone_angle: f32, outer_cone_angle: f32 = std::f32::consts::FRAC_PI_4 }

    Scene { nodes: Vec<usize> }
    Node {
        name: Option<String>,
        children: Vec<usize>,
        matrix: Option<[f32; 16]>,
        translation: [f32; 3],
        rotation: [f32; 4] = [0.0, 0.0, 0.0, 1.0],
        scale: [f32; 3] = [1.0; 3],
        mesh: Option<usize>,
        skin: Option<usize>,
        camera: Option<usize>,
        weights: Option<Vec<f32>>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        punctual as "KHR_lights_punctual": Option<LightUse>,
        instancing as "EXT_mesh_gpu_instancing": Option<Instancing>,
        visibility as "KHR_node_visibility": Visibility,
    }
    LightUse { light: usize }
    Instancing { attributes: AttributeAccessors }
    Visibility { visible: bool = true }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }
    Camera {
        name: Option<String>,
        kind as "type": String,
        perspective: Option<Perspective>,
        orthographic: Option<Orthographic>,
    }
    Perspective { yfov: f32, aspect_ratio: Option<f32>, znear: f32, zfar: Option<f32> }
    Orthographic { xmag: f32, ymag: f32, znear: f32, zfar: Option<f32> }

    Animation { name: String, channels: Vec<Channel>, samplers: Vec<AnimationSampler> }
    Channel { sampler: usize, target: Target }
    Target { node: Option<usize>, path: String, extensions: TargetExtensions }
    TargetExtensions { pointer as "KHR_animation_pointer": Pointer }
    Pointer { pointer: Option<String> }
    AnimationSampler { input: usize, output: usize, interpolation: Option<String> }

    Mesh { name: Option<String>, primitives: Vec<Primitive>, weights: Vec<f32> }
    #[derive(Clone, PartialEq, Eq, Hash)]
    Primitive {
        attributes: AttributeAccessors,
        indices: Option<usize>,
        material: Option<usize>,
        mode: u32 = 4,
        targets: Vec<AttributeAccessors>,
        extensions: PrimitiveExtensions,
    }
    #[derive(Clone, PartialEq, Eq, Hash)]
    PrimitiveExtensions {
        draco as "KHR_draco_mesh_compression": Option<Draco>,
        variants as "KHR_materials_variants": VariantMappings,
    }
    #[derive(Clone, PartialEq, Eq, Hash)]
    VariantMappings { mappings: Vec<VariantMapping> }
    #[derive(Clone, PartialEq, Eq, Hash)]
    VariantMapping { material: Option<usize>, variants: Vec<usize> }
    #[derive(Clone, PartialEq, Eq, Hash)]
    Draco { buffer_view: usize, attributes: BTreeMap<String, u32> }

    Material {
        name: String,
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Option<TextureUse>,
        occlusion_texture: Option<TextureUse>,
        emissive_texture: Option<TextureUse>,
        emissive_factor: [f32; 3],
        alpha_mode: Option<String>,
        alpha_cutoff: f32 = 0.5,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MetallicRoughness {
        base_color_factor: [f32; 4] = [1.0; 4],
        base_color_texture: Option<TextureUse>,
        metallic_factor: f32 = 1.0,
        roughness_factor: f32 = 1.0,
        metallic_roughness_texture: Option<TextureUse>,
    }
    MaterialExtensions {
        emissive_strength as "KHR_materials_emissive_strength": EmissiveStrength,
        ior as "KHR_materials_ior": Ior,
        specular as "KHR_materials_specular": Specular,
        transmission as "KHR_materials_transmission": Transmission,
        volume as "KHR_materials_volume": Volume,
        clearcoat as "KHR_materials_clearcoat": Clearcoat,
        sheen as "KHR_materials_sheen": Sheen,
        anisotropy as "KHR_materials_anisotropy": AnisotropyLayer,
        iridescence as "KHR_materials_iridescence": IridescenceLayer,
        diffuse_transmission as "KHR_materials_diffuse_transmission": DiffuseTransmissionLayer,
        dispersion as "KHR_materials_dispersion": DispersionLayer,
        unlit as "KHR_materials_unlit": Option<Unlit>,
        specular_glossiness as "KHR_materials_pbrSpecularGlossiness": Option<SpecularGlossiness>,
    }
    EmissiveStrength { emissive_strength: f32 = 1.0 }
    Ior { ior: f32 = 1.5 }
    Specular {
        specular_factor: f32 = 1.0,
        specular_texture: Option<TextureUse>,
        specular_color_factor: [f32; 3] = [1.0; 3],
        specular_color_texture: Option<TextureUse>,
    }
    Transmission { transmission_factor: f32, transmission_texture: Option<TextureUse> }
    Volume { thickness_factor: f32, attenuation_distance: f32, attenuation_color: [f32; 3] = [1.0; 3] }
    Clearcoat {
        clearcoat_factor: f32,
        clearcoat_texture: Option<TextureUse>,
        clearcoat_roughness_factor: f32,
        clearcoat_roughness_texture: Option<TextureUse>,
        clearcoat_normal_texture: Option<TextureUse>,
    }
    Sheen {
        sheen_color_factor: [f32; 3],
        sheen_color_texture: Option<TextureUse>,
        sheen_roughness_factor: f32,
        sheen_roughness_texture: Option<TextureUse>,
    }
    AnisotropyLayer { anisotropy_strength: f32, anisotropy_rotation: f32, anisotropy_texture: Option<TextureUse> }
    IridescenceLayer {
        iridescence_factor: f32,
        iridescence_texture: Option<TextureUse>,
        iridescence_ior: f32 = 1.3,
        iridescence_thickness_minimum: f32 = 100.0,
        iridescence_thickness_maximum: f32 = 400.0,
        iridescence_thickness_texture: Option<TextureUse>,
    }
    DiffuseTransmissionLayer {
        diffuse_transmission_factor: f32,
        diffuse_transmission_texture: Option<TextureUse>,
        diffuse_transmission_color_factor: [f32; 3] = [1.0; 3],
        diffuse_transmission_color_texture: Option<TextureUse>,
    }
    DispersionLayer { dispersion: f32 }
    Unlit {}
    SpecularGlossiness {
        diffuse_factor: [f32; 4] = [1.0; 4],
        diffuse_texture: Option<TextureUse>,
        specular_factor: [f32; 3] = [1.0; 3],
        glossiness_factor: f32 = 1.0,
        specular_glossiness_texture: Option<TextureUse>,
    }

    TextureUse { index: usize, tex_coord: u32, scale: f32 = 1.0, strength: f32 = 1.0, extensions: TextureUseExtensions }
    TextureUseExtensions { transform as "KHR_texture_transform": TextureTransform }
    TextureTransform { offset: [f32; 2], rotation: f32, scale: [f32; 2] = [1.0; 2], tex_coord: Option<u32> }
    #[derive(Clone)]
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: TextureExtensions }
    #[derive(Clone)]
    TextureExtensions { webp as "EXT_texture_webp": TextureSource, basis as "KHR_texture_basisu": TextureSource }
    #[derive(Clone)]
    TextureSource { source: Option<usize> }
    #[derive(Clone)]
    Sampler { mag_filter: u32, wrap_s: u32, wrap_t: u32 }
    Image { name: Option<String>, uri: Option<String>, buffer_view: Option<usize> }

    #[derive(PartialEq, Eq, Hash)]
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        kind as "type": String,
        sparse: Option<Sparse>,
    }
    #[derive(PartialEq, Eq, Hash)]
    Sparse { count: usize, indices: SparsePart, values: SparsePart }
    #[derive(PartialEq, Eq, Hash)]
    SparsePart { buffer_view: usize, byte_offset: usize, component_type: u32 }
    #[derive(PartialEq, Eq, Hash)]
    BufferView {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: Option<usize>,
        extensions: BufferViewExtensions,
    }
    #[derive(PartialEq, Eq, Hash)]
    BufferViewExtensions {
        meshopt as "EXT_meshopt_compression": Option<Meshopt>,
        ratified_meshopt as "KHR_meshopt_compression": Option<Meshopt>,
    }
    #[derive(PartialEq, Eq, Hash)]
    Meshopt {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: Option<String>,
    }
    Buffer { uri: Option<String> }
}

/// The entry of a list that an index refers to. `list` is the list's name in the document.
pub fn entry<'a, T>(entries: &'a [T], list: &str, index: usize) -> Result<&'a T, String> {
    entries.get(index).ok_or_else(|| format!("{list}[{index}] is out of range: there are {}", entries.len()))
}
