//! Renders one-feature pbrt scenes with the `lucerna` command, and compares each with pbrt's own image of it.
//!
//! Each `NAME.exr` in `scenes` is pbrt-v3's (`path`) or pbrt-v4's (`volpath`) image of `NAME.pbrt`, at 1024 samples
//! or more. That of the caustic is from the `bdpt` that its file names.

mod metric;

use std::path::{Path, PathBuf};
use std::process::Command;

use glam::UVec2;
use lucerna_content::Bitmap;
use metric::Errors;

/// Samples for each pixel. Fewer would train no guide.
const SAMPLES: u32 = 144;
/// The scenes that need more for their noise to fall well within the limits.
const NOISY_SCENES: &[(&str, u32)] = &[("v3-disney", 1024)];
/// What a GPU runs by default. A software driver would shade in one kernel, and so small a render would have no guide.
const AS_ON_A_GPU: &str = "--set path.stages=10 --set guide.training_share=0.25";
/// The rest of that, whose shaders take too long to compile for every scene.
const REUSE_AND_SWEEPS: &str = " --set path.team=8 --set path.sweep=4";
const SCENES_WITH_REUSE_AND_SWEEPS: &[&str] = &["v3-caustic-mirror"];

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance/scenes")
}

fn reference(name: &str) -> Bitmap {
    Bitmap::load(folder().join(name).with_extension("exr")).expect("each scene has a reference")
}

fn render(name: &str, tracer: &str, size: UVec2, samples: u32) -> Bitmap {
    let scratch = tempfile::tempdir().expect("a temporary folder");
    let (file, stats) = (scratch.path().join("image.exr"), scratch.path().join("stats.json"));
    let UVec2 { x, y } = size;
    let mut options = format!("--mode path --validate --tracer {tracer} --size {x}x{y} --spp {samples} {AS_ON_A_GPU}");
    if SCENES_WITH_REUSE_AND_SWEEPS.contains(&name) {
        options += REUSE_AND_SWEEPS;
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_lucerna"));
    command.arg("render").arg(folder().join(name).with_extension("pbrt")).args(options.split(' '));
    command.arg("-o").arg(&file).arg("--stats").arg(&stats);
    let output = command.output().expect("lucerna starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let stats = std::fs::read_to_string(stats).expect("lucerna writes its times");
    assert!(["shade_paths", "guide_train"].iter().all(|pass| stats.contains(pass)), "{stats}");
    Bitmap::load(file).expect("lucerna writes an image")
}

/// A test's name is its scene's, with underscores.
fn check(test: &str, tracer: &str) {
    let name = test.replace('_', "-");
    let reference = reference(&name);
    let limit = if name.starts_with("v3") { Errors::PBRT_V3_LIMIT } else { Errors::PBRT_V4_LIMIT };
    let samples = NOISY_SCENES.iter().find(|(noisy, _)| *noisy == name).map_or(SAMPLES, |&(_, samples)| samples);
    let errors = Errors::between(&render(&name, tracer, reference.size, samples), &reference);
    println!("{name}: {errors:?}");
    assert!(errors.is_within(limit), "{name} is not within {limit:?}");
}

macro_rules! scenes {
    ($tracer:ident: $($scene:ident)*) => {
        mod $tracer {
            $(#[test]
            fn $scene() {
                crate::check(stringify!($scene), stringify!($tracer));
            })*
        }
    };
}

/// `tools/test` runs the tests in this module beside all others.
mod against_pbrt {
    scenes! { compute:
        v3_alpha v3_blackbody v3_bump v3_environment_map v3_glass_rough v3_glass v3_image_texture v3_instances
        v3_light_sides v3_loopsubdiv v3_matte_sigma v3_metal_anisotropic v3_metal v3_mirror v3_mirrored_portrait v3_mix
        v3_one_bounce v3_orthographic v3_plastic v3_point_spot_distant v3_procedural_textures v3_quadrics v3_shadow_alpha
        v3_shape_overrides_material v3_spectrum_file v3_sphere_lights v3_substrate v3_thin_lens v3_translucent v3_uber
        v4_alpha v4_bilinear_light_power v4_blackbody v4_coatedconductor v4_coateddiffuse v4_conductor_named
        v4_dielectric_rough v4_diffuse v4_diffusetransmission v4_environment_map v4_film_iso v4_image_texture
        v4_instances v4_light_sides v4_mix v4_normal_map v4_point_spot_distant v4_spectrum_file v4_thindielectric
        v3_disney v3_hair v4_curves v4_dispersion v4_dots_directionmix v4_goniometric_light v4_medium_grid
        v4_portal v4_realistic_camera v4_subsurface v3_caustic_mirror
    }

    // Opaque triangles in instances, alpha for both kinds of ray, and quadrics.
    scenes! { pipeline: v3_instances v3_alpha v3_shadow_alpha v3_quadrics }
    scenes! { query: v3_instances v3_alpha v3_shadow_alpha v3_quadrics }
}

#[test]
fn the_metric_tells_one_material_from_another() {
    let (plastic, substrate) = (reference("v3-plastic"), reference("v3-substrate"));
    assert_eq!(Errors::between(&plastic, &plastic), Errors { whole: 0.0, tiles: 0.0 });
    assert!(!Errors::between(&plastic, &substrate).is_within(Errors::PBRT_V4_LIMIT));
}
