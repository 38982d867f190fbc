//! Keeps texture programs, and the images that they read, on the GPU.

use std::ops::{Range, RangeFrom};
use std::sync::{Arc, OnceLock};

use lucerna_content::Bitmap;
use lucerna_framegraph::{BindlessTexture, Buffer, Format, Graph};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::layout::TextureOp;
use super::mip_levels::MipLevels;
use super::program::Program;
use crate::PackedBuffer;
use crate::pool::Pool;

struct SharedImage {
    source: Arc<Bitmap>,
    /// Empty until the next upload, which builds the mips of all new images at once.
    texture: OnceLock<BindlessTexture>,
}

/// A program's place in [`Textures`].
pub struct StoredProgram {
    pub ops: Range<u32>,
    /// The operations that read images, each with its image's number.
    images: Vec<(u32, u32)>,
}

pub struct Textures {
    ops: PackedBuffer<TextureOp>,
    /// By the address of their `Arc`. Unused ones stay until the next upload, in case an edited material takes them again.
    images: Pool<usize, SharedImage>,
    image_numbers: RangeFrom<u32>,
    /// The operations that do not know their image's bindless index yet, each with that image's number.
    waiting: FxHashMap<u32, u32>,
}

impl Textures {
    pub fn new() -> Self {
        let ops = PackedBuffer::new("texture_ops");
        Self { ops, images: Pool::default(), image_numbers: 0.., waiting: FxHashMap::default() }
    }

    pub fn insert(&mut self, program: Program) -> StoredProgram {
        let ops = self.ops.allocate(program.ops.len() as u32);
        self.ops.slice_mut(ops.clone()).copy_from_slice(&program.ops);
        let share = |(offset, source): (usize, Arc<Bitmap>)| {
            let (number, _) = self.images.acquire(Arc::as_ptr(&source).addr(), || {
                let number = self.image_numbers.next().expect("the range has no end");
                (number, SharedImage { source, texture: OnceLock::new() })
            });
            (ops.start + offset as u32, number)
        };
        let images: Vec<_> = program.images.into_iter().map(share).collect();
        self.waiting.extend(images.iter().copied());
        StoredProgram { ops, images }
    }

    pub fn remove(&mut self, program: StoredProgram) {
        self.ops.free(program.ops);
        for (op, image) in program.images {
            self.waiting.remove(&op);
            self.images.add_users(image, -1);
        }
    }

    /// The GPU's copy of an image, if it has been uploaded.
    pub fn on_device(&self, image: &Arc<Bitmap>) -> Option<&BindlessTexture> {
        self.images.find(&Arc::as_ptr(image).addr())?.1.texture.get()
    }

    /// How many distinct images are held.
    pub fn image_count(&self) -> usize {
        self.images.len()
    }

    pub fn upload(&mut self, graph: &mut Graph) -> Buffer {
        while self.images.take_unused().is_some() {}
        if !self.waiting.is_empty() {
            self.upload_new_images(graph);
        }
        for (op, image) in self.waiting.drain() {
            let index = self.images.get(image).texture.get().map_or(0, BindlessTexture::index);
            self.ops.slice_mut(op..op + 1)[0].image = index;
        }
        self.ops.upload(graph)
    }

    fn upload_new_images(&self, graph: &mut Graph) {
        let new: Vec<_> = self.images.values().filter(|image| image.texture.get().is_none()).collect();
        let has_bc7 = [Format::Bc7Unorm, Format::Bc7Srgb].into_iter().all(|format| graph.device().can_filter(format));
        let chains: Vec<_> = new.par_iter().map(|image| MipLevels::new(&image.source, has_bc7)).collect();
        for (SharedImage { source, texture }, chain) in new.into_iter().zip(&chains) {
            texture.get_or_init(|| graph.add_texture(&source.name, chain.format, source.size, &chain.bytes()));
        }
    }
}
