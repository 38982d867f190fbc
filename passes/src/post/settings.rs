//! Offers the members of a lone shader's constant buffer as settings.

use std::ops::RangeInclusive;

use lucerna_framegraph::{Member, Scalar};

use super::outline::PostOutline;
use crate::Controls;

/// Replaces each number of `members` that the user has set.
pub(super) fn offer(controls: &mut Controls, shader: &str, members: &mut [Member], outline: &PostOutline) {
    for Member { name, scalar, value } in members {
        let axes: &[&str] = if value.len() == 1 { &[""] } else { &[".x", ".y", ".z", ".w"] };
        for (number, axis) in value.iter_mut().zip(axes) {
            let (own_name, default) = (format!("{name}{axis}"), *number as f32);
            let (slider, limits) = match outline.range_of(&own_name) {
                Some(range) => (range.clone(), range),
                None => (slider_range(default, *scalar), range_of_type(*scalar)),
            };
            let chosen = controls.offer_setting(&format!("{shader}.{own_name}"), default, slider, limits);
            // A large integer keeps all of its bits, which a setting cannot hold.
            if chosen != default {
                *number = chosen.into();
            }
        }
    }
}

/// A span that has the default in its middle, or near it.
fn slider_range(default: f32, scalar: Scalar) -> RangeInclusive<f32> {
    let end = (2.0 * default.abs()).max(if scalar == Scalar::Float { 1.0 } else { 16.0 });
    (if default < 0.0 { -end } else { 0.0 })..=end
}

fn range_of_type(scalar: Scalar) -> RangeInclusive<f32> {
    match scalar {
        Scalar::Float => f32::MIN..=f32::MAX,
        Scalar::Int => i32::MIN as f32..=i32::MAX as f32,
        Scalar::Uint => 0.0..=u32::MAX as f32,
        Scalar::Uint64 => 0.0..=u64::MAX as f32,
    }
}
