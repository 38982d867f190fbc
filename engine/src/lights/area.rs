//! From an emissive instance to one light for each of its primitives.

use std::f32::consts::{PI, TAU};

use glam::{Mat3A, Vec3, Vec3A};
use lucerna_content::{AlphaMode, Geometry, Quadric, QuadricKind, TriangleMesh};
use obvhs::aabb::Aabb;

use super::brightness;
use super::layout::{
    GpuLight, LIGHT_HIDDEN, LIGHT_RELATIVE_ERROR, LIGHT_SHAPE, LIGHT_SPHERE, LIGHT_TRIANGLE, LIGHT_VARIES,
};
use super::tree::LightBound;
use crate::layout::{INSTANCE_CUTOUT, INSTANCE_EMITS_BACK, INSTANCE_REVERSED, InstanceOptics, NONE};
use crate::placed::{Placed, corners};

/// The lights of an instance, in the order of its primitives.
pub(super) fn lights_of(placed: Placed, extras: &[InstanceOptics], mean_radiance: Vec3) -> Vec<(GpuLight, LightBound)> {
    let extras = &extras[placed.instance.extras as usize];
    let varies = extras.emission_texture != NONE || placed.instance.flags & INSTANCE_CUTOUT != 0;
    let mut flags = placed.instance.flags & (INSTANCE_EMITS_BACK | INSTANCE_REVERSED);
    flags |= if varies { LIGHT_VARIES } else { 0 };
    flags |= if AlphaMode::Mask(extras.alpha_cutoff) == AlphaMode::HIDDEN { LIGHT_HIDDEN } else { 0 };
    let radiance = brightness(mean_radiance);
    let light = GpuLight {
        instance: placed.slot,
        radiance: extras.radiance,
        flags,
        brightness: radiance,
        ..GpuLight::default()
    };
    match (placed.mesh.posed(), &*placed.mesh.geometry) {
        (Some(mesh), _) => {
            (0..mesh.triangles.len()).map(|index| triangle(placed, &mesh, index, light, radiance)).collect()
        }
        (None, Geometry::Quadric(shape)) => vec![quadric(placed, shape, light, radiance)],
        (None, _) => vec![procedural(placed, light, radiance)],
    }
}

fn bound(light: &GpuLight, bounds: Aabb, plane: Option<(Vec3A, Vec3A)>, intensity: f32) -> LightBound {
    let side = if light.flags & INSTANCE_REVERSED == 0 { 1.0 } else { -1.0 };
    let plane = plane.filter(|_| light.flags & INSTANCE_EMITS_BACK == 0).map(|(point, normal)| (point, side * normal));
    LightBound { id: 0, bounds, plane, intensity, is_area: true, reach: f32::MAX.sqrt() }
}

fn triangle(
    placed: Placed,
    mesh: &TriangleMesh,
    index: usize,
    mut light: GpuLight,
    radiance: f32,
) -> (GpuLight, LightBound) {
    let transform = placed.instance.transform();
    let [a, b, c] = corners(mesh, index, &transform);
    // In doubles, so that the square of a tiny or huge area stays in range.
    let crossed = (b - a).as_dvec3().cross((c - a).as_dvec3());
    let normal = crossed.normalize_or_zero().as_vec3a();

    let vertices = mesh.triangles[index].map(|vertex| vertex as usize);
    let [p, q, r] = vertices.map(|vertex| mesh.positions[vertex]);
    let shading_normal: Vec3 = vertices.iter().filter_map(|&vertex| mesh.normals.get(vertex)).sum();
    let opposes_winding = shading_normal.dot((q - p).cross(r - p)) < 0.0;
    if opposes_winding != placed.is_mirrored() {
        light.flags ^= INSTANCE_REVERSED;
    }
    let bounds = Aabb::from_points(&[a, b, c]);
    let offset = LIGHT_RELATIVE_ERROR
        * (normal.abs().dot(bounds.min.abs().max(bounds.max.abs())) + bounds.diagonal().max_element());
    let light = GpuLight {
        a: a.into(),
        b: b.into(),
        c: c.into(),
        kind: LIGHT_TRIANGLE,
        primitive: index as u32,
        offset,
        ..light
    };
    // A triangle that has no area in this pose may have some in the next, so it stays in the tree.
    let least = if placed.mesh.pose.is_some() { f32::MIN_POSITIVE } else { 0.0 };
    let intensity = (radiance * (crossed.length() / 2.0) as f32).max(least);
    (light, bound(&light, bounds, Some((a, normal)), intensity))
}

/// A shape of which only the area is known. With none, its intensity is 0, which keeps it out of the tree.
fn procedural(placed: Placed, light: GpuLight, radiance: f32) -> (GpuLight, LightBound) {
    let scale = placed.mean_scale();
    // A convex body's outline covers a quarter of its area, on average (Cauchy's formula).
    let projected_area = placed.mesh.info.shape_area * scale * scale / 4.0;
    (GpuLight { kind: LIGHT_SHAPE, ..light }, bound(&light, placed.bounds(), None, radiance * projected_area))
}

/// As [`procedural`], with what is known of each kind: a disk has a plane, and a whole sphere is sampled by its cone.
fn quadric(placed: Placed, shape: &Quadric, light: GpuLight, radiance: f32) -> (GpuLight, LightBound) {
    let transform = placed.instance.transform();
    let linear = transform.matrix3;
    let scale = placed.mean_scale();
    let mut light = GpuLight { kind: LIGHT_SHAPE, ..light };
    let (plane, projected_area) = match shape.kind {
        QuadricKind::Disk { height, .. } => {
            let crossed = linear.x_axis.cross(linear.y_axis) * if placed.is_mirrored() { -1.0 } else { 1.0 };
            (
                Some((transform.transform_point3a(Vec3A::Z * height), crossed.normalize_or_zero())),
                shape.area() * crossed.length(),
            )
        }
        QuadricKind::Cylinder { .. } => (None, shape.area() * scale * scale / PI),
        QuadricKind::Sphere { z_min, z_max } => {
            let is_whole = z_min <= -shape.radius && z_max >= shape.radius && shape.phi_max >= TAU;
            let unit = linear * scale.recip();
            if is_whole
                && (unit.transpose() * unit).abs_diff_eq(Mat3A::IDENTITY, 1e-5)
                && light.flags & LIGHT_VARIES == 0
            {
                let radius = shape.radius * scale;
                let offset = LIGHT_RELATIVE_ERROR * (transform.translation.abs().max_element() + 4.0 * radius);
                light = GpuLight {
                    kind: LIGHT_SPHERE,
                    a: transform.translation.into(),
                    b: Vec3::X * radius,
                    offset,
                    ..light
                };
            }
            (None, shape.area() * scale * scale / 4.0)
        }
    };
    (light, bound(&light, placed.bounds(), plane, radiance * projected_area))
}
