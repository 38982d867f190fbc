//! How surfaces scatter light.

use std::any::Any;
use std::sync::Arc;

use glam::Vec3;

use super::{Disney, Dispersion, Hair, MeasuredBrdf, Roughness, Subsurface, Texture};

/// A scattering model, and the fine relief under it.
#[derive(Clone, Debug)]
pub struct Material {
    /// Its name in the file, or its type there.
    pub name: String,
    /// The model.
    pub kind: MaterialKind,
    /// What tilts the shading normal.
    pub relief: Option<Relief>,
    /// How the index of refraction varies with wavelength, if the model is a dielectric or a solid [`Standard`].
    pub dispersion: Option<Dispersion>,
    /// Whose rules apply where shading and geometric normals disagree, and to the frame of relief.
    pub convention: Convention,
}

/// A family of scene files, each with its own rules where a physical model leaves a choice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Convention {
    /// glTF 2.0, and scenes made in code.
    #[default]
    Gltf,
    /// pbrt-v3.
    PbrtV3,
    /// pbrt-v4.
    PbrtV4,
}

/// Fine relief that tilts the shading normal.
#[derive(Clone, Debug)]
pub enum Relief {
    /// Heights along the normal, in world units.
    Bump(Texture),
    /// Tangent-space normals, stored as `(n + 1) / 2`.
    NormalMap {
        /// The normals.
        texture: Texture,
        /// Scales their x and y.
        scale: f32,
    },
}

/// A metal's colour.
#[derive(Clone, Debug)]
pub enum Metal {
    /// The complex index of refraction.
    Ior {
        /// The real part.
        eta: Texture,
        /// The imaginary part.
        k: Texture,
    },
    /// The reflectance at normal incidence, with a real index of 1, as in pbrt-v4.
    Reflectance(Texture),
}

/// A dielectric layer over an opaque base, as in pbrt-v4.
#[derive(Clone, Debug)]
pub struct Coating {
    /// The roughness of its surface.
    pub roughness: Roughness,
    /// Its index of refraction.
    pub eta: f32,
    /// Its optical depth.
    pub thickness: Texture,
    /// The share of light that it scatters and does not absorb.
    pub albedo: Texture,
    /// The Henyey-Greenstein asymmetry of that scattering.
    pub g: Texture,
    /// The most scattering events inside the layers.
    pub max_depth: u32,
}

/// A scattering model. Parameters mean what they mean in the format that each is named after.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the fields keep the names and meanings of the file formats")]
pub enum MaterialKind {
    /// Lambertian, or Oren-Nayar with `sigma` in degrees: pbrt's `matte` and `diffuse`.
    Diffuse { reflectance: Texture, sigma: Texture },
    /// pbrt-v4's `diffusetransmission`.
    DiffuseTransmission { reflectance: Texture, transmittance: Texture },
    /// pbrt-v3's `mirror`.
    Mirror { reflectance: Texture },
    /// pbrt's `metal` and `conductor`.
    Conductor { metal: Metal, roughness: Roughness },
    /// pbrt's `glass` and `dielectric`.
    Dielectric { reflectance: Texture, transmittance: Texture, eta: Texture, roughness: Roughness },
    /// pbrt-v4's `thindielectric`.
    ThinDielectric { eta: f32 },
    /// pbrt-v3's `plastic`.
    Plastic { kd: Texture, ks: Texture, roughness: Roughness },
    /// pbrt-v3's `substrate`.
    Substrate { kd: Texture, ks: Texture, roughness: Roughness },
    /// pbrt-v3's `uber`.
    Uber { kd: Texture, ks: Texture, kr: Texture, kt: Texture, opacity: Texture, eta: Texture, roughness: Roughness },
    /// pbrt-v3's `translucent`.
    Translucent { kd: Texture, ks: Texture, reflect: Texture, transmit: Texture, roughness: Roughness },
    /// pbrt-v3's `fourier`.
    Fourier(Arc<FourierTable>),
    /// pbrt-v4's `measured`.
    Measured(Arc<MeasuredBrdf>),
    /// pbrt-v3's `disney`.
    Disney(Box<Disney>),
    /// pbrt's `hair`.
    Hair(Box<Hair>),
    /// pbrt's `subsurface` and `kdsubsurface`.
    Subsurface(Box<Subsurface>),
    /// pbrt-v4's `coateddiffuse`.
    CoatedDiffuse { reflectance: Texture, coating: Coating },
    /// pbrt-v4's `coatedconductor`. The metal's index is relative to air.
    CoatedConductor { metal: Metal, roughness: Roughness, coating: Coating },
    /// glTF's metallic-roughness model.
    Standard(Box<Standard>),
    /// Shows its colour whatever the lighting, and lights nothing: glTF's `KHR_materials_unlit`.
    Unlit { color: Texture },
    /// `first + (second - first) * amount`, for each channel.
    Mix { first: Arc<Material>, second: Arc<Material>, amount: Texture },
    /// No surface: only the boundary of a medium or of a light.
    Interface,
    /// A model that a program adds.
    Custom(CustomMaterial),
}

