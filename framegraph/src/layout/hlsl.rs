//! Writes the includes under `gpu/` from the structs and constants that the program declares.

use std::fmt::Debug;

use super::{Field, GpuType, Layout, Shape};
use crate::error::suggestion;

/// One generated include, registered at link time by `gpu_struct!` or `gpu_constants!`.
pub struct Generated {
    /// The file's stem.
    pub name: &'static str,
    /// The Rust module that declares it.
    pub module: &'static str,
    /// Writes the declarations.
    pub text: fn() -> String,
}

inventory::collect!(Generated);

/// The text of `gpu/NAME.hlsl`, or why there is none.
pub(crate) fn generated_include(name: &str) -> Result<String, String> {
    let all = || inventory::iter::<Generated>.into_iter();
    let mut matches = all().filter(|generated| generated.name == name);
    let Some(first) = matches.next() else {
        let hint = suggestion(name, all().map(|generated| generated.name));
        return Err(format!("no gpu_struct! or gpu_constants! in this program is named `{name}`{hint}"));
    };
    let text = (first.text)();
    match matches.find(|other| (other.text)() != text) {
        Some(other) => Err(format!("`{name}` is declared twice, in {} and in {}", first.module, other.module)),
        None => Ok(format!("#pragma once\n{text}")),
    }
}

/// The HLSL declaration of a struct, after the includes of those nested in it.
pub fn declare_struct(layout: &Layout) -> String {
    let Shape::Struct(name, fields) = layout.shape else { return String::new() };
    let includes: String = fields
        .iter()
        .filter_map(|field| match element(field.layout).shape {
            Shape::Struct(nested, _) => Some(format!("#include \"gpu/{nested}.hlsl\"\n")),
            _ => None,
        })
        .collect();
    let members: String = fields.iter().map(declare_field).collect();
    format!("{includes}struct {name} {{\n{members}}};\n")
}

/// The HLSL declaration of a constant.
pub fn declare_constant<T: GpuType + Debug>(name: &str, value: T) -> String {
    let mut literal = format!("{value:?}");
    if literal.ends_with("inf") || literal == "NaN" {
        literal = format!("asfloat({:#x}u)", bytemuck::pod_read_unaligned::<u32>(bytemuck::bytes_of(&value)));
    }
    format!("static const {} {name} = {literal};\n", type_name(T::LAYOUT))
}

fn declare_field(field: &Field) -> String {
    if field.name.starts_with('_') {
        // Separate words, because each element of an array takes 16 bytes in a constant buffer.
        return (0..field.layout.size / 4).map(|word| format!("    uint {}_{word};\n", field.name)).collect();
    }
    format!("    {} {}{};\n", type_name(field.layout), field.name, dimensions(field.layout))
}

/// The innermost element of an array, or the type itself.
pub(super) fn element(layout: &Layout) -> &Layout {
    match layout.shape {
        Shape::Array(inner, _) => element(inner),
        _ => layout,
    }
}

fn dimensions(layout: &Layout) -> String {
    match layout.shape {
        Shape::Array(inner, count) => format!("[{count}]{}", dimensions(inner)),
        _ => String::new(),
    }
}

/// The HLSL name of a type, without array dimensions.
pub(super) fn type_name(layout: &Layout) -> String {
    match layout.shape {
        Shape::Opaque => format!("opaque_{}_bytes", layout.size),
        Shape::Vector(scalar, count) => scalar.hlsl(count),
        Shape::Matrix(size) => format!("float{size}x{size}"),
        Shape::Array(inner, _) => type_name(inner),
        Shape::Struct(name, _) => name.to_owned(),
    }
}
