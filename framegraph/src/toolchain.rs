//! What this machine has to run on: its devices, Vulkan layers and DXC, and where `lucerna setup` puts what it lacks.

use crate::device::instance::{self, VulkanInstance};
use crate::libraries::loader;
pub use crate::libraries::{cache_dir, cached_dxc, find_dxc, load_library, prefer_newest_cpp_runtime, vulkan_prefix};
pub use crate::trust::{check_trusted, create_private_folder};
use crate::{DeviceInfo, DeviceOptions, Result};

/// Every Vulkan device, usable or not, with the one that would be chosen first.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    let instance = VulkanInstance::with_best_drivers(&DeviceOptions::default())?;
    Ok(instance.adapters()?.into_iter().map(|adapter| adapter.info).collect())
}

/// Whether the validation layers can be loaded.
pub fn has_validation_layers() -> bool {
    loader().is_ok_and(instance::has_validation_layers)
}

/// Whether RenderDoc's Vulkan layer is installed.
pub fn has_renderdoc() -> bool {
    loader().is_ok_and(instance::has_renderdoc)
}