/// A material whose model is not built in. The engine's `MaterialType` makes these.
#[derive(Clone, Debug)]
pub struct CustomMaterial {
    /// The model's name.
    pub label: &'static str,
    /// Its parameters, which only the engine can read.
    pub value: Arc<dyn Any + Send + Sync>,
    /// Each multiplies the parameter that it names.
    pub textures: Vec<(String, Texture)>,
}

/// glTF's metallic-roughness model and its extensions. Each factor is already multiplied into its texture.
#[derive(Clone, Debug)]
pub struct Standard {
    /// The diffuse albedo, a metal's reflectance, and the tint of transmitted light.
    pub base_color: Texture,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: Texture,
    /// The square root of GGX's alpha.
    pub roughness: Texture,
    /// Baked ambient occlusion, 1 where the surface is open. The path tracer has no need of it.
    pub occlusion: Texture,
    /// The dielectric's index of refraction.
    pub ior: f32,
    /// The strength of the dielectric's reflection.
    pub specular: Texture,
    /// Its tint at normal incidence.
    pub specular_color: Texture,
    /// The share of the dielectric's base that is transmitted and not diffuse.
    pub transmission: Texture,
    /// Whether the surface bounds a volume and so refracts. Otherwise it is a thin wall.
    pub solid: bool,
    /// The strength of a clear top layer.
    pub clearcoat: Texture,
    /// That layer's roughness.
    pub clearcoat_roughness: Texture,
    /// That layer's own normals.
    pub clearcoat_relief: Option<Relief>,
    /// The colour of a fibre layer.
    pub sheen_color: Texture,
    /// That layer's roughness.
    pub sheen_roughness: Texture,
    /// The share of the diffuse light that leaves on the other side.
    pub diffuse_transmission: Texture,
    /// Its colour, which takes the place of the base colour.
    pub diffuse_transmission_color: Texture,
    /// Stretches the highlight.
    pub anisotropy: Option<Anisotropy>,
    /// A film whose colour changes with the angle.
    pub iridescence: Option<Iridescence>,
}

/// glTF's `KHR_materials_anisotropy`.
#[derive(Clone, Debug)]
pub struct Anisotropy {
    /// From 0 to 1. Its square blends GGX's alpha towards 1, along the direction.
    pub strength: f32,
    /// Turns the direction from the tangent towards the bitangent, in radians.
    pub rotation: f32,
    /// The direction in red and green, each as `(x + 1) / 2`, and a factor on the strength in blue.
    pub texture: Texture,
}

impl Anisotropy {
    /// The texture's value for the tangent, at full strength.
    pub const ALONG_TANGENT: Vec3 = Vec3::new(1.0, 0.5, 1.0);
}

/// glTF's `KHR_materials_iridescence`.
#[derive(Clone, Debug)]
pub struct Iridescence {
    /// The share of the surface that the film covers.
    pub amount: Texture,
    /// Its index of refraction.
    pub ior: f32,
    /// In nanometres.
    pub thickness: Texture,
}

impl Default for Standard {
    /// White, rough and not metallic.
    fn default() -> Self {
        Self {
            base_color: 1.0.into(),
            metallic: 0.0.into(),
            roughness: 1.0.into(),
            occlusion: 1.0.into(),
            ior: 1.5,
            specular: 1.0.into(),
            specular_color: 1.0.into(),
            transmission: 0.0.into(),
            solid: false,
            clearcoat: 0.0.into(),
            clearcoat_roughness: 0.0.into(),
            clearcoat_relief: None,
            sheen_color: 0.0.into(),
            sheen_roughness: 0.0.into(),
            diffuse_transmission: 0.0.into(),
            diffuse_transmission_color: 1.0.into(),
            anisotropy: None,
            iridescence: None,
        }
    }
}

/// A BSDF tabulated as Fourier series in the azimuth (Jakob et al. 2014), as pbrt-v3's `.bsdf` files store it.
#[derive(Clone, Debug)]
pub struct FourierTable {
    /// The relative index of refraction.
    pub eta: f32,
    /// 1, or 3 for luminance, red and blue.
    pub channels: u32,
    /// The zenith cosines of the table's rows and columns, ascending.
    pub cosines: Vec<f32>,
    /// For each pair of cosines, where its series starts in `coefficients` and how many terms each channel has.
    pub series: Vec<[u32; 2]>,
    /// All the series.
    pub coefficients: Vec<f32>,
}

impl Material {
    /// An unnamed material with no relief.
    pub fn new(kind: MaterialKind) -> Self {
        Self { name: String::new(), kind, relief: None, dispersion: None, convention: Convention::default() }
    }

    /// A Lambertian surface.
    pub fn diffuse(color: Vec3) -> Self {
        Self::new(MaterialKind::Diffuse { reflectance: color.into(), sigma: 0.0.into() })
    }

    /// A plain glTF material.
    pub fn standard(base_color: Vec3, metallic: f32, roughness: f32) -> Self {
        Self::new(MaterialKind::Standard(Box::new(Standard {
            base_color: base_color.into(),
            metallic: metallic.into(),
            roughness: roughness.into(),
            ..Standard::default()
        })))
    }
}
