//! Runs the `ufbx` library within the memory budget, and converts its values. It is given bytes, and opens no file.

use glam::{Affine3A, DQuat, DVec3, Quat, Vec3};

use crate::limits::{Budget, Loan};

/// Parses a file. The loan stands for the memory of the result.
pub fn read_with_ufbx<'a>(
    bytes: &[u8],
    options: ufbx::LoadOpts,
    budget: &'a Budget,
) -> Result<(ufbx::SceneRoot, Loan<'a>), ReaderFault> {
    let options = ufbx::LoadOpts { temp_allocator: allocator(budget), result_allocator: allocator(budget), ..options };
    let scene = ufbx::load_memory(bytes, options).map_err(|error| explain(&error, budget))?;
    let loan = budget.lend(scene.metadata.result_memory_used as u64);
    Ok((scene, loan.map_err(|cause| ReaderFault { cause, is_damage: false })?))
}

/// Limits for each of the two allocators of a call, which share what is left of the budget.
pub fn allocator(budget: &Budget) -> ufbx::AllocatorOpts {
    // A limit of 0 would mean none.
    let memory_limit = usize::try_from(budget.left() / 2).unwrap_or(usize::MAX).max(1);
    ufbx::AllocatorOpts { memory_limit, ..Default::default() }
}

/// Why the library gave up.
pub struct ReaderFault {
    pub cause: String,
    /// Whether the file is at fault, and not just too large.
    pub is_damage: bool,
}

/// Puts one of the library's errors into words.
pub fn explain(error: &ufbx::Error, budget: &Budget) -> ReaderFault {
    use ufbx::ErrorType::*;
    if error.type_ == MemoryLimit
        && let Err(cause) = budget.lend(budget.left().saturating_add(1))
    {
        return ReaderFault { cause, is_damage: false };
    }
    let cause = match error.type_ {
        EmptyFile => "the file is empty".into(),
        TruncatedFile => "unexpected end of file".into(),
        NodeDepthLimit => "the nodes are nested too deeply".into(),
        Unknown => "the data is damaged, or cut short".into(),
        _ => format!("{} {}", error.description.to_lowercase(), error.info()).trim_end().to_owned(),
    };
    ReaderFault { cause, is_damage: error.type_ != OutOfMemory }
}

pub fn vector(value: ufbx::Vec3) -> Vec3 {
    DVec3::new(value.x, value.y, value.z).as_vec3()
}

pub fn rotation(value: ufbx::Quat) -> Quat {
    DQuat::from_xyzw(value.x, value.y, value.z, value.w).as_quat()
}

pub fn affine(matrix: &ufbx::Matrix) -> Affine3A {
    let ufbx::Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = *matrix;
    Affine3A::from_cols_array(&[m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23].map(|it| it as f32))
}
