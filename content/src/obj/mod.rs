//! Loads Wavefront OBJ files and their MTL libraries.

mod faults;
mod libraries;
mod maps;
mod materials;
mod normals;
mod objects;
mod outline;
mod statements;

use std::fmt::Write;
use std::path::Path;

use crate::files::{self, Folder};
use crate::limits::Loan;
use crate::models::{ModelContext, read_with_ufbx};
use crate::{Error, ModelFormat, Scene};
use outline::{FaceRun, Outline};
use statements::{statements, text_of};

/// Whether a file is OBJ, by its name or else its first statement.
pub fn recognizes(path: &Path, bytes: &[u8]) -> bool {
    let head = text_of(files::head(bytes));
    let first = statements(&head).next().map(|statement| statement.keyword);
    files::extension(path) == "obj" || matches!(first, Some("v" | "vn" | "vt" | "o" | "g" | "mtllib" | "usemtl"))
}

/// Loads the model whose file is at `path` and holds `bytes`.
pub fn load(path: &Path, bytes: &[u8], report: &(dyn Fn(f32) + Sync)) -> Result<Scene, Error> {
    let folder = Folder::around(path);
    let mut context = ModelContext::new(path, &folder, ModelFormat::Obj);
    let mut text = text_of(bytes);
    let mut outline = Outline::read(&text, &mut context)?;
    if outline.vertices == 0 {
        return Err(context.error("this OBJ file has no vertices"));
    }
    // Scanners write a cloud of points as vertices alone.
    if outline.runs.is_empty() {
        for vertex in 1..=outline.vertices {
            _ = write!(text.to_mut(), "\np {vertex}");
        }
        outline.runs.push(FaceRun { faces: 0..outline.vertices, line: 1, ..FaceRun::default() });
    }
    let (parsed, _loan) = parse(&text, &outline, &context)?;
    let recipes = libraries::read(&outline, &mut context)?;
    context.decode_images(recipes.values(), report)?;
    objects::add_all(&parsed.meshes[0], &outline, &recipes, &mut context)?;
    context.finish()
}

/// Reads all the file's faces as one mesh, in their order.
fn parse<'a>(text: &str, outline: &Outline, context: &ModelContext<'a>) -> Result<(ufbx::SceneRoot, Loan<'a>), Error> {
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Obj,
        obj_merge_objects: true,
        obj_merge_groups: true,
        skip_mesh_parts: true,
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        ..Default::default()
    };
    let located = || {
        let (line, cause) = faults::first_fault(text)?;
        Some(Error::new(format!("{}:{line}", context.path.display()), cause))
    };
    let (parsed, loan) = read_with_ufbx(text.as_bytes(), options, context.budget())
        .map_err(|fault| fault.is_damage.then(located).flatten().unwrap_or_else(|| context.error(fault.cause)))?;
    let damaged = || located().unwrap_or_else(|| context.error("the faces are damaged"));
    let [mesh] = &*parsed.meshes else { return Err(damaged()) };
    if mesh.num_faces != outline.face_count() || mesh.vertex_indices.iter().any(|&it| it as usize >= mesh.num_vertices)
    {
        return Err(damaged());
    }
    // A corner with no index may lack the attribute, or have an index that is out of range.
    if [&mesh.vertex_uv.indices, &mesh.vertex_normal.indices].iter().any(|indices| indices.contains(&u32::MAX))
        && let Some(error) = located()
    {
        return Err(error);
    }
    Ok((parsed, loan))
}
