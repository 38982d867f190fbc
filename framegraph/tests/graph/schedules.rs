//! Random programs on the device give what the CPU computes, in any valid order, with and without aliasing.

use std::time::Duration;

use lucerna_framegraph::compile::Schedule;
use lucerna_framegraph::glam::{Vec4, uvec2};
use lucerna_framegraph::*;

use crate::gpu_with;

const SHADER: &str = "
    Texture2D<uint> source; StructuredBuffer<uint> numbers; RWTexture2D<uint> target; RWStructuredBuffer<uint> sums;
    uint mixed() { return (source[uint2(0, 0)] * 3 + numbers[0]) & 0xffff; }
    [numthreads(8, 8, 1)] void to_image(uint2 p : SV_DispatchThreadID) { target[p] = mixed(); }
    [numthreads(1, 1, 1)] void to_buffer() { sums[0] += source[uint2(0, 0)]; }
    float4 vertex(uint i : SV_VertexID) : SV_Position { return float4(float2(i & 1, i >> 1) * 4 - 1, 0, 1); }
    uint pixel() : SV_Target { return mixed(); }";

/// Declares a random program, and returns some of its images, each with the value that all its texels must have.
fn declare(graph: &mut Graph, seed: u64) -> Vec<(Readback, u32)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut images: Vec<(Image, u32)> = Vec::new();
    let mut buffers = vec![(graph.upload("numbers", &[1u32]), 1)];
    let mut blank: Vec<Image> = Vec::new();
    for step in 0..40 {
        if blank.is_empty() {
            let image = graph.image(
                "image",
                ImageDesc::new(Format::R32Uint, uvec2(8, 8)).mips(random.u32(1..4)).layers(random.u32(1..3)),
            );
            let parts = (0..image.desc().mip_count)
                .flat_map(|mip| (0..image.desc().layer_count).map(move |layer| (mip, layer)));
            blank.extend(parts.map(|(mip, layer)| image.mip(mip).layer(layer)));
        }
        let is_reused = images.len() > 2 && random.u8(..4) == 0;
        let mut target = if is_reused { images.remove(random.usize(..images.len())).0 } else { blank.pop().unwrap() };
        let source = random.choice(&images[images.len().saturating_sub(5)..]);
        let buffer = random.usize(..buffers.len());
        let value = match (random.u8(..6), source) {
            (0, _) | (_, None) => {
                graph.clear_to(&mut target, Vec4::splat(step as f32));
                buffers.push((graph.upload("numbers", &[step]), step));
                step
            }
            (1, Some((source, value))) => {
                graph.copy(source, &mut target);
                graph
                    .compute("mix.hlsl")
                    .entry("to_buffer")
                    .read("source", source)
                    .read_write("sums", &mut buffers[buffer].0)
                    .dispatch(1);
                buffers[buffer].1 += value;
                *value
            }
            (kind, Some((source, value))) => {
                let inputs = Bindings::new().read("source", source).read("numbers", &buffers[buffer].0);
                if kind == 2 {
                    graph.raster("mix.hlsl").bind(&inputs).color(&mut target, Load::Discard).draw(3, 1);
                } else {
                    graph
                        .compute("mix.hlsl")
                        .entry("to_image")
                        .bind(&inputs)
                        .write("target", &mut target)
                        .dispatch(target.extent());
                }
                (value * 3 + buffers[buffer].1) & 0xffff
            }
        };
        images.push((target, value));
    }
    images.iter().rev().take(4).map(|(image, value)| (graph.read_back(image), *value)).collect()
}

fn check(gpu: &mut Gpu, results: Vec<(Readback, u32)>, case: &str) -> Result<()> {
    for (result, expected) in results {
        let texels = result.wait::<u32>(gpu)?;
        assert!(texels.iter().all(|&texel| texel == expected), "{case}: {texels:?} for {expected}");
    }
    Ok(())
}

