//! Compute passes, transfers, and resources that outlive a frame.

use lucerna_framegraph::glam::{Mat4, UVec2, Vec3, Vec4, uvec2, uvec3, vec3, vec4};
use lucerna_framegraph::*;

use crate::gpu_with;

gpu_struct! {
    struct Tint { color: Vec3, gain: f32 }
    struct Placed { transform: Mat4, tint: Tint, count: u32, _pad: [u32; 3] }
}

gpu_constants! { Offsets {
    const OFFSET: f32 = 0.5;
    const LARGEST: u32 = u32::MAX;
} }

const ADD_ONE: &str = "
    Texture2D<float4> source;
    RWTexture2D<float4> target;
    [numthreads(8, 8, 1)] void main(uint2 p : SV_DispatchThreadID) { target[p] = source[p] + 1; }";

fn small(format: Format) -> ImageDesc {
    ImageDesc::new(format, uvec2(5, 3))
}

#[test]
fn generated_structs_and_constants_reach_the_shader() -> Result<()> {
    let shader = r#"
        #include "gpu/Placed.hlsl"
        #include "gpu/Tint.hlsl"
        #include "gpu/Offsets.hlsl"
        ConstantBuffer<Placed> constants;
        StructuredBuffer<Placed> list;
        RWStructuredBuffer<float4> results;
        [numthreads(1, 1, 1)] void main() {
            results[0] = mul(constants.transform, float4(constants.tint.color, 1));
            results[1] = float4(list[1].tint.gain + OFFSET, list[1].count, LARGEST == 0xffffffff, 0);
        }"#;
    let mut gpu = gpu_with(&[("structs.hlsl", shader)]);
    let mut graph = gpu.graph();
    let tint = Tint { color: vec3(1.0, 2.0, 3.0), gain: 4.0 };
    let placed = Placed { transform: Mat4::from_translation(Vec3::X * 10.0), tint, count: 7, ..Default::default() };
    let list = graph.upload("list", &[Placed::default(), placed]);
    let mut results = graph.buffer::<Vec4>("results", 2);
    graph.compute("structs.hlsl").constants(placed).read("list", &list).write("results", &mut results).dispatch(1);
    let results = graph.read_back(&results);
    gpu.submit(graph)?;
    assert_eq!(results.wait::<Vec4>(&mut gpu)?, [vec4(11.0, 2.0, 3.0, 1.0), vec4(4.5, 7.0, 1.0, 0.0)]);
    Ok(())
}

#[test]
fn writable_textures_take_any_format_without_annotations() -> Result<()> {
    let shader = "
        RWTexture2D<float4> four; RWTexture2D<float2> two; RWTexture2D<float> one; RWTexture2D<uint> counts;
        RWTexture2D<float3> three;
        [numthreads(8, 8, 1)] void main(uint2 p : SV_DispatchThreadID) {
            four[p] += 0.25; two[p] = float2(-1, 1); one[p] = 1; three[p] = float3(1, 2, 0.5);
            if (all(p < uint2(5, 3))) InterlockedAdd(counts[uint2(0, 0)], 1);
        }";
    let mut gpu = gpu_with(&[("formats.hlsl", shader)]);
    let mut graph = gpu.graph();
    let formats = [Format::Rgba16Float, Format::Rg16Snorm, Format::R8Unorm, Format::Rg11B10Float, Format::R32Uint];
    let [mut four, mut two, mut one, mut three, mut counts] = formats.map(|format| graph.image("image", small(format)));
    graph.clear_to(&mut four, Vec4::ONE);
    graph.clear(&mut counts);
    let pass =
        graph.compute("formats.hlsl").read_write("four", &mut four).write("two", &mut two).write("one", &mut one);
    pass.write("three", &mut three).read_write("counts", &mut counts).dispatch(four.extent());
    let results = [four, two, one, three, counts].map(|image| graph.read_back(&image));
    gpu.submit(graph)?;
    let expected =
        [[1.25; 4], [-1.0, 1.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0], [1.0, 2.0, 0.5, 1.0], [15.0, 0.0, 0.0, 1.0]];
    for (result, expected) in results.iter().zip(expected) {
        assert_eq!(result.wait_texels(&mut gpu)?[0].to_array(), expected);
    }
    Ok(())
}

