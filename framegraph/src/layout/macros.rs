//! The macros that declare structs and constants for both languages.

/// Declares structs that shaders read.
///
/// Each is `#[repr(C, align(16))]`, `Pod`, `Copy`, `Debug` and `PartialEq`, and its `Default` is all zeros. A shader gets
/// the same struct with `#include "gpu/NAME.hlsl"`. Fields are `f32`, `u32`, `i32`, `u64`, glam's vectors, `Mat3`,
/// `Mat4` (used as `mul(matrix, vector)`), arrays, and other such structs.
///
/// ```
/// use lucerna_framegraph::{glam::Vec3, gpu_struct};
///
/// gpu_struct! {
///     /// Darkens the corners.
///     pub struct Vignette {
///         /// The colour of the corners.
///         pub tint: Vec3,
///         /// From 0 to 1.
///         pub strength: f32,
///     }
/// }
/// ```
///
/// Padding is explicit, in fields whose names start with `_`. A struct that lacks some does not compile:
///
/// ```compile_fail,E0080
/// lucerna_framegraph::gpu_struct! {
///     struct Blur { radius: f32 } // needs `_pad: [u32; 3]`
/// }
/// ```
#[macro_export]
macro_rules! gpu_struct {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty),* $(,)?
        }
    )*) => {$(
        #[repr(C, align(16))]
        #[derive(Clone, Copy, Debug, PartialEq)]
        $(#[$attribute])*
        $visibility struct $name {
            $($(#[$field_attribute])* $field_visibility $field: $type,)*
        }

        const _: () = {
            use $crate::{Field, GpuType, Layout, Shape, bytemuck, macro_support};

            assert!(
                ::core::mem::size_of::<$name>() == 0 $(+ ::core::mem::size_of::<$type>())*,
                concat!(
                    "`", stringify!($name), "` has hidden padding. Add `_pad: [u32; N]` fields until its size is a ",
                    "multiple of 16 bytes, and each Vec4, matrix and nested struct starts at such a multiple."
                )
            );
            // SAFETY: each field is `GpuType` and so `Pod`, for which all zeros is a valid value.
            unsafe impl bytemuck::Zeroable for $name {}
            // SAFETY: the struct is `repr(C)`, its fields are `Pod`, and the assertion above rules out padding.
            unsafe impl bytemuck::Pod for $name {}

            impl ::core::default::Default for $name {
                fn default() -> Self {
                    bytemuck::Zeroable::zeroed()
                }
            }

            impl GpuType for $name {
                const LAYOUT: &'static Layout = &Layout {
                    size: ::core::mem::size_of::<$name>(),
                    shape: Shape::Struct(stringify!($name), &[$(Field {
                        name: stringify!($field),
                        offset: ::core::mem::offset_of!($name, $field),
                        layout: <$type as GpuType>::LAYOUT,
                    }),*]),
                };
            }

            macro_support::submit!(macro_support::Generated {
                name: stringify!($name),
                module: module_path!(),
                text: || macro_support::declare_struct(<$name as GpuType>::LAYOUT),
            });
        };
    )*};
}

/// Declares a named group of `u32`, `i32` and `f32` constants, which a shader gets with `#include "gpu/GROUP.hlsl"`.
///
/// ```
/// lucerna_framegraph::gpu_constants! { Tiles {
///     /// The edge of a tile, in pixels.
///     pub const TILE_SIZE: u32 = 16;
/// } }
/// ```
#[macro_export]
macro_rules! gpu_constants {
    ($(
        $(#[$group_attribute:meta])*
        $group:ident { $($(#[$attribute:meta])* $visibility:vis const $name:ident: $type:ty = $value:expr;)* }
    )*) => {$(
        $($(#[$attribute])* $visibility const $name: $type = $value;)*

        $crate::macro_support::submit!($crate::macro_support::Generated {
            name: stringify!($group),
            module: module_path!(),
            text: || [$($crate::macro_support::declare_constant(stringify!($name), $name)),*].concat(),
        });
    )*};
}
