//! Reads all that a PLY file says about a model: its vertices, faces and edges, with their colours.

use glam::{Vec2, Vec3, Vec4};

use super::cursor::{Cursor, PlyScalar};
use super::header::Element;
use super::rows::{CORNERS, check_room, columns, read_rows, read_vertices};
use crate::TriangleMesh;
use crate::limits::Budget;
use crate::models::linear_color;
use crate::shapes::reserve_mesh;

const COLOR: [&[&str]; 3] =
    [&["red", "diffuse_red", "r"], &["green", "diffuse_green", "g"], &["blue", "diffuse_blue", "b"]];
/// A Gaussian splat's colour, as the first coefficients of spherical harmonics.
const SPLAT_COLOR: [&[&str]; 3] = [&["f_dc_0"], &["f_dc_1"], &["f_dc_2"]];
/// The constant spherical harmonic.
const FIRST_HARMONIC: f32 = 0.282_094_8;

/// A file's tables. Their indices are not yet checked.
#[derive(Default)]
pub struct PlyTables {
    /// The vertices, with no triangles.
    pub vertices: TriangleMesh,
    /// The vertices of each face in turn.
    pub corners: Vec<u32>,
    /// The texture coordinates of each of `corners`, or none.
    pub corner_uvs: Vec<Vec2>,
    pub faces: Vec<PlyFace>,
    /// The two ends of each edge in turn.
    pub edges: Vec<u32>,
    /// What the file has that is not drawn.
    pub unsupported: Vec<&'static str>,
}

pub struct PlyFace {
    /// Its range of corners.
    pub corners: std::ops::Range<usize>,
    pub color: Option<Vec4>,
    /// Which of the header's images it shows.
    pub image: usize,
}

impl PlyTables {
    pub fn read(cursor: &mut Cursor, elements: &[Element], budget: &Budget) -> Result<Self, String> {
        let mut tables = Self::default();
        for element in elements.iter().filter(|element| element.count > 0 && !element.properties.is_empty()) {
            check_room(cursor, element)?;
            let ends = columns(element, [&["vertex1"], &["vertex2"]]);
            match (element.name.as_str(), ends) {
                ("vertex", _) => tables.read_vertices(cursor, element, budget)?,
                ("face", _) => tables.read_faces(cursor, element, budget)?,
                ("edge", Some(ends)) => {
                    budget.charge_array::<[u32; 2]>(element.count)?;
                    let index = |number: f32| (number as i32).cast_unsigned();
                    read_rows(cursor, element, [None; 2], |row| {
                        tables.edges.extend(ends.map(|it| index(row.numbers[it])))
                    })?;
                }
                (name, _) => {
                    tables.unsupported.extend((name == "tristrips").then_some("triangle strips (left out)"));
                    tables.unsupported.extend((name == "material").then_some("a table of materials (left out)"));
                    read_rows(cursor, element, [None; 2], |_| {})?;
                }
            }
        }
        Ok(tables)
    }

    fn read_vertices(&mut self, cursor: &mut Cursor, element: &Element, budget: &Budget) -> Result<(), String> {
        reserve_mesh([element.count, 0], budget).map_err(|fault| fault.to_string())?;
        budget.charge_array::<Vec4>(element.count)?;
        let (color_of, splat) = (color_reader(element), columns(element, SPLAT_COLOR));
        self.unsupported.extend(splat.map(|_| "Gaussian splats (points at their centres)"));
        let mut colors = Vec::new();
        read_vertices(cursor, element, &mut self.vertices, |row| {
            let splat = splat.map(|columns| 0.5 + FIRST_HARMONIC * Vec3::from(columns.map(|column| row[column])));
            colors.extend(color_of(row).or(splat.map(|color| linear_color(color.extend(1.0)))));
        })?;
        self.vertices.colors.extend(colors);
        Ok(())
    }

    fn read_faces(&mut self, cursor: &mut Cursor, element: &Element, budget: &Budget) -> Result<(), String> {
        let list = element.column(CORNERS, true).ok_or("the header declares no faces with vertex_indices")?;
        let (uvs, image) = (element.column(&["texcoord"], true), element.column(&["texnumber"], false));
        let color_of = color_reader(element);
        // Each corner takes a byte of the file at least.
        let _loan =
            budget.lend((element.count * size_of::<PlyFace>() + cursor.bytes_left() * size_of::<u32>()) as u64)?;
        self.faces.reserve(element.count);
        read_rows(cursor, element, [Some(list), uvs], |row| {
            let first = self.corners.len();
            self.corners.extend(&row.indices);
            if uvs.is_some() {
                self.corner_uvs.extend(row.floats.as_chunks().0.iter().map(|&uv| Vec2::from_array(uv)));
                self.corner_uvs.resize(self.corners.len(), Vec2::ZERO);
            }
            let image = image.map_or(0, |column| row.numbers[column] as usize);
            self.faces.push(PlyFace { corners: first..self.corners.len(), color: color_of(&row.numbers), image });
        })
    }
}

/// From a row to its linear colour, if the element has colours.
fn color_reader(element: &Element) -> impl Fn(&[f32]) -> Option<Vec4> {
    let (color, alpha) = (columns(element, COLOR), element.column(&["alpha"], false));
    move |row| {
        let fraction = |column: usize| match element.properties[column].scalar {
            PlyScalar::F32 | PlyScalar::F64 => row[column],
            PlyScalar::U16 => row[column] / f32::from(u16::MAX),
            _ => row[column] / f32::from(u8::MAX),
        };
        Some(linear_color(Vec3::from(color?.map(fraction)).extend(alpha.map_or(1.0, fraction))))
    }
}
