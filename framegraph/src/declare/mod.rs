//! The first stage: a [`Graph`] collects resources and passes, and touches no command buffer.

pub(crate) mod acceleration;
pub(crate) mod bindings;
pub(crate) mod builder;
pub(crate) mod finite;
pub(crate) mod handle;
mod listing;
pub(crate) mod pass;
pub(crate) mod raster;
pub(crate) mod raster_state;
pub(crate) mod reflection;
mod resource;
pub(crate) mod retained;
pub(crate) mod shader_table;
mod signals;
pub(crate) mod textures;
mod transfer;

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, format_smolstr};

use self::bindings::Bound;
use self::finite::FiniteChecks;
use self::handle::Handle;
use self::pass::{Pass, Use, Work};
pub(crate) use self::resource::{Declared, Storage};
use self::retained::Retained;
use self::textures::TextureUpload;
use crate::compile::{Effect, Subresources, Usage};
use crate::device::lock;
use crate::device::staging::Staging;
use crate::layout::floats::floats_of;
use crate::pace::Pace;
use crate::pipeline::ShaderPipeline;
use crate::pipeline::library::Library;
use crate::{
    Bindings, Buffer, Device, DeviceBuffer, DeviceImage, Error, GpuType, Image, ImageDesc, Layout, RawSignal, Result,
    Tlas,
};

/// One frame's resources and passes. Get one from [`Gpu::graph`](crate::Gpu::graph), and run it with
/// [`Gpu::submit`](crate::Gpu::submit).
///
/// Declaring never fails: the first mistake is kept, and `submit` returns it. A pass runs only if something needs its
/// result: a read-back, the window, [`keep`](Self::keep), or a resource that outlives the frame.
pub struct Graph {
    pub(crate) id: u32,
    pub(crate) device: Device,
    pub(crate) resources: Vec<Declared>,
    pub(crate) passes: Vec<Pass>,
    pub(crate) textures: Vec<TextureUpload>,
    /// The bindless textures that passes change, as indices into `resources`.
    pub(crate) filled_textures: Vec<u32>,
    pub(crate) waits: Vec<RawSignal>,
    pub(crate) signals: Vec<RawSignal>,
    pub(crate) staging: Staging,
    pub(crate) mistake: Option<Error>,
    /// The index of the [`Storage::BottomLevels`] resource, once there is one.
    pub(crate) bottom_levels: Option<u32>,
    pub(crate) started: Instant,
    pub(crate) is_submitted: bool,
    pub(crate) is_rehearsal: bool,
    /// Present in a frame that is searched for NaN and infinity.
    pub(crate) finite_checks: Option<FiniteChecks>,
    /// The pipelines whose resources the caller has been told.
    pub(crate) reflected: Vec<Arc<ShaderPipeline>>,
    /// If reflection is postponed, the passes that wait for it.
    pub(crate) postponed: Option<Vec<Pass>>,
    /// Those in use, which keep their bottom levels alive.
    top_levels: Vec<Tlas>,
    /// The addresses of the bottom levels in the last batch of builds.
    batched_structures: FxHashSet<u64>,
    /// How many primitives those have.
    batched_primitives: u64,
    library: Arc<Library>,
    pub(crate) pace: Arc<Mutex<Pace>>,
    retained: Arc<Mutex<Retained>>,
    /// Resource indices by the identity of what was imported.
    imports: FxHashMap<usize, u32>,
    /// The index of the first pass in the unbroken run of buffer writes that ends the list.
    first_mergeable_write: usize,
    prefix: String,
    stage: SmolStr,
}

