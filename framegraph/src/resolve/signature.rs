//! A hash of all that resolving and planning depend on, by which an unchanged frame skips both.
//!
//! It leaves out what only recording reads: constants, clear values, uploaded data, and which objects are imported.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHasher;
use smol_str::SmolStr;

use crate::Graph;
use crate::declare::Storage;
use crate::declare::bindings::{Bound, Constants, Contents};
use crate::declare::handle::Handle;
use crate::declare::pass::{Launch, ShaderWork, Stages, Work};

struct Signer {
    graph: u32,
    hasher: FxHasher,
    /// The bags so far, each of which is hashed once.
    bags: Vec<*const Contents>,
}

/// `None` for a frame that must always be resolved.
pub(crate) fn signature(graph: &Graph) -> Option<u64> {
    let mut signer = Signer { graph: graph.id, hasher: FxHasher::default(), bags: Vec::new() };
    signer.add((graph.resources.len(), graph.passes.len()));
    for declared in &graph.resources {
        signer.add((
            &declared.name,
            std::mem::discriminant(&declared.storage),
            declared.image_desc(),
            declared.buffer_size(),
        ));
        match &declared.storage {
            Storage::Buffer(buffer) => signer.add((buffer.0.usage, buffer.0.structure.map(|_| buffer.is_fresh()))),
            Storage::Image(image) => signer.add((image.0.usage, image.0.resting_layout, image.0.slot.is_some())),
            _ => {}
        }
    }
    for pass in &graph.passes {
        signer.add((&pass.name, &pass.stage, &pass.after, std::mem::discriminant(&pass.work), pass.uses.len()));
        for used in &pass.uses {
            signer.handle(&used.handle);
            signer.add((used.usage, used.effect));
        }
        match &pass.work {
            Work::Shader(work) => signer.shader(work),
            Work::BuildBlas(_) => return None,
            _ => {}
        }
    }
    Some(signer.hasher.finish())
}

impl Signer {
    fn add(&mut self, value: impl Hash) {
        value.hash(&mut self.hasher);
    }

    fn handle(&mut self, handle: &Handle) {
        let Handle { graph, resource, version, range, is_view, element } = *handle;
        self.add((graph == self.graph, resource, version, range, is_view, element.map(std::ptr::from_ref)));
    }

    fn constants(&mut self, constants: &Constants) {
        self.add(match constants {
            Constants::Typed(_, layout) => Some(std::ptr::from_ref(*layout)),
            Constants::Named(_) => None,
        });
    }

    fn bindings<'a>(&mut self, bindings: impl ExactSizeIterator<Item = (&'a SmolStr, &'a Bound)>) {
        self.add(bindings.len());
        for (name, bound) in bindings {
            self.add((name, std::mem::discriminant(bound)));
            match bound {
                Bound::Resource(handle, effect) => {
                    self.handle(handle);
                    self.add(effect);
                }
                Bound::Constants(constants) => self.constants(constants),
            }
        }
    }

    fn shader(&mut self, work: &ShaderWork) {
        let ShaderWork {
            file,
            entry,
            stages,
            named,
            bags,
            variant,
            constants,
            has_reflected_constants,
            is_lone,
            workload: _,
            launch,
        } = work;
        self.add((file, entry, has_reflected_constants, is_lone, variant.fingerprint, bags.len(), constants.is_some()));
        constants.iter().for_each(|constants| self.constants(constants));
        self.bindings(named.iter().map(|(name, bound)| (name, bound)));
        for bag in bags {
            let earlier = self.bags.iter().rposition(|&known| known == Arc::as_ptr(&bag.0));
            self.add(earlier);
            if earlier.is_none() {
                self.bags.push(Arc::as_ptr(&bag.0));
                self.add(bag.0.variant.fingerprint);
                self.bindings(bag.0.named.iter());
            }
        }
        self.add((std::mem::discriminant(stages), launch.as_ref().map(std::mem::discriminant)));
        match stages {
            Stages::Compute => {}
            Stages::Raster(raster) => self.add(&raster.state),
            Stages::RayTracing(table) => {
                self.add((
                    &table.shaders,
                    table.records.as_ref().map(|records| (records.0.highest_group, records.0.data_size)),
                ));
            }
        }
        match launch {
            Some(Launch::Threads(threads)) => self.add(threads),
            Some(Launch::Draws(draws)) => self.add(draws.iter().map(|draw| draw.elements.end).max()),
            _ => {}
        }
    }
}
