//! Compiles texture graphs to the postfix programs that `hlsl/lib/texture.hlsl` runs.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec4};
use lucerna_content::{Bitmap, Channel, Coordinates, ImageTexture, Mapping, NoiseKind, Texture, TextureNode, Wrap};
use lucerna_framegraph::{SamplerDesc, SamplerFilter, SamplerWrap};

use super::layout::*;
use crate::layout::Instance;

/// A graph that shares nodes can unfold to any length, so a program stops here.
const MAX_OPS: usize = 4096;
/// pbrt's step for the slope of a bump map, in the units of `uv`.
const PROCEDURAL_BUMP_STEP: f32 = 0.0005;
/// The step in an image, in texels. A shorter one would show that samplers keep few bits of a position.
const IMAGE_BUMP_STEP: f32 = 0.25;

/// The textures of one material, or one texture alone.
#[derive(Default)]
pub struct Program {
    pub ops: Vec<TextureOp>,
    /// The operations that read images. Their `image` is filled in once that is on the GPU.
    pub images: Vec<(usize, Arc<Bitmap>)>,
    /// The most values on the stack at once.
    pub stack_depth: u32,
    /// The last operation of each texture that slots can share.
    finished: Vec<(*const TextureNode, usize)>,
}

impl Program {
    /// Sends a texture to a slot, and returns the constant factor that is left for the material's struct.
    pub fn color(&mut self, slot: u32, texture: &Texture) -> Vec3 {
        let (factor, Some(node)) = split_factor(texture) else { return split_factor(texture).0 };
        match self.finished.iter().find(|(known, _)| std::ptr::eq(*known, node)) {
            Some(&(_, last)) => self.ops[last].slots |= 1 << slot,
            None => {
                self.emit_node(node, 0);
                self.last().slots = 1 << slot;
                self.finished.push((node, self.ops.len() - 1));
            }
        }
        factor
    }

    /// As [`color`](Self::color), for one number.
    pub fn scalar(&mut self, slot: u32, texture: &Texture) -> f32 {
        self.color(slot, texture).x
    }

    /// Sends all of a texture to a slot, with more `TEXTURE_` bits on each operation.
    pub fn whole(&mut self, slot: u32, texture: &Texture, flags: u32) -> Range<usize> {
        let first = self.ops.len();
        self.emit(texture, 0);
        self.last().slots = 1 << slot;
        self.ops[first..].iter_mut().for_each(|op| op.flags |= flags);
        first..self.ops.len()
    }

    /// Adds the three look-ups of a bump map, and returns the step between them.
    pub fn bump(&mut self, heights: &Texture) -> f32 {
        let ops = self.whole(SLOT_RELIEF, heights, TEXTURE_RELIEF);
        self.whole(SLOT_HEIGHT_U, heights, TEXTURE_RELIEF | TEXTURE_STEP_U);
        self.whole(SLOT_HEIGHT_V, heights, TEXTURE_RELIEF | TEXTURE_STEP_V);
        let images = self.ops[ops].iter().filter(|op| op.flags & (TEXTURE_IMAGE | TEXTURE_PROJECTED) == TEXTURE_IMAGE);
        let finest = images.map(|op| op.density).fold(0.0, f32::max);
        if finest > 0.0 { IMAGE_BUMP_STEP / finest } else { PROCEDURAL_BUMP_STEP }
    }

    fn last(&mut self) -> &mut TextureOp {
        self.ops.last_mut().expect("every texture has an operation")
    }

    fn push(&mut self, op: TextureOp, below: u32) {
        self.stack_depth = self.stack_depth.max(below + 1);
        self.ops.push(TextureOp { scale: Vec3::ONE, ..op });
    }

    /// `below` counts the values that are on the stack already.
    fn emit(&mut self, texture: &Texture, below: u32) {
        let (factor, node) = split_factor(texture);
        match node {
            Some(node) if self.ops.len() < MAX_OPS => self.emit_node(node, below),
            Some(_) => {
                tracing::warn!("a texture has more than {MAX_OPS} nodes; the rest count as white");
                self.push(TextureOp::default(), below);
            }
            None => self.push(TextureOp::default(), below),
        }
        self.last().scale *= factor;
    }

    fn emit_node(&mut self, node: &TextureNode, below: u32) {
        let mut operands = |textures: &[&Texture]| {
            (below..).zip(textures).for_each(|(below, texture)| self.emit(texture, below));
        };
        let op = match node {
            TextureNode::Image(texture) => {
                self.images.push((self.ops.len(), texture.image.clone()));
                image_op(texture)
            }
            TextureNode::VertexColor(channel) => with_channel(with_flags(TEXTURE_VERTEX_COLOR), *channel),
            TextureNode::Product(first, second) => {
                operands(&[first, second]);
                with_flags(TEXTURE_PRODUCT)
            }
            TextureNode::Mix { from, to, amount } => {
                operands(&[from, to, amount]);
                with_flags(TEXTURE_MIX)
            }
            TextureNode::Checkerboard { even, odd, mapping } => {
                operands(&[even, odd]);
                self.push(mapped(TEXTURE_CHECKER, mapping), below + 2);
                with_flags(TEXTURE_MIX)
            }
            TextureNode::V => with_flags(TEXTURE_V),
            TextureNode::Dots(mapping) => mapped(TEXTURE_DOTS, mapping),
            TextureNode::Facing(direction) => {
                TextureOp { rows: [direction.extend(0.0); 3], ..with_flags(TEXTURE_FACING) }
            }
            &TextureNode::Noise { kind, octaves, roughness, world_to_texture } => {
                self.noise(kind, octaves, roughness, world_to_texture, below)
            }
        };
        self.push(op, below);
    }

