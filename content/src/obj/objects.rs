//! Makes a node of each of an OBJ file's objects and groups, with a mesh for each of its materials.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::normals::{ObjNormals, corners_of};
use super::outline::{FaceRun, Outline};
use crate::models::{FaceKind, MaterialRecipe, ModelContext, Offer, PolygonMesh};
use crate::{Error, Node};

/// The faces that become one mesh.
struct FaceSet<'a> {
    first_run: &'a FaceRun,
    kind: FaceKind,
    faces: Vec<u32>,
}

pub fn add_all(
    mesh: &ufbx::Mesh,
    outline: &Outline,
    recipes: &FxHashMap<&str, MaterialRecipe>,
    context: &mut ModelContext,
) -> Result<(), Error> {
    let normals = ObjNormals::new(mesh, outline, context.budget()).map_err(|cause| context.error(cause))?;
    let (normal_at, white) = (|corner| normals.at(corner), white(mesh));
    let (mut surfaces, mut parents) = (FxHashMap::default(), FxHashMap::default());
    for FaceSet { first_run: run, kind, faces } in face_sets(mesh, outline) {
        let any_corner_has = |indices: &[u32]| {
            let mut corners = faces.iter().flat_map(|&face| corners_of(mesh.faces[face as usize]));
            corners.any(|corner| indices.get(corner).is_some_and(|&index| index != u32::MAX))
        };
        let is_surface = kind == FaceKind::Polygon;
        let has_normals = faces.iter().any(|&it| normals.is_written(it) || (is_surface && normals.is_smoothed(it)));
        let colors = any_corner_has(&mesh.vertex_color.indices);
        let offer = Offer { colors, alpha: false, is_surface, normals: is_surface || has_normals };
        let material = &*run.material.name;
        let surface = surfaces
            .entry((material, offer))
            .or_insert_with(|| context.surface(recipes.get(material).unwrap_or(&MaterialRecipe::plain(colors)), offer));

        let has_uvs = !surface.uv_sets.is_empty() || any_corner_has(&mesh.vertex_uv.indices);
        let polygons = PolygonMesh {
            mesh,
            normals: if has_normals { Some(&normal_at) } else { None },
            uv_sets: Vec::from_iter(has_uvs.then_some(&mesh.vertex_uv)),
            white: colors.then_some(white),
        };
        let place = format!("{}:{}", context.path.display(), run.line);
        let (built, _) = polygons.build(&faces, kind, context.budget()).map_err(|cause| Error::new(&place, cause))?;
        let built = context.complete(built, &mut Vec::new(), surface, &place)?;
        if built.triangles.is_empty() {
            continue;
        }

        let named = |name: &str| Some(name.to_owned()).filter(|name| !name.is_empty());
        let is_in_object = !run.object.is_empty() && !run.group.is_empty();
        if is_in_object && !parents.contains_key(&run.object) {
            parents.insert(&run.object, context.add_node(Node { name: named(&run.object), ..Node::default() })?);
        }
        let (name, parent) = (named(&run.group).or(named(&run.object)), is_in_object.then(|| parents[&run.object]));
        context.add_node(Node { name, parent, ..surface.look.on(Arc::new(built.into())).into() })?;
    }
    Ok(())
}

/// Gathers the faces of each object, group, material and kind, in the order in which these first appear.
fn face_sets<'a>(mesh: &ufbx::Mesh, outline: &'a Outline) -> Vec<FaceSet<'a>> {
    let (mut sets, mut known) = (Vec::new(), FxHashMap::default());
    for run in &outline.runs {
        let mut of_kind = [None; 3];
        for face in run.faces.clone() {
            let kind = FaceKind::of(mesh.faces[face]);
            let set = *of_kind[kind as usize].get_or_insert_with(|| {
                *known.entry((&run.object, &run.group, &run.material.name, kind)).or_insert(sets.len())
            });
            if set == sets.len() {
                sets.push(FaceSet { first_run: run, kind, faces: Vec::new() });
            }
            sets[set].faces.push(face as u32);
        }
    }
    sets
}

/// Vertex colours run up to 1, or in some exporters' files to 255.
fn white(mesh: &ufbx::Mesh) -> f32 {
    const BRIGHTEST_FRACTION: f64 = 2.0;
    let is_bytes = mesh.vertex_color.values.iter().any(|it| it.x.max(it.y).max(it.z) > BRIGHTEST_FRACTION);
    if is_bytes { 255.0 } else { 1.0 }
}
