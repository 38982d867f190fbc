//! Acceleration structures, ray-tracing pipelines and ray queries.

use lucerna_framegraph::glam::{Affine3A, Vec2, Vec3, vec2, vec3};
use lucerna_framegraph::*;

use crate::gpu_with;

/// Ray `i` starts at x = 10 i and looks along +z.
const COMMON: &str = "
    RaytracingAccelerationStructure scene;
    RWStructuredBuffer<float2> hits;
    RayDesc ray(uint i) { RayDesc ray = { float3(10 * i, 0, 0), 0, float3(0, 0, 1), 100 }; return ray; }";

const PIPELINE: &str = r#"
    #include "common.hlsl"
    struct Payload { float2 hit; };
    struct Record { float tag; };
    struct Unused { float unused; };
    [[vk::shader_record_ext]] ConstantBuffer<Record> record;
    [shader("raygeneration")] void main() {
        uint i = DispatchRaysIndex().x;
        Payload payload = { float2(0, 0) };
        TraceRay(scene, 0, 0xff, 0, 1, i % 2, ray(i), payload);
        hits[i] = payload.hit;
    }
    [shader("miss")] void even(inout Payload payload) { payload.hit = -1; }
    [shader("miss")] void odd(inout Payload payload) { payload.hit = -2; }
    [shader("closesthit")] void face(inout Payload payload, BuiltInTriangleIntersectionAttributes at) {
        payload.hit = float2(RayTCurrent(), record.tag);
    }
    [shader("anyhit")] void hole(inout Payload payload, BuiltInTriangleIntersectionAttributes at) { IgnoreHit(); }
    [shader("intersection")] void inside() { Unused at = { 0 }; ReportHit(2.5, 0, at); }
    [shader("closesthit")] void box(inout Payload payload, Unused at) { payload.hit = float2(RayTCurrent(), record.tag); }"#;

const QUERY: &str = r#"
    #include "common.hlsl"
    [numthreads(2, 1, 1)] void main(uint i : SV_DispatchThreadID) {
        RayQuery<RAY_FLAG_FORCE_OPAQUE> query;
        query.TraceRayInline(scene, 0, 0xff, ray(i));
        query.Proceed();
        bool hit = query.CommittedStatus() == COMMITTED_TRIANGLE_HIT;
        hits[i] = hit ? float2(query.CommittedRayT(), query.CommittedInstanceID()) : -1;
    }"#;

pub fn gpu() -> Gpu {
    gpu_with(&[("common.hlsl", COMMON), ("pipeline.hlsl", PIPELINE), ("query.hlsl", QUERY)])
}

/// One triangle around the z axis, after a vertex and some indices that belong to no mesh.
pub fn triangle(graph: &mut Graph, z: f32) -> [BlasGeometry; 1] {
    let positions =
        graph.upload("positions", &[Vec3::ZERO, vec3(-1.0, -1.0, z), vec3(2.0, -1.0, z), vec3(-1.0, 2.0, z)]);
    let index_buffer = graph.upload("indices", &[0u32, 0, 0, 1, 2]);
    [BlasGeometry::Triangles { positions, stride: 12, vertices: 1..4, index_buffer, indices: 2..5, opaque: true }]
}

pub fn at(x: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::X * x)
}

#[test]
fn a_pipeline_runs_each_kind_of_shader_with_its_own_record() -> Result<()> {
    let mut gpu = gpu();
    let mut graph = gpu.graph();
    let triangle = triangle(&mut graph, 5.0);
    let buffer = graph.upload("boxes", &[vec3(-1.0, -1.0, 2.0), vec3(1.0, 1.0, 3.0)]);
    let boxes = [BlasGeometry::Boxes { buffer, boxes: 0..1, opaque: true }];
    let (mesh, solid) =
        (Blas::new(gpu.device(), "mesh", &triangle, false)?, Blas::new(gpu.device(), "solid", &boxes, false)?);
    graph.build_blas(&mesh, &triangle);
    graph.build_blas(&solid, &boxes);
    let instances = [
        TlasInstance::new(0, at(0.0), 0).record(3000, 0),
        TlasInstance::new(0, at(10.0), 1).record(1, TlasInstance::FORCE_NOT_OPAQUE),
        TlasInstance::new(1, at(20.0), 2).record(2, 0),
    ];
    let instances = graph.upload("instances", &instances);
    let tlas = Tlas::new(gpu.device(), "scene", 8)?;
    graph.build_tlas(&tlas, &BlasTable::new([&mesh, &solid]), &instances, 3);
    gpu.submit(graph)?;

    let table = (ShaderTable::new().miss("even").miss("odd"))
        .hit_group(HitGroup::triangles().closest_hit("face"))
        .hit_group(HitGroup::triangles().closest_hit("face").any_hit("hole"))
        .hit_group(HitGroup::procedural("inside").closest_hit("box"))
        .records(&HitRecords::new((0..4000).map(|record| (record % 3, record as f32))));
    for is_indirect in [false, true] {
        let mut graph = gpu.graph();
        let (scene, mut hits) = (graph.import_tlas(&tlas), graph.buffer::<Vec2>("hits", 5));
        let size = graph.upload("size", &[5u32, 1, 1]);
        let pass = graph.ray_tracing("pipeline.hlsl", &table).read("scene", &scene).write("hits", &mut hits);
        if is_indirect {
            pass.dispatch_indirect(&size, 0)
        } else {
            pass.dispatch(5)
        }
        let hits = graph.read_back(&hits);
        gpu.submit(graph)?;
        let expected = [vec2(5.0, 3000.0), Vec2::splat(-2.0), vec2(2.5, 2.0), Vec2::splat(-2.0), Vec2::NEG_ONE];
        assert_eq!(hits.wait::<Vec2>(&mut gpu)?, expected);
    }
    Ok(())
}

