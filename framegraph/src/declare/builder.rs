//! Declares a pass that runs a shader.

use std::fmt::Display;
use std::marker::PhantomData;
use std::path::Path;
use std::sync::Arc;

use glam::{UVec2, UVec3};

use super::bindings::{Bound, Constants};
use super::pass::{Launch, Pass, Place, ShaderWork, Stages, Use, Work};
use crate::compile::{Effect, Usage};
use crate::pace::Workload;
use crate::{Bindings, Buffer, Error, GpuType, Graph, Member, Resource, ShaderTable};

/// Marks a [`PassBuilder`] that ends with a dispatch.
pub enum Dispatched {}

/// A compute or ray-tracing pass being declared.
pub type ComputePass<'graph> = PassBuilder<'graph, Dispatched>;

/// A pass being declared. Bindings go by their names in HLSL.
#[must_use = "a pass does nothing until it is dispatched or drawn"]
pub struct PassBuilder<'graph, Kind> {
    pub(super) graph: &'graph mut Graph,
    kind: PhantomData<Kind>,
}

/// A number of threads: `u32`, `UVec2` or `UVec3`.
pub trait Threads {
    /// The count along each axis.
    fn along_axes(self) -> UVec3;
}

impl Threads for u32 {
    fn along_axes(self) -> UVec3 {
        UVec3::new(self, 1, 1)
    }
}

impl Threads for UVec2 {
    fn along_axes(self) -> UVec3 {
        self.extend(1)
    }
}

impl Threads for UVec3 {
    fn along_axes(self) -> UVec3 {
        self
    }
}

impl Graph {
    /// Starts a compute pass, named after the file's stem, that runs `main`.
    pub fn compute(&mut self, file: &str) -> ComputePass<'_> {
        PassBuilder::new(self, file, "main", Stages::Compute)
    }

    /// Starts a ray-tracing pass, named after the file's stem. The file is a library whose ray-generation shader is
    /// `main`, and `table` names its other shaders.
    pub fn ray_tracing(&mut self, file: &str, table: &ShaderTable) -> ComputePass<'_> {
        PassBuilder::new(self, file, "main", Stages::RayTracing(table.clone()))
    }
}

impl<'graph, Kind> PassBuilder<'graph, Kind> {
    pub(super) fn new(graph: &'graph mut Graph, file: &str, entry: &str, stages: Stages) -> Self {
        let name = graph.scoped(Path::new(file).file_stem().and_then(|stem| stem.to_str()).unwrap_or(file));
        let work = ShaderWork {
            file: file.into(),
            entry: entry.into(),
            stages,
            named: Vec::with_capacity(8),
            bags: Vec::new(),
            variant: Default::default(),
            constants: None,
            has_reflected_constants: false,
            is_lone: false,
            workload: None,
            launch: None,
        };
        graph.add_pass(name, Vec::new(), Work::Shader(Box::new(work)));
        Self { graph, kind: PhantomData }
    }

    /// Names the pass, for errors, timers and captures.
    pub fn name(mut self, name: &str) -> Self {
        self.pass().name = self.graph.scoped(name);
        self
    }

    /// Chooses another entry point: the compute, ray-generation or vertex shader.
    pub fn entry(mut self, entry: &str) -> Self {
        self.work().entry = entry.into();
        self
    }

    /// Defines a macro. `true` and `false` become 1 and 0.
    pub fn define(mut self, name: &str, value: impl Display) -> Self {
        self.work().variant.define(name, value);
        self
    }

    /// Serves `text` to `#include "path"`.
    pub fn include(mut self, path: &str, text: impl Into<Arc<str>>) -> Self {
        self.work().variant.include(path, text.into());
        self
    }

    /// Binds a resource that the shader declares read-only.
    pub fn read(self, name: &str, resource: &impl Resource) -> Self {
        self.with(name, Bound::Resource(*resource.handle(), Effect::Read))
    }

    /// Binds a resource that the shader writes. Whatever it does not write keeps its earlier contents.
    pub fn write(self, name: &str, resource: &mut impl Resource) -> Self {
        self.with_written(name, resource, Effect::Write)
    }

    /// Binds a resource that the shader both reads and writes, which must therefore hold something already.
    pub fn read_write(self, name: &str, resource: &mut impl Resource) -> Self {
        self.with_written(name, resource, Effect::ReadWrite)
    }

