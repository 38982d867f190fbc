//! Known values of glTF's anisotropy, iridescence and diffuse transmission, and of hair, Disney's material and a measured one.

use std::f32::consts::FRAC_PI_4;

use glam::{Vec3, vec3};

use crate::catalogue::*;
use crate::probe::{Furnace, probe, questions};
use crate::{Failures, measured};

#[test]
fn white_brushed_metal_leaves_and_hair_lose_no_light() {
    let brushed = |strength: f32, roughness: f32| {
        gltf(&format!("metal of anisotropy {strength} and roughness {roughness}"), |standard| {
            (standard.base_color, standard.metallic) = (1.0.into(), 1.0.into());
            (standard.roughness, standard.anisotropy) = (roughness.into(), anisotropy(strength, 0.5));
        })
    };
    let leaf = gltf("leaf", |standard| (standard.base_color, standard.diffuse_transmission) = (1.0.into(), 0.4.into()));
    let rough = hair("rough hair", |it| (it.roughness_along, it.roughness_around) = (0.9.into(), 0.9.into()));
    let (mut probe, mut failures) = (probe(), Failures::default());
    for material in [brushed(1.0, 0.1), brushed(0.5, 0.3), brushed(0.8, 0.8), leaf, hair("hair", |_| {}), rough] {
        failures.0.extend(probe.check_energy(&material, Furnace::StaysWhite).err());
    }
}

/// From behind, pbrt adds total reflection to the diffuse lobe, so only the front is held to the furnace.
#[test]
fn disneys_diffuse_lobes_follow_their_density_and_gain_no_energy_in_front() {
    let half = || 0.5.into();
    let mut probe = probe();
    for material in [
        disney("coated", |it| (it.sheen, it.clearcoat, it.clearcoat_gloss) = (half(), 1.0.into(), 0.0.into())),
        disney("tinted", |it| (it.metallic, it.specular_tint) = (half(), half())),
        disney("sheet", |it| {
            (it.thin, it.flatness, it.transmission, it.roughness) = (true, half(), 0.3.into(), 0.8.into())
        }),
    ] {
        assert_eq!(probe.check_sampling(&material), Ok(()));
        for cosine in [1.0, 0.5, 0.1] {
            let albedo = probe.albedo(&material, cosine);
            assert!(albedo.max_element() < 1.0, "{} at {cosine}: {albedo}", material.name);
        }
    }
}

#[test]
fn anisotropy_turns_from_the_tangent_towards_the_bitangent_on_both_sides() {
    let metal = gltf("", |standard| {
        (standard.metallic, standard.roughness) = (1.0.into(), 0.2.into());
        standard.anisotropy = anisotropy(0.8, FRAC_PI_4);
    });
    for side in [1.0, -1.0] {
        let directions = [1.0, -1.0].map(|y| vec3(1.0, y, 3.0 * side).normalize());
        let answers = probe().ask("scatter", &metal, &questions(side * Vec3::Z, &directions));
        assert!(answers[0].value.x > 100.0 * answers[1].value.x, "{} and {}", answers[0].value, answers[1].value);
    }
}

/// A film of the root of the base's index cancels the reflection at a quarter of a wavelength, and is absent at a half.
#[test]
fn a_film_interferes_as_a_lens_coating_does() {
    const GREEN_NANOMETRES: f32 = 555.0;
    let (base_index, mut probe) = (2.25, probe());
    let mut reflectance = |wavelengths: f32| {
        let coated = gltf("", |standard| {
            (standard.base_color, standard.roughness, standard.ior) = (0.0.into(), 0.0.into(), base_index);
            standard.iridescence = film(base_index.sqrt(), wavelengths * GREEN_NANOMETRES / base_index.sqrt());
        });
        probe.albedo(&coated, 1.0)
    };
    let [bare, quarter, half] = [0.0, 0.25, 0.5].map(&mut reflectance);
    assert!((bare.y - 0.148).abs() < 0.002 && (half.y / bare.y - 1.0).abs() < 0.08, "{bare} and {half}");
    assert!(quarter.y < 0.05 * bare.y && quarter.z > 3.0 * quarter.y, "{quarter}");
}

#[test]
fn a_measured_brdf_is_the_one_that_its_tables_were_made_from() {
    let (wo, directions) =
        (vec3(0.5, -0.3, 0.8).normalize(), [vec3(-0.5, 0.3, 0.8), vec3(0.2, 0.6, 0.7), vec3(-0.9, 0.0, 0.3)]);
    let directions = directions.map(Vec3::normalize);
    for (answer, wi) in probe().ask("scatter", &measured::brushed(), &questions(wo, &directions)).iter().zip(directions)
    {
        let expected = measured::expected(wo, wi);
        assert!(answer.value.abs_diff_eq(expected, 0.03 * expected.x), "{} is not {expected}", answer.value);
    }
}
