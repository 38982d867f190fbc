//! Turns one material into its struct, its texture program and its tables.

use glam::{Vec2, Vec3, vec2};
use lucerna_content::{Coating, Material, MaterialKind, Metal, Relief, Remap, Roughness, Standard, Texture};

use super::arrays::Packed;
use super::features::bsdf_flags;
use super::layout::*;
use super::program::Program;
use super::tables::{Base, Coat, Layers, Tables, Width, widening};
use crate::layout::NONE;

pub struct Packer<'a> {
    tables: &'a mut Tables,
    pub program: Program,
    /// Where each table starts that the material took a share in.
    pub used_tables: Vec<u32>,
    /// Its operations count from the program's start, and its type and index are not set.
    pub entry: MaterialEntry,
}

impl<'a> Packer<'a> {
    pub fn new(tables: &'a mut Tables) -> Self {
        Self { tables, program: Program::default(), used_tables: Vec::new(), entry: MaterialEntry::default() }
    }

    /// `children` are a mix's rows of the material table.
    pub fn pack(&mut self, material: &Material, children: &[u32]) -> Packed {
        self.entry.flags = bsdf_flags(material);
        self.entry.relief_scale = match &material.relief {
            Some(Relief::Bump(heights)) if self.entry.flags & BSDF_BUMP != 0 => self.program.bump(heights),
            relief => self.normal_map(SLOT_RELIEF, relief),
        };
        let mut packed = self.parameters(&material.kind, children);
        self.entry.first_occlusion_op = self.program.ops.len() as u32;
        if let (Packed::Standard(packed), MaterialKind::Standard(standard)) = (&mut packed, &material.kind) {
            packed.occlusion = self.program.scalar(SLOT_OCCLUSION, &standard.occlusion);
        }
        self.entry.end_op = self.program.ops.len() as u32;
        packed
    }

