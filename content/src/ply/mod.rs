//! Reads the PLY format: as a mesh of a pbrt scene here, and as a model by itself in [`model`].

mod cursor;
mod header;
pub mod model;
mod rows;
mod tables;

use cursor::Cursor;
use header::Element;
use rows::{CORNERS, check_room, read_rows, read_vertices};

use crate::TriangleMesh;
use crate::limits::Budget;
use crate::shapes::{Faceted, ShapeFault, reserve_mesh};

/// The mesh in a PLY file, with each quad cut into two triangles. Its indices are not yet checked.
/// As in pbrt, faces with any other number of corners are left out. Their number comes second.
pub fn parse(bytes: &[u8], budget: &Budget) -> Result<(Faceted, usize), ShapeFault> {
    let bytes = header::without_mark(bytes);
    let mut cursor = Cursor::new(&bytes);
    let elements = header::read(&mut cursor)?.elements;
    if !elements.iter().any(|element| element.name == "face") {
        return Err("the header declares no faces".into());
    }
    let (mut shape, mut other_faces) = (Faceted::from(TriangleMesh::default()), 0);
    for element in elements.iter().filter(|element| element.count > 0 && !element.properties.is_empty()) {
        let Element { name, count, .. } = element;
        check_room(&cursor, element)?;
        match name.as_str() {
            "vertex" => {
                reserve_mesh([*count, 0], budget)?;
                read_vertices(&mut cursor, element, &mut shape.mesh, |_| {})?;
            }
            "face" => {
                reserve_mesh([0, *count], budget)?;
                other_faces += read_faces(&mut cursor, element, &mut shape)?;
            }
            _ => read_rows(&mut cursor, element, [None; 2], |_| {})?,
        }
    }
    // Each quad has a second triangle.
    reserve_mesh([0, shape.patches.len()], budget)?;
    Ok((shape, other_faces))
}

/// Returns the number of faces that it left out.
fn read_faces(cursor: &mut Cursor, element: &Element, shape: &mut Faceted) -> Result<usize, String> {
    let list = element.column(CORNERS, true).ok_or("the header declares no faces with vertex_indices")?;
    let triangles = &mut shape.mesh.triangles;
    triangles.reserve(element.count);
    let mut other_faces = 0;
    read_rows(cursor, element, [Some(list), None], |row| match row.indices[..] {
        [a, b, c] => triangles.push([a, b, c]),
        [a, b, c, d] => {
            shape.patches.push(triangles.len()..triangles.len() + 2);
            triangles.extend([[a, b, c], [a, c, d]]);
        }
        _ => other_faces += 1,
    })?;
    Ok(other_faces)
}
