//! The Vulkan instance, and the messages of its validation layers.

use std::ffi::{CStr, c_void};
use std::sync::Mutex;

use ash::{ext, khr, vk};

use super::adapter::{Adapter, DRIVER_ADVICE};
use super::{Owner, lock};
use crate::libraries::{self, missing};
use crate::{DeviceOptions, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

const RENDERDOC_LAYER: &CStr = c"VK_LAYER_RENDERDOC_Capture";

const RENDERDOC_ADVICE: &str = "Install it with your package manager (`apt install renderdoc`, `dnf install renderdoc`, `pacman -S renderdoc`), or from https://renderdoc.org. With its archive, then run `renderdoccmd vulkanlayer --register --user`.";

const SURFACE_EXTENSIONS: [&CStr; 6] = [
    khr::surface::NAME,
    khr::xlib_surface::NAME,
    khr::xcb_surface::NAME,
    khr::wayland_surface::NAME,
    khr::win32_surface::NAME,
    ext::metal_surface::NAME,
];

/// Held while the loader reads the environment, or this crate changes it.
static LOADER_LOCK: Mutex<()> = Mutex::new(());

pub(crate) struct VulkanInstance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    extensions: Vec<&'static CStr>,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    /// Boxed because the layers hold its address.
    messages: Box<Mutex<Vec<String>>>,
    /// Present if the instance and its device are a program's own.
    owner: Option<Owner>,
}

fn has_layer(entry: &ash::Entry, name: &CStr) -> bool {
    // SAFETY: the call has no preconditions.
    let layers = unsafe { entry.enumerate_instance_layer_properties() }.unwrap_or_default();
    layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(name))
}

pub(crate) fn has_validation_layers(entry: &ash::Entry) -> bool {
    let _guard = lock(&LOADER_LOCK);
    has_layer(entry, VALIDATION_LAYER) || {
        libraries::add_cached_layers();
        has_layer(entry, VALIDATION_LAYER)
    }
}

pub(crate) fn has_renderdoc(entry: &ash::Entry) -> bool {
    let _guard = lock(&LOADER_LOCK);
    has_layer(entry, RENDERDOC_LAYER)
}

impl VulkanInstance {
    /// An instance on the system's drivers. The software driver from `lucerna setup`, which is slow to load, joins them
    /// only if they offer no GPU that `options` accepts.
    pub fn with_best_drivers(options: &DeviceOptions) -> Result<Self> {
        let entry = libraries::loader()?;
        if options.validate && !has_validation_layers(entry) {
            let advice = "Run `lucerna setup`, or install the Vulkan SDK.";
            return Err(missing("the Vulkan validation layers were not found", advice));
        }
        if options.capture && !has_renderdoc(entry) {
            return Err(missing("RenderDoc was not found", RENDERDOC_ADVICE));
        }
        let _guard = lock(&LOADER_LOCK);
        let system = Self::new(entry, options);
        let adapters = system.as_ref().ok().and_then(|instance| instance.adapters().ok()).unwrap_or_default();
        let chosen = Adapter::choose(adapters, options);
        if chosen.is_ok_and(|adapter| !adapter.info.is_software || adapter.info.ray_pipeline)
            || !libraries::add_cached_driver()
        {
            return system;
        }
        drop(system);
        Self::new(entry, options)
    }

    fn new(entry: &'static ash::Entry, options: &DeviceOptions) -> Result<Self> {
        // SAFETY: the call has no preconditions.
        let available = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        let has = |name: &CStr| available.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
        let surfaces = SURFACE_EXTENSIONS.into_iter().filter(|_| options.present);
        let extensions: Vec<_> = surfaces.chain([ext::debug_utils::NAME]).filter(|name| has(name)).collect();
        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();

        let application = vk::ApplicationInfo::default().engine_name(c"Lucerna").api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&names);
        let layers = [(options.validate, VALIDATION_LAYER), (options.capture, RENDERDOC_LAYER)];
        let layers: Vec<_> = layers.iter().filter(|layer| layer.0).map(|layer| layer.1.as_ptr()).collect();
        info = info.enabled_layer_names(&layers);
        let settings = [c"validate_sync", c"syncval_shader_accesses_heuristic"].map(switched_on);
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        if options.validate {
            info = info.push_next(&mut settings);
        }
        // SAFETY: everything that `info` points to outlives the call.
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(|error| match error {
            vk::Result::ERROR_LAYER_NOT_PRESENT => missing(
                "a Vulkan layer (validation, or RenderDoc) is listed but does not load",
                "Run `lucerna setup` again, or set VK_LOADER_DEBUG=error to see why.",
            ),
            _ => missing(format!("no Vulkan 1.3 driver was found ({error:?})"), DRIVER_ADVICE),
        })?;

