//! Turns a glTF document's meshes into objects. Primitives that differ only in material share their geometry.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Source;
use super::materials::{Look, Needs};
use super::primitives::{self, TRIANGLES};
use super::schema::{Primitive, entry};
use super::textures::Images;
use crate::gaps::Gaps;
use crate::progress::Progress;
use crate::{Error, Geometry, Object};

/// One geometry to build.
struct Job<'a> {
    place: String,
    primitive: &'a Primitive,
    needs: Needs,
}

/// The objects of each mesh. A mesh that is not `shown` has none.
pub fn build_all(
    source: &Source,
    shown: &[bool],
    gaps: &mut Gaps,
    progress: &Progress,
) -> Result<Vec<Vec<Object>>, Error> {
    let mut looks = Looks { source, images: Images::decode(source, progress), built: FxHashMap::default() };
    let mut jobs: Vec<Job> = Vec::new();
    let mut jobs_by_data = FxHashMap::<Primitive, Vec<usize>>::default();
    let mut parts = Vec::new();
    for (index, mesh) in source.document.meshes.iter().enumerate().filter(|(index, _)| shown[*index]) {
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            let place = source.place(format!("meshes[{index}].primitives[{number}]"));
            if !is_drawn(primitive, &place, gaps) {
                continue;
            }
            let look = looks.of(primitive, &place, gaps)?;
            let alike = jobs_by_data.entry(Primitive { material: None, ..primitive.clone() }).or_default();
            let job = alike.iter().copied().find(|&job| jobs[job].needs == look.needs).unwrap_or(jobs.len());
            if job == jobs.len() {
                alike.push(job);
                jobs.push(Job { place, primitive, needs: look.needs.clone() });
            }
            parts.push((index, look, job));
        }
    }

    let geometries = run(&jobs, source, gaps, progress)?;
    let mut meshes = vec![Vec::new(); shown.len()];
    for (mesh, look, job) in parts {
        meshes[mesh].extend(geometries[job].clone().map(|geometry| look.on(geometry)));
    }
    Ok(meshes)
}

/// Whether a primitive is made of triangles. Notes what is lost of it.
fn is_drawn(primitive: &Primitive, place: &str, gaps: &mut Gaps) -> bool {
    let morphed = primitive.targets.iter().flat_map(|target| target.keys());
    if morphed.into_iter().any(|name| name.starts_with("TEXCOORD") || name.starts_with("COLOR")) {
        gaps.add(place, "morphing of colours or texture coordinates (held still)");
    }
    match primitive.mode {
        0 => gaps.add(place, "points (left out)"),
        1..TRIANGLES => gaps.add(place, "lines (left out)"),
        _ => return primitive.attributes.contains_key("POSITION"),
    }
    false
}

/// Each job's geometry, unless it has no triangles.
fn run(
    jobs: &[Job],
    source: &Source,
    gaps: &mut Gaps,
    progress: &Progress,
) -> Result<Vec<Option<Arc<Geometry>>>, Error> {
    let build = |job: &Job| progress.count(primitives::build(job.primitive, &job.needs, source));
    let results: Vec<_> = jobs.par_iter().with_max_len(1).map(build).collect();
    let finish = |(job, result): (&Job, Result<primitives::Built, String>)| {
        let built = result.map_err(|cause| Error::new(&job.place, cause))?;
        if built.lost_joints {
            gaps.add(&job.place, "more than four joints on a vertex (the strongest four are kept)");
        }
        Ok((!built.mesh.triangles.is_empty()).then(|| Arc::new(built.mesh.into())))
    };
    jobs.iter().zip(results).map(finish).collect()
}

/// Materials, each built once for meshes with vertex colours and once for those without.
struct Looks<'a> {
    source: &'a Source<'a>,
    images: Images<'a>,
    built: FxHashMap<(Option<usize>, bool), Arc<Look>>,
}

impl Looks<'_> {
    fn of(&mut self, primitive: &Primitive, user: &str, gaps: &mut Gaps) -> Result<Arc<Look>, Error> {
        let has_colors = primitive.attributes.contains_key("COLOR_0");
        let slot = match self.built.entry((primitive.material, has_colors)) {
            Entry::Occupied(known) => return Ok(known.get().clone()),
            Entry::Vacant(slot) => slot,
        };
        let material = match primitive.material {
            Some(index) => {
                entry(&self.source.document.materials, "materials", index).map_err(|it| Error::new(user, it))?
            }
            None => &Default::default(),
        };
        let place = self.source.place(format!("materials[{}]", primitive.material.unwrap_or_default()));
        let look = Look::new(material, has_colors, &mut self.images).map_err(|cause| Error::new(&place, cause))?;
        look.unsupported.iter().for_each(|feature| gaps.add(&place, feature));
        Ok(slot.insert(Arc::new(look)).clone())
    }
}
