//! What each role of a type gives, on a flat surface.

use std::f32::consts::PI;
use std::sync::Arc;

use lucerna::content::{Channel, Material, MaterialKind, Standard, Texture, TextureNode};
use lucerna::engine::materials::testing::{Furnace, MaterialProbe, ProbeQuestion, mean, questions, viewer};
use lucerna::engine::materials::{MaterialRole, MaterialType, Materials, lobes};
use lucerna::framegraph::{Gpu, ShaderSources, gpu_struct};
use lucerna::glam::{Vec3, vec3};

use super::stripes::Stripes;
use crate::support::assert_says;

/// The probe's vertex colour.
const VERTEX_COLOR: Vec3 = vec3(0.2, 0.4, 0.6);

gpu_struct! {
    struct Phong { color: Vec3, gloss: f32, exponent: f32, _pad: [u32; 3] }
    /// Scatters evenly to both sides. It samples the front with the first chance, and claims the second.
    struct Paper { albedo: f32, front_chance: f32, claimed_chance: f32, _pad: u32 }
}

impl MaterialType for Phong {
    const FILE: &str = "phong.hlsl";
    const ROLE: MaterialRole = MaterialRole::Bsdf;
}

impl MaterialType for Paper {
    const FILE: &str = "paper.hlsl";
    const ROLE: MaterialRole = MaterialRole::Bsdf;
    const LOBES: u32 = lobes::BSDF_DIFFUSE_TRANSMISSION;
}

const PAPER: &str = "
    float3 material_evaluate(Paper paper, float3 wo, float3 wi) { return paper.albedo / TWO_PI; }
    float3 material_sample(Paper paper, float3 wo, float3 u) {
        return sample_cosine_hemisphere(u.xy) * (u.z < paper.front_chance ? 1 : -1);
    }
    float material_density(Paper paper, float3 wo, float3 wi) {
        return abs(wi.z) * INV_PI * (wi.z > 0 ? paper.claimed_chance : 1 - paper.claimed_chance);
    }";

fn paper(albedo: f32, front_chance: f32, claimed_chance: f32) -> Arc<Material> {
    Arc::new(Paper { albedo, front_chance, claimed_chance, _pad: 0 }.into_material())
}

fn vertex_color(channel: Channel) -> Texture {
    TextureNode::VertexColor(channel).into()
}

/// A probe that holds these materials from the start, so that its shaders compile once.
fn probe_of(materials: &[&Arc<Material>]) -> MaterialProbe {
    let sources = (ShaderSources::new().file("paper.hlsl", PAPER))
        .file("phong.hlsl", include_str!("../../../examples/phong/phong.hlsl"))
        .file("stripes.hlsl", include_str!("stripes.hlsl"));
    let mut probe = MaterialProbe::new(sources);
    for material in materials {
        probe.materials.add(material);
    }
    probe
}

#[test]
fn a_bsdf_is_tested_textured_mixed_and_fitted() {
    let plain = Phong { color: Vec3::ONE, gloss: 0.5, exponent: 20.0, ..Phong::default() };
    let textures = [("color", vertex_color(Channel::Rgb).times(0.5)), ("gloss", vertex_color(Channel::Green))];
    let (phong, white) = (Arc::new(plain.textured(textures)), paper(1.0, 0.4, 0.4));
    assert_eq!((Phong::of(&phong), Paper::of(&phong)), (Some(plain), None));
    let (first, second) = (white.clone(), Arc::new(Material::diffuse(Vec3::ONE)));
    let mix = Arc::new(Material::new(MaterialKind::Mix { first, second, amount: 0.5.into() }));
    let mut probe = probe_of(&[&phong, &mix]);

    assert_eq!(probe.check(&phong, Furnace::Absorbs), Ok(()));
    assert_eq!(probe.check(&mix, Furnace::StaysWhite), Ok(()));
    assert_says(&probe.check(&paper(1.0, 0.4, 0.45), Furnace::Absorbs).unwrap_err(), "chi-square");
    assert_says(&probe.check(&paper(1.0, 1.0, 1.0), Furnace::Absorbs).unwrap_err(), "its value integrates to");
    assert_says(&probe.check(&paper(1.05, 0.5, 0.5), Furnace::Absorbs).unwrap_err(), "should be 0 to 1");
    assert_says(&probe.check(&paper(0.95, 0.5, 0.5), Furnace::StaysWhite).unwrap_err(), "should be 1");

    let gloss = plain.gloss * VERTEX_COLOR.y;
    let peak = (1.0 - gloss) * 0.5 * VERTEX_COLOR / PI + gloss * (plain.exponent + 2.0) / (2.0 * PI);
    for (entry, tolerance) in [("scatter", 1e-4), ("appearance", 0.2)] {
        let found = probe.ask(entry, &phong, &questions(Vec3::Z, &[Vec3::Z]))[0].value;
        assert!(found.abs_diff_eq(peak, tolerance * peak.max_element()), "{entry}: {found} for {peak}");
    }
    for (material, cosine) in [(&phong, 0.95), (&phong, 0.3), (&white, 0.6)] {
        let fitted = mean(&probe.ask("appearance", material, &questions(viewer(cosine), &[Vec3::Z])), |it| it.weight);
        let albedo = probe.albedo(material, cosine);
        assert!(fitted.abs_diff_eq(albedo, 0.01 + 0.05 * albedo.max_element()), "{fitted} for {albedo}");
    }
}

#[test]
fn a_pattern_is_the_standard_material_that_it_computes() {
    let stripes = Arc::new(Stripes { paint: Vec3::ONE, count: 2.0 }.textured([("paint", vertex_color(Channel::Rgb))]));
    let rough = || Standard { roughness: 0.5.into(), clearcoat_roughness: 0.4.into(), ..Standard::default() };
    let [paint, metal] = [
        Standard { base_color: VERTEX_COLOR.into(), clearcoat: 1.0.into(), ..rough() },
        Standard { base_color: 0.9.into(), metallic: 1.0.into(), ..rough() },
    ]
    .map(|standard| Arc::new(Material::new(MaterialKind::Standard(Box::new(standard)))));
    let mut probe = probe_of(&[&stripes, &paint, &metal]);
    for (u, standard) in [(0.1, &paint), (0.3, &metal), (0.6, &paint)] {
        let question = ProbeQuestion { wo: viewer(0.8), wi: Vec3::Z, position: Vec3::splat(u), ..Default::default() };
        for entry in ["scatter", "appearance"] {
            let [found, expected] = [&stripes, standard].map(|it| probe.ask(entry, it, &[question])[0].value);
            assert!(found.abs_diff_eq(expected, 1e-3), "{entry} at {u}: {found} for {expected}");
        }
    }
}

#[test]
fn a_texture_for_no_field_is_an_error_until_its_material_goes() {
    let (mut gpu, mut materials) = (Gpu::for_tests(lucerna::passes::shader_sources()), Materials::default());
    let row = materials.add(&Arc::new(Phong::default().textured([("colour", 1.0.into())])));
    let mut graph = gpu.graph();
    let _ = materials.upload(&mut graph);
    let message = gpu.submit(graph).unwrap_err().to_string();
    assert_says(&message, "material Phong");
    assert_says(&message, "`colour` is not among its fields that can have a texture (color, gloss, exponent)");

    materials.remove(row);
    let mut graph = gpu.graph();
    let _ = materials.upload(&mut graph);
    assert!(gpu.submit(graph).is_ok());
}