    /// Offers the shader everything in a bag. The pass's own bindings win, then those of later bags.
    pub fn bind(mut self, bindings: &Bindings) -> Self {
        self.work().bags.push(bindings.clone());
        self
    }

    /// Fills the shader's one `ConstantBuffer<T>` or `cbuffer` that has no other binding.
    pub fn constants<T: GpuType>(mut self, value: T) -> Self {
        self.work().constants = Some(Constants::new(value));
        self
    }

    /// Fills the `ConstantBuffer<T>` or `cbuffer` called `name`, if the shader has one.
    pub fn uniform<T: GpuType>(self, name: &str, value: T) -> Self {
        self.with(name, Bound::Constants(Constants::new(value)))
    }

    /// Like [`constants`](Self::constants), for a shader that has no Rust struct: `adjust` gets the scalars and vectors
    /// of its unbound constant buffer, each with its initialiser or else zeros, and may change their values.
    ///
    /// Call it last before the launch, because it compiles the shader as declared so far.
    pub fn reflected_constants(mut self, adjust: impl FnOnce(&mut [Member])) -> Self {
        let library = self.graph.library.clone();
        self.work().has_reflected_constants = true;
        let mut members = library.unbound_members(self.work()).unwrap_or_else(|error| {
            self.fail(error.to_string());
            Vec::new()
        });
        adjust(&mut members);
        self.work().constants = Some(Constants::Named(members));
        self
    }

    /// Runs this pass after the one called `pass`, which may be declared later. Resources order passes by themselves, so
    /// this is only for tuning.
    pub fn after(mut self, pass: &str) -> Self {
        let pass = self.graph.scoped(pass);
        self.pass().after.push(pass);
        self
    }

    /// Says how much the pass does, where its number of threads would mislead: `amount` units of a `kind` of work that
    /// you name. Its time is forecast from that, and [`Graph::most_work`] tells how much of it one pass should take.
    pub fn workload(mut self, kind: &str, amount: u64) -> Self {
        self.work().workload = Some(Workload { kind: kind.into(), amount: Some(amount) });
        self
    }

    fn with(mut self, name: &str, bound: Bound) -> Self {
        self.work().named.push((name.into(), bound));
        self
    }

    fn with_written(self, name: &str, resource: &mut impl Resource, effect: Effect) -> Self {
        let handle = self.graph.advance(resource.handle_mut().0, self.graph.passes.len() - 1);
        self.with(name, Bound::Resource(handle, effect))
    }

    /// Notes that the GPU reads `bytes` of arguments at `offset` in `buffer`.
    pub(super) fn arguments(&mut self, buffer: &Buffer, offset: u64, bytes: u64) -> Place {
        if !offset.is_multiple_of(4) || offset.saturating_add(bytes) > buffer.size {
            let (name, size) = (self.graph.name_of(&buffer.handle), buffer.size);
            self.fail(format!(
                "its {bytes} bytes of arguments at offset {offset} must be 4-byte aligned and inside the {size} bytes of \
                 `{name}`"
            ));
        }
        self.pass().uses.push(Use::read(&buffer.handle, Usage::Indirect));
        (buffer.handle.resource, offset)
    }

    pub(super) fn launch(mut self, launch: Launch) {
        self.work().launch = Some(launch);
        self.graph.check_last_pass();
    }

    pub(super) fn fail(&mut self, problem: String) {
        let error = Error::pass(&self.pass().name, problem);
        self.graph.fail(error);
    }

    pub(super) fn pass(&mut self) -> &mut Pass {
        self.graph.passes.last_mut().expect("the builder added a pass")
    }

    pub(super) fn work(&mut self) -> &mut ShaderWork {
        match &mut self.pass().work {
            Work::Shader(work) => work,
            _ => unreachable!("the builder added a shader pass"),
        }
    }
}

impl ComputePass<'_> {
    /// Runs at least this many threads, in whole groups, or exactly this many ray-generation shaders.
    pub fn dispatch(self, threads: impl Threads) {
        self.launch(Launch::Threads(threads.along_axes()));
    }

    /// Takes the size from three `uint`s at a byte offset in `buffer`: groups for a compute pass, threads for a
    /// ray-tracing pass.
    pub fn dispatch_indirect(mut self, buffer: &Buffer, offset: u64) {
        let place = self.arguments(buffer, offset, size_of::<UVec3>() as u64);
        self.launch(Launch::Indirect(place));
    }
}
