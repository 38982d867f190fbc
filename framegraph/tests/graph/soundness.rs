//! Safe calls that would hand the driver something invalid are errors, or are made harmless.

use lucerna_framegraph::glam::{Vec3, uvec2};
use lucerna_framegraph::*;

use crate::rays::{at, distances, gpu, triangle};
use crate::{assert_says, gpu_with};

#[track_caller]
fn assert_refused(gpu: &mut Gpu, parts: &[&str], declare: impl FnOnce(&mut Graph)) {
    let mut graph = gpu.graph();
    declare(&mut graph);
    assert_says(&gpu.submit(graph).expect_err("the frame ran").to_string(), parts);
}

/// A structure for one triangle, which is not built.
fn unbuilt(gpu: &mut Gpu) -> Result<Blas> {
    let geometry = triangle(&mut gpu.graph(), 5.0);
    Blas::new(gpu.device(), "mesh", &geometry, true)
}

fn build_top(graph: &mut Graph, tlas: &Tlas, table: &BlasTable, indices: &[u64]) {
    let place = |(ray, &blas)| TlasInstance { blas, ..TlasInstance::new(0, at(10.0 * ray as f32), 0) };
    let instances = graph.upload("instances", &Vec::from_iter(indices.iter().enumerate().map(place)));
    graph.refit_tlas(tlas, table, &instances, indices.len() as u32);
}

#[test]
fn a_top_level_keeps_its_structures_alive_and_hides_instances_of_none() -> Result<()> {
    let mut gpu = gpu();
    let (tlas, mesh) = (Tlas::new(gpu.device(), "scene", 5)?, unbuilt(&mut gpu)?);
    let mesh_bytes = mesh.size();
    let mut graph = gpu.graph();
    let geometry = triangle(&mut graph, 5.0);
    graph.build_blas(&mesh, &geometry);
    let table = BlasTable::new([None, Some(&mesh)]);
    build_top(&mut graph, &tlas, &table, &[0, 1, 2, u32::MAX.into(), 1 << 32 | 1]);
    gpu.submit(graph)?;
    assert_eq!(distances(&mut gpu, &tlas, 5)?, [-1.0, 5.0, -1.0, -1.0, -1.0]);

    // A refit may show what was hidden.
    let mut graph = gpu.graph();
    build_top(&mut graph, &tlas, &table, &[1, 0, 1, 0, 0]);
    gpu.submit(graph)?;
    assert_eq!(distances(&mut gpu, &tlas, 3)?, [5.0, -1.0, 5.0]);

    let used = |gpu: &mut Gpu| gpu.wait_idle().map(|()| gpu.device().memory_usage().allocated_bytes);
    let before = used(&mut gpu)?;
    drop((mesh, table));
    assert_eq!(used(&mut gpu)?, before);
    assert_eq!(distances(&mut gpu, &tlas, 3)?, [5.0, -1.0, 5.0]);
    let before = used(&mut gpu)?;
    drop(tlas);
    assert!(used(&mut gpu)? + mesh_bytes < before);
    Ok(())
}

#[test]
fn a_structure_counts_as_built_only_once_a_frame_that_builds_it_has_run() -> Result<()> {
    let mut gpu = gpu();
    let (tlas, mesh) = (Tlas::new(gpu.device(), "scene", 1)?, unbuilt(&mut gpu)?);
    let mut graph = gpu.graph();
    let geometry = triangle(&mut graph, 5.0);
    graph.build_blas(&mesh, &geometry);
    gpu.prepare(&graph)?;
    graph.compute("absent.hlsl").dispatch(1);
    assert!(gpu.submit(graph).is_err());

    assert_refused(&mut gpu, &["refits `mesh`", "never been built"], |graph| {
        let geometry = triangle(graph, 5.0);
        graph.refit_blas(&mesh, &geometry);
    });
    let table = BlasTable::new([&mesh]);
    assert_refused(&mut gpu, &["`mesh`", "never been built"], |graph| build_top(graph, &tlas, &table, &[0]));
    assert_refused(&mut gpu, &["no structure"], |graph| build_top(graph, &tlas, &BlasTable::default(), &[0]));
    Ok(())
}

#[test]
fn a_build_must_be_of_what_its_structure_was_made_for() -> Result<()> {
    let mut gpu = gpu();
    let mesh = unbuilt(&mut gpu)?;
    let cases = [
        (12, 0..4, true, "differ"),
        (12, 1..4, false, "differ"),
        (4, 1..4, true, "stride"),
        (12, 2..5, true, "outside"),
    ];
    for (stride, vertices, opaque, problem) in cases {
        assert_refused(&mut gpu, &["`mesh`", problem], |graph| {
            let (positions, index_buffer) =
                (graph.upload("positions", &[Vec3::ZERO; 4]), graph.upload("indices", &[0u32; 3]));
            graph.build_blas(
                &mesh,
                &[BlasGeometry::Triangles { positions, stride, vertices, index_buffer, indices: 0..3, opaque }],
            );
        });
    }
    assert_refused(&mut gpu, &["`mesh`", "differ"], |graph| {
        let buffer = graph.upload("boxes", &[Vec3::ZERO, Vec3::ONE]);
        graph.build_blas(&mesh, &[BlasGeometry::Boxes { buffer, boxes: 0..1, opaque: true }]);
    });

    let (second, from_earlier_frame) = (unbuilt(&mut gpu)?, triangle(&mut gpu.graph(), 5.0));
    assert_refused(&mut gpu, &["stale handle"], |graph| {
        let geometry = triangle(graph, 5.0);
        graph.build_blas(&mesh, &geometry);
        graph.build_blas(&second, &from_earlier_frame);
    });
    Ok(())
}

