//! One definition of each GPU struct: its layout in Rust, the HLSL generated from that, and the check against what the
//! shader compiler really emitted.

pub(crate) mod check;
pub(crate) mod floats;
pub(crate) mod hlsl;
mod macros;
pub(crate) mod members;

use bytemuck::Pod;

/// The type of one number in a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// `float`
    Float,
    /// `uint`
    Uint,
    /// `int`
    Int,
    /// `uint64_t`
    Uint64,
}

impl Scalar {
    /// The HLSL name of a vector of `count` of these: `float` for one, `float3` for three.
    pub fn hlsl(self, count: u32) -> String {
        let name = match self {
            Self::Float => "float",
            Self::Uint => "uint",
            Self::Int => "int",
            Self::Uint64 => "uint64_t",
        };
        if count == 1 { name.to_owned() } else { format!("{name}{count}") }
    }
}

/// How a Rust type lies in memory.
#[derive(Debug)]
pub struct Layout {
    /// The size in bytes, which is also the stride in an array.
    pub size: usize,
    /// What the bytes hold.
    pub shape: Shape,
}

/// What a [`Layout`] is made of.
#[derive(Debug)]
pub enum Shape {
    /// Bytes with no counterpart in HLSL, which are not checked.
    Opaque,
    /// A scalar, or a vector of that many.
    Vector(Scalar, u32),
    /// A square matrix of floats with that many columns, stored column after column.
    Matrix(u32),
    /// That many elements.
    Array(&'static Layout, usize),
    /// A struct, by name.
    Struct(&'static str, &'static [Field]),
}

/// One field of a struct. A name that starts with `_` marks padding.
#[derive(Debug)]
pub struct Field {
    /// The name, the same in Rust and HLSL.
    pub name: &'static str,
    /// The distance from the start of the struct, in bytes.
    pub offset: usize,
    /// The field's type.
    pub layout: &'static Layout,
}

/// A type that shaders can read. Declare structs with [`gpu_struct!`](crate::gpu_struct).
pub trait GpuType: Pod {
    /// How the type lies in memory.
    const LAYOUT: &'static Layout;
}

impl<T: GpuType, const N: usize> GpuType for [T; N] {
    const LAYOUT: &'static Layout = &Layout { size: size_of::<Self>(), shape: Shape::Array(T::LAYOUT, N) };
}

macro_rules! gpu_types {
    ($($type:ty => $shape:expr,)*) => {$(
        impl GpuType for $type {
            const LAYOUT: &'static Layout = &Layout { size: size_of::<Self>(), shape: $shape };
        }
    )*};
}

gpu_types! {
    u8 => Shape::Opaque,
    u16 => Shape::Opaque,
    half::f16 => Shape::Opaque,
    f32 => Shape::Vector(Scalar::Float, 1),
    u32 => Shape::Vector(Scalar::Uint, 1),
    i32 => Shape::Vector(Scalar::Int, 1),
    u64 => Shape::Vector(Scalar::Uint64, 1),
    glam::Vec2 => Shape::Vector(Scalar::Float, 2),
    glam::Vec3 => Shape::Vector(Scalar::Float, 3),
    glam::Vec4 => Shape::Vector(Scalar::Float, 4),
    glam::Quat => Shape::Vector(Scalar::Float, 4),
    glam::UVec2 => Shape::Vector(Scalar::Uint, 2),
    glam::UVec3 => Shape::Vector(Scalar::Uint, 3),
    glam::UVec4 => Shape::Vector(Scalar::Uint, 4),
    glam::IVec2 => Shape::Vector(Scalar::Int, 2),
    glam::IVec3 => Shape::Vector(Scalar::Int, 3),
    glam::IVec4 => Shape::Vector(Scalar::Int, 4),
    glam::Mat3 => Shape::Matrix(3),
    glam::Mat4 => Shape::Matrix(4),
}
