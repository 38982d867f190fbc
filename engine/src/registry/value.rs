//! A `gpu_struct!` value, and an array of such values, whose type is known only at run time.

use std::any::{TypeId, type_name};
use std::fmt;

use lucerna_framegraph::{Buffer, GpuType, Graph, Layout, Shape};

use crate::PackedBuffer;

/// A `gpu_struct!`, and the HLSL file that gives it meaning.
#[derive(Clone, Copy)]
pub struct RegisteredType {
    id: u32,
    file: &'static str,
    layout: &'static Layout,
    rust_type: TypeId,
    rust_name: &'static str,
    new_array: fn(&str) -> Box<dyn AnyArray>,
}

impl RegisteredType {
    /// The type `T`. Its `file` is looked up as a pass's shader is, and reloads as one does.
    pub fn of<T: GpuType + Send + Sync>(file: &'static str) -> Self {
        Self {
            id: const { Self::id_of::<T>() },
            file,
            layout: T::LAYOUT,
            rust_type: TypeId::of::<T>(),
            rust_name: type_name::<T>(),
            new_array: |name| Box::new(PackedBuffer::<T>::new(name)),
        }
    }

    /// The [`id`](Self::id) that `T` has.
    pub const fn id_of<T: GpuType>() -> u32 {
        // FNV-1a, which is short enough to run at compile time.
        const OFFSET_BASIS: u32 = 0x811c_9dc5;
        const PRIME: u32 = 0x0100_0193;
        let name = struct_name(T::LAYOUT).as_bytes();
        let (mut hash, mut next) = (OFFSET_BASIS, 0);
        while next < name.len() {
            hash = (hash ^ name[next] as u32).wrapping_mul(PRIME);
            next += 1;
        }
        hash >> 1 | 1
    }

    /// The number by which shaders know it: a hash of its name, so the same in every run. It is never 0 or `NONE`.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// The struct's name, in Rust and in HLSL.
    pub fn name(&self) -> &'static str {
        struct_name(self.layout)
    }

    /// Its HLSL file.
    pub fn file(&self) -> &'static str {
        self.file
    }

    /// The struct's fields.
    pub fn layout(&self) -> &'static Layout {
        self.layout
    }

    pub(super) fn rust_name(&self) -> &'static str {
        self.rust_name
    }

    pub(super) fn new_array(&self, name: &str) -> Box<dyn AnyArray> {
        (self.new_array)(name)
    }
}

impl PartialEq for RegisteredType {
    fn eq(&self, other: &Self) -> bool {
        (self.rust_type, self.file) == (other.rust_type, other.file)
    }
}

impl fmt::Debug for RegisteredType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} in {}", self.name(), self.file)
    }
}

const fn struct_name(layout: &Layout) -> &'static str {
    match layout.shape {
        Shape::Struct(name, _) => name,
        _ => panic!("a registered type is declared with `gpu_struct!`"),
    }
}

/// A value of any [`RegisteredType`].
#[derive(Clone, Debug, PartialEq)]
pub struct RegisteredValue {
    of: RegisteredType,
    bytes: Box<[u8]>,
}

impl RegisteredValue {
    /// A value of the type that [`RegisteredType::of`] makes of `T` and `file`.
    pub fn new<T: GpuType + Send + Sync>(value: T, file: &'static str) -> Self {
        Self { of: RegisteredType::of::<T>(file), bytes: bytemuck::bytes_of(&value).into() }
    }

    /// Its type.
    pub fn registered_type(&self) -> RegisteredType {
        self.of
    }

    /// The value, if it is a `T`.
    pub fn get<T: GpuType>(&self) -> Option<T> {
        (self.of.rust_type == TypeId::of::<T>()).then(|| bytemuck::pod_read_unaligned(&self.bytes))
    }

    /// The struct, laid out as its type's [`layout`](RegisteredType::layout) says.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The struct, for an editor to change field by field.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }
}

/// A [`PackedBuffer`] of any type. It stores zeros for bytes that are not of the type's size.
pub(super) trait AnyArray: Send + Sync {
    fn insert(&mut self, bytes: &[u8]) -> u32;
    fn set(&mut self, index: u32, bytes: &[u8]);
    fn remove(&mut self, index: u32);
    fn upload(&mut self, graph: &mut Graph) -> Buffer;
}

impl<T: GpuType + Send + Sync> AnyArray for PackedBuffer<T> {
    fn insert(&mut self, bytes: &[u8]) -> u32 {
        PackedBuffer::insert(self, read(bytes))
    }

    fn set(&mut self, index: u32, bytes: &[u8]) {
        PackedBuffer::set(self, index, read(bytes));
    }

    fn remove(&mut self, index: u32) {
        PackedBuffer::remove(self, index);
    }

    fn upload(&mut self, graph: &mut Graph) -> Buffer {
        PackedBuffer::upload(self, graph)
    }
}

fn read<T: GpuType>(bytes: &[u8]) -> T {
    bytemuck::try_pod_read_unaligned(bytes).unwrap_or(T::zeroed())
}
