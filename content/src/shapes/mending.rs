//! Mends the vertices that exporters get wrong, and that other viewers draw all the same.

use glam::{Vec2, Vec3, Vec4};

use crate::TriangleMesh;

/// What was wrong with a mesh.
#[derive(Default)]
pub struct Repairs {
    /// The first vertex whose position was not finite.
    pub lost_vertex: Option<usize>,
    /// What to tell the user.
    pub warnings: Vec<&'static str>,
}

/// Makes every number of a mesh finite. Normals may be left with no length.
pub fn repair(mesh: &mut TriangleMesh) -> Repairs {
    let lost_vertex = mesh.positions.iter().position(|position| !position.is_finite());
    let mut warnings = Vec::new();
    if lost_vertex.is_some() {
        warnings.push("some positions are NaN or infinite; what they belong to is left out");
        let positions = &mut mesh.positions;
        mesh.triangles.retain(|triangle| triangle.iter().all(|&vertex| positions[vertex as usize].is_finite()));
        // A place that is in use, so that the mesh's bounds do not grow.
        let inside = mesh.triangles.first().map_or(Vec3::ZERO, |triangle| positions[triangle[0] as usize]);
        replace(positions, |position| !position.is_finite(), inside);
    }
    if replace(&mut mesh.normals, |normal| normal.try_normalize().is_none(), Vec3::ZERO) {
        warnings.push("some normals are zero or NaN; they follow their triangles");
        if mesh.stroke.is_none() && mesh.normals.iter().all(|&normal| normal == Vec3::ZERO) {
            (mesh.normals, mesh.tangents) = Default::default();
        }
    }
    // With no tangents, a normal map gets MikkTSpace's, which are what exporters mean to write.
    if mesh.tangents.iter().any(|tangent| !tangent.w.is_finite() || tangent.truncate().try_normalize().is_none()) {
        warnings.push("some tangents are zero or NaN; the mesh's tangents are ignored");
        mesh.tangents = Vec::new();
    }
    let lost_uvs = [&mut mesh.uvs, &mut mesh.second_uvs].map(|uvs| replace(uvs, |uv| !uv.is_finite(), Vec2::ZERO));
    if lost_uvs.contains(&true) {
        warnings.push("some texture coordinates are NaN or infinite, and are taken as 0");
    }
    if replace(&mut mesh.colors, |color| !color.is_finite(), Vec4::ONE) {
        warnings.push("some vertex colours are NaN or infinite, and are taken as white");
    }
    Repairs { lost_vertex, warnings }
}

/// Replaces each value that is bad, and returns whether any was.
fn replace<T: Copy>(values: &mut [T], is_bad: impl Fn(T) -> bool, good: T) -> bool {
    let mut found = false;
    for value in values.iter_mut().filter(|value| is_bad(**value)) {
        (*value, found) = (good, true);
    }
    found
}
