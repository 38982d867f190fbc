//! Edits the parameters of any material.

mod fields;

use std::ops::RangeInclusive;
use std::sync::Arc;

use egui::{Slider, SliderClamping, Ui};
use lucerna_content::{Coating, CustomMaterial, Material, MaterialKind, Metal, Roughness, Standard, Texture};
use lucerna_engine::materials::MaterialValue;

use super::widgets::{bright_color, row};

const SHARE: RangeInclusive<f32> = 0.0..=1.0;
const INDEX_OF_REFRACTION: RangeInclusive<f32> = 1.0..=2.5;

/// Adds a row to a table for each parameter, and says whether one changed.
pub(super) fn show(ui: &mut Ui, material: &mut Material) -> bool {
    if !material.name.is_empty() {
        row(ui, "name", |ui| ui.add(egui::Label::new(&material.name).truncate()));
    }
    let mut editor = Editor { ui, changed: false };
    editor.kind(&mut material.kind);
    editor.changed
}

struct Editor<'a> {
    ui: &'a mut Ui,
    changed: bool,
}

impl Editor<'_> {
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
            Mix { first, second, amount } => {
                self.kind(&mut Arc::make_mut(first).kind);
                self.scalar("mixed with", amount, SHARE).kind(&mut Arc::make_mut(second).kind)
            }
            Custom(custom) => self.custom(custom),
            Fourier(_) | Interface => self,
        }
    }

    fn custom(&mut self, custom: &mut CustomMaterial) -> &mut Self {
        row(self.ui, "type", |ui| ui.label(custom.label));
        if let Some(mut value) = MaterialValue::of(custom).cloned() {
            let layout = value.parameters.registered_type().layout();
            if fields::show(self.ui, "", layout, value.parameters.bytes_mut()) {
                (custom.value, self.changed) = (Arc::new(value), true);
            }
        }
        for (field, texture) in &mut custom.textures {
            self.texture(&format!("{field} times"), texture, bright_color);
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
            .color("sheen", &mut standard.sheen_color)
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
            Metal::Ior { eta, k } => self.texture("eta", eta, bright_color).texture("k", k, bright_color),
        }
    }

    /// One slider sets both directions.
    fn roughness(&mut self, name: &str, roughness: &mut Roughness) -> &mut Self {
        let before = roughness.u.constant();
        self.scalar(name, &mut roughness.u, SHARE);
        if roughness.u.constant() != before {
            roughness.v = roughness.u.clone();
        }
        self
    }

    fn color(&mut self, name: &str, texture: &mut Texture) -> &mut Self {
        self.texture(name, texture, |ui, color| ui.color_edit_button_rgb(color.as_mut()).changed())
    }

    fn scalar(&mut self, name: &str, texture: &mut Texture, range: RangeInclusive<f32>) -> &mut Self {
        self.texture(name, texture, |ui, value| {
            let changed = slider(ui, &mut value.x, range);
            *value = glam::Vec3::splat(value.x);
            changed
        })
    }

    fn number(&mut self, name: &str, value: &mut f32, range: RangeInclusive<f32>) -> &mut Self {
        self.changed |= row(self.ui, name, |ui| slider(ui, value, range));
        self
    }

    fn texture(
        &mut self,
        name: &str,
        texture: &mut Texture,
        edit: impl FnOnce(&mut Ui, &mut glam::Vec3) -> bool,
    ) -> &mut Self {
        let edited = row(self.ui, name, |ui| match texture.constant() {
            Some(mut value) => edit(ui, &mut value).then_some(value),
            None => {
                let button = ui.small_button("texture").on_hover_text("Click to replace it with its mean");
                button.clicked().then(|| texture.average())
            }
        });
        if let Some(value) = edited {
            (*texture, self.changed) = (value.into(), true);
        }
        self
    }
}

fn slider(ui: &mut Ui, value: &mut f32, range: RangeInclusive<f32>) -> bool {
    ui.add(Slider::new(value, range).clamping(SliderClamping::Edits)).changed()
}
