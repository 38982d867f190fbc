//! Compiles HLSL to SPIR-V with DXC, through the on-disk cache.

use std::path::PathBuf;
use std::sync::OnceLock;

use hassle_rs::{Dxc, DxcBlob, DxcIncludeHandler, DxcOperationResult, HassleError};

use super::cache::{self, DiskCache};
use super::includes::{Unit, alias};
use super::text::is_word;
use crate::libraries::{find_dxc, missing};
use crate::{Error, Result};

/// Direct3D's packing rules apply: constant buffers have 16-byte slots, and structured buffers are tight.
const ARGUMENTS: [&str; 5] = ["-spirv", "-fvk-use-dx-layout", "-HV", "2021", "-O3"];

/// For captures: ties each instruction to its file and line.
const DEBUG_ARGUMENTS: [&str; 2] = ["-fspv-debug=file", "-fspv-debug=line"];

/// Those of DXC's own macros that mean the same for every target.
const MACROS_WITH_NO_TARGET: [&str; 2] = ["__LINE__", "__VA_ARGS__"];

/// What to compile a unit as.
#[derive(Clone, Copy)]
pub(crate) struct CompileTarget<'a> {
    /// Such as `cs_6_6`.
    pub profile: &'a str,
    /// Empty for a library.
    pub entry: &'a str,
    pub has_vulkan_1_3: bool,
    pub debug: bool,
}

/// What DXC made of a unit.
pub(crate) struct CompiledShader {
    pub words: Vec<u32>,
    /// Its name in the cache, which stands for all that it was made from.
    pub key: String,
}

struct Installed {
    path: PathBuf,
    /// Tells one build of DXC from another, without loading it.
    identity: String,
    loaded: OnceLock<Result<Dxc>>,
}

fn installed() -> Result<&'static Installed> {
    static INSTALLED: OnceLock<Installed> = OnceLock::new();
    if let Some(installed) = INSTALLED.get() {
        return Ok(installed);
    }
    let path = find_dxc()?;
    let identity = format!("{:?} {:?}", path.file_name(), path.metadata().map(|metadata| metadata.len()).ok());
    Ok(INSTALLED.get_or_init(|| Installed { path, identity, loaded: OnceLock::new() }))
}

impl Installed {
    fn unusable(&self, error: HassleError) -> Error {
        let advice = "Remove it and run `lucerna setup`, or set LUCERNA_DXC to another copy.";
        missing(format!("DXC at {} cannot be used: {error}", self.path.display()), advice)
    }

    fn load(&self) -> Result<&Dxc> {
        let loaded =
            self.loaded.get_or_init(|| Dxc::new(Some(self.path.clone())).map_err(|error| self.unusable(error)));
        loaded.as_ref().map_err(Error::clone)
    }
}

/// The SPIR-V for `unit`, which messages call `file`.
pub(crate) fn compile(file: &str, unit: &Unit, target: CompileTarget, cache: &DiskCache) -> Result<CompiledShader> {
    let dxc = installed()?;
    let mut arguments = ARGUMENTS.to_vec();
    arguments.push(if target.has_vulkan_1_3 { "-fspv-target-env=vulkan1.3" } else { "-fspv-target-env=vulkan1.2" });
    arguments.extend(DEBUG_ARGUMENTS.iter().filter(|_| target.debug));

    let settings = [&*dxc.identity, target.profile, target.entry].into_iter().chain(arguments.iter().copied());
    let key = code_key(dxc, unit, &settings.collect::<Vec<_>>(), target.debug, cache)?;
    if let Some(bytes) = cache.load(&key) {
        return Ok(CompiledShader { words: bytemuck::pod_collect_to_vec(&bytes), key });
    }

    let (spirv, message) = run(dxc.load()?, unit, target, &arguments).map_err(|error| dxc.unusable(error))?;
    let Some(spirv) = spirv else { return Err(Error::Shader { file: file.to_owned(), message }) };
    if !message.is_empty() {
        tracing::warn!("{message}");
    }
    cache.store(&key, &spirv);
    Ok(CompiledShader { words: bytemuck::pod_collect_to_vec(&spirv), key })
}

