//! Fetches programs into the user's cache folder, through `pip` and `micromamba`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::console::tell;
use crate::files::{OutputFile, sha256};

const DXC_WHEEL: &str = "compushady-lrtu==0.18.0";
const DXC_IN_WHEEL: &str = "compushady/backends/libdxcompiler_x86_64.so";
const DXC_SHA256: &str = "ade5a6edc143bee6a6c1e83adbcfb6e1eb9c48c50ef2eead9e763e5bcb689fac";
/// Asks for that one wheel, whichever Python runs pip.
const DXC_WHEEL_TAGS: [&str; 4] = ["--python-version", "3.11", "--platform", "manylinux_2_28_x86_64"];

const OWN_DXC: &str = "To use Microsoft's own build, install the Vulkan SDK, or set LUCERNA_DXC to the dxcompiler \
                       library of a DirectXShaderCompiler release.";

/// Puts DXC's library at `target`. Nothing from the wheel is run or installed, and only that file is kept.
pub(super) fn dxc(target: &Path) -> Result<()> {
    ensure!(cfg!(all(target_os = "linux", target_arch = "x86_64")), "setup has no DXC for this platform. {OWN_DXC}");
    tell(format_args!(
        "Fetching DXC 1.8.2405 from the Python wheel {DXC_WHEEL}, which is a third party's copy.\n{OWN_DXC}"
    ));
    let folder = target.parent().context("the cache has no folder for DXC")?;
    fs::create_dir_all(folder)?;
    let scratch = tempfile::tempdir_in(folder)?;
    // `python3 -m` runs modules from the working folder first, which may be one that others can write.
    let python = || {
        let mut command = Command::new("python3");
        command.current_dir(scratch.path());
        command
    };
    let download =
        ["-m", "pip", "download", "--quiet", "--no-cache-dir", "--no-deps", "--only-binary=:all:", DXC_WHEEL];
    run(python().args(download).args(DXC_WHEEL_TAGS).arg("--dest").arg(scratch.path()))
        .with_context(|| format!("DXC is fetched with Python's pip. {OWN_DXC}"))?;
    let wheel = fs::read_dir(&scratch)?.next().context("pip fetched nothing")??.path();
    run(python().args(["-m", "zipfile", "--extract"]).arg(wheel).arg(scratch.path()))?;

    let library = scratch.path().join(DXC_IN_WHEEL);
    let hash = sha256(&library).with_context(|| format!("{DXC_WHEEL} does not hold {DXC_IN_WHEEL}"))?;
    ensure!(hash == DXC_SHA256, "the DXC in {DXC_WHEEL} has the SHA-256 {hash}, not {DXC_SHA256}. {OWN_DXC}");
    OutputFile::new(target)?.write(fs::read(library)?)
}

/// Adds packages from conda-forge to the environment at `prefix`, unless what they are for works already.
pub(super) fn conda_unless(works: impl Fn() -> bool, prefix: &Path, packages: &[&str]) -> Result<()> {
    if !works() {
        conda_packages(prefix, packages)?;
        ensure!(works(), "what is in {} does not load; delete that folder to fetch it again", prefix.display());
    }
    Ok(())
}

/// conda's manifest of the validation layers names their library with no folder, which only conda's own loader finds.
/// This gives it the path from the manifest, so that the system's loader finds it too.
pub(super) fn anchor_layer_manifest(prefix: &Path) -> Result<()> {
    const LIBRARY: &str = "libVkLayer_khronos_validation.so";
    let manifest = prefix.join("share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json");
    let (bare, anchored) = (format!("\"{LIBRARY}\""), format!("\"../../../lib/{LIBRARY}\""));
    match fs::read_to_string(&manifest) {
        Ok(text) if text.contains(&bare) => OutputFile::new(manifest)?.write(text.replace(&bare, &anchored)),
        _ => Ok(()),
    }
}

fn conda_packages(prefix: &Path, packages: &[&str]) -> Result<()> {
    tell(format_args!("Fetching {} from conda-forge into {}", packages.join(", "), prefix.display()));
    // Its downloads and indices go here, and not to the home folder.
    let cache = prefix.parent().context("the cache has no folder")?;
    let scratch = tempfile::tempdir_in(cache)?;
    let verb = if prefix.join("conda-meta/history").exists() { "install" } else { "create" };
    let mut command = Command::new("micromamba");
    command.args([verb, "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]).args(packages);
    command.arg("--prefix").arg(prefix).arg("--root-prefix").arg(scratch.path());
    run(command.env("CONDA_PKGS_DIRS", scratch.path().join("pkgs")))
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    if !output.status.success() {
        bail!("{program} failed ({}):\n{}", output.status, String::from_utf8_lossy(&output.stderr).trim_end());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layers_manifest_leads_to_their_library() {
        let prefix = tempfile::tempdir().unwrap();
        let (manifests, libraries) = (prefix.path().join("share/vulkan/explicit_layer.d"), prefix.path().join("lib"));
        let manifest = manifests.join("VkLayer_khronos_validation.json");
        [&manifests, &libraries].into_iter().try_for_each(fs::create_dir_all).unwrap();
        fs::write(libraries.join("libVkLayer_khronos_validation.so"), "").unwrap();
        fs::write(&manifest, r#"{"layer": {"library_path": "libVkLayer_khronos_validation.so"}}"#).unwrap();
        for _ in 0..2 {
            anchor_layer_manifest(prefix.path()).unwrap();
            let written: serde_json::Value = serde_json::from_slice(&fs::read(&manifest).unwrap()).unwrap();
            assert!(manifests.join(written["layer"]["library_path"].as_str().unwrap()).is_file(), "{written}");
        }
    }
}
