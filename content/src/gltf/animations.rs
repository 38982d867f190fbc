//! Reads a glTF document's animations. Tracks that use one accessor share its keys.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Source;
use super::drivers::DrivenNodes;
use super::nodes::PlacedNode;
use super::pointers::{Animated, AnimatedOwners, PointerOwner};
use super::schema::{self, AnimationSampler, entry};
use super::survey::is_harmless;
use crate::diagnostics::Diagnostics;
use crate::{Animation, Error, Interpolation, Node, Property, Scene, Track};

/// A sampler's times and values.
#[derive(Clone)]
struct Keys {
    times: Arc<[f32]>,
    values: Arc<[f32]>,
}

struct TrackReader<'a> {
    source: &'a Source<'a>,
    placed: &'a [PlacedNode],
    scene: &'a Scene,
    animated: &'a AnimatedOwners,
    driven: &'a DrivenNodes,
    diagnostics: &'a mut Diagnostics,
    numbers: FxHashMap<usize, Arc<[f32]>>,
    /// By the accessors of the times and the values.
    keys: FxHashMap<(usize, usize), Keys>,
}

pub fn read_all(
    source: &Source,
    placed: &[PlacedNode],
    scene: &Scene,
    (animated, driven): (&AnimatedOwners, &DrivenNodes),
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Animation>, Error> {
    let (numbers, keys) = Default::default();
    let mut reader = TrackReader { source, placed, scene, animated, driven, diagnostics, numbers, keys };
    let read = |(index, animation): (usize, &schema::Animation)| {
        let mut tracks = Vec::new();
        for (number, channel) in animation.channels.iter().enumerate() {
            let place = source.place(format!("animations[{index}].channels[{number}]"));
            tracks.extend(reader.channel(animation, channel, &place).map_err(|cause| Error::new(&place, cause))?);
        }
        Ok(Animation { name: animation.name.clone(), tracks })
    };
    source.document.animations.iter().enumerate().map(read).collect()
}

impl TrackReader<'_> {
    /// A track for each node of the scene that a channel changes.
    fn channel(
        &mut self,
        animation: &schema::Animation,
        channel: &schema::Channel,
        place: &str,
    ) -> Result<Vec<Track>, String> {
        let pointer = channel.target.extensions.pointer.pointer.as_deref().unwrap_or_default();
        let (owner, targets) = match PointerOwner::of(pointer) {
            Some((owner, _, member)) => (Some((owner, member)), Vec::new()),
            None => (None, self.targets(&channel.target, place)),
        };
        if owner.is_none() && targets.is_empty() {
            return Ok(Vec::new());
        }
        let sampler = entry(&animation.samplers, "samplers", channel.sampler)?;
        let interpolation = match sampler.interpolation.as_deref() {
            None | Some("LINEAR") => Interpolation::Linear,
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::CubicSpline,
            Some(other) => return Err(format!("\"{other}\" is not an interpolation")),
        };
        let Keys { times, values } = self.keys(sampler, place)?;
        if times.is_empty() {
            return Ok(Vec::new());
        }
        // Each use gives it a node and a property of its own.
        let keys = Track { node: 0, rest: Default::default(), property: Property::Scale, interpolation, times, values };
        if let Some((owner, member)) = owner {
            return self.parameter_tracks(owner, member, &keys, place);
        }
        let tracks = targets.into_iter().map(|(target, property)| self.node_tracks(target, property, &keys));
        Ok(tracks.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// A track for each node that shows a material, a light or a camera.
    fn parameter_tracks(
        &mut self,
        owner: PointerOwner,
        member: &str,
        keys: &Track,
        place: &str,
    ) -> Result<Vec<Track>, String> {
        let users = self.driven.get(&owner).map_or(&[][..], Vec::as_slice);
        let found = self.animated.get(&owner).and_then(|animated| Some((animated, animated.number_of(member)?)));
        let takes_it = |&(animated, number): &(&Animated, usize)| {
            let drives =
                |&(_, driver): &(usize, u32)| self.scene.drivers[driver as usize].drive(vec![animated.trial(number)]);
            users.first().is_none_or(|user| drives(user).is_some())
        };
        let Some((animated, number)) = found.filter(takes_it) else {
            self.diagnostics.warn(place, format!("\"{member}\" cannot be animated so, and the channel is ignored"));
            return Ok(Vec::new());
        };
        keys.check_counts(animated.members[number].1)?;
        self.source.budget().charge_array::<[Track; 2]>(users.len())?;
        let property = |driver| Property::Parameter { driver, parameter: number as u32 };
        Ok(users.iter().map(|&(node, driver)| Track { node, property: property(driver), ..keys.clone() }).collect())
    }

    /// One track, or for morph weights one for each of the node's objects.
    fn node_tracks(&self, target: usize, property: Property, keys: &Track) -> Result<Vec<Track>, String> {
        let rest = entry(&self.source.document.nodes, "nodes", target)?.rest();
        let PlacedNode { node, holders } = self.placed[target].clone();
        let track = Track { node, rest, property, ..keys.clone() };
        if property != Property::MorphWeights {
            track.check_counts(if property == Property::Rotation { 4 } else { 3 })?;
            return Ok(vec![track]);
        }
        let mut tracks = Vec::new();
        for holder in holders {
            let Node { object, transform, .. } = &self.scene.nodes[holder];
            let width = object.as_ref().map_or(0, |object| object.morph_weights.len());
            if width > 0 {
                track.check_counts(width)?;
                // The world keeps a copy of each track, and with it the weights at rest.
                self.source.budget().charge((2 * size_of::<Track>() + width * size_of::<f32>()) as u64)?;
                let rest = if holder == node { rest } else { transform.to_scale_rotation_translation() };
                tracks.push(Track { node: holder, rest, ..track.clone() });
            }
        }
        Ok(tracks)
    }

    /// The nodes that a channel changes, each with the property.
    fn targets(&mut self, target: &schema::Target, place: &str) -> Vec<(usize, Property)> {
        let pointer = target.extensions.pointer.pointer.as_deref().unwrap_or_default();
        let mesh = pointer.strip_prefix("/meshes/").and_then(|rest| rest.strip_suffix("/weights")?.parse().ok());
        if mesh.is_none() {
            return self.target(target, place).into_iter().collect();
        }
        let nodes = self.source.document.nodes.iter().enumerate();
        let users = nodes.filter(|(_, node)| node.mesh == mesh && node.weights.is_none());
        users.map(|(index, _)| (index, Property::MorphWeights)).collect()
    }

    /// The one node and property that a channel sets, if it is one that can be played.
    fn target(&mut self, target: &schema::Target, place: &str) -> Option<(usize, Property)> {
        let property = |path: &str| match path {
            "translation" => Some(Property::Translation),
            "rotation" => Some(Property::Rotation),
            "scale" => Some(Property::Scale),
            "weights" => Some(Property::MorphWeights),
            _ => None,
        };
        let Some(pointer) = &target.extensions.pointer.pointer else {
            let (node, property) = (target.node?, property(&target.path));
            if property.is_none() {
                self.diagnostics
                    .warn(place, format!("\"{}\" cannot be animated, so the channel is ignored", target.path));
            }
            return Some((node, property?));
        };
        let of_node = pointer.strip_prefix("/nodes/").and_then(|rest| rest.split_once('/'));
        let found = of_node.and_then(|(node, path)| node.parse().ok().zip(property(path)));
        if found.is_none() && !pointer.split('/').any(|step| step == "extras" || is_harmless(step)) {
            self.diagnostics.add(place, format!("the extension KHR_animation_pointer on \"{pointer}\" (held still)"));
        }
        found
    }

    fn numbers(&mut self, accessor: usize) -> Result<Arc<[f32]>, String> {
        if let Some(known) = self.numbers.get(&accessor) {
            return Ok(known.clone());
        }
        let numbers = self.source.array(accessor)?.numbers()?;
        Ok(self.numbers.entry(accessor).or_insert(numbers).clone())
    }

    fn keys(&mut self, sampler: &AnimationSampler, place: &str) -> Result<Keys, String> {
        if let Some(known) = self.keys.get(&(sampler.input, sampler.output)) {
            return Ok(known.clone());
        }
        let mut keys = Keys { times: self.numbers(sampler.input)?, values: self.numbers(sampler.output)? };
        let is_sound = keys.times.is_sorted() && keys.times.iter().chain(&*keys.values).all(|it| it.is_finite());
        if !is_sound && !keys.times.is_empty() {
            self.diagnostics.warn(place, "some keys are NaN, infinite or out of order; they are left out or sorted");
            self.source.budget().charge_array::<f32>(keys.times.len() + keys.values.len())?;
            keys = keys.mended()?;
        }
        Ok(self.keys.entry((sampler.input, sampler.output)).or_insert(keys).clone())
    }
}

impl Keys {
    /// The keys whose numbers are finite, in the order of their times.
    fn mended(&self) -> Result<Self, String> {
        let (count, numbers) = (self.times.len(), self.values.len());
        if numbers == 0 || numbers % count != 0 {
            return Err(format!("{count} keys cannot have {numbers} numbers"));
        }
        let is_finite = |(time, values): &(&f32, &[f32])| time.is_finite() && values.iter().all(|it| it.is_finite());
        let mut keys = Vec::from_iter(self.times.iter().zip(self.values.chunks(numbers / count)).filter(is_finite));
        keys.sort_by(|a, b| a.0.total_cmp(b.0));
        let values = keys.iter().flat_map(|key| key.1).copied().collect();
        Ok(Self { times: keys.iter().map(|key| *key.0).collect(), values })
    }
}
