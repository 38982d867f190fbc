//! Fills a glTF document's nodes with their objects, skins, cameras and lights.

use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::Source;
use super::hierarchy::{Visit, compose};
use super::schema::{self, Instancing, entry};
use crate::shapes::check_transform;
use crate::{Camera, Error, Geometry, Light, Node, Object, Projection, Scene, Skin, SpotFalloff, limits};

/// Where a glTF node went.
#[derive(Clone, Default)]
pub struct Placed {
    /// Its own index among the scene's nodes.
    pub node: usize,
    /// The scene's nodes that hold its objects: itself if it has just one, or else children made for them.
    pub holders: std::ops::Range<usize>,
}

struct Filler<'a> {
    source: &'a Source<'a>,
    meshes: &'a [Vec<Object>],
    scene: &'a mut Scene,
    placed: Vec<Placed>,
    skins: FxHashMap<usize, Arc<Skin>>,
    /// The shape of the first camera's image.
    aspect: Option<Option<f32>>,
}

/// Adds a node for each visit, and returns where each glTF node went.
pub fn add_all(
    source: &Source,
    visits: &[Visit],
    meshes: &[Vec<Object>],
    scene: &mut Scene,
) -> Result<Vec<Placed>, Error> {
    let nodes = &source.document.nodes;
    let fault = |visit: &Visit, cause: String| source.error(format!("nodes[{}]", visit.node), cause);
    let mut placed = vec![Placed::default(); nodes.len()];
    for visit in visits {
        let node = &nodes[visit.node];
        let transform = node.transform().map_err(|cause| fault(visit, cause.into()))?;
        placed[visit.node].node = scene.nodes.len();
        scene.nodes.push(Node { name: node.name.clone(), parent: visit.parent, transform, ..Node::default() });
    }
    let mut filler = Filler { source, meshes, scene, placed, skins: FxHashMap::default(), aspect: None };
    for visit in visits.iter().filter(|visit| visit.shown) {
        filler.fill(visit.node).map_err(|cause| fault(visit, cause))?;
    }
    if let Some(aspect) = filler.aspect.flatten().filter(|aspect| (0.1..10.0).contains(aspect)) {
        let size = &mut filler.scene.film.size;
        size.x = (size.y as f32 * aspect).round() as u32;
    }
    Ok(filler.placed)
}

impl Filler<'_> {
    fn fill(&mut self, index: usize) -> Result<(), String> {
        let document = self.source.document;
        let (node, own) = (&document.nodes[index], &mut self.scene.nodes[self.placed[index].node]);
        if let Some(index) = node.camera {
            let described = entry(&document.cameras, "cameras", index)?;
            let (camera, aspect) = camera(described).map_err(|cause| format!("cameras[{index}]: {cause}"))?;
            (own.camera, own.name) = (Some(camera), own.name.take().or(described.name.clone()));
            self.aspect.get_or_insert(aspect);
        }
        if let Some(usage) = &node.extensions.punctual {
            let described = entry(&document.extensions.punctual.lights, "lights", usage.light)?;
            (own.light, own.name) = (Some(light(described)?), own.name.take().or(described.name.clone()));
        }
        if let Some(mesh) = node.mesh {
            let described = entry(&document.meshes, "meshes", mesh)?;
            own.name = own.name.take().or(described.name.clone());
            let weights = node.weights.as_ref().unwrap_or(&described.weights);
            let skin = node.skin.map(|skin| self.skin(skin)).transpose()?;
            let objects = self.meshes[mesh].iter().map(|object| posed(object, weights, skin.as_ref()));
            self.place(index, &objects.collect::<Result<Vec<_>, _>>()?)?;
        }
        Ok(())
    }

    fn place(&mut self, index: usize, objects: &[Object]) -> Result<(), String> {
        let (own, nodes) = (self.placed[index].node, &mut self.scene.nodes);
        let instances = match (&self.source.document.nodes[index].extensions.instancing, objects) {
            (None, [only]) => {
                nodes[own].object = Some(only.clone());
                self.placed[index].holders = own..own + 1;
                return Ok(());
            }
            (None, _) => vec![Affine3A::IDENTITY],
            (Some(instancing), _) => instance_transforms(instancing, self.source)?,
        };
        let holders = nodes.len()..nodes.len() + instances.len() * objects.len();
        if holders.end > limits::OBJECTS {
            return Err(format!("the scene has more than the limit of {} objects", limits::OBJECTS));
        }
        self.source.folder.budget.charge_nodes(holders.len())?;
        let name = nodes[own].name.clone();
        for transform in instances {
            let holder =
                |object: &Object| Node { name: name.clone(), parent: Some(own), transform, ..object.clone().into() };
            nodes.extend(objects.iter().map(holder));
        }
        self.placed[index].holders = holders;
        Ok(())
    }

    fn skin(&mut self, index: usize) -> Result<Arc<Skin>, String> {
        if let Some(skin) = self.skins.get(&index) {
            return Ok(skin.clone());
        }
        let skin = entry(&self.source.document.skins, "skins", index)?;
        let joints = skin.joints.iter().map(|&joint| entry(&self.placed, "nodes", joint).map(|placed| placed.node));
        let joints: Vec<_> = joints.collect::<Result<_, _>>()?;
        let matrices = match skin.inverse_bind_matrices {
            Some(accessor) => self.source.elements(accessor)?,
            None => vec![Mat4::IDENTITY; joints.len()],
        };
        let too_few = || format!("skins[{index}] has {} matrices for {} joints", matrices.len(), joints.len());
        let inverse_binds = matrices.get(..joints.len()).ok_or_else(too_few)?.iter().copied().map(Affine3A::from_mat4);
        let skin = Arc::new(Skin { inverse_binds: inverse_binds.collect(), joints });
        self.skins.insert(index, skin.clone());
        Ok(skin)
    }
}

