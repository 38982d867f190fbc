//! Reads what a compiled shader expects: its resources, their layouts, its entry points and its outputs.

use std::sync::atomic::AtomicUsize;

use ash::vk;
use glam::UVec3;
use smol_str::SmolStr;
use spirq::prelude::*;
use spirq::spirv::{Dim, ExecutionMode, ImageFormat};
use spirq::ty::{MatrixAxisOrder, ScalarType, StructType};

use crate::Scalar;
use crate::device::bindless::SHARED_BINDINGS;
use crate::error::suggestion;
use crate::layout::check::{Leaf, ShaderLayout};

/// A resource that a shader really uses.
pub(crate) struct Slot {
    pub name: SmolStr,
    pub kind: SlotKind,
    pub writable: bool,
    /// The address of the Rust layout that last passed the check, which is too slow to repeat each frame.
    pub checked: AtomicUsize,
}

pub(crate) enum SlotKind {
    /// `channels` is how many a write sets.
    Image {
        view: vk::ImageViewType,
        scalar: Scalar,
        channels: u32,
    },
    /// With the layout of one element, unless it is a byte-address buffer.
    Buffer(Option<ShaderLayout>),
    Constants(ShaderLayout),
    Structure,
    /// A buffer that the graph binds by itself, and reads back.
    Report(ReportKind),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ReportKind {
    PrintLog,
    Counters,
}

impl Slot {
    pub fn descriptor_type(&self) -> vk::DescriptorType {
        match self.kind {
            SlotKind::Image { .. } if self.writable => vk::DescriptorType::STORAGE_IMAGE,
            SlotKind::Image { .. } => vk::DescriptorType::SAMPLED_IMAGE,
            SlotKind::Buffer(_) | SlotKind::Report(_) => vk::DescriptorType::STORAGE_BUFFER,
            SlotKind::Constants(_) => vk::DescriptorType::UNIFORM_BUFFER,
            SlotKind::Structure => vk::DescriptorType::ACCELERATION_STRUCTURE_KHR,
        }
    }

    /// How HLSL spells its type, without template arguments.
    pub fn type_name(&self) -> String {
        let name = match self.kind {
            SlotKind::Image { view: vk::ImageViewType::TYPE_3D, .. } => "Texture3D",
            SlotKind::Image { view: vk::ImageViewType::TYPE_2D_ARRAY, .. } => "Texture2DArray",
            SlotKind::Image { .. } => "Texture2D",
            SlotKind::Buffer(Some(_)) | SlotKind::Report(_) => "StructuredBuffer",
            SlotKind::Buffer(None) => "ByteAddressBuffer",
            SlotKind::Constants(_) => "ConstantBuffer",
            SlotKind::Structure => "RaytracingAccelerationStructure",
        };
        format!("{}{name}", if self.writable { "RW" } else { "" })
    }
}

/// What all the stages of one pipeline expect.
#[derive(Default)]
pub(crate) struct Interface {
    /// In the order of their binding numbers.
    pub slots: Vec<Slot>,
    pub entries: Vec<(String, ExecutionModel)>,
    pub group_size: UVec3,
    /// Whether a stage reads the bindless table.
    pub uses_textures: bool,
    /// The index and type of each `SV_Target`.
    pub targets: Vec<(u32, Option<Scalar>)>,
}

impl Interface {
    /// Adds one module, from which the optimiser has removed what it does not use. The error says what is unsupported.
    pub fn add(&mut self, spirv: &[u32]) -> Result<(), String> {
        let entries = ReflectConfig::new().spv(spirv).ref_all_rscs(true).reflect();
        for entry in entries.map_err(|error| format!("its SPIR-V cannot be read: {error}"))? {
            for mode in entry.exec_modes.iter().filter(|mode| mode.exec_mode == ExecutionMode::LocalSize) {
                self.group_size = UVec3::from_array(std::array::from_fn(|axis| match mode.operands[axis].value {
                    ConstantValue::U32(size) => size,
                    _ => unreachable!("a group's size is a literal word"),
                }));
            }
            for variable in &entry.vars {
                self.add_variable(variable, entry.exec_model)?;
            }
            self.entries.push((entry.name, entry.exec_model));
        }
        self.slots.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(())
    }

