//! pbrt's moving transforms.

use glam::{Affine3A, Quat, Vec3, vec3};
use lucerna_content::{Property, Scene};

use crate::support::*;

/// From the last node's space to the world's, at a time of the scene's clip.
fn last_node_at(scene: &Scene, time: f32) -> Affine3A {
    let node = scene.nodes.last().unwrap();
    let value = |property| {
        let mut tracks = scene.animations[0].tracks.iter();
        tracks.find(|track| Some(track.node) == node.parent && track.property == property).unwrap().sample(time)
    };
    let [scale, translation] = [Property::Scale, Property::Translation].map(|it| Vec3::from_slice(&value(it)));
    Affine3A::from_scale_rotation_translation(scale, Quat::from_slice(&value(Property::Rotation)), translation)
        * node.transform
}

#[test]
fn a_shape_turns_grows_and_moves_by_parts() {
    let scene = v4(r#"ActiveTransform EndTime Translate 4 0 0 Rotate 90 0 0 1 Scale 3 3 3
                      ActiveTransform All Scale -1 2 1 Shape "sphere""#);
    assert_eq!((scene.film.shutter, scene.unsupported.len(), scene.unsupported_in_hybrid.len()), (1.0, 0, 0));
    let tip = |time| last_node_at(&scene, time).transform_point3(Vec3::X);
    assert_near(tip(0.0), [-1.0, 0.0, 0.0]);
    assert_near(tip(0.5), 2.0 * Vec3::X - 2.0 * vec3(1.0, 1.0, 0.0).normalize());
    assert_near(tip(1.0), [4.0, -3.0, 0.0]);
}

#[test]
fn the_clips_first_second_is_the_time_that_the_shutter_is_open() {
    let text = r#"TransformTimes 1 3 Camera "perspective" "float shutteropen" 2 "float shutterclose" 4 WorldBegin
                  ObjectBegin "a" Shape "sphere" ObjectEnd ActiveTransform EndTime Translate 8 0 0 ObjectInstance "a""#;
    let scene = Folder::new().load(text).unwrap();
    assert_near([0.0, 0.25, 0.9].map(|time| last_node_at(&scene, time).translation.x), [4.0, 6.0, 8.0]);
    assert_eq!(scene.animations[0].duration(), 1.0);
}

#[test]
fn motion_that_cannot_be_followed_is_listed() {
    for (text, feature) in [
        (r#"ActiveTransform EndTime Rotate 30 0 0 1 Scale 2 1 1 Rotate -30 0 0 1 Shape "sphere""#, "shears"),
        (r#"ObjectBegin "a" ActiveTransform EndTime Translate 1 0 0 Shape "sphere" ObjectEnd"#, "within an instance"),
    ] {
        let scene = v4(text);
        assert!(scene.unsupported[0].feature.contains(feature) && scene.film.shutter == 0.0, "{feature}");
    }
}
