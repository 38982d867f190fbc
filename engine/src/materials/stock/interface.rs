//! No surface: only the boundary of a medium or of a light.

use lucerna_framegraph::gpu_struct;

use crate::materials::layout::*;
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

gpu_struct! {
    struct InterfaceMaterial { _pad: [u32; 4] }
}

impl MaterialType for InterfaceMaterial {
    const FILE: &str = "lib/material/types/interface.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

pub fn pack() -> MaterialValue {
    MaterialValue::new(InterfaceMaterial::default()).with_lobes(BSDF_PASS_THROUGH)
}
