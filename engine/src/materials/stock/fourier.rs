//! A measured or simulated BSDF, in a table. The tables fill in its struct.

use std::sync::Arc;

use lucerna_content::FourierTable;

use crate::materials::layout::*;
use crate::materials::pack::{Packer, when};
use crate::materials::types::{MaterialRole, MaterialType, MaterialValue};

impl MaterialType for FourierMaterial {
    const FILE: &str = "lib/material/types/fourier.hlsl";
    const ROLE: MaterialRole = MaterialRole::Lobes;
}

pub fn pack(packer: &mut Packer, table: &Arc<FourierTable>) -> MaterialValue {
    let material = packer.tables.fourier(table, &mut packer.used_tables);
    let transmits = when(material.transmitted_share > 0.0, BSDF_DIFFUSE_TRANSMISSION);
    MaterialValue::new(material).with_lobes(BSDF_FOURIER | transmits)
}
