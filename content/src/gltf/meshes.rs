//! Turns a glTF document's meshes into objects. Primitives that differ only in material share their geometry.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Source;
use super::materials::{GltfLook, MeshNeeds, Supply};
use super::morphs::Morphs;
use super::pointers::{AnimatedOwners, PointerOwner};
use super::primitives::{self, BuiltMesh};
use super::schema::{Primitive, PrimitiveExtensions, entry};
use super::textures::DocumentImages;
use crate::diagnostics::Diagnostics;
use crate::progress::TaskCounter;
use crate::{Coordinates, Error, Geometry, Mapping, Object, ObjectLook};

/// A primitive that is shown, with one of its materials.
struct Piece<'a> {
    mesh: usize,
    primitive: &'a Primitive,
    place: String,
    material: Option<usize>,
    /// The variant that gives it that material. Such a piece comes after the primitive's own.
    variant: Option<usize>,
}

/// What a mesh shows.
#[derive(Clone, Default)]
pub struct MeshObjects {
    pub objects: Vec<Object>,
    /// For each of `objects`, the variants that change it, each with its number and what it shows there.
    pub alternatives: Vec<Vec<(usize, Arc<Geometry>, ObjectLook)>>,
    /// For each of `objects`, how its material is built if that is animated.
    pub recipes: Vec<Option<LookRecipe>>,
}

/// What an object's animated material is built with.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct LookRecipe {
    pub material: usize,
    pub supply: Supply,
    /// The sets of coordinates that its mesh has.
    pub uv_sets: Vec<u32>,
}

/// One geometry to build.
struct Job<'a> {
    piece: &'a Piece<'a>,
    needs: MeshNeeds,
}

/// The objects of each mesh. A mesh that is not `shown` has none. Animated materials need the images later.
pub fn build_all(
    source: &Source,
    shown: &[bool],
    animated: &AnimatedOwners,
    diagnostics: &mut Diagnostics,
    of_variants: &mut [Diagnostics],
    report: &(dyn Fn(f32) + Sync),
) -> Result<(Vec<MeshObjects>, DocumentImages), Error> {
    let pieces = pieces(source, shown, diagnostics);
    // Building the looks tells which images they need, and in which encodings. Then they are built again, with them.
    let mut images = DocumentImages::new(source.document);
    if !source.document.textures.is_empty() {
        looks(&pieces, source, animated, &mut images, &mut Diagnostics::default(), &mut [])?;
    }
    let progress = TaskCounter::new(images.wanted() + pieces.len(), report);
    images.decode_wanted(source, &progress);
    let looks = looks(&pieces, source, animated, &mut images, diagnostics, of_variants)?;

    let mut jobs: Vec<Job> = Vec::new();
    let mut jobs_by_key = FxHashMap::default();
    let mut job_of_piece = Vec::new();
    for (piece, look) in pieces.iter().zip(&looks) {
        let job = *jobs_by_key.entry(GeometryKey::new(piece.primitive, &look.needs)).or_insert(jobs.len());
        match jobs.get_mut(job) {
            None => jobs.push(Job { piece, needs: look.needs.clone() }),
            Some(Job { needs, .. }) => needs.normal_mapping = needs.normal_mapping.or(look.needs.normal_mapping),
        }
        job_of_piece.push(job);
    }

    check_room(&jobs, source)?;
    let geometries = run(&jobs, source, diagnostics, &progress)?;
    let mut meshes = vec![MeshObjects::default(); shown.len()];
    for ((piece, look), job) in pieces.iter().zip(looks).zip(job_of_piece) {
        let (Some(geometry), mesh) = (geometries[job].clone(), &mut meshes[piece.mesh]) else { continue };
        let animated_material =
            piece.material.filter(|&material| animated.contains_key(&PointerOwner::Material(material)));
        let variants = piece.primitive.variant_materials(source.document.extensions.variants.variants.len());
        if animated_material.is_some() && !variants.is_empty() {
            diagnostics.add(&piece.place, "an animated material on a primitive that has variants (held still)");
        }
        match (piece.variant, mesh.alternatives.last_mut()) {
            (Some(variant), Some(alternatives)) => alternatives.push((variant, geometry, look.parts.clone())),
            _ => {
                mesh.objects.push(look.parts.on(geometry));
                mesh.alternatives.push(Vec::new());
                let (supply, uv_sets) = (Supply::of(piece.primitive), look.needs.uv_sets.clone());
                let recipe = animated_material.map(|material| LookRecipe { material, supply, uv_sets });
                mesh.recipes.push(recipe.filter(|_| variants.is_empty()));
            }
        }
    }
    Ok((meshes, images))
}

