//! Between declaring and compiling: matches each pass with its shader, which shows what it really uses, and reduces the
//! graph to its structure.

mod advice;
mod bind;
mod builds;
mod fixed;
mod signature;
mod usages;

use std::sync::Arc;

use ash::vk;

pub(crate) use self::bind::Argument;
pub(crate) use self::builds::check_builds;
pub(crate) use self::signature::signature;
use crate::compile::{FrameOutline, PassNode, RESTING_LAYOUT, ResourceNode, Subresources};
use crate::declare::Storage;
use crate::declare::bindings::Bound;
use crate::declare::handle::Handle;
use crate::declare::pass::{Pass, ShaderWork};
use crate::device::lock;
use crate::error::suggestion;
use crate::execute::transients::Footprints;
use crate::pipeline::ShaderPipeline;
use crate::pipeline::library::{Library, ShelfEntry};
use crate::{Error, Graph, Result};

/// A pipeline, and what a pass gives each of its slots.
pub(crate) struct Call {
    pub pipeline: Arc<ShaderPipeline>,
    pub arguments: Vec<Argument>,
}

pub(crate) struct Resolved {
    pub frame: FrameOutline,
    /// For each pass that runs a shader.
    pub calls: Vec<Option<Call>>,
    /// For each image, every way in which the frame uses it.
    pub image_usages: Vec<vk::ImageUsageFlags>,
}

/// Walks the passes in the order of their declaration.
struct Resolver<'graph> {
    graph: &'graph Graph,
    /// For each resource, the version that a handle must have at this point.
    versions: Vec<u32>,
    image_usages: Vec<vk::ImageUsageFlags>,
}

pub(crate) fn resolve(graph: &Graph, library: &Library, footprints: &mut Footprints) -> Result<Resolved> {
    lock(&library.shelf).frame += 1;
    let mut keys = library.require(graph.passes.iter().filter_map(Pass::shader)).into_iter();
    let shelf = &mut *lock(&library.shelf);
    let count = graph.resources.len();
    let mut resolver =
        Resolver { graph, versions: vec![0; count], image_usages: vec![vk::ImageUsageFlags::empty(); count] };
    let (mut passes, mut calls) = (Vec::with_capacity(graph.passes.len()), Vec::with_capacity(graph.passes.len()));
    for (index, pass) in graph.passes.iter().enumerate() {
        let in_pass = |problem| Error::pass(&pass.name, problem);
        let mut accesses = resolver.fixed_accesses(pass).map_err(in_pass)?;
        resolver.check_usages(&accesses).map_err(in_pass)?;
        let fixed_count = accesses.len();
        calls.push(match pass.shader() {
            Some(work) => {
                let entry = keys.next().and_then(|key| shelf.entries.get_mut(&key)).expect("each shader was required");
                shelf.reload_count += u64::from(resolver.adopt_edit(pass, work, entry));
                shelf.has_edits |= entry.edited.is_some();
                let pipeline = entry.current.clone().map_err(|error| pass.own(error))?;
                Some(resolver.bind(work, pipeline, &mut accesses).map_err(in_pass)?)
            }
            None => None,
        });
        resolver.check_usages(&accesses[fixed_count..]).map_err(in_pass)?;
        resolver.advance_versions(index, pass);
        let after = resolver.explicit_order(pass).map_err(in_pass)?;
        passes.push(PassNode {
            name: pass.name.clone(),
            kind: pass.kind(),
            accesses,
            after,
            is_output: pass.is_output(),
        });
    }
    let resources = resolver.resource_nodes(footprints);
    Ok(Resolved { frame: FrameOutline { passes, resources }, calls, image_usages: resolver.image_usages })
}