    /// The name of each resource, with its descriptor set and binding number. The first entry for a name counts.
    pub fn places(&self) -> Vec<(String, (u32, u32))> {
        let own = (0..).zip(&self.slots).map(|(binding, slot)| (slot.name.to_string(), (0, binding)));
        own.chain((0..).zip(SHARED_BINDINGS).map(|(binding, name)| (name.to_owned(), (1, binding)))).collect()
    }

    fn add_variable(&mut self, variable: &Variable, stage: ExecutionModel) -> Result<(), String> {
        let name = variable.name().unwrap_or_default();
        match variable {
            Variable::Descriptor { desc_ty, ty, nbind, .. } if self.slots.iter().all(|slot| slot.name != name) => {
                if let Some((kind, writable)) = classify(name, desc_ty, ty, *nbind != 1)? {
                    self.slots.push(Slot { name: name.into(), kind, writable, checked: AtomicUsize::new(0) });
                } else {
                    self.uses_textures |= matches!(desc_ty, DescriptorType::SampledImage());
                }
            }
            Variable::Output { location, ty, .. } if stage == ExecutionModel::Fragment => {
                self.targets.push((location.loc(), vector(ty).map(|(scalar, _)| scalar)));
            }
            Variable::Input { .. } if stage == ExecutionModel::Vertex => {
                let semantic = name.trim_start_matches("in.var.");
                return Err(format!(
                    "the vertex shader has the input `{semantic}`; read vertices from a buffer by SV_VertexID"
                ));
            }
            Variable::PushConstant { .. } => {
                return Err(format!("`{name}` is a push constant; declare a ConstantBuffer"));
            }
            _ => {}
        }
        Ok(())
    }
}

/// A resource's kind and whether it is writable, or `None` if the shared set provides it.
fn classify(
    name: &str,
    descriptor: &DescriptorType,
    ty: &Type,
    is_array: bool,
) -> Result<Option<(SlotKind, bool)>, String> {
    let view = |dim, is_array| match (dim, is_array) {
        (Dim::Dim2D, false) => Ok(vk::ImageViewType::TYPE_2D),
        (Dim::Dim2D, true) => Ok(vk::ImageViewType::TYPE_2D_ARRAY),
        (Dim::Dim3D, _) => Ok(vk::ImageViewType::TYPE_3D),
        _ => Err(format!("`{name}` must be a Texture2D, a Texture2DArray or a Texture3D")),
    };
    let [textures, samplers, named_samplers @ ..] = SHARED_BINDINGS;
    Ok(Some(match (descriptor, ty) {
        (DescriptorType::SampledImage(), _) if is_array && name == textures => return Ok(None),
        (DescriptorType::Sampler(), _) if is_array && name == samplers || named_samplers.contains(&name) => {
            return Ok(None);
        }
        (DescriptorType::Sampler(), _) => {
            let (known, hint) = (named_samplers.join(", "), suggestion(name, named_samplers));
            return Err(format!(
                "a sampler is chosen by its name, and `{name}` is not one of {known} or {samplers}[]{hint}"
            ));
        }
        _ if is_array => return Err(format!("`{name}` is an array of resources, which only `{textures}[]` may be")),
        (DescriptorType::SampledImage(), Type::SampledImage(image)) => {
            let scalar = scalar(&image.scalar_ty).unwrap_or(Scalar::Float);
            (SlotKind::Image { view: view(image.dim, image.is_array)?, scalar, channels: 4 }, false)
        }
        (DescriptorType::StorageImage(_), Type::StorageImage(image)) => {
            let (scalar, channels) = element_of(image.fmt);
            (SlotKind::Image { view: view(image.dim, image.is_array)?, scalar, channels }, true)
        }
        (DescriptorType::UniformBuffer(), Type::Struct(block)) => {
            (SlotKind::Constants(layout(ty, block.nbyte().unwrap_or(0).next_multiple_of(16))), false)
        }
        (DescriptorType::StorageBuffer(_), _) if name == "lucerna_print_log" => {
            (SlotKind::Report(ReportKind::PrintLog), true)
        }
        (DescriptorType::StorageBuffer(_), _) if name == "pass_counters" => {
            (SlotKind::Report(ReportKind::Counters), true)
        }
        (DescriptorType::StorageBuffer(access), Type::Struct(block)) => {
            (SlotKind::Buffer(element(block)), *access != AccessType::ReadOnly)
        }
        (DescriptorType::AccelStruct(), _) => (SlotKind::Structure, false),
        _ => {
            return Err(format!(
                "`{name}` has a type that cannot be bound; use a texture, or a structured or constant buffer"
            ));
        }
    }))
}

/// The element type from which DXC guessed a storage image's format.
fn element_of(format: ImageFormat) -> (Scalar, u32) {
    let name = format!("{format:?}");
    let scalar = [("ui", Scalar::Uint), ("i", Scalar::Int)].into_iter().find(|(suffix, _)| name.ends_with(suffix));
    let channels = match format {
        ImageFormat::R32f | ImageFormat::R32ui | ImageFormat::R32i => 1,
        ImageFormat::Rg32f | ImageFormat::Rg32ui | ImageFormat::Rg32i => 2,
        _ => 4,
    };
    (scalar.map_or(Scalar::Float, |(_, scalar)| scalar), channels)
}

fn element(block: &StructType) -> Option<ShaderLayout> {
    let array = block.members.first()?.ty.as_array()?;
    let is_raw = block.name()?.ends_with("ByteAddressBuffer");
    (!is_raw).then(|| layout(&array.element_ty, array.stride.unwrap_or(0)))
}

fn layout(ty: &Type, size: usize) -> ShaderLayout {
    let [leaves, members] = [Listing::Leaves, Listing::Members].map(|listing| {
        let mut leaves = Vec::new();
        flatten(ty, String::new(), 0, listing, &mut leaves);
        leaves
    });
    ShaderLayout { size, is_struct: ty.is_struct(), leaves, members }
}

/// Which of a [`ShaderLayout`]'s lists is being made.
#[derive(Clone, Copy, PartialEq)]
enum Listing {
    Leaves,
    Members,
}

fn flatten(ty: &Type, path: String, offset: usize, listing: Listing, leaves: &mut Vec<Leaf>) {
    match ty {
        Type::Struct(inner) => {
            let path_of = if listing == Listing::Leaves { Leaf::field_path } else { Leaf::member_path };
            for member in &inner.members {
                if let Some(path) = path_of(&path, member.name.as_deref().unwrap_or_default()) {
                    flatten(&member.ty, path, offset + member.offset.unwrap_or(0), listing, leaves);
                }
            }
        }
        Type::Array(array) => {
            for index in 0..array.nelement.unwrap_or(0) as usize {
                let offset = offset + index * array.stride.unwrap_or(0);
                flatten(&array.element_ty, format!("{path}[{index}]"), offset, listing, leaves);
            }
        }
        Type::Matrix(matrix) => {
            // DXC swaps rows and columns, so SPIR-V's row-major is HLSL's column-major.
            let is_row_major = matrix.axis_order == Some(MatrixAxisOrder::ColumnMajor);
            let (rows, columns, stride) = (matrix.nvector, matrix.vector_ty.nscalar, matrix.stride.unwrap_or(0));
            if listing == Listing::Leaves {
                return leaves.push(Leaf::matrix(path, offset, (rows, columns), is_row_major, stride));
            }
            let element = Type::Scalar(matrix.vector_ty.scalar_ty.clone());
            for row in 0..rows as usize {
                for column in 0..columns as usize {
                    let (line, place) = if is_row_major { (row, column) } else { (column, row) };
                    let offset = offset + line * stride + place * size_of::<f32>();
                    flatten(&element, format!("{path}[{row}][{column}]"), offset, listing, leaves);
                }
            }
        }
        _ => leaves.push(match vector(ty) {
            Some((scalar, count)) => Leaf::vector(path, offset, scalar, count),
            None => Leaf { path, offset, type_name: ty.to_string(), vector: None },
        }),
    }
}

fn vector(ty: &Type) -> Option<(Scalar, u32)> {
    match ty {
        Type::Scalar(single) => Some((scalar(single)?, 1)),
        Type::Vector(vector) => Some((scalar(&vector.scalar_ty)?, vector.nscalar)),
        _ => None,
    }
}

fn scalar(ty: &ScalarType) -> Option<Scalar> {
    match ty {
        ScalarType::Float { bits: 32 } => Some(Scalar::Float),
        ScalarType::Integer { bits: 32, is_signed } => Some(if *is_signed { Scalar::Int } else { Scalar::Uint }),
        ScalarType::Integer { bits: 64, is_signed: false } => Some(Scalar::Uint64),
        _ => None,
    }
}
