//! The header of a PLY file.

use std::borrow::Cow;

use super::cursor::{Cursor, PlyFormat, PlyScalar};
use crate::files;

/// What a file declares.
pub struct PlyHeader {
    pub elements: Vec<Element>,
    /// The images that its `TextureFile` comments name, each with its line.
    pub images: Vec<(usize, String)>,
}

/// A file's bytes, as UTF-8 if they start with a byte-order mark. Only a text file does.
pub fn without_mark(bytes: &[u8]) -> Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some(_) => files::text(bytes).into_owned().into_bytes().into(),
        None => bytes.into(),
    }
}

/// A table of rows, such as the vertices.
pub struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<PlyProperty>,
}

/// A column of an [`Element`].
pub struct PlyProperty {
    pub name: String,
    pub scalar: PlyScalar,
    /// The type of its length, if it is a list.
    pub length: Option<PlyScalar>,
}

impl Element {
    /// The column of the first property that has one of these names, and is a list or not.
    pub fn column(&self, names: &[&str], is_list: bool) -> Option<usize> {
        self.properties.iter().position(|it| names.contains(&it.name.as_str()) && it.length.is_some() == is_list)
    }
}

/// Reads the header, and leaves the cursor at the data, set to its format.
pub fn read(cursor: &mut Cursor) -> Result<PlyHeader, String> {
    if cursor.text_line().is_none_or(|line| line.trim() != "ply") {
        return Err("this is not a PLY file: its header does not start with `ply`".into());
    }
    let (mut format, mut elements, mut images) = (None, Vec::<Element>::new(), Vec::new());
    for number in 2usize.. {
        let line = cursor.text_line().ok_or("the header has no end_header")?;
        let fault = || {
            format!("line {number}: cannot read {:?} in the header", line.trim().chars().take(80).collect::<String>())
        };
        let scalar = |name| PlyScalar::named(name).ok_or_else(fault);
        let (name, scalar, length) = match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["end_header"] => break,
            ["comment", "TextureFile", ref name @ ..] => {
                images.push((number, name.join(" ")));
                continue;
            }
            [] | ["comment" | "obj_info", ..] => continue,
            ["format", name, _] => {
                format = Some(PlyFormat::named(name).ok_or_else(fault)?);
                continue;
            }
            ["element", name, count] => {
                elements.push(Element {
                    name: name.into(),
                    count: count.parse().map_err(|_| fault())?,
                    properties: vec![],
                });
                continue;
            }
            ["property", "list", length, item, name] => (name, scalar(item)?, Some(scalar(length)?)),
            ["property", kind, name] => (name, scalar(kind)?, None),
            _ => return Err(fault()),
        };
        elements.last_mut().ok_or_else(fault)?.properties.push(PlyProperty { name: name.into(), scalar, length });
    }
    cursor.format = format.ok_or("the header names no format")?;
    Ok(PlyHeader { elements, images })
}
