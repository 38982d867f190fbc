//! Resources that the graph keeps from frame to frame, found by name.

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use crate::device::lock;
use crate::{Buffer, DeviceBuffer, DeviceImage, GpuType, Graph, Image, ImageDesc, Result};

/// A resource is freed after this many frames without a use.
const FRAMES_UNTIL_FREED: u64 = 120;

/// Resources by name and by which copy they are, each with the frame that last asked for it.
type Kept<T> = FxHashMap<(SmolStr, Copy), (T, u64)>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Copy {
    Only,
    First,
    Second,
}

#[derive(Default)]
pub(crate) struct Retained {
    images: Kept<DeviceImage>,
    buffers: Kept<DeviceBuffer>,
    frame: u64,
    /// How many graphs were dropped or failed.
    pub discarded: u64,
    /// The stage and the milliseconds of each pass in the newest frame that has finished.
    pub pass_times: Vec<(SmolStr, f64)>,
}

impl Retained {
    pub fn clear(&mut self) {
        self.images.clear();
        self.buffers.clear();
    }

    pub fn end_frame(&mut self) {
        self.frame += 1;
        let oldest = self.frame.saturating_sub(FRAMES_UNTIL_FREED);
        self.images.retain(|_, (_, used)| *used >= oldest);
        self.buffers.retain(|_, (_, used)| *used >= oldest);
    }
}

/// The resource under `key` if it `fits`, else a new one from `create`.
fn find_or_create<T: Clone>(
    kept: &mut Kept<T>,
    key: (SmolStr, Copy),
    frame: u64,
    fits: impl Fn(&T) -> bool,
    create: impl Fn() -> Result<T>,
) -> Result<T> {
    if let Some((resource, used)) = kept.get_mut(&key).filter(|(resource, _)| fits(resource)) {
        *used = frame;
        return Ok(resource.clone());
    }
    let resource = create()?;
    kept.insert(key, (resource.clone(), frame));
    Ok(resource)
}

impl Graph {
    /// The GPU's milliseconds for the passes of a [stage](Self::set_stage), in the newest frame that has finished.
    /// `None` if that frame had none. A pipeline can choose between two methods by it.
    pub fn stage_ms(&self, stage: &str) -> Option<f64> {
        let retained = lock(&self.retained);
        retained.pass_times.iter().filter(|(own, _)| own == stage).map(|&(_, ms)| ms).reduce(|sum, ms| sum + ms)
    }

    /// An image that keeps its contents from frame to frame. It is zero when new or when `desc` changes, and is freed
    /// when long unused.
    pub fn persistent_image(&mut self, name: &str, desc: ImageDesc) -> Image {
        match self.retained_image(name, Copy::Only, desc) {
            Some(image) => self.import_image(&image),
            None => self.image(name, desc),
        }
    }

    /// A buffer that keeps its contents from frame to frame. It is zero when new or when its size changes, and is freed
    /// when long unused.
    pub fn persistent_buffer<T: GpuType>(&mut self, name: &str, count: usize) -> Buffer {
        match self.retained_buffer::<T>(name, Copy::Only, count) {
            Some(buffer) => self.import_buffer(&buffer).typed::<T>(),
            None => self.buffer::<T>(name, count),
        }
    }

    /// Two images, `(previous, current)`: what is written to `current` is the next frame's `previous`. When they are new
    /// or `desc` changes, `previous` is zero and [`is_fresh`](Image::is_fresh).
    pub fn history_image(&mut self, name: &str, desc: ImageDesc) -> (Image, Image) {
        let [Some(a), Some(b)] = [Copy::First, Copy::Second].map(|copy| self.retained_image(name, copy, desc)) else {
            return (self.image(name, desc), self.image(name, desc));
        };
        let (previous, current) = if a.last_write() >= b.last_write() { (a, b) } else { (b, a) };
        let pair = (self.import_image(&previous), self.import_image(&current));
        self.name_as_previous(pair.0.handle.resource, name);
        pair
    }

    /// Two buffers, `(previous, current)`, that take turns like those of [`history_image`](Self::history_image).
    pub fn history_buffer<T: GpuType>(&mut self, name: &str, count: usize) -> (Buffer, Buffer) {
        let [Some(a), Some(b)] = [Copy::First, Copy::Second].map(|copy| self.retained_buffer::<T>(name, copy, count))
        else {
            return (self.buffer::<T>(name, count), self.buffer::<T>(name, count));
        };
        let (previous, current) = if a.last_write() >= b.last_write() { (a, b) } else { (b, a) };
        let pair = (self.import_buffer(&previous).typed::<T>(), self.import_buffer(&current).typed::<T>());
        self.name_as_previous(pair.0.handle.resource, name);
        pair
    }

    fn name_as_previous(&mut self, resource: u32, name: &str) {
        self.resources[resource as usize].name = format_smolstr!("{}previous_{name}", self.prefix);
    }

    fn retained_image(&mut self, name: &str, copy: Copy, desc: ImageDesc) -> Option<DeviceImage> {
        let name = self.scoped(name);
        let create = || DeviceImage::new(&self.device, &name, desc);
        let image = {
            let Retained { images, frame, .. } = &mut *lock(&self.retained);
            find_or_create(images, (name.clone(), copy), *frame, |image| image.desc() == desc, create)
        };
        self.or_fail(image)
    }

    fn retained_buffer<T: GpuType>(&mut self, name: &str, copy: Copy, count: usize) -> Option<DeviceBuffer> {
        let name = self.scoped(name);
        let size = (count as u64).saturating_mul(size_of::<T>() as u64);
        let create = || DeviceBuffer::of::<T>(&self.device, &name, count);
        let buffer = {
            let Retained { buffers, frame, .. } = &mut *lock(&self.retained);
            find_or_create(buffers, (name.clone(), copy), *frame, |buffer| buffer.size() == size, create)
        };
        self.or_fail(buffer)
    }
}
