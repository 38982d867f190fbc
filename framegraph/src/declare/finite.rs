//! Follows each pass with a search for NaN and infinity in what it writes.

use ash::vk;
use glam::{UVec3, uvec3};
use smol_str::SmolStr;

use super::Storage;
use super::bindings::Bound;
use super::handle::Handle;
use super::pass::Pass;
use crate::compile::Subresources;
use crate::layout::floats::floats_of;
use crate::{Buffer, ComputePass, Error, Graph, Image, ImageDesc, Layout, gpu_struct};

const FILE: &str = "check_finite.hlsl";

/// The threads that share a buffer's elements: a whole number of groups.
const BUFFER_THREADS: u32 = 1 << 14;

gpu_struct! {
    /// One search.
    struct FiniteCheck { size: UVec3, number: u32, threads: u32, _pad: [u32; 3] }

    /// What a frame's searches found.
    pub(crate) struct FiniteVerdict {
        /// The number of the first that found anything, from 1, or else 0.
        check: u32,
        count: u32,
        /// The complement of the lowest index that it found.
        not_first: u32,
        _pad: u32,
    }
}

/// What one search covers.
struct Searched {
    pass: SmolStr,
    resource: SmolStr,
    /// Indices run along these axes.
    size: UVec3,
    /// For a buffer, the name of each float in an element.
    fields: Option<Vec<String>>,
}

/// The searches of one frame.
pub(crate) struct FiniteChecks {
    pub verdict: Buffer,
    searched: Vec<Searched>,
}

impl FiniteChecks {
    /// What the verdict means, once it has been read back.
    pub fn error(&self, FiniteVerdict { check, count, not_first, .. }: FiniteVerdict) -> Option<Error> {
        let Searched { pass, resource, size, fields } = self.searched.get(check.checked_sub(1)? as usize)?;
        let index = !not_first;
        let (x, y, z) = (index % size.x, index / size.x % size.y, index / size.x / size.y);
        let (unit, first) = match fields {
            Some(fields) => ("number", format!("{resource}[{y}]{}", fields[x as usize])),
            None if size.z > 1 => ("texel", format!("({x}, {y}, {z})")),
            None => ("texel", format!("({x}, {y})")),
        };
        let plural = if count == 1 { "" } else { "s" };
        let problem = format!("it wrote NaN or infinity to {count} {unit}{plural} of `{resource}`, first at {first}");
        Some(Error::pass(pass, problem))
    }
}

impl Graph {
    /// Call this before any pass is declared.
    pub(crate) fn start_finite_checks(&mut self) {
        let mut verdict = self.buffer::<FiniteVerdict>("finite verdict", 1);
        self.clear(&mut verdict);
        self.finite_checks = Some(FiniteChecks { verdict, searched: Vec::new() });
    }

    /// Searches what the pass that was declared last may write, if the frame is being checked.
    pub(super) fn check_last_pass(&mut self) {
        // While it is taken out, the searches' own passes are not checked.
        let Some(mut checks) = self.finite_checks.take() else { return };
        let pass = self.passes.last().expect("a pass was just declared");
        let (name, written) = (pass.name.clone(), written_by(pass));
        let outer_stage = self.set_stage("checks");
        for handle in written {
            let Some(declared) = self.declared(&handle) else { continue };
            let (resource, image, buffer) = (declared.name.clone(), declared.image(), declared.buffer());
            let can_be_read = match &declared.storage {
                Storage::Image(image) => image.0.usage.contains(vk::ImageUsageFlags::SAMPLED),
                _ => true,
            };
            let search = match (image, buffer.zip(handle.element)) {
                (Some(image), _) if can_be_read && image.format().has_infinity() => {
                    Some((self.search_image(image, handle.range, &mut checks), None))
                }
                (_, Some((buffer, element))) => self.search_buffer(&buffer, element, &mut checks),
                _ => None,
            };
            if let Some((size, fields)) = search {
                checks.searched.push(Searched { pass: name.clone(), resource, size, fields });
            }
        }
        self.set_stage(&outer_stage);
        self.finite_checks = Some(checks);
    }

    fn search_image(&mut self, mut image: Image, written: Subresources, checks: &mut FiniteChecks) -> UVec3 {
        image.handle.range = Subresources { mip_count: 1, ..written };
        let ImageDesc { size, depth, layer_count, .. } = image.desc();
        let (entry, name) = if depth > 1 { ("check_volume", "volume") } else { ("check_layers", "layers") };
        let size = size.extend(depth * layer_count);
        self.search(entry, size, checks).read(name, &image).dispatch(size);
        size
    }

    fn search_buffer(
        &mut self,
        buffer: &Buffer,
        element: &Layout,
        checks: &mut FiniteChecks,
    ) -> Option<(UVec3, Option<Vec<String>>)> {
        let (fields, offsets): (Vec<String>, Vec<u32>) = floats_of(element).into_iter().unzip();
        if fields.is_empty() {
            return None;
        }
        let size = uvec3(fields.len() as u32, (buffer.size / element.size as u64) as u32, element.size as u32);
        let offsets = self.upload("float offsets", &offsets);
        (self.search("check_buffer", size, checks))
            .read("elements", &buffer.untyped())
            .read("float_offsets", &offsets)
            .dispatch(size.y.min(BUFFER_THREADS));
        Some((size, Some(fields)))
    }

    fn search(&mut self, entry: &str, size: UVec3, checks: &mut FiniteChecks) -> ComputePass<'_> {
        let number = checks.searched.len() as u32 + 1;
        self.compute(FILE)
            .include(FILE, include_str!("finite.hlsl"))
            .entry(entry)
            .constants(FiniteCheck { size, number, threads: BUFFER_THREADS, ..Default::default() })
            .read_write("verdict", &mut checks.verdict)
    }
}

/// All that a pass is allowed to write. What it leaves alone has been searched already, and so is never blamed on it.
fn written_by(pass: &Pass) -> Vec<Handle> {
    let mut written: Vec<_> = pass.uses.iter().filter(|used| used.effect.writes()).map(|used| used.handle).collect();
    if let Some(work) = pass.shader() {
        let in_bags = work.bags.iter().flat_map(|bag| bag.0.named.values());
        for bound in work.named.iter().map(|(_, bound)| bound).chain(in_bags) {
            if let Bound::Resource(handle, effect) = bound
                && effect.writes()
            {
                written.push(*handle);
            }
        }
    }
    written
}
