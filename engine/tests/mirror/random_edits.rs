//! After any edits, the buffers on the GPU mean the same as those of a mirror that has just been made.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3};
use lucerna_content::{self as content, *};
use lucerna_engine::layout::*;
use lucerna_engine::{Entity, GpuScene, Material, Mesh, MorphWeights, Parent, Skeleton, Transform, World};

use crate::rig::{Contents, bendable, gpu, skeleton};

struct Editor {
    random: Rng,
    world: World,
    /// Dead ones too, so that they become parents and joints.
    entities: Vec<Entity>,
    meshes: Vec<Mesh>,
    materials: Vec<Material>,
}

/// Puts some entities in archetypes of their own.
struct Tag;

impl Editor {
    fn new(seed: u64) -> Self {
        let shapes = [TriangleMesh::cube().into(), TriangleMesh::default().into(), Geometry::from(Quadric::disk(1.0))];
        let meshes = shapes.into_iter().map(Mesh::new).chain([bendable()]).collect();
        let materials = (0..4).map(|_| Material::new(content::Material::diffuse(Vec3::ONE))).collect();
        let mut world = World::new();
        let entities = vec![world.spawn(())];
        Self { random: Rng::with_seed(seed), world, entities, meshes, materials }
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.random.f32() + 0.5))
    }

    fn transform(&mut self) -> Transform {
        let scales = [Vec3::ONE, Vec3::ONE, Vec3::ONE, self.vector(), -Vec3::ONE, Vec3::ZERO];
        let scale = self.random.choice(scales).unwrap();
        Transform(Affine3A::from_scale_rotation_translation(
            scale,
            Quat::from_scaled_axis(self.vector()),
            self.vector(),
        ))
    }

    /// Mostly a recent one, so that edits meet: chains, cycles and orphans arise.
    fn entity(&mut self) -> Entity {
        let reach = if self.random.bool() { 12 } else { usize::MAX };
        self.entities[self.random.usize(self.entities.len().saturating_sub(reach)..self.entities.len())]
    }

    fn mesh(&mut self) -> Mesh {
        let columns = self.random.u32(1..5);
        let own = || Mesh::new(TriangleMesh::grid(columns, 2, |uv| (uv.extend(columns as f32), Vec3::Z)));
        self.meshes.get(self.random.usize(..=self.meshes.len())).cloned().unwrap_or_else(own)
    }

    fn material(&mut self) -> Material {
        let own = || Material::new(content::Material::diffuse(Vec3::X));
        self.materials.get(self.random.usize(..=self.materials.len())).cloned().unwrap_or_else(own)
    }

    fn spawn(&mut self) {
        let components = (self.transform(), self.mesh(), self.material());
        self.entities.push(self.world.spawn(components));
    }

    /// Makes one edit. One of a dead entity or an absent component fails, and must leave no trace.
    fn edit(&mut self) {
        let (entity, other, transform, color) = (self.entity(), self.entity(), self.transform(), self.vector());
        let (mesh, material) = (self.mesh(), self.material());
        let texture = Texture::from(TextureNode::VertexColor(Channel::Rgb));
        let (world, random) = (&mut self.world, &mut self.random);
        match random.u32(..28) {
            0..=2 => self.spawn(),
            3 => _ = world.despawn(entity),
            4 => world.despawn_batch(&[entity, entity]),
            5..=7 => _ = world.insert_one(entity, Parent(other)),
            8 => _ = world.get_mut::<Parent>(entity).map(|parent| parent.0 = other),
            9 => _ = world.remove_one::<Parent>(entity),
            10 | 11 => _ = world.get_mut::<Transform>(entity).map(|old| *old = transform),
            12 => _ = world.get_mut::<Mesh>(entity).map(|old| *old = mesh),
            13 => _ = world.get_mut::<Material>(entity).map(|old| *old = material),
            14 => _ = world.remove_one::<Mesh>(entity),
            15 => _ = world.insert(entity, (Tag, Sides { reversed: random.bool(), cull_back: random.bool() })),
            16 => {
                _ = world
                    .insert_one(entity, Emission { texture: random.bool().then_some(texture), ..Emission::new(color) })
            }
            17 => _ = world.remove_one::<Emission>(entity),
            18 => {
                _ = world
                    .insert_one(entity, Cutout { alpha: texture, mode: AlphaMode::Mask(color.x), shadow_alpha: None })
            }
            19 => _ = world.insert_one(entity, Light::Directional { irradiance: color }),
            20 => _ = world.insert(entity, (self.meshes[3].clone(), skeleton([other, self.entities[0]]))),
            21 => _ = world.insert(entity, (self.meshes[3].clone(), MorphWeights(vec![color.x]))),
            22 => _ = (world.remove_one::<Skeleton>(entity), world.remove_one::<Light>(other)),
            23 => _ = (world.remove_one::<Transform>(entity), world.remove_one::<Cutout>(other)),
            24 => world.query_mut::<&mut MorphWeights>().into_iter().for_each(|weights| weights.0[0] = color.y),
            25 => world.par_for_each::<(&mut Transform, &Tag)>(|(old, _)| old.translation.y = color.y),
            26 => world.query_mut::<&mut Emission>().into_iter().step_by(2).for_each(|old| old.radiance = color),
            _ => world.despawn_trees([entity]),
        }
    }

    /// Moves a scattered share of all entities, so that the scatter pass runs.
    fn shake(&mut self) {
        for transform in self.world.query_mut::<&mut Transform>() {
            if self.random.u32(..3) == 0 {
                transform.translation.x += 0.25;
            }
        }
    }
}

