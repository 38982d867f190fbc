//! Makes triangles of the corners of points, lines or triangles, and picks the vertices that they use.

use crate::Stroke;

/// A mesh's triangles, and where its vertices come from.
pub struct Connected {
    pub triangles: Vec<[u32; 3]>,
    /// For each vertex, its number in the file. `None` if those are all used, in their order.
    pub picks: Option<Vec<u32>>,
}

/// Connects the `corners` of a primitive that chooses from this many `vertices`.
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
