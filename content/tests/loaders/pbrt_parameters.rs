//! Parameters that pbrt does not use are left out with a warning, and those that it does use get none.

use glam::Vec3;

use crate::support::*;

#[test]
fn an_unknown_parameter_is_named_on_its_own_line_with_the_nearest_known_one() {
    for (scene, text) in [
        (v4("Material \"diffuse\"\n\"rgb reflectence\" [1 0 0]"), "\"reflectence\"; did you mean \"reflectance\"?"),
        (v3("Material \"matte\"\n\"rgb kd\" [1 0 0]"), "did you mean \"Kd\"?"),
        (v3("Shape \"sphere\"\n\"float raduis\" 2"), "did you mean \"radius\"?"),
        (v3("Shape \"sphere\"\n\"rgb Kt\" [1 1 1]"), "neither the shape nor its material \"matte\""),
        (v4("Attribute \"light\"\n\"float scael\" 2"), "did you mean \"scale\"?"),
        (v4("Texture \"t\" \"float\" \"imagemap\"\n\"string wrap\" \"clamped\""), "did you mean \"clamp\"?"),
        (v3("LightSource \"infinite\"\n\"string filename\" \"sky.exr\""), "no parameter \"filename\""),
    ] {
        assert_warned(&scene, 3, text);
    }
}

#[test]
fn parameters_that_do_not_change_the_image_get_no_warning() {
    for text in [
        r#"Film "image" "string filename" "a.png" "float diagonal" 20 Sampler "stratified" "bool jitter" "true"
        Integrator "path" "float rrthreshold" 1 "string lightsamplestrategy" "power"
        Accelerator "bvh" "integer maxnodeprims" 2
        WorldBegin AreaLightSource "diffuse" "integer nsamples" 4 Shape "sphere" "rgb Kd" [1 1 1] WorldEnd"#,
        r#"Option "seed" 3 Film "gbuffer" "bool savefp16" false Sampler "zsobol" "string randomization" "owen"
        Integrator "volpath" "string lightsampler" "bvh"
        WorldBegin LightSource "point" Material "coateddiffuse" "integer nsamples" 2
        Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 0] "integer faceIndices" 7"#,
    ] {
        assert_eq!(Folder::new().load(text).unwrap().warnings, []);
    }
}

#[test]
fn v3_reads_faulty_values_as_pbrt_does() {
    for (parameter, radius, warning) in [
        (r#""integer radius" 2"#, 1.0, "takes the type float, not integer"),
        (r#""float radius" [2 3]"#, 1.0, "has 2 values, and takes 1"),
        (r#""float radius" "2""#, 1.0, "needs numbers"),
        (r#""flaot radius" 2"#, 1.0, "did you mean \"float\"?"),
        (r#""radius" 2"#, 1.0, "a type and a name"),
        (r#""float radius" [2.5f]"#, 2.5, "found `2.5f`"),
        (r#""float radius" 2 "bool remaproughness" "yes""#, 2.0, "taken as false"),
    ] {
        let scene = v3(&format!(r#"Shape "sphere" {parameter}"#));
        assert_warned(&scene, 2, warning);
        assert_eq!(scene.bounds().max.x, radius, "{parameter}");
    }
    for (parameters, expected, warning) in [
        (r#""rgb Kd" [1 0 0 1]"#, Vec3::X, "a multiple of 3"),
        (r#""rgb Kd" [1, 0, 0]"#, Vec3::X, "found `1,`"),
        (r#""rgb Kd" [1 0 0  0 1 0]"#, Vec3::X, "the first is used"),
        (r#""float Kd" 1"#, Vec3::splat(0.5), "not float"),
        (r#""blackbody Kd" 3000"#, Vec3::splat(0.5), "a temperature and a scale"),
        (r#""texture Kd" "red" "rgb Kd" [0 0 1]"#, Vec3::X, "the texture is used"),
    ] {
        let texture = r#"Texture "red" "spectrum" "constant" "rgb value" [1 0 0]"#;
        let scene = v3(&format!(r#"{texture} Material "matte" {parameters} Shape "sphere""#));
        assert_warned(&scene, 2, warning);
        assert_eq!(color(&object(&scene).material), expected, "{parameters}");
    }
}

#[test]
fn the_last_of_a_texture_and_a_constant_counts_in_v4() {
    let scene = v4(r#"Texture "t" "spectrum" "fbm"
        Material "diffuse" "texture reflectance" "t" "rgb reflectance" [0 0 1] Shape "sphere""#);
    assert_eq!(color(&object(&scene).material), Vec3::Z);
}

#[test]
fn v3_tells_points_from_vectors() {
    let text = r#"LightSource "point" "vector from" [1 0 0]"#;
    assert_near(light(&v3(text)).1.translation, Vec3::ZERO);
    assert_near(light(&v4(text)).1.translation, Vec3::X);
}
