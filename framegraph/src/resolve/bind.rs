//! Matches a pass's named resources with the slots of its shader, and explains each mismatch.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;

use super::{Call, Resolver, advice, first_mip};
use crate::compile::{Access, Effect, Subresources, Usage};
use crate::declare::bindings::{Bound, Constants};
use crate::declare::handle::Handle;
use crate::declare::pass::{Launch, ShaderWork, Stages};
use crate::declare::{Declared, Storage};
use crate::error::suggestion;
use crate::layout::check::{ShaderLayout, check_constants, check_elements};
use crate::pipeline::ShaderPipeline;
use crate::shader::reflect::{Slot, SlotKind};
use crate::{ImageDesc, Layout, Scalar};

/// What fills one slot.
pub(crate) enum Argument {
    Resource(u32, Subresources),
    /// The pass's constants of the slot's name, or else those with no name.
    Constants,
    /// A region of the frame's reports.
    Report,
}

impl Resolver<'_> {
    /// Finds an argument for each slot of `pipeline`, and adds what they touch to `accesses`.
    pub(super) fn bind(
        &self,
        work: &ShaderWork,
        pipeline: Arc<ShaderPipeline>,
        accesses: &mut Vec<Access>,
    ) -> Result<Call, String> {
        let slots = &pipeline.interface.slots;
        check_names_exist(work, &pipeline)?;
        self.check_group_count(work, &pipeline)?;
        accesses.reserve(slots.len() + 1);
        let mut arguments = Vec::with_capacity(slots.len());
        let mut unnamed_constants = work.constants.as_ref();
        for slot in slots {
            let found = work.find(&slot.name);
            arguments.push(match (found, &slot.kind) {
                (None, SlotKind::Report(_)) => Argument::Report,
                (Some(_), SlotKind::Report(_)) => {
                    return Err(format!("the graph binds `{}` by itself; give your own another name", slot.name));
                }
                (Some((Bound::Resource(handle, effect), is_own)), _) => {
                    let access = self.bind_resource(work, slot, handle, *effect, is_own)?;
                    accesses.push(access);
                    if let Some(resource) = self.graph.bottom_levels.filter(|_| access.usage == Usage::Traced) {
                        accesses.push(Access { resource, ..access });
                    }
                    Argument::Resource(access.resource, access.range)
                }
                (Some((Bound::Constants(constants), _)), _) => bind_constants(work, slot, constants)?,
                (None, SlotKind::Constants(_)) if let Some(constants) = unnamed_constants.take() => {
                    bind_constants(work, slot, constants)?
                }
                (None, _) => return Err(advice::unbound(work, slot)),
            });
        }
        if pipeline.interface.uses_textures {
            // Only the GPU knows which textures it reads, so it counts as reading each one that this frame changes.
            accesses.extend(self.graph.filled_textures.iter().map(|&resource| {
                let range = self.graph.resources[resource as usize].whole();
                Access { resource, range, usage: Usage::Sampled, effect: Effect::Read }
            }));
        }
        Ok(Call { pipeline, arguments })
    }

    fn bind_resource(
        &self,
        work: &ShaderWork,
        slot: &Slot,
        handle: &Handle,
        effect: Effect,
        is_own: bool,
    ) -> Result<Access, String> {
        self.check_handle(handle).map_err(|problem| format!("at `{}`, {problem}", slot.name))?;
        let declared = &self.graph.resources[handle.resource as usize];
        let mismatch = |but: String| format!("the shader declares `{}` as {}, but {but}", slot.name, slot.type_name());
        let name = &declared.name;
        let usage = match (&slot.kind, declared.image_desc(), is_structure(declared)) {
            (&SlotKind::Image { view, scalar, channels }, Some(desc), _) => {
                check_image(work, &desc, handle.range, view, scalar, channels)
                    .map_err(|problem| mismatch(format!("`{name}` {problem}")))?;
                if slot.writable { Usage::Storage } else { Usage::Sampled }
            }
            (SlotKind::Buffer(element), None, false) => {
                if let Some((shader, rust)) = element.as_ref().zip(handle.element) {
                    check_layout(work, slot, rust, shader, check_elements)?;
                }
                if slot.writable { Usage::Storage } else { Usage::StorageRead }
            }
            (SlotKind::Constants(shader), None, false) => {
                if let Some(rust) = handle.element {
                    check_layout(work, slot, rust, shader, check_constants)?;
                }
                let size = declared.buffer_size().unwrap_or(0);
                if size.next_multiple_of(16) < shader.size as u64 {
                    return Err(mismatch(format!("it takes {} bytes and `{name}` has {size}", shader.size)));
                }
                Usage::Uniform
            }
            (SlotKind::Structure, _, true) if declared.is_unwritten(handle) => {
                return Err(format!("it traces `{name}`, which has never been built"));
            }
            (SlotKind::Structure, _, true) => Usage::Traced,
            (_, Some(_), _) => return Err(mismatch(format!("`{name}` is an image"))),
            (_, None, true) => return Err(mismatch(format!("`{name}` is an acceleration structure"))),
            (_, None, false) => return Err(mismatch(format!("`{name}` is a buffer"))),
        };
        let effect = match (slot.writable, effect.writes()) {
            (true, false) => {
                return Err(mismatch(format!("`{name}` is bound for reading; use `write` or `read_write`")));
            }
            (false, true) if is_own => return Err(mismatch(format!("`{name}` is bound for writing; use `read`"))),
            (false, _) => Effect::Read,
            (true, true) => effect,
        };
        let range = if slot.writable { first_mip(handle.range) } else { handle.range };
        Ok(Access { resource: handle.resource, range, usage, effect })
    }

    fn check_group_count(&self, work: &ShaderWork, pipeline: &ShaderPipeline) -> Result<(), String> {
        let (Stages::Compute, Some(Launch::Threads(threads))) = (&work.stages, &work.launch) else { return Ok(()) };
        let (groups, most) = (pipeline.groups_for(*threads), self.graph.device.info().limits.groups);
        if groups.into_iter().zip(most).any(|(count, most)| count > most) {
            return Err(format!("its {threads} threads make {groups:?} groups, and this device allows {most:?}"));
        }
        Ok(())
    }
}