#[test]
fn cutting_a_frame_into_submissions_never_changes_the_result() -> Result<()> {
    let mut gpu = gpu_with(&[("mix.hlsl", SHADER)]);
    for seed in 0..6 {
        for limit in [Duration::ZERO, Duration::MAX] {
            gpu.set_submission_limit(limit);
            let mut graph = gpu.graph();
            let results = declare(&mut graph, seed);
            gpu.submit(graph)?;
            check(&mut gpu, results, &format!("seed {seed}, {limit:?}"))?;
            let shaders = gpu.timings().passes.iter().filter(|pass| pass.name == "mix").count();
            assert_eq!(gpu.timings().submissions, if limit.is_zero() { shaders } else { 1 });
        }
    }
    Ok(())
}

#[test]
fn order_and_aliasing_never_change_the_result() -> Result<()> {
    let mut gpu = gpu_with(&[("mix.hlsl", SHADER)]);
    let mut saved = 0;
    for seed in 0..12 {
        for (shuffle, no_aliasing) in [(None, false), (None, true), (Some(seed), false), (Some(!seed), false)] {
            gpu.set_schedule(Schedule { shuffle, no_aliasing });
            let mut graph = gpu.graph();
            let results = declare(&mut graph, seed);
            gpu.submit(graph)?;
            check(&mut gpu, results, &format!("seed {seed}, {shuffle:?}"))?;
            let bytes = gpu.last_frame().unwrap().plan.transient_bytes;
            saved += bytes.unaliased.saturating_sub(bytes.allocated);
        }
    }
    assert!(saved > 0, "no memory was shared");
    Ok(())
}

/// Each frame is declared like the one before, but for one thing, which must take effect.
#[test]
fn a_frame_that_differs_in_one_thing_is_not_taken_for_the_last() -> Result<()> {
    let shader = "StructuredBuffer<uint> a, b; RWStructuredBuffer<uint> result; cbuffer settings { uint offset; };
                  [numthreads(1, 1, 1)] void main(uint i : SV_DispatchThreadID) { result[0] = a[0] * SCALE + b[0] + offset; }";
    let mut gpu = gpu_with(&[("sum.hlsl", shader)]);
    let owned = [DeviceBuffer::new(gpu.device(), "owned", 4)?, DeviceBuffer::new(gpu.device(), "owned", 4)?];
    let mut run = |[data, offset, scale, is_swapped, which]: [u32; 5]| -> Result<u32> {
        let mut graph = gpu.graph();
        let mut inputs = [graph.upload("input", &[data]), graph.import_buffer(&owned[which as usize])];
        graph.write(&mut inputs[1], 0, &[1000 * (which + 1)]);
        inputs.rotate_left(is_swapped as usize);
        let bag = Bindings::new().read("a", &inputs[0]).read("b", &inputs[1]).define("SCALE", scale);
        let mut result = graph.buffer::<u32>("result", 1);
        graph.compute("sum.hlsl").bind(&bag).constants(offset).write("result", &mut result).dispatch(1);
        let result = graph.read_back(&result);
        gpu.submit(graph)?;
        Ok(result.wait(&mut gpu)?[0])
    };
    let frames = [
        [1, 0, 2, 0, 0],
        [1, 0, 2, 0, 0],
        [3, 0, 2, 0, 0],
        [3, 50, 2, 0, 0],
        [3, 50, 4, 0, 0],
        [3, 50, 4, 1, 0],
        [3, 50, 4, 1, 1],
    ];
    assert_eq!(frames.map(|frame| run(frame).unwrap()), [1002, 1002, 1006, 1056, 1062, 4053, 8053]);
    Ok(())
}

#[test]
fn an_unchanged_frame_reuses_its_plan() -> Result<()> {
    let mut gpu = gpu_with(&[("mix.hlsl", SHADER)]);
    let [first, other, again] = [1, 2, 1].map(|seed| {
        let mut graph = gpu.graph();
        drop(declare(&mut graph, seed));
        gpu.submit(graph).unwrap();
        gpu.last_frame().unwrap()
    });
    assert!(std::sync::Arc::ptr_eq(&first, &again) && !std::sync::Arc::ptr_eq(&first, &other));
    gpu.wait_idle()
}
