//! Finds, places, spawns and removes entities by their ids, many at a time.

use anyhow::{Result, ensure};
use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use hecs::{Entity, EntityBuilder};
use lucerna_content::{self as content, Emission, Light, SpotFalloff, TriangleMesh};
use lucerna_engine::{Material, Mesh, Name, Parent, Transform};

use super::OpenRenderer;
use crate::editing::directory::kind_of;
use crate::usage_error::UsageError;

/// The base colour and the roughness that a new mesh starts with.
const NEW_COLOR: Vec3 = Vec3::splat(0.5);
const NEW_ROUGHNESS: f32 = 1.0;

/// The arrays of a new mesh.
#[derive(Clone, Debug, Default)]
pub struct MeshArrays {
    /// The vertices.
    pub positions: Vec<Vec3>,
    /// Indices into `positions`.
    pub triangles: Vec<[u32; 3]>,
    /// One for each vertex, or none for flat shading.
    pub normals: Vec<Vec3>,
    /// One for each vertex, or none.
    pub uvs: Vec<Vec2>,
}

impl OpenRenderer {
    /// The id of each entity, with its kind, its name and its material's name. A name that it lacks is empty.
    pub fn list_entities(&self) -> Vec<(u32, &'static str, String, String)> {
        let world = &self.session.world;
        let describe = |entity: Entity| {
            let name = world.get::<Name>(entity).map(|name| name.0.clone());
            let material = world.get::<Material>(entity).map(|material| material.0.name.clone());
            (entity.id(), kind_of(world, entity), name.unwrap_or_default(), material.unwrap_or_default())
        };
        (0..world.id_count()).filter_map(|id| world.entity(id)).map(describe).collect()
    }

    /// The id of the one entity that has this name.
    pub fn find(&self, name: &str) -> Result<u32> {
        let mut named = self.session.world.query::<(Entity, &Name)>();
        let found = Vec::from_iter(named.iter().filter(|(_, own)| own.0 == name).map(|(entity, _)| entity.id()));
        let problem = match found[..] {
            [id] => return Ok(id),
            [] => {
                let nearest = lucerna_framegraph::suggestion(name, named.iter().map(|(_, own)| &*own.0));
                format!("there is no entity called `{name}`{nearest}")
            }
            _ => format!("{} entities are called `{name}`", found.len()),
        };
        Err(UsageError(problem).into())
    }

    /// The id of the camera that the renderer looks through.
    pub fn camera(&self) -> Option<u32> {
        self.session.world.camera().map(|entity| entity.id())
    }

    /// From the space of each entity to its parent's.
    pub fn transforms(&self, ids: &[u32]) -> Result<Vec<Mat4>> {
        let transforms = self.session.world.view::<&Transform>();
        let matrix = |entity| transforms.get(entity).map_or(Mat4::IDENTITY, |transform| transform.0.into());
        Ok(self.entities(ids)?.into_iter().map(matrix).collect())
    }

    /// Gives each entity the matrix at its own place in the list. After an error, none has changed.
    pub fn set_transforms(&mut self, ids: &[u32], matrices: &[Mat4]) -> Result<()> {
        let (count, given) = (ids.len(), matrices.len());
        ensure!(count == given, UsageError(format!("{count} entities need as many matrices, and there are {given}")));
        for (entity, transform) in self.entities(ids)?.into_iter().zip(to_transforms(matrices)?) {
            self.place(entity, transform)?;
        }
        Ok(())
    }

    /// Stands a camera or a light at `eye`, with its -z towards `target`, in world space. One that is mirrored, as the
    /// cameras of many pbrt files are, stays so.
    pub fn look_at(&mut self, id: u32, eye: Vec3, target: Vec3, up: Vec3) -> Result<()> {
        let is_sound = (target - eye).length().is_normal() && up.length().is_normal();
        ensure!(is_sound, UsageError("the eye and the target must be finite and apart, and `up` not zero".into()));
        let (entity, world) = (self.entities(&[id])?[0], &self.session.world);
        let handedness = world.world_transform(entity).matrix3.as_dmat3().determinant().signum() as f32;
        let aimed = content::look_at(eye, target, up) * Affine3A::from_scale(Vec3::ONE.with_x(handedness));
        let parent = world.get::<Parent>(entity).map_or(Affine3A::IDENTITY, |parent| world.world_transform(parent.0));
        let local = parent.inverse() * aimed;
        ensure!(local.is_finite(), UsageError(format!("the parent of entity {id} has a scale of zero")));
        self.place(entity, Transform(local))
    }

