//! What a `--post` shader is given, with no pipeline around it.

use std::time::{Duration, Instant};

use lucerna::content::{Camera, TriangleMesh};
use lucerna::engine::{Mesh, Transform, World};
use lucerna::framegraph::{Format, Result};
use lucerna::glam::{Vec3, Vec4, vec3};
use lucerna::passes::post::post;
use lucerna::passes::testing::Harness;

use crate::support::{Folder, assert_says};

const TARGET: &str = "RWTexture2D<float4> target;";
const MAIN: &str = "[numthreads(8, 8, 1)] void main(uint2 p : SV_DispatchThreadID)";

/// Far longer than a reload takes: it only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

/// Shaders in a folder, which run on a 4x4 image of ones, two units in front of a wall.
struct Darkroom {
    folder: Folder,
    harness: Harness,
}

impl Darkroom {
    fn new() -> Self {
        let mut world = World::new();
        world.spawn((Camera::perspective(0.2), Transform::at(2.0 * Vec3::Z)));
        world.spawn((Mesh::new(TriangleMesh::quad()),));
        Self { folder: Folder::new(), harness: Harness::new(world, 4, 4) }
    }

    fn save(&self, name: &str, text: &str) {
        self.folder.write("draft", text);
        std::fs::rename(self.folder.path("draft"), self.folder.path(&format!("{name}.hlsl"))).unwrap();
    }

    /// Runs the shaders in order, and returns the first pixel.
    fn run(&mut self, names: &[&str]) -> Result<Vec3> {
        let Harness { gpu, renderer, world } = &mut self.harness;
        let mut graph = gpu.graph();
        let pixels = renderer.declare(&mut graph, world, |frame| {
            let mut image = frame.image("ones", Format::Rgba16Float);
            frame.graph.clear_to(&mut image, Vec4::ONE);
            for name in names {
                image = post(frame, image, &self.folder.path(&format!("{name}.hlsl")));
            }
            frame.graph.read_back(&image)
        });
        gpu.submit(graph)?;
        Ok(pixels.wait_texels(gpu)?[0].truncate())
    }
}

#[test]
fn a_shader_has_its_last_output_its_own_resources_and_the_time() -> Result<()> {
    let mut room = Darkroom::new();
    let inputs = "#include \"lib/view.hlsl\"\nTexture2D<float4> source, previous; RWTexture2D<uint> runs;";
    let body = "{ target[p] = float4(previous[p].x + source[p].x, ++runs[p], view.time, 1); }";
    room.save("sum", &format!("{inputs} {TARGET} {MAIN} {body}"));
    room.harness.world.set_time(2.5);
    assert_eq!(room.run(&["sum", "sum"])?, vec3(1.0, 1.0, 2.5));
    assert_eq!(room.run(&["sum", "sum"])?, vec3(3.0, 2.0, 2.5));
    // It starts again after a frame without it.
    room.run(&[])?;
    assert_eq!(room.run(&["sum"])?, vec3(1.0, 1.0, 2.5));

    let count =
        "[numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID) { if (i < 16) InterlockedAdd(bins[1], i); }";
    room.save("count", &format!("#pragma size bins 2\nRWStructuredBuffer<uint> bins; {count}"));
    let fill = "[numthreads(2, 2, 2)] void main(uint3 cell : SV_DispatchThreadID) { fog[cell] = cell.xz; }";
    room.save("fill", &format!("#pragma threads 6 2 8\nRWTexture3D<float2> fog; {fill}"));
    let body = "{ target[p] = float4(bins[1], fog[uint3(5, 1, 7)], 1); }";
    room.save("look", &format!("StructuredBuffer<uint> bins; Texture3D<float2> fog; {TARGET} {MAIN} {body}"));
    assert_eq!(room.run(&["count", "fill", "look"])?, vec3(120.0, 5.0, 7.0));
    Ok(())
}

