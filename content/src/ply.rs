//! Reads meshes in the PLY format.

use glam::{Vec2, Vec3};
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{ElementDef, Header, Property, PropertyAccess, PropertyAccessResult};

use crate::TriangleMesh;
use crate::shapes::Faceted;

const POSITION: [&str; 3] = ["x", "y", "z"];
const NORMAL: [&str; 3] = ["nx", "ny", "nz"];
const UV_SPELLINGS: [[&str; 2]; 4] = [["u", "v"], ["s", "t"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];
const CORNER_SPELLINGS: [&str; 2] = ["vertex_indices", "vertex_index"];

#[derive(Default)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
}

impl PropertyAccess for Vertex {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        property.to_f32_lossy().map_or(PropertyAccessResult::Ignored, |value| self.set_float(name, value))
    }

    fn set_float(&mut self, name: &str, value: f32) -> PropertyAccessResult {
        *match name {
            "x" => &mut self.position.x,
            "y" => &mut self.position.y,
            "z" => &mut self.position.z,
            "nx" => &mut self.normal.x,
            "ny" => &mut self.normal.y,
            "nz" => &mut self.normal.z,
            "u" | "s" | "texture_u" | "texture_s" => &mut self.uv.x,
            "v" | "t" | "texture_v" | "texture_t" => &mut self.uv.y,
            _ => return PropertyAccessResult::Ignored,
        } = value;
        PropertyAccessResult::Set
    }
}

/// A polygon's corners. Triangles, by far the most common, hold no allocation.
enum Face {
    Triangle([u32; 3]),
    Polygon(Box<[u32]>),
}

impl PropertyAccess for Face {
    fn new() -> Self {
        Self::Polygon(Box::default())
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        if !CORNER_SPELLINGS.contains(&name) {
            return PropertyAccessResult::Ignored;
        }
        // A negative index becomes one that is out of range.
        let corners = match property {
            Property::ListInt(corners) => bytemuck::cast_vec(corners),
            Property::ListUInt(corners) => corners,
            other => match other.to_u32_list() {
                Some(corners) => corners,
                None => return PropertyAccessResult::UnsupportedType,
            },
        };
        *self = corners[..].try_into().map_or_else(|_| Self::Polygon(corners.into()), Self::Triangle);
        PropertyAccessResult::Set
    }
}

/// An element that a mesh has no use for.
struct Skipped;

impl PropertyAccess for Skipped {
    fn new() -> Self {
        Self
    }
}

/// The mesh in a PLY file, with its polygons cut into fans. Its indices are not yet checked.
pub fn parse(bytes: &[u8]) -> Result<Faceted, String> {
    let mut reader = Reader::new(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
    let header = Parser::<Skipped>::new().read_header(&mut reader).map_err(|error| describe("header", error))?;
    let has = |element: &str, names: &[&str]| {
        let element = header.elements.get(element);
        element.is_some_and(|element| names.iter().all(|&name| element.properties.contains_key(name)))
    };
    if !has("vertex", &POSITION) {
        return Err("the header declares no vertices with x, y and z".into());
    }
    if !CORNER_SPELLINGS.iter().any(|name| has("face", &[name])) {
        return Err("the header declares no faces with vertex_indices".into());
    }
    let mut shape = Faceted::from(TriangleMesh::default());
    for element in header.elements.values() {
        match element.name.as_str() {
            "vertex" => {
                let vertices: Vec<Vertex> = read_all(&mut reader, element, &header)?;
                shape.mesh.positions = vertices.iter().map(|vertex| vertex.position).collect();
                if has("vertex", &NORMAL) {
                    shape.mesh.normals = vertices.iter().map(|vertex| vertex.normal).collect();
                }
                if UV_SPELLINGS.iter().any(|names| has("vertex", names)) {
                    shape.mesh.uvs = vertices.iter().map(|vertex| vertex.uv).collect();
                }
            }
            "face" => add_faces(&mut shape, &read_all(&mut reader, element, &header)?),
            _ => drop(read_all::<Skipped>(&mut reader, element, &header)?),
        }
    }
    Ok(shape)
}

fn read_all<E: PropertyAccess>(
    reader: &mut Reader<&[u8]>,
    element: &ElementDef,
    header: &Header,
) -> Result<Vec<E>, String> {
    let (name, count, left) = (&element.name, element.count, reader.get_ref().len());
    if count > left {
        return Err(format!("the header promises {count} of `{name}`, but only {left} bytes are left"));
    }
    Parser::new().read_payload_for_element(reader, element, header).map_err(|error| describe(name, error))
}

fn describe(part: &str, error: impl ToString) -> String {
    format!("bad PLY {part}: {}", error.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
}

fn add_faces(shape: &mut Faceted, faces: &[Face]) {
    let triangles = &mut shape.mesh.triangles;
    triangles.reserve(faces.len());
    for face in faces {
        match face {
            Face::Triangle(triangle) => triangles.push(*triangle),
            Face::Polygon(corners) => {
                let start = triangles.len();
                triangles.extend((2..corners.len()).map(|last| [corners[0], corners[last - 1], corners[last]]));
                shape.patches.push(start..triangles.len());
            }
        }
    }
}
