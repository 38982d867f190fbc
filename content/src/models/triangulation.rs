//! Cuts polygons into triangles. They need not be convex.

use std::fmt::Write;

use glam::Vec3;

use super::reader::read_with_ufbx;
use crate::limits::{Budget, POLYGON_CORNERS};

/// Replaces `corners` with those of a face's triangles.
pub fn triangulate(mesh: &ufbx::Mesh, face: ufbx::Face, corners: &mut Vec<u32>) -> Result<(), String> {
    if face.num_indices as usize > POLYGON_CORNERS {
        return Err(format!("a polygon has {} corners, and the limit is {POLYGON_CORNERS}", face.num_indices));
    }
    corners.resize(3 * face.num_indices.saturating_sub(2) as usize, 0);
    let triangles = ufbx::triangulate_face(corners, mesh, face);
    corners.truncate(3 * triangles as usize);
    Ok(())
}

/// The same for a polygon of three or more points that `ufbx` has not read.
pub fn triangulate_outline(points: &[Vec3], corners: &mut Vec<u32>, budget: &Budget) -> Result<(), String> {
    let normals = || points[1..].array_windows().map(|&[from, to]| (from - points[0]).cross(to - points[0]));
    let whole: Vec3 = normals().sum();
    // A fan covers the polygon unless one of its triangles faces backwards.
    if !whole.is_finite() || normals().all(|normal| normal.dot(whole) >= 0.0) {
        corners.clear();
        corners.extend((2..points.len() as u32).flat_map(|last| [0, last - 1, last]));
        return Ok(());
    }
    // The library cuts only faces that it has read itself.
    let (mut text, mut face) = (String::new(), String::from("f"));
    for (point, number) in points.iter().zip(1..) {
        _ = writeln!(text, "v {} {} {}", point.x, point.y, point.z);
        _ = write!(face, " {number}");
    }
    let options = ufbx::LoadOpts { file_format: ufbx::FileFormat::Obj, ..Default::default() };
    let (file, _loan) = read_with_ufbx((text + &face).as_bytes(), options, budget).map_err(|fault| fault.cause)?;
    triangulate(&file.meshes[0], file.meshes[0].faces[0], corners)
}
