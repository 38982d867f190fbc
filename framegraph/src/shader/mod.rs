//! From HLSL files to reflected SPIR-V.

pub(crate) mod sources;
