//! Turns an FBX file's meshes into objects, one for each material. Instances share their geometry.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::nodes::{index_of, transform};
use super::{blends, skins};
use crate::models::{Corner, FaceKind, MaterialRecipe, ModelContext, Offer, PolygonMesh, Surface, vector};
use crate::{Coordinates, Error, Geometry, Node, Object};

/// A mesh, and the scene's nodes that hold the objects of one of its instances.
pub type Holders<'a> = (&'a ufbx::Mesh, Range<usize>);

/// A mesh's faces, by their material's slot and their kind.
type FaceSets = BTreeMap<(u32, FaceKind), Vec<u32>>;

/// All that decides a geometry.
#[derive(PartialEq, Eq, Hash)]
struct FbxGeometryKey {
    mesh: u32,
    faces: (u32, FaceKind),
    uv_sets: Vec<String>,
    /// Whether the normal map follows the second coordinates, and the bits of its transform.
    tangents: Option<(bool, [u32; 6])>,
}

#[derive(Default)]
struct SharedParts {
    face_sets: FxHashMap<u32, Rc<FaceSets>>,
    surfaces: FxHashMap<(Option<u32>, Offer), Surface>,
    geometries: FxHashMap<FbxGeometryKey, Option<Arc<Geometry>>>,
}

/// Adds a child for each object of each node.
pub fn add_all<'a>(
    shown: &[&'a ufbx::Node],
    recipes: &BTreeMap<u32, MaterialRecipe>,
    context: &mut ModelContext,
) -> Result<Vec<Holders<'a>>, Error> {
    let (mut shared, mut holders) = (SharedParts::default(), Vec::new());
    for &node in shown {
        let Some(mesh) = node.mesh.as_deref() else { continue };
        let first = context.scene.nodes.len();
        let skin = skins::skin(node, mesh, context)?;
        let morph_weights = blends::weights(mesh, |channel| channel.weight);
        for object in shared.objects(node, mesh, recipes, context)? {
            let object = Object { skin: skin.clone(), morph_weights: morph_weights.clone(), ..object };
            let (name, parent) = (context.scene.nodes[index_of(node)].name.clone(), Some(index_of(node)));
            context.add_node(Node { name, parent, transform: transform(&node.geometry_transform), ..object.into() })?;
        }
        holders.push((mesh, first..context.scene.nodes.len()));
    }
    Ok(holders)
}

impl SharedParts {
    fn objects(
        &mut self,
        node: &ufbx::Node,
        mesh: &ufbx::Mesh,
        recipes: &BTreeMap<u32, MaterialRecipe>,
        context: &mut ModelContext,
    ) -> Result<Vec<Object>, Error> {
        let sets = self.face_sets.entry(mesh.element.typed_id).or_insert_with(|| face_sets(mesh).into()).clone();
        let mut objects = Vec::new();
        for (&(slot, kind), faces) in &*sets {
            let material = node.materials.get(slot as usize).map(|material| material.element.typed_id);
            let (colors, is_surface) = (mesh.vertex_color.exists, kind == FaceKind::Polygon);
            let offer = Offer { colors, alpha: false, is_surface, normals: is_surface };
            let surface = self.surfaces.entry((material, offer)).or_insert_with(|| {
                context.surface(material.map_or(&MaterialRecipe::plain(colors), |material| &recipes[&material]), offer)
            });
            let tangents = surface.normal_mapping.map(|mapping| {
                (mapping.source == Coordinates::SecondUv, mapping.transform.to_cols_array().map(f32::to_bits))
            });
            let uv_sets = surface.uv_sets.clone();
            let key = FbxGeometryKey { mesh: mesh.element.typed_id, faces: (slot, kind), uv_sets, tangents };
            let geometry = match self.geometries.entry(key) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => {
                    let place = context.place("node", &node.element.name);
                    slot.insert(geometry(mesh, (faces, kind), surface, &place, context)?)
                }
            };
            objects.extend(geometry.clone().map(|geometry| surface.look.on(geometry)));
        }
        Ok(objects)
    }
}

fn face_sets(mesh: &ufbx::Mesh) -> FaceSets {
    let mut sets = FaceSets::new();
    for (number, &face) in mesh.faces.iter().enumerate() {
        if face.num_indices > 0 && mesh.face_hole.get(number) != Some(&true) {
            let slot = mesh.face_material.get(number).copied().unwrap_or(0);
            sets.entry((slot, FaceKind::of(face))).or_default().push(number as u32);
        }
    }
    sets
}

/// The geometry of some faces, unless it has no triangles.
fn geometry(
    mesh: &ufbx::Mesh,
    (faces, kind): (&[u32], FaceKind),
    surface: &Surface,
    place: &str,
    context: &mut ModelContext,
) -> Result<Option<Arc<Geometry>>, Error> {
    let fault = |cause| Error::new(place, cause);
    let normals = &mesh.vertex_normal;
    let normal_at = |corner: Corner| {
        let normal = normals.indices.get(corner.index).and_then(|&index| normals.values.get(index as usize));
        normal.copied().map(vector).unwrap_or_default()
    };
    let named = |name: &String| mesh.uv_sets.iter().find(|set| *set.name == **name).map(|set| &set.vertex_uv);
    let mut uv_sets = Vec::from_iter(surface.uv_sets.iter().map(|name| named(name).unwrap_or(&mesh.vertex_uv)));
    if uv_sets.is_empty() && mesh.vertex_uv.exists {
        uv_sets.push(&mesh.vertex_uv);
    }
    let polygons = PolygonMesh {
        mesh,
        normals: if normals.exists && kind == FaceKind::Polygon { Some(&normal_at) } else { None },
        uv_sets,
        white: mesh.vertex_color.exists.then_some(1.0),
    };
    let (built, mut origins) = polygons.build(faces, kind, context.budget()).map_err(fault)?;
    let mut built = context.complete(built, &mut origins, surface, place)?;
    skins::add_influences(mesh, &origins, &mut built, context.budget()).map_err(fault)?;
    built.morph_targets =
        blends::targets(mesh, &origins, !built.normals.is_empty(), context.budget()).map_err(fault)?;
    Ok((!built.triangles.is_empty()).then(|| Arc::new(built.into())))
}