impl Primitive {
    /// Each of the document's `count` variants that gives it another material, with that material.
    pub fn variant_materials(&self, count: usize) -> BTreeMap<usize, usize> {
        let mut materials = BTreeMap::new();
        for mapping in &self.extensions.variants.mappings {
            let Some(material) = mapping.material.filter(|&material| Some(material) != self.material) else { continue };
            materials.extend(mapping.variants.iter().filter(|&&variant| variant < count).map(|&it| (it, material)));
        }
        materials
    }
}

/// The primitives that have something to draw. Notes what is lost of them.
fn pieces<'a>(source: &Source<'a>, shown: &[bool], diagnostics: &mut Diagnostics) -> Vec<Piece<'a>> {
    let mut pieces = Vec::new();
    for (mesh, described) in source.document.meshes.iter().enumerate().filter(|(mesh, _)| shown[*mesh]) {
        for (number, primitive) in described.primitives.iter().enumerate() {
            let place = source.place(format!("meshes[{mesh}].primitives[{number}]"));
            let mut morphed = primitive.targets.iter().flat_map(|target| target.keys());
            if morphed.any(|name| name.starts_with("TEXCOORD") || name.starts_with("COLOR")) {
                diagnostics.add(&place, "morphing of colours or texture coordinates (held still)");
            }
            if primitive.attributes.contains_key("POSITION") {
                let piece = |variant, material| Piece { mesh, primitive, place: place.clone(), material, variant };
                pieces.push(piece(None, primitive.material));
                let others = primitive.variant_materials(source.document.extensions.variants.variants.len());
                pieces.extend(others.into_iter().map(|(variant, material)| piece(Some(variant), Some(material))));
            }
        }
    }
    pieces
}

/// Each piece's look. A material is built once for each kind of primitive that uses it, in each variant.
fn looks(
    pieces: &[Piece],
    source: &Source,
    animated: &AnimatedOwners,
    images: &mut DocumentImages,
    diagnostics: &mut Diagnostics,
    of_variants: &mut [Diagnostics],
) -> Result<Vec<Arc<GltfLook>>, Error> {
    let mut built = FxHashMap::<_, Arc<GltfLook>>::default();
    let look = |&Piece { primitive, ref place, material: number, variant, .. }: &Piece| {
        let supply = Supply::of(primitive);
        let slot = match built.entry((number, supply, variant)) {
            Entry::Occupied(known) => return Ok(known.get().clone()),
            Entry::Vacant(slot) => slot,
        };
        let material = match number {
            Some(index) => entry(&source.document.materials, "materials", index).map_err(|it| Error::new(place, it))?,
            None => &Default::default(),
        };
        let place = source.place(format!("materials[{}]", number.unwrap_or_default()));
        let mut build =
            |material, sets| GltfLook::new(material, supply, sets, images).map_err(|it| Error::new(&place, it));
        // What an animation may switch on later needs its images, coordinates and tangents from the start.
        let fullest = number.and_then(|number| animated.get(&PointerOwner::Material(number))?.fullest());
        let fullest = fullest.as_ref().map(|fullest| build(fullest, Vec::new())).transpose()?;
        let mut look = build(material, fullest.as_ref().map(|it| it.needs.uv_sets.clone()).unwrap_or_default())?;
        if let Some(fullest) = fullest {
            look.needs.normal_mapping = look.needs.normal_mapping.or(fullest.needs.normal_mapping);
            look.unsupported.extend(fullest.unsupported);
        }
        look.warnings.iter().for_each(|warning| diagnostics.warn(&place, warning));
        let diagnostics = variant.and_then(|variant| of_variants.get_mut(variant)).unwrap_or(diagnostics);
        look.unsupported.iter().for_each(|feature| diagnostics.add(&place, feature));
        Ok(slot.insert(Arc::new(look)).clone())
    };
    pieces.iter().map(look).collect()
}

