//! Finds the Vulkan loader, the software driver, the validation layers and DXC, with no environment variables to set.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Once, OnceLock};

use libloading::{Library, library_filename};

use crate::trust::check_trusted;
use crate::{Error, Result};

/// The folders of the conda prefix that code is loaded from.
const LIBRARIES: &str = if cfg!(windows) { "bin" } else { "lib" };
const LAYER_MANIFESTS: &str = if cfg!(windows) { "bin" } else { "share/vulkan/explicit_layer.d" };
const DRIVER_MANIFESTS: &str = "share/vulkan/icd.d";

/// The user's cache folder for this project, which holds what `lucerna setup` installs and the compiled shaders.
pub fn cache_dir() -> Result<PathBuf> {
    let advice = "Set HOME or XDG_CACHE_HOME to a folder that only you can write.";
    let cache = dirs::cache_dir().filter(|cache| cache.is_absolute());
    Ok(cache.ok_or_else(|| missing("this user has no cache folder", advice))?.join("lucerna"))
}

/// The conda prefix in which `lucerna setup` puts a loader, a software driver and the validation layers.
pub fn vulkan_prefix() -> Result<PathBuf> {
    Ok(cache_dir()?.join("vulkan"))
}

/// Where `lucerna setup` puts DXC.
pub fn cached_dxc() -> Result<PathBuf> {
    Ok(cache_dir()?.join("dxc").join(library_filename("dxcompiler")))
}

/// The DXC library: `LUCERNA_DXC`, else the Vulkan SDK's, else the system's, else the one from `lucerna setup`.
pub fn find_dxc() -> Result<PathBuf> {
    prefer_newest_cpp_runtime();
    let name = PathBuf::from(library_filename("dxcompiler"));
    let trusted = |path: PathBuf| check_trusted(&path).map(|()| path);
    if let Some(path) = env::var_os("LUCERNA_DXC").map(PathBuf::from) {
        // A bare name would be looked for on the library path, and not in the working folder.
        return if let Some(path) = std::path::absolute(&path).ok().filter(|path| path.is_file()) {
            trusted(path)
        } else {
            let problem = format!("LUCERNA_DXC is {}, which is not a file", path.display());
            Err(missing(problem, format!("Point it at {}, or unset it and run `lucerna setup`.", name.display())))
        };
    }
    let sdk = env::var_os("VULKAN_SDK").map(PathBuf::from);
    let mut in_sdk = sdk.iter().flat_map(|sdk| ["lib", "Bin"].map(|folder| sdk.join(folder).join(&name)));
    let on_system = || open_library(&name).map(|_| Ok(name.clone()));
    let found = in_sdk.find(|path| path.is_file()).map(trusted).or_else(on_system);
    found.or_else(|| cached_dxc().ok().filter(|path| path.is_file()).map(trusted)).unwrap_or_else(|| {
        let advice = format!("Run `lucerna setup`, install the Vulkan SDK, or set LUCERNA_DXC to {}.", name.display());
        Err(missing("DXC, the HLSL compiler, was not found", advice))
    })
}

pub(crate) fn missing(problem: impl Into<String>, advice: impl Into<String>) -> Error {
    Error::Toolchain { problem: problem.into(), advice: advice.into() }
}

/// The system's Vulkan loader, or else the one from `lucerna setup`. It stays loaded until the process ends.
pub(crate) fn loader() -> Result<&'static ash::Entry> {
    static LOADER: OnceLock<ash::Entry> = OnceLock::new();
    if let Some(entry) = LOADER.get() {
        return Ok(entry);
    }
    prefer_newest_cpp_runtime();
    let name = if cfg!(windows) { "bin/vulkan-1.dll" } else { "lib/libvulkan.so.1" };
    // SAFETY: a Vulkan loader's initialisation has no preconditions, and it is never unloaded once in use.
    let entry = unsafe { ash::Entry::load().ok().or_else(|| ash::Entry::load_from(installed()?.join(name)).ok()) };
    let entry = entry.ok_or_else(|| {
        missing(
            "no Vulkan loader was found",
            "Install your GPU's Vulkan driver, or run `lucerna setup` for a software one.",
        )
    })?;
    Ok(LOADER.get_or_init(|| entry))
}