#[test]
fn a_bag_adds_edges_only_for_what_the_shader_uses() -> Result<()> {
    let shader = r#"
        #include "lib/../lib/shared.hlsl"
        #include "lib/shared.hlsl"
        #include "generated.hlsl"
        RWStructuredBuffer<uint> result;
        [numthreads(1, 1, 1)] void main() {
        #if ON
            result[0] = used[0] + EXTRA + scale;
        #endif
        }"#;
    let shared =
        "#pragma once\nStructuredBuffer<uint> used;\nStructuredBuffer<uint> unused;\ncbuffer view { uint scale; };";
    let mut gpu = gpu_with(&[("passes/sum.hlsl", shader), ("lib/shared.hlsl", shared)]);
    let mut graph = gpu.graph();
    let (used, unused) = (graph.upload("used", &[1u32]), graph.upload("unused", &[2u32]));
    let bag = Bindings::new().read("used", &used).read("unused", &unused).uniform("view", 100u32);
    let bag = bag.define("ON", true).include("generated.hlsl", "#define EXTRA 10");
    let mut result = graph.buffer::<u32>("result", 1);
    graph.compute("passes/sum.hlsl").bind(&bag).read("unused", &unused).write("result", &mut result).dispatch(1);
    let result = graph.read_back(&result);
    gpu.submit(graph)?;
    assert_eq!(result.wait::<u32>(&mut gpu)?, [111]);
    let ran: Vec<_> = gpu.timings().passes.iter().map(|pass| &pass.name).collect();
    assert_eq!(ran, ["upload used", "sum", "read back result"]);
    Ok(())
}

#[test]
fn a_pyramid_is_built_one_mip_level_at_a_time() -> Result<()> {
    let shader = "
        Texture2D<float> source; RWTexture2D<float> target; SamplerState sampler_linear_clamp;
        [numthreads(8, 8, 1)] void main(uint2 p : SV_DispatchThreadID) {
            uint2 size; target.GetDimensions(size.x, size.y);
            target[p] = source.SampleLevel(sampler_linear_clamp, (p + 0.5) / size, 0);
        }";
    let mut gpu = gpu_with(&[("halve.hlsl", shader)]);
    let mut graph = gpu.graph();
    let layers = graph.image("pyramid", ImageDesc::new(Format::R32Float, uvec2(8, 8)).all_mips().layers(2));
    let mut tops = Vec::new();
    for layer in 0..2 {
        let pyramid = layers.layer(layer);
        let texels: Vec<f32> = (0..64).map(|texel| (texel + 100 * layer) as f32).collect();
        graph.write_image(&mut pyramid.mip(0), &texels);
        for level in 1..4 {
            let mut target = pyramid.mip(level);
            graph
                .compute("halve.hlsl")
                .read("source", &pyramid.mip(level - 1))
                .write("target", &mut target)
                .dispatch(target.extent());
        }
        tops.push(graph.read_back(&pyramid.mip(3)));
    }
    gpu.submit(graph)?;
    assert_eq!([tops[0].wait::<f32>(&mut gpu)?, tops[1].wait(&mut gpu)?], [[31.5], [131.5]]);
    Ok(())
}

#[test]
fn history_carries_each_frame_to_the_next_and_restarts_on_resize() -> Result<()> {
    let mut gpu = gpu_with(&[("add.hlsl", ADD_ONE)]);
    let mut results = Vec::new();
    for width in [4, 4, 4, 6, 6] {
        let mut graph = gpu.graph();
        let (previous, mut current) = graph.history_image("count", small(Format::Rgba16Float).size(uvec2(width, 2)));
        graph.compute("add.hlsl").read("source", &previous).write("target", &mut current).dispatch(previous.extent());
        results.push((previous.is_fresh(), graph.read_back(&current)));
        gpu.submit(graph)?;
    }
    for ((is_fresh, result), expected) in results.iter().zip([1.0, 2.0, 3.0, 1.0, 2.0]) {
        assert_eq!((*is_fresh, result.wait_texels(&mut gpu)?[0].x), (expected == 1.0, expected));
    }
    Ok(())
}