/// A mesh's object, with one node's morph weights and skin.
fn posed(object: &Object, weights: &[f32], skin: Option<&Arc<Skin>>) -> Result<Object, String> {
    let mut object = object.clone();
    if let Geometry::Triangles(mesh) = &*object.geometry {
        object.morph_weights = weights.to_vec();
        object.morph_weights.resize(mesh.morph_targets.len(), 0.0);
        if let Some(skin) = skin
            && let Some(&highest) = mesh.joints.as_flattened().iter().max()
        {
            entry(&skin.joints, "joints", highest.into())?;
            object.skin = Some(skin.clone());
        }
    }
    Ok(object)
}

fn instance_transforms(instancing: &Instancing, source: &Source) -> Result<Vec<Affine3A>, String> {
    let accessor = |name: &str| instancing.attributes.get(name).copied();
    let vectors = |name| accessor(name).map_or(Ok(Vec::new()), |accessor| source.elements::<Vec3>(accessor));
    let (scales, translations) = (vectors("SCALE")?, vectors("TRANSLATION")?);
    let rotations = accessor("ROTATION").map_or(Ok(Vec::new()), |accessor| source.elements::<Vec4>(accessor))?;
    let counts = [scales.len(), rotations.len(), translations.len()];
    let count = counts.into_iter().max().unwrap_or_default();
    if counts.iter().any(|&other| other != 0 && other != count) {
        return Err("the instances' attributes differ in length".into());
    }
    let transform = |i: usize| {
        let (scale, rotation) = (scales.get(i).unwrap_or(&Vec3::ONE), rotations.get(i).unwrap_or(&Vec4::W));
        let transform = compose(*scale, *rotation, translations.get(i).copied().unwrap_or_default());
        check_transform(transform).map(|()| transform).map_err(|cause| format!("instance {i}: {cause}"))
    };
    (0..count).map(transform).collect()
}

/// A camera, and the aspect ratio that it asks for.
fn camera(camera: &schema::Camera) -> Result<(Camera, Option<f32>), &'static str> {
    let (projection, aspect, far) = match (&camera.perspective, &camera.orthographic) {
        (Some(it), _) if it.yfov > 0.0 && it.yfov < PI => {
            (Projection::Perspective { fov: it.yfov }, it.aspect_ratio, it.zfar)
        }
        (None, Some(it)) if it.ymag != 0.0 => {
            (Projection::Orthographic { scale: it.ymag.abs() }, Some((it.xmag / it.ymag).abs()), it.zfar)
        }
        _ => return Err("a camera needs a yfov between 0 and pi, or a ymag that is not 0"),
    };
    let far = far.filter(|&far| far > 0.0).unwrap_or(f32::INFINITY);
    Ok((Camera { projection, far, ..Camera::perspective(1.0) }, aspect))
}

/// Candela and lux are taken as they are, as radiant intensity and irradiance.
fn light(light: &schema::Light) -> Result<Light, String> {
    let intensity = (Vec3::from(light.color) * light.intensity).clamp(Vec3::ZERO, Vec3::MAX);
    let range = if light.range > 0.0 { light.range } else { f32::INFINITY };
    Ok(match light.kind.as_str() {
        "directional" => Light::Directional { irradiance: intensity },
        "point" => Light::Point { intensity, range },
        "spot" => {
            let outer_angle = light.spot.outer_cone_angle.clamp(0.0, FRAC_PI_2);
            let inner_angle = light.spot.inner_cone_angle.clamp(0.0, outer_angle);
            Light::Spot { intensity, range, inner_angle, outer_angle, falloff: SpotFalloff::Square }
        }
        other => return Err(format!("\"{other}\" is not a type of light")),
    })
}
