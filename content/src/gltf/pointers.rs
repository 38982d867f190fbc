//! Finds the materials, lights and cameras that `KHR_animation_pointer` animates.
//!
//! Each keeps its JSON. To play it, the animated members are set there, and it is read as it was when it loaded.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::schema::Document;
use super::survey::READ;
use crate::DrivenValues;

/// An entry of one of the document's lists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PointerOwner {
    Material(usize),
    Light(usize),
    Camera(usize),
}

impl PointerOwner {
    /// What a pointer leads into, and its two parts: up to there, and from there on.
    pub fn of(pointer: &str) -> Option<(Self, &str, &str)> {
        let lists = [
            ("/materials/", Self::Material as fn(usize) -> Self),
            ("/extensions/KHR_lights_punctual/lights/", Self::Light),
            ("/cameras/", Self::Camera),
        ];
        let (rest, owner) = lists.iter().find_map(|(list, owner)| Some((pointer.strip_prefix(list)?, owner)))?;
        let (index, member) = rest.split_once('/')?;
        let mut extensions = member.split("extensions/").skip(1).filter_map(|rest| rest.split('/').next());
        let is_read = extensions.all(|name| READ.contains(&name)) && !member.contains("extras");
        is_read.then_some((owner(index.parse().ok()?), &pointer[..pointer.len() - member.len() - 1], member))
    }
}

/// An owner's JSON, and its animated members, each with its number of components.
#[derive(Clone)]
pub struct Animated {
    json: Value,
    pub members: Vec<(String, usize)>,
}

pub type AnimatedOwners = BTreeMap<PointerOwner, Animated>;

pub fn find_all(json: &Value, document: &Document) -> AnimatedOwners {
    /// More members than any owner has.
    const MOST_MEMBERS: usize = 256;
    let mut owners = AnimatedOwners::new();
    for animation in &document.animations {
        for channel in &animation.channels {
            let Some((owner, place, member)) =
                channel.target.extensions.pointer.pointer.as_deref().and_then(PointerOwner::of)
            else {
                continue;
            };
            let output = animation.samplers.get(channel.sampler).and_then(|it| document.accessors.get(it.output));
            let (Some(own), Some(output)) = (json.pointer(place), output) else { continue };
            let width = ["SCALAR", "VEC2", "VEC3", "VEC4"].iter().position(|kind| *kind == output.kind);
            let animated = owners.entry(owner).or_insert_with(|| Animated { json: own.clone(), members: Vec::new() });
            if animated.members.len() < MOST_MEMBERS && animated.number_of(member).is_none() {
                animated.members.extend(width.map(|width| (member.to_owned(), width + 1)));
            }
        }
    }
    owners
}

impl Animated {
    pub fn number_of(&self, member: &str) -> Option<usize> {
        self.members.iter().position(|(name, _)| name == member)
    }

    /// The owner with these values, unless a member cannot take its own.
    pub fn with<T: DeserializeOwned>(&self, values: &DrivenValues) -> Option<T> {
        let mut json = self.json.clone();
        for (number, components) in values {
            let value = if let [only] = components[..] { only.into() } else { components.clone().into() };
            *member_of(&mut json, &self.members.get(*number as usize)?.0)? = value;
        }
        T::deserialize(&json).ok()
    }

    /// A value for one member that switches on whatever that member can.
    pub fn trial(&self, number: usize) -> (u32, Vec<f32>) {
        (number as u32, vec![0.5; self.members[number].1])
    }

    /// The owner with a trial value in each member that can take one.
    pub fn fullest<T: DeserializeOwned>(&self) -> Option<T> {
        let trials = (0..self.members.len()).map(|number| self.trial(number));
        self.with(&trials.filter(|trial| self.with::<T>(&vec![trial.clone()]).is_some()).collect())
    }
}

/// The member at a path. One that is at its default is added, but a texture never is.
fn member_of<'a>(json: &'a mut Value, path: &str) -> Option<&'a mut Value> {
    /// No member of glTF lies deeper in its owner.
    const DEEPEST: usize = 8;
    path.splitn(DEEPEST, '/').try_fold(json, |parent, key| {
        let members =
            parent.as_object_mut().filter(|members| members.contains_key(key) || !key.ends_with("Texture"))?;
        Some(members.entry(key).or_insert_with(|| Map::new().into()))
    })
}
