//! Sampling, energy and known values of every BSDF.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4, vec3};
use lucerna_content::MaterialKind::{
    CoatedConductor, Conductor, Dielectric, Diffuse, DiffuseTransmission, Mirror, Mix, Plastic, Substrate,
    ThinDielectric,
};
use lucerna_content::{Convention, Material, MaterialKind, Metal, Relief, Standard, TextureNode};

use crate::catalogue::*;
use crate::probe::{Furnace, ProbeAnswer, ProbeQuestion, mean, probe, questions, viewer};
use crate::{Failures, chi_square};

#[test]
fn every_material_follows_its_density_and_gains_no_energy() {
    let (mut probe, mut failures) = (probe(), Failures::default());
    for material in materials() {
        failures.0.extend(probe.check(&material, Furnace::Absorbs).err());
    }
}

#[test]
fn the_chi_square_test_rejects_a_slightly_wrong_density() {
    let nodes = chi_square::nodes();
    let answers = probe().ask("scatter", &materials()[0], &questions(Vec3::Z, &nodes));
    let samples: Vec<_> = answers.iter().map(ProbeAnswer::rough_direction).collect();
    let densities =
        |power: f32| nodes.iter().map(|wi| wi.z.max(0.0).powf(power) * (power + 1.0) / (2.0 * PI)).collect::<Vec<_>>();
    assert_eq!(chi_square::check(&samples, &densities(1.0)), Ok(()));
    assert!(chi_square::check(&samples, &densities(1.2)).is_err());
}

#[test]
fn no_material_is_black() {
    let (mut probe, mut failures) = (probe(), Failures::default());
    for material in materials() {
        for cosine in [1.0, 0.5, 0.1, -0.4] {
            let albedo = probe.albedo(&material, cosine);
            failures.require(albedo.min_element() > 0.02, || format!("{} at {cosine}: albedo {albedo}", material.name));
        }
    }
}

#[test]
fn a_white_furnace_stays_white() {
    let white = |name, edit: fn(&mut Standard)| {
        gltf(name, |standard| {
            standard.base_color = 1.0.into();
            edit(standard);
        })
    };
    let (paper, mirror) = (
        v4("diffuse", Diffuse { reflectance: 1.0.into(), sigma: 0.0.into() }),
        v3("mirror", Mirror { reflectance: 1.0.into() }),
    );
    let lossless = [
        v3("mix", Mix { first: paper.clone(), second: mirror.clone(), amount: CLAY.into() }),
        paper,
        mirror,
        v4("diffusetransmission", DiffuseTransmission { reflectance: CLAY.into(), transmittance: (1.0 - CLAY).into() }),
        v4("conductor", Conductor { metal: Metal::Reflectance(1.0.into()), roughness: rough(0.0, 0.0) }),
        v4("glass", glass(0.0)),
        v4("nearly smooth glass", glass(0.002)),
        v4("thindielectric", ThinDielectric { eta: 1.5 }),
        white("glossy", |standard| standard.roughness = 0.0.into()),
        white("satin", |_| {}),
        white("rough", |standard| standard.roughness = 1.0.into()),
        white("clearcoat", |standard| standard.clearcoat = 1.0.into()),
        white("sheen", |standard| (standard.sheen_color, standard.sheen_roughness) = (1.0.into(), 0.4.into())),
        white("window", |standard| (standard.transmission, standard.roughness) = (1.0.into(), 0.0.into())),
        white("solid", |standard| {
            (standard.transmission, standard.roughness, standard.solid) = (1.0.into(), 0.0.into(), true)
        }),
    ];
    let mut lossless = Vec::from(lossless);
    for roughness in [0.3, 0.6, 1.0] {
        let mut add = |name: &str, standard: Standard| {
            let kind = MaterialKind::Standard(Box::new(Standard { roughness: roughness.into(), ..standard }));
            lossless
                .push(Arc::new(Material { name: format!("{name} of roughness {roughness}"), ..Material::new(kind) }));
        };
        let glass = |transmission: f32| Standard { transmission: transmission.into(), ..Standard::default() };
        add("metal", Standard { metallic: 1.0.into(), ..Standard::default() });
        add("half metal", Standard { metallic: 0.5.into(), ..Standard::default() });
        add(
            "lacquer",
            Standard { clearcoat: 1.0.into(), clearcoat_roughness: roughness.into(), ..Standard::default() },
        );
        add("pane", glass(1.0));
        add("milky solid", Standard { solid: true, ..glass(0.5) });
        for ior in [1.1, 1.5, 2.4] {
            add(&format!("solid of index {ior}"), Standard { solid: true, ior, ..glass(1.0) });
        }
    }
    let (mut probe, mut failures) = (probe(), Failures::default());
    for material in lossless {
        failures.0.extend(probe.check_energy(&material, Furnace::StaysWhite).err());
    }
}

