//! Reads what an OBJ file says about its faces, with the line of each thing: their groups, materials and smoothing.
//!
//! `ufbx` reads the vertices and the faces. It keeps no lines, no smoothing groups' numbers, and only one library.

use std::ops::Range;
use std::rc::Rc;

use super::statements::{excerpt, statements};
use crate::Error;
use crate::models::ModelContext;

/// A name, and the line that gives it.
#[derive(Clone, Default)]
pub struct Mention {
    pub name: Rc<str>,
    pub line: usize,
}

/// Faces that follow each other with no change of state.
#[derive(Clone, Default)]
pub struct FaceRun {
    /// Each point and each segment of a line counts as a face.
    pub faces: Range<usize>,
    /// The line of the first.
    pub line: usize,
    pub object: Rc<str>,
    pub group: Rc<str>,
    pub material: Mention,
    /// The smoothing group, or 0 for flat faces.
    pub smoothing: u32,
}

#[derive(Default)]
pub struct Outline {
    pub runs: Vec<FaceRun>,
    pub libraries: Vec<Mention>,
    pub vertices: usize,
}

impl Outline {
    pub fn read(text: &str, context: &mut ModelContext) -> Result<Self, Error> {
        let (mut outline, mut state, mut has_changed) = (Self::default(), FaceRun::default(), true);
        for statement in statements(text) {
            let (line, faces_before) = (statement.line, state.faces.end);
            let place = || format!("{}:{line}", context.path.display());
            match statement.keyword {
                "v" => outline.vertices += 1,
                "f" => state.faces.end += usize::from(statement.words().next().is_some()),
                "l" => state.faces.end += statement.words().count().saturating_sub(1),
                "p" => state.faces.end += statement.words().count(),
                "o" => (state.object, state.group) = (statement.name().into(), Rc::default()),
                "g" => state.group = statement.name().into(),
                "usemtl" => state.material = Mention { name: statement.name().into(), line },
                "s" => state.smoothing = smoothing_group(statement.name()),
                "mtllib" => outline.libraries.push(Mention { name: statement.name().into(), line }),
                "curv" | "surf" => context.diagnostics.add(place(), "a free-form curve or surface (left out)"),
                "call" | "usemap" => context.diagnostics.add(place(), format!("\"{}\" (ignored)", statement.keyword)),
                "vt" | "vn" | "vp" | "cstype" | "deg" | "bmat" | "step" | "curv2" | "parm" | "trim" | "hole"
                | "scrv" | "sp" | "end" | "con" | "mg" | "lod" | "bevel" | "c_interp" | "d_interp" | "ctech"
                | "stech" | "maplib" | "shadow_obj" | "trace_obj" => {}
                other => context.diagnostics.warn(place(), format!("{} is not a statement (ignored)", excerpt(other))),
            }
            has_changed |= matches!(statement.keyword, "o" | "g" | "usemtl" | "s");
            if state.faces.end == faces_before {
                continue;
            }
            match outline.runs.last_mut() {
                Some(run) if !has_changed => run.faces.end = state.faces.end,
                _ => {
                    context.budget().charge_array::<[FaceRun; 2]>(1).map_err(|cause| Error::new(place(), cause))?;
                    outline.runs.push(FaceRun { faces: faces_before..state.faces.end, line, ..state.clone() });
                    has_changed = false;
                }
            }
        }
        Ok(outline)
    }

    pub fn face_count(&self) -> usize {
        self.runs.last().map_or(0, |run| run.faces.end)
    }
}

fn smoothing_group(word: &str) -> u32 {
    if word == "on" { 1 } else { word.parse().unwrap_or(0) }
}
