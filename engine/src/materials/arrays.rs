//! One packed array for each material type.

use lucerna_framegraph::{Bindings, Graph};

use super::layout::*;
use crate::PackedBuffer;

macro_rules! arrays {
    ($($variant:ident($type:ty) = $bit:ident in $buffer:ident,)*) => {
        /// A material's struct, of whichever type.
        pub enum Packed {
            $($variant($type),)*
            /// It has no parameters.
            Interface,
        }

        /// Each field has the name by which shaders know it.
        pub struct Arrays {
            $($buffer: PackedBuffer<$type>,)*
        }

        impl Arrays {
            pub fn new() -> Self {
                Self { $($buffer: PackedBuffer::new(stringify!($buffer)),)* }
            }

            /// Returns the type's `MATERIAL_` bit and the index in its array.
            pub fn insert(&mut self, material: Packed) -> (u32, u32) {
                match material {
                    $(Packed::$variant(material) => ($bit, self.$buffer.insert(material)),)*
                    Packed::Interface => (MATERIAL_INTERFACE, 0),
                }
            }

            pub fn remove(&mut self, entry: &MaterialEntry) {
                match entry.kind {
                    $($bit => self.$buffer.remove(entry.index),)*
                    _ => {}
                }
            }

            /// Binds the arrays of the types whose bits are in `types`.
            pub fn upload(&mut self, graph: &mut Graph, types: u32, mut bindings: Bindings) -> Bindings {
                $(if types & $bit != 0 {
                    bindings = bindings.read(stringify!($buffer), &self.$buffer.upload(graph));
                })*
                bindings
            }
        }
    };
}

arrays! {
    Diffuse(DiffuseMaterial) = MATERIAL_DIFFUSE in diffuse_materials,
    DiffuseTransmission(DiffuseTransmissionMaterial) = MATERIAL_DIFFUSE_TRANSMISSION in diffuse_transmission_materials,
    Mirror(MirrorMaterial) = MATERIAL_MIRROR in mirror_materials,
    Conductor(ConductorMaterial) = MATERIAL_CONDUCTOR in conductor_materials,
    Dielectric(DielectricMaterial) = MATERIAL_DIELECTRIC in dielectric_materials,
    Plastic(PlasticMaterial) = MATERIAL_PLASTIC in plastic_materials,
    Uber(UberMaterial) = MATERIAL_UBER in uber_materials,
    Translucent(TranslucentMaterial) = MATERIAL_TRANSLUCENT in translucent_materials,
    Fourier(FourierMaterial) = MATERIAL_FOURIER in fourier_materials,
    CoatedDiffuse(CoatedDiffuseMaterial) = MATERIAL_COATED_DIFFUSE in coated_diffuse_materials,
    CoatedConductor(CoatedConductorMaterial) = MATERIAL_COATED_CONDUCTOR in coated_conductor_materials,
    Standard(StandardMaterial) = MATERIAL_STANDARD in standard_materials,
    Unlit(UnlitMaterial) = MATERIAL_UNLIT in unlit_materials,
    Mix(MixMaterial) = MATERIAL_MIX in mix_materials,
}