    /// Makes an entity of one mesh for each matrix, with a grey standard material. `radiance` makes them area lights.
    pub fn spawn_meshes(
        &mut self,
        MeshArrays { positions, triangles, normals, uvs }: MeshArrays,
        matrices: &[Mat4],
        radiance: Option<Vec3>,
        name: Option<String>,
    ) -> Result<Vec<u32>> {
        let mesh = TriangleMesh { positions, triangles, normals, uvs, ..TriangleMesh::default() };
        mesh.check().map_err(|problem| UsageError(format!("the mesh: {problem}")))?;
        let emission = radiance.map(check_color).transpose()?.map(Emission::new);
        let (mesh, material) =
            (Mesh::new(mesh), Material::new(content::Material::standard(NEW_COLOR, 0.0, NEW_ROUGHNESS)));
        self.spawn_each(matrices, name, |entity| {
            entity.add(mesh.clone()).add(material.clone());
            emission.iter().for_each(|emission| _ = entity.add(emission.clone()));
        })
    }

    /// Makes a light for each matrix. `kind` is `point`, `spot`, `directional` or `environment`, and `color` its
    /// intensity, irradiance or radiance.
    pub fn spawn_lights(
        &mut self,
        kind: &str,
        color: Vec3,
        matrices: &[Mat4],
        name: Option<String>,
    ) -> Result<Vec<u32>> {
        let (color, range) = (check_color(color)?, f32::INFINITY);
        // As in glTF.
        let (inner_angle, outer_angle, falloff) = (0.0, std::f32::consts::FRAC_PI_4, SpotFalloff::Square);
        let lights = [
            ("point", Light::Point { intensity: color, range }),
            ("spot", Light::Spot { intensity: color, range, inner_angle, outer_angle, falloff }),
            ("directional", Light::Directional { irradiance: color }),
            ("environment", Light::Environment { radiance: color, map: None }),
        ];
        let unknown = || UsageError::unknown("kind of light", kind, lights.iter().map(|(known, _)| *known));
        let (_, light) = lights.iter().find(|(known, _)| *known == kind).ok_or_else(unknown)?;
        self.spawn_each(matrices, name, |entity| _ = entity.add(light.clone()))
    }

    /// Removes entities and their descendants. Later entities may get their ids.
    pub fn remove(&mut self, ids: &[u32]) -> Result<()> {
        let entities = self.entities(ids)?;
        self.session.world.despawn_trees(entities);
        Ok(())
    }

    pub(super) fn entities(&self, ids: &[u32]) -> Result<Vec<Entity>> {
        let missing = |id| UsageError(format!("no entity has the id {id}")).into();
        ids.iter().map(|&id| self.session.world.entity(id).ok_or_else(|| missing(id))).collect()
    }

    fn place(&mut self, entity: Entity, transform: Transform) -> Result<()> {
        match self.session.world.get_mut::<Transform>(entity) {
            Ok(old) => *old = transform,
            Err(_) => self.session.world.insert_one(entity, transform)?,
        }
        Ok(())
    }

    fn spawn_each(
        &mut self,
        matrices: &[Mat4],
        name: Option<String>,
        describe: impl Fn(&mut EntityBuilder),
    ) -> Result<Vec<u32>> {
        let mut entity = EntityBuilder::new();
        let spawn = |transform: Transform| {
            describe(entity.add(transform));
            name.iter().for_each(|name| _ = entity.add(Name(name.clone())));
            self.session.world.spawn(entity.build()).id()
        };
        Ok(to_transforms(matrices)?.into_iter().map(spawn).collect())
    }
}

fn to_transforms(matrices: &[Mat4]) -> Result<Vec<Transform>> {
    let convert = |(index, matrix): (usize, &Mat4)| {
        ensure!(matrix.is_finite(), UsageError(format!("matrix {index} has a number that is not finite")));
        let problem =
            || format!("the last row of matrix {index} must be 0, 0, 0, 1: a position goes in the last column");
        ensure!(matrix.row(3).abs_diff_eq(Vec4::W, f32::EPSILON.sqrt()), UsageError(problem()));
        Ok(Transform(Affine3A::from_mat4(*matrix)))
    };
    matrices.iter().enumerate().map(convert).collect()
}

fn check_color(color: Vec3) -> Result<Vec3> {
    let is_sound = color.is_finite() && color.min_element() >= 0.0;
    ensure!(is_sound, UsageError(format!("the colour {color} must be finite, and not negative")));
    Ok(color)
}
