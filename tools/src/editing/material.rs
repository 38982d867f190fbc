//! The fields of any material. Saved files hold their names, so those must stay as they are.

use std::ops::RangeInclusive;
use std::sync::Arc;

use egui::{DragValue, Label};
use glam::Vec3;
use lucerna_content::{
    Coating, CustomMaterial, Filling, Material, MaterialKind, Metal, Relief, Roughness, Standard, Texture, TextureNode,
};
use lucerna_engine::materials::MaterialValue;

use super::fields::Fields;
use super::gpu_fields;
use crate::ui::thumbnail;
use crate::ui::widgets::bright_color;

const SHARE: RangeInclusive<f32> = 0.0..=1.0;
const INDEX_OF_REFRACTION: RangeInclusive<f32> = 1.0..=2.5;
const MELANIN: RangeInclusive<f32> = 0.0..=8.0;
/// How far the factor on a texture moves for each point that it is dragged.
const FACTOR_SPEED: f32 = 0.01;

pub(super) fn material_fields(fields: &mut Fields, material: &mut Material) {
    let (name, kind) = (&material.name, material.kind.label());
    fields.widget("type", |ui| {
        let text = if name.is_empty() || name == kind { kind.into() } else { format!("{kind}: {name}") };
        ui.add(Label::new(text).truncate());
        false
    });
    Editor(fields).kind(&mut material.kind);
    match &mut material.relief {
        Some(Relief::Bump(heights)) => tint(fields, "bump", heights, true),
        Some(Relief::NormalMap { texture: Texture::Node(normals), scale }) => {
            fields.value("normal map", scale, |ui, scale| {
                thumbnail::show(ui, normals, Vec3::ONE);
                ui.add(DragValue::new(scale).speed(FACTOR_SPEED).prefix("× ")).changed()
            });
        }
        _ => {}
    }
}

/// A picture of a texture that is not constant, and the factor on it: one number if `is_scalar`, else a colour.
pub(super) fn tint(fields: &mut Fields, name: &str, texture: &mut Texture, is_scalar: bool) {
    let Texture::Node(whole) = texture else { return };
    let (node, mut factor) = match &**whole {
        TextureNode::Product(Texture::Node(node), Texture::Constant(factor))
        | TextureNode::Product(Texture::Constant(factor), Texture::Node(node)) => (node.clone(), *factor),
        _ => (whole.clone(), Vec3::ONE),
    };
    let name = &format!("{name} tint");
    let changed = if is_scalar {
        fields.value(name, &mut factor.x, |ui, factor| {
            thumbnail::show(ui, &node, Vec3::splat(*factor));
            ui.add(DragValue::new(factor).speed(FACTOR_SPEED).prefix("× ")).changed()
        })
    } else {
        fields.color_with(name, &mut factor, |ui, factor| {
            thumbnail::show(ui, &node, *factor);
            bright_color(ui, factor)
        })
    };
    if changed {
        // `Texture::times` would drop the image for good at a factor of zero.
        let factor = if is_scalar { Vec3::splat(factor.x) } else { factor };
        *texture = TextureNode::Product(Texture::Node(node), factor.into()).into();
    }
}

struct Editor<'a, 'b>(&'a mut Fields<'b>);

impl Editor<'_, '_> {
    fn kind(&mut self, kind: &mut MaterialKind) -> &mut Self {
        use MaterialKind::*;
        match kind {
            Diffuse { reflectance, sigma } => self.color("colour", reflectance).scalar("sigma", sigma, 0.0..=90.0),
            DiffuseTransmission { reflectance, transmittance } => self.sides(reflectance, transmittance),
            Mirror { reflectance: color } | Unlit { color } => self.color("colour", color),
            Conductor { metal, roughness } => self.metal(metal).roughness("roughness", roughness),
            Dielectric { reflectance, transmittance, eta, roughness } => self
                .sides(reflectance, transmittance)
                .scalar("IOR", eta, INDEX_OF_REFRACTION)
                .roughness("roughness", roughness),
            ThinDielectric { eta } => self.number("IOR", eta, INDEX_OF_REFRACTION),
            Plastic { kd, ks, roughness } | Substrate { kd, ks, roughness } => self.glossy(kd, ks, roughness),
            Uber { kd, ks, kr, kt, opacity, eta, roughness } => self
                .glossy(kd, ks, roughness)
                .sides(kr, kt)
                .color("opacity", opacity)
                .scalar("IOR", eta, INDEX_OF_REFRACTION),
            Translucent { kd, ks, reflect, transmit, roughness } => {
                self.glossy(kd, ks, roughness).sides(reflect, transmit)
            }
            CoatedDiffuse { reflectance, coating } => self.color("colour", reflectance).coating(coating),
            CoatedConductor { metal, roughness, coating } => {
                self.metal(metal).roughness("roughness", roughness).coating(coating)
            }
            Standard(standard) => self.standard(standard),
            Disney(disney) => self
                .color("colour", &mut disney.color)
                .scalar("metallic", &mut disney.metallic, SHARE)
                .scalar("roughness", &mut disney.roughness, SHARE)
                .scalar("IOR", &mut disney.eta, INDEX_OF_REFRACTION)
                .scalar("transmission", &mut disney.transmission, SHARE)
                .scalar("clearcoat", &mut disney.clearcoat, SHARE)
                .scalar("sheen", &mut disney.sheen, SHARE),
            Hair(hair) => self
                .color("colour", &mut hair.color)
                .bright("absorption", &mut hair.absorption)
                .scalar("eumelanin", &mut hair.eumelanin, MELANIN)
                .scalar("pheomelanin", &mut hair.pheomelanin, MELANIN)
                .scalar("roughness", &mut hair.roughness_along, SHARE)
                .scalar("roughness around", &mut hair.roughness_around, SHARE),
            Subsurface(body) => match &mut body.filling {
                Filling::Coefficients { sigma_a, sigma_s } => {
                    self.bright("absorption", sigma_a).bright("scattering", sigma_s)
                }
                Filling::Look { albedo, free_path } => self.color("colour", albedo).bright("free path", free_path),
            }
            .roughness("roughness", &mut body.roughness),
            Mix { first, second, amount } => {
                for (name, part) in [("first", first), ("second", second)] {
                    self.0.group(name, |fields| material_fields(fields, Arc::make_mut(part)));
                }
                self.scalar("amount", amount, SHARE)
            }
            Custom(custom) => self.custom(custom),
            Fourier(_) | Measured(_) | Interface => self,
        }
    }

