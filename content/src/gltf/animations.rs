//! Reads a glTF document's animations.

use super::Source;
use super::nodes::Placed;
use super::schema::{self, entry};
use crate::{Animation, Error, Interpolation, Node, Property, Track};

pub fn read_all(source: &Source, placed: &[Placed], nodes: &[Node]) -> Result<Vec<Animation>, Error> {
    let read = |(index, animation): (usize, &schema::Animation)| {
        let mut tracks = Vec::new();
        for (number, channel) in animation.channels.iter().enumerate() {
            let fault = |cause| source.error(format!("animations[{index}].channels[{number}]"), cause);
            tracks.extend(read_channel(source, animation, channel, placed, nodes).map_err(fault)?);
        }
        Ok(Animation { name: animation.name.clone(), tracks })
    };
    source.document.animations.iter().enumerate().map(read).collect()
}

/// One track, or for morph weights one for each of the node's objects.
fn read_channel(
    source: &Source,
    animation: &schema::Animation,
    channel: &schema::Channel,
    placed: &[Placed],
    nodes: &[Node],
) -> Result<Vec<Track>, String> {
    // A channel with no node belongs to an extension.
    let Some(target) = channel.target.node else { return Ok(Vec::new()) };
    let rest = entry(&source.document.nodes, "nodes", target)?.rest();
    let sampler = entry(&animation.samplers, "samplers", channel.sampler)?;
    let interpolation = match sampler.interpolation.as_deref() {
        None | Some("LINEAR") => Interpolation::Linear,
        Some("STEP") => Interpolation::Step,
        Some("CUBICSPLINE") => Interpolation::CubicSpline,
        Some(other) => return Err(format!("\"{other}\" is not an interpolation")),
    };
    let (times, values) = (source.elements::<f32>(sampler.input)?, source.floats(sampler.output)?.values);
    let track = |node: usize, property, width: usize| {
        let track = Track { node, rest, property, interpolation, times: times[..].into(), values: values[..].into() };
        track.check_counts(width).map(|()| track)
    };
    let Placed { node, holders } = placed[target].clone();
    match channel.target.path.as_str() {
        "translation" => Ok(vec![track(node, Property::Translation, 3)?]),
        "scale" => Ok(vec![track(node, Property::Scale, 3)?]),
        "rotation" => Ok(vec![track(node, Property::Rotation, 4)?]),
        "weights" => {
            let width = |holder: usize| nodes[holder].object.as_ref().map_or(0, |object| object.morph_weights.len());
            let morphed = holders.filter(|&holder| width(holder) > 0);
            let rest_of = |holder: usize| nodes[holder].transform.to_scale_rotation_translation();
            let weights = |holder| track(holder, Property::MorphWeights, width(holder));
            morphed
                .map(|holder| {
                    Ok(Track { rest: if holder == node { rest } else { rest_of(holder) }, ..weights(holder)? })
                })
                .collect()
        }
        other => Err(format!("\"{other}\" cannot be animated")),
    }
}
