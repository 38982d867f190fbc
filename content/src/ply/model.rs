//! Loads a PLY file by itself: a mesh, or with no faces its edges, or with neither a cloud of points.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::cursor::Cursor;
use super::header;
use super::tables::{PlyFace, PlyTables};
use crate::files::{self, Folder};
use crate::limits::Budget;
use crate::models::{ImageSource, Map, MaterialRecipe, ModelContext, Offer, image_uv, triangulate_outline};
use crate::shapes::{check_indices, connect};
use crate::{Error, ModelFormat, Node, Scene, Stroke, TriangleMesh};

/// The most memory that a vertex takes with its triangle, and the lists that it is made from.
const VERTEX_BYTES: u64 = 96;

/// Whether a file is PLY, by its name or else its first line.
pub fn recognizes(path: &Path, bytes: &[u8]) -> bool {
    files::extension(path) == "ply" || files::text(files::head(bytes)).lines().next() == Some("ply")
}

/// Loads the model whose file is at `path` and holds `bytes`.
pub fn load(path: &Path, bytes: &[u8], report: &(dyn Fn(f32) + Sync)) -> Result<Scene, Error> {
    let (folder, place) = (Folder::around(path), path.display().to_string());
    let fault = |cause| Error::new(&place, cause);
    let mut context = ModelContext::new(path, &folder, ModelFormat::Ply);
    let bytes = header::without_mark(bytes);
    let mut cursor = Cursor::new(&bytes);
    let header = header::read(&mut cursor).map_err(fault)?;
    let tables = PlyTables::read(&mut cursor, &header.elements, &folder.budget).map_err(fault)?;
    for feature in &tables.unsupported {
        context.diagnostics.add(&place, feature);
    }
    if tables.faces.iter().any(|face| face.corners.len() < 3) {
        context.diagnostics.warn(&place, "some faces have fewer than three corners, and are left out");
    }
    for (image, mut mesh) in meshes(&tables, &folder.budget).map_err(fault)? {
        let image = header.images.get(image).filter(|_| !mesh.uvs.is_empty());
        let mut recipe = MaterialRecipe::plain(!mesh.colors.is_empty() && image.is_none());
        if let Some((line, name)) = image {
            let map = Map::new(format!("{place}:{line}"), ImageSource::find(name, &[""], &folder));
            recipe.base_color.map = Some((map, Vec3::ONE));
            // A scan's colours are a coarse copy of its image.
            mesh.colors.clear();
        }
        context.decode_images([&recipe], report)?;
        // Some scanners leave every alpha at 0.
        let alpha = mesh.colors.iter().any(|color| color.w < 1.0) && mesh.colors.iter().any(|color| color.w > 0.0);
        // So do they leave the normals of points.
        if mesh.stroke.is_some() && mesh.normals.iter().all(|&normal| normal == Vec3::ZERO) {
            mesh.normals.clear();
        }
        let (colors, is_surface, normals) = (!mesh.colors.is_empty(), mesh.stroke.is_none(), !mesh.normals.is_empty());
        let surface = context.surface(&recipe, Offer { colors, alpha, is_surface, normals });
        let mesh = context.complete(mesh, &mut Vec::new(), &surface, &place)?;
        if !mesh.triangles.is_empty() {
            context.add_node(Node::from(surface.look.on(Arc::new(mesh.into()))))?;
        }
    }
    context.finish()
}

/// One mesh for each image that the faces show, with that image's number.
fn meshes(tables: &PlyTables, budget: &Budget) -> Result<Vec<(usize, TriangleMesh)>, String> {
    let vertices = &tables.vertices;
    vertices.check_counts()?;
    check_indices(&tables.corners, vertices.positions.len())?;
    let mut by_image = BTreeMap::<usize, Vec<&PlyFace>>::new();
    for face in tables.faces.iter().filter(|face| face.corners.len() >= 3) {
        by_image.entry(face.image).or_default().push(face);
    }
    let mut meshes = Vec::new();
    for (image, faces) in by_image {
        meshes.push((image, surface(tables, &faces, budget)?));
    }
    if meshes.is_empty() {
        let (stroke, ends) = match tables.edges.is_empty() {
            true => (Stroke::Points, Vec::from_iter(0..vertices.positions.len() as u32)),
            false => (Stroke::Lines, tables.edges.clone()),
        };
        let loan = budget.lend((ends.len() * stroke.vertices_at_an_end()) as u64 * VERTEX_BYTES)?;
        let mesh = connected(vertices, Some(stroke), ends)?;
        loan.settle(mesh.bytes());
        meshes.push((0, mesh));
    }
    for (_, mesh) in &mut meshes {
        mesh.uvs.iter_mut().for_each(|uv| *uv = image_uv(*uv));
    }
    Ok(meshes)
}

fn surface(tables: &PlyTables, faces: &[&PlyFace], budget: &Budget) -> Result<TriangleMesh, String> {
    let has_colors = tables.vertices.colors.is_empty() && faces.iter().any(|face| face.color.is_some());
    // What belongs to a face or a corner needs vertices of its own.
    let is_unwelded = has_colors || !tables.corner_uvs.is_empty();
    let triangles: usize = faces.iter().map(|face| face.corners.len() - 2).sum();
    let loan = budget.lend(triangles as u64 * if is_unwelded { 3 * VERTEX_BYTES } else { VERTEX_BYTES })?;
    let (mut vertices, mut uvs, mut colors) = (Vec::new(), Vec::<Vec2>::new(), Vec::new());
    let (mut outline, mut cut) = (Vec::new(), Vec::new());
    for face in faces {
        outline.clear();
        outline.extend(tables.corners[face.corners.clone()].iter().map(|&it| tables.vertices.positions[it as usize]));
        triangulate_outline(&outline, &mut cut, budget)?;
        for corner in cut.iter().map(|&corner| face.corners.start + corner as usize) {
            vertices.push(tables.corners[corner]);
            if !tables.corner_uvs.is_empty() {
                uvs.push(tables.corner_uvs.get(corner).copied().unwrap_or_default());
            }
            colors.extend(has_colors.then(|| face.color.unwrap_or(Vec4::ONE)));
        }
    }
    let mut mesh = match is_unwelded {
        true => tables.vertices.unwelded(vertices.as_chunks().0),
        false => connected(&tables.vertices, None, vertices)?,
    };
    if has_colors {
        mesh.colors = colors;
    }
    if !uvs.is_empty() {
        mesh.uvs = uvs;
    }
    loan.settle(mesh.bytes());
    Ok(mesh)
}

/// The points, lines or triangles that have these corners, with the vertices that they use.
fn connected(vertices: &TriangleMesh, stroke: Option<Stroke>, corners: Vec<u32>) -> Result<TriangleMesh, String> {
    let connected = connect(stroke, corners, vertices.positions.len())?;
    let used = connected.picks.map_or_else(|| vertices.clone(), |picks| vertices.gathered(&picks));
    Ok(TriangleMesh { triangles: connected.triangles, stroke, ..used })
}
