//! Captures frames through RenderDoc's in-application API.

use std::ffi::c_void;
use std::path::PathBuf;

use ash::vk::Handle;
use renderdoc::{RenderDoc, V112};

use crate::libraries::vulkan_prefix;
use crate::{Error, Gpu, Graph, Result};

impl Gpu {
    /// Runs a frame under RenderDoc, with or without a window, and returns the contents of the `.rdc` file.
    ///
    /// The device needs [`DeviceOptions::capture`](crate::DeviceOptions::capture). In the capture, each pass is a
    /// labelled region, each resource has its name, and each shader has its HLSL source.
    pub fn capture(&mut self, graph: Graph) -> Result<Vec<u8>> {
        let failed = |why: &dyn std::fmt::Display| Error::Capture(format!("RenderDoc took no capture: {why}"));
        if !self.device().0.options.capture {
            return Err(failed(&"the device was opened without `capture`"));
        }
        let mut renderdoc = RenderDoc::<V112>::new().map_err(|error| failed(&error))?;
        let folder = tempfile::tempdir().map_err(|error| failed(&error))?;
        let template = folder.path().join("frame");
        renderdoc.set_capture_file_path_template(
            template.to_str().ok_or_else(|| failed(&"its folder's name is not Unicode"))?,
        );
        // SAFETY: an instance points to its dispatch table, by which RenderDoc knows it.
        let instance = unsafe { *(self.device().0.instance.raw.handle().as_raw() as *const *const c_void) };

        self.prepare(&graph)?;
        self.wait_idle()?;
        let index = renderdoc.get_num_captures();
        renderdoc.start_frame_capture(instance, std::ptr::null());
        let ran = self.submit(graph).and_then(|_| self.wait_idle());
        renderdoc.end_frame_capture(instance, std::ptr::null());
        ran?;
        let (path, _) = renderdoc.get_capture(index).ok_or_else(|| failed(&"it wrote no file"))?;
        std::fs::read(path).map_err(|error| failed(&error))
    }

    /// The environment variables that RenderDoc needs in order to replay this device's captures. There are none unless
    /// it runs on the software driver from `lucerna setup`, which other programs do not find by themselves.
    pub fn replay_environment(&self) -> Vec<(&'static str, PathBuf)> {
        const DRIVERS: &str = "VK_ADD_DRIVER_FILES";
        let (Ok(prefix), Some(added)) = (vulkan_prefix(), std::env::var_os(DRIVERS)) else { return Vec::new() };
        let manifests = std::env::split_paths(&added).find(|path| path.starts_with(&prefix));
        let Some(manifests) = manifests.filter(|_| self.device().info().is_software) else { return Vec::new() };
        let mut variables = vec![(DRIVERS, manifests)];
        if cfg!(unix) {
            // RenderDoc's window would load the system's C++ and X libraries first, which may be too old for the driver.
            variables.push(("LD_LIBRARY_PATH", prefix.join("lib")));
        }
        variables
    }
}