#[test]
fn a_trace_from_a_miss_shader_is_refused() {
    let nested = PIPELINE.replace("payload.hit = -2;", "TraceRay(scene, 0, 0xff, 0, 1, 0, ray(0), payload);");
    let mut gpu = gpu_with(&[("common.hlsl", COMMON), ("nested.hlsl", &nested)]);
    let mut graph = gpu.graph();
    graph.ray_tracing("nested.hlsl", &ShaderTable::new().miss("even").miss("odd")).dispatch(1);
    crate::assert_says(&gpu.submit(graph).unwrap_err().to_string(), &["`odd` calls TraceRay"]);
}

#[test]
fn ray_queries_follow_refits_of_both_levels() -> Result<()> {
    let mut gpu = gpu();
    let tlas = Tlas::new(gpu.device(), "scene", 1)?;
    let mut mesh = None;
    for (z, x, expected) in
        [(5.0, 0.0, [vec2(5.0, 42.0), Vec2::NEG_ONE]), (8.0, 10.0, [Vec2::NEG_ONE, vec2(8.0, 42.0)])]
    {
        let mut graph = gpu.graph();
        let triangle = triangle(&mut graph, z);
        match &mesh {
            Some(mesh) => graph.refit_blas(mesh, &triangle),
            None => graph.build_blas(mesh.insert(Blas::new(gpu.device(), "mesh", &triangle, true)?), &triangle),
        }
        let instances = graph.upload("instances", &[TlasInstance::new(0, at(x), 42)]);
        let (scene, mut hits) =
            (graph.refit_tlas(&tlas, &BlasTable::new(&mesh), &instances, 1), graph.buffer::<Vec2>("hits", 2));
        graph.compute("query.hlsl").read("scene", &scene).write("hits", &mut hits).dispatch(2);
        let hits = graph.read_back(&hits);
        if gpu.device().info().ray_query {
            gpu.submit(graph)?;
            assert_eq!(hits.wait::<Vec2>(&mut gpu)?, expected);
        } else {
            assert!(gpu.submit(graph).unwrap_err().to_string().contains("it needs ray queries"));
            break;
        }
    }
    Ok(())
}

#[test]
fn a_compacted_structure_is_met_like_its_source() -> Result<()> {
    let mut gpu = gpu();
    let mut graph = gpu.graph();
    let geometry = triangle(&mut graph, 5.0);
    let mesh = Blas::new(gpu.device(), "mesh", &geometry, false)?;
    graph.build_blas(&mesh, &geometry);
    assert!(graph.compact_blas(&mesh).is_none());
    gpu.submit(graph)?;
    gpu.wait_idle()?;

    let mut graph = gpu.graph();
    let geometry = triangle(&mut graph, 7.0);
    graph.build_blas(&mesh, &geometry);
    graph.compact_blas(&mesh);
    crate::assert_says(&gpu.submit(graph).unwrap_err().to_string(), &["`mesh` has been built again"]);

    let mut graph = gpu.graph();
    let compact = graph.compact_blas(&mesh).unwrap();
    assert!(compact.size() <= mesh.size());
    drop(mesh);
    let tlas = Tlas::new(gpu.device(), "scene", 1)?;
    let instances = graph.upload("instances", &[TlasInstance::new(0, at(0.0), 0)]);
    graph.build_tlas(&tlas, &BlasTable::new([&compact]), &instances, 1);
    gpu.submit(graph)?;
    assert_eq!(distances(&mut gpu, &tlas, 2)?, [5.0, -1.0]);

    let mut graph = gpu.graph();
    let geometry = triangle(&mut graph, 7.0);
    graph.build_blas(&compact, &geometry);
    crate::assert_says(&gpu.submit(graph).unwrap_err().to_string(), &["mesh", "it is compacted"]);
    Ok(())
}

#[test]
fn a_device_without_ray_tracing_says_so() -> Result<()> {
    let device = Device::new(&DeviceOptions { validate: true, without_ray_tracing: true, ..Default::default() })?;
    assert!(!device.info().ray_pipeline && !device.info().ray_query);
    assert!(
        Tlas::new(&device, "scene", 1).is_err_and(|error| error.to_string().contains("no acceleration structures"))
    );
    let mut gpu = Gpu::new(&device, ShaderSources::new().file("common.hlsl", COMMON).file("query.hlsl", QUERY))?;
    let mut graph = gpu.graph();
    graph.compute("query.hlsl").dispatch(1);
    assert!(gpu.submit(graph).is_err_and(|error| error.to_string().contains("it needs ray queries")));
    gpu.wait_idle()
}

/// The distance at which each of `count` rays meets `tlas`, or a negative number.
pub fn distances(gpu: &mut Gpu, tlas: &Tlas, count: u32) -> Result<Vec<f32>> {
    let table = ShaderTable::new().miss("even").miss("odd").hit_group(HitGroup::triangles().closest_hit("face"));
    let table = table.records(&HitRecords::new([(0, 0.0f32)]));
    let mut graph = gpu.graph();
    let (scene, mut hits) = (graph.import_tlas(tlas), graph.buffer::<Vec2>("hits", count as usize));
    graph.ray_tracing("pipeline.hlsl", &table).read("scene", &scene).write("hits", &mut hits).dispatch(count);
    let hits = graph.read_back(&hits);
    gpu.submit(graph)?;
    Ok(hits.wait::<Vec2>(gpu)?.iter().map(|hit| hit.x.max(-1.0)).collect())
}
