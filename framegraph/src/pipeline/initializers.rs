//! The values of the initialisers in a constant buffer, which DXC accepts and then ignores.
//!
//! An initialiser may be any expression, so it is left to the compiler: the declarations are copied into a small
//! shader, as ordinary variables, and that shader is run once.

use std::fmt::Write;

use super::workshop::{Evaluation, Workshop};
use crate::layout::check::ShaderLayout;
use crate::layout::members::zeroed;
use crate::shader::cache;
use crate::shader::declarations::declarations;
use crate::shader::text::is_word;
use crate::{Error, Member, Result, Scalar};

const FILE: &str = "initialisers.hlsl";
const ENTRY: &str = "lucerna_initializers";
const VALUES: &str = "lucerna_values";

/// The members of the constant buffer called `buffer`, each with the initialiser that it has in the preprocessed
/// `code`, or else zeros.
pub(super) fn initialized(code: &str, buffer: &str, layout: &ShaderLayout, workshop: &Workshop) -> Result<Vec<Member>> {
    let mut members = zeroed(layout)?;
    let variables: Vec<_> = members.iter().filter_map(|member| member.name.split(|c| !is_word(c)).next()).collect();
    let declarations = declarations(code, buffer, &variables);
    if !declarations.iter().any(|declaration| declaration.has_initializer) {
        return Ok(members);
    }

    // A static variable with no initialiser is zero.
    let mut body: String = declarations.iter().map(|declaration| format!("static {};\n", declaration.text)).collect();
    let mut count = 0;
    for Member { name, scalar, value } in &members {
        for axis in &["x", "y", "z", "w"][..value.len()] {
            let words = match scalar {
                Scalar::Float => format!("asuint(float({name}.{axis})), 0"),
                Scalar::Int | Scalar::Uint => format!("uint({name}.{axis}), 0"),
                Scalar::Uint64 => format!("uint({name}.{axis}), uint({name}.{axis} >> 32)"),
            };
            let _ = writeln!(body, "{VALUES}[{count}] = uint2({words});");
            count += 1;
        }
    }
    let shader =
        format!("{code}\nRWStructuredBuffer<uint2> {VALUES};\n[numthreads(1, 1, 1)] void {ENTRY}() {{\n{body}}}");

    let key = cache::key([ENTRY.as_bytes(), shader.as_bytes()]);
    let Workshop { device, disk, evaluate, .. } = workshop;
    let evaluation = Evaluation { file: FILE, text: shader, entry: ENTRY, buffer: VALUES, count };
    let bytes = match disk.load(&key) {
        Some(bytes) => bytes,
        None => {
            evaluate(evaluation, device).inspect(|bytes| disk.store(&key, bytes)).map_err(|error| Error::Shader {
                file: FILE.into(),
                message: format!("the initialisers of `{buffer}` must be constant expressions: {error}"),
            })?
        }
    };
    let mut words = bytemuck::pod_collect_to_vec::<u8, u64>(&bytes).into_iter();
    for Member { scalar, value, .. } in &mut members {
        for (number, word) in value.iter_mut().zip(&mut words) {
            *number = match scalar {
                Scalar::Float => f32::from_bits(word as u32).into(),
                Scalar::Int => (word as i32).into(),
                Scalar::Uint | Scalar::Uint64 => word as f64,
            };
        }
    }
    Ok(members)
}
