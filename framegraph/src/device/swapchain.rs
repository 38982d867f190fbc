//! A window's swapchain, which follows the size of what is presented.

use std::any::Any;
use std::sync::{Arc, Mutex};

use ash::{khr, vk};
use glam::UVec2;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::lock;
use crate::libraries::missing;
use crate::{Device, Error, Result};

/// A wait for the next image ends after this long, as when the window is hidden, and the frame is not shown.
const ACQUIRE_TIMEOUT_NANOSECONDS: u64 = 1_000_000_000;

/// Shows images in a window, through [`Graph::present`](crate::Graph::present). Cheap to clone.
#[derive(Clone)]
pub struct Swapchain(Arc<Mutex<Window>>);

struct Window {
    device: Device,
    surfaces: khr::surface::Instance,
    swapchains: khr::swapchain::Device,
    surface: vk::SurfaceKHR,
    vsync: bool,
    chain: Option<Chain>,
    /// The surface must not outlive it.
    _window: Box<dyn Any + Send>,
}

struct Chain {
    raw: vk::SwapchainKHR,
    /// The size of the presented image, and whether it is sRGB, when the chain was made.
    made_for: (UVec2, bool),
    extent: vk::Extent2D,
    is_outdated: bool,
    /// Each with the semaphore that says that it has been drawn.
    images: Vec<(vk::Image, vk::Semaphore)>,
    /// Signalled when an image is acquired, and used in turn. There are more of them than frames in flight.
    acquired: Vec<vk::Semaphore>,
}

/// An image of the swapchain that one frame must draw and present.
pub(crate) struct Acquired {
    pub swapchain: Swapchain,
    pub image: vk::Image,
    pub extent: vk::Extent2D,
    pub ready: vk::Semaphore,
    pub drawn: vk::Semaphore,
    index: u32,
}

impl Device {
    /// Whether its driver can make a [`Swapchain`] for a Wayland window.
    pub fn knows_wayland(&self) -> bool {
        self.0.instance.has_extension(khr::wayland_surface::NAME)
    }
}

impl Swapchain {
    /// Attaches to a window, such as an `Arc<winit::window::Window>`. The device needs
    /// [`DeviceOptions::present`](crate::DeviceOptions::present). With `vsync`, frames wait for the display.
    pub fn new<W>(device: &Device, window: W, vsync: bool) -> Result<Self>
    where
        W: HasWindowHandle + HasDisplayHandle + Send + 'static,
    {
        let cannot = |why: &str| {
            missing(
                format!("{} cannot show a window: {why}", device.info().name),
                "Choose another device, or render to a file.",
            )
        };
        if !device.0.options.present || !device.0.adapter.has_swapchain() {
            return Err(cannot("it has no swapchain, or was opened without `present`"));
        }
        let (Ok(display), Ok(handle)) = (window.display_handle(), window.window_handle()) else {
            return Err(cannot("the window has no handle"));
        };
        let instance = &device.0.instance;
        let needed = ash_window::enumerate_required_extensions(display.as_raw())?;
        // SAFETY: these are ash's own constant names.
        if !needed.iter().all(|&name| instance.has_extension(unsafe { std::ffi::CStr::from_ptr(name) })) {
            return Err(cannot("its driver does not know this window system"));
        }
        // SAFETY: the handles are valid while `window` lives, and it is kept until the surface is destroyed.
        let surface = unsafe {
            ash_window::create_surface(&instance.entry, &instance.raw, display.as_raw(), handle.as_raw(), None)
        }?;
        let window = Window {
            device: device.clone(),
            surfaces: khr::surface::Instance::new(&instance.entry, &instance.raw),
            swapchains: khr::swapchain::Device::new(&instance.raw, device.raw()),
            surface,
            vsync,
            chain: None,
            _window: Box::new(window),
        };
        let adapter = &device.0.adapter;
        // SAFETY: the surface and the physical device are this instance's.
        if !unsafe { window.surfaces.get_physical_device_surface_support(adapter.raw, adapter.queue_family, surface) }?
        {
            return Err(cannot("it is not connected to this display"));
        }
        Ok(Self(Arc::new(Mutex::new(window))))
    }

