//! FBX files.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};
use lucerna_content::*;

use crate::support::fbx::{FBX, binary_fbx};
use crate::support::*;

fn folder() -> Folder {
    Folder::new().with("textures/a.png", png(&[[255; 4]]))
}

fn model(bytes: impl AsRef<[u8]>) -> Result<Scene, Error> {
    load(folder().write("a.fbx", bytes))
}

fn named<'a>(scene: &'a Scene, name: &str) -> (&'a Object, Affine3A) {
    let mut nodes = scene.nodes.iter().zip(scene.world_transforms()).filter(|it| it.0.name.as_deref() == Some(name));
    nodes.find_map(|(node, to_world)| Some((node.object.as_ref()?, to_world))).unwrap()
}

#[test]
fn text_and_binary_give_the_same_scene_however_they_are_saved() {
    let folder = folder();
    let plain = load(folder.write("a.fbx", FBX)).unwrap();
    assert_eq!((plain.unsupported.len(), plain.warnings.len(), plain.model_format), (0, 0, ModelFormat::Fbx));
    for bytes in [binary_fbx(FBX), gzip(binary_fbx(FBX)), format!("\u{feff}{}", FBX.replace('\n', "\r\n")).into()] {
        assert_eq!(folder.describe(&load(folder.write("no extension", bytes)).unwrap()), folder.describe(&plain));
    }
}

#[test]
fn instances_share_a_mesh_in_metres_with_y_up() {
    let scene = model(FBX).unwrap();
    let [(first, to_first), (second, to_second)] = ["first", "second"].map(|name| named(&scene, name));
    assert!(Arc::ptr_eq(&first.geometry, &second.geometry));
    assert_near(to_first.transform_point3(first.geometry.bounds().max), [2.0, 1.0, 0.0]);
    assert_near(to_second.translation, [1.5, 2.0, 0.0]);
    assert_near(to_first.transform_vector3(mesh(first).normals[0]).normalize(), Vec3::Z);
}

#[test]
fn each_instance_has_its_material_with_outside_and_embedded_images() {
    let scene = model(FBX).unwrap();
    let (paint, glow) = (named(&scene, "first").0, named(&scene, "second").0);
    assert_near(color(&paint.material), Vec3::splat(0.5));
    assert_near(standard_of(paint).roughness.average(), Vec3::splat(0.5));
    assert_near(paint.cutout.as_ref().unwrap().alpha.average(), Vec3::splat(0.75));
    let mapping = lookup(&standard_of(paint).base_color).mapping;
    assert_eq!(mapping.transform.transform_point2(Vec2::new(1.0, 0.0)), Vec2::new(2.0, -2.0));
    let emission = glow.emission.as_ref().unwrap();
    assert_near(emission.radiance * emission.texture.as_ref().unwrap().average(), [3.0, 0.0, 0.0]);

    let scene = load(Folder::new().write("a.fbx", FBX)).unwrap();
    assert_listed(&scene, "material \"paint\"", "the missing image");
    assert_near(color(&named(&scene, "first").0.material), [0.1, 0.2, 0.3]);
}

#[test]
fn cameras_look_along_x_and_lights_shine_along_minus_y() {
    let scene = model(FBX).unwrap();
    let (camera, to_world) = camera(&scene);
    assert_near(-camera.placed_by(to_world).z_axis, Vec3::X);
    assert!(matches!(camera.projection, Projection::Perspective { fov } if (fov.to_degrees() - 40.0).abs() < 1e-3));
    assert_eq!(scene.film.size.x, 2 * scene.film.size.y);
    let (&Light::Spot { intensity, inner_angle, outer_angle, .. }, to_world) = light(&scene) else { panic!() };
    assert_near([100.0 * intensity.x, inner_angle, outer_angle], [2.0 * PI, PI / 12.0, PI / 6.0]);
    // The file's -y is the scene's +z.
    assert_near(-to_world.z_axis.normalize(), Vec3::Z);
}

#[test]
fn a_take_moves_joints_and_blend_shapes() {
    let mut scene = model(FBX).unwrap();
    let clip = scene.animations[0].clone();
    assert_eq!((&*clip.name, clip.duration()), ("rise", 2.0));
    let track = |property| clip.tracks.iter().find(|track| track.property == property).unwrap();
    assert_eq!(track(Property::MorphWeights).sample(0.5), [0.25]);
    let flag = mesh(named(&scene, "flag").0);
    let [(vertex, offset)] = *flag.morph_targets[0].positions.0 else { panic!() };
    assert_eq!((flag.positions[vertex as usize], offset), (10.0 * Vec3::X, 10.0 * Vec3::X));

    // The top of the flag follows the bone, and the bottom, which has no weights, stays.
    let rise = track(Property::Translation);
    scene.nodes[rise.node].transform = Affine3A::from_translation(Vec3::from_slice(&rise.sample(1.0)));
    let (flag, transforms) = (named(&scene, "flag").0, scene.world_transforms());
    let bounds = Bounds::around(flag.skin.as_ref().unwrap().posed_positions(mesh(flag), &transforms));
    assert_near(bounds.min, Vec3::ZERO);
    assert_near(bounds.max, [1.0, 2.0, 0.0]);
}

#[test]
fn what_is_hidden_is_left_out_and_what_is_not_drawn_is_listed() {
    let changed = |from: &str, to: &str| model(FBX.replace(from, to)).unwrap();
    assert_eq!(objects(&changed("\"Visibility\", \"\", \"A\", 1.0", "\"Visibility\", \"\", \"A\", 0.0")).len(), 2);
    assert_listed(&changed("DecayType", "Other"), "light \"lamp\"", "does not fade");
    assert_listed(&changed("\"Skin\" {", "\"Skin\" {\nSkinningType: \"DualQuaternion\""), "node \"flag\"", "dual-quat");
    assert_listed(&changed("42, 40, \"DiffuseColor", "42, 40, \"DisplacementColor"), "\"paint\"", "displacement");
    assert_listed(&changed("64, 53, \"DeformPercent", "64, 31, \"Intensity"), "take \"rise\"", "\"Intensity\"");
}

#[test]
fn damage_is_placed() {
    let line = 1 + FBX.lines().position(|line| line.contains("PolygonVertexIndex")).unwrap();
    assert_refused(model(FBX.replacen("0,1,2,-4", "0,1,?,-4", 1)), &format!("a.fbx:{line}"), "damaged");
    assert_refused(model(&binary_fbx(FBX)[..900]), "a.fbx", "byte ");
    assert_refused(model(""), "a.fbx:1", "empty");
}