/// Lets the loader see the validation layers from `lucerna setup`, if they are there.
pub(crate) fn add_cached_layers() {
    static LAYER: OnceLock<Library> = OnceLock::new();
    let Some(prefix) = installed() else { return };
    // Layers that do not load must not be listed.
    if let Some(layer) = open_library(&prefix.join(LIBRARIES).join(library_filename("VkLayer_khronos_validation"))) {
        LAYER.get_or_init(|| {
            add_to_path_variable("VK_ADD_LAYER_PATH", prefix.join(LAYER_MANIFESTS));
            layer
        });
    }
}

/// Lets the loader see the software driver from `lucerna setup`. Returns whether there is one.
pub(crate) fn add_cached_driver() -> bool {
    static ADDED: OnceLock<()> = OnceLock::new();
    let Some(manifests) = installed().map(|prefix| prefix.join(DRIVER_MANIFESTS)) else { return false };
    let exists = manifests.is_dir();
    if exists {
        ADDED.get_or_init(|| add_to_path_variable("VK_ADD_DRIVER_FILES", manifests));
    }
    exists
}

/// A process gets whichever `libstdc++` is loaded first. If the prefix has a newer one than the system, its libraries
/// need that, and the system's work with it too.
///
/// Opening a device does this. A program that loads other C++ libraries, as Python does, can do it before those.
pub fn prefer_newest_cpp_runtime() {
    static RUNTIME: OnceLock<Option<Library>> = OnceLock::new();
    const NAME: &str = "libstdc++.so.6";
    // The name is a link to a file such as `libstdc++.so.6.0.33`.
    let version = |folder: &Path| folder.join(NAME).canonicalize().ok()?.extension()?.to_str()?.parse::<u32>().ok();
    RUNTIME.get_or_init(|| {
        let multiarch = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
        let system = [&multiarch, "/usr/lib64", "/usr/lib"].into_iter().find_map(|folder| version(Path::new(folder)));
        let folder = installed()?.join(LIBRARIES);
        // A second copy would share some of the first one's statics, and then DXC never finishes.
        let has_one = || std::fs::read_to_string("/proc/self/maps").is_ok_and(|maps| maps.contains(NAME));
        (version(&folder) > system && !has_one()).then(|| open_library(&folder.join(NAME))).flatten()
    });
}

/// The folder of the prefix under which conda installs native libraries, unless there is none to trust.
fn installed() -> Option<PathBuf> {
    static WARNING: Once = Once::new();
    let prefix = vulkan_prefix().ok().filter(|prefix| prefix.is_dir())?;
    let prefix = if cfg!(windows) { prefix.join("Library") } else { prefix };
    let folders = ["", LIBRARIES, LAYER_MANIFESTS, DRIVER_MANIFESTS].map(|folder| prefix.join(folder));
    let trust = folders.iter().try_for_each(|folder| check_trusted(folder));
    trust.inspect_err(|error| WARNING.call_once(|| tracing::warn!("{error}"))).ok().map(|()| prefix)
}

fn add_to_path_variable(name: &str, path: PathBuf) {
    let earlier = env::var_os(name);
    if let Ok(joined) = env::join_paths(earlier.iter().flat_map(env::split_paths).chain([path])) {
        // SAFETY: the environment is the loader's only interface for this. Rust's own readers take the same lock as this
        // call, and each variable is set once, while the lock on making instances keeps the loader from reading.
        unsafe { env::set_var(name, joined) };
    }
}

fn open_library(path: &Path) -> Option<Library> {
    // SAFETY: these are the compiler's and the layer's own libraries, whose initialisation has no preconditions.
    unsafe { load_library(path) }
}

/// Loads a library by its bare name from the system, or by its path together with those beside it that it needs.
///
/// # Safety
/// Its initialisers run, and must be sound to run at any time.
pub unsafe fn load_library(path: &Path) -> Option<Library> {
    // Elsewhere a library says where its dependencies are. Windows looks beside the program unless it is told otherwise.
    #[cfg(windows)]
    if path.is_absolute() {
        use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
        let with_backslashes = std::path::absolute(path).ok()?;
        // SAFETY: the caller vouches for the library.
        return unsafe { Library::load_with_flags(&with_backslashes, LOAD_WITH_ALTERED_SEARCH_PATH) }
            .ok()
            .map(Into::into);
    }
    // SAFETY: the caller vouches for the library.
    unsafe { Library::new(path) }.ok()
}
