//! What someone who writes a pass uses: `--post`, `new-pass`, the examples and the tutorial.

use std::path::{Path, PathBuf};

use lucerna::engine::World;
use lucerna::glam::{Vec3, Vec4, vec3};
use lucerna::passes::testing::Harness;
use lucerna_framegraph::{Format, Gpu};

use crate::support::{Folder, assert_says, printed};

#[path = "../../src/inspect/templates/pass.rs"]
mod template;

const HEAD: &str = "Texture2D<float4> source; RWTexture2D<float4> target;";
const MAIN: &str = "[numthreads(8, 8, 1)] void main(uint2 p : SV_DispatchThreadID)";

/// The middle of the bottom row, which shows the floor.
const FLOOR: usize = 23 * 32 + 16;

#[test]
fn post_shaders_run_in_order_with_their_constants_set_from_the_command_line() {
    let folder = Folder::new();
    let constants = "cbuffer settings {\r\n float gain = 2; // a factor\r\n float3 lift = float3(0, 0.5f, 0); uint steps; bool on; };";
    let body = "{ target[p] = float4(source[p].rgb * gain + lift + steps + 100 * on, 1); }";
    folder.write("grade.hlsl", &format!("\u{feff}{HEAD}\r\n{constants}\r\n{MAIN} {body}"));
    folder.write("half.hlsl", &format!("{HEAD} {MAIN} {{ if (p.y < 12) target[p] = 7; }}"));
    folder.run("render room.pbrt -o plain.exr");
    let plain = folder.pixels("plain.exr")[FLOOR].truncate();
    let is_near = |name: &str, index: usize, expected: Vec3| {
        let found = folder.pixels(name)[index].truncate();
        assert!(found.abs_diff_eq(expected, 1e-2 * expected.max_element()), "{name}: {found} for {expected}");
    };

    let said = folder.run("render room.pbrt -o defaults.exr --post half.hlsl --post grade.hlsl");
    assert!(!said.contains("warning"), "{said}");
    is_near("defaults.exr", FLOOR, 2.0 * plain + vec3(0.0, 0.5, 0.0));
    is_near("defaults.exr", 0, vec3(14.0, 14.5, 14.0));
    let settings = "--set grade.gain=0 --set grade.lift=1,2,3 --set grade.steps=10 --set grade.on=true";
    folder.run(&format!("render room.pbrt -o set.exr --post grade.hlsl {settings}"));
    is_near("set.exr", FLOOR, vec3(111.0, 112.0, 113.0));
    assert_says(&folder.fail(2, "render room.pbrt -o no.exr --post grade.hlsl --set grade.gian=1"), "`grade.gain`");
}

#[test]
fn any_initialiser_is_its_members_default() {
    let folder = Folder::new();
    folder.write(
        "shared.hlsl",
        "#define TWO 2.0
        static const float SIX = 3 * TWO;
        struct Pair { float2 a; int b; };
        cbuffer settings : register(b0) {
            /* float _Gain = 9; */ float _Gain = SIX / 4, unset, small = 25e-2;
            float3 up = normalize(float3(0, 3, 4));
            Pair pairs[2] = { { 1, 2, 3 }, { float2(4, 5), -6 } };
            uint seed = 0x9e3779b9;
            float2x3 columns = float2x3(1, 2, 3, 4, 5, 6);
            row_major float2x3 rows = { 1, 2, 3, 4, 5, 6 };
        };",
    );
    let values = "_Gain, unset, small, up.y, pairs[1].a.y, pairs[1].b, columns[0][2], rows[1][0], seed & 255";
    let body = format!("{{ float values[9] = {{ {values} }}; target[p] = values[p.x % 9]; }}");
    folder.write("all.hlsl", &format!("#include \"shared.hlsl\"\n{HEAD} {MAIN} {body}"));
    folder.run("render room.pbrt --spp 1 --post all.hlsl -o a.exr");
    for (found, expected) in folder.pixels("a.exr").iter().zip([1.5, 0.0, 0.25, 0.6, 5.0, -6.0, 3.0, 4.0, 185.0]) {
        assert!((found.x - expected).abs() < 1e-5, "{found} for {expected}");
    }
    folder.run("render room.pbrt --spp 1 --post all.hlsl --set all.columns[0][2]=7 -o a.exr");
    assert_eq!(folder.pixels("a.exr")[6].x, 7.0);

    folder.write("loose.hlsl", &format!("{HEAD} float gain = 1 << 3; {MAIN} {{ target[p] = gain; }}"));
    let said = folder.run("render room.pbrt --spp 1 --post loose.hlsl -o a.exr");
    assert!(folder.mean("a.exr") == Vec3::splat(8.0) && !said.contains("warning"), "{said}");
}

