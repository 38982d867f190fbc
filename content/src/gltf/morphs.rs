//! Reads morph targets. Those that use one accessor share its offsets, and hold only the vertices that move.

use std::sync::OnceLock;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::Source;
use super::schema::{AttributeAccessors, entry};
use crate::shapes::VertexCopies;
use crate::{MorphOffsets, MorphTarget};

/// The offsets of each accessor, once they have been read.
pub struct Morphs<'a> {
    source: &'a Source<'a>,
    by_accessor: Vec<OnceLock<Result<MorphOffsets, String>>>,
}

/// What a primitive's targets are added to.
pub struct MorphBase<'a> {
    /// The number of elements in its accessors.
    pub vertices: usize,
    /// The element that each of the mesh's vertices is, if they differ.
    pub picks: Option<&'a [u32]>,
    /// Whether the mesh has the file's normals.
    pub has_normals: bool,
    /// Whether it has the file's tangents.
    pub has_tangents: bool,
}

impl<'a> Morphs<'a> {
    pub fn new(source: &'a Source<'a>) -> Self {
        Self { source, by_accessor: source.document.accessors.iter().map(|_| OnceLock::new()).collect() }
    }

    pub fn targets(&self, targets: &[AttributeAccessors], base: &MorphBase) -> Result<Vec<MorphTarget>, String> {
        let copies = base.picks.filter(|_| !targets.is_empty()).map(VertexCopies::new);
        let mut known = FxHashMap::<usize, MorphOffsets>::default();
        let mut offsets = |target: &AttributeAccessors, name: &str, is_wanted: bool| {
            let Some(&accessor) = target.get(name).filter(|_| is_wanted) else { return Ok(MorphOffsets::default()) };
            if let Some(offsets) = known.get(&accessor) {
                return Ok(offsets.clone());
            }
            let all = self.all(accessor, base.vertices).map_err(|cause| format!("a target's {name}: {cause}"))?;
            let offsets =
                copies.as_ref().map_or(Ok(all.clone()), |copies| copies.offsets(all, self.source.budget()))?;
            Ok::<_, String>(known.entry(accessor).or_insert(offsets).clone())
        };
        let read = |target| {
            Ok(MorphTarget {
                positions: offsets(target, "POSITION", true)?,
                normals: offsets(target, "NORMAL", base.has_normals)?,
                tangents: offsets(target, "TANGENT", base.has_tangents)?,
            })
        };
        targets.iter().map(read).collect()
    }

    fn all(&self, accessor: usize, vertices: usize) -> Result<&MorphOffsets, String> {
        let count = entry(&self.source.document.accessors, "accessors", accessor)?.count;
        if count != 0 && count != vertices {
            return Err(format!("there are {count} morph offsets for {vertices} vertices"));
        }
        self.by_accessor[accessor].get_or_init(|| self.read(accessor)).as_ref().map_err(String::clone)
    }

    fn read(&self, accessor: usize) -> Result<MorphOffsets, String> {
        let array = self.source.array(accessor)?;
        array.check_width(3)?;
        let elements = array.stored_elements();
        let most = elements.len();
        let offsets = elements.map(|vertex| (vertex, Vec3::from(array.vector(vertex))));
        MorphOffsets::collect(most, offsets, self.source.budget())
    }
}
