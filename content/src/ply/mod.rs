//! Reads meshes in the PLY format.

mod cursor;
mod header;

use cursor::Cursor;
use header::Element;

use crate::limits::Budget;
use crate::shapes::{Faceted, ShapeFault, reserve_mesh};
use crate::{TriangleMesh, files};

const POSITION: [&[&str]; 3] = [&["x"], &["y"], &["z"]];
const NORMAL: [&[&str]; 3] = [&["nx"], &["ny"], &["nz"]];
const UV: [&[&str]; 2] = [&["u", "s", "texture_u", "texture_s"], &["v", "t", "texture_v", "texture_t"]];
const CORNERS: &[&str] = &["vertex_indices", "vertex_index"];

/// The mesh in a PLY file, with each quad cut into two triangles. Its indices are not yet checked.
/// As in pbrt, faces with any other number of corners are left out. Their number comes second.
pub fn parse(bytes: &[u8], budget: &Budget) -> Result<(Faceted, usize), ShapeFault> {
    // Only a text file has a byte-order mark.
    let text = encoding_rs::Encoding::for_bom(bytes).map(|_| files::text(bytes));
    let mut cursor = Cursor::new(text.as_deref().map_or(bytes, str::as_bytes));
    let elements = header::read(&mut cursor)?;
    if !elements.iter().any(|element| element.name == "face") {
        return Err("the header declares no faces".into());
    }
    let (mut shape, mut other_faces) = (Faceted::from(TriangleMesh::default()), 0);
    for element in elements.iter().filter(|element| element.count > 0 && !element.properties.is_empty()) {
        let Element { name, count, properties } = element;
        if count.saturating_mul(properties.len()) > cursor.bytes_left() {
            return Err(format!(
                "the header promises {count} of `{name}`, but only {} bytes are left",
                cursor.bytes_left()
            )
            .into());
        }
        match name.as_str() {
            "vertex" => {
                reserve_mesh([*count, 0], budget)?;
                read_vertices(&mut cursor, element, &mut shape.mesh)?;
            }
            "face" => {
                reserve_mesh([0, *count], budget)?;
                other_faces += read_faces(&mut cursor, element, &mut shape)?;
            }
            _ => read_rows(&mut cursor, element, None, |_, _| {})?,
        }
    }
    // Each quad has a second triangle.
    reserve_mesh([0, shape.patches.len()], budget)?;
    Ok((shape, other_faces))
}

/// Calls `visit` with each row's numbers by column, and with the indices in its column `list`.
fn read_rows(
    cursor: &mut Cursor,
    element: &Element,
    list: Option<usize>,
    mut visit: impl FnMut(&[f32], &[u32]),
) -> Result<(), String> {
    let (mut numbers, mut indices) = (vec![0.0; element.properties.len()], Vec::new());
    let mut read_row = |cursor: &mut Cursor| {
        indices.clear();
        for (column, property) in element.properties.iter().enumerate() {
            let Some(length) = property.length else {
                numbers[column] = cursor.number(property.scalar)? as f32;
                continue;
            };
            for _ in 0..cursor.number(length)? as usize {
                // A negative index becomes one that is out of range.
                let index = (cursor.number(property.scalar)? as i32).cast_unsigned();
                if list == Some(column) {
                    indices.push(index);
                }
            }
        }
        visit(&numbers, &indices);
        Some(())
    };
    match (0..element.count).find(|_| read_row(cursor).is_none()) {
        Some(row) => Err(format!("{}, in {} {row} of {}", cursor.fault(), element.name, element.count)),
        None => Ok(()),
    }
}

/// The columns of a vector, if all its components are there.
fn columns<const N: usize>(element: &Element, names: [&[&str]; N]) -> Option<[usize; N]> {
    names.iter().map(|names| element.column(names, false)).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn read_vertices(cursor: &mut Cursor, element: &Element, mesh: &mut TriangleMesh) -> Result<(), String> {
    let position = columns(element, POSITION).ok_or("the header declares no vertices with x, y and z")?;
    let (normal, uv) = (columns(element, NORMAL), columns(element, UV));
    mesh.positions.reserve(element.count);
    mesh.normals.reserve(normal.map_or(0, |_| element.count));
    mesh.uvs.reserve(uv.map_or(0, |_| element.count));
    read_rows(cursor, element, None, |row, _| {
        mesh.positions.push(position.map(|column| row[column]).into());
        if let Some(normal) = normal {
            mesh.normals.push(normal.map(|column| row[column]).into());
        }
        if let Some(uv) = uv {
            mesh.uvs.push(uv.map(|column| row[column]).into());
        }
    })
}

/// Returns the number of faces that it left out.
fn read_faces(cursor: &mut Cursor, element: &Element, shape: &mut Faceted) -> Result<usize, String> {
    let list = element.column(CORNERS, true).ok_or("the header declares no faces with vertex_indices")?;
    let triangles = &mut shape.mesh.triangles;
    triangles.reserve(element.count);
    let mut other_faces = 0;
    read_rows(cursor, element, Some(list), |_, corners| match *corners {
        [a, b, c] => triangles.push([a, b, c]),
        [a, b, c, d] => {
            shape.patches.push(triangles.len()..triangles.len() + 2);
            triangles.extend([[a, b, c], [a, c, d]]);
        }
        _ => other_faces += 1,
    })?;
    Ok(other_faces)
}
