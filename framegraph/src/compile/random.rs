//! Seeded random frames, for tests and benchmarks of the compile stage.

use fastrand::Rng;
use smol_str::format_smolstr;

use super::model::{Access, Effect, Footprint, FrameOutline, PassKind, PassNode, ResourceNode, Subresources, Usage};
use super::scope::RESTING_LAYOUT;

/// The pixels of a 1920x1080 image. Sizes are what a renderer makes of these.
const PIXELS: u64 = 1920 * 1080;

/// Most inputs are among this many of the latest results.
const NEAR: usize = 8;

/// The others are among this many.
const FAR: usize = 120;

/// A valid frame of `pass_count` passes of all kinds, on buffers and on images with mip levels and layers. Some resources
/// outlive the frame, some are written several times, and some passes are not needed.
pub fn frame(seed: u64, pass_count: usize) -> FrameOutline {
    let mut maker = Maker { random: Rng::with_seed(seed), frame: FrameOutline::default(), written: Vec::new() };
    for index in 0..pass_count {
        let mut pass = maker.pass(index);
        pass.is_output |= index + 1 == pass_count;
        maker.frame.passes.push(pass);
    }
    maker.frame
}

struct Maker {
    random: Rng,
    frame: FrameOutline,
    /// The parts of resources that hold something, oldest first.
    written: Vec<(u32, Subresources)>,
}

impl Maker {
    fn pass(&mut self, index: usize) -> PassNode {
        use PassKind::*;
        let kind = [Compute, Compute, Compute, Raster, RayTracing, Transfer][self.random.usize(..6)];
        let (input_count, output_count) = (self.random.usize(1..=4), 1 + usize::from(self.random.u8(..4) == 0));
        let mut accesses: Vec<Access> = Vec::new();
        for place in 0..output_count + input_count {
            let access = if place < output_count { Some(self.output(kind)) } else { self.input(kind) };
            let clashes =
                |new: &Access| accesses.iter().any(|old| old.resource == new.resource && old.range.overlaps(new.range));
            accesses.extend(access.filter(|access| !clashes(access)));
        }
        self.written.extend(
            accesses.iter().filter(|access| access.effect.writes()).map(|access| (access.resource, access.range)),
        );
        let is_output = self.random.u8(..24) == 0;
        PassNode { name: format_smolstr!("pass {index}"), kind, accesses, after: Vec::new(), is_output }
    }

    fn earlier(&mut self) -> Option<(u32, Subresources)> {
        let reach = if self.random.u8(..8) == 0 { FAR } else { NEAR };
        self.random.choice(&self.written[self.written.len().saturating_sub(reach)..]).copied()
    }

    fn input(&mut self, kind: PassKind) -> Option<Access> {
        let (resource, range) = self.earlier()?;
        let usages: &[Usage] = match (kind, self.frame.resources[resource as usize].is_image) {
            (PassKind::Transfer, _) => &[Usage::TransferRead],
            (_, true) => &[Usage::Sampled],
            (_, false) => &[Usage::StorageRead, Usage::Uniform, Usage::Indirect],
        };
        Some(Access { resource, range, usage: *self.random.choice(usages)?, effect: Effect::Read })
    }

    fn output(&mut self, kind: PassKind) -> Access {
        let blind = if self.random.bool() { Effect::Write } else { Effect::Overwrite };
        let (resource, range, effect) = match (self.random.u8(..8), self.earlier()) {
            (0, Some((resource, range))) => (resource, range, Effect::ReadWrite),
            (1, Some((resource, _))) => (resource, self.part_of(resource), blind),
            _ => {
                let resource = self.resource();
                (resource, self.part_of(resource), blind)
            }
        };
        let usage = match kind {
            PassKind::Transfer => Usage::TransferWrite,
            PassKind::Raster if self.frame.resources[resource as usize].is_image => Usage::Color,
            _ => Usage::Storage,
        };
        Access { resource, range, usage, effect }
    }

    fn part_of(&mut self, resource: u32) -> Subresources {
        let whole = self.frame.resources[resource as usize].whole;
        let (first_mip, first_layer) = (self.random.u32(..whole.mip_count), self.random.u32(..whole.layer_count));
        let mip_count = self.random.u32(1..=whole.mip_count - first_mip);
        Subresources {
            first_mip,
            mip_count,
            first_layer,
            layer_count: self.random.u32(1..=whole.layer_count - first_layer),
        }
    }

    fn resource(&mut self) -> u32 {
        let index = self.frame.resources.len() as u32;
        let is_image = self.random.u8(..3) > 0;
        let has_parts = is_image && self.random.u8(..6) == 0;
        let whole = if has_parts {
            Subresources::all(self.random.u32(1..=6), self.random.u32(1..=2))
        } else {
            Subresources::SINGLE
        };
        let (size, alignment) = match is_image {
            true => ((PIXELS << self.random.u32(..5)) >> (2 * self.random.u32(..3)), 1 << 16),
            false => (self.random.u64(1..=4 * PIXELS) >> self.random.u32(..12), 256),
        };
        let footprint = Footprint { size: size.max(1).next_multiple_of(alignment), alignment, memory_types: 1 };
        let transient = (self.random.u8(..16) > 0).then_some(footprint);
        self.frame.resources.push(ResourceNode {
            name: format_smolstr!("resource {index}"),
            is_image,
            resting_layout: RESTING_LAYOUT,
            whole,
            transient,
        });
        index
    }
}