#[test]
fn a_nan_is_reported_with_the_pass_that_made_it() {
    let folder = Folder::new();
    let body = "{ target[p] = all(p == uint2(3, 2)) ? asfloat(0x7fc00000) : source[p]; }";
    folder.write("spoil.hlsl", &format!("{HEAD} {MAIN} {body}"));
    for options in ["-o a.exr", "-o a.png", "-o a.exr --mode hybrid --frames 1"] {
        let said =
            folder.run(&format!("render room.pbrt --post swap.hlsl --post spoil.hlsl --post swap.hlsl {options}"));
        assert_says(&said, "NaN or infinity in 1 pixel, first at (3, 2), from the pass `spoil`");
    }
    assert!(!folder.run("render room.pbrt --layers depth -o a.exr").contains("NaN"));
}

#[test]
fn a_post_shader_reads_depth_and_normals_in_both_pipelines() {
    let folder = Folder::new();
    let inputs = "Texture2D<float> depth; Texture2D<float4> normal;";
    folder
        .write("peek.hlsl", &format!("{HEAD} {inputs} {MAIN} {{ target[p] = float4(depth[p], normal[p].y, 0, 1); }}"));
    let [hybrid, path] = ["hybrid --frames 1 --disable taa", "path --spp 1"].map(|mode| {
        folder.run(&format!("render room.pbrt -o peek.exr --post peek.hlsl --mode {mode}"));
        folder.pixels("peek.exr")[FLOOR]
    });
    assert!(path.x > 0.0 && (hybrid.x / path.x - 1.0).abs() < 0.01, "{hybrid} and {path}");
    assert!(path.y > 0.99 && hybrid.y > 0.99, "{hybrid} and {path}");
}

#[test]
fn a_mistake_in_a_post_shader_is_named() {
    let folder = Folder::new();
    folder.write("typo.hlsl", &format!("{HEAD} Texture2D<float> dpeth; {MAIN} {{ target[p] = dpeth[p]; }}"));
    folder.write("broken.hlsl", &format!("{HEAD}\n{MAIN} {{ target[p] = oops; }}"));
    assert_says(&folder.fail(1, "render room.pbrt -o no.exr --post typo.hlsl"), "did you mean `depth`?");
    assert_says(&folder.fail(1, "render room.pbrt -o no.exr --post broken.hlsl"), "mes scènes/broken.hlsl:2:");
    assert!(!folder.path("no.exr").exists());
}

#[test]
fn new_pass_writes_a_shader_that_runs_as_it_says() {
    let folder = Folder::new();
    let said = folder.run("new-pass dark-corners");
    let command = said.lines().find_map(|line| line.trim().strip_prefix("lucerna render ")).expect(&said);
    folder.run(&format!("render room.pbrt --exposure 0 {command}"));
    folder.run("render room.pbrt --exposure 0 -o plain.png");
    assert!(folder.mean("dark_corners.png").x < 0.9 * folder.mean("plain.png").x);

    folder.write("dark_corners.hlsl", "mine");
    assert_says(&folder.fail(1, "new-pass dark_corners"), "exists already");
    assert_eq!(folder.read("dark_corners.hlsl"), "mine");
    assert_says(&folder.fail(2, "new-pass ../outside"), "start with a letter");
}

#[test]
fn new_pass_in_a_checkout_writes_both_files_and_calls_the_pass() {
    let folder = Folder::new();
    for made in ["passes/src/display", "hlsl/passes"] {
        std::fs::create_dir_all(folder.path(made)).unwrap();
    }
    for file in ["passes/src/lib.rs", "passes/src/display/mod.rs"] {
        std::fs::copy(checkout().join(file), folder.path(file)).unwrap();
    }
    printed(0, folder.command("new-pass lens-dirt").current_dir(folder.path("hlsl")).output().unwrap());
    assert_says(&folder.read("passes/src/lens_dirt.rs"), "frame.compute(\"passes/lens_dirt.hlsl\")");
    assert_says(&folder.read("hlsl/passes/lens_dirt.hlsl"), "gpu/LensDirtSettings.hlsl");
    assert_says(&folder.read("passes/src/lib.rs"), "\npub mod lens_dirt;\n");
    assert_says(&folder.read("passes/src/display/mod.rs"), "crate::lens_dirt::lens_dirt(frame, &radiance);");
}

