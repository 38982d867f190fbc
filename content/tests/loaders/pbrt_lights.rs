//! pbrt's lights and spectra.

use std::f32::consts::PI;

use glam::Vec3;
use lucerna_content::*;

use crate::support::*;

fn lamp(parameters: &str) -> String {
    format!(r#"AreaLightSource "diffuse" {parameters} Shape "sphere""#)
}

fn radiance(scene: &Scene) -> Vec3 {
    object(scene).emission.as_ref().unwrap().radiance
}

#[test]
fn a_blackbody_is_scaled_to_its_peak_in_v3_and_to_its_luminance_in_v4() {
    let (old, new) =
        (radiance(&v3(&lamp(r#""blackbody L" [2700 10]"#))), radiance(&v4(&lamp(r#""blackbody L" 2700"#))));
    assert!(new.abs_diff_eq(Vec3::new(1.93, 0.80, 0.19), 0.01), "{new}");
    assert!((luminance(new) - 1.0).abs() < 1e-4 && old.abs_diff_eq(Vec3::new(5.335, 2.216, 0.529), 0.015), "{old}");
    assert_near(old / luminance(old), new);
}

#[test]
fn a_flat_spectrum_is_pink_as_a_light_and_grey_as_a_v4_surface() {
    let folder = Folder::new().with("flat.spd", "# nm value\n300, 2\n900, 2\n");
    let pink = Vec3::new(1.2048, 0.9484, 0.9087);
    assert_near(radiance(&folder.v3(&lamp(r#""spectrum L" "flat.spd""#))), 2.0 * pink);
    assert_near(radiance(&folder.v4(&lamp(r#""spectrum L" "flat.spd""#))), pink);
    assert_near(radiance(&v3(&lamp(r#""xyz L" [1 1 1]"#))), pink);
    let scene = v4(r#"Material "diffuse" "spectrum reflectance" [300 .5 900 .5] Shape "sphere""#);
    assert_near(color(&object(&scene).material), [0.5; 3]);
}

#[test]
fn daylight_and_balanced_light_are_white() {
    assert_near(radiance(&v4(&lamp(r#""spectrum L" "stdillum-D65""#))), Vec3::ONE);
    assert_near(radiance(&v4(&format!("ColorSpace \"aces2065-1\" {}", lamp(r#""rgb L" [1 1 1]"#)))), Vec3::ONE);
    let text = format!(r#"Film "rgb" "float whitebalance" 5000 WorldBegin {}"#, lamp(r#""spectrum L" "stdillum-F8""#));
    assert!(radiance(&Folder::new().load(text).unwrap()).abs_diff_eq(Vec3::ONE, 3e-3));
}

/// The expected colours are pbrt-v4's spectral model, summed over every nanometre.
#[test]
fn named_sensors_record_lights_as_in_pbrt() {
    let (white, warm) = (r#""rgb L" [1 1 1]"#, r#""blackbody L" 3000"#);
    for (sensor, light, expected) in [
        (r#""canon_eos_100d""#, white, [0.988, 0.991, 0.997]),
        (r#""canon_eos_100d""#, warm, [1.797, 0.864, 0.292]),
        (r#""nikon_d850" "float whitebalance" 5000"#, white, [0.797, 1.011, 1.301]),
        (r#""nikon_d850" "float whitebalance" 5000"#, warm, [1.545, 0.879, 0.426]),
        (r#""sony_ilce_9" "float whitebalance" 3000"#, warm, [0.977, 1.003, 0.985]),
    ] {
        let text = format!(r#"Film "rgb" "float iso" 150 "string sensor" {sensor} WorldBegin {}"#, lamp(light));
        let (scene, expected) = (Folder::new().load(text).unwrap(), Vec3::from(expected));
        assert!(radiance(&scene).abs_diff_eq(expected, 0.02 * expected.max_element()), "{sensor} {}", radiance(&scene));
        assert_eq!((scene.film.scale, scene.unsupported.len()), (1.5, 0));
    }
}

#[test]
fn an_alpha_of_zero_hides_a_v4_light_and_leaves_it_shining() {
    let scene = v4(&format!(r#"{} "float alpha" 0"#, lamp("")));
    assert_eq!((object(&scene).cutout.as_ref().unwrap().mode, radiance(&scene)), (AlphaMode::HIDDEN, Vec3::ONE));
    assert_eq!(scene.unsupported, []);
}

#[test]
fn older_spellings_load() {
    let scene =
        v3(r#"AreaLightSource "area" "color L" [1 2 3] "color scale" [2 2 2] "integer nsamples" 4.0 Shape "disk""#);
    assert_eq!((radiance(&scene), scene.unsupported.len()), (Vec3::new(2.0, 4.0, 6.0), 0));
}

#[test]
fn an_interface_emits_in_v3_and_not_in_v4() {
    assert!(object(&v3(&format!("Material \"\" {}", lamp("")))).emission.is_some());
    assert!(object(&v4(&format!("Material \"interface\" {}", lamp("")))).emission.is_none());
}

#[test]
fn each_primitive_emits_the_whole_power() {
    assert_near(radiance(&v4(&lamp(r#""float power" 100 "bool twosided" true"#))), [100.0 / (8.0 * PI * PI); 3]);
    let folder = Folder::new().with("mesh.ply", ASCII_PLY);
    let scene = folder
        .v4(r#"Scale 2 2 2 AreaLightSource "diffuse" "float power" 10 Shape "plymesh" "string filename" "mesh.ply""#);
    assert_eq!(objects(&scene).len(), 2);
    for part in objects(&scene) {
        let area = 4.0 * areas(mesh(part)).map(Vec3::length).sum::<f32>();
        assert_near(PI * area * part.emission.as_ref().unwrap().radiance, [10.0; 3]);
    }
}

#[test]
fn punctual_lights_stand_and_point_as_in_pbrt() {
    let point = r#"Scale 2 2 2 LightSource "point" "point3 from" [1 0 0] "float power" 12.566371"#;
    assert_near(light(&v3(point)).1.translation, Vec3::X);
    assert_near(light(&v4(point)).1.translation, 2.0 * Vec3::X);
    assert!(matches!(light(&v4(point)).0, Light::Point { intensity, .. } if intensity.abs_diff_eq(Vec3::ONE, 1e-5)));
    for kind in ["spot", "distant"] {
        let scene = v4(&format!(r#"Rotate 90 0 0 1 LightSource "{kind}" "point3 from" [3 0 0] "point3 to" [1 0 0]"#));
        assert_near(-light(&scene).1.z_axis, Vec3::NEG_Y);
    }
    assert!(matches!(light(&v3(r#"LightSource "spot""#)).0, Light::Spot { falloff: SpotFalloff::FourthPower, .. }));
}

#[test]
fn an_environment_map_has_each_versions_layout() {
    let folder = Folder::new().with("sky.pfm", pfm(&[2.0]));
    for (scene, layout) in [
        (folder.v3(r#"LightSource "infinite" "string mapname" "sky.pfm""#), SphereLayout::LatLong),
        (folder.v4(r#"LightSource "infinite" "string filename" "sky.pfm""#), SphereLayout::EqualArea),
    ] {
        assert!(matches!(light(&scene).0, Light::Environment { map: Some(map), .. } if map.layout == layout));
    }
}
