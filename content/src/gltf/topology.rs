//! Makes triangles of a glTF primitive's indices, and picks the vertices that they use.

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

    /// The most memory that [`corners`] and [`connect`] take for each index.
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

/// A mesh's triangles, and where its vertices come from.
pub struct Connected {
    pub triangles: Vec<[u32; 3]>,
    /// For each vertex, its element in the primitive's accessors. `None` if those are all used, in their order.
    pub picks: Option<Vec<u32>>,
}

/// Connects the `corners` of a primitive whose accessors have this many `vertices`.
pub fn connect(stroke: Option<Stroke>, mut corners: Vec<u32>, vertices: usize) -> Result<Connected, String> {
    let (lowest, highest) = corners.iter().fold((u32::MAX, 0), |(low, high), &it| (low.min(it), high.max(it)));
    if corners.is_empty() {
        return Ok(Connected { triangles: Vec::new(), picks: Some(Vec::new()) });
    }
    if highest as usize >= vertices {
        return Err(format!("index {highest} is out of range: there are {vertices} vertices"));
    }
    let Some(stroke) = stroke else {
        let picks = renumber(&mut corners, lowest..=highest, vertices);
        return Ok(Connected { triangles: corners.as_chunks().0.to_vec(), picks });
    };
    let picks: Vec<u32> =
        corners.iter().flat_map(|&end| std::iter::repeat_n(end, stroke.vertices_at_an_end())).collect();
    Ok(Connected { triangles: stroke.triangles(picks.len()), picks: Some(picks) })
}

/// Numbers the vertices that `corners` use from 0, in their order, and returns their old numbers unless all are used.
/// Primitives often each use a small part of one vertex buffer.
fn renumber(corners: &mut [u32], range: std::ops::RangeInclusive<u32>, vertices: usize) -> Option<Vec<u32>> {
    let lowest = *range.start();
    let word_and_bit =
        |vertex: u32| (((vertex - lowest) / u64::BITS) as usize, 1u64 << ((vertex - lowest) % u64::BITS));
    let mut used = vec![0u64; word_and_bit(*range.end()).0 + 1];
    for &vertex in &*corners {
        let (word, bit) = word_and_bit(vertex);
        used[word] |= bit;
    }
    let (mut used_before, mut count) = (Vec::with_capacity(used.len()), 0);
    for word in &used {
        used_before.push(count);
        count += word.count_ones();
    }
    if count as usize == vertices {
        return None;
    }
    let mut picks = vec![0; count as usize];
    for vertex in corners {
        let (word, bit) = word_and_bit(*vertex);
        let number = used_before[word] + (used[word] & (bit - 1)).count_ones();
        picks[number as usize] = std::mem::replace(vertex, number);
    }
    Some(picks)
}
