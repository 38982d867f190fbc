//! Keeps texture programs, and the images that they read, on the GPU.

use std::ops::Range;
use std::sync::Arc;

use lucerna_content::Image;
use lucerna_framegraph::{BindlessTexture, Buffer, Graph};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::layout::TextureOp;
use super::program::Program;
use crate::PackedBuffer;
use crate::layout::texture_format;

/// Images are shared by the identity of their `Arc`.
type ImageKey = usize;

fn key_of(image: &Arc<Image>) -> ImageKey {
    Arc::as_ptr(image) as usize
}

struct SharedImage {
    source: Arc<Image>,
    users: u32,
    /// Absent until the next upload, which builds the mips of all new images at once.
    texture: Option<BindlessTexture>,
}

/// A program's place in [`Textures`].
pub struct StoredProgram {
    pub ops: Range<u32>,
    /// The operations that read images.
    images: Vec<(u32, ImageKey)>,
}

pub struct Textures {
    ops: PackedBuffer<TextureOp>,
    images: FxHashMap<ImageKey, SharedImage>,
    /// The operations that do not know their image's index yet.
    waiting: FxHashMap<u32, ImageKey>,
    /// Images that may have no user left. They stay until the next upload, in case an edited material takes them again.
    released: Vec<ImageKey>,
    max_side: u32,
}

impl Textures {
    /// Images with a side over `max_side` lose their largest levels.
    pub fn new(max_side: u32) -> Self {
        let ops = PackedBuffer::new("texture_ops");
        Self { ops, images: FxHashMap::default(), waiting: FxHashMap::default(), released: Vec::new(), max_side }
    }

    pub fn insert(&mut self, program: Program) -> StoredProgram {
        let ops = self.ops.allocate(program.ops.len() as u32);
        self.ops.slice_mut(ops.clone()).copy_from_slice(&program.ops);
        let share = |(offset, source): (usize, Arc<Image>)| {
            let key = key_of(&source);
            self.images.entry(key).or_insert(SharedImage { source, users: 0, texture: None }).users += 1;
            (ops.start + offset as u32, key)
        };
        let images: Vec<_> = program.images.into_iter().map(share).collect();
        self.waiting.extend(images.iter().copied());
        StoredProgram { ops, images }
    }

    pub fn remove(&mut self, program: StoredProgram) {
        self.ops.free(program.ops);
        for (op, key) in program.images {
            self.waiting.remove(&op);
            self.images.entry(key).and_modify(|image| image.users -= 1);
            self.released.push(key);
        }
    }

    /// How many distinct images are held.
    pub fn image_count(&self) -> usize {
        self.images.len()
    }

    pub fn upload(&mut self, graph: &mut Graph) -> Buffer {
        for key in self.released.drain(..) {
            if self.images.get(&key).is_some_and(|image| image.users == 0) {
                self.images.remove(&key);
            }
        }
        if !self.waiting.is_empty() {
            self.upload_new_images(graph);
        }
        for (op, key) in self.waiting.drain() {
            let index = self.images[&key].texture.as_ref().map_or(0, BindlessTexture::index);
            self.ops.slice_mut(op..op + 1)[0].image = index;
        }
        self.ops.upload(graph)
    }

    fn upload_new_images(&mut self, graph: &mut Graph) {
        let mut new: Vec<_> = self.images.values_mut().filter(|image| image.texture.is_none()).collect();
        let chains: Vec<_> = new.par_iter().map(|image| image.source.mip_chain()).collect();
        for (image, chain) in new.iter_mut().zip(&chains) {
            let all = std::iter::once(&*image.source).chain(chain);
            let levels: Vec<_> = all.skip_while(|level| level.size.max_element() > self.max_side).collect();
            let bytes: Vec<_> = levels.iter().map(|level| level.pixels.as_bytes()).collect();
            let Image { name, size, .. } = levels[0];
            image.texture = Some(graph.add_texture(name, texture_format(levels[0]), *size, &bytes));
        }
    }
}
