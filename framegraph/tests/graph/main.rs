//! Tests of the frame graph. Those that use a device run under the validation layers.

mod compute;
mod raster;
mod rays;

use lucerna_framegraph::{Gpu, ShaderSources};

/// A device under validation whose shaders are `files`, as pairs of a path and its text.
fn gpu_with(files: &[(&str, &str)]) -> Gpu {
    Gpu::for_tests(files.iter().fold(ShaderSources::new(), |sources, (path, text)| sources.file(path, *text)))
}