/// All that decides a geometry.
#[derive(PartialEq, Eq, Hash)]
struct GeometryKey {
    primitive: Primitive,
    uv_sets: Vec<u32>,
    /// For tangents that must be made: whether they follow the second coordinates, and the bits of the map's axes.
    tangents: Option<(bool, [u32; 4])>,
}

impl GeometryKey {
    fn new(primitive: &Primitive, needs: &MeshNeeds) -> Self {
        let has = |name: &str| primitive.attributes.contains_key(name);
        // The first set is read even if nothing needs it.
        let uv_sets = if needs.uv_sets.is_empty() && has("TEXCOORD_0") { vec![0] } else { needs.uv_sets.clone() };
        // Shifting or tiling a map leaves the directions of its tangents as they are.
        let directions = |mapping: Mapping| {
            let [u, v] = [0, 1].map(|axis| mapping.transform.matrix2.row(axis).normalize_or_zero());
            (mapping.source == Coordinates::SecondUv, [u.x, u.y, v.x, v.y].map(f32::to_bits))
        };
        let tangents = needs.normal_mapping.filter(|_| !(has("TANGENT") && has("NORMAL"))).map(directions);
        let extensions = PrimitiveExtensions { draco: primitive.extensions.draco.clone(), ..Default::default() };
        let (attributes, targets) = (primitive.attributes.clone(), primitive.targets.clone());
        Self {
            primitive: Primitive { material: None, extensions, attributes, targets, ..*primitive },
            uv_sets,
            tangents,
        }
    }
}

/// Refuses, before anything is built, primitives whose counts alone add up to more than the budget.
fn check_room(jobs: &[Job], source: &Source) -> Result<(), Error> {
    let mut least_bytes = 0u64;
    for Job { piece: Piece { primitive, place, .. }, .. } in jobs {
        let count = source.declared_indices(primitive) as u64;
        least_bytes = least_bytes.saturating_add(count.saturating_mul(primitive.least_bytes_for_an_index()));
        if let Err(no_room) = source.budget().lend(least_bytes) {
            // A count that is simply wrong is the more useful thing to tell.
            let accessor = primitive.indices.unwrap_or(primitive.attributes["POSITION"]);
            return Err(Error::new(place, source.array(accessor).err().unwrap_or(no_room)));
        }
    }
    Ok(())
}

/// Each job's geometry, unless it has no triangles.
fn run(
    jobs: &[Job],
    source: &Source,
    diagnostics: &mut Diagnostics,
    progress: &TaskCounter,
) -> Result<Vec<Option<Arc<Geometry>>>, Error> {
    let morphs = Morphs::new(source);
    let build = |job: &Job| progress.count(primitives::build(job.piece.primitive, &job.needs, source, &morphs));
    let results: Vec<_> = jobs.par_iter().with_max_len(1).map(build).collect();
    let (mut geometries, mut first_loss) = (Vec::new(), None);
    for (Job { piece: Piece { place, .. }, .. }, result) in jobs.iter().zip(results) {
        let BuiltMesh { mesh, repairs } = result.map_err(|cause| Error::new(place, cause))?;
        repairs.warnings.iter().for_each(|warning| diagnostics.warn(place, warning));
        first_loss = first_loss.or(repairs.lost_vertex.map(|vertex| (place, vertex)));
        geometries.push((!mesh.triangles.is_empty()).then(|| Arc::new(mesh.into())));
    }
    match first_loss.filter(|_| geometries.iter().all(Option::is_none)) {
        Some((place, vertex)) => Err(Error::new(
            place,
            format!("POSITION: element {vertex} is NaN or infinite, and nothing is left to draw"),
        )),
        None => Ok(geometries),
    }
}
