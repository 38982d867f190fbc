//! Plays keyframe animations.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use hecs::Entity;
use lucerna_content::{Animation, DrivenValues, Driver, Property, Scene, Track};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{IdSet, MorphWeights, Transform, World};

/// The entities that one task poses.
const TARGETS_PER_TASK: u32 = 512;

/// A world's clips, and which of them play.
#[derive(Default)]
pub(super) struct Player {
    clips: Vec<Clip>,
    solo: Option<usize>,
    /// What the playing clips move. `None` until it is needed.
    targets: Option<Vec<Target>>,
    time: f32,
}

struct Clip {
    animation: Animation,
    duration: f32,
    /// Those of its scene.
    drivers: Arc<[Arc<Driver>]>,
    /// For each track, its entity and that entity's morph weights at rest.
    bindings: Vec<(Entity, Vec<f32>)>,
}

/// One entity, and the clip and track numbers of what moves it.
struct Target {
    entity: Entity,
    tracks: Vec<(usize, usize)>,
}

#[derive(Default)]
struct AnimatedValues {
    transform: Option<Affine3A>,
    morph_weights: Option<Vec<f32>>,
    parameters: BTreeMap<u32, (Arc<Driver>, DrivenValues)>,
}

/// An entity's place among [`Player::targets`]. As a component, it lets all cores pose those entities and visit no others.
struct TargetNumber(usize);