/// Compares all but the slot numbers, which depend on history.
fn assert_same_meaning(world: &World, kept: &Contents, fresh: &Contents) {
    let (mut material_of_arc, mut arc_of_material) = (HashMap::new(), HashMap::new());
    for id in 0..world.id_count() {
        let [a, b] = [kept, fresh].map(|contents| contents.instance(id));
        assert_eq!((a.rows, a.flags), (b.rows, b.flags), "instance {id}");
        if a.flags == 0 {
            assert_eq!(a, Instance::default());
            continue;
        }
        assert_eq!(kept.mesh(a.mesh), fresh.mesh(b.mesh), "instance {id}");
        let extras = |contents: &Contents, instance: Instance| {
            let extras = *contents.extras.get(instance.extras as usize)?;
            let textures = [extras.emission_texture, extras.alpha, extras.shadow_alpha].map(|index| index != NONE);
            Some((InstanceOptics { emission_texture: 0, alpha: 0, shadow_alpha: 0, ..extras }, textures))
        };
        assert_eq!(extras(kept, a), extras(fresh, b), "instance {id}");

        let entity = world.entity(id).unwrap();
        let arc = world.get::<Material>(entity).ok().map(|material| Arc::as_ptr(&material.0));
        assert_eq!(*material_of_arc.entry(arc).or_insert(a.material), a.material);
        assert_eq!(*arc_of_material.entry(a.material).or_insert(arc), arc);
        if kept.is_alive(entity) && world.get::<Skeleton>(entity).is_err() {
            assert!(a.transform().abs_diff_eq(world.world_transform(entity), 1e-4), "instance {id}");
        }
    }
}

/// How many mesh slots there are for entities that are not only morphed: which of those share one depends on history.
/// Checks that the scene holds no slot that is not in use.
fn count_mesh_slots(world: &World, scene: &GpuScene) -> usize {
    let snapshot = scene.snapshot();
    let held = || (0..).zip(snapshot.instances).filter(|(_, instance)| instance.flags != 0);
    let in_use: HashSet<u32> = held().map(|(_, instance)| instance.mesh).collect();
    assert_eq!(snapshot.meshes.iter().flatten().count(), in_use.len());
    let is_only_morphed = |entity| world.get::<MorphWeights>(entity).is_ok() && world.get::<Skeleton>(entity).is_err();
    let others = held().filter(|(id, _)| !is_only_morphed(world.entity(*id).unwrap()));
    others.map(|(_, instance)| instance.mesh).collect::<HashSet<_>>().len()
}

fn assert_same_lists(world: &World, kept: &GpuScene, fresh: &GpuScene) {
    let lists = |scene: &GpuScene| {
        let snapshot = scene.snapshot();
        let counts = (count_mesh_slots(world, scene), scene.material_count());
        format!("{:?}", (snapshot.emitters, snapshot.lights, snapshot.instance_flags, counts))
    };
    assert_eq!(lists(kept), lists(fresh));
    assert_eq!(kept.bounds().union(fresh.bounds()), kept.bounds());
}

fn assert_changes_are_listed(scene: &GpuScene, before: &Contents, after: &Contents) {
    let listed = scene.snapshot().changed_instances;
    for (id, instance) in (0..).zip(&after.instances) {
        assert_eq!(after.previous_instances[id as usize], before.instance(id), "previous instance {id}");
        assert!(*instance == before.instance(id) || listed.iter().any(|range| range.contains(&id)), "instance {id}");
    }
}

#[test]
fn the_buffers_equal_a_fresh_upload_after_each_frame() {
    let mut gpu = gpu();
    for (seed, population) in [(1, 0), (2, 10), (3, 300), (4, 9000)] {
        let mut editor = Editor::new(seed);
        let mut scene = GpuScene::default();
        let mut before = Contents::after_update(&mut gpu, &mut scene, &mut editor.world);
        (0..population).for_each(|_| editor.spawn());
        for frame in 0..if population > 1000 { 6 } else { 60 } {
            (0..editor.random.u32(..30 + population / 3)).for_each(|_| editor.edit());
            if frame % 3 == 2 {
                editor.shake();
            }
            let after = Contents::after_update(&mut gpu, &mut scene, &mut editor.world);
            let mut fresh_scene = GpuScene::default();
            let fresh = Contents::after_update(&mut gpu, &mut fresh_scene, &mut editor.world);
            assert_same_meaning(&editor.world, &after, &fresh);
            assert_same_lists(&editor.world, &scene, &fresh_scene);
            assert_changes_are_listed(&scene, &before, &after);
            before = after;
        }
    }
}
