//! Intel Open Image Denoise, loaded at run time so that nothing else depends on it.
#![expect(unsafe_code, reason = "a C library is called")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use glam::{UVec2, Vec4};
use libloading::Library;
use lucerna_framegraph::toolchain;

use crate::files::Picture;
use crate::render::layers::OutputLayer;

const LIBRARY: &str = if cfg!(windows) { "OpenImageDenoise.dll" } else { "libOpenImageDenoise.so.2" };
/// `OIDN_DEVICE_TYPE_CPU`: the one device that can always read the caller's memory.
const DEVICE_CPU: c_int = 1;
/// `OIDN_FORMAT_FLOAT3`.
const FORMAT_FLOAT3: c_int = 3;

type Handle = *mut c_void;

/// Where `lucerna setup --denoiser` puts its conda prefix.
pub(crate) fn prefix() -> Result<PathBuf> {
    Ok(toolchain::cache_dir()?.join("denoiser"))
}

/// Declares the functions that are used, with the signatures of `oidn.h` in version 2.
macro_rules! functions {
    ($($field:ident = $symbol:literal: fn($($argument:ty),*) $(-> $result:ty)?;)*) => {
        struct Functions {
            $($field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Functions {
            fn load(library: &Library) -> Result<Self> {
                // SAFETY: each type is the symbol's own, and the `Denoiser` keeps the library as long as the pointers.
                unsafe { Ok(Self { $($field: *library.get($symbol)?,)* }) }
            }
        }
    };
}

functions! {
    new_device = b"oidnNewDevice": fn(c_int) -> Handle;
    commit_device = b"oidnCommitDevice": fn(Handle);
    release_device = b"oidnReleaseDevice": fn(Handle);
    device_error = b"oidnGetDeviceError": fn(Handle, *mut *const c_char) -> c_int;
    new_filter = b"oidnNewFilter": fn(Handle, *const c_char) -> Handle;
    set_image = b"oidnSetSharedFilterImage": fn(Handle, *const c_char, *mut c_void, c_int, usize, usize, usize, usize, usize);
    set_bool = b"oidnSetFilterBool": fn(Handle, *const c_char, bool);
    commit_filter = b"oidnCommitFilter": fn(Handle);
    execute_filter = b"oidnExecuteFilter": fn(Handle);
    release_filter = b"oidnReleaseFilter": fn(Handle);
}

/// Removes the noise from path-traced images.
pub(crate) struct Denoiser {
    device: Handle,
    functions: Functions,
    _library: Library,
}

// SAFETY: the library's calls are thread-safe, and a device is not tied to the thread that made it.
unsafe impl Send for Denoiser {}

impl Denoiser {
    /// Loads the system's library, or else the one from `lucerna setup --denoiser`.
    pub fn new() -> Result<Self> {
        // SAFETY: loading runs the library's initialisers, which need nothing from us.
        let open = |path: &Path| unsafe { toolchain::load_library(path) };
        let cached = || {
            let path = prefix()?.join(if cfg!(windows) { "Library/bin" } else { "lib" }).join(LIBRARY);
            toolchain::check_trusted(&path)?;
            open(&path).context("Open Image Denoise 2 was not found: `lucerna setup --denoiser` gets it")
        };
        let library = open(LIBRARY.as_ref()).map_or_else(cached, Ok)?;
        let functions = Functions::load(&library)?;
        // SAFETY: the library answers a null handle with an error, which is checked next.
        let device = unsafe {
            let device = (functions.new_device)(DEVICE_CPU);
            (functions.commit_device)(device);
            device
        };
        let denoiser = Self { device, functions, _library: library };
        denoiser.check()?;
        Ok(denoiser)
    }

    /// The picture's colour without its noise. Its albedo and normal layers keep textures and edges sharp.
    pub fn denoise(&self, picture: &Picture) -> Result<Vec<Vec4>> {
        let guide =
            |layer: OutputLayer| picture.pixels_of(layer.channels()).context("the denoiser needs albedo and normal");
        let (mut color, mut albedo, mut normal) =
            (picture.color(), guide(OutputLayer::Albedo)?, guide(OutputLayer::Normal)?);
        let mut output = color.clone();
        let images =
            [(c"color", &mut color), (c"albedo", &mut albedo), (c"normal", &mut normal), (c"output", &mut output)];
        self.filter(picture.size, images)?;
        Ok(output)
    }

    fn filter(&self, size: UVec2, images: [(&CStr, &mut Vec<Vec4>); 4]) -> Result<()> {
        let (width, height, oidn) = (size.x as usize, size.y as usize, &self.functions);
        assert!(images.iter().all(|(_, pixels)| pixels.len() == width * height));
        // SAFETY: each image holds `width * height` pixels at the given stride, and outlives the filter, which has
        // finished when `execute_filter` returns.
        unsafe {
            let filter = (oidn.new_filter)(self.device, c"RT".as_ptr());
            for (name, pixels) in images {
                let pixels = pixels.as_mut_ptr().cast();
                (oidn.set_image)(filter, name.as_ptr(), pixels, FORMAT_FLOAT3, width, height, 0, size_of::<Vec4>(), 0);
            }
            (oidn.set_bool)(filter, c"hdr".as_ptr(), true);
            (oidn.commit_filter)(filter);
            (oidn.execute_filter)(filter);
            (oidn.release_filter)(filter);
        }
        self.check()
    }

    fn check(&self) -> Result<()> {
        let mut message = std::ptr::null();
        // SAFETY: with an error, the library points `message` at a C string that lives until the next such call.
        unsafe {
            if (self.functions.device_error)(self.device, &mut message) != 0 {
                let message = if message.is_null() { c"unknown error" } else { CStr::from_ptr(message) };
                bail!("Open Image Denoise: {}", message.to_string_lossy());
            }
        }
        Ok(())
    }
}

impl Drop for Denoiser {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and is not used again.
        unsafe { (self.functions.release_device)(self.device) }
    }
}