    fn custom(&mut self, custom: &mut CustomMaterial) -> &mut Self {
        if let Some(mut value) = MaterialValue::of(custom).cloned() {
            let layout = value.parameters.registered_type().layout();
            if gpu_fields::list(self.0, "", layout, value.parameters.bytes_mut()) {
                custom.value = Arc::new(value);
            }
        }
        for (field, texture) in &mut custom.textures {
            self.bright(&format!("{field} texture"), texture);
        }
        self
    }

    fn standard(&mut self, standard: &mut Standard) -> &mut Self {
        self.color("base colour", &mut standard.base_color)
            .scalar("metallic", &mut standard.metallic, SHARE)
            .scalar("roughness", &mut standard.roughness, SHARE)
            .scalar("specular", &mut standard.specular, SHARE)
            .number("IOR", &mut standard.ior, INDEX_OF_REFRACTION)
            .scalar("transmission", &mut standard.transmission, SHARE)
            .scalar("clearcoat", &mut standard.clearcoat, SHARE)
            .color("sheen", &mut standard.sheen_color);
        if let Some(anisotropy) = &mut standard.anisotropy {
            self.number("anisotropy", &mut anisotropy.strength, SHARE);
        }
        if let Some(film) = &mut standard.iridescence {
            self.scalar("iridescence", &mut film.amount, SHARE).scalar("film, nm", &mut film.thickness, 0.0..=1200.0);
        }
        self.scalar("diffuse transmission", &mut standard.diffuse_transmission, SHARE)
    }

    fn glossy(&mut self, diffuse: &mut Texture, specular: &mut Texture, roughness: &mut Roughness) -> &mut Self {
        self.color("diffuse", diffuse).color("specular", specular).roughness("roughness", roughness)
    }

    fn sides(&mut self, reflected: &mut Texture, transmitted: &mut Texture) -> &mut Self {
        self.color("reflected", reflected).color("transmitted", transmitted)
    }

    fn coating(&mut self, coating: &mut Coating) -> &mut Self {
        self.roughness("coat roughness", &mut coating.roughness).number(
            "coat IOR",
            &mut coating.eta,
            INDEX_OF_REFRACTION,
        )
    }

    fn metal(&mut self, metal: &mut Metal) -> &mut Self {
        match metal {
            Metal::Reflectance(color) => self.color("colour", color),
            Metal::Ior { eta, k } => self.bright("eta", eta).bright("k", k),
        }
    }

    /// While the two directions are equal, one slider sets both.
    fn roughness(&mut self, name: &str, roughness: &mut Roughness) -> &mut Self {
        let is_isotropic = match (&roughness.u, &roughness.v) {
            (Texture::Node(u), Texture::Node(v)) => Arc::ptr_eq(u, v),
            (u, v) => u.constant() == v.constant(),
        };
        self.scalar(name, &mut roughness.u, SHARE);
        if is_isotropic && self.0.is_shown() {
            roughness.v = roughness.u.clone();
            return self;
        }
        self.scalar(&format!("{name} across"), &mut roughness.v, SHARE)
    }

    fn color(&mut self, name: &str, texture: &mut Texture) -> &mut Self {
        match texture {
            Texture::Constant(color) => {
                self.0.color_with(name, color, |ui, color| ui.color_edit_button_rgb(color.as_mut()).changed());
            }
            Texture::Node(_) => tint(self.0, name, texture, false),
        }
        self
    }

    /// A colour that may be above 1.
    fn bright(&mut self, name: &str, texture: &mut Texture) -> &mut Self {
        match texture {
            Texture::Constant(color) => _ = self.0.color(name, color),
            Texture::Node(_) => tint(self.0, name, texture, false),
        }
        self
    }

    fn scalar(&mut self, name: &str, texture: &mut Texture, range: RangeInclusive<f32>) -> &mut Self {
        match texture {
            Texture::Constant(value) => {
                if self.0.number(name, &mut value.x, range) {
                    *value = Vec3::splat(value.x);
                }
            }
            Texture::Node(_) => tint(self.0, name, texture, true),
        }
        self
    }

    fn number(&mut self, name: &str, value: &mut f32, range: RangeInclusive<f32>) -> &mut Self {
        self.0.number(name, value, range);
        self
    }
}