#[test]
fn extreme_parameters_and_directions_stay_finite() {
    let mut subjects = materials();
    for value in [0.0, 1e-3, 1.0, 50.0] {
        let (texture, roughness) = (|| value.into(), || rough(value, 1e-5));
        subjects.extend([
            v4(
                "glass",
                Dielectric { reflectance: texture(), transmittance: texture(), eta: texture(), roughness: roughness() },
            ),
            v3("metal", Conductor { metal: Metal::Ior { eta: texture(), k: texture() }, roughness: roughness() }),
            v3("substrate", Substrate { kd: texture(), ks: texture(), roughness: roughness() }),
            v4(
                "coated",
                CoatedConductor {
                    metal: Metal::Reflectance(texture()),
                    roughness: roughness(),
                    coating: coating(value, value, value, value, value),
                },
            ),
            gltf("gltf", |standard| {
                (standard.ior, standard.solid, standard.transmission, standard.sheen_color) =
                    (value, true, texture(), texture())
            }),
        ]);
    }
    let directions =
        [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X, viewer(1e-7), -viewer(1e-7), viewer(0.5), -viewer(0.5)];
    let numbers = [0.0, 0.5, 1.0 - f32::EPSILON / 2.0].map(Vec4::splat);
    let pairs = directions.iter().flat_map(|&wo| questions(wo, &directions));
    let questions: Vec<_> = pairs.flat_map(|question| numbers.map(|u| ProbeQuestion { u, ..question })).collect();
    let (mut probe, mut failures) = (probe(), Failures::default());
    for material in subjects {
        for entry in ["scatter", "appearance"] {
            let is_sound = |answer: &ProbeAnswer| {
                let values = [answer.value.extend(answer.density), answer.weight.extend(answer.sampled_density)];
                let is_unit = answer.sampled_density == 0.0 || (answer.sampled.length() - 1.0).abs() < 1e-2;
                is_unit && values.iter().all(|value| value.is_finite() && value.min_element() >= 0.0)
            };
            let bad =
                questions.iter().zip(probe.ask(entry, &material, &questions)).find(|(_, answer)| !is_sound(answer));
            failures.require(bad.is_none(), || format!("{entry} of {material:?}: {bad:?}"));
        }
    }
}

#[test]
fn values_at_normal_incidence_are_the_formats_own() {
    /// The albedo of one scattering event on white GGX of width 0.25, by quadrature.
    const KEPT: f32 = 0.9158;
    let peak = |alpha: f32| 1.0 / (4.0 * PI * alpha * alpha);
    let (clay, half) = (|| CLAY.into(), || 0.5.into());
    let cases = [
        (
            v3("plastic", Plastic { kd: clay(), ks: half(), roughness: rough(0.2, 0.2) }),
            CLAY / PI + 0.5 * 0.04 * peak(0.2),
        ),
        (
            v3("substrate", Substrate { kd: clay(), ks: half(), roughness: rough(0.2, 0.2) }),
            28.0 / (23.0 * PI) * CLAY * 0.5 * (31.0f32 / 32.0).powi(2) + 0.5 * peak(0.2),
        ),
        (
            v4("conductor", Conductor { metal: Metal::Reflectance(clay()), roughness: rough(0.2, 0.2) }),
            CLAY * peak(0.2),
        ),
        (gltf("dielectric", |_| {}), 0.96 * CLAY / PI + 0.04 * peak(0.25)),
        (
            gltf("metal", |standard| standard.metallic = 1.0.into()),
            CLAY * peak(0.25) * (1.0 + CLAY * (1.0 / KEPT - 1.0)),
        ),
    ];
    let (mut probe, mut failures) = (probe(), Failures::default());
    for (material, expected) in cases {
        failures.near(
            &material.name,
            probe.ask("scatter", &material, &questions(Vec3::Z, &[Vec3::Z]))[0].value,
            expected,
            2e-3,
        );
    }
}

#[test]
fn a_fourier_table_gives_the_sum_of_its_series() {
    let (mut probe, mut failures, material) = (probe(), Failures::default(), v3("fourier", fourier()));
    let wo = viewer(0.7);
    for (turn, cosine, albedo) in [(0.0f32, 0.5f32, 0.6), (1.0, 0.9, 0.6), (-2.5, 0.3, 0.6), (0.4, -0.6, 0.2)] {
        let wi =
            (Vec2::from_angle(turn).rotate(-wo.truncate().normalize()) * (1.0 - cosine * cosine).sqrt()).extend(cosine);
        let series: f32 = (0..3).map(|order| FOURIER_SERIES[order] * (order as f32 * turn).cos()).sum();
        let value = probe.ask("scatter", &material, &questions(wo, &[wi]))[0].value;
        failures.near(&format!("{wi}"), value, Vec3::splat(albedo * series * cosine.abs() / PI), 3e-3);
    }
}

