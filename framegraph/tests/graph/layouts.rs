//! Structs whose Rust and HLSL layouts differ are refused, with both shown side by side.

use lucerna_framegraph::glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use lucerna_framegraph::*;

use crate::{assert_says, gpu_with};

gpu_struct! {
    struct SharedSlot { direction: Vec3, strength: f32 }
    struct PaddedVector { direction: Vec3, _pad: u32, strength: f32, _tail: [u32; 3] }
    struct Straddling { from: Vec3, to: Vec3, uv: Vec2 }
    struct Taps { offsets: [Vec2; 4] }
    struct Basis { rotation: Mat3, _pad: [u32; 3] }
    struct Camera { to_world: Mat4 }
    struct Range { near: f32, far: f32, _pad: [u32; 2] }
    struct Nested { range: Range, gain: f32, _pad: [u32; 3] }
    struct Colors { colors: [Vec4; 2], ranges: [Range; 2] }
}

#[derive(Clone, Copy)]
enum As {
    Constants,
    Element,
}

/// Binds a `T` where the shader has the struct `S` of `declaration`, and reads the float `S.member`.
fn bind<T: GpuType + Default>(how: As, declaration: &str, member: &str) -> Result<(), String> {
    let (binding, value) = match how {
        As::Constants => ("ConstantBuffer<S> data;", "data"),
        As::Element => ("StructuredBuffer<S> data;", "data[0]"),
    };
    let main = format!("[numthreads(1, 1, 1)] void main() {{ result[0] = {value}.{member}; }}");
    let mut gpu =
        gpu_with(&[("use.hlsl", &format!("{declaration}\n{binding}\nRWStructuredBuffer<float> result;\n{main}"))]);
    let mut graph = gpu.graph();
    let (data, mut result) = (graph.upload("list", &[T::default()]), graph.buffer::<f32>("result", 1));
    let pass = graph.compute("use.hlsl").write("result", &mut result);
    match how {
        As::Constants => pass.constants(T::default()).dispatch(1),
        As::Element => pass.read("data", &data).dispatch(1),
    }
    gpu.submit(graph).map(drop).map_err(|error| error.to_string())
}

fn generated(name: &str) -> String {
    format!("#include \"gpu/{name}.hlsl\"\ntypedef {name} S;")
}

/// Checks that the error has a marked line with these two sides, whatever the spacing.
#[track_caller]
fn assert_differs(result: Result<(), String>, rust: &str, hlsl: &str) {
    let error = result.expect_err("the difference went unnoticed");
    let words = error.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_says(&words, &["pass `use`", "layout of `data`", &format!("> {rust} | {hlsl}")]);
}

#[test]
fn a_float_after_a_float3_shares_its_slot() {
    let hlsl = "struct S { float3 direction; float strength; };";
    assert_eq!(bind::<SharedSlot>(As::Constants, hlsl, "strength"), Ok(()));
    assert_differs(bind::<PaddedVector>(As::Constants, hlsl, "strength"), "16 float strength", "12 float strength");
    assert_eq!(bind::<PaddedVector>(As::Constants, &generated("PaddedVector"), "strength"), Ok(()));
}

#[test]
fn a_vector_may_not_straddle_a_slot_in_a_constant_buffer() {
    let result = bind::<Straddling>(As::Constants, &generated("Straddling"), "uv.x");
    assert_differs(result.clone(), "12 float3 to", "16 float3 to");
    assert_differs(result, "24 float2 uv", "32 float2 uv");
    assert_eq!(bind::<Straddling>(As::Element, &generated("Straddling"), "uv.x"), Ok(()));
}

#[test]
fn elements_of_a_float2_array_take_a_slot_each_in_a_constant_buffer() {
    assert_differs(
        bind::<Taps>(As::Constants, &generated("Taps"), "offsets[1].x"),
        "8 float2 offsets[1]",
        "16 float2 offsets[1]",
    );
    assert_eq!(bind::<Taps>(As::Element, &generated("Taps"), "offsets[1].x"), Ok(()));
    assert_eq!(bind::<Colors>(As::Constants, &generated("Colors"), "ranges[1].far"), Ok(()));
}

#[test]
fn matrices_must_agree_in_stride_and_order() {
    let result = bind::<Basis>(As::Constants, &generated("Basis"), "rotation._m00");
    assert_differs(
        result,
        "0 float3x3 (columns 12 bytes apart) rotation",
        "0 float3x3 (columns 16 bytes apart) rotation",
    );
    assert_eq!(bind::<Basis>(As::Element, &generated("Basis"), "rotation._m00"), Ok(()));
    let result = bind::<Camera>(As::Constants, "struct S { row_major float4x4 to_world; };", "to_world._m00");
    assert_differs(result, "0 float4x4 (columns 16 bytes apart) to_world", "0 float4x4 (rows 16 bytes apart) to_world");
}

#[test]
fn a_nested_struct_is_checked_to_its_last_field() {
    let unpadded = "struct Range { float near, far; }; struct S { Range range; float gain; };";
    assert_differs(bind::<Nested>(As::Element, unpadded, "gain"), "16 float gain", "8 float gain");
    let swapped = "struct Range { float far, near; float2 pad; }; struct S { Range range; float gain; };";
    assert_differs(bind::<Nested>(As::Constants, swapped, "gain"), "0 float range.near", "0 float range.far");
    assert_eq!(bind::<Nested>(As::Element, &generated("Nested"), "gain"), Ok(()));
}

#[test]
fn a_missing_tail_pad_changes_the_stride() {
    let hlsl = "struct S { float near, far; };";
    assert_differs(bind::<Range>(As::Element, hlsl, "far"), "16 bytes in all", "8 bytes in all");
    assert_eq!(bind::<Range>(As::Constants, hlsl, "far"), Ok(()));
}

#[test]
fn types_and_counts_of_fields_must_agree() {
    assert_differs(
        bind::<Range>(As::Constants, "struct S { float near; uint far; };", "far"),
        "4 float far",
        "4 uint far",
    );
    assert_differs(bind::<Range>(As::Constants, "struct S { float near; };", "near"), "4 float far", "-");
    assert_differs(bind::<u32>(As::Element, "typedef float4 S;", "x"), "0 uint", "0 float4");
}
