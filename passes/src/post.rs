//! Runs a compute shader that has no Rust of its own, as `--post` does.

use std::ops::RangeInclusive;
use std::path::Path;

use lucerna_framegraph::{Image, Member, Scalar, shader_name};

use crate::Frame;

/// Runs the shader at `file` once for each pixel, from its `source` to its `target`, and returns the target.
///
/// The shader may read any other resource of the frame by declaring it under its name. Each member of its constant
/// buffer becomes a setting called `STEM.MEMBER`, whose default is the member's initialiser.
pub fn post(frame: &mut Frame, source: Image, file: &Path) -> Image {
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    if !frame.enabled(&name) {
        return source;
    }
    let offered = frame.graph.all_resources().bind(frame.scene.bindings()).read("source", &source);
    let mut target = frame.graph.image(&format!("post_{name}"), source.desc());
    // A pixel that the shader leaves alone keeps its colour.
    frame.graph.copy(&source, &mut target);
    let apply_settings = |members: &mut [Member]| {
        for Member { name: member, scalar, value } in members {
            let axes: &[&str] = if value.len() == 1 { &[""] } else { &[".x", ".y", ".z", ".w"] };
            for (number, axis) in value.iter_mut().zip(axes) {
                let (setting, default) = (format!("{name}.{member}{axis}"), *number as f32);
                let chosen = frame.controls.offer_setting(&setting, default, slider_range(default, *scalar));
                // A large integer keeps all of its bits, which a setting cannot hold.
                if chosen != default {
                    *number = chosen.into();
                }
            }
        }
    };
    (frame.graph.compute(&shader_name(file)))
        .bind(&offered)
        .uniform("view", frame.view)
        .write("target", &mut target)
        .reflected_constants(apply_settings)
        .dispatch(source.extent());
    target
}

/// A span that has the default in its middle, or near it.
fn slider_range(default: f32, scalar: Scalar) -> RangeInclusive<f32> {
    let end = (2.0 * default.abs()).max(if scalar == Scalar::Float { 1.0 } else { 16.0 });
    (if default < 0.0 { -end } else { 0.0 })..=end
}
