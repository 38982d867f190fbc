//! Joins pbrt's shapes to their materials, lights and media, and places their instances.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::Version;
use super::builder::Builder;
use super::description::DeclaredShape;
use super::entity::Entity;
use super::geometry::LoadedShape;
use super::names::Namespace;
use super::power::with_power;
use super::textures::Holds;
use crate::shapes::{check_transform, is_singular, reserve_mesh};
use crate::{AlphaMode, Cutout, Error, Geometry, MaterialKind, Node, Object, limits};

/// Axes whose squared lengths are this near 1 count as not scaled.
const SCALE_TOLERANCE: f32 = 1e-3;

impl<'a> Builder<'a> {
    /// Adds a node for each shape and each instance of one. `surfaces` has an entry for each shape.
    pub fn add_objects(&mut self, surfaces: Vec<LoadedShape>, nodes: &mut Vec<Node>) -> Result<(), Error> {
        let description = self.description;
        let mut prototypes = vec![Vec::new(); description.prototypes];
        for (shape, surface) in description.shapes.iter().zip(surfaces) {
            let entity = &shape.entity;
            let file = entity.string("filename").and_then(|path| path.rsplit(['/', '\\']).next());
            let name = Some(file.unwrap_or(entity.kind()).to_owned());
            let (surface, transform) = self.placed(shape, surface)?;
            let objects = self.objects(shape, surface, transform)?;
            self.folder.budget.charge_nodes(objects.len()).map_err(|cause| entity.error(cause))?;
            let (parent, transform) = match &entity.end_transform {
                Some(_) if shape.prototype.is_none() && transform == entity.transform => {
                    self.placement(entity, nodes)?
                }
                Some(_) => {
                    self.unsupported(
                        entity,
                        "motion within an instance, or of a flattened mesh (drawn where it starts)",
                    );
                    (None, transform)
                }
                None => (None, transform),
            };
            let target = shape.prototype.map_or(&mut *nodes, |prototype| &mut prototypes[prototype]);
            target.extend(objects.into_iter().map(|object| Node {
                name: name.clone(),
                parent,
                transform,
                ..object.into()
            }));
        }
        self.add_instances(&prototypes, nodes)
    }

    fn add_instances(&mut self, prototypes: &[Vec<Node>], nodes: &mut Vec<Node>) -> Result<(), Error> {
        // All are charged before any is made, so that a scene that is too large is refused at once.
        let mut total = nodes.len();
        let mut uses = Vec::with_capacity(self.description.instances.len());
        for &(user, start, ref end) in &self.description.instances {
            let (name, location) = (&user.0.names[0], &user.0.location);
            let Some(index) = self.resolve(Namespace::Object, name, user, "left out")? else { continue };
            let prototype = &prototypes[index];
            total += prototype.len();
            if total > limits::OBJECTS {
                return Err(location.error(format!("instances exceed the limit of {} objects", limits::OBJECTS)));
            }
            let bytes = prototype.len() as u64 * (size_of::<Node>() + name.len()) as u64;
            self.folder.budget.charge(bytes).map_err(|cause| location.error(cause))?;
            uses.push((name, location, (start, end.as_deref()), prototype));
        }
        nodes.reserve_exact(total - nodes.len());
        for (name, location, (start, end), prototype) in uses {
            let (parent, placement) = self.moving(location, start, end, nodes)?;
            for part in prototype {
                let transform = placement * part.transform;
                // pbrt takes rays into an instance's space, so none hits one that is flattened.
                if is_singular(transform) {
                    self.report.warn(location.error("the instance's transform is singular"), "left out");
                    continue;
                }
                check_transform(transform).map_err(|cause| location.error(cause))?;
                nodes.push(Node {
                    name: Some(name.to_string()),
                    parent,
                    transform,
                    object: part.object.clone(),
                    ..Node::default()
                });
            }
        }
        Ok(())
    }

    /// A shape's surface and its node's transform. pbrt moves a mesh's vertices into the world, so any matrix can place
    /// one. It takes rays into a quadric's space, so none hits one that is flattened.
    fn placed(
        &mut self,
        DeclaredShape { entity, .. }: &DeclaredShape,
        surface: LoadedShape,
    ) -> Result<(LoadedShape, Affine3A), Error> {
        let LoadedShape::Drawn(geometry, patches) = &surface else { return Ok((surface, Affine3A::IDENTITY)) };
        if !entity.is_projective() && !is_singular(entity.transform) {
            check_transform(entity.transform).map_err(|cause| entity.error(cause))?;
            return Ok((surface, entity.transform));
        }
        let is_revolved = matches!(entity.kind(), "cone" | "paraboloid" | "hyperboloid");
        let mesh = match &**geometry {
            Geometry::Triangles(mesh) if !is_revolved => mesh,
            _ => {
                if entity.is_projective() {
                    self.unsupported(entity, "a projective transform of a quadric (left out)");
                } else {
                    self.report.warn(entity.error("the shape's transform is singular"), "left out");
                }
                return Ok((LoadedShape::Empty, Affine3A::IDENTITY));
            }
        };
        reserve_mesh(mesh.size(), &self.folder.budget).map_err(|fault| entity.error(fault))?;
        match mesh.projected(entity.matrix()).checked() {
            Ok(mesh) => Ok((LoadedShape::Drawn(Arc::new(mesh.into()), patches.clone()), Affine3A::IDENTITY)),
            Err(cause) => {
                self.report.warn(entity.error(format!("under its transform, {cause}")), "the mesh is left out");
                Ok((LoadedShape::Empty, Affine3A::IDENTITY))
            }
        }
    }

