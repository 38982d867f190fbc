//! `--pixel`, `--check-finite` and the range of a `--set`.

use crate::support::{Folder, assert_says};

const HEAD: &str = "Texture2D<float4> source, previous; RWTexture2D<float4> target;";
const MAIN: &str = "[numthreads(8, 8, 1)] void main(uint2 p : SV_DispatchThreadID)";

#[test]
fn a_path_traced_image_is_printed_and_checked_once_it_has_samples() {
    let folder = Folder::new();
    // Before there are samples, the floor is black and this is NaN.
    let body = "{ float one = source[uint2(16, 23)].x / source[uint2(16, 23)].y; target[p] = previous[p] + one;
        printf(\"%u has %.0f\", p, target[p].x); }";
    folder.write("ratio.hlsl", &format!("{HEAD} {MAIN} {body}"));
    // With no validation layer, which `Folder` adds to a command that starts with the word `render`.
    let said = folder.run(" render room.pbrt --max-depth 1 --post ratio.hlsl --pixel 5,20 --check-finite -o a.exr");
    let lines = Vec::from_iter(said.lines().filter_map(|line| line.split_once(", ratio: ")));
    assert!(matches!(lines[..], [(_, "5, 20 has 1")]), "{said}");
    assert_says(&folder.fail(2, "render room.pbrt --pixel 5 -o a.exr"), "a column and a row");
}

#[test]
fn the_hybrid_pipeline_is_finite_up_to_the_pass_that_is_not() {
    let folder = Folder::new();
    let body = "{ target[p] = previous[p].x == 2 && all(p == uint2(3, 2)) ? asfloat(0x7f800000) : previous[p] + 1; }";
    folder.write("late.hlsl", &format!("{HEAD} {MAIN} {body}"));
    let said = folder.fail(1, "render room.pbrt --mode hybrid --frames 3 --post late.hlsl --check-finite -o a.exr");
    assert_says(&said, "pass `late`: it wrote NaN or infinity to 1 texel of `post_late`, first at (3, 2)");
}

#[test]
fn a_setting_outside_its_range_is_refused() {
    let folder = Folder::new();
    let settings = "#pragma range tint 0 2\ncbuffer settings { float3 tint = 1; };";
    folder.write("tint.hlsl", &format!("{settings} {HEAD} {MAIN} {{ target[p] = tint.xyzz; }}"));
    for (setting, expected) in [
        ("bloom.strength=1.5", "`bloom.strength` must be from 0 to 1, and is set to 1.5"),
        ("tint.tint=2,-1,0", "`tint.tint.y` must be from 0 to 2, and is set to -1"),
    ] {
        assert_says(&folder.fail(2, &format!("render room.pbrt --post tint.hlsl --set {setting} -o a.png")), expected);
    }
    assert!(!folder.path("a.png").exists());
}
