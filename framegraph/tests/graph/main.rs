//! Tests of the frame graph. Those that use a device run under the validation layers.

mod background;
mod cache;
mod compute;
mod finite;
mod layouts;
mod mistakes;
mod printing;
mod properties;
mod raster;
mod raw;
mod rays;
mod reload;
mod reports;
mod schedules;
mod soundness;
mod textures;

use lucerna_framegraph::{Gpu, ShaderSources};

/// A device under validation whose shaders are `files`, as pairs of a path and its text.
fn gpu_with(files: &[(&str, &str)]) -> Gpu {
    Gpu::for_tests(files.iter().fold(ShaderSources::new(), |sources, (path, text)| sources.file(path, *text)))
}

/// Checks that `text` holds each of `parts`.
#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "expected {part:?} in:\n{text}");
    }
}
