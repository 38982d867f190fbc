//! When the tables are baked, and that they last.

use std::sync::Arc;

use glam::Vec4;
use lucerna_content::{Material, MaterialKind};
use lucerna_engine::materials::Materials;
use lucerna_framegraph::{Gpu, ShaderSources};

use crate::catalogue::{CLAY, coating, fourier, v3, v4};

fn gpu() -> Gpu {
    Gpu::for_tests(ShaderSources::new().embedded(lucerna_hlsl::source))
}

fn paint(eta: f32, haze: f32) -> Arc<Material> {
    v4("paint", MaterialKind::CoatedDiffuse { reflectance: CLAY.into(), coating: coating(0.1, eta, 0.2, haze, 0.0) })
}

/// Runs one frame. Returns what it baked, and the tables after it.
fn run_frame(gpu: &mut Gpu, materials: &mut Materials) -> (Vec<String>, Vec<Vec4>) {
    let mut graph = gpu.graph();
    let _ = materials.upload(&mut graph);
    let tables = graph.read_back(&graph.find_buffer("material_tables").unwrap());
    gpu.submit(graph).unwrap_or_else(|error| panic!("{error}"));
    let passes = &gpu.last_frame().unwrap().frame.passes;
    let baked = passes.iter().filter_map(|pass| pass.name.strip_prefix("bake ").map(String::from)).collect();
    (baked, tables.wait(gpu).unwrap())
}

#[test]
fn a_table_is_baked_once_when_a_material_first_needs_it() {
    let (mut gpu, mut materials) = (gpu(), Materials::default());
    materials.add(&Arc::new(Material::diffuse(CLAY)));
    let (baked, first_tables) = run_frame(&mut gpu, &mut materials);
    assert_eq!(baked, ["albedo"]);

    let steps: [(_, &[&str]); 3] =
        [(paint(1.5, 0.0), &["coat"]), (paint(1.5, 0.0), &[]), (paint(1.5, 0.5), &["clarity", "response"])];
    for (material, expected) in steps {
        materials.add(&material);
        let (baked, tables) = run_frame(&mut gpu, &mut materials);
        assert_eq!(baked, expected);
        assert!(tables.starts_with(&first_tables), "the buffer lost tables as it grew");
        assert!(tables.iter().all(|entry| entry.is_finite()));
    }
}

#[test]
fn tables_survive_a_discarded_graph() {
    let (mut gpu, mut materials) = (gpu(), Materials::default());
    materials.add(&paint(1.5, 0.5));
    let _ = materials.upload(&mut gpu.graph());
    let after_discarding = run_frame(&mut gpu, &mut materials);
    drop(gpu.graph());
    assert!(run_frame(&mut gpu, &mut materials) == after_discarding);

    let mut undisturbed = Materials::default();
    undisturbed.add(&paint(1.5, 0.5));
    assert!(run_frame(&mut gpu, &mut undisturbed) == after_discarding);
}

#[test]
fn a_table_that_was_freed_is_not_baked_over_the_next() {
    let (mut gpu, mut materials, mut undisturbed) = (gpu(), Materials::default(), Materials::default());
    let row = materials.add(&paint(1.3, 0.0));
    materials.remove(row);
    materials.add(&v3("measured", fourier()));
    undisturbed.add(&v3("measured", fourier()));
    assert!(run_frame(&mut gpu, &mut materials) == run_frame(&mut gpu, &mut undisturbed));
}
