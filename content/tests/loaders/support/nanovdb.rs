//! Writes small NanoVDB files.

use std::io::Write;

fn put<T: bytemuck::Pod>(bytes: &mut [u8], start: usize, value: T) {
    bytes[start..][..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
}

/// A grid with voxels of 0.5, whose index 0 lies at x = 10. It has a leaf from (-8, 0, 0) on, which holds
/// `100 x + 10 y + z` by the offset within it, and beside that, along y, a block in which all is `even`.
pub fn grid(even: f32) -> Vec<u8> {
    let (tree, root) = (672, 736);
    let upper = root + 64 + 32;
    let lower = upper + 8256 + 8 * 32768;
    let leaf = lower + 1088 + 8 * 4096;
    let mut bytes = vec![0; leaf + 96 + 4 * 512];
    put(&mut bytes, 296, [0.5f32, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0, 0.0, 0.5]);
    put(&mut bytes, 368, [10f32, 0.0, 0.0]);
    put(&mut bytes, tree + 24, (root - tree) as u64);
    put(&mut bytes, root, [-8, 0, 0, -1, 15, 7, 1]);
    put(&mut bytes, root + 64, [0xfffff << 42, (upper - root) as u64]);
    // The last entry along x, in each node.
    for (node, mask, entries, index, child) in [(upper, 4128, 8256, 31 << 10, lower), (lower, 544, 1088, 15 << 8, leaf)]
    {
        bytes[node + mask + index / 8] = 1;
        put(&mut bytes, node + entries + 8 * index, (child - node) as u64);
    }
    put(&mut bytes, lower + 1088 + 8 * (15 << 8 | 1 << 4), even);
    for index in 0..512 {
        put(&mut bytes, leaf + 96 + 4 * index, (100 * (index / 64) + 10 * (index / 8 % 8) + index % 8) as f32);
    }
    bytes
}

/// One segment. The codec is 0 for none, and 1 for zip.
pub fn file(grids: &[(&str, Vec<u8>)], codec: u16) -> Vec<u8> {
    let (mut head, mut body) = ([*b"NanoVDB0", [0; 8]].concat(), Vec::new());
    put(&mut head, 8, 32u32 << 21);
    put(&mut head, 12, [grids.len() as u16, codec]);
    for (name, grid) in grids {
        let mut stored = grid.clone();
        if codec == 1 {
            let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
            encoder.write_all(grid).unwrap();
            let zipped = encoder.finish().unwrap();
            stored = [&(zipped.len() as u64).to_le_bytes(), &zipped[..]].concat();
        }
        let mut record = [0; 176];
        put(&mut record, 0, [grid.len() as u64, stored.len() as u64]);
        put(&mut record, 32, 1u32);
        put(&mut record, 136, name.len() as u32 + 1);
        head.extend([&record, name.as_bytes(), b"\0"].concat());
        body.extend(stored);
    }
    [head, body].concat()
}
