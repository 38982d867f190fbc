//! From HLSL files to reflected SPIR-V.

pub(crate) mod cache;
pub(crate) mod declarations;
pub(crate) mod dxc;
pub(crate) mod files;
pub(crate) mod includes;
pub(crate) mod path_names;
mod print_format;
pub(crate) mod printf;
pub(crate) mod reflect;
pub(crate) mod sources;
pub(crate) mod spirv;
pub(crate) mod text;
pub(crate) mod watched;
