//! Runs a compute shader that has no Rust of its own, as `--post` does.

mod kept;
mod outline;
mod settings;

use std::path::Path;

use lucerna_engine::tracing::Tracer;
use lucerna_framegraph::{Bindings, ComputePass, Error, Format, Image, ShaderResource, shader_name};

use self::kept::KeptResources;
use self::outline::PostOutline;
use crate::Frame;

/// The images that every such shader is offered.
const SOURCE: &str = "source";
const TARGET: &str = "target";
const PREVIOUS: &str = "previous";

/// Runs the shader at `file` from its `source` to its `target`, and returns the target.
///
/// The shader may read its last target as `previous`, and any other resource of the frame by its name. Whatever else it
/// declares writable is its own. Each member of its constant buffer becomes a setting called `STEM.MEMBER`, whose
/// default is the member's initialiser.
pub fn post(frame: &mut Frame, source: Image, file: &Path) -> Image {
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    let mut kept = KeptResources::take(frame, &name);
    if !frame.enabled(&name) {
        return source;
    }
    let target = declare(frame, &source, &name, &shader_name(file), &mut kept);
    kept.put_back(frame);
    target.unwrap_or_else(|problem| {
        frame.graph.fail(Error::Pass { pass: name.into(), problem });
        source
    })
}

fn declare(
    frame: &mut Frame,
    source: &Image,
    name: &str,
    file: &str,
    kept: &mut KeptResources,
) -> Result<Image, String> {
    let outline = PostOutline::of(&frame.graph.shader_files(file))?;
    if outline.traces && !outline.has_trace_kernel && frame.options.tracer == Tracer::Pipeline {
        return Err(format!("{file} includes lib/trace.hlsl, so write its entry point as `TRACE_KERNEL(uint2 pixel)`"));
    }
    let frame_resources = frame.graph.all_resources();
    let Some(used) = start(frame, file, &outline, &frame_resources).reflect().map_err(explain)? else {
        return Ok(source.clone());
    };
    check_roles(&used).map_err(|problem| format!("{file} {problem}"))?;

    // Feedback would soon show the steps of half floats.
    let has_feedback = used.iter().any(|resource| resource.name == PREVIOUS);
    let desc = if has_feedback { source.desc().format(Format::Rgba32Float) } else { source.desc() };
    let mut target = frame.graph.image(&format!("post_{name}"), desc);
    // A pixel that the shader leaves alone keeps its colour.
    frame.graph.copy(source, &mut target);
    let mut own = Bindings::new().read(SOURCE, source).read_write(TARGET, &target);
    let mut previous = None;
    if has_feedback {
        let image = kept.image(frame, &format!("previous_post_{name}"), desc)?;
        own = own.read(PREVIOUS, previous.insert(image));
    }
    for resource in used.iter().filter(|resource| resource.is_writable && resource.name != TARGET) {
        if outline.three_channel_images.contains(&resource.name) {
            return Err(format!("{file}: no image has three channels, so make `{}` float4 or uint4", resource.name));
        }
        let size = outline.size_of(&resource.name, source.extent());
        own = own.bind(&kept.own(frame, resource, size).map_err(|problem| format!("{file}: {problem}"))?);
    }

    let mut controls = std::mem::take(frame.controls);
    start(frame, file, &outline, &frame_resources)
        .bind(&own)
        .reflected_constants(|members| settings::offer(&mut controls, name, members, &outline))
        .dispatch(outline.threads(source.extent()));
    *frame.controls = controls;
    if let Some(previous) = &mut previous {
        frame.graph.copy(&target, previous);
    }
    Ok(target)
}

/// Starts the pass, with what each library that it includes needs.
fn start<'f>(frame: &'f mut Frame, file: &str, outline: &PostOutline, resources: &Bindings) -> ComputePass<'f> {
    let lights = if outline.samples_lights { frame.lights() } else { Bindings::new() };
    let pass = if outline.traces { frame.trace(file) } else { frame.compute(file) };
    pass.bind(&lights).lone(resources)
}

/// Checks that each of the images with a fixed name is spelt right, and declared the right way round.
fn check_roles(used: &[ShaderResource]) -> Result<(), String> {
    let has_target = used.iter().any(|resource| resource.name == TARGET);
    for ShaderResource { name, is_writable, .. } in used {
        match &**name {
            _ if *is_writable && !has_target && is_slip_for(name, TARGET) => {
                return Err(format!("writes to `{name}` and not to `{TARGET}`; did you mean `{TARGET}`?"));
            }
            SOURCE | PREVIOUS if *is_writable => {
                return Err(format!("declares `{name}` as writable; make it a Texture2D, and write to `{TARGET}`"));
            }
            TARGET if !is_writable => return Err(format!("declares `{name}` as read-only; make it an RWTexture2D")),
            _ => {}
        }
    }
    Ok(())
}

/// Whether one letter is wrong, missing, extra or swapped with the next.
fn is_slip_for(name: &str, meant: &str) -> bool {
    strsim::osa_distance(name, meant) == 1
}

/// The compiler's message, and the include that it may call for.
fn explain(error: Error) -> String {
    let problem = match error {
        Error::Pass { problem, .. } => problem,
        other => other.to_string(),
    };
    if problem.contains("undeclared identifier 'view'") {
        return format!("{problem}\nnote: `view` comes from #include \"lib/view.hlsl\"");
    }
    problem
}
