//! `printf`, in each kind of shader.

use lucerna_framegraph::glam::{UVec2, uvec2};
use lucerna_framegraph::*;

use crate::{assert_says, gpu_with};

const SIZE: UVec2 = uvec2(8, 8);

const COMPUTE: &str = r#"
    #define SHOW(value) printf(#value " = %g", value)
    struct Pair { uint count; float2 place; };
    RWTexture2D<float> image;
    [numthreads(8, 8, 1)] void main(uint2 p : SV_DispatchThreadID) {
        uint calls = 0;
        Pair pair = { 0xfffffffe, 0.5, -1 };
        printf("at %u, call %d\n", p, calls++);
        SHOW(pair.place);
        printf("%x %.1f", pair.count, float2x2(1, 2, 3, 4));
        printf("%f and %f", 1.5);
        image[p] = calls;
    }
    [numthreads(8, 8, 1)] void chatter(uint2 p : SV_DispatchThreadID) {
        for (uint line_number = 0; line_number < 10000; line_number++) printf("%u", line_number);
        image[p] = 0;
    }"#;

const RASTER: &str = r#"
    float4 vertex(uint index : SV_VertexID) : SV_Position {
        printf("vertex %u", index);
        return float4(index == 1 ? 3 : -1, index == 2 ? 3 : -1, 0, 1);
    }
    float pixel(float4 position : SV_Position) : SV_Target { printf("pixel %.1f", position.xy); return 1; }"#;

const RAYS: &str = r#"
    RaytracingAccelerationStructure scene;
    RWTexture2D<float> image;
    struct Payload { float value; };
    [shader("raygeneration")] void main() {
        RayDesc ray = { float3(0, 0, 0), 0, float3(0, 0, 1), 100 };
        Payload payload = { 7 };
        TraceRay(scene, 0, 0xff, 0, 1, 0, ray, payload);
        printf("traced %u", DispatchRaysIndex().xy);
        image[DispatchRaysIndex().xy] = payload.value;
    }
    [shader("miss")] void sky(inout Payload payload) { printf("missed with %g", payload.value); }"#;

/// Runs one frame of `passes`, and returns its lines and its first texel.
fn printed(gpu: &mut Gpu, passes: impl Fn(&mut Graph, &mut Image)) -> Result<(Vec<String>, f32)> {
    let mut graph = gpu.graph();
    let mut image = graph.image("image", ImageDesc::new(Format::R32Float, SIZE));
    passes(&mut graph, &mut image);
    let texels = graph.read_back(&image);
    let frame = gpu.submit(graph)?;
    let texel = texels.wait(gpu)?[0];
    let lines = gpu.take_printed_lines();
    assert!(lines.iter().all(|line| line.frame == frame));
    Ok((lines.iter().map(|line| format!("{}: {}", line.pass, line.text)).collect(), texel))
}

#[test]
fn only_the_picked_pixel_prints_and_only_in_passes_that_run() -> Result<()> {
    let mut gpu = gpu_with(&[("a.hlsl", COMPUTE)]);
    let passes = |graph: &mut Graph, image: &mut Image| {
        let mut unread = graph.image("unread", image.desc());
        graph.compute("a.hlsl").name("culled").write("image", &mut unread).dispatch(SIZE);
        graph.compute("a.hlsl").write("image", image).dispatch(SIZE);
    };
    assert_eq!(printed(&mut gpu, passes)?, (vec![], 1.0));

    gpu.set_print_pixel(Some(uvec2(3, 5)));
    let compile_seconds = gpu.compile_seconds();
    let (lines, calls) = printed(&mut gpu, passes)?;
    let wrong = "a: a.hlsl:11: \"%f and %f\" takes 2 values, and is given 1";
    assert_eq!(lines, ["a: at 3, 5, call 0", "a: pair.place = 0.5, -1", "a: fffffffe 1.0, 2.0, 3.0, 4.0", wrong]);
    assert_eq!((calls, gpu.compile_seconds()), (1.0, compile_seconds));

    let (lines, _) = printed(&mut gpu, |graph, image| {
        graph.compute("a.hlsl").entry("chatter").write("image", image).dispatch(SIZE);
    })?;
    let (last, kept) = lines.split_last().unwrap();
    assert!(kept.len() > 1000 && kept.iter().enumerate().all(|(number, line)| *line == format!("a: {number}")));
    assert_says(last, &[&format!("{} more lines", 10000 - kept.len())]);

    gpu.set_print_pixel(None);
    assert!(printed(&mut gpu, passes)?.0.is_empty());
    Ok(())
}

#[test]
fn raster_and_ray_tracing_stages_print() -> Result<()> {
    let mut gpu = gpu_with(&[("draw.hlsl", RASTER), ("rays.hlsl", RAYS)]);
    gpu.set_print_pixel(Some(uvec2(2, 0)));
    let (lines, _) = printed(&mut gpu, |graph, image| {
        graph.clear(image);
        graph.raster("draw.hlsl").color(image, Load::Keep).draw(3, 1);
    })?;
    assert_eq!(lines, ["draw: vertex 2", "draw: pixel 2.5, 0.5"]);

    let tlas = Tlas::new(gpu.device(), "scene", 1)?;
    let (lines, _) = printed(&mut gpu, |graph, image| {
        let instances = graph.upload::<TlasInstance>("instances", &[]);
        graph.build_tlas(&tlas, &BlasTable::new([None]), &instances, 0);
        let (scene, table) = (graph.import_tlas(&tlas), ShaderTable::new().miss("sky"));
        graph.ray_tracing("rays.hlsl", &table).read("scene", &scene).write("image", image).dispatch(SIZE);
    })?;
    assert_eq!(lines, ["rays: missed with 7", "rays: traced 2, 0"]);
    Ok(())
}
