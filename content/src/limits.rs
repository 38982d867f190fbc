//! The largest inputs that the loaders take. Beyond these a file is refused before memory or time runs out.
//!
//! One [`Budget`] bounds the memory that a scene expands to. The constants bound what memory does not: depth, time,
//! and what 32-bit indices and Vulkan can number.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::Node;

/// Bytes in one file, after decompression.
pub const FILE_BYTES: u64 = 4 << 30;
/// Pixels along one side of an image.
pub const IMAGE_SIDE: u32 = 1 << 16;
/// Vertices or triangles in one mesh, after subdivision or decompression.
pub const MESH_ELEMENTS: usize = 1 << 27;
/// Corners of one polygon of a model. The time to cut a polygon into triangles can grow with their square.
pub const POLYGON_CORNERS: usize = 1 << 14;
/// Objects in a scene, counting each instance. Vulkan numbers instances with 24 bits.
pub const OBJECTS: usize = 1 << 24;
/// Files included within each other, and textures or materials made of each other.
pub const NESTING: usize = 64;
/// Attribute blocks within each other.
pub const BLOCK_NESTING: usize = 4096;
/// Uses of `Include` and `Import` in a scene.
pub const INCLUDES: usize = 1 << 20;
/// Directives and parameters that are run again because their file is included more than once.
pub const REPEATED_STATEMENTS: usize = 1 << 24;
/// Textures that make up one texture, or materials one material, counting each use.
pub const PARTS: usize = 256;

/// The environment variable that sets the [`Budget`], in MiB.
pub const BUDGET_VARIABLE: &str = "LUCERNA_SCENE_MIB";

/// The memory that one scene may expand to. Loaders charge it, from any thread, before they allocate.
///
/// Each method's error is a cause, to which the loader adds the place in the file. A refused charge costs nothing.
#[derive(Debug)]
pub struct Budget {
    limit: u64,
    spent: AtomicU64,
}

impl Default for Budget {
    /// What [`BUDGET_VARIABLE`] says, or else half of the memory that the process may use. The renderer's copy of the
    /// scene needs the other half.
    fn default() -> Self {
        static USABLE: LazyLock<u64> = LazyLock::new(usable_memory);
        let chosen = std::env::var(BUDGET_VARIABLE).ok().and_then(|text| text.trim().parse::<u64>().ok());
        Self::new(chosen.map_or_else(|| *USABLE / 2, |mebibytes| mebibytes.saturating_mul(1 << 20)))
    }
}

impl Budget {
    /// A budget of this many bytes.
    pub fn new(limit: u64) -> Self {
        Self { limit, spent: AtomicU64::new(0) }
    }

    /// Charges bytes that the scene keeps.
    pub fn charge(&self, bytes: u64) -> Result<(), String> {
        let add = |spent: u64| spent.checked_add(bytes).filter(|&total| total <= self.limit);
        self.spent.fetch_update(Relaxed, Relaxed, add).map(drop).map_err(|spent| {
            let (needed, limit) = (spent.saturating_add(bytes).div_ceil(1 << 20), self.limit >> 20);
            format!(
                "the scene would expand to at least {needed} MiB, past its memory budget of {limit} MiB \
                 (the limit is half of the usable memory, unless {BUDGET_VARIABLE} sets it)"
            )
        })
    }

    /// Charges an array of `count` values of type `T`.
    pub fn charge_array<T>(&self, count: usize) -> Result<(), String> {
        self.charge((count as u64).saturating_mul(size_of::<T>() as u64))
    }

    /// Charges `count` objects, lights or other nodes. Each counts twice, since their list doubles as it grows.
    pub fn charge_nodes(&self, count: usize) -> Result<(), String> {
        self.charge_array::<[Node; 2]>(count)
    }

    /// The bytes that can still be charged.
    pub fn left(&self) -> u64 {
        self.limit.saturating_sub(self.spent.load(Relaxed))
    }

    /// Charges bytes that are needed only for a while: until the result is dropped.
    pub fn lend(&self, bytes: u64) -> Result<Loan<'_>, String> {
        self.charge(bytes).map(|()| Loan { budget: self, bytes })
    }
}

/// A part of a [`Budget`], which returns to it when this is dropped.
#[derive(Debug)]
#[must_use = "the bytes return to the budget when this is dropped"]
pub struct Loan<'a> {
    budget: &'a Budget,
    bytes: u64,
}

impl Loan<'_> {
    /// Ends the loan, and leaves charged the bytes that the scene keeps of it.
    pub fn settle(self, kept: u64) {
        self.budget.spent.fetch_add(kept, Relaxed);
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.budget.spent.fetch_sub(self.bytes, Relaxed);
    }
}

/// The least of the machine's memory, the container's, and what is left under the process's own caps.
fn usable_memory() -> u64 {
    let Ok(mut system) = System::new() else { return room_under_caps(0).unwrap_or(u64::MAX) };
    system.refresh_memory();
    let process = sysinfo::get_current_pid().ok().and_then(|id| {
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
        system.process(id)
    });
    let (group, mapped) = process.map_or((None, 0), |process| (process.cgroup_limits(), process.virtual_memory()));
    let machine = Some(system.total_memory()).filter(|&bytes| bytes > 0);
    let container = group.or_else(|| system.cgroup_limits()).map(|group| group.total_memory);
    [machine, container, room_under_caps(mapped)].into_iter().flatten().min().unwrap_or(u64::MAX)
}

/// What `ulimit -v` and `ulimit -d` leave to a process that has mapped this many bytes.
#[cfg(unix)]
fn room_under_caps(mapped: u64) -> Option<u64> {
    let address_space = rlimit::Resource::AS.get_soft().ok()?.saturating_sub(mapped);
    Some(address_space.min(rlimit::Resource::DATA.get_soft().ok()?))
}

#[cfg(not(unix))]
fn room_under_caps(_mapped: u64) -> Option<u64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn charges_add_up_and_loans_return() {
        let budget = Budget::new(3 << 20);
        budget.charge_array::<u32>(1 << 18).unwrap();
        let loan = budget.lend(2 << 20).unwrap();
        assert!(budget.charge(1).unwrap_err().contains("at least 4 MiB, past its memory budget of 3 MiB"));
        drop(loan);
        assert!(budget.charge_nodes(usize::MAX).is_err());
        assert_eq!(budget.charge(2 << 20), Ok(()));
    }
}
