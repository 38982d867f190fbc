//! Fills a glTF document's nodes with their objects, skins, cameras and lights.

use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::hierarchy::Visit;
use super::schema::{self, entry};
use super::{Source, optics};
use crate::diagnostics::Diagnostics;
use crate::scales::compose;
use crate::{Error, Geometry, Node, Object, Scene, Skin};

/// The attributes of `EXT_mesh_gpu_instancing`.
const INSTANCE_ATTRIBUTES: [&str; 3] = ["SCALE", "ROTATION", "TRANSLATION"];

/// Where a glTF node went.
#[derive(Clone, Default)]
pub struct PlacedNode {
    /// Its own index among the scene's nodes.
    pub node: usize,
    /// The scene's nodes that hold its objects: itself if it has just one, or else children made for them.
    pub holders: std::ops::Range<usize>,
}

struct Filler<'a> {
    source: &'a Source<'a>,
    /// Each mesh's objects, with the highest joint that each uses.
    meshes: Vec<Vec<(Object, Option<u16>)>>,
    scene: &'a mut Scene,
    diagnostics: &'a mut Diagnostics,
    placed: Vec<PlacedNode>,
    skins: FxHashMap<usize, Arc<Skin>>,
    /// By their accessor and the number of joints.
    inverse_binds: FxHashMap<(Option<usize>, usize), Arc<[Affine3A]>>,
    /// The shape of the first camera's image.
    aspect: Option<Option<f32>>,
}

/// Adds a node for each visit, and returns where each glTF node went.
pub fn add_all(
    source: &Source,
    visits: &[Visit],
    meshes: Vec<Vec<Object>>,
    scene: &mut Scene,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<PlacedNode>, Error> {
    let nodes = &source.document.nodes;
    let mut placed = vec![PlacedNode::default(); nodes.len()];
    for visit in visits {
        let node = &nodes[visit.node];
        placed[visit.node].node = scene.nodes.len();
        let transform = node.transform();
        if !transform.is_finite() {
            return Err(source.error(format!("nodes[{}]", visit.node), "the transform is too large"));
        }
        scene.nodes.push(Node { name: node.name.clone(), parent: visit.parent, transform, ..Node::default() });
    }
    let (meshes, (skins, inverse_binds)) = (with_highest_joints(meshes), Default::default());
    let mut filler = Filler { source, meshes, scene, diagnostics, placed, skins, inverse_binds, aspect: None };
    for visit in visits.iter().filter(|visit| visit.in_scene) {
        filler.fill(visit).map_err(|cause| source.error(format!("nodes[{}]", visit.node), cause))?;
    }
    if let Some(aspect) = filler.aspect.flatten() {
        filler.scene.film.set_aspect(aspect);
    }
    Ok(filler.placed)
}

fn with_highest_joints(meshes: Vec<Vec<Object>>) -> Vec<Vec<(Object, Option<u16>)>> {
    let mut known = FxHashMap::default();
    let mut with_highest = |object: Object| {
        let highest = *known.entry(Arc::as_ptr(&object.geometry)).or_insert_with(|| match &*object.geometry {
            Geometry::Triangles(mesh) => mesh.used_joints().pop(),
            Geometry::Quadric(_) | Geometry::Procedural { .. } => None,
        });
        (object, highest)
    };
    meshes.into_iter().map(|objects| objects.into_iter().map(&mut with_highest).collect()).collect()
}

impl Filler<'_> {
    fn fill(&mut self, visit: &Visit) -> Result<(), String> {
        let (source, document) = (self.source, self.source.document);
        let (node, own) = (&document.nodes[visit.node], &mut self.scene.nodes[self.placed[visit.node].node]);
        // Hiding a node does not hide its camera.
        if let Some(index) = node.camera {
            let described = entry(&document.cameras, "cameras", index)?;
            if let Some((camera, aspect)) = optics::camera(described) {
                (own.camera, own.name) = (Some(camera), own.name.take().or(described.name.clone()));
                self.aspect.get_or_insert(aspect);
            } else {
                let text = "a camera needs a yfov between 0 and pi, or a ymag that is not 0; this one is left out";
                self.diagnostics.warn(source.place(format!("cameras[{index}]")), text);
            }
        }
        if let Some(usage) = node.extensions.punctual.as_ref().filter(|_| visit.shown) {
            let described = entry(&document.extensions.punctual.lights, "lights", usage.light)?;
            (own.light, own.name) = (optics::light(described), own.name.take().or(described.name.clone()));
            if own.light.is_none() {
                let feature = format!("a light of type \"{}\" (left out)", described.kind);
                self.diagnostics.add(source.place(format!("lights[{}]", usage.light)), feature);
            }
        }
        if let Some(mesh) = node.mesh.filter(|_| visit.shown) {
            let described = entry(&document.meshes, "meshes", mesh)?;
            own.name = own.name.take().or(described.name.clone());
            let weights = node.weights.as_ref().unwrap_or(&described.weights);
            let skin = node.skin.map(|skin| self.skin(skin)).transpose()?.filter(|skin| !skin.joints.is_empty());
            let objects = self.meshes[mesh].iter().map(|(it, highest)| posed(it, *highest, weights, skin.as_ref()));
            let objects = objects.collect::<Result<Vec<_>, _>>()?;
            self.place(visit.node, &objects)?;
        }
        Ok(())
    }

    fn place(&mut self, index: usize, objects: &[Object]) -> Result<(), String> {
        let (node, own) = (&self.source.document.nodes[index], self.placed[index].node);
        let mut instances = match (self.source.instance_count(node)?, objects) {
            (_, []) => return Ok(()),
            (None, [only]) => {
                self.scene.nodes[own].object = Some(only.clone());
                self.placed[index].holders = own..own + 1;
                return Ok(());
            }
            (None, _) => vec![Affine3A::IDENTITY],
            (Some(count), _) => self.source.instance_transforms(node, count)?,
        };
        if !instances.iter().all(Affine3A::is_finite) {
            let place = self.source.place(format!("nodes[{index}]"));
            self.diagnostics.warn(place, "some instances have a transform that is NaN or infinite, and are left out");
            instances.retain(Affine3A::is_finite);
        }
        let nodes = &mut self.scene.nodes;
        self.placed[index].holders = nodes.len()..nodes.len() + instances.len() * objects.len();
        let name = nodes[own].name.clone();
        for transform in instances {
            let holder =
                |object: &Object| Node { name: name.clone(), parent: Some(own), transform, ..object.clone().into() };
            nodes.extend(objects.iter().map(holder));
        }
        Ok(())
    }

    fn skin(&mut self, index: usize) -> Result<Arc<Skin>, String> {
        if let Some(skin) = self.skins.get(&index) {
            return Ok(skin.clone());
        }
        let skin = entry(&self.source.document.skins, "skins", index)?;
        let joints = skin.joints.iter().map(|&joint| entry(&self.placed, "nodes", joint).map(|placed| placed.node));
        let joints: Vec<_> = joints.collect::<Result<_, _>>()?;
        let key = (skin.inverse_bind_matrices, joints.len());
        if !self.inverse_binds.contains_key(&key) {
            let read = self.read_inverse_binds(index, key).map_err(|cause| format!("skins[{index}]: {cause}"))?;
            self.inverse_binds.insert(key, read);
        }
        let skin = Arc::new(Skin { inverse_binds: self.inverse_binds[&key].clone(), joints });
        Ok(self.skins.entry(index).or_insert(skin).clone())
    }

    fn read_inverse_binds(
        &mut self,
        skin: usize,
        (accessor, joints): (Option<usize>, usize),
    ) -> Result<Arc<[Affine3A]>, String> {
        let Some(accessor) = accessor else { return Ok(vec![Affine3A::IDENTITY; joints].into()) };
        let array = self.source.array(accessor)?;
        if array.count < joints {
            return Err(format!("there are {} matrices for {joints} joints", array.count));
        }
        let mut bind = |numbers: [f32; 16]| {
            let transform = Affine3A::from_mat4(Mat4::from_cols_array(&numbers));
            if transform.is_finite() {
                return transform;
            }
            let place = self.source.place(format!("skins[{skin}]"));
            self.diagnostics.warn(place, "an inverse bind matrix is NaN or infinite, and is taken as the identity");
            Affine3A::IDENTITY
        };
        Ok(array.vectors::<16, _>(0..joints as u32)?.into_iter().map(&mut bind).collect())
    }
}

