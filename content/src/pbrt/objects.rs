//! Joins pbrt's shapes to their materials, lights and media, and places their instances.

use glam::Vec3;

use super::Version;
use super::builder::Builder;
use super::description::Shape;
use super::entity::Entity;
use super::geometry::Surface;
use super::names::Namespace;
use super::power::with_power;
use super::syntax::Kind;
use super::textures::Holds;
use crate::shapes::check_transform;
use crate::{AlphaMode, Cutout, Error, MaterialKind, Node, Object, limits};

impl<'a> Builder<'a> {
    /// Adds a node for each shape and each instance of one. `surfaces` has an entry for each shape.
    pub fn add_objects(&mut self, surfaces: Vec<Surface>, nodes: &mut Vec<Node>) -> Result<(), Error> {
        let description = self.description;
        let mut prototypes = vec![Vec::new(); description.prototypes];
        for (shape, surface) in description.shapes.iter().zip(surfaces) {
            let target = shape.prototype.map_or(&mut *nodes, |prototype| &mut prototypes[prototype]);
            let entity = &shape.entity;
            let file = entity.string("filename").and_then(|path| path.rsplit(['/', '\\']).next());
            let name = Some(file.unwrap_or(entity.kind()).to_owned());
            let node = |object: Object| Node { name: name.clone(), transform: entity.transform, ..object.into() };
            target.extend(self.objects(shape, surface)?.into_iter().map(node));
        }

        let mut total = nodes.len();
        let mut uses = Vec::with_capacity(description.instances.len());
        for &(user, _) in &description.instances {
            let prototype = &prototypes[self.resolve(Namespace::Object, &user.0.names[0], user)?];
            total += prototype.len();
            if total > limits::OBJECTS {
                return Err(user
                    .0
                    .location
                    .error(format!("instances exceed the limit of {} objects", limits::OBJECTS)));
            }
            uses.push(prototype);
        }
        nodes.reserve(total - nodes.len());
        for (&(user, placement), prototype) in description.instances.iter().zip(uses) {
            for part in prototype {
                let transform = placement * part.transform;
                check_transform(transform).map_err(|cause| user.0.location.error(cause))?;
                let name = Some(user.0.names[0].to_string());
                nodes.push(Node { name, transform, object: part.object.clone(), ..Node::default() });
            }
        }
        Ok(())
    }

    fn objects(&mut self, shape: &Shape<'a>, surface: Surface) -> Result<Vec<Object>, Error> {
        let (entity, appearance) = (&shape.entity, shape.appearance);
        let (geometry, patches) = match surface {
            Surface::Drawn(geometry, patches) => (geometry, patches),
            Surface::Empty => return Ok(Vec::new()),
            Surface::Unsupported => {
                self.unsupported(entity, format!("the shape \"{}\" (left out)", entity.kind()));
                return Ok(Vec::new());
            }
        };
        if self.version == Version::V4 && entity.find("displacement", &[Kind::Texture]).is_some() {
            self.unsupported(entity, "displacement of a mesh (drawn undisplaced)");
        }
        let mut object = Object::new(geometry, self.shape_material(shape)?);
        object.sides.reversed = appearance.reversed;
        object.cutout = self.cutout(entity)?;
        let is_boundary = appearance.media.is_some_and(|media| media.0.names[0] != media.0.names[1]);
        object.media = Some(self.media(appearance.media)?).filter(|media| is_boundary && *media != Default::default());

        // pbrt-v4 drops the light of an instance, and of a shape with no surface.
        let is_dropped = shape.prototype.is_some() || matches!(object.material.kind, MaterialKind::Interface);
        let Some(light) = appearance.area_light.filter(|_| !(is_dropped && self.version == Version::V4)) else {
            return Ok(vec![object]);
        };
        object.emission = self.emission(light)?.filter(|emission| emission.radiance != Vec3::ZERO);
        if self.version == Version::V4
            && object.cutout.as_ref().is_some_and(|it| it.alpha.constant() == Some(Vec3::ZERO))
        {
            self.unsupported(entity, "an area light hidden by an alpha of 0 (drawn visible)");
            object.cutout = None;
            object.material = crate::Material::new(MaterialKind::Interface).into();
        }
        Ok(match self.target(&self.description.definitions[light], "power") {
            Some(power) => with_power(&object, &patches, entity.transform, power),
            None => vec![object],
        })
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