    fn parameters(&mut self, kind: &MaterialKind, children: &[u32]) -> Packed {
        let program = &mut self.program;
        match kind {
            MaterialKind::Diffuse { reflectance, sigma } => Packed::Diffuse(DiffuseMaterial {
                reflectance: program.color(SLOT_COLOR, reflectance),
                sigma: program.scalar(SLOT_ROUGHNESS_U, sigma),
            }),
            MaterialKind::DiffuseTransmission { reflectance, transmittance } => {
                Packed::DiffuseTransmission(DiffuseTransmissionMaterial {
                    reflectance: program.color(SLOT_COLOR, reflectance),
                    transmittance: program.color(SLOT_TRANSMITTANCE, transmittance),
                    _pad: [0; 2],
                })
            }
            MaterialKind::Mirror { reflectance } => {
                Packed::Mirror(MirrorMaterial { reflectance: program.color(SLOT_SPECULAR_COLOR, reflectance), _pad: 0 })
            }
            MaterialKind::Conductor { metal, roughness } => Packed::Conductor(self.conductor(metal, roughness)),
            MaterialKind::Dielectric { reflectance, transmittance, eta, roughness } => {
                Packed::Dielectric(DielectricMaterial {
                    reflectance: program.color(SLOT_SPECULAR_COLOR, reflectance),
                    transmittance: program.color(SLOT_TRANSMITTANCE, transmittance),
                    eta: program.scalar(SLOT_ETA, eta),
                    roughness: self.roughness(SLOT_ROUGHNESS_U, roughness),
                    _pad: 0,
                })
            }
            &MaterialKind::ThinDielectric { eta } => Packed::Dielectric(DielectricMaterial {
                reflectance: Vec3::ONE,
                transmittance: Vec3::ONE,
                eta,
                ..DielectricMaterial::default()
            }),
            MaterialKind::Plastic { kd, ks, roughness } | MaterialKind::Substrate { kd, ks, roughness } => {
                Packed::Plastic(PlasticMaterial {
                    kd: program.color(SLOT_COLOR, kd),
                    ks: program.color(SLOT_SPECULAR_COLOR, ks),
                    roughness: self.roughness(SLOT_ROUGHNESS_U, roughness),
                    _pad: [0; 2],
                })
            }
            MaterialKind::Uber { kd, ks, kr, kt, opacity, eta, roughness } => Packed::Uber(UberMaterial {
                kd: program.color(SLOT_COLOR, kd),
                ks: program.color(SLOT_SPECULAR_COLOR, ks),
                kr: program.color(SLOT_REFLECTANCE, kr),
                kt: program.color(SLOT_TRANSMITTANCE, kt),
                opacity: program.color(SLOT_LAYER_COLOR, opacity),
                eta: program.scalar(SLOT_ETA, eta),
                roughness: self.roughness(SLOT_ROUGHNESS_U, roughness),
            }),
            MaterialKind::Translucent { kd, ks, reflect, transmit, roughness } => {
                Packed::Translucent(TranslucentMaterial {
                    kd: program.color(SLOT_COLOR, kd),
                    ks: program.color(SLOT_SPECULAR_COLOR, ks),
                    reflected: program.color(SLOT_REFLECTANCE, reflect),
                    transmitted: program.color(SLOT_TRANSMITTANCE, transmit),
                    roughness: self.roughness(SLOT_ROUGHNESS_U, roughness),
                })
            }
            MaterialKind::Fourier(table) => {
                let material = self.tables.fourier(table, &mut self.used_tables);
                if material.transmitted_share > 0.0 {
                    self.entry.flags |= BSDF_DIFFUSE_TRANSMISSION;
                }
                Packed::Fourier(material)
            }
            MaterialKind::CoatedDiffuse { reflectance, coating } => Packed::CoatedDiffuse(CoatedDiffuseMaterial {
                reflectance: program.color(SLOT_COLOR, reflectance),
                coating: self.coating(coating, Base::Lambertian),
                _pad: 0,
            }),
            MaterialKind::CoatedConductor { metal, roughness, coating } => {
                Packed::CoatedConductor(CoatedConductorMaterial {
                    metal: self.conductor(metal, roughness),
                    coating: self.coating(coating, Base::Metal(width_of(roughness))),
                    widening: widening(coating_eta(coating)),
                    rows_follow_coat: u32::from(!width_of(roughness).varies),
                    _pad: [0; 2],
                })
            }
            MaterialKind::Standard(standard) => Packed::Standard(self.standard(standard)),
            MaterialKind::Unlit { color } => {
                Packed::Unlit(UnlitMaterial { color: program.color(SLOT_COLOR, color), _pad: 0 })
            }
            MaterialKind::Mix { amount, .. } => Packed::Mix(MixMaterial {
                amount: program.color(SLOT_COLOR, amount),
                first: children[0],
                second: children[1],
                _pad: [0; 3],
            }),
            MaterialKind::Interface => Packed::Interface,
        }
    }

    /// Returns its scale, or 0 if the relief is no normal map.
    fn normal_map(&mut self, slot: u32, relief: &Option<Relief>) -> f32 {
        let Some(Relief::NormalMap { texture, scale }) = relief else { return 0.0 };
        self.program.whole(slot, texture, TEXTURE_RELIEF);
        *scale
    }

    /// The slot for v follows the one for u.
    fn roughness(&mut self, slot: u32, roughness: &Roughness) -> GpuRoughness {
        let values = vec2(self.program.scalar(slot, &roughness.u), self.program.scalar(slot + 1, &roughness.v));
        let remap = match roughness.remap {
            Remap::None => REMAP_NONE,
            Remap::PbrtV3 => REMAP_PBRT_V3,
            Remap::SquareRoot => REMAP_SQUARE_ROOT,
        };
        GpuRoughness { values, remap, _pad: 0 }
    }

    fn conductor(&mut self, metal: &Metal, roughness: &Roughness) -> ConductorMaterial {
        let (eta, k) = match metal {
            Metal::Ior { eta, k } => (eta, k),
            Metal::Reflectance(reflectance) => (&Texture::from(1.0), reflectance),
        };
        ConductorMaterial {
            eta: self.program.color(SLOT_COLOR, eta),
            k: self.program.color(SLOT_SPECULAR_COLOR, k),
            k_is_reflectance: matches!(metal, Metal::Reflectance(_)).into(),
            roughness: self.roughness(SLOT_ROUGHNESS_U, roughness),
            _pad: 0,
        }
    }

