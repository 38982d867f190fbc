//! Gives points and lines a body that is one pixel wide in a scene's view, so that all passes draw them as triangles.

use std::f32::consts::{FRAC_PI_3, PI, SQRT_2};
use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{Geometry, Projection, Scene, Stroke, TriangleMesh};

/// The distance from the middle to the corners of an equilateral triangle whose sides are 1.
const RADIUS_FOR_UNIT_SIDE: f32 = 0.577_350_3;
/// The same for one whose area is 1. A tetrahedron with such faces covers that area, on average over all directions.
const RADIUS_FOR_UNIT_AREA: f32 = 0.877_382_7;

impl Stroke {
    /// The vertices around a point, or around each end of a segment.
    pub(crate) fn vertices_at_an_end(self) -> usize {
        match self {
            Self::Points => 4,
            Self::Lines => 3,
        }
    }

    /// The triangles of as many solids as this many vertices make.
    pub(crate) fn triangles(self, vertices: usize) -> Vec<[u32; 3]> {
        let (step, faces): (usize, &[[u32; 3]]) = match self {
            Self::Points => (4, &[[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]]),
            Self::Lines => (6, &[[0, 1, 4], [0, 4, 3], [1, 2, 5], [1, 5, 4], [2, 0, 3], [2, 3, 5]]),
        };
        let mut triangles = Vec::with_capacity(vertices);
        for first in (0..vertices as u32).step_by(step) {
            triangles.extend(faces.iter().map(|face| face.map(|corner| first + corner)));
        }
        triangles
    }
}

impl Scene {
    /// Sizes points and lines for the film and the first camera, or else for the camera that would frame the scene.
    pub(crate) fn size_strokes(&mut self) {
        let mut users = FxHashMap::<_, Vec<usize>>::default();
        for (index, node) in self.nodes.iter().enumerate() {
            let Some(object) = &node.object else { continue };
            if matches!(&*object.geometry, Geometry::Triangles(mesh) if mesh.stroke.is_some()) {
                users.entry(Arc::as_ptr(&object.geometry)).or_default().push(index);
            }
        }
        if users.is_empty() {
            return;
        }
        let transforms = self.world_transforms();
        let eye = self.eye(&transforms);
        for users in users.into_values() {
            // With the geometry taken from all its users, it can be changed with no copy.
            let mut objects =
                Vec::from_iter(users.iter().filter_map(|&user| Some((user, self.nodes[user].object.take()?))));
            let mut placements = Vec::from_iter(objects.iter().map(|(user, object)| {
                let first_joint =
                    object.skin.as_ref().and_then(|skin| skin.joints.first().zip(skin.inverse_binds.first()));
                first_joint.map_or(transforms[*user], |(&joint, &bind)| transforms[joint] * bind)
            }));
            let mut geometry = objects[0].1.geometry.clone();
            let placeholder = Arc::new(Geometry::from(TriangleMesh::default()));
            objects.iter_mut().for_each(|(_, object)| object.geometry = placeholder.clone());
            let to_world = eye.median(&mut placements, geometry.bounds().center());
            if let Geometry::Triangles(mesh) = Arc::make_mut(&mut geometry) {
                widen(mesh, to_world, &eye);
            }
            for (user, mut object) in objects {
                object.geometry = geometry.clone();
                self.nodes[user].object = Some(object);
            }
        }
    }

    fn eye(&self, transforms: &[Affine3A]) -> Eye {
        let own = self.nodes.iter().zip(transforms).find_map(|(node, &placed)| Some((node.camera.clone()?, placed)));
        let (camera, placed) = own.unwrap_or_else(|| self.framing_camera());
        let (height, is_parallel) = match camera.projection {
            Projection::Perspective { fov } => (2.0 * (0.5 * fov).tan(), false),
            Projection::Orthographic { scale } => (2.0 * scale, true),
            Projection::Spherical(_) => (PI, false),
        };
        let (to_world, pixel) = (camera.placed_by(placed), height / self.film.size.y as f32);
        Eye { position: to_world.translation.into(), back: to_world.z_axis.into(), pixel, is_parallel }
    }
}

/// What the size of a pixel depends on.
struct Eye {
    position: Vec3,
    back: Vec3,
    /// A pixel's width: everywhere if the rays are parallel, or else at a depth of 1.
    pixel: f32,
    is_parallel: bool,
}