fn is_structure(declared: &Declared) -> bool {
    matches!(&declared.storage, Storage::Buffer(buffer) if buffer.0.structure.is_some())
}

/// A pass's own resource may be unused in this variant of its shader, but must be declared somewhere in it.
fn check_names_exist(work: &ShaderWork, pipeline: &ShaderPipeline) -> Result<(), String> {
    let used = || pipeline.interface.slots.iter().map(|slot| &*slot.name);
    let is_known = |name: &str| used().any(|used| used == name) || pipeline.declared.contains(name);
    let mut resources = work.named.iter().filter(|(_, bound)| matches!(bound, Bound::Resource(..)));
    let Some((name, _)) = resources.find(|(name, _)| !is_known(name)) else { return Ok(()) };
    let hint = suggestion(name, used().chain(pipeline.declared.iter().map(String::as_str)));
    Err(format!("it binds `{name}`, but {} declares no such resource{hint}", work.file))
}

fn bind_constants(work: &ShaderWork, slot: &Slot, constants: &Constants) -> Result<Argument, String> {
    let SlotKind::Constants(shader) = &slot.kind else {
        return Err(format!(
            "the shader declares `{}` as {}, but it is bound to constants",
            slot.name,
            slot.type_name()
        ));
    };
    if let Constants::Typed(_, rust) = constants {
        check_layout(work, slot, rust, shader, check_constants)?;
    }
    Ok(Argument::Constants)
}

fn check_layout(
    work: &ShaderWork,
    slot: &Slot,
    rust: &'static Layout,
    shader: &ShaderLayout,
    check: fn(&Layout, &ShaderLayout) -> Result<(), String>,
) -> Result<(), String> {
    let address = std::ptr::from_ref(rust).addr();
    if slot.checked.load(Ordering::Relaxed) != address {
        check(rust, shader).map_err(|table| advice::other_layout(work, slot, &table))?;
        slot.checked.store(address, Ordering::Relaxed);
    }
    Ok(())
}

/// The error continues a sentence whose subject is the image.
fn check_image(
    work: &ShaderWork,
    desc: &ImageDesc,
    range: Subresources,
    view: vk::ImageViewType,
    scalar: Scalar,
    channels: u32,
) -> Result<(), String> {
    let format = desc.format;
    if (view == vk::ImageViewType::TYPE_3D) != (desc.depth > 1) {
        Err(format!("has {} dimensions", if desc.depth > 1 { "three" } else { "two" }))
    } else if view == vk::ImageViewType::TYPE_2D && range.layer_count > 1 {
        Err(format!("has {} layers; {}", range.layer_count, advice::one_layer(work)))
    } else if scalar != format.scalar() {
        Err(format!("is {format:?}, whose texels are {}, not {}", format.scalar().hlsl(1), scalar.hlsl(1)))
    } else if channels < format.channels() {
        Err(format!("is {format:?}, which has more channels than {}", scalar.hlsl(channels)))
    } else {
        Ok(())
    }
}
