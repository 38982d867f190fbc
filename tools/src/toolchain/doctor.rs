//! `lucerna doctor`: what was found, and what to do about what was not.

use std::fmt::Display;

use anyhow::{Result, ensure};
use lucerna_framegraph::{Device, DeviceInfo, DeviceOptions, Gpu, ShaderSources, format_bytes, toolchain};

use crate::console::print;
use crate::denoise::Denoiser;

pub(crate) fn run() -> Result<()> {
    let devices = toolchain::devices().unwrap_or_default();
    for (number, device) in devices.iter().enumerate() {
        report(&format!("Device {number}"), describe(device))?;
    }
    let device = Device::new(&DeviceOptions::default());
    let default_tracer = |device| lucerna_engine::tracing::Tracer::Auto.resolve(device);
    outcome(
        "Default",
        device.as_ref().map(|device| format!("{}, tracer {}", device.info().name, default_tracer(device))),
    )?;
    let dxc = toolchain::find_dxc();
    outcome("DXC", dxc.as_ref().map(|path| path.display()))?;
    let trial = device.ok().filter(|_| dxc.is_ok()).map(|device| run_a_shader(&device));
    if let Some(trial) = &trial {
        outcome("Shaders", trial.as_ref().map(|()| "compile and run"))?;
    }

    let layers = toolchain::has_validation_layers().then_some("found");
    outcome("Validation", layers.ok_or("only the tests and --validate need the layers: `lucerna setup` gets them"))?;
    let renderdoc = toolchain::has_renderdoc().then_some("found");
    outcome(
        "RenderDoc",
        renderdoc.ok_or("only captures need it: install your system's package, or see https://renderdoc.org"),
    )?;
    outcome("Denoiser", Denoiser::new().map(|_| "found"))?;
    outcome("Cache", toolchain::cache_dir().as_ref().map(|cache| cache.display()))?;
    ensure!(matches!(trial, Some(Ok(()))), "Lucerna cannot render here yet");
    Ok(())
}

fn describe(device: &DeviceInfo) -> String {
    let DeviceInfo { name, driver, vulkan_version: (major, minor), .. } = device;
    let tracers = [(device.ray_pipeline, "pipeline"), (device.ray_query, "query"), (true, "compute")];
    let tracers = Vec::from_iter(tracers.into_iter().filter_map(|(runs, name)| runs.then_some(name))).join(", ");
    let state = device.unusable.as_ref().map_or(format!("tracers: {tracers}"), |why| format!("not usable: {why}"));
    let kind = if device.is_software { ", in software (slow)" } else { "" };
    format!("{name}{kind}\n{driver}, Vulkan {major}.{minor}, {}\n{state}", format_bytes(device.memory_bytes))
}

/// A library that is found may still be too old, or built for another machine.
fn run_a_shader(device: &Device) -> Result<()> {
    let shader = "RWStructuredBuffer<uint> answer; [numthreads(1, 1, 1)] void main() { answer[0] = 42; }";
    let mut gpu = Gpu::new(device, ShaderSources::new().file("doctor.hlsl", shader))?;
    let mut graph = gpu.graph();
    let mut answer = graph.buffer::<u32>("answer", 1);
    graph.compute("doctor.hlsl").write("answer", &mut answer).dispatch(1);
    let answer = graph.read_back(&answer);
    gpu.submit(graph)?;
    ensure!(answer.wait::<u32>(&mut gpu)? == [42], "a shader gave a wrong result: update the driver");
    Ok(())
}

fn outcome(topic: &str, outcome: Result<impl Display, impl Display>) -> Result<()> {
    match outcome {
        Ok(found) => report(topic, found),
        Err(advice) => report(topic, format!("MISSING: {advice:#}")),
    }
}

fn report(topic: &str, text: impl Display) -> Result<()> {
    print(format_args!("{topic:12}{}", text.to_string().replace('\n', &format!("\n{:12}", ""))))
}