impl Eye {
    /// A pixel's width at a point. Beside and behind the camera, distance stands in for depth.
    fn pixel_at(&self, point: Vec3) -> f32 {
        let to_eye = self.position - point;
        if self.is_parallel { self.pixel } else { self.pixel * to_eye.dot(self.back).max(0.5 * to_eye.length()) }
    }

    fn direction_from(&self, point: Vec3) -> Vec3 {
        if self.is_parallel { self.back } else { (self.position - point).normalize_or(self.back) }
    }

    /// The widths at a segment's ends: a pixel, or less if that would be too wide where it passes the camera.
    fn widths(&self, start: Vec3, end: Vec3) -> [f32; 2] {
        let widths = [start, end].map(|point| self.pixel_at(point));
        let nearest = ((self.position - start).dot(end - start) / start.distance_squared(end)).clamp(0.0, 1.0);
        let share = self.pixel_at(start.lerp(end, nearest)) / (widths[0] + nearest * (widths[1] - widths[0]));
        widths.map(|width| width * share.min(1.0))
    }

    /// Of the placements of one mesh, that which shows it at the median size.
    fn median(&self, placements: &mut [Affine3A], center: Vec3) -> Affine3A {
        let size = |it: &Affine3A| it.matrix3.determinant().abs().cbrt() / self.pixel_at(it.transform_point3(center));
        *placements.select_nth_unstable_by(placements.len() / 2, |a, b| size(a).total_cmp(&size(b))).1
    }
}

/// Spreads each solid's vertices around their middle. One face looks along the normal, or with none at the camera.
fn widen(mesh: &mut TriangleMesh, to_world: Affine3A, eye: &Eye) {
    let Some(stroke) = mesh.stroke else { return };
    let to_object = Some(to_world.matrix3.inverse()).filter(Mat3A::is_finite).unwrap_or(Mat3A::IDENTITY);
    let middle =
        |corners: &[Vec3]| corners[0] + corners.iter().map(|&it| it - corners[0]).sum::<Vec3>() / corners.len() as f32;
    let normals = &mesh.normals;
    let facing = |vertex: usize, point: Vec3| match normals.get(vertex) {
        Some(&normal) => (to_object.transpose() * normal).normalize_or(Vec3::Z),
        None => eye.direction_from(point),
    };
    let spread = |corners: &mut [Vec3], middle: Vec3, offsets: &[Vec3]| {
        for (corner, &offset) in corners.iter_mut().zip(offsets) {
            *corner = Some(middle + to_object * offset).filter(|corner| corner.is_finite()).unwrap_or(middle);
        }
    };
    match stroke {
        Stroke::Points => mesh.positions.par_chunks_exact_mut(4).enumerate().for_each(|(number, corners)| {
            let own = middle(corners);
            let point = to_world.transform_point3(own);
            let (front, radius) = (facing(4 * number, point), RADIUS_FOR_UNIT_AREA * eye.pixel_at(point));
            let quarter_height = 0.25 * SQRT_2 * radius * front;
            let [a, b, c] = ring(front, front.any_orthonormal_vector(), radius).map(|it| it + quarter_height);
            spread(corners, own, &[a, b, c, -3.0 * quarter_height]);
        }),
        Stroke::Lines => mesh.positions.par_chunks_exact_mut(6).enumerate().for_each(|(number, corners)| {
            let own = [middle(&corners[..3]), middle(&corners[3..])];
            let [start, end] = own.map(|point| to_world.transform_point3(point));
            let axis = (end - start).normalize_or(Vec3::Z);
            let front =
                facing(6 * number, start).reject_from_normalized(axis).normalize_or(axis.any_orthonormal_vector());
            for ((corners, own), width) in corners.chunks_mut(3).zip(own).zip(eye.widths(start, end)) {
                spread(corners, own, &ring(axis, front, RADIUS_FOR_UNIT_SIDE * width));
            }
        }),
    }
}

/// An equilateral triangle's corners, counter-clockwise around `axis`, with one side towards `front`.
fn ring(axis: Vec3, front: Vec3, radius: f32) -> [Vec3; 3] {
    let (sine, cosine) = FRAC_PI_3.sin_cos();
    let (ahead, aside) = (radius * cosine * front, radius * sine * axis.cross(front));
    [ahead + aside, -radius * front, ahead - aside]
}