/// The name of a unit's SPIR-V in the cache.
///
/// Units that differ only in comments, or in defines that they do not use, get the same name and are compiled once.
fn code_key(dxc: &Installed, unit: &Unit, settings: &[&str], debug: bool, cache: &DiskCache) -> Result<String> {
    let key_of = |parts: Vec<&str>| cache::key(settings.iter().chain(&parts).map(|part| part.as_bytes()));
    let source_key = key_of(unit.texts().collect());

    // The code of a shader that prints holds the names and lines of its files, as it does for a debugger.
    if debug || !unit.prelude.is_empty() {
        let names = unit.files.iter().map(|file| &*file.name);
        return Ok(key_of([&*source_key, &unit.prelude].into_iter().chain(names).collect()));
    }

    // The name is itself cached, so that a warm start does not load DXC.
    let entry = key_of(vec!["the name of the code", &source_key]);
    if let Some(key) = cache.load(&entry) {
        return Ok(String::from_utf8_lossy(&key).into_owned());
    }
    // If the unit cannot be expanded, the compiler says why.
    let expanded = if unit.texts().any(may_ask_for_target) { None } else { expand(dxc.load()?, unit).ok() };
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with("#line ");
    let key = match expanded {
        Some(text) => key_of(String::from_utf8_lossy(&text).lines().map(str::trim).filter(is_code).collect()),
        None => source_key,
    };
    cache.store(&entry, key.as_bytes());
    Ok(key)
}

/// Whether a text names one of DXC's own macros, such as `__SHADER_TARGET_STAGE`. The preprocessor alone has no target,
/// so it may then see other code than the compiler does.
fn may_ask_for_target(text: &str) -> bool {
    let mut words = text.split(|character| !is_word(character));
    words.any(|word| word.starts_with("__") && !MACROS_WITH_NO_TARGET.contains(&word))
}

/// The text of a unit that compiles, with its includes and macros expanded and without its comments.
pub(crate) fn preprocess(unit: &Unit, cache: &DiskCache) -> Result<String> {
    let dxc = installed()?;
    let key = cache::key(["preprocessed", &*dxc.identity].into_iter().chain(unit.texts()).map(str::as_bytes));
    let bytes = match cache.load(&key) {
        Some(bytes) => bytes,
        None => {
            expand(dxc.load()?, unit).inspect(|bytes| cache.store(&key, bytes)).map_err(|error| dxc.unusable(error))?
        }
    };
    Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned())
}

/// Runs the preprocessor alone.
fn expand(dxc: &Dxc, unit: &Unit) -> Result<Vec<u8>, HassleError> {
    let (compiler, library, text) = (dxc.create_compiler()?, dxc.create_library()?, unit.input_without_prelude(0));
    let blob = library.create_blob_with_encoding_from_str(&text)?;
    let result = compiler.preprocess(&blob, &alias(0), &ARGUMENTS, Some(&mut Includes(unit)), &[]);
    Ok(result.map_err(|(_, status)| HassleError::Win32Error(status))?.get_result()?.to_vec())
}

/// The code, if the unit compiles, and the compiler's message.
fn run(
    dxc: &Dxc,
    unit: &Unit,
    target: CompileTarget,
    arguments: &[&str],
) -> Result<(Option<Vec<u8>>, String), HassleError> {
    let (compiler, library) = (dxc.create_compiler()?, dxc.create_library()?);
    // The blob borrows this text, though its type does not say so.
    let text = unit.input(0);
    let blob = library.create_blob_with_encoding_from_str(&text)?;
    let mut includes = Includes(unit);
    match compiler.compile(&blob, &alias(0), target.entry, target.profile, arguments, Some(&mut includes), &[]) {
        Ok(result) => Ok((Some(result.get_result()?.to_vec()), message(&result))),
        Err((result, _)) => Ok((None, message(&result))),
    }
}

fn message(result: &DxcOperationResult) -> String {
    let Ok(blob) = result.get_error_buffer().map(DxcBlob::from) else { return String::new() };
    let text = String::from_utf8_lossy(blob.as_ref());
    let mut lines = text.trim_end_matches('\0').lines();
    let mut kept = Vec::new();
    while let Some(line) = lines.next() {
        // Reflected constants do use their initialisers, so this warning goes, with its source line and its caret.
        if line.contains("warning:") && line.contains("initializer ignored") {
            _ = lines.nth(1)
        } else {
            kept.push(line)
        }
    }
    if text.contains("target for Volatile semantics") {
        kept.push("note: DXC cannot compile a file in which both an intersection shader and another call RayTCurrent(); ReportHit makes that test itself");
    }
    kept.join("\n").trim_end().to_owned()
}

struct Includes<'a>(&'a Unit);

impl DxcIncludeHandler for Includes<'_> {
    fn load_source(&mut self, name: String) -> Option<String> {
        (0..self.0.files.len()).find(|&index| name.ends_with(&alias(index))).map(|index| self.0.input(index))
    }
}
