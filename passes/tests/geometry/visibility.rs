//! Each pixel shows the surface that a ray through it meets.

use glam::{Affine3A, Vec2, Vec3, uvec2};
use lucerna_content::{self as content, *};
use lucerna_engine::view::View;
use lucerna_engine::{Material, Mesh, Transform};
use lucerna_passes::geometry::gbuffer;

use crate::scenes::*;

#[test]
fn the_rasteriser_agrees_with_rays_on_the_cpu() {
    let mut harness = stage(48, 32);
    clutter(&mut harness.world, 300);
    let eye = Transform::looking_at(Vec3::new(3.0, 4.0, 14.0), Vec3::ZERO);
    let mirrored = Transform(*eye * Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0)));
    let perspective = Projection::Perspective { fov: 1.0 };
    for (transform, projection) in
        [(eye, perspective), (mirrored, perspective), (eye, Projection::Orthographic { scale: 8.0 })]
    {
        place_camera(&mut harness, transform);
        camera_mut(&mut harness).projection = projection;
        let image = visibility(&mut harness);
        let view = *harness.renderer.view().unwrap();
        let differs = |index: &u32| {
            let pixel = uvec2(index % 48, index / 48);
            let (origin, direction) = view.ray_through(pixel.as_vec2() + 0.5);
            harness.world.pick(origin, direction).map(|pick| pick.entity) != shown(&harness, &image, pixel.x, pixel.y)
        };
        // The rasteriser snaps vertices, so a few pixels on edges may differ.
        assert!((0..48 * 32).filter(differs).count() <= 4 && image.mean().x > 10.0, "{projection:?}");
    }
}

#[test]
fn an_empty_world_gives_an_empty_image() {
    let mut harness = stage(8, 8);
    assert_eq!(visibility(&mut harness).mean(), Vec3::ZERO);
    harness.world.spawn((Mesh::new(TriangleMesh::default()),));
    assert_eq!(visibility(&mut harness).mean(), Vec3::ZERO);
}

#[test]
fn nothing_is_drawn_beyond_the_far_plane() {
    let mut harness = stage(16, 16);
    let tilted = Transform(*across(4.0, 4.0) * Affine3A::from_rotation_y(0.5));
    let wall = harness.world.spawn((Mesh::new(TriangleMesh::quad()), tilted));
    camera_mut(&mut harness).far = 4.0;
    let image = visibility(&mut harness);
    assert_eq!([6, 9].map(|x| shown(&harness, &image, x, 8)), [Some(wall), None]);
}

#[test]
fn nothing_is_seen_before_the_near_plane() {
    for projection in [Projection::Perspective { fov: 1.0 }, Projection::Orthographic { scale: 1.0 }] {
        let mut harness = stage(16, 16);
        let tilted = Transform(*across(4.0, 20.0) * Affine3A::from_rotation_y(0.5));
        let front = harness.world.spawn((Mesh::new(TriangleMesh::quad()), tilted, Emission::new(Vec3::ONE)));
        let back = wall(&mut harness.world, 9.0, 20.0);
        (camera_mut(&mut harness).projection, camera_mut(&mut harness).near) = (projection, 4.0);
        let image = visibility(&mut harness);
        assert_eq!([7, 8].map(|x| shown(&harness, &image, x, 8)), [Some(back), Some(front)], "{projection:?}");

        let depth = harness.frame(|frame| gbuffer(frame).depth).at(7, 8).x;
        assert!((harness.renderer.view().unwrap().linear_depth(depth) - 9.0).abs() < 1e-4);
        harness.renderer.options.film.max_depth = 0;
        let traced = harness.path_trace(1);
        assert_eq!([7, 8].map(|x| traced.at(x, 8).x), [0.0, 1.0], "{projection:?}");
    }
}

#[test]
fn a_camera_that_ignores_its_scale_sees_the_same_on_any_node() {
    let camera = Camera { near: 0.1, far: 50.0, ignores_scale: true, ..Camera::perspective(1.0) };
    let (place, bounds) =
        (*Transform::looking_at(Vec3::new(1.0, 2.0, 3.0), Vec3::ZERO), Bounds::around([Vec3::ZERO, Vec3::ONE]));
    let view = |camera: &Camera, scale: [f32; 3]| {
        View::new(camera, place * Affine3A::from_scale(scale.into()), &Film::default(), bounds).world_to_clip
    };
    for scale in [[2.0, 1.0, 1.0], [1e-25; 3], [-1.0, 3.0, 0.5], [1.0, 1.0, 0.0], [1.0, 0.0, 1.0]] {
        assert!(view(&camera, scale).abs_diff_eq(view(&camera, [1.0; 3]), 1e-5), "{scale:?}");
    }
    let stretched = Camera { ignores_scale: false, ..camera };
    assert!(!view(&stretched, [2.0, 1.0, 1.0]).abs_diff_eq(view(&stretched, [1.0; 3]), 0.1));
}

#[test]
fn cut_outs_have_holes_and_boundaries_of_media_are_unseen_unless_they_emit() {
    let mut harness = stage(16, 16);
    let [front, boundary, back] = [1.0, 2.0, 3.0].map(|depth| wall(&mut harness.world, depth, 2.0 * depth));
    let mapping = Mapping { transform: glam::Affine2::from_scale(Vec2::new(2.0, 1.0)), ..Mapping::default() };
    let alpha = TextureNode::Checkerboard { even: 0.6.into(), odd: 0.4.into(), mapping }.into();
    harness.world.insert_one(front, Cutout { alpha, mode: AlphaMode::Mask(0.5), shadow_alpha: None }).unwrap();
    harness.world.insert_one(boundary, Material::new(content::Material::new(MaterialKind::Interface))).unwrap();
    let image = visibility(&mut harness);
    assert_eq!([4, 12].map(|x| shown(&harness, &image, x, 8)), [Some(front), Some(back)]);

    harness.world.insert_one(boundary, Emission::new(Vec3::ONE)).unwrap();
    let image = visibility(&mut harness);
    assert_eq!(shown(&harness, &image, 12, 8), Some(boundary));
}

#[test]
fn transparent_layers_come_in_order_up_to_the_opaque_surface() {
    let mut harness = stage(16, 16);
    let walls = [2.0, 1.0, 3.0, 4.0].map(|depth| wall(&mut harness.world, depth, 20.0));
    for index in [0, 1, 3] {
        let blend = Cutout { alpha: 0.5.into(), mode: AlphaMode::Blend, shadow_alpha: None };
        harness.world.insert_one(walls[index], blend).unwrap();
    }
    // A spherical camera looks along -z a quarter of the way across its image.
    for (projection, x) in
        [(Projection::Perspective { fov: 1.0 }, 8), (Projection::Spherical(SphereLayout::LatLong), 4)]
    {
        camera_mut(&mut harness).projection = projection;
        let layers = [0, 1, 2, 3].map(|count| {
            let image = harness.frame(|frame| {
                let gbuffer = gbuffer(frame);
                let layer = (0..count).fold(None, |front, _| gbuffer.transparent_layer(frame, front.as_ref()));
                layer.map_or(gbuffer.visibility, |layer| layer.ids)
            });
            shown(&harness, &image, x, 8)
        });
        assert_eq!(layers, [Some(walls[2]), Some(walls[1]), Some(walls[0]), None], "{projection:?}");
    }
}
