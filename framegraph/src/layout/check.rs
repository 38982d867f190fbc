//! Compares a Rust type with the layout that DXC emitted, and prints the two side by side where they differ.

use std::fmt::Write;

use super::hlsl::{element, type_name};
use super::{Layout, Scalar, Shape};

/// A longer table shows only this many rows, around the first difference.
const MOST_ROWS: usize = 24;

/// A scalar, vector or matrix somewhere inside a type.
#[derive(Clone, Debug)]
pub(crate) struct Leaf {
    /// Such as `lights[1].color`.
    pub path: String,
    pub offset: usize,
    pub type_name: String,
    pub vector: Option<(Scalar, u32)>,
}

impl Leaf {
    pub fn vector(path: String, offset: usize, scalar: Scalar, count: u32) -> Self {
        Self { path, offset, type_name: scalar.hlsl(count), vector: Some((scalar, count)) }
    }

    pub fn matrix(path: String, offset: usize, (rows, columns): (u32, u32), is_row_major: bool, stride: usize) -> Self {
        let lines = if is_row_major { "rows" } else { "columns" };
        Self { path, offset, type_name: format!("float{rows}x{columns} ({lines} {stride} bytes apart)"), vector: None }
    }

    /// The path of a struct's field, or `None` if its name marks it as padding.
    pub fn field_path(parent: &str, name: &str) -> Option<String> {
        Self::member_path(parent, name).filter(|_| !name.starts_with('_'))
    }

    /// The same, where only names such as `pad1` and `_pad` are padding.
    pub fn member_path(parent: &str, name: &str) -> Option<String> {
        let is_padding = name.trim_matches(|character: char| character == '_' || character.is_ascii_digit()) == "pad";
        (!is_padding).then(|| if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") })
    }
}

/// A constant buffer, or one element of a structured buffer, as compiled.
pub(crate) struct ShaderLayout {
    pub size: usize,
    pub is_struct: bool,
    pub leaves: Vec<Leaf>,
    /// What can be set by name: the same, with each element of a matrix alone, and with names that start with `_`.
    pub members: Vec<Leaf>,
}

/// Checks the elements of a structured buffer. The error is the whole explanation.
pub(crate) fn check_elements(rust: &Layout, shader: &ShaderLayout) -> Result<(), String> {
    let is_same = match (&element(rust).shape, &shader.leaves[..]) {
        (Shape::Opaque, _) => true,
        // Plain numbers may be grouped into vectors, and plain words may be read as anything.
        (Shape::Vector(Scalar::Uint, 1), _) if shader.is_struct => true,
        (Shape::Vector(scalar, 1), [Leaf { vector: Some((seen, _)), .. }]) => scalar == seen,
        _ => return compare(element(rust), shader, Some(element(rust).size)),
    };
    if is_same { Ok(()) } else { compare(rust, shader, Some(rust.size)) }
}

/// Checks a constant buffer. The error is the whole explanation.
pub(crate) fn check_constants(rust: &Layout, shader: &ShaderLayout) -> Result<(), String> {
    if matches!(element(rust).shape, Shape::Opaque) {
        return Ok(());
    }
    compare(rust, shader, None).map_err(|table| {
        table + "\nIn a constant buffer, a vector may not straddle a 16-byte slot, and each array element, matrix column and \
                 struct starts a new slot."
    })
}

fn compare(rust: &Layout, shader: &ShaderLayout, stride: Option<usize>) -> Result<(), String> {
    let mut leaves = Vec::new();
    flatten(rust, String::new(), 0, &mut leaves);
    let has_names = matches!(element(rust).shape, Shape::Struct(..));
    let agrees = |row: usize| match (leaves.get(row), shader.leaves.get(row)) {
        (Some(ours), Some(theirs)) => {
            // A `cbuffer` may wrap the struct in a member.
            let wrapper = theirs.path.strip_suffix(&ours.path);
            let same_name = wrapper
                .is_some_and(|wrapper| wrapper.is_empty() || wrapper.ends_with('.') || ours.path.starts_with('['));
            ours.offset == theirs.offset && ours.type_name == theirs.type_name && (same_name || !has_names)
        }
        _ => false,
    };
    let row_count = leaves.len().max(shader.leaves.len());
    let first_difference = (0..row_count).find(|&row| !agrees(row));
    let same_stride = stride.is_none_or(|stride| stride == shader.size);
    if first_difference.is_none() && same_stride {
        return Ok(());
    }

    let cell = |leaf: Option<&Leaf>| {
        leaf.map_or("   -".to_owned(), |leaf| format!("{:4}  {} {}", leaf.offset, leaf.type_name, leaf.path))
    };
    let first_row =
        first_difference.unwrap_or(row_count).saturating_sub(MOST_ROWS / 2).min(row_count.saturating_sub(MOST_ROWS));
    let mut rows = vec![(format!("Rust `{}`", type_name(rust)), "HLSL".to_owned(), true)];
    rows.extend(
        (first_row..row_count)
            .take(MOST_ROWS)
            .map(|row| (cell(leaves.get(row)), cell(shader.leaves.get(row)), agrees(row))),
    );
    rows.push((format!("{:4}  bytes in all", rust.size), format!("{:4}  bytes in all", shader.size), same_stride));
    let width = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
    let mut table = String::new();
    for (ours, theirs, agrees) in rows {
        let _ = write!(table, "\n  {} {ours:width$} | {theirs}", if agrees { ' ' } else { '>' });
    }
    Err(table)
}

fn flatten(layout: &Layout, path: String, offset: usize, leaves: &mut Vec<Leaf>) {
    match layout.shape {
        Shape::Opaque => leaves.push(Leaf { path, offset, type_name: type_name(layout), vector: None }),
        Shape::Vector(scalar, count) => leaves.push(Leaf::vector(path, offset, scalar, count)),
        Shape::Matrix(size) => {
            leaves.push(Leaf::matrix(path, offset, (size, size), false, layout.size / size as usize))
        }
        Shape::Array(inner, count) => {
            (0..count)
                .for_each(|index| flatten(inner, format!("{path}[{index}]"), offset + index * inner.size, leaves));
        }
        Shape::Struct(_, fields) => {
            for field in fields {
                if let Some(path) = Leaf::field_path(&path, field.name) {
                    flatten(field.layout, path, offset + field.offset, leaves);
                }
            }
        }
    }
}
