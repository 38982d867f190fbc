//! Reads grids of floats from NanoVDB files, of format version 32.
//!
//! A file is a run of segments. Each has a header, a record for each of its grids, and then those grids.

mod tree;

use std::borrow::Cow;
use std::io::Read;

use glam::Affine3A;

use crate::VoxelGrid;
use crate::checked_bytes::CheckedBytes;
use crate::limits::Budget;

/// Each starts a segment, with a digit after it.
const SIGNATURE: &[u8] = b"NanoVDB";
const MAJOR_VERSION: u32 = 32;
const FLOAT_GRID: u32 = 1;

/// The size of a segment's header, and where its fields are.
const HEADER: usize = 16;
const HEADER_VERSION: usize = 8;
const HEADER_GRID_COUNT: usize = 12;
const HEADER_CODEC: usize = 14;
/// The same for a grid's record, which its name follows.
const RECORD: usize = 176;
const RECORD_GRID_BYTES: usize = 0;
const RECORD_STORED_BYTES: usize = 8;
const RECORD_TYPE: usize = 32;
const RECORD_NAME_BYTES: usize = 136;

/// Why a grid cannot be read.
pub enum NanoVdbFault {
    Damaged(String),
    /// A feature of a sound file.
    Unsupported(String),
}

impl From<String> for NanoVdbFault {
    fn from(cause: String) -> Self {
        Self::Damaged(cause)
    }
}

/// The grid with this name, if the file has one. Its negative values are taken as 0.
pub fn read_grid(
    bytes: &[u8],
    name: &str,
    world_to_file: Affine3A,
    budget: &Budget,
) -> Result<Option<VoxelGrid>, NanoVdbFault> {
    if !bytes.starts_with(SIGNATURE) {
        return Err(String::from("this is not a NanoVDB file; `nanovdb_convert` makes one of an OpenVDB file").into());
    }
    let mut rest = CheckedBytes(bytes);
    while rest.0.starts_with(SIGNATURE) {
        let header = rest;
        let version = header.get::<u32>(HEADER_VERSION)? >> 21;
        if version != MAJOR_VERSION {
            return Err(NanoVdbFault::Unsupported(format!(
                "version {version} of NanoVDB, which is not {MAJOR_VERSION}"
            )));
        }
        rest = rest.after(HEADER)?;
        let mut records = Vec::new();
        for _ in 0..header.get::<u16>(HEADER_GRID_COUNT)? {
            let name_bytes = rest.get::<u32>(RECORD_NAME_BYTES)? as usize;
            records.push((rest, rest.slice(RECORD, name_bytes)?));
            rest = rest.after(RECORD + name_bytes)?;
        }
        for (record, own_name) in records {
            let stored = rest.slice(0, record.get::<u64>(RECORD_STORED_BYTES)? as usize)?;
            rest = rest.after(stored.len())?;
            if own_name.strip_suffix(b"\0").unwrap_or(own_name) != name.as_bytes() {
                continue;
            }
            if record.get::<u32>(RECORD_TYPE)? != FLOAT_GRID {
                return Err(NanoVdbFault::Unsupported("a NanoVDB grid of anything but 32-bit floats".into()));
            }
            let size = record.get::<u64>(RECORD_GRID_BYTES)?;
            let _loan = budget.lend(size)?;
            let grid = unpacked(stored, header.get(HEADER_CODEC)?, size)?;
            return Ok(Some(tree::voxels(CheckedBytes(&grid), world_to_file, budget)?));
        }
    }
    Ok(None)
}

fn unpacked(stored: &[u8], codec: u16, size: u64) -> Result<Cow<'_, [u8]>, NanoVdbFault> {
    match codec {
        0 => Ok(Cow::Borrowed(stored)),
        1 => {
            let (stream, mut grid) = (CheckedBytes(stored).after(size_of::<u64>())?.0, Vec::new());
            let read = flate2::read::ZlibDecoder::new(stream).take(size).read_to_end(&mut grid);
            read.map_err(|cause| format!("its zipped grid is damaged: {cause}"))?;
            Ok(Cow::Owned(grid))
        }
        _ => Err(NanoVdbFault::Unsupported("a NanoVDB file that is compressed with Blosc".into())),
    }
}
