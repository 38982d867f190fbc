//! A program that replaces a stage of the hybrid pipeline, and its page of the manual.

use lucerna::glam::Vec4;

use crate::support::{Folder, assert_says, printed};

fn denoiser(folder: &Folder, status: i32, arguments: &str) -> String {
    printed(status, folder.example("denoiser", arguments).output().expect("run `cargo build --examples` first"))
}

#[test]
fn the_denoiser_example_removes_noise_in_place_of_the_stock_one() {
    let folder = Folder::new();
    let render = "render room.pbrt --size 96x72 --frames 1 --quality low --disable taa";
    denoiser(&folder, 0, &format!("{render} --mode hybrid -o own.exr --stats own.json"));
    denoiser(&folder, 0, &format!("{render} --mode hybrid -o noisy.exr --disable denoise"));
    denoiser(&folder, 0, &format!("{render} --mode stock -o stock.exr"));
    // The radiance cache sums in the order in which threads happen to run.
    let exact = format!("{render} --disable global-illumination");
    denoiser(&folder, 0, &format!("{exact} --mode stock -o unchanged.exr"));
    folder.run(&format!("{exact} --mode hybrid -o lucerna.exr"));
    assert!(folder.error("unchanged.exr", "lucerna.exr") < 1e-6);

    let passes = folder.read("own.json");
    assert!(passes.contains("blurred_indirect") && !passes.contains("denoise_"), "{passes}");
    let roughness = |name: &str| {
        let bend = |row: &[Vec4]| (row[0].y - 2.0 * row[1].y + row[2].y).abs();
        let floor = &folder.pixels(name)[96 * 48..];
        floor.chunks(96).flat_map(|row| row.windows(3).map(bend)).sum::<f32>()
    };
    let (own, noisy) = (roughness("own.exr"), roughness("noisy.exr"));
    assert!(own < 0.25 * noisy, "{own} for {noisy}");
    let energy = folder.mean("own.exr").element_sum() / folder.mean("stock.exr").element_sum();
    assert!((energy - 1.0).abs() < 0.03, "{energy}");
}

#[test]
fn the_agreement_benchmark_measures_a_replaced_stage_against_the_stock_one() {
    let folder = Folder::new();
    let said = denoiser(&folder, 0, "bench agreement room.pbrt --size 96x72 --frames 2 --against stock");
    let report: serde_json::Value = serde_json::from_str(said.lines().next().unwrap()).unwrap();
    for camera in ["still", "moving"] {
        let [energy, flip] = ["energy", "flip"].map(|name| report[camera][name].as_f64().unwrap());
        assert!((energy - 1.0).abs() < 0.03 && 0.0 < flip && flip < 0.05, "{report}");
    }
}

#[test]
fn every_mode_made_of_stages_refuses_what_only_the_path_tracer_renders() {
    let folder = Folder::new();
    folder.write("direct.pbrt", &folder.read("room.pbrt").replace("volpath", "ambientocclusion"));
    for command in ["render -o no.exr --mode stock", "bench agreement --mode path --against stock"] {
        assert_says(&denoiser(&folder, 1, &format!("{command} direct.pbrt")), "which needs --mode path");
    }
}

#[test]
fn the_manual_shows_the_denoiser_as_it_is() {
    let manual = include_str!("../../../docs/extending/stages.md").replace("\r\n", "\n");
    let rust = include_str!("../../examples/denoiser/main.rs");
    for code in [rust, include_str!("../../examples/denoiser/denoiser.hlsl")] {
        assert_says(&manual, &format!("\n{}```\n", code.replace("\r\n", "\n")));
    }
    assert!(rust.lines().count() <= 40);
}