    pub(crate) fn device(&self) -> Device {
        lock(&self.0).device.clone()
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The next image to draw, or none while the window cannot show one.
    pub(crate) fn acquire(&self, size: UVec2, is_srgb: bool) -> Result<Option<Acquired>> {
        let window = &mut *lock(&self.0);
        // A chain that turns out to be out of date is made again, once.
        for _ in 0..2 {
            if window.chain.as_ref().is_none_or(|chain| chain.is_outdated || chain.made_for != (size, is_srgb)) {
                window.destroy_chain();
                window.chain = window.create_chain(size, is_srgb)?;
            }
            let Some(chain) = &mut window.chain else { break };
            let ready = chain.acquired[0];
            // SAFETY: the frame that last waited on this semaphore has finished, as at most two are in flight.
            match unsafe {
                window.swapchains.acquire_next_image(chain.raw, ACQUIRE_TIMEOUT_NANOSECONDS, ready, vk::Fence::null())
            } {
                Ok((index, is_suboptimal)) => {
                    chain.is_outdated = is_suboptimal;
                    chain.acquired.rotate_left(1);
                    let (image, drawn) = chain.images[index as usize];
                    return Ok(Some(Acquired {
                        swapchain: self.clone(),
                        image,
                        extent: chain.extent,
                        ready,
                        drawn,
                        index,
                    }));
                }
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => chain.is_outdated = true,
                Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => break,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(None)
    }
}

impl Acquired {
    /// Shows the image, after the submission that signals `drawn`.
    pub fn present(self) -> Result<()> {
        let window = &mut *lock(&self.swapchain.0);
        let Some(chain) = &mut window.chain else { return Ok(()) };
        let (semaphores, chains, indices) = ([self.drawn], [chain.raw], [self.index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&semaphores).swapchains(&chains).image_indices(&indices);
        // SAFETY: the image was acquired from this chain, and the queue is locked.
        match unsafe { window.swapchains.queue_present(*lock(&window.device.0.queue), &info) } {
            Ok(is_suboptimal) => chain.is_outdated |= is_suboptimal,
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => chain.is_outdated = true,
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }
}

impl Window {
    fn create_chain(&self, size: UVec2, is_srgb: bool) -> Result<Option<Chain>> {
        let adapter = self.device.0.adapter.raw;
        // SAFETY: the surface and the physical device are this instance's.
        let (limits, formats, modes) = unsafe {
            (
                self.surfaces.get_physical_device_surface_capabilities(adapter, self.surface)?,
                self.surfaces.get_physical_device_surface_formats(adapter, self.surface)?,
                self.surfaces.get_physical_device_surface_present_modes(adapter, self.surface)?,
            )
        };
        let (least, most) = (limits.min_image_extent, limits.max_image_extent);
        let extent = match limits.current_extent {
            // This marks a window whose size is set by the swapchain.
            vk::Extent2D { width: u32::MAX, .. } => vk::Extent2D {
                width: size.x.max(least.width).min(most.width),
                height: size.y.max(least.height).min(most.height),
            },
            current => current,
        };
        if extent.width == 0 || extent.height == 0 {
            return Ok(None);
        }
        // With the same encoding on both sides, the copy leaves the values as they are.
        let wanted = match is_srgb {
            true => [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_SRGB],
            false => [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM],
        };
        let format = formats.iter().find(|format| wanted.contains(&format.format)).or(formats.first());
        let format = format.ok_or(Error::Vulkan(vk::Result::ERROR_FORMAT_NOT_SUPPORTED))?;
        let unsynced = [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE];
        let mode = unsynced.into_iter().find(|mode| !self.vsync && modes.contains(mode));
        let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        let alpha_modes = limits.supported_composite_alpha.as_raw();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface)
            .min_image_count((limits.min_image_count + 1).min(most_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST | vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(limits.current_transform)
            // The lowest bit is "opaque" where that is offered.
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(1 << alpha_modes.trailing_zeros()))
            .present_mode(mode.unwrap_or(vk::PresentModeKHR::FIFO))
            .clipped(true);
        // SAFETY: each setting is one that the surface offers, and it has no other chain.
        unsafe {
            let raw = self.swapchains.create_swapchain(&info, None)?;
            let semaphore = || self.device.raw().create_semaphore(&Default::default(), None);
            let images = self.swapchains.get_swapchain_images(raw)?.into_iter().map(|image| Ok((image, semaphore()?)));
            let images = images.collect::<Result<_>>()?;
            let acquired = (0..=super::FRAMES_IN_FLIGHT).map(|_| semaphore()).collect::<Result<_, _>>()?;
            Ok(Some(Chain { raw, made_for: (size, is_srgb), extent, is_outdated: false, images, acquired }))
        }
    }

    fn destroy_chain(&mut self) {
        let Some(chain) = self.chain.take() else { return };
        let device = self.device.raw();
        // SAFETY: the queue is locked for the wait, after which nothing uses the chain, even if the device is lost.
        unsafe {
            let _ = device.queue_wait_idle(*lock(&self.device.0.queue));
            self.swapchains.destroy_swapchain(chain.raw, None);
            let semaphores = chain.images.iter().map(|image| image.1).chain(chain.acquired);
            semaphores.for_each(|semaphore| device.destroy_semaphore(semaphore, None));
        }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.destroy_chain();
        // SAFETY: its chain is gone, and the window is still there.
        unsafe { self.surfaces.destroy_surface(self.surface, None) };
    }
}
