//! The real-time model, against the path tracer's BSDFs.

use glam::Vec3;
use lucerna_content::MaterialKind;

use crate::catalogue::*;
use crate::probe::{ProbeAnswer, mean, probe, questions, viewer};
use crate::{Failures, chi_square};

#[test]
fn lambertian_and_plain_gltf_materials_are_exact() {
    let mut subjects = vec![v4("diffuse", MaterialKind::Diffuse { reflectance: CLAY.into(), sigma: 0.0.into() })];
    let is_plain = |name: &str| ["gltf dielectric", "gltf half metal", "gltf clearcoat"].contains(&name);
    subjects.extend(materials().into_iter().filter(|material| is_plain(&material.name)));
    let directions: Vec<_> = chi_square::nodes().into_iter().step_by(37).collect();
    let mut probe = probe();
    for material in subjects {
        for cosine in [0.9, 0.2, -0.5] {
            let questions = questions(viewer(cosine), &directions);
            let [exact, real_time] = ["scatter", "appearance"].map(|entry| probe.ask(entry, &material, &questions));
            for (exact, real_time) in exact.iter().zip(real_time) {
                let agrees = real_time.value.abs_diff_eq(exact.value, 1e-5 + 1e-3 * exact.value.max_element());
                assert!(agrees, "{} at {cosine}: {} is not {}", material.name, real_time.value, exact.value);
            }
        }
    }
}

#[test]
fn every_material_keeps_its_albedo() {
    let (mut probe, mut failures) = (probe(), Failures::default());
    for material in materials() {
        // The real-time model leaves out what microfacets hide of pbrt's rough transmission.
        let tolerance = if material.name == "rough glass" { 0.12 } else { 0.05 };
        for cosine in [0.95, 0.6, 0.25] {
            let answers = probe.ask("appearance", &material, &questions(viewer(cosine), &vec![Vec3::Z; 4096]));
            let expected = probe.albedo(&material, cosine);
            let name = format!("{} at {cosine}", material.name);
            failures.near(
                &name,
                mean(&answers, |answer| answer.weight),
                expected,
                0.01 + tolerance * expected.max_element(),
            );
        }
    }
}

#[test]
fn specular_samples_follow_their_density() {
    let (mut probe, nodes) = (probe(), chi_square::nodes());
    for material in
        materials().iter().filter(|material| ["gltf half metal", "gltf clearcoat"].contains(&&*material.name))
    {
        let answers = probe.ask("appearance", material, &questions(viewer(0.5), &nodes));
        let samples: Vec<_> = answers.iter().map(ProbeAnswer::rough_direction).collect();
        let densities: Vec<_> = answers.iter().map(|answer| answer.density).collect();
        assert_eq!(chi_square::check(&samples, &densities), Ok(()), "{}", material.name);
    }
}