impl Graph {
    pub(crate) fn new(
        device: &Device,
        retained: &Arc<Mutex<Retained>>,
        library: &Arc<Library>,
        pace: &Arc<Mutex<Pace>>,
    ) -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        device.open_graph(id);
        Self {
            id,
            device: device.clone(),
            resources: Vec::with_capacity(128),
            passes: Vec::with_capacity(64),
            textures: Vec::new(),
            filled_textures: Vec::new(),
            waits: Vec::new(),
            signals: Vec::new(),
            staging: Staging::new(device),
            mistake: None,
            bottom_levels: None,
            started: Instant::now(),
            is_submitted: false,
            is_rehearsal: false,
            finite_checks: None,
            reflected: Vec::new(),
            postponed: None,
            top_levels: Vec::new(),
            batched_structures: FxHashSet::default(),
            batched_primitives: 0,
            library: library.clone(),
            pace: pace.clone(),
            retained: retained.clone(),
            imports: FxHashMap::default(),
            first_mergeable_write: 0,
            prefix: String::new(),
            stage: SmolStr::default(),
        }
    }

    /// The device that will run this graph.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// How many earlier graphs of the same [`Gpu`](crate::Gpu) were dropped or failed, so that their uploads never
    /// happened.
    pub fn discarded(&self) -> u64 {
        lock(&self.retained).discarded
    }

    /// The most of a [kind of work](crate::PassBuilder::workload) that one pass can do within the
    /// [limit on a submission](crate::Gpu::set_submission_limit), as a power of two. `None` until some has been timed.
    pub fn most_work(&self, kind: &str) -> Option<u64> {
        lock(&self.pace).most_work(kind)
    }

    /// An image that lives for this frame only, and shares memory with others. It starts undefined.
    pub fn image(&mut self, name: &str, desc: ImageDesc) -> Image {
        self.or_fail(self.device.check_image(name, &desc));
        let index = self.add_resource(self.scoped(name), Storage::TransientImage(desc), None, true);
        let mut image = Image { handle: self.resources[index].latest, whole: desc, fresh: true };
        // What is undefined could be taken for NaN.
        if self.finite_checks.is_some() && desc.format.has_infinity() {
            self.clear(&mut image);
        }
        image
    }

    /// A buffer of `count` elements that lives for this frame only, and shares memory with others. It starts undefined.
    pub fn buffer<T: GpuType>(&mut self, name: &str, count: usize) -> Buffer {
        let size = (count as u64).saturating_mul(size_of::<T>() as u64);
        self.or_fail(self.device.check_buffer(name, size));
        let index = self.add_resource(self.scoped(name), Storage::TransientBuffer(size), Some(T::LAYOUT), true);
        let mut buffer = Buffer { handle: self.resources[index].latest, size, fresh: true };
        if self.finite_checks.is_some() && !floats_of(T::LAYOUT).is_empty() {
            self.clear(&mut buffer);
        }
        buffer
    }

    /// Brings in an image that the caller owns. Importing it again gives the newest handle.
    pub fn import_image(&mut self, image: &DeviceImage) -> Image {
        let index = self.imports.get(&image.identity()).copied().unwrap_or_else(|| {
            self.or_fail(self.device.check_owns(&image.0.device, image.name()));
            let index = self.add_resource(image.name().into(), Storage::Image(image.clone()), None, image.is_fresh());
            self.filled_textures.extend(image.0.slot.map(|_| index as u32));
            *self.imports.entry(image.identity()).or_insert(index as u32)
        });
        let declared = &self.resources[index as usize];
        Image { handle: declared.latest, whole: image.desc(), fresh: declared.fresh }
    }

    /// Brings in a buffer that the caller owns. Importing it again gives the newest handle.
    pub fn import_buffer(&mut self, buffer: &DeviceBuffer) -> Buffer {
        let index = self.imports.get(&buffer.identity()).copied().unwrap_or_else(|| {
            self.or_fail(self.device.check_owns(&buffer.0.device, buffer.name()));
            let storage = Storage::Buffer(buffer.clone());
            let index = self.add_resource(buffer.name().into(), storage, buffer.element(), buffer.is_fresh());
            *self.imports.entry(buffer.identity()).or_insert(index as u32)
        });
        let declared = &self.resources[index as usize];
        Buffer { handle: declared.latest, size: buffer.size(), fresh: declared.fresh }
    }

    /// Runs `declare` with `name/` put before the name of each pass and resource, so that one function can be used
    /// twice in a frame, each time with its own history.
    pub fn scope<R>(&mut self, name: &str, declare: impl FnOnce(&mut Graph) -> R) -> R {
        let outer_length = self.prefix.len();
        self.prefix.extend([name, "/"]);
        let result = declare(self);
        self.prefix.truncate(outer_length);
        result
    }

    /// Files the passes that follow under `stage`, by which profiles group them. Returns the stage until now.
    pub fn set_stage(&mut self, stage: &str) -> SmolStr {
        std::mem::replace(&mut self.stage, stage.into())
    }

    /// Says that this frame runs only to compile its shaders and find mistakes, on data that means nothing. It then
    /// prints nothing, and may hold NaN.
    pub fn mark_as_rehearsal(&mut self) {
        (self.is_rehearsal, self.finite_checks) = (true, None);
    }

    /// The newest handle to the image called `name`, in this scope or else by its full name.
    pub fn find_image(&self, name: &str) -> Option<Image> {
        self.find(name, Declared::image)
    }

    /// The newest handle to the buffer called `name`, in this scope or else by its full name.
    pub fn find_buffer(&self, name: &str) -> Option<Buffer> {
        self.find(name, Declared::buffer)
    }

    /// The full name of each image declared so far.
    pub fn image_names(&self) -> impl Iterator<Item = &str> {
        self.resources.iter().filter(|declared| declared.image_desc().is_some()).map(|declared| &*declared.name)
    }

    /// Every resource declared so far, for reading. Names lose the current scope, and each character that HLSL does not
    /// allow becomes `_`.
    pub fn all_resources(&self) -> Bindings {
        self.resources.iter().fold(Bindings::new(), |bag, declared| {
            let name = declared.name.strip_prefix(&self.prefix).unwrap_or(&declared.name);
            let name = name.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
            bag.with(&name, Bound::Resource(declared.latest, Effect::Read))
        })
    }

    /// Keeps the passes that make `resource`, though nothing reads it.
    pub fn keep(&mut self, resource: &impl crate::Resource) {
        let handle = resource.handle();
        self.add_transfer("keep", handle, vec![Use::read(handle, Usage::TransferRead)], Work::Keep);
    }

    /// Makes the frame fail with `error`, unless an earlier mistake already has.
    pub fn fail(&mut self, error: Error) {
        self.mistake.get_or_insert(error);
    }

    fn or_fail<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.fail(error)).ok()
    }

    fn find<T>(&self, name: &str, handle: fn(&Declared) -> Option<T>) -> Option<T> {
        let named = |name: &str| self.resources.iter().rev().filter(|declared| declared.name == name).find_map(handle);
        named(&self.scoped(name)).or_else(|| named(name))
    }

    fn scoped(&self, name: &str) -> SmolStr {
        if self.prefix.is_empty() { name.into() } else { format_smolstr!("{}{name}", self.prefix) }
    }

    fn add_resource(
        &mut self,
        name: SmolStr,
        storage: Storage,
        element: Option<&'static Layout>,
        fresh: bool,
    ) -> usize {
        let index = self.resources.len();
        let range = Subresources::SINGLE;
        let latest = Handle { graph: self.id, resource: index as u32, version: 0, range, is_view: false, element };
        let mut declared = Declared { name, storage, latest, fresh };
        if let Some(desc) = declared.image_desc() {
            declared.latest.range = Subresources::all(desc.mip_count, desc.layer_count);
        }
        self.resources.push(declared);
        index
    }

    fn add_pass(&mut self, name: SmolStr, uses: Vec<Use>, work: Work) {
        if !matches!(work, Work::WriteBuffer(_)) {
            self.first_mergeable_write = self.passes.len() + 1;
        }
        self.passes.push(Pass { name, stage: self.stage.clone(), uses, work, after: Vec::new() });
    }

    /// Adds a pass named after what it does to `subject`, as in "clear depth".
    fn add_transfer(&mut self, verb: &str, subject: &Handle, uses: Vec<Use>, work: Work) {
        self.add_pass(format_smolstr!("{verb} {}", self.name_of(subject)), uses, work);
    }

    /// The resource behind a handle, unless the handle is from another graph.
    pub(crate) fn declared(&self, handle: &Handle) -> Option<&Declared> {
        self.resources.get(handle.resource as usize).filter(|_| handle.graph == self.id)
    }

    /// The shape of the whole image behind a handle that has been checked.
    pub(crate) fn image_desc(&self, handle: &Handle) -> ImageDesc {
        self.declared(handle).and_then(Declared::image_desc).expect("the handle is an image's")
    }

    pub(crate) fn name_of(&self, handle: &Handle) -> &str {
        self.declared(handle).map_or("(from another frame)", |declared| &declared.name)
    }

    /// Notes that the pass at `pass` writes through `handle`, and returns the handle as it was before.
    fn advance(&mut self, handle: &mut Handle, pass: usize) -> Handle {
        let before = *handle;
        if !handle.is_view && handle.graph == self.id {
            handle.version = pass as u32 + 1;
            self.resources[handle.resource as usize].latest.version = handle.version;
        }
        before
    }

    /// A write through `handle` by the pass that will be added next.
    fn next_pass_writes(&mut self, handle: &mut Handle, usage: Usage, effect: Effect) -> Use {
        Use { handle: self.advance(handle, self.passes.len()), usage, effect }
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        lock(&self.retained).discarded += u64::from(!self.is_submitted);
        self.device.close_graph(self.id);
    }
}
