//! A graph that waits for its shaders while other frames run.

use lucerna_framegraph::glam::{UVec2, Vec4};
use lucerna_framegraph::*;

use crate::{assert_says, gpu_with};

const LOOK: &str = "
    Texture2D<float4> textures[];
    StructuredBuffer<uint> place;
    RWStructuredBuffer<float4> seen;
    [numthreads(1, 1, 1)] void main() { seen[0] = textures[place[0]].Load(0); }";

#[test]
fn a_graph_waits_for_its_shaders_and_keeps_its_textures_while_other_frames_run() -> Result<()> {
    let mut gpu = gpu_with(&[("look.hlsl", LOOK)]);
    let mut other = Gpu::new(gpu.device(), ShaderSources::new())?;
    let desc = ImageDesc::new(Format::Rgba16Float, UVec2::ONE);
    let texture = BindlessTexture::new(gpu.device(), "half", desc)?;
    let mut graph = gpu.graph();
    let mut painted = graph.image("painted", desc);
    graph.clear_to(&mut painted, Vec4::splat(0.5));
    graph.fill_texture(&texture, &painted);
    gpu.submit(graph)?;

    let mut graph = gpu.graph();
    let (place, mut seen) = (graph.upload("place", &[texture.index()]), graph.buffer::<Vec4>("seen", 1));
    graph.compute("look.hlsl").read("place", &place).write("seen", &mut seen).dispatch(1);
    let seen = graph.read_back(&seen);
    drop(texture);
    let (compilation, seconds) = (gpu.compile_in_background(&graph), gpu.compile_seconds());
    let mut other_frames = 0;
    while !compilation.is_finished() || other_frames < 3 {
        let empty = other.graph();
        other.submit(empty)?;
        other.wait_idle()?;
        other_frames += 1;
    }
    assert_eq!((compilation.done(), compilation.total()), (1, 1));
    assert_eq!(gpu.compile_in_background(&graph).total(), 0);
    gpu.submit(graph)?;
    assert_eq!(gpu.compile_seconds(), seconds, "nothing was left to compile");
    assert_eq!(seen.wait::<Vec4>(&mut gpu)?, [Vec4::splat(0.5)]);
    assert_eq!(gpu.frames_running()?, 0);
    Ok(())
}

#[test]
fn a_shader_that_breaks_in_the_background_fails_the_submit() {
    let mut gpu = gpu_with(&[("broken.hlsl", "oops")]);
    let mut graph = gpu.graph();
    graph.compute("broken.hlsl").dispatch(1);
    let compilation = gpu.compile_in_background(&graph);
    while !compilation.is_finished() {
        std::thread::yield_now();
    }
    assert_says(&gpu.submit(graph).unwrap_err().to_string(), &["broken.hlsl:1", "oops"]);
}
