//! Finds the pass that first put a NaN or an infinity into an image.

use smol_str::SmolStr;

use crate::compile::PassNode;
use crate::{CompiledFrame, Gpu, Graph, Image, Result, Scalar};

/// An image in any frame that is declared alike: its name, and how many earlier ones have that name.
type ImageKey = (SmolStr, usize);

impl Gpu {
    /// The name of the pass that made the NaN or infinite values of an image.
    ///
    /// `declare` declares a frame, and returns that image. It is run once for each step back from the image: to the
    /// passes that wrote it, to the first of their inputs that has such values too, and so on.
    pub fn find_source_of_nan(&mut self, mut declare: impl FnMut(&mut Graph) -> Image) -> Result<Option<String>> {
        let mut visited: Vec<ImageKey> = Vec::new();
        let mut inputs = Vec::new();
        let mut culprit = None;
        loop {
            let mut graph = self.graph();
            let result = declare(&mut graph);
            graph.keep(&result);
            let names: Vec<_> = graph.resources.iter().map(|resource| resource.name.clone()).collect();
            let key_of =
                |index: usize| (names[index].clone(), names[..index].iter().filter(|it| **it == names[index]).count());
            let is_suspect = |index: &usize| match visited.is_empty() {
                true => *index == result.handle.resource as usize,
                false => inputs.contains(&key_of(*index)) && !visited.contains(&key_of(*index)),
            };
            let mut suspects = Vec::new();
            for index in (0..names.len()).rev().filter(is_suspect) {
                if let Some(image) = graph.resources[index].image().filter(|it| it.format().scalar() == Scalar::Float) {
                    suspects.push((index, graph.read_back(if visited.is_empty() { &result } else { &image })));
                }
            }
            self.submit(graph)?;

            let compiled = self.last_frame().expect("a frame was just submitted");
            let mut spoilt = None;
            for (index, texels) in suspects {
                // An image that no pass of this frame writes is history, which an earlier frame spoilt in the same way.
                let is_written = writers(&compiled, index).next().is_some();
                if is_written && texels.wait_texels(self)?.iter().any(|texel| !texel.truncate().is_finite()) {
                    spoilt = Some(index);
                    break;
                }
            }
            let Some(index) = spoilt else { return Ok(culprit) };
            visited.push(key_of(index));
            culprit = writers(&compiled, index).last().map(|pass| pass.name.to_string());
            let reads =
                writers(&compiled, index).flat_map(|pass| &pass.accesses).filter(|access| access.effect.reads());
            inputs = reads.map(|access| key_of(access.resource as usize)).collect();
        }
    }
}

/// The passes that write a resource, in the order in which they run.
fn writers(compiled: &CompiledFrame, resource: usize) -> impl Iterator<Item = &PassNode> {
    let passes = compiled.plan.steps.iter().map(|step| &compiled.frame.passes[step.pass]);
    passes.filter(move |pass| pass.accesses.iter().any(|it| it.resource as usize == resource && it.effect.writes()))
}