type Posable = (Entity, &'static TargetNumber, Option<&'static mut Transform>, Option<&'static mut MorphWeights>);

/// What posing some entities has changed, by their ids, and what is left to be set through the world.
#[derive(Default)]
struct PoseChanges {
    moved: Vec<u32>,
    morphed: Vec<u32>,
    driven: Vec<(Entity, Arc<Driver>, DrivenValues)>,
}

impl PoseChanges {
    fn apply(
        &mut self,
        entity: Entity,
        pose: AnimatedValues,
        transform: Option<&mut Transform>,
        weights: Option<&mut MorphWeights>,
    ) {
        if let Some((transform, posed)) = transform.zip(pose.transform).filter(|(old, new)| old.0 != *new) {
            transform.0 = posed;
            self.moved.push(entity.id());
        }
        if let Some((weights, posed)) = weights.zip(pose.morph_weights).filter(|(old, new)| old.0 != *new) {
            weights.0 = posed;
            self.morphed.push(entity.id());
        }
        for (driver, values) in pose.parameters.into_values() {
            self.driven.push((entity, driver, values));
        }
    }
}

impl Clip {
    /// The time within the clip, which loops. Its very end shows the last key, not the first.
    fn local_time(&self, time: f32) -> f32 {
        if (0.0..=self.duration).contains(&time) || self.duration <= 0.0 {
            time
        } else {
            time.rem_euclid(self.duration)
        }
    }

    fn tracks(&self) -> impl Iterator<Item = (Entity, &Track)> {
        self.bindings.iter().map(|(entity, _)| *entity).zip(&self.animation.tracks)
    }
}

impl Player {
    pub fn add(&mut self, scene: &Scene, entities: &[Entity]) {
        let bind = |track: &Track| {
            let object = scene.nodes.get(track.node).and_then(|node| node.object.as_ref());
            let entity = entities.get(track.node).copied().unwrap_or(Entity::DANGLING);
            (entity, object.map(|object| object.morph_weights.clone()).unwrap_or_default())
        };
        let drivers: Arc<[_]> = scene.drivers.clone().into();
        self.clips.extend(scene.animations.iter().map(|animation| Clip {
            animation: animation.clone(),
            duration: animation.duration(),
            drivers: drivers.clone(),
            bindings: animation.tracks.iter().map(bind).collect(),
        }));
        self.targets = None;
    }

    /// The solo clip, or else each clip that sets nothing that an earlier playing one sets.
    fn playing(&self) -> impl Iterator<Item = (usize, &Clip)> {
        let mut taken = FxHashSet::default();
        self.clips.iter().enumerate().filter(move |(index, clip)| {
            let properties = || clip.tracks().map(|(entity, track)| (entity, track.property));
            let plays = self.solo.map_or_else(|| !properties().any(|key| taken.contains(&key)), |solo| solo == *index);
            if plays {
                taken.extend(properties());
            }
            plays
        })
    }

    fn find_targets(&self) -> Vec<Target> {
        let mut tracks = BTreeMap::<Entity, Vec<_>>::new();
        for (clip_index, clip) in self.playing() {
            for (track_index, (entity, _)) in clip.tracks().enumerate() {
                tracks.entry(entity).or_default().push((clip_index, track_index));
            }
        }
        tracks.into_iter().map(|(entity, tracks)| Target { entity, tracks }).collect()
    }

    /// A target's pose at `time`, or at rest.
    fn pose(&self, target: &Target, time: Option<f32>) -> AnimatedValues {
        let mut pose = AnimatedValues::default();
        let mut parts = None;
        for &(clip, index) in &target.tracks {
            let clip = &self.clips[clip];
            let track = &clip.animation.tracks[index];
            let value = time.map(|time| track.sample(clip.local_time(time)));
            if track.property == Property::MorphWeights {
                pose.morph_weights = Some(value.unwrap_or_else(|| clip.bindings[index].1.clone()));
                continue;
            }
            if let Property::Parameter { driver: number, parameter } = track.property {
                let Some(driver) = clip.drivers.get(number as usize) else { continue };
                let (_, values) = pose.parameters.entry(number).or_insert_with(|| (driver.clone(), Vec::new()));
                values.extend(value.map(|value| (parameter, value)));
                continue;
            }
            let (scale, rotation, translation) = parts.get_or_insert(track.rest);
            match (track.property, value) {
                (Property::Scale, Some(value)) => *scale = Vec3::from_slice(&value),
                (Property::Rotation, Some(value)) => *rotation = Quat::from_slice(&value),
                (Property::Translation, Some(value)) => *translation = Vec3::from_slice(&value),
                _ => {}
            }
        }
        pose.transform = parts.map(|(scale, rotation, translation)| {
            Affine3A::from_scale_rotation_translation(scale, rotation, translation)
        });
        pose
    }
}

impl World {
    /// The animation clips of the scenes in this world.
    pub fn animations(&self) -> impl ExactSizeIterator<Item = &Animation> {
        self.player.clips.iter().map(|clip| &clip.animation)
    }

    /// Plays one of the [`animations`](Self::animations) alone. With `None`, as at first, all play that do not
    /// compete with an earlier one.
    pub fn play(&mut self, clip: Option<usize>) {
        self.apply_poses(None);
        (self.player.solo, self.player.targets) = (clip, None);
        self.set_time(self.player.time);
    }

    /// The numbers of the [`animations`](Self::animations) that do not play.
    pub fn idle_animations(&self) -> Vec<usize> {
        let playing: FxHashSet<usize> = self.player.playing().map(|(index, _)| index).collect();
        (0..self.player.clips.len()).filter(|index| !playing.contains(index)).collect()
    }

    /// The length of the longest playing clip, in seconds.
    pub fn duration(&self) -> f32 {
        self.player.playing().map(|(_, clip)| clip.duration).fold(0.0, f32::max)
    }

    /// The last time given to [`set_time`](Self::set_time).
    pub fn time(&self) -> f32 {
        self.player.time
    }

    /// Poses everything that is animated as it is after this many seconds. Each clip loops.
    pub fn set_time(&mut self, seconds: f32) {
        self.player.time = seconds;
        self.apply_poses(Some(seconds));
    }

    fn apply_poses(&mut self, time: Option<f32>) {
        let targets = self.player.targets.take().unwrap_or_else(|| self.mark_targets());
        let animated = self.entities.query_mut::<Posable>();
        let batches: Vec<_> = animated.into_iter_batched(TARGETS_PER_TASK).collect();
        let player = &self.player;
        let pose_batch = |batch: hecs::Batch<'_, Posable>| {
            let mut changes = PoseChanges::default();
            for (entity, &TargetNumber(number), transform, weights) in batch {
                // An entity keeps its number when its clip stops playing.
                if let Some(target) = targets.get(number).filter(|target| target.entity == entity) {
                    changes.apply(entity, player.pose(target, time), transform, weights);
                }
            }
            changes
        };
        let least_batches = if targets.len() <= TARGETS_PER_TASK as usize { usize::MAX } else { 1 };
        let all_changes: Vec<_> = batches.into_par_iter().with_min_len(least_batches).map(pose_batch).collect();
        let (mut moved, mut morphed) = (IdSet::default(), IdSet::default());
        for changes in all_changes {
            moved.extend(changes.moved);
            morphed.extend(changes.morphed);
            for (entity, driver, values) in changes.driven {
                driver.drive(values).into_iter().for_each(|driven| self.apply_driven(entity, driven));
            }
        }
        self.logs.note_entities::<&mut Transform>(&moved);
        self.logs.note_entities::<&mut MorphWeights>(&morphed);
        self.player.targets = Some(targets);
    }

    /// Finds what the playing clips move, and gives each of those entities its number among them.
    fn mark_targets(&mut self) -> Vec<Target> {
        let targets = self.player.find_targets();
        for (number, target) in targets.iter().enumerate() {
            // It may have been despawned.
            _ = self.insert_one(target.entity, TargetNumber(number));
        }
        targets
    }
}
