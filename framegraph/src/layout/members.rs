//! Constant buffers that have no Rust struct, whose members are found by reflection and set by name.

use super::Scalar;
use super::check::ShaderLayout;
use crate::shader::text::{code_lines, is_word};

/// A scalar or vector in a shader's constant buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// Its name, such as `strength` or `tints[1]`.
    pub name: String,
    /// The type of its components.
    pub scalar: Scalar,
    /// One number for each component.
    pub value: Vec<f64>,
}

/// The scalars and vectors of a constant buffer, each with the initialiser that it has in `source`, or else zeros.
pub(crate) fn members(layout: &ShaderLayout, source: &str) -> Vec<Member> {
    let vectors = layout.leaves.iter().filter_map(|leaf| Some((&leaf.path, leaf.vector?)));
    let member = |(name, (scalar, count)): (&String, (Scalar, u32))| {
        let given = initializer(source, name).unwrap_or_else(|| vec![0.0]);
        Member { name: name.clone(), scalar, value: given.into_iter().cycle().take(count as usize).collect() }
    };
    vectors.map(member).collect()
}

/// The numbers in the first `NAME = 0.5;` or `NAME = float2(1, 2);` of `source`. DXC accepts these and ignores them.
fn initializer(source: &str, name: &str) -> Option<Vec<f64>> {
    let code = code_lines(source).collect::<Vec<_>>().join(" ");
    let mut declarations = code.match_indices(name).map(|(start, _)| (&code[..start], &code[start + name.len()..]));
    let (_, after) = declarations.find(|(before, after)| !before.ends_with(is_word) && !after.starts_with(is_word))?;
    let expression = after.trim_start().strip_prefix('=')?.split(';').next()?;
    let arguments =
        expression.split_once(['(', '{']).map_or(expression, |(_, rest)| rest.trim_end().trim_end_matches([')', '}']));
    let number = |text: &str| match text.trim() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        text => text.trim_end_matches(['f', 'u']).parse().ok(),
    };
    arguments.split(',').map(number).collect()
}

/// The contents of a constant buffer in which each of `values` that it has is set, and all else is zero.
pub(crate) fn pack(values: &[Member], layout: &ShaderLayout) -> Vec<u8> {
    let mut bytes = vec![0; layout.size];
    for leaf in &layout.leaves {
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
