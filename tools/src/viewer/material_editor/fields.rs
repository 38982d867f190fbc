//! Edits any `gpu_struct!`, field by field.

use bytemuck::{Pod, bytes_of, pod_read_unaligned};
use egui::emath::Numeric;
use egui::{DragValue, Ui};
use lucerna_framegraph::{Layout, Scalar, Shape};

use crate::viewer::widgets::row;

/// How far a number moves for each point that it is dragged.
const FLOAT_SPEED: f64 = 0.01;
const INTEGER_SPEED: f64 = 0.1;

/// Adds a row to a table for each number or vector in `bytes`, and says whether one changed. `name` leads their names.
pub(super) fn show(ui: &mut Ui, name: &str, layout: &Layout, bytes: &mut [u8]) -> bool {
    let mut changed = false;
    match layout.shape {
        Shape::Struct(_, fields) => {
            for field in fields.iter().filter(|field| !field.name.starts_with('_')) {
                let path = format!("{name} {}", field.name.replace('_', " "));
                changed |= show(ui, path.trim_start(), field.layout, &mut bytes[field.offset..][..field.layout.size]);
            }
        }
        Shape::Array(element, count) => {
            for index in 0..count {
                let bytes = &mut bytes[index * element.size..][..element.size];
                changed |= show(ui, &format!("{name} {index}"), element, bytes);
            }
        }
        Shape::Matrix(columns) => {
            for (index, column) in bytes.chunks_exact_mut(layout.size / columns as usize).enumerate() {
                changed |= row(ui, format!("{name} {index}"), |ui| numbers::<f32>(ui, column));
            }
        }
        Shape::Vector(scalar, count) => {
            changed = row(ui, name, |ui| match scalar {
                Scalar::Float if count == 3 => color_button(ui, bytes) | numbers::<f32>(ui, bytes),
                Scalar::Float => numbers::<f32>(ui, bytes),
                Scalar::Uint => numbers::<u32>(ui, bytes),
                Scalar::Int => numbers::<i32>(ui, bytes),
                Scalar::Uint64 => numbers::<u64>(ui, bytes),
            });
        }
        Shape::Opaque => {}
    }
    changed
}

fn numbers<T: Numeric + Pod>(ui: &mut Ui, bytes: &mut [u8]) -> bool {
    let speed = if T::INTEGRAL { INTEGER_SPEED } else { FLOAT_SPEED };
    let mut changed = false;
    for bytes in bytes.chunks_exact_mut(size_of::<T>()) {
        changed |= edit(bytes, |number: &mut T| ui.add(DragValue::new(number).speed(speed)).changed());
    }
    changed
}

/// Three numbers may be a direction or a size too, so the button works only while they could be a colour.
fn color_button(ui: &mut Ui, bytes: &mut [u8]) -> bool {
    edit(bytes, |color: &mut [f32; 3]| {
        let is_color = color.iter().all(|channel| (0.0..=1.0).contains(channel));
        ui.add_enabled_ui(is_color, |ui| ui.color_edit_button_rgb(color).changed()).inner
    })
}

fn edit<T: Pod>(bytes: &mut [u8], widget: impl FnOnce(&mut T) -> bool) -> bool {
    let mut value = pod_read_unaligned(bytes);
    let changed = widget(&mut value);
    if changed {
        bytes.copy_from_slice(bytes_of(&value));
    }
    changed
}

#[cfg(test)]
mod tests {
    use egui::{Context, Event, Key, RawInput};
    use glam::Vec3;
    use lucerna_framegraph::{GpuType, gpu_struct};

    use super::*;

    gpu_struct! {
        struct Edited { _pad: u32, count: u32, sizes: [f32; 3], direction: Vec3 }
    }

    #[test]
    fn typing_changes_one_field_and_leaves_the_rest() {
        let before = Edited { _pad: 0, count: 3, sizes: [1.0, 2.0, 3.0], direction: Vec3::NEG_X };
        let (context, mut value, mut changed) = (Context::default(), before, false);
        let press =
            |key| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: <_>::default() };
        let keys = [press(Key::Tab), press(Key::Tab), press(Key::Tab), Event::Text("7.5".into()), press(Key::Enter)];
        for events in keys.into_iter().flat_map(|event| [vec![], vec![event], vec![]]) {
            let mut output = context.run_ui(RawInput { events, ..RawInput::default() }, |ui| {
                changed |= show(ui, "", Edited::LAYOUT, bytemuck::bytes_of_mut(&mut value));
            });
            output.textures_delta.clear();
        }
        assert!(changed);
        assert_eq!(value, Edited { sizes: [1.0, 7.5, 3.0], ..before });
    }
}
