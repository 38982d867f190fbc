//! Lists what an FBX file's nodes have that is not drawn, and the faults that were read past.

use ufbx::{ElementType, SkinningMethod, SubdivisionDisplayMode, WarningType};

use crate::models::{ModelContext, vector};

pub fn survey(file: &ufbx::Scene, shown: &[&ufbx::Node], context: &mut ModelContext) {
    let whole = context.path.display();
    for warning in file.metadata.warnings.iter().filter(|it| it.type_ != WarningType::BadUnicode) {
        context.diagnostics.warn(&whole, &warning.description);
    }
    if vector(file.settings.ambient_color).max_element() > 0.0 {
        context.diagnostics.warn(&whole, "the ambient colour is not used, since indirect light is traced");
    }
    for constraint in file.constraints.iter().filter(|constraint| constraint.active) {
        let place = context.place("constraint", &constraint.element.name);
        context.diagnostics.warn(place, "it is not solved, so it moves nothing unless the exporter baked it");
    }
    for node in shown {
        for feature in unsupported(node) {
            context.diagnostics.add(context.place("node", &node.element.name), feature);
        }
    }
}

fn unsupported(node: &ufbx::Node) -> Vec<&'static str> {
    let mut features = Vec::new();
    match node.attrib_type {
        ElementType::NurbsSurface | ElementType::NurbsTrimSurface => features.push("a NURBS surface (left out)"),
        ElementType::ProceduralGeometry => features.push("procedural geometry (left out)"),
        _ => {}
    }
    let Some(mesh) = &node.mesh else { return features };
    if !mesh.cache_deformers.is_empty() {
        features.push("a geometry cache (held still)");
    }
    if mesh.skin_deformers.len() > 1 {
        features.push("more than one skin on a mesh (the first)");
    }
    let methods = [SkinningMethod::DualQuaternion, SkinningMethod::BlendedDqLinear];
    if mesh.skin_deformers.iter().any(|skin| methods.contains(&skin.skinning_method)) {
        features.push("dual-quaternion skinning (linear)");
    }
    let modes = [SubdivisionDisplayMode::Smooth, SubdivisionDisplayMode::HullAndSmooth];
    if modes.contains(&mesh.subdivision_display_mode) && mesh.subdivision_preview_levels > 0 {
        features.push("a subdivision surface (its control mesh)");
    }
    features
}