    fn coating(&mut self, coating: &Coating, base: Base) -> GpuCoating {
        let mut coat = Coat { eta: coating_eta(coating), width: width_of(&coating.roughness) };
        let mut packed = GpuCoating {
            roughness: self.roughness(SLOT_COAT_ROUGHNESS_U, &coating.roughness),
            eta: coat.eta,
            thickness: self.program.scalar(SLOT_THICKNESS, &coating.thickness),
            table: self.tables.coat(coat, &mut self.used_tables),
            rows: coat.rows(),
            bounces: (coating.max_depth / 2) as f32,
            ..GpuCoating::default()
        };
        if self.entry.flags & (BSDF_HAZY | BSDF_BURIED) != 0 {
            // The rows can follow only one roughness.
            if matches!(base, Base::Metal(Width { varies: true, .. })) {
                coat.width.mean = mean_alpha(&coating.roughness);
            }
            let layers = Layers {
                coat,
                base,
                max_events: coating.max_depth,
                thickness: coating.thickness.average().x.max(0.0),
                albedo: coating.albedo.average().clamp(Vec3::ZERO, Vec3::ONE),
                g: coating.g.average().x.clamp(-0.999, 0.999),
            };
            (packed.response, packed.clarity) = self.tables.response(layers, &mut self.used_tables);
            packed.response_rows = layers.rows();
        }
        packed
    }

    fn standard(&mut self, standard: &Standard) -> StandardMaterial {
        if self.entry.flags & BSDF_CLEARCOAT != 0 {
            self.entry.coat_relief_scale = self.normal_map(SLOT_COAT_RELIEF, &standard.clearcoat_relief);
        }
        let is_rough_solid = self.entry.flags & BSDF_REFRACTS != 0 && standard.roughness.constant() != Some(Vec3::ZERO);
        let refraction_table = if is_rough_solid { self.tables.refraction(&mut self.used_tables) } else { NONE };
        let program = &mut self.program;
        StandardMaterial {
            refraction_table,
            base_color: program.color(SLOT_COLOR, &standard.base_color),
            metallic: program.scalar(SLOT_METALLIC, &standard.metallic),
            roughness: program.scalar(SLOT_ROUGHNESS_U, &standard.roughness),
            ior: standard.ior,
            transmission: program.scalar(SLOT_TRANSMITTANCE, &standard.transmission),
            specular_color: program.color(SLOT_SPECULAR_COLOR, &standard.specular_color),
            specular: program.scalar(SLOT_SPECULAR, &standard.specular),
            sheen_color: program.color(SLOT_LAYER_COLOR, &standard.sheen_color),
            sheen_roughness: program.scalar(SLOT_SHEEN_ROUGHNESS, &standard.sheen_roughness),
            clearcoat: program.scalar(SLOT_THICKNESS, &standard.clearcoat),
            clearcoat_roughness: program.scalar(SLOT_COAT_ROUGHNESS_U, &standard.clearcoat_roughness),
            ..StandardMaterial::default()
        }
    }
}

/// pbrt reads an index of 0 as 1.
fn coating_eta(coating: &Coating) -> f32 {
    if coating.eta > 0.0 { coating.eta } else { 1.0 }
}

/// The GGX widths that a layer's tables are made for. All textures get the same, and so share tables.
fn width_of(roughness: &Roughness) -> Width {
    const TYPICAL_ALPHA: Vec2 = Vec2::splat(0.2);
    let varies =
        roughness.u.constant().is_none() || roughness.v.constant().is_none() || roughness.remap == Remap::PbrtV3;
    Width { mean: if varies { TYPICAL_ALPHA } else { mean_alpha(roughness) }, varies }
}

/// The square root also stands in for pbrt-v3's remapping, which no file can give a layer.
fn mean_alpha(Roughness { u, v, remap }: &Roughness) -> Vec2 {
    let mean = vec2(u.average().x, v.average().x).max(Vec2::ZERO);
    if *remap == Remap::None { mean } else { mean.map(f32::sqrt) }
}