    fn objects(
        &mut self,
        shape: &DeclaredShape<'a>,
        surface: LoadedShape,
        transform: Affine3A,
    ) -> Result<Vec<Object>, Error> {
        let (entity, appearance) = (&shape.entity, shape.appearance);
        let (geometry, patches) = match surface {
            LoadedShape::Drawn(geometry, patches) => (geometry, patches),
            LoadedShape::Empty => return Ok(Vec::new()),
            LoadedShape::Unsupported => {
                self.unsupported(entity, format!("the shape \"{}\" (left out)", entity.kind()));
                return Ok(Vec::new());
            }
        };
        let (geometry, patches) = match self.displaced(entity, &geometry, transform)? {
            Some(mesh) => (Arc::new(mesh.into()), Arc::default()),
            None => (geometry, patches),
        };
        let mut object = Object::new(geometry, self.shape_material(shape)?);
        object.sides.reversed = appearance.reversed;
        object.cutout = self.cutout(entity)?;
        let is_boundary = appearance.media.is_some_and(|media| media.0.names[0] != media.0.names[1]);
        let media = self.media(appearance.media, entity.order)?;
        object.media = Some(media).filter(|media| is_boundary && *media != Default::default());

        let Some(light) = self.area_light(shape, &object) else { return Ok(vec![object]) };
        object.emission = self.emission(light)?.filter(|emission| emission.radiance != Vec3::ZERO);
        if let Some(cutout) = &mut object.cutout
            && self.version == Version::V4
            && cutout.alpha.constant() == Some(Vec3::ZERO)
        {
            cutout.mode = AlphaMode::HIDDEN;
        }
        let Some(power) = self.target(&self.description.definitions[light], "power") else { return Ok(vec![object]) };
        if let Geometry::Triangles(mesh) = &*object.geometry {
            let triangles = mesh.triangles.len();
            reserve_mesh([3 * triangles, triangles], &self.folder.budget).map_err(|fault| entity.error(fault))?;
        }
        Ok(with_power(&object, &patches, transform, power))
    }

    /// The `AreaLightSource` that a shape has, unless pbrt drops it.
    fn area_light(&mut self, shape: &DeclaredShape, object: &Object) -> Option<usize> {
        let (entity, is_interface) = (&shape.entity, matches!(object.material.kind, MaterialKind::Interface));
        let light = shape.appearance.area_light?;
        let dropped = match (self.version, shape.prototype) {
            _ if entity.end_transform.is_some() => Some("a shape that moves cannot have an area light"),
            (Version::V3, Some(_)) => {
                let feature = "an area light in an instance, which pbrt-v3 shows but casts no light from (it shines)";
                self.unsupported(entity, feature);
                None
            }
            (Version::V4, Some(_)) => Some("an instance cannot have an area light"),
            (Version::V4, None) if is_interface => Some("a shape with no material cannot have an area light"),
            _ => None,
        };
        if let Some(cause) = dropped {
            self.report.warn(entity.error(cause), "left dark");
            return None;
        }
        let axes = entity.transform.matrix3.to_cols_array_2d().map(Vec3::from);
        let is_scaled = axes.iter().any(|axis| (axis.length_squared() - 1.0).abs() > SCALE_TOLERANCE);
        if is_scaled && matches!(*object.geometry, Geometry::Quadric(_)) {
            let fault = entity.error("pbrt misjudges the light of a quadric that is scaled");
            self.report.warn(fault, "it shines as its true size demands");
        }
        Some(light)
    }

    /// pbrt-v3 cuts only meshes, and only where alpha is zero. In pbrt-v4 alpha is the chance of a hit.
    fn cutout(&mut self, entity: &Entity) -> Result<Option<Cutout>, Error> {
        if self.version == Version::V3 && !matches!(entity.kind(), "trianglemesh" | "plymesh") {
            return Ok(None);
        }
        let (mode, solid_from) = self.version.pick((AlphaMode::Mask(1e-6), 1e-6), (AlphaMode::Blend, 1.0));
        let has_shadow_alpha = self.version == Version::V3;
        let mut holes = |name| {
            let texture = self.find_texture(entity, name, Holds::Float)?;
            Ok(texture.filter(|texture| texture.constant().is_none_or(|alpha| alpha.x < solid_from)))
        };
        let (alpha, shadow_alpha) = (holes("alpha")?, if has_shadow_alpha { holes("shadowalpha")? } else { None });
        let is_cut = alpha.is_some() || shadow_alpha.is_some();
        Ok(is_cut.then(|| Cutout { alpha: alpha.unwrap_or(1.0.into()), mode, shadow_alpha }))
    }
}
