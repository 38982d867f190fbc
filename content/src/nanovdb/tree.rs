//! Turns a NanoVDB grid's tree into bricks.
//!
//! The root has a list of entries, each 4096 points wide. Below it are nodes of 32³ entries, then nodes of 16³, then
//! leaves of 8³ points. An entry is either a child, or one value for all that it covers.

use glam::{Affine3A, IVec3, Mat3, UVec3, Vec3, uvec3};
use rustc_hash::FxHashMap;

use crate::checked_bytes::CheckedBytes;
use crate::limits::Budget;
use crate::{Bounds, GridPlacement, VoxelGrid};

/// Where the transform from indices to the file's space is: a matrix by rows, and a translation.
const GRID_MATRIX: usize = 296;
const GRID_TRANSLATION: usize = 368;
/// Where the tree starts, and where in it the root's offset is.
const GRID_TREE: usize = 672;
const TREE_ROOT: usize = 24;
/// The root starts with the first and the last index that are in use.
const ROOT_ENTRY_COUNT: usize = 24;
const ROOT_BACKGROUND: usize = 28;
const ROOT_ENTRIES: usize = 64;
const ROOT_ENTRY: usize = 32;
const ROOT_ENTRY_CHILD: usize = 8;
const ROOT_ENTRY_VALUE: usize = 20;
const ROOT_ENTRY_BITS: u32 = 12;
const LEAF_VALUES: usize = 96;
const LEAF_SIDE: u32 = 8;

/// A kind of node between the root and the leaves.
struct Level {
    /// The bits of an index that lie within one entry, and those that pick the entry.
    entry_bits: u32,
    side_bits: u32,
    child_mask: usize,
    entries: usize,
}

const LEVELS: [Level; 2] = [
    Level { entry_bits: 7, side_bits: 5, child_mask: 4128, entries: 8256 },
    Level { entry_bits: 3, side_bits: 4, child_mask: 544, entries: 1088 },
];

/// The values of 8³ points.
#[derive(Clone, Copy)]
enum VdbBlock<'a> {
    Even(f32),
    Leaf(&'a [[u8; 4]]),
}

impl VdbBlock<'_> {
    fn at(self, point: UVec3) -> f32 {
        let value = match self {
            Self::Even(value) => value,
            Self::Leaf(values) => f32::from_le_bytes(values[entry_of(point, LEAF_SIDE.ilog2())]),
        };
        if value.is_finite() { value.max(0.0) } else { 0.0 }
    }
}

/// A node's entries run along z first.
fn entry_of(place: UVec3, side_bits: u32) -> usize {
    let UVec3 { x, y, z } = place % (1 << side_bits);
    ((x << side_bits | y) << side_bits | z) as usize
}

struct VdbTree<'a> {
    root: CheckedBytes<'a>,
    background: f32,
    entries: FxHashMap<u64, CheckedBytes<'a>>,
}

impl<'a> VdbTree<'a> {
    fn new(root: CheckedBytes<'a>) -> Result<Self, String> {
        let mut entries = FxHashMap::default();
        for index in 0..root.get::<u32>(ROOT_ENTRY_COUNT)? as usize {
            let entry = root.after(ROOT_ENTRIES + index * ROOT_ENTRY)?;
            entries.insert(entry.get(0)?, entry);
        }
        Ok(Self { root, background: root.get(ROOT_BACKGROUND)?, entries })
    }

    /// The block that holds a point. A negative index has wrapped around.
    fn block(&self, point: UVec3) -> Result<VdbBlock<'a>, String> {
        let key = (point >> ROOT_ENTRY_BITS).as_u64vec3();
        let Some(entry) = self.entries.get(&(key.x << 42 | key.y << 21 | key.z)) else {
            return Ok(VdbBlock::Even(self.background));
        };
        let mut node = match entry.get::<u64>(ROOT_ENTRY_CHILD)? {
            0 => return entry.get(ROOT_ENTRY_VALUE).map(VdbBlock::Even),
            offset => self.root.after(offset as usize)?,
        };
        for level in &LEVELS {
            let index = entry_of(point >> level.entry_bits, level.side_bits);
            let entry = level.entries + index * size_of::<u64>();
            if node.get::<u8>(level.child_mask + index / 8)? >> (index % 8) & 1 == 0 {
                return node.get(entry).map(VdbBlock::Even);
            }
            node = node.after(node.get::<u64>(entry)? as usize)?;
        }
        Ok(VdbBlock::Leaf(node.slice(LEAF_VALUES, LEAF_SIDE.pow(3) as usize * size_of::<f32>())?.as_chunks().0))
    }
}

pub fn voxels(grid: CheckedBytes, world_to_file: Affine3A, budget: &Budget) -> Result<VoxelGrid, String> {
    const _: () = assert!(LEAF_SIDE == VoxelGrid::BRICK_CELLS);
    let header = grid.after(GRID_TREE)?;
    let tree = VdbTree::new(header.after(header.get::<u64>(TREE_ROOT)? as usize)?)?;
    let (first_point, placement) = place(grid, tree.root.get::<[[i32; 3]; 2]>(0)?.map(IVec3::from), world_to_file)?;
    let fault = std::sync::OnceLock::new();
    // A brick is one block, and the first points of those beyond it.
    let voxels = VoxelGrid::from_bricks(placement, 1, budget, |corner| {
        let blocks: [VdbBlock; 8] = std::array::from_fn(|index| {
            let step = uvec3(index as u32 >> 2, index as u32 >> 1, index as u32) % 2 * LEAF_SIDE;
            let block = tree.block(first_point.as_uvec3().wrapping_add(corner).wrapping_add(step));
            block.map_err(|cause| fault.set(cause)).unwrap_or(VdbBlock::Even(0.0))
        });
        let is_empty = blocks.iter().all(|block| matches!(block, VdbBlock::Even(..=0.0)));
        (!is_empty).then_some(move |point: UVec3, _| blocks[entry_of(point / LEAF_SIDE, 1)].at(point))
    })?;
    fault.into_inner().map_or(Ok(voxels), Err)
}

/// The index at which the bricks start, and where they lie. As in pbrt, the grid ends one step after its last point.
fn place(
    grid: CheckedBytes,
    [first, last]: [IVec3; 2],
    world_to_file: Affine3A,
) -> Result<(IVec3, GridPlacement), String> {
    /// The box around a grid's points may hold this many, which is 8192 along each side of a cube.
    const MOST_POINTS: f64 = (1u64 << 39) as f64;
    let [first, last] = if first.cmple(last).all() { [first, last] } else { [IVec3::ZERO; 2] };
    let first_point = first & !(LEAF_SIDE as i32 - 1);
    let end = last.as_dvec3() - first_point.as_dvec3() + 1.0;
    if (end + f64::from(LEAF_SIDE)).element_product() > MOST_POINTS {
        return Err(format!("its grid spans {end} points, and the limit is {MOST_POINTS} in all"));
    }
    let matrix = Mat3::from_cols_array(&grid.get(GRID_MATRIX)?).transpose();
    let index_to_file = Affine3A::from_mat3_translation(matrix, Vec3::from_array(grid.get(GRID_TRANSLATION)?));
    let world_to_grid = Affine3A::from_translation(-first_point.as_vec3()) * index_to_file.inverse() * world_to_file;
    if !world_to_grid.is_finite() {
        return Err("its grid's transform is singular".into());
    }
    let bounds = Bounds { min: (first - first_point).as_vec3(), max: end.as_vec3() };
    Ok((first_point, GridPlacement { world_to_grid, size: end.as_uvec3() + 1, bounds }))
}