    /// Returns the pattern's last operation, having added any before it.
    fn noise(&mut self, kind: NoiseKind, octaves: u32, roughness: f32, transform: Affine3A, below: u32) -> TextureOp {
        // Finer octaves than this are below a float's resolution.
        const MAX_OCTAVES: u32 = 24;
        let sum = |flags, frequency: f32, octaves: u32, roughness| {
            let source = Coordinates::Solid(Affine3A::from_scale(Vec3::splat(frequency)) * transform);
            let op = mapped(TEXTURE_NOISE | flags, &Mapping { source, ..Mapping::default() });
            TextureOp { octaves: octaves.min(MAX_OCTAVES) as f32, roughness, ..op }
        };
        match kind {
            NoiseKind::Fbm => sum(0, 1.0, octaves, roughness),
            NoiseKind::Wrinkled => sum(TEXTURE_ABSOLUTE_OCTAVES, 1.0, octaves, roughness),
            NoiseKind::Marble { scale, variation } => {
                TextureOp { variation, ..sum(TEXTURE_MARBLE, scale, octaves, roughness) }
            }
            NoiseKind::PbrtV3Marble { scale, variation } => {
                TextureOp { variation, ..sum(TEXTURE_MARBLE | TEXTURE_EXTRAPOLATED, scale, octaves, roughness) }
            }
            NoiseKind::Windy => {
                self.push(sum(TEXTURE_ABSOLUTE_SUM, 0.1, 3, 0.5), below);
                self.push(sum(0, 1.0, 6, 0.5), below + 1);
                with_flags(TEXTURE_PRODUCT)
            }
        }
    }
}

/// A texture as a constant times a node.
fn split_factor(mut texture: &Texture) -> (Vec3, Option<&TextureNode>) {
    let mut factor = Vec3::ONE;
    loop {
        match texture {
            Texture::Constant(value) => return (factor * *value, None),
            Texture::Node(node) => match &**node {
                TextureNode::Product(Texture::Constant(value), rest)
                | TextureNode::Product(rest, Texture::Constant(value)) => {
                    factor *= *value;
                    texture = rest;
                }
                node => return (factor, Some(node)),
            },
        }
    }
}

fn with_flags(flags: u32) -> TextureOp {
    TextureOp { flags, ..TextureOp::default() }
}

fn with_channel(op: TextureOp, channel: Channel) -> TextureOp {
    let flags = op.flags | if channel == Channel::Rgb { 0 } else { TEXTURE_SCALAR };
    TextureOp { flags, channel_weights: Vec4::AXES.map(|axis| channel.of(axis).x).into(), ..op }
}

fn mapped(flags: u32, mapping: &Mapping) -> TextureOp {
    let (source, projection) = match mapping.source {
        Coordinates::Uv => (0, None),
        Coordinates::SecondUv => (TEXTURE_SECOND_UV, None),
        Coordinates::Planar(transform) => (0, Some(transform)),
        Coordinates::Spherical(transform) => (TEXTURE_NORMALIZED | TEXTURE_SPHERICAL, Some(transform)),
        Coordinates::Cylindrical(transform) => (TEXTURE_CYLINDRICAL, Some(transform)),
        Coordinates::NormalizedCylindrical(transform) => (TEXTURE_NORMALIZED | TEXTURE_CYLINDRICAL, Some(transform)),
        Coordinates::Solid(transform) => (TEXTURE_SOLID, Some(transform)),
    };
    let rows = Instance::rows_of(&projection.unwrap_or(Affine3A::IDENTITY));
    let area = rows[0].truncate().cross(rows[1].truncate()).length() * mapping.transform.matrix2.determinant().abs();
    TextureOp {
        flags: flags | source | if projection.is_some() { TEXTURE_PROJECTED } else { 0 },
        uv_matrix: mapping.transform.matrix2.to_cols_array().into(),
        uv_offset: mapping.transform.translation,
        density: area.sqrt(),
        rows,
        ..TextureOp::default()
    }
}

fn image_op(texture: &ImageTexture) -> TextureOp {
    let op = with_channel(mapped(TEXTURE_IMAGE, &texture.mapping), texture.channel);
    let [wrap_u, wrap_v] = texture.wrap.map(|wrap| match wrap {
        Wrap::Repeat => SamplerWrap::Repeat,
        Wrap::Mirror => SamplerWrap::Mirror,
        Wrap::Clamp => SamplerWrap::Clamp,
        Wrap::Black => SamplerWrap::Black,
    });
    let filter = if texture.nearest { SamplerFilter::Nearest } else { SamplerFilter::Linear };
    let sampler_index = SamplerDesc { filter, wrap_u, wrap_v }.index();
    TextureOp { sampler_index, density: op.density * texture.image.size.as_vec2().element_product().sqrt(), ..op }
}
