//! Raster passes.

use lucerna_framegraph::glam::{UVec2, Vec4, uvec2, vec4};
use lucerna_framegraph::*;

use crate::gpu_with;

const SHADER: &str = "
    StructuredBuffer<float4> positions;
    struct Corner { float4 position : SV_Position; nointerpolation uint instance : INSTANCE; };
    Corner vertex(uint vertex : SV_VertexID, uint instance : SV_InstanceID) {
        Corner corner = { positions[vertex], instance };
        return corner;
    }
    uint2 pixel(Corner corner, uint primitive : SV_PrimitiveID) : SV_Target { return uint2(corner.instance, primitive); }
    Texture2D<float> depth;
    float4 tint(Corner corner) : SV_Target {
        if (corner.position.x > 3) discard;
        return float4(depth[uint2(corner.position.xy)], 0, 0, 0.5);
    }";

/// Counter-clockwise with +y up: one triangle over the whole screen at `depth`, and one over its top half, nearer.
fn triangles(depth: f32) -> [Vec4; 6] {
    let corners = [
        (-1.0, -1.0, depth),
        (3.0, -1.0, depth),
        (-1.0, 3.0, depth),
        (-1.0, 0.0, 0.75),
        (5.0, 0.0, 0.75),
        (-1.0, 5.0, 0.75),
    ];
    corners.map(|(x, y, z)| vec4(x, y, z, 1.0))
}

fn targets(graph: &mut Graph) -> (Image, Image) {
    let ids = graph.image("ids", ImageDesc::new(Format::Rg32Uint, uvec2(4, 2)));
    let depth = graph.image("depth", ids.desc().format(Format::Depth32Float));
    (ids, depth)
}

#[test]
fn indirect_draws_see_their_instance_primitive_and_reversed_depth() -> Result<()> {
    let mut gpu = gpu_with(&[("draw.hlsl", SHADER)]);
    let mut graph = gpu.graph();
    let positions = graph.upload("positions", [triangles(0.5), triangles(0.25)].as_flattened());
    let indices = graph.upload("indices", &[0u32, 1, 2, 3, 4, 5]);
    // Two triangles as instance 7, a farther one as instance 8, and a draw beyond the count.
    let commands = graph.upload("commands", &[[6u32, 1, 0, 0, 7], [3, 1, 0, 6, 8], [6, 1, 0, 0, 9]]);
    let count = graph.upload("count", &[2u32]);
    let (mut ids, mut depth) = targets(&mut graph);
    let pass = graph.raster("draw.hlsl").color(&mut ids, Load::ZERO).depth(&mut depth, Load::ZERO).cull(Cull::Back);
    pass.read("positions", &positions).indices(&indices).draw_indirect_count((&commands, 0), (&count, 0), 3);
    let (ids, depth) = (graph.read_back(&ids), graph.read_back(&depth));
    gpu.submit(graph)?;
    assert_eq!(ids.wait::<UVec2>(&mut gpu)?, [[uvec2(7, 1); 4], [uvec2(7, 0); 4]].concat());
    assert_eq!(depth.wait::<f32>(&mut gpu)?, [[0.75; 4], [0.5; 4]].concat());
    Ok(())
}

#[test]
fn culling_follows_the_winding() -> Result<()> {
    let mut gpu = gpu_with(&[("draw.hlsl", SHADER)]);
    for (cull, clockwise, is_drawn) in
        [(Cull::Back, false, true), (Cull::Front, false, false), (Cull::Back, true, false)]
    {
        let mut graph = gpu.graph();
        let positions = graph.upload("positions", &triangles(0.5));
        let (_, mut depth) = targets(&mut graph);
        let pass = graph.raster("draw.hlsl").pixel_entry(None).depth(&mut depth, Load::ZERO);
        pass.cull(cull).clockwise(clockwise).read("positions", &positions).draw(3, 1);
        let depth = graph.read_back(&depth);
        gpu.submit(graph)?;
        assert_eq!(depth.wait::<f32>(&mut gpu)?[0] > 0.0, is_drawn, "{cull:?}, clockwise: {clockwise}");
    }
    Ok(())
}

#[test]
fn a_blended_draw_keeps_to_its_scissor_and_reads_the_depth_that_it_tests() -> Result<()> {
    let mut gpu = gpu_with(&[("draw.hlsl", SHADER)]);
    let mut graph = gpu.graph();
    let positions = graph.upload("positions", &triangles(0.5));
    let (ids, mut depth) = targets(&mut graph);
    let mut color = graph.image("color", ids.desc().format(Format::Rgba16Float));
    graph.clear_to(&mut depth, Vec4::splat(0.25));
    graph.clear_to(&mut color, Vec4::splat(2.0));
    let pass =
        graph.raster("draw.hlsl").pixel_entry(Some("tint")).color(&mut color, Load::Keep).blend(Blend::Premultiplied);
    let draw = Draw { scissor: Some(uvec2(1, 1)..uvec2(100, 100)), ..Draw::new(0..3) };
    pass.depth_read(&depth).read("depth", &depth).read("positions", &positions).draw_each([draw]);
    let color = graph.read_back(&color);
    gpu.submit(graph)?;
    let reds: Vec<_> = color.wait_texels(&mut gpu)?.iter().map(|texel| texel.x).collect();
    assert_eq!(reds, [2.0, 2.0, 2.0, 2.0, 2.0, 1.25, 1.25, 2.0]);
    Ok(())
}