#[test]
fn writes_to_an_owned_buffer_land_in_order_and_stay() -> Result<()> {
    let mut gpu = gpu_with(&[]);
    let owned = DeviceBuffer::of::<u32>(gpu.device(), "owned", 8)?;
    let mut graph = gpu.graph();
    let mut buffer = graph.import_buffer(&owned);
    graph.write_ranges(&mut buffer, &[1u32, 2, 3, 4, 5, 6, 7, 8], &[0..2, 3..4, 6..8]);
    graph.write(&mut buffer, 4, &[20u32]);
    gpu.submit(graph)?;
    gpu.wait_idle()?;
    assert_eq!(gpu.timings().passes.len(), 2, "rising ranges share a pass, and the overlapping write has its own");

    let mut graph = gpu.graph();
    let buffer = graph.import_buffer(&owned);
    let result = graph.read_back(&buffer);
    gpu.submit(graph)?;
    assert_eq!(result.wait::<u32>(&mut gpu)?, [1, 20, 0, 4, 0, 0, 7, 8]);
    Ok(())
}

#[test]
fn a_buffer_made_with_contents_needs_little_staging_memory() -> Result<()> {
    let mut gpu = gpu_with(&[]);
    let contents: Vec<u32> = (0..3_000_001).collect();
    let owned = DeviceBuffer::with_contents(gpu.device(), "owned", &contents)?;
    assert!(gpu.device().memory_usage().allocated_bytes < owned.size() + (5 << 20));
    let mut graph = gpu.graph();
    let buffer = graph.import_buffer(&owned);
    let result = graph.read_back(&buffer);
    gpu.submit(graph)?;
    assert!(!buffer.is_fresh() && result.wait::<u32>(&mut gpu)? == contents);
    Ok(())
}

#[test]
fn bindless_textures_are_sampled_by_index_and_their_slots_reused() -> Result<()> {
    let shader = "
        Texture2D<float4> textures[]; SamplerState samplers[];
        StructuredBuffer<uint3> lookups; RWStructuredBuffer<float> results;
        [numthreads(3, 1, 1)] void main(uint i : SV_DispatchThreadID) {
            uint3 lookup = lookups[i];
            results[i] = textures[NonUniformResourceIndex(lookup.x)]
                .SampleLevel(samplers[NonUniformResourceIndex(lookup.y)], float2(1.25, 0.5), lookup.z).r * 255;
        }";
    let mut gpu = gpu_with(&[("look.hlsl", shader)]);
    let mut graph = gpu.graph();
    let first = graph.add_texture("first", Format::R8Unorm, uvec2(2, 1), &[&[10, 20], &[30]]);
    let second = graph.add_texture("second", Format::R8Unorm, uvec2(2, 1), &[&[40, 50]]);
    let sampler = |wrap_u| SamplerDesc { filter: SamplerFilter::Nearest, wrap_u, wrap_v: SamplerWrap::Black }.index();
    let lookups = [(&first, SamplerWrap::Repeat, 0), (&first, SamplerWrap::Clamp, 1), (&second, SamplerWrap::Clamp, 0)];
    let lookups =
        graph.upload("lookups", &lookups.map(|(texture, wrap, mip)| uvec3(texture.index(), sampler(wrap), mip)));
    let mut results = graph.buffer::<f32>("results", 3);
    graph.compute("look.hlsl").read("lookups", &lookups).write("results", &mut results).dispatch(3);
    let results = graph.read_back(&results);
    let slot = first.index();
    drop(first);
    gpu.submit(graph)?;
    assert_eq!(results.wait::<f32>(&mut gpu)?.into_iter().map(f32::round).collect::<Vec<_>>(), [10.0, 30.0, 50.0]);

    let graph = gpu.graph();
    gpu.submit(graph)?;
    gpu.wait_idle()?;
    assert_eq!(gpu.graph().add_texture("third", Format::R8Unorm, UVec2::ONE, &[&[0]]).index(), slot);
    Ok(())
}

#[test]
fn a_dispatch_runs_the_fewest_groups_that_hold_its_threads() -> Result<()> {
    let shader = "RWByteAddressBuffer count; [numthreads(8, 4, 2)] void main() { count.InterlockedAdd(0, 1); }";
    let mut gpu = gpu_with(&[("count.hlsl", shader)]);
    let mut graph = gpu.graph();
    let mut count = graph.upload("count", &[0u32]);
    graph.compute("count.hlsl").read_write("count", &mut count).dispatch(uvec3(17, 4, 3));
    let count = graph.read_back(&count);
    gpu.submit(graph)?;
    assert_eq!(count.wait::<u32>(&mut gpu)?, [24 * 4 * 4]);
    Ok(())
}

