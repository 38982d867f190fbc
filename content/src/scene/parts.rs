//! Lists what a material is made of.

use super::{Coating, Material, MaterialKind, Metal, Relief, Roughness, Texture};

impl MaterialKind {
    /// The model's name, for people to read.
    pub fn label(&self) -> &'static str {
        match self {
            Self::Diffuse { .. } => "diffuse",
            Self::DiffuseTransmission { .. } => "diffuse transmission",
            Self::Mirror { .. } => "mirror",
            Self::Conductor { .. } => "conductor",
            Self::Dielectric { .. } => "dielectric",
            Self::ThinDielectric { .. } => "thin dielectric",
            Self::Plastic { .. } => "plastic",
            Self::Substrate { .. } => "substrate",
            Self::Uber { .. } => "uber",
            Self::Translucent { .. } => "translucent",
            Self::Fourier(_) => "Fourier BSDF",
            Self::Measured(_) => "measured BRDF",
            Self::Disney(_) => "Disney",
            Self::Hair(_) => "hair",
            Self::Subsurface(_) => "subsurface",
            Self::CoatedDiffuse { .. } => "coated diffuse",
            Self::CoatedConductor { .. } => "coated conductor",
            Self::Standard(_) => "metallic-roughness",
            Self::Unlit { .. } => "unlit",
            Self::Mix { .. } => "mixed materials",
            Self::Interface => "interface",
            Self::Custom(custom) => custom.label,
        }
    }
}

impl Material {
    /// Its own textures, without those of any materials that it mixes.
    pub fn textures(&self) -> Vec<&Texture> {
        use MaterialKind::*;
        let groups = match &self.kind {
            Diffuse { reflectance, sigma } => vec![vec![reflectance, sigma]],
            DiffuseTransmission { reflectance, transmittance } => vec![vec![reflectance, transmittance]],
            Mirror { reflectance: only } | Unlit { color: only } | Mix { amount: only, .. } => vec![vec![only]],
            Conductor { metal, roughness } => vec![metal.textures(), roughness.textures()],
            Dielectric { reflectance, transmittance, eta, roughness } => {
                vec![vec![reflectance, transmittance, eta], roughness.textures()]
            }
            Plastic { kd, ks, roughness } | Substrate { kd, ks, roughness } => vec![vec![kd, ks], roughness.textures()],
            Uber { kd, ks, kr, kt, opacity, eta, roughness } => {
                vec![vec![kd, ks, kr, kt, opacity, eta], roughness.textures()]
            }
            Translucent { kd, ks, reflect, transmit, roughness } => {
                vec![vec![kd, ks, reflect, transmit], roughness.textures()]
            }
            CoatedDiffuse { reflectance, coating } => vec![vec![reflectance], coating.textures()],
            CoatedConductor { metal, roughness, coating } => {
                vec![metal.textures(), roughness.textures(), coating.textures()]
            }
            Standard(it) => vec![
                vec![&it.base_color, &it.metallic, &it.roughness, &it.occlusion, &it.specular, &it.specular_color],
                vec![&it.transmission, &it.clearcoat, &it.clearcoat_roughness, &it.sheen_color, &it.sheen_roughness],
                it.clearcoat_relief.iter().map(Relief::texture).collect(),
                vec![&it.diffuse_transmission, &it.diffuse_transmission_color],
                it.anisotropy.iter().map(|anisotropy| &anisotropy.texture).collect(),
                it.iridescence.iter().flat_map(|film| [&film.amount, &film.thickness]).collect(),
            ],
            Disney(it) => vec![it.parameters().into_iter().map(|(_, texture)| texture).collect()],
            Hair(it) => vec![it.parameters().into_iter().map(|(_, texture)| texture).collect()],
            Subsurface(it) => {
                vec![it.filling.textures().into(), vec![&it.reflectance, &it.transmittance], it.roughness.textures()]
            }
            Custom(custom) => vec![custom.textures.iter().map(|(_, texture)| texture).collect()],
            ThinDielectric { .. } | Fourier(_) | Measured(_) | Interface => vec![],
        };
        groups.into_iter().flatten().chain(self.relief.iter().map(Relief::texture)).collect()
    }
}

impl Relief {
    /// The heights or the normals.
    pub fn texture(&self) -> &Texture {
        let (Self::Bump(texture) | Self::NormalMap { texture, .. }) = self;
        texture
    }
}

impl Roughness {
    fn textures(&self) -> Vec<&Texture> {
        vec![&self.u, &self.v]
    }
}

impl Metal {
    fn textures(&self) -> Vec<&Texture> {
        match self {
            Self::Ior { eta, k } => vec![eta, k],
            Self::Reflectance(reflectance) => vec![reflectance],
        }
    }
}

impl Coating {
    fn textures(&self) -> Vec<&Texture> {
        [self.roughness.textures(), vec![&self.thickness, &self.albedo, &self.g]].concat()
    }
}
