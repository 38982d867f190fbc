//! Bakes each of an FBX file's takes into a clip of linear keys that starts at 0.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use ufbx::ElementType;

use super::blends;
use super::meshes::Holders;
use crate::limits::Budget;
use crate::models::{ModelContext, allocator, explain, rotation, vector};
use crate::{Animation, Error, Interpolation, Property, Track};

/// The keys of each blend channel that has any, by its number among the file's elements. Their values are percentages.
type ChannelKeys<'a> = FxHashMap<u32, &'a [ufbx::BakedVec3]>;

pub fn add_all(file: &ufbx::Scene, holders: &[Holders], context: &mut ModelContext) -> Result<(), Error> {
    let budget = context.budget();
    for stack in &file.anim_stacks {
        let place = context.place("take", &stack.element.name);
        let fault = |cause| Error::new(&place, cause);
        let (temp_allocator, result_allocator) = (allocator(budget), allocator(budget));
        let options = ufbx::BakeOpts { temp_allocator, result_allocator, trim_start_time: true, ..Default::default() };
        let baked =
            ufbx::bake_anim(file, &stack.anim, options).map_err(|error| fault(explain(&error, budget).cause))?;
        let mut tracks = Vec::new();
        for keys in &baked.nodes {
            tracks.extend(pose_tracks(&file.nodes[keys.typed_id as usize], keys, budget).map_err(fault)?);
        }
        let mut channels = ChannelKeys::default();
        for keys in &baked.elements {
            let element = &file.elements[keys.element_id as usize];
            for property in &keys.props {
                if element.type_ == ElementType::BlendChannel && property.name == "DeformPercent" {
                    channels.insert(keys.element_id, &property.keys);
                } else if !property.constant_value && changes_image(element, &property.name) {
                    let feature = format!("animation of \"{}\" on \"{}\" (held still)", property.name, element.name);
                    context.diagnostics.add(&place, feature);
                }
            }
        }
        for (mesh, nodes) in holders {
            let Some((times, values)) = morph_keys(mesh, &channels, budget).map_err(fault)? else { continue };
            for node in nodes.clone() {
                budget.charge_array::<[Track; 2]>(1).map_err(fault)?;
                let rest = context.scene.nodes[node].transform.to_scale_rotation_translation();
                let (property, times, values) = (Property::MorphWeights, times.clone(), values.clone());
                tracks.push(Track { node, rest, property, interpolation: Interpolation::Linear, times, values });
            }
        }
        let is_sound = |it: &Track| it.times.is_sorted() && it.times.iter().chain(&*it.values).all(|it| it.is_finite());
        if !tracks.iter().all(is_sound) {
            context.diagnostics.warn(&place, "some keys are NaN or infinite; what they move is held still");
            tracks.retain(is_sound);
        }
        if !tracks.is_empty() {
            context.scene.animations.push(Animation { name: stack.element.name.to_string(), tracks });
        }
    }
    Ok(())
}

/// Whether a property that no track can move would show.
fn changes_image(element: &ufbx::Element, property: &str) -> bool {
    match element.type_ {
        ElementType::Node => property == "Visibility",
        ElementType::Camera => ["FieldOfView", "FocalLength", "OrthoZoom"].iter().any(|it| property.starts_with(it)),
        ElementType::Light | ElementType::Material | ElementType::Texture => true,
        _ => false,
    }
}

fn pose_tracks(node: &ufbx::Node, keys: &ufbx::BakedNode, budget: &Budget) -> Result<Vec<Track>, String> {
    let pose = &node.local_transform;
    let rest = (vector(pose.scale), rotation(pose.rotation), vector(pose.translation));
    let vectors = |keys: &[ufbx::BakedVec3]| -> (Arc<[f32]>, Arc<[f32]>) {
        (
            keys.iter().map(|key| key.time as f32).collect(),
            keys.iter().flat_map(|key| vector(key.value).to_array()).collect(),
        )
    };
    let rotations = (
        keys.rotation_keys.iter().map(|key| key.time as f32).collect(),
        keys.rotation_keys.iter().flat_map(|key| rotation(key.value).to_array()).collect(),
    );
    let mut tracks = Vec::new();
    for (property, (times, values)) in [
        (Property::Translation, vectors(&keys.translation_keys)),
        (Property::Rotation, rotations),
        (Property::Scale, vectors(&keys.scale_keys)),
    ] {
        budget.charge((size_of::<[Track; 2]>() + size_of_val(&*times) + size_of_val(&*values)) as u64)?;
        if !times.is_empty() {
            let node = keys.typed_id as usize;
            tracks.push(Track { node, rest, property, interpolation: Interpolation::Linear, times, values });
        }
    }
    Ok(tracks)
}

/// Times, and the weights of all targets at each.
type MorphKeys = (Arc<[f32]>, Arc<[f32]>);

/// The keys of a mesh's morph weights, unless none of its channels has any.
fn morph_keys(mesh: &ufbx::Mesh, channels: &ChannelKeys, budget: &Budget) -> Result<Option<MorphKeys>, String> {
    const PERCENT: f64 = 100.0;
    let keys_of = |channel: &ufbx::BlendChannel| channels.get(&channel.element.element_id).filter(|it| !it.is_empty());
    let (mut times, mut targets) = (Vec::new(), 0);
    for channel in blends::channels(mesh) {
        targets += channel.keyframes.len();
        let Some(keys) = keys_of(channel) else { continue };
        let _loan =
            budget.lend(((times.len() + keys.len() * (1 + channel.keyframes.len())) * size_of::<f64>()) as u64)?;
        times.extend(keys.iter().map(|key| key.time));
        // The weights bend where the channel passes one of its shapes.
        for [from, to] in keys.array_windows() {
            let share =
                |it: &ufbx::BlendKeyframe| (it.target_weight * PERCENT - from.value.x) / (to.value.x - from.value.x);
            let passes = channel.keyframes.iter().map(share).filter(|&share| share > 0.0 && share < 1.0);
            times.extend(passes.map(|share| from.time + share * (to.time - from.time)));
        }
    }
    if times.is_empty() || targets == 0 {
        return Ok(None);
    }
    times.sort_by(f64::total_cmp);
    times.dedup();
    budget.charge_array::<f32>(times.len().saturating_mul(targets + 1))?;
    let weights_at = |&time: &f64| {
        blends::weights(mesh, |channel| keys_of(channel).map_or(channel.weight, |keys| sample(keys, time) / PERCENT))
    };
    Ok(Some((times.iter().map(|&time| time as f32).collect(), times.iter().flat_map(weights_at).collect())))
}

/// The first component of some linear keys. The first and last hold beyond their times.
fn sample(keys: &[ufbx::BakedVec3], time: f64) -> f64 {
    let next = keys.partition_point(|key| key.time <= time);
    let from = &keys[next.saturating_sub(1)];
    match keys.get(next).filter(|_| next > 0) {
        Some(to) => from.value.x + (to.value.x - from.value.x) * (time - from.time) / (to.time - from.time),
        None => from.value.x,
    }
}
