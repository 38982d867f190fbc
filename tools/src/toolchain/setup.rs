//! `lucerna setup`: fetches what is missing into the user's cache folder, and changes nothing else.

use std::fs::File;

use anyhow::{Context, Result};
use lucerna_framegraph::toolchain;

use super::install;
use crate::console::tell;
use crate::denoise::{self, Denoiser};

const DRIVER: [&str; 2] = ["libvulkan-loader", "mesa-lavapipe>=26"];
const LAYERS: [&str; 1] = ["vulkan-validation-layers"];
const DENOISER: [&str; 1] = ["openimagedenoise=2"];

#[derive(clap::Args)]
pub(crate) struct SetupArguments {
    /// Also fetch Intel Open Image Denoise, for --denoise
    #[arg(long)]
    denoiser: bool,
}

/// A failure does not stop the steps after it, so that one run gets as far as it can.
pub(crate) fn run(arguments: SetupArguments) -> Result<()> {
    let cache = toolchain::cache_dir()?;
    let unwritable = || format!("cannot write to {}", cache.display());
    toolchain::create_private_folder(&cache).with_context(unwritable)?;
    toolchain::check_trusted(&cache)?;
    let lock = File::create(cache.join("setup.lock")).with_context(unwritable)?;
    lock.lock().with_context(unwritable)?;

    let mut results = vec![dxc(), driver()];
    if let Err(error) = layers() {
        tell(format_args!("warning: {error:#}"));
    }
    results.extend(arguments.denoiser.then(denoiser));
    let failures: Vec<_> = results.into_iter().filter_map(Result::err).map(|error| format!("{error:#}")).collect();
    anyhow::ensure!(failures.is_empty(), failures.join("\nerror: "));
    tell("Lucerna has all that it needs. `lucerna doctor` shows what that is.");
    Ok(())
}

fn dxc() -> Result<()> {
    if toolchain::find_dxc().is_err() && !toolchain::cached_dxc()?.is_file() {
        install::dxc(&toolchain::cached_dxc()?)?;
    }
    Ok(toolchain::find_dxc().map(drop)?)
}

/// An old software driver does not count, since it has no ray tracing.
fn driver() -> Result<()> {
    let is_usable = || {
        let mut devices = toolchain::devices().into_iter().flatten();
        devices.any(|device| device.unusable.is_none() && (!device.is_software || device.ray_pipeline))
    };
    let advice = "there is no usable Vulkan device, and a software driver could not be fetched. Install your GPU's Vulkan \
                  driver, or your distribution's Mesa 24.1 or newer, or micromamba";
    install::conda_unless(is_usable, &toolchain::vulkan_prefix()?, &DRIVER).context(advice)
}

fn layers() -> Result<()> {
    let advice = "the tests and --validate need the Vulkan validation layers. Install the Vulkan SDK, or micromamba";
    let prefix = toolchain::vulkan_prefix()?;
    install::conda_unless(toolchain::has_validation_layers, &prefix, &LAYERS).context(advice)?;
    install::anchor_layer_manifest(&prefix)
}

fn denoiser() -> Result<()> {
    let advice =
        "--denoise needs Open Image Denoise 2. Install it where the system finds libraries, or install micromamba";
    install::conda_unless(|| Denoiser::new().is_ok(), &denoise::prefix()?, &DENOISER).context(advice)
}
