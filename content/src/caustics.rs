//! Finds out whether a scene has light that no path from the camera can find.

use glam::Vec3;

use crate::{Light, Material, MaterialKind, Roughness, Scene};

/// The light that such a scene lacks, as it is named to users.
pub const PUNCTUAL_CAUSTICS: &str = "caustics of point, spot and directional lights (left out)";

/// Whether it has both a light with no size and a surface that would focus it.
pub fn has_punctual_caustics(scene: &Scene) -> bool {
    let mut lights = scene.nodes.iter().filter_map(|node| node.light.as_ref());
    let mut materials = scene.nodes.iter().filter_map(|node| node.object.as_ref()).map(|object| &*object.material);
    lights.any(|light| !matches!(light, Light::Environment { .. })) && materials.any(is_perfectly_specular)
}

fn is_perfectly_specular(material: &Material) -> bool {
    let is_smooth = |roughness: &Roughness| roughness.u.constant() == Some(Vec3::ZERO);
    match &material.kind {
        MaterialKind::Mirror { .. } | MaterialKind::ThinDielectric { .. } => true,
        MaterialKind::Dielectric { roughness, .. } | MaterialKind::Conductor { roughness, .. } => is_smooth(roughness),
        MaterialKind::Uber { kr, kt, .. } => [kr, kt].iter().any(|lobe| lobe.constant() != Some(Vec3::ZERO)),
        MaterialKind::Standard(standard) => standard.solid && standard.ior != 1.0,
        MaterialKind::Mix { first, second, .. } => is_perfectly_specular(first) || is_perfectly_specular(second),
        _ => false,
    }
}