#[test]
fn kernels_of_each_dimension_trace_and_their_rays_are_counted() -> Result<()> {
    let mut room = Darkroom::new();
    let head = "#include \"lib/trace.hlsl\"\n#include \"lib/view.hlsl\"\nRWStructuredBuffer<uint> hits;";
    let hit = "InterlockedAdd(hits[0], round(trace_closest(camera_ray(2.1)).t))";
    room.save("line", &format!("{head} TRACE_KERNEL(uint index) {{ if (index < 16) {hit}; }}"));
    let body = "{ if (all(cell < 3)) InterlockedAdd(cubes[0], cell.z * trace_shadow(camera_ray(2.1))); }";
    let head = head.replace("hits", "cubes");
    room.save("cube", &format!("#pragma threads 3 3 3\n{head} TRACE_KERNEL(uint3 cell) {body}"));
    let body = "{ target[p] = float4(hits[0], cubes[0], 0, 1); }";
    room.save("look", &format!("StructuredBuffer<uint> hits, cubes; {TARGET} {MAIN} {body}"));
    room.harness.renderer.counts_rays = true;
    for tracer in room.harness.tracers() {
        room.harness.renderer.options.tracer = tracer;
        room.harness.renderer.forget_view();
        assert_eq!(room.run(&["line", "cube", "look"])?, vec3(32.0, 27.0, 0.0), "{tracer}");
        let counts = lucerna::engine::tracing::RayCounts::of(room.harness.gpu.counters());
        assert_eq!((counts.closest, counts.shadow), (16, 27), "{tracer}");

        let cost = room.harness.frame(|frame| lucerna::passes::traversal_cost(frame).radiance).at(1, 1);
        assert!(cost.x >= 1.0 && cost.y >= 1.0 && cost.z == cost.x + cost.y, "{tracer}: {cost}");
    }
    Ok(())
}

#[test]
fn an_edit_may_add_an_image() -> Result<()> {
    let mut room = Darkroom::new();
    room.save("edited", &format!("{TARGET} {MAIN} {{ target[p] = 2; }}"));
    room.harness.gpu.set_hot_reload(true);
    assert_eq!(room.run(&["edited"])?.x, 2.0);
    room.save("edited", &format!("{TARGET} RWTexture2D<float> added; {MAIN} {{ target[p] = added[p] + 3; }}"));
    let start = Instant::now();
    while room.run(&["edited"])?.x != 3.0 {
        assert!(start.elapsed() < PATIENCE && room.harness.gpu.reload_errors().is_empty(), "the edit never showed");
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}

#[test]
fn advice_is_about_the_shader() {
    let mut room = Darkroom::new();
    let mistakes = [
        ("Texture2D<float> nowhere;", "nowhere[p]", "declare it as an RWTexture2D"),
        ("cbuffer a { float x; }; cbuffer b { float y; };", "x + y", "in one `cbuffer`"),
        ("RWTexture2D<float4> source;", "source[p]", "make it a Texture2D"),
        ("RWTexture3D<float> fog;", "fog[p.xyy]", "`#pragma size fog 32 32 32`"),
        ("RWTexture2D<int> marks;", "marks[p]", "use uint or float"),
        ("RWTexture2D<float3> glow;", "(glow[p] = 1).x", "float4"),
        ("", "view.time", "#include \"lib/view.hlsl\""),
        ("TRACE_KERNEL(uint2 p) {}", "0", "#include \"lib/trace.hlsl\""),
        ("struct Own { float2 a; }; StructuredBuffer<Own> instances;", "instances[0].a.x", "\"gpu/NAME.hlsl\""),
    ];
    for (number, (declarations, value, advice)) in mistakes.into_iter().enumerate() {
        let name = format!("mistake{number}");
        room.save(&name, &format!("{declarations} {TARGET} {MAIN} {{ target[p] = {value}; }}"));
        let error = room.run(&[&name]).unwrap_err().to_string();
        assert_says(&error, advice);
        assert!(error.contains(&format!("{name}.hlsl")) || error.contains("layout"), "{error}");
        assert!(!error.contains("add `."), "{error}");
    }
    room.save("slip", &format!("RWTexture2D<float4> traget; {MAIN} {{ traget[p] = 1; }}"));
    assert_says(&room.run(&["slip"]).unwrap_err().to_string(), "did you mean `target`?");
}
