//! Finds the floats in a type.

use super::check::Leaf;
use super::{Layout, Scalar, Shape};

/// Each float in a type: what follows a value's name to reach it, as in `.color.y`, and its offset in bytes.
pub(crate) fn floats_of(layout: &Layout) -> Vec<(String, u32)> {
    let mut floats = Vec::new();
    add_floats(layout, "", 0, &mut floats);
    floats
}

fn add_floats(layout: &Layout, path: &str, offset: usize, floats: &mut Vec<(String, u32)>) {
    let place = |index: usize| (offset + index * size_of::<f32>()) as u32;
    match layout.shape {
        Shape::Vector(Scalar::Float, 1) => floats.push((path.into(), place(0))),
        Shape::Vector(Scalar::Float, count) => {
            for (index, axis) in "xyzw".chars().take(count as usize).enumerate() {
                floats.push((format!("{path}.{axis}"), place(index)));
            }
        }
        Shape::Matrix(_) => floats.extend((0..layout.size / size_of::<f32>()).map(|index| (path.into(), place(index)))),
        Shape::Array(inner, count) => {
            for index in 0..count {
                add_floats(inner, &format!("{path}[{index}]"), offset + index * inner.size, floats);
            }
        }
        Shape::Struct(_, fields) => {
            for field in fields {
                if let Some(name) = Leaf::field_path("", field.name) {
                    add_floats(field.layout, &format!("{path}.{name}"), offset + field.offset, floats);
                }
            }
        }
        Shape::Vector(..) | Shape::Opaque => {}
    }
}