#[test]
fn relief_tilts_the_normal() {
    let heights =
        TextureNode::Image(lucerna_content::ImageTexture { channel: lucerna_content::Channel::Red, ..ramp() });
    let cases = [
        (Relief::Bump(lucerna_content::Texture::from(heights).times(0.5)), vec3(-0.5, 0.0, 1.0)),
        (Relief::NormalMap { texture: disguised(vec3(0.5, 0.7, 0.9)), scale: 2.0 }, vec3(0.0, 0.8, 0.8)),
    ];
    let question = ProbeQuestion { wo: Vec3::Z, position: Vec3::splat(0.4), ..Default::default() };
    let (mut probe, mut failures) = (probe(), Failures::default());
    for (relief, expected) in cases {
        let material = Arc::new(Material { relief: Some(relief), ..Material::diffuse(CLAY) });
        for entry in ["scatter", "appearance"] {
            failures.near(entry, probe.ask(entry, &material, &[question])[0].normal, expected.normalize(), 0.01);
        }
    }
}

#[test]
fn each_format_keeps_its_rule_where_the_normals_disagree() {
    // The first light is above the surface but below the tilted plane, and the second is the other way round.
    let lights = [vec3(-1.0, 0.0, 0.3), vec3(1.0, 0.0, -0.3)].map(Vec3::normalize);
    let relief = Some(Relief::NormalMap { texture: disguised(vec3(0.9, 0.5, 0.9)), scale: 1.0 });
    let mut probe = probe();
    for (convention, expected) in
        [(Convention::PbrtV3, [true, false]), (Convention::PbrtV4, [false, true]), (Convention::Gltf, [false, false])]
    {
        let material = Arc::new(Material { convention, relief: relief.clone(), ..Material::diffuse(CLAY) });
        let answers = probe.ask("scatter", &material, &questions(Vec3::Z, &lights));
        assert_eq!([0, 1].map(|light| answers[light].value.x > 0.0), expected, "{convention:?}");
    }
}

/// Normal maps that lean towards the viewer, away, and sideways.
fn tilted(material: &Material) -> [Arc<Material>; 4] {
    [vec3(0.95, 0.5, 0.7), vec3(0.05, 0.5, 0.7), vec3(0.4, 0.45, 1.0), vec3(0.5, 0.8, 0.9)].map(|texel| {
        let relief = Some(Relief::NormalMap { texture: disguised(texel), scale: 1.0 });
        Arc::new(Material { relief, name: format!("{} with the normal {texel}", material.name), ..material.clone() })
    })
}

fn white_finishes() -> [Material; 6] {
    let with = |name: &str, standard| Material {
        name: name.into(),
        ..Material::new(MaterialKind::Standard(Box::new(standard)))
    };
    let plastic = || Standard { roughness: 0.5.into(), ..Standard::default() };
    [
        Material::diffuse(Vec3::ONE),
        with("plastic", plastic()),
        with("metal", Standard { metallic: 1.0.into(), ..plastic() }),
        with("lacquer", Standard { clearcoat: 1.0.into(), clearcoat_roughness: 0.5.into(), ..plastic() }),
        with("pane", Standard { transmission: 1.0.into(), ..plastic() }),
        with("solid", Standard { transmission: 1.0.into(), solid: true, roughness: 0.7.into(), ..plastic() }),
    ]
}

#[test]
fn normal_maps_lose_no_light() {
    let (mut probe, mut failures) = (probe(), Failures::default());
    let mirror = Material::standard(Vec3::ONE, 1.0, 0.0);
    for material in white_finishes().iter().chain([&mirror]).flat_map(tilted) {
        for cosine in [1.0, 0.5, 0.2, -0.3] {
            failures.near(&format!("{} at {cosine}", material.name), probe.albedo(&material, cosine), Vec3::ONE, 0.02);
        }
    }
}

#[test]
fn folded_samples_follow_the_density() {
    let (mut probe, nodes) = (probe(), chi_square::nodes());
    for finish in &white_finishes() {
        let [.., material] = tilted(finish);
        let answers = probe.ask("scatter", &material, &questions(viewer(0.7), &nodes));
        let samples: Vec<_> = answers.iter().map(ProbeAnswer::rough_direction).collect();
        let densities: Vec<_> = answers.iter().map(|answer| answer.density).collect();
        assert_eq!(chi_square::check(&samples, &densities), Ok(()), "{}", material.name);
    }
}

#[test]
fn compiling_out_unused_features_changes_nothing() {
    let directions: Vec<_> = chi_square::nodes().into_iter().step_by(509).collect();
    let questions = [0.7, -0.4].map(|cosine| questions(viewer(cosine), &directions)).concat();
    let (mut probe, mut failures) = (probe(), Failures::default());
    for material in materials() {
        let full = probe.ask("scatter", &material, &questions);
        let all = std::mem::take(&mut probe.materials);
        let alone = probe.ask("scatter", &material, &questions);
        probe.materials = all;
        for field in [
            |answer: &ProbeAnswer| answer.value,
            |answer: &ProbeAnswer| answer.weight,
            |answer: &ProbeAnswer| answer.sampled,
        ] {
            failures.near(&material.name, mean(&alone, field), mean(&full, field), 1e-4);
        }
    }
}