#[test]
fn the_template_of_a_pass_works() {
    let mut harness = Harness::new(World::new(), 4, 4);
    let sources = lucerna::passes::shader_sources()
        .file("passes/example.hlsl", include_str!("../../src/inspect/templates/pass.hlsl"));
    harness.gpu = Gpu::new(harness.gpu.device(), sources).unwrap();
    harness.renderer.controls.set("example.saturation", 0.0);
    let grey = harness.frame(|frame| {
        let mut green = frame.image("green", Format::Rgba32Float);
        frame.graph.clear_to(&mut green, Vec4::Y);
        template::example(frame, &green)
    });
    assert_eq!(grey.at(3, 3), Vec3::splat(0.7152));
}

pub fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Renders the room with one of the example programs.
pub fn run_example(folder: &Folder, name: &str, arguments: &str) {
    let mut command = folder.example(name, &format!("render room.pbrt {arguments}"));
    printed(0, command.output().expect("run `cargo build --examples` first"));
}

#[test]
fn the_vignette_example_darkens_only_the_corners() {
    let folder = Folder::new();
    run_example(&folder, "vignette", "-o off.exr --set vignette.strength=0");
    run_example(&folder, "vignette", "-o on.exr");
    let (off, on, center, corner) = (folder.pixels("off.exr"), folder.pixels("on.exr"), 12 * 32 + 16, 23 * 32);
    assert!(on[center] == off[center] && on[corner].y < 0.2 * off[corner].y, "{} for {}", on[corner], off[corner]);
}

#[test]
fn the_boxes_example_draws_its_component_in_both_pipelines() {
    let folder = Folder::new();
    for (arguments, is_drawn) in [("--mode path", true), ("--mode hybrid --frames 1", true), ("--disable boxes", false)]
    {
        run_example(&folder, "boxes", &format!("-o boxes.png {arguments}"));
        let green = folder.pixels("boxes.png").iter().filter(|pixel| pixel.x < 0.01 && pixel.y > 0.99).count();
        assert!(if is_drawn { green > 30 } else { green == 0 }, "{arguments}: {green} green pixels");
    }
}

#[test]
fn the_occlusion_example_is_the_same_on_two_tracers() {
    let folder = Folder::new();
    for tracer in ["compute", "pipeline"] {
        run_example(&folder, "occlusion", &format!("-o {tracer}.exr --tracer {tracer}"));
    }
    let shares: Vec<_> = folder.pixels("compute.exr").iter().map(|pixel| pixel.x).collect();
    let brightest = shares.iter().copied().fold(0.0, f32::max);
    assert!(shares.iter().any(|&share| share < 0.8 * brightest) && shares[0] == brightest);
    assert!(folder.error("pipeline.exr", "compute.exr") < 1e-3);
}

/// Each block of code in the tutorial follows a line that links to the example file that it shows.
#[test]
fn the_tutorial_shows_the_examples_as_they_are() {
    let read = |path: PathBuf| std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let tutorial = read(checkout().join("docs/passes.md"));
    for example in ["vignette", "boxes", "occlusion"] {
        for (file, language) in [("main.rs".to_owned(), "rust"), (format!("{example}.hlsl"), "hlsl")] {
            let path = format!("tools/examples/{example}/{file}");
            assert_says(&tutorial, &format!("(../{path}):\n\n```{language}\n{}```\n", read(checkout().join(&path))));
        }
    }
}

#[test]
fn the_readme_shows_part_of_an_example() {
    let read = |path: &str| std::fs::read_to_string(checkout().join(path)).unwrap().replace("\r\n", "\n");
    let readme = read("README.md");
    let (code, _) = readme.split_once("```rust\n").unwrap().1.split_once("```").unwrap();
    assert_says(&read("tools/examples/vignette/main.rs"), code);
}
