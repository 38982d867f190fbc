//! A material that shades for itself, in flat bands. It takes the place of the scene's opaque ones.

use std::process::ExitCode;

use lucerna::App;
use lucerna::content::MaterialKind;
use lucerna::engine::materials::{MaterialRole, MaterialType};
use lucerna::engine::{Material, World};
use lucerna::framegraph::gpu_struct;
use lucerna::glam::Vec3;

gpu_struct! {
    struct Toon { color: Vec3, bands: u32, highlight: f32, _pad: [u32; 3] }
}

impl MaterialType for Toon {
    const FILE: &str = "toon.hlsl";
    const ROLE: MaterialRole = MaterialRole::Shaded;
}

fn repaint(world: &mut World) {
    let toon = Toon { color: Vec3::ONE, bands: 3, highlight: 0.2, ..Toon::default() };
    for material in world.query_mut::<&mut Material>() {
        let color = match &material.0.kind {
            MaterialKind::Diffuse { reflectance, .. } => reflectance,
            MaterialKind::Standard(it) if it.transmission.constant() == Some(Vec3::ZERO) => &it.base_color,
            _ => continue,
        };
        *material = Material::new(toon.textured([("color", color.clone())]));
    }
}

fn main() -> ExitCode {
    App::new().shaders(lucerna::source_folder!()).startup(repaint).run()
}
