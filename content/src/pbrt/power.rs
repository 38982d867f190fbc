//! Gives area lights the `power` that they ask for.
//!
//! pbrt-v4 makes a light of each triangle, patch or quadric, and each of them emits the whole power. So a mesh's
//! small triangles are brighter than its large ones, and the mesh is split into parts of even brightness.

use std::collections::BTreeMap;
use std::f32::consts::PI;
use std::ops::Range;
use std::sync::Arc;

use glam::Affine3A;

use crate::{Emission, Geometry, Object, TriangleMesh, luminance};

/// Primitives whose areas differ by less than this share become one object.
const AREA_TOLERANCE: f32 = 0.01;

/// The parts of an emissive object, each as bright as it must be for all its primitives to emit `power`.
pub fn with_power(object: &Object, patches: &[Range<usize>], transform: Affine3A, power: f32) -> Vec<Object> {
    let Some(emission) = &object.emission else { return vec![object.clone()] };
    let sides = if emission.two_sided { 2.0 } else { 1.0 };
    let texture = emission.texture.as_ref().map_or(1.0, |texture| luminance(texture.average()));
    let part = |geometry: Arc<Geometry>, area: f32| {
        let radiance = emission.radiance * power / (PI * sides * texture * area);
        let emission = radiance.is_finite().then(|| Emission { radiance, ..emission.clone() });
        Object { geometry, emission, ..object.clone() }
    };
    match &*object.geometry {
        // pbrt measures a quadric in its own space.
        Geometry::Quadric(quadric) => vec![part(object.geometry.clone(), quadric.area())],
        Geometry::Procedural { .. } => vec![object.clone()],
        Geometry::Triangles(mesh) => {
            let groups = groups_by_area(mesh, patches, transform);
            groups.map(|group| part(Arc::new(mesh.unwelded(&group.triangles).into()), group.mean_area())).collect()
        }
    }
}

#[derive(Default)]
struct EmitterGroup {
    triangles: Vec<[u32; 3]>,
    primitives: usize,
    area: f32,
}

impl EmitterGroup {
    fn mean_area(&self) -> f32 {
        self.area / self.primitives as f32
    }
}

fn groups_by_area(
    mesh: &TriangleMesh,
    patches: &[Range<usize>],
    transform: Affine3A,
) -> impl Iterator<Item = EmitterGroup> {
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| transform.transform_vector3(mesh.positions[index as usize]));
        0.5 * (b - a).cross(c - a).length()
    };
    let mut groups = BTreeMap::<i32, EmitterGroup>::new();
    let mut patches = patches.iter().filter(|patch| !patch.is_empty()).peekable();
    let mut start = 0;
    while start < mesh.triangles.len() {
        let end = patches.next_if(|patch| patch.start == start).map_or(start + 1, |patch| patch.end);
        let primitive = &mesh.triangles[start..end];
        let area: f32 = primitive.iter().map(area).sum();
        let group = groups.entry((area.ln() / AREA_TOLERANCE).round() as i32).or_default();
        group.triangles.extend(primitive);
        group.primitives += 1;
        group.area += area;
        start = end;
    }
    groups.into_values()
}
