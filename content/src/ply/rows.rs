//! Reads the rows of a PLY file's elements.

use super::cursor::Cursor;
use super::header::Element;
use crate::TriangleMesh;

const POSITION: [&[&str]; 3] = [&["x"], &["y"], &["z"]];
const NORMAL: [&[&str]; 3] = [&["nx"], &["ny"], &["nz"]];
const UV: [&[&str]; 2] = [&["u", "s", "texture_u", "texture_s"], &["v", "t", "texture_v", "texture_t"]];
pub const CORNERS: &[&str] = &["vertex_indices", "vertex_index"];

/// One row of an element.
#[derive(Default)]
pub struct PlyRow {
    /// The numbers, by column.
    pub numbers: Vec<f32>,
    /// The first list that was asked for. A negative index becomes one that is out of range.
    pub indices: Vec<u32>,
    /// The second list that was asked for.
    pub floats: Vec<f32>,
}

/// Refuses an element that has more numbers than the rest of the file has bytes.
pub fn check_room(cursor: &Cursor, element: &Element) -> Result<(), String> {
    let Element { name, count, properties } = element;
    if count.saturating_mul(properties.len()) > cursor.bytes_left() {
        return Err(format!(
            "the header promises {count} of `{name}`, but only {} bytes are left",
            cursor.bytes_left()
        ));
    }
    Ok(())
}

/// Calls `visit` with each row. `lists` has the columns of its indices and of its floats.
pub fn read_rows(
    cursor: &mut Cursor,
    element: &Element,
    lists: [Option<usize>; 2],
    mut visit: impl FnMut(&PlyRow),
) -> Result<(), String> {
    let mut row = PlyRow { numbers: vec![0.0; element.properties.len()], ..PlyRow::default() };
    let mut read_row = |cursor: &mut Cursor| {
        row.indices.clear();
        row.floats.clear();
        for (column, property) in element.properties.iter().enumerate() {
            let Some(length) = property.length else {
                row.numbers[column] = cursor.number(property.scalar)? as f32;
                continue;
            };
            for _ in 0..cursor.number(length)? as usize {
                let number = cursor.number(property.scalar)?;
                if lists[0] == Some(column) {
                    row.indices.push((number as i32).cast_unsigned());
                } else if lists[1] == Some(column) {
                    row.floats.push(number as f32);
                }
            }
        }
        visit(&row);
        Some(())
    };
    match (0..element.count).find(|_| read_row(cursor).is_none()) {
        Some(row) => Err(format!("{}, in {} {row} of {}", cursor.fault(), element.name, element.count)),
        None => Ok(()),
    }
}

/// The columns of a vector, if all its components are there.
pub fn columns<const N: usize>(element: &Element, names: [&[&str]; N]) -> Option<[usize; N]> {
    names.iter().map(|names| element.column(names, false)).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// Reads positions, normals and texture coordinates, and calls `visit` with each row's numbers.
pub fn read_vertices(
    cursor: &mut Cursor,
    element: &Element,
    mesh: &mut TriangleMesh,
    mut visit: impl FnMut(&[f32]),
) -> Result<(), String> {
    let position = columns(element, POSITION).ok_or("the header declares no vertices with x, y and z")?;
    let (normal, uv) = (columns(element, NORMAL), columns(element, UV));
    mesh.positions.reserve(element.count);
    mesh.normals.reserve(normal.map_or(0, |_| element.count));
    mesh.uvs.reserve(uv.map_or(0, |_| element.count));
    read_rows(cursor, element, [None; 2], |PlyRow { numbers: row, .. }| {
        visit(row);
        mesh.positions.push(position.map(|column| row[column]).into());
        if let Some(normal) = normal {
            mesh.normals.push(normal.map(|column| row[column]).into());
        }
        if let Some(uv) = uv {
            mesh.uvs.push(uv.map(|column| row[column]).into());
        }
    })
}