#[test]
fn threads_past_the_end_of_a_buffer_read_zeros_and_write_nothing() -> Result<()> {
    let shader = "
        StructuredBuffer<uint> source; RWStructuredBuffer<uint> target;
        [numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID) { target[i] = 1 + source[i * 100000000]; }";
    let mut gpu = gpu_with(&[("careless.hlsl", shader)]);
    assert!(gpu.device().info().bounds_checks);
    let mut graph = gpu.graph();
    let [source, mut target, neighbour] = [5u32, 0, 9].map(|value| graph.upload("list", &[value; 2]));
    graph.compute("careless.hlsl").read("source", &source).write("target", &mut target).dispatch(1000);
    let results = [target, neighbour].map(|buffer| graph.read_back(&buffer));
    gpu.submit(graph)?;
    assert_eq!([results[0].wait::<u32>(&mut gpu)?, results[1].wait(&mut gpu)?], [[6, 1], [9, 9]]);
    Ok(())
}

#[test]
fn an_indirect_dispatch_takes_its_size_from_the_gpu() -> Result<()> {
    let shader = "RWByteAddressBuffer count; [numthreads(4, 1, 1)] void main() { count.InterlockedAdd(0, 1); }";
    let mut gpu = gpu_with(&[("count.hlsl", shader)]);
    let mut graph = gpu.graph();
    let groups = graph.upload("groups", &[0u32, 3, 2, 1]);
    let mut count = graph.persistent_buffer::<u32>("count", 1);
    graph.compute("count.hlsl").read_write("count", &mut count).dispatch_indirect(&groups, 4);
    let count = graph.read_back(&count);
    gpu.submit(graph)?;
    assert_eq!(count.wait::<u32>(&mut gpu)?, [24]);
    Ok(())
}

#[test]
fn copies_convert_and_scale_images() -> Result<()> {
    let mut gpu = gpu_with(&[]);
    let mut graph = gpu.graph();
    let mut large = graph.image("large", small(Format::Rgba32Float));
    let mut same = graph.image("same", large.desc());
    let mut reduced = graph.image("reduced", ImageDesc::new(Format::Rgba16Float, UVec2::ONE));
    graph.clear_to(&mut large, vec4(1.0, 2.0, 3.0, 4.0));
    graph.copy(&large, &mut same);
    graph.copy(&same, &mut reduced);
    let result = graph.read_back(&reduced);
    gpu.submit(graph)?;
    assert_eq!(result.wait_texels(&mut gpu)?, [vec4(1.0, 2.0, 3.0, 4.0)]);
    Ok(())
}

#[test]
fn steady_frames_allocate_nothing_and_a_large_upload_is_given_back() -> Result<()> {
    let mut gpu = gpu_with(&[("add.hlsl", ADD_ONE)]);
    let mut run = |frames: u32, upload_bytes: usize| -> Result<MemoryUsage> {
        for _ in 0..frames {
            let mut graph = gpu.graph();
            let upload = graph.upload_with::<u8>("upload", upload_bytes, |mapped| mapped.fill(1));
            graph.keep(&upload);
            let (previous, mut current) = graph.history_image("count", small(Format::Rgba16Float));
            graph
                .compute("add.hlsl")
                .read("source", &previous)
                .write("target", &mut current)
                .dispatch(previous.extent());
            gpu.submit(graph)?;
            gpu.wait_idle()?;
        }
        Ok(gpu.device().memory_usage())
    };
    let loaded = run(1, 24 << 20)?;
    let settled = run(140, 1000)?;
    assert!(loaded.allocated_bytes > 48 << 20 && settled.allocated_bytes < 4 << 20, "{loaded:?}, then {settled:?}");
    assert_eq!(run(70, 1000)?, settled);
    Ok(())
}

#[test]
fn a_buffer_is_copied_into_a_depth_image_and_its_stage_is_timed() -> Result<()> {
    let mut gpu = gpu_with(&[]);
    let depths: Vec<f32> = (0..15).map(|index| index as f32 / 16.0).collect();
    let mut graph = gpu.graph();
    assert_eq!(graph.stage_ms("copying"), None);
    graph.set_stage("copying");
    let (buffer, mut image) = (graph.upload("depths", &depths), graph.image("depth", small(Format::Depth32Float)));
    graph.copy_texels(&buffer, &mut image);
    let copied = graph.read_back(&image);
    gpu.submit(graph)?;
    assert_eq!(copied.wait::<f32>(&mut gpu)?, depths);
    let graph = gpu.graph();
    assert!(graph.stage_ms("copying").is_some() && graph.stage_ms("another").is_none());
    Ok(())
}