#[test]
fn nothing_from_another_device_gets_into_a_frame() -> Result<()> {
    let (mut gpu, mut other) = (gpu(), gpu());
    let desc = ImageDesc::new(Format::R8Unorm, uvec2(1, 1));
    let (image, buffer) =
        (DeviceImage::new(other.device(), "image", desc)?, DeviceBuffer::new(other.device(), "buffer", 4)?);
    let (texture, mesh) = (BindlessTexture::new(other.device(), "texture", desc)?, unbuilt(&mut other)?);
    let (tlas, own_tlas) = (Tlas::new(other.device(), "scene", 1)?, Tlas::new(gpu.device(), "own", 1)?);
    let mut refused = |name, declare: &dyn Fn(&mut Graph)| assert_refused(&mut gpu, &[name, "another device"], declare);
    refused("`image`", &|graph| _ = graph.import_image(&image));
    refused("`buffer`", &|graph| _ = graph.import_buffer(&buffer));
    refused("`scene`", &|graph| _ = graph.import_tlas(&tlas));
    refused("`mesh`", &|graph| build_top(graph, &own_tlas, &BlasTable::new([&mesh]), &[0]));
    refused("`mesh`", &|graph| {
        let geometry = triangle(graph, 5.0);
        graph.build_blas(&mesh, &geometry);
    });
    refused("`texture`", &|graph| {
        let source = graph.persistent_image("source", desc);
        graph.fill_texture(&texture, &source);
    });

    let mut graph = other.graph();
    let numbers = graph.upload("numbers", &[1u32]);
    let numbers = graph.read_back(&numbers);
    let errors = [gpu.prepare(&graph).err(), gpu.submit(other.graph()).err()];
    other.submit(graph)?;
    for error in errors.into_iter().chain([numbers.wait::<u32>(&mut gpu).err()]) {
        assert_says(&error.expect("an error").to_string(), &["another device"]);
    }
    Ok(())
}

#[test]
fn transfers_keep_out_of_structures_and_within_their_resources() -> Result<()> {
    let mut gpu = gpu();
    let tlas = Tlas::new(gpu.device(), "scene", 1)?;
    assert_refused(&mut gpu, &["`scene` is an acceleration structure"], |graph| {
        let mut scene = graph.import_tlas(&tlas);
        graph.fill(&mut scene, 7);
    });
    assert_refused(&mut gpu, &["copied to itself"], |graph| {
        let mut numbers = graph.upload("numbers", &[1u32]);
        graph.copy(&numbers.clone(), &mut numbers);
    });
    assert_refused(&mut gpu, &["inside the 12 bytes"], |graph| {
        let size = graph.upload("size", &[1u32; 3]);
        graph.compute("query.hlsl").dispatch_indirect(&size, u64::MAX - 3);
    });
    for view in [Image::layer, Image::mip] {
        assert_refused(&mut gpu, &["mip levels", "which has 1 and 1"], |graph| {
            let image = graph.image("image", ImageDesc::new(Format::R8Unorm, uvec2(1, 1)));
            graph.clear(&mut view(&image, u32::MAX));
        });
    }
    Ok(())
}

#[test]
#[expect(unsafe_code)]
fn an_include_that_replaces_an_unchecked_one_brings_the_checks_back() -> Result<()> {
    const SHADER: &str = r#"
        #include "index.hlsl"
        StructuredBuffer<uint> source; RWStructuredBuffer<uint> target;
        [numthreads(1, 1, 1)] void main() { target[0] = 1 + source[INDEX]; }"#;
    const WILD: &str = "#define INDEX (source[0] * 100000000)";
    let stock = ShaderSources::new().file("main.hlsl", SHADER).file("index.hlsl", "#define INDEX 0");
    // SAFETY: these two files use only the first element of each buffer.
    let stock = unsafe { stock.unchecked() };
    let device = gpu_with(&[]).device().clone();
    assert!(device.info().bounds_checks);
    for is_file in [true, false] {
        let own = ShaderSources::new().file(if is_file { "index.hlsl" } else { "unused.hlsl" }, WILD);
        let mut gpu = Gpu::new(&device, own.and(stock.clone()))?;
        let mut graph = gpu.graph();
        let (source, mut target) = (graph.upload("source", &[5u32]), graph.buffer::<u32>("target", 1));
        let pass = graph.compute("main.hlsl").read("source", &source).write("target", &mut target);
        if is_file { pass } else { pass.include("index.hlsl", WILD) }.dispatch(1);
        let target = graph.read_back(&target);
        gpu.submit(graph)?;
        assert_eq!(target.wait::<u32>(&mut gpu)?, [1]);
    }
    Ok(())
}