/// A mesh's object, with one node's morph weights and skin.
fn posed(
    object: &Object,
    highest_joint: Option<u16>,
    weights: &[f32],
    skin: Option<&Arc<Skin>>,
) -> Result<Object, String> {
    let mut object = object.clone();
    if let Geometry::Triangles(mesh) = &*object.geometry {
        object.morph_weights =
            (0..mesh.morph_targets.len()).map(|it| weights.get(it).copied().unwrap_or(0.0)).collect();
    }
    if let Some((skin, highest)) = skin.zip(highest_joint) {
        entry(&skin.joints, "joints", highest.into())?;
        object.skin = Some(skin.clone());
    }
    Ok(object)
}

impl schema::Node {
    fn instance_attribute(&self, name: &str) -> Option<usize> {
        self.extensions.instancing.as_ref()?.attributes.get(name).copied()
    }
}

impl Source<'_> {
    /// How many instances a node has, if it has a list of them.
    pub fn instance_count(&self, node: &schema::Node) -> Result<Option<usize>, String> {
        let mut common = None;
        for accessor in INSTANCE_ATTRIBUTES.into_iter().filter_map(|name| node.instance_attribute(name)) {
            let count = self.array(accessor)?.count;
            if common.replace(count).is_some_and(|other| other != count) {
                return Err("the instances' attributes differ in length".into());
            }
        }
        Ok(common)
    }

    fn instance_transforms(&self, node: &schema::Node, count: usize) -> Result<Vec<Affine3A>, String> {
        let open = |name| node.instance_attribute(name).map(|accessor| self.array(accessor)).transpose();
        let [scales, rotations, translations] = INSTANCE_ATTRIBUTES.map(open);
        let (scales, rotations, translations) = (scales?, rotations?, translations?);
        [&scales, &rotations, &translations].into_iter().flatten().try_for_each(|array| array.check_width(3))?;
        let transform = |instance: u32| {
            compose(
                scales.as_ref().map_or(Vec3::ONE, |array| array.vector(instance).into()),
                rotations.as_ref().map_or(Vec4::W, |array| array.vector::<4>(instance).into()),
                translations.as_ref().map_or(Vec3::ZERO, |array| array.vector(instance).into()),
            )
        };
        Ok((0..count as u32).map(transform).collect())
    }
}
