//! pbrt's materials, textures and media.

use glam::{Vec2, Vec3, vec2};
use image::ImageFormat;
use lucerna_content::*;

use crate::support::*;

const SPHERE: &str = r#"Shape "sphere""#;

/// Textures named "t" on a sphere, in each version.
fn textured(folder: &Folder, holds: &str, definition: &str) -> [Texture; 2] {
    let world = |material: &str| format!(r#"Texture "t" "{holds}" {definition} Material {material} "t" {SPHERE}"#);
    let (slot, parameter) = if holds == "float" { (1, "sigma") } else { (0, "Kd") };
    let old = folder.v3(&world(&format!(r#""matte" "texture {parameter}""#)));
    let new = folder.v4(&world(r#""diffuse" "texture reflectance""#));
    [object(&old).material.textures()[slot].clone(), object(&new).material.textures()[0].clone()]
}

#[test]
fn every_material_loads_with_its_default_colour() {
    let v3_defaults = [
        ("matte", 0.5),
        ("plastic", 0.25),
        ("glass", 1.0),
        ("mirror", 0.9),
        ("substrate", 0.5),
        ("uber", 0.25),
        ("translucent", 0.25),
    ];
    let v4_defaults = [("diffuse", 0.5), ("coateddiffuse", 0.5), ("dielectric", 1.0), ("diffusetransmission", 0.25)];
    for (load, defaults) in [(v3 as fn(&str) -> Scene, &v3_defaults[..]), (v4, &v4_defaults)] {
        for (name, grey) in defaults {
            let scene = load(&format!("Material \"{name}\" {SPHERE}"));
            assert_eq!((color(&object(&scene).material), scene.unsupported.len()), (Vec3::splat(*grey), 0), "{name}");
        }
    }
}

#[test]
fn a_v3_shape_overrides_its_material_and_a_v4_shape_does_not() {
    let scene = v3(&format!(
        r#"Material "plastic" "color Kd" [.1 .1 .1] "rgb Ks" [.7 .7 .7] {SPHERE} "color Kd" [.6 .3 .2] {SPHERE}"#
    ));
    let MaterialKind::Plastic { kd, ks, .. } = &object(&scene).material.kind else { panic!("not plastic") };
    assert_near(kd.average() + ks.average(), [1.3, 1.0, 0.9]);
    assert_near(color(&objects(&scene)[1].material), [0.1; 3]);
    assert_near(color(&object(&v3(&format!(r#"{SPHERE} "rgb Kd" [1 0 0]"#))).material), Vec3::X);
    assert_near(color(&object(&v4(&format!(r#"{SPHERE} "rgb reflectance" [1 0 0]"#))).material), [0.5; 3]);
}

#[test]
fn mix_runs_in_opposite_senses() {
    let parts =
        r#"MakeNamedMaterial "a" "string type" "matte" MakeNamedMaterial "b" "string type" "mirror" Material "mix""#;
    let old = v3(&format!(
        r#"{parts} "string namedmaterial1" "a" "string namedmaterial2" "b" "rgb amount" [.8 .8 .8] {SPHERE}"#
    ));
    let new = v4(&format!(r#"{parts} "string materials" ["a" "b"] "float amount" .8 {SPHERE}"#));
    for (scene, larger_share) in [(old, "a"), (new, "b")] {
        let MaterialKind::Mix { second, amount, .. } = &object(&scene).material.kind else { panic!("not a mix") };
        assert_eq!((second.name.as_str(), amount.average().x), (larger_share, 0.8));
    }
}

#[test]
fn roughness_is_remapped_by_version() {
    for (scene, remap) in [
        (v3(&format!(r#"Material "metal" "float vroughness" .3 {SPHERE}"#)), Remap::PbrtV3),
        (
            v4(&format!(r#"Material "conductor" "float roughness" .01 "float vroughness" .3 {SPHERE}"#)),
            Remap::SquareRoot,
        ),
        (v3(&format!(r#"Material "metal" "float vroughness" .3 "bool remaproughness" "false" {SPHERE}"#)), Remap::None),
    ] {
        let MaterialKind::Conductor { roughness, .. } = &object(&scene).material.kind else { panic!("not a metal") };
        assert_eq!((roughness.u.average().x, roughness.v.average().x, roughness.remap), (0.01, 0.3, remap));
    }
}

#[test]
fn named_glass_has_its_index() {
    let scene = v4(&format!(r#"Material "thindielectric" "spectrum eta" "glass-BK7" {SPHERE}"#));
    assert!(matches!(object(&scene).material.kind, MaterialKind::ThinDielectric { eta: 1.517..1.520 }));
    assert!(object(&scene).material.dispersion.is_some());
    let coated = v4(&format!(r#"Material "coateddiffuse" "spectrum eta" "glass-BK7" {SPHERE}"#));
    assert_warned(&coated, 2, "no dispersion");
}

#[test]
fn a_name_may_be_in_any_script_and_either_form_of_accent() {
    let scene = v4(&format!(
        "MakeNamedMaterial \"b\u{e9}ton 石\" \"string type\" \"diffuse\" NamedMaterial \"be\u{301}ton 石\" {SPHERE}"
    ));
    assert_eq!(object(&scene).material.name, "b\u{e9}ton 石");
}

#[test]
fn a_normal_map_is_found_beside_the_scene_and_is_linear() {
    let folder = Folder::new().with("maps/tilt.png", png(&[[51, 102, 255, 255]]));
    let scene = folder.v4(&format!(r#"Material "diffuse" "string normalmap" "maps/tilt.png" {SPHERE}"#));
    let Some(Relief::NormalMap { texture, .. }) = &object(&scene).material.relief else { panic!("no normal map") };
    assert_near(texture.average(), [0.2, 0.4, 1.0]);
}

#[test]
fn images_are_decoded_as_each_version_does() {
    let folder = Folder::new().with("a.pfm", pfm(&[0.4]));
    for (name, format) in [("a.png", ImageFormat::Png), ("a.TGA", ImageFormat::Tga), ("a.jpg", ImageFormat::Jpeg)] {
        folder.write(name, encode(&[[102, 102, 102, 255]], format));
    }
    let (stored, decoded) = (0.4, srgb_to_linear(0.4));
    for (parameters, expected) in [
        (r#""a.png""#, [decoded, decoded]),
        (r#""a.jpg""#, [decoded, decoded]),
        (r#""a.pfm" "float scale" 2"#, [0.8, 0.8]),
        (r#""a.png" "bool gamma" false "string encoding" "gamma 2""#, [stored, 0.16]),
        (r#""a.TGA" "string encoding" "linear" "bool invert" true"#, [decoded, 1.0 - decoded]),
    ] {
        let textures = textured(&folder, "spectrum", &format!(r#""imagemap" "string filename" {parameters}"#));
        textures.iter().zip(expected).for_each(|(texture, grey)| assert_near(texture.average(), [grey; 3]));
    }
}

#[test]
fn a_float_image_is_luminance_in_v3_and_alpha_or_the_mean_in_v4() {
    let folder = Folder::new().with("opaque.png", png(&[[255, 0, 0, 255]])).with("clear.png", png(&[[255, 0, 0, 51]]));
    for (name, expected) in [("opaque", 1.0 / 3.0), ("clear", 0.2)] {
        let linear =
            format!(r#""imagemap" "string filename" "{name}.png" "bool gamma" false "string encoding" "linear""#);
        let [old, new] = textured(&folder, "float", &linear);
        assert_near(old.average(), [54.0 / 255.0; 3]);
        assert_near(new.average(), [expected; 3]);
    }
}

#[test]
fn t_runs_up_the_image() {
    let folder = Folder::new().with("a.pfm", pfm(&[0.25, 1.0]));
    let [_, texture] =
        textured(&folder, "spectrum", r#""imagemap" "string filename" "a.pfm" "float uscale" 2 "float vdelta" .25"#);
    assert_eq!(lookup(&texture).mapping.transform.transform_point2(Vec2::X), vec2(2.0, 0.75));
    assert_eq!(lookup(&texture).image.texel(0, 1).x, 0.25);
}

#[test]
fn solid_textures_take_their_transform_in_opposite_senses() {
    let world = format!(r#"Scale 2 2 2 Texture "t" "float" "fbm" Material "matte" "texture sigma" "t" {SPHERE}"#);
    for (scene, scale) in [(v3(&world), 2.0), (v4(&world), 0.5)] {
        let Texture::Node(node) = object(&scene).material.textures()[1] else { panic!("a constant") };
        assert!(matches!(**node, TextureNode::Noise { world_to_texture, .. } if world_to_texture.x_axis.x == scale));
    }
}

#[test]
fn each_version_has_its_own_marble() {
    let kinds = textured(&Folder::new(), "spectrum", r#""marble""#).map(|texture| {
        let Texture::Node(node) = texture else { panic!("a constant") };
        let TextureNode::Noise { kind, .. } = *node else { panic!("not noise") };
        kind
    });
    assert!(matches!(kinds, [NoiseKind::PbrtV3Marble { .. }, NoiseKind::Marble { .. }]));
}

#[test]
fn a_missing_image_is_listed_and_has_a_stand_in() {
    let [old, new] = textured(&Folder::new(), "spectrum", r#""imagemap" "string filename" "gone.png""#);
    assert_near([old.average().x, new.average().x, 0.0], [srgb_to_linear(0.5), 0.5, 0.0]);
    for scene in [
        v3(r#"LightSource "infinite" "string mapname" "gone.exr""#),
        v4(r#"LightSource "infinite" "string filename" "gone.exr""#),
        v4(&format!(r#"Material "diffuse" "string normalmap" "gone.exr" {SPHERE}"#)),
    ] {
        let [Unsupported { location, feature }] = &scene.unsupported[..] else { panic!("{:?}", scene.unsupported) };
        assert!(location.ends_with(":2") && feature.contains("missing image") && feature.contains("gone.exr"));
    }
}

#[test]
fn formula_textures_have_their_means() {
    for (definition, means) in [
        (r#""mix" "float amount" .25"#, [0.25; 2]),
        (r#""scale" "float tex1" .5 "float tex" .3 "float scale" 2"#, [0.5, 0.6]),
        (r#""checkerboard" "float tex1" .4 "string mapping" "planar""#, [0.2; 2]),
        (r#""bilerp" "float v11" 3"#, [1.0; 2]),
    ] {
        assert_eq!(
            textured(&Folder::new(), "float", definition).map(|texture| texture.average().x),
            means,
            "{definition}"
        );
    }
}

#[test]
fn media_bound_surfaces_and_the_camera_unless_the_integrator_ignores_them() {
    let text = |integrator| {
        format!(
            r#"Integrator "{integrator}" MakeNamedMedium "fog" "string type" "homogeneous" "rgb sigma_a" [1 2 3] "float scale" 2
            MediumInterface "fog" Camera "perspective" WorldBegin {SPHERE} MediumInterface "" "fog" {SPHERE}"#
        )
    };
    let scene = Folder::new().load(text("volpath")).unwrap();
    let fog = Medium { sigma_a: Vec3::new(2.0, 4.0, 6.0), sigma_s: Vec3::splat(2.0), ..Medium::default() };
    assert_eq!(camera(&scene).0.medium, fog);
    assert_eq!(
        objects(&scene).iter().map(|it| it.media.clone()).collect::<Vec<_>>(),
        [None, Some(Media { outside: fog, ..Media::default() })]
    );
    assert_eq!(camera(&Folder::new().load(text("path")).unwrap()).0.medium, Medium::default());
}
