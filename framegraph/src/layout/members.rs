//! Constant buffers that have no Rust struct, whose members are found by reflection and set by name.

use super::Scalar;
use super::check::{Leaf, ShaderLayout};
use crate::{Error, Result};

/// A scalar or vector in a shader's constant buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// Its name, such as `strength`, `tints[1]` or, in a matrix, `turn[0][2]`.
    pub name: String,
    /// The type of its components.
    pub scalar: Scalar,
    /// One number for each component.
    pub value: Vec<f64>,
}

/// The scalars and vectors of a constant buffer, all zero.
pub(crate) fn zeroed(layout: &ShaderLayout) -> Result<Vec<Member>> {
    let member = |leaf: &Leaf| {
        let problem =
            || format!("a member of type {} cannot be set by name; use float, int, uint or bool", leaf.type_name);
        let (scalar, count) = leaf.vector.ok_or_else(|| Error::resource(&leaf.path, problem()))?;
        Ok(Member { name: leaf.path.clone(), scalar, value: vec![0.0; count as usize] })
    };
    layout.members.iter().map(member).collect()
}

/// The contents of a constant buffer in which each of `values` that it has is set, and all else is zero.
pub(crate) fn pack(values: &[Member], layout: &ShaderLayout) -> Vec<u8> {
    let mut bytes = vec![0; layout.size];
    for leaf in &layout.members {
        let Some(((scalar, count), member)) = leaf.vector.zip(values.iter().find(|member| member.name == leaf.path))
        else {
            continue;
        };
        let encode = |&number: &f64| match scalar {
            Scalar::Float => (number as f32).to_le_bytes().to_vec(),
            Scalar::Uint => (number.round() as u32).to_le_bytes().to_vec(),
            Scalar::Int => (number.round() as i32).to_le_bytes().to_vec(),
            Scalar::Uint64 => (number.round() as u64).to_le_bytes().to_vec(),
        };
        let encoded = member.value.iter().take(count as usize).flat_map(encode);
        bytes[leaf.offset..].iter_mut().zip(encoded).for_each(|(byte, value)| *byte = value);
    }
    bytes
}
