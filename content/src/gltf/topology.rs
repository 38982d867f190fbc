//! Unrolls a glTF primitive's indices into the corners of points, lines or triangles.

use super::schema::Primitive;
use crate::Stroke;

const POINTS: u32 = 0;
const LINES: u32 = 1;
const LINE_LOOP: u32 = 2;
const LINE_STRIP: u32 = 3;
const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

impl Primitive {
    /// Whether it is made of points or lines. Draco holds only triangles.
    pub fn stroke(&self) -> Option<Stroke> {
        match self.mode {
            _ if self.extensions.draco.is_some() => None,
            POINTS => Some(Stroke::Points),
            LINES | LINE_LOOP | LINE_STRIP => Some(Stroke::Lines),
            _ => None,
        }
    }

    /// The most memory that [`corners`] and [`connect`](crate::shapes::connect) take for each index.
    pub fn bytes_for_an_index(&self) -> u64 {
        let numbers = match self.mode {
            TRIANGLES => 2,
            TRIANGLE_STRIP | TRIANGLE_FAN => 6,
            POINTS | LINES => 17,
            _ => 26,
        };
        numbers * size_of::<u32>() as u64
    }

    /// The least memory that its mesh keeps for each index, or with no indices for each vertex.
    pub fn least_bytes_for_an_index(&self) -> u64 {
        let (corner, position) = (size_of::<u32>(), size_of::<[f32; 3]>());
        let bytes = match self.stroke() {
            // Each vertex of a solid comes with one triangle.
            Some(stroke) => stroke.vertices_at_an_end() * (position + 3 * corner),
            None if self.indices.is_none() => position + corner,
            None => corner,
        };
        bytes as u64
    }
}

/// The vertices of each point, segment or triangle in turn. The index `restart` starts a new strip, loop or fan.
pub fn corners(mode: u32, mut indices: Vec<u32>, restart: Option<u32>) -> Result<Vec<u32>, String> {
    let in_an_element = match mode {
        POINTS => 1,
        LINES => 2,
        TRIANGLES => 3,
        LINE_LOOP | LINE_STRIP | TRIANGLE_STRIP | TRIANGLE_FAN => {
            let mut corners = Vec::new();
            indices.split(|&index| Some(index) == restart).for_each(|run| unroll(mode, run, &mut corners));
            return Ok(corners);
        }
        _ => return Err(format!("{mode} is not a primitive mode")),
    };
    indices.truncate(indices.len() - indices.len() % in_an_element);
    Ok(indices)
}

/// Adds the segments or triangles of one strip, loop or fan.
fn unroll(mode: u32, run: &[u32], corners: &mut Vec<u32>) {
    match mode {
        TRIANGLE_STRIP => {
            let triangle = |(i, strip): (usize, &[u32])| [strip[0], strip[1 + i % 2], strip[2 - i % 2]];
            corners.extend(run.windows(3).enumerate().flat_map(triangle));
        }
        TRIANGLE_FAN => corners.extend(run.windows(3).flat_map(|rim| [rim[1], rim[2], run[0]])),
        _ => corners.extend(run.windows(2).flatten()),
    }
    if let (LINE_LOOP, &[first, _, .., last]) = (mode, run) {
        corners.extend([last, first]);
    }
}