impl Resolver<'_> {
    /// Switches to a pipeline built after an edit, unless the pass does not fit it. Returns whether it switched.
    fn adopt_edit(&self, pass: &Pass, work: &ShaderWork, entry: &mut ShelfEntry) -> bool {
        // A lone shader's bindings follow from the shader, so they cannot fit an edit that came after they were made.
        let is_due = |edited: &mut Arc<ShaderPipeline>| {
            !work.is_lone || self.graph.reflected.iter().any(|seen| Arc::ptr_eq(seen, edited))
        };
        let Some(edited) = entry.edited.take_if(is_due) else { return false };
        match self.bind(work, edited.clone(), &mut Vec::new()) {
            Ok(_) => entry.current = Ok(edited),
            Err(problem) => {
                let error = entry.edit_error.insert(Error::pass(&pass.name, problem));
                tracing::error!("{error}");
            }
        }
        entry.edit_error.is_none()
    }

    /// Checks that a handle is from this graph, is not stale, and lies within its resource.
    fn check_handle(&self, handle: &Handle) -> Result<(), String> {
        let Some(declared) = self.graph.declared(handle) else {
            return Err("it uses a stale handle, from another frame's graph; keep a resource with `history_image`, \
                        `persistent_buffer` or their like, and get a new handle each frame"
                .to_owned());
        };
        let (name, version) = (&declared.name, self.versions[handle.resource as usize]);
        if handle.version != version {
            let writer = &self.graph.passes[handle.version.max(version) as usize - 1].name;
            return Err(format!(
                "its handle to `{name}` is stale: pass `{writer}` has written the resource through another handle since \
                 this one was cloned or put in a `Bindings`"
            ));
        }
        let (range, whole) = (handle.range, declared.whole());
        let (mips, layers) = (
            range.first_mip..range.first_mip.saturating_add(range.mip_count),
            range.first_layer..range.first_layer.saturating_add(range.layer_count),
        );
        if mips.is_empty() || mips.end > whole.mip_count || layers.end > whole.layer_count {
            return Err(format!(
                "it uses mip levels {mips:?} and layers {layers:?} of `{name}`, which has {} and {}",
                whole.mip_count, whole.layer_count
            ));
        }
        Ok(())
    }

    fn advance_versions(&mut self, index: usize, pass: &Pass) {
        let fixed = pass.uses.iter().map(|used| (&used.handle, used.effect));
        let named = pass.shader().into_iter().flat_map(|work| &work.named).filter_map(|(_, bound)| match bound {
            Bound::Resource(handle, effect) => Some((handle, *effect)),
            Bound::Constants(_) => None,
        });
        for (handle, _) in fixed
            .chain(named)
            .filter(|(handle, effect)| effect.writes() && !handle.is_view && handle.graph == self.graph.id)
        {
            self.versions[handle.resource as usize] = index as u32 + 1;
        }
    }

    fn explicit_order(&self, pass: &Pass) -> Result<Vec<u32>, String> {
        let names = || self.graph.passes.iter().map(|other| &*other.name);
        let index_of = |wanted: &smol_str::SmolStr| match names().position(|name| name == wanted) {
            Some(index) => Ok(index as u32),
            None => Err(format!("it runs after `{wanted}`, but no pass has that name{}", suggestion(wanted, names()))),
        };
        pass.after.iter().map(index_of).collect()
    }

    fn resource_nodes(&self, footprints: &mut Footprints) -> Vec<ResourceNode> {
        let device = &self.graph.device;
        let nodes = self.graph.resources.iter().zip(&self.image_usages).map(|(declared, &usage)| ResourceNode {
            name: declared.name.clone(),
            is_image: declared.image_desc().is_some(),
            resting_layout: match &declared.storage {
                Storage::Image(image) => image.0.resting_layout,
                _ => RESTING_LAYOUT,
            },
            whole: declared.whole(),
            transient: match declared.storage {
                // An image that no pass uses gets no memory, but Vulkan's description of it needs some usage.
                Storage::TransientImage(desc) if usage.is_empty() => {
                    Some(footprints.image(device, desc, vk::ImageUsageFlags::SAMPLED))
                }
                Storage::TransientImage(desc) => Some(footprints.image(device, desc, usage)),
                Storage::TransientBuffer(size) => Some(footprints.buffer(device, size)),
                _ => None,
            },
        });
        nodes.collect()
    }
}

/// The first mip level of `range`, which is all that an attachment or a writable texture reaches.
fn first_mip(range: Subresources) -> Subresources {
    Subresources { mip_count: 1, ..range }
}
