//! The stock types, one to a file. Each has its HLSL under the same name in `hlsl/lib/material/types`.

mod coated_conductor;
mod coated_diffuse;
mod coating;
mod conductor;
mod dielectric;
mod diffuse;
mod diffuse_transmission;
mod disney;
mod extended;
mod fourier;
mod hair;
mod interface;
mod measured;
mod mirror;
mod mix;
mod plastic;
mod roughness;
mod standard;
mod subsurface;
mod translucent;
mod uber;
mod unlit;

use lucerna_content::{CustomMaterial, Material, MaterialKind};

use super::custom;
use super::pack::Packer;
use super::types::MaterialValue;

/// From a model of the scene data to a value of the type that renders it. `parts` are a mix's rows of the table.
pub fn pack(packer: &mut Packer, material: &Material, parts: &[u32]) -> MaterialValue {
    use MaterialKind::*;
    match &material.kind {
        Diffuse { reflectance, sigma } => diffuse::pack(packer, reflectance, sigma),
        DiffuseTransmission { reflectance, transmittance } => {
            diffuse_transmission::pack(packer, reflectance, transmittance)
        }
        Mirror { reflectance } => mirror::pack(packer, reflectance),
        Conductor { metal, roughness } => conductor::pack(packer, metal, roughness),
        Dielectric { reflectance, transmittance, eta, roughness } => {
            dielectric::pack(packer, [reflectance, transmittance, eta], roughness, material.dispersion.as_ref())
        }
        ThinDielectric { eta } => dielectric::pack_thin(packer, *eta, material.dispersion.as_ref()),
        Plastic { kd, ks, roughness } => plastic::pack(packer, kd, ks, roughness),
        Substrate { kd, ks, roughness } => plastic::pack_substrate(packer, kd, ks, roughness),
        Uber { kd, ks, kr, kt, opacity, eta, roughness } => {
            uber::pack(packer, [kd, ks, kr, kt, opacity, eta], roughness)
        }
        Translucent { kd, ks, reflect, transmit, roughness } => {
            translucent::pack(packer, [kd, ks, reflect, transmit], roughness)
        }
        Fourier(table) => fourier::pack(packer, table),
        Measured(brdf) => measured::pack(packer, brdf),
        CoatedDiffuse { reflectance, coating } => coated_diffuse::pack(packer, reflectance, coating),
        CoatedConductor { metal, roughness, coating } => coated_conductor::pack(packer, metal, roughness, coating),
        Standard(parameters) if extended::is_needed_by(parameters) || material.dispersion.is_some() => {
            extended::pack(packer, parameters, material)
        }
        Standard(parameters) => standard::pack(packer, parameters, material.relief.is_some()),
        Unlit { color } => unlit::pack(packer, color),
        Mix { amount, .. } => mix::pack(packer, amount, [parts[0], parts[1]]),
        Subsurface(parameters) => subsurface::pack(packer, parameters),
        Interface => interface::pack(),
        Disney(parameters) => pack_by_names(packer, &disney::as_custom(parameters)),
        Hair(parameters) => pack_by_names(packer, &hair::as_custom(parameters)),
        Custom(material) => pack_by_names(packer, material),
    }
}

fn pack_by_names(packer: &mut Packer, material: &CustomMaterial) -> MaterialValue {
    custom::pack(packer, material).unwrap_or_else(|problem| {
        packer.problem = Some(problem);
        interface::pack()
    })
}