        let mut instance =
            Self { entry: entry.clone(), raw, extensions, messenger: None, messages: Box::default(), owner: None };
        if options.validate {
            instance.listen()?;
        }
        Ok(instance)
    }

    /// Uses a program's own instance, which has the extensions that `options` call for.
    pub(super) fn adopt(entry: ash::Entry, raw: ash::Instance, options: &DeviceOptions, owner: Owner) -> Result<Self> {
        let surfaces = SURFACE_EXTENSIONS.into_iter().filter(|_| options.present);
        let extensions = surfaces.chain(options.validate.then_some(ext::debug_utils::NAME)).collect();
        let mut instance =
            Self { entry, raw, extensions, messenger: None, messages: Box::default(), owner: Some(owner) };
        if options.validate {
            instance.listen()?;
        }
        Ok(instance)
    }

    pub fn is_adopted(&self) -> bool {
        self.owner.is_some()
    }

    fn listen(&mut self) -> Result<()> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(collect_message))
            .user_data(std::ptr::from_ref(&*self.messages).cast_mut().cast());
        // SAFETY: the boxed list outlives the messenger, which `drop` destroys first.
        self.messenger = Some(unsafe { self.debug_utils().create_debug_utils_messenger(&info, None) }?);
        Ok(())
    }

    pub fn has_extension(&self, name: &CStr) -> bool {
        self.extensions.contains(&name)
    }

    /// The physical devices, best first.
    pub fn adapters(&self) -> Result<Vec<Adapter>> {
        // SAFETY: the instance is alive.
        let devices = unsafe { self.raw.enumerate_physical_devices() }
            .map_err(|error| missing(format!("the Vulkan driver found no device ({error:?})"), DRIVER_ADVICE))?;
        let mut adapters: Vec<_> = devices.into_iter().map(|device| Adapter::query(&self.raw, device)).collect();
        adapters.sort_by_key(Adapter::rank);
        Ok(adapters)
    }

    /// The validation messages since the last call, if there are any.
    pub fn take_messages(&self) -> Option<String> {
        let messages = std::mem::take(&mut *lock(&self.messages));
        (!messages.is_empty()).then(|| messages.join("\n\n"))
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

impl Drop for VulkanInstance {
    fn drop(&mut self) {
        // SAFETY: the device and surfaces made from this instance hold it alive, so they are gone.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            if !self.is_adopted() {
                self.raw.destroy_instance(None);
            }
        }
    }
}

fn switched_on(name: &'static CStr) -> vk::LayerSettingEXT<'static> {
    static TRUE: vk::Bool32 = vk::TRUE;
    let setting = vk::LayerSettingEXT::default().layer_name(VALIDATION_LAYER).setting_name(name);
    let p_values = std::ptr::from_ref(&TRUE).cast();
    vk::LayerSettingEXT { ty: vk::LayerSettingTypeEXT::BOOL32, value_count: 1, p_values, ..setting }
}

unsafe extern "system" fn collect_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layers pass valid data, and the pointer that `listen` gave them.
    let (data, messages) = unsafe { (&*data, &*messages.cast::<Mutex<Vec<String>>>()) };
    // SAFETY: both strings are null or terminated, and live until this returns.
    let parts = unsafe { [data.message_id_name_as_c_str(), data.message_as_c_str()] };
    let message = parts.map(|part| part.unwrap_or_default().to_string_lossy()).join(": ");
    // The layers also see what the loader and the driver ask of them. This crate never looks up a video command.
    if !(message.starts_with("WARNING-vkGetDeviceProcAddr-device") && message.contains("vkGetPhysicalDeviceVideo")) {
        lock(messages).push(message);
    }
    vk::FALSE
}
