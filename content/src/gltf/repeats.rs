//! Finds the entries of a glTF document that describe the same data, so that it is read and held once.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::container::UriTarget;
use super::schema::{Accessor, BufferView, Document};
use crate::files::Folder;

/// Points each reference to a buffer, view, image or accessor at the first entry that describes the same data.
pub fn merge(document: &mut Document, folder: &Folder) {
    // Two names may lead to one file.
    let target = |uri| match UriTarget::of(uri, folder) {
        UriTarget::File(path) => UriTarget::File(path.canonicalize().unwrap_or(path)),
        other => other,
    };
    let buffers = Firsts::of(document.buffers.iter().map(|buffer| buffer.uri.as_deref().map(target)));
    for BufferView { buffer, extensions, .. } in &mut document.buffer_views {
        let packed = extensions.meshopt.iter_mut().chain(&mut extensions.ratified_meshopt);
        buffers.redirect(packed.map(|packed| &mut packed.buffer).chain([buffer]));
    }

    let views = Firsts::of(&document.buffer_views);
    views.redirect(document.images.iter_mut().flat_map(|image| &mut image.buffer_view));
    for Accessor { buffer_view, sparse, .. } in &mut document.accessors {
        let parts = sparse.iter_mut().flat_map(|sparse| [&mut sparse.indices, &mut sparse.values]);
        views.redirect(parts.map(|part| &mut part.buffer_view).chain(buffer_view));
    }

    let images = Firsts::of(document.images.iter().map(|image| (image.uri.as_deref().map(target), image.buffer_view)));
    for texture in &mut document.textures {
        images.redirect(texture.source.iter_mut().chain(&mut texture.extensions.webp.source));
    }

    let accessors = Firsts::of(&document.accessors);
    for primitive in document.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        // An application's own attributes are not read, so they do not tell primitives apart.
        primitive.attributes.retain(|name, _| !name.starts_with('_'));
        accessors.redirect(primitive.attributes.values_mut().chain(&mut primitive.indices));
        accessors.redirect(primitive.targets.iter_mut().flat_map(|target| target.values_mut()));
        views.redirect(primitive.extensions.draco.iter_mut().map(|draco| &mut draco.buffer_view));
    }
    for sampler in document.animations.iter_mut().flat_map(|animation| &mut animation.samplers) {
        accessors.redirect([&mut sampler.input, &mut sampler.output]);
    }
    accessors.redirect(document.skins.iter_mut().flat_map(|skin| &mut skin.inverse_bind_matrices));
}

/// For each entry of a list, the first that equals it.
struct Firsts(Vec<usize>);

impl Firsts {
    fn of<K: Hash + Eq>(entries: impl IntoIterator<Item = K>) -> Self {
        let mut seen = FxHashMap::default();
        Self(entries.into_iter().enumerate().map(|(index, entry)| *seen.entry(entry).or_insert(index)).collect())
    }

    /// A reference that is out of range stays, for its reader to report.
    fn redirect<'a>(&self, references: impl IntoIterator<Item = &'a mut usize>) {
        for reference in references {
            *reference = self.0.get(*reference).copied().unwrap_or(*reference);
        }
    }
}
