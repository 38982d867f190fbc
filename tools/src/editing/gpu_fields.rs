//! The fields of any `gpu_struct!`.

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use egui::emath::Numeric;
use egui::{DragValue, Ui};
use lucerna_framegraph::{Layout, Scalar, Shape};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::fields::Fields;

/// How far a number moves for each point that it is dragged.
const FLOAT_SPEED: f64 = 0.01;
const INTEGER_SPEED: f64 = 0.1;

/// Lists each number or vector in `bytes`, and says whether one changed. `name` leads their names.
pub(super) fn list(fields: &mut Fields, name: &str, layout: &Layout, bytes: &mut [u8]) -> bool {
    let mut changed = false;
    match layout.shape {
        Shape::Struct(_, members) => {
            for member in members.iter().filter(|member| !member.name.starts_with('_')) {
                let path = format!("{name} {}", member.name.replace('_', " "));
                let bytes = &mut bytes[member.offset..][..member.layout.size];
                changed |= list(fields, path.trim_start(), member.layout, bytes);
            }
        }
        Shape::Array(element, count) => {
            for index in 0..count {
                let bytes = &mut bytes[index * element.size..][..element.size];
                changed |= list(fields, &format!("{name} {index}"), element, bytes);
            }
        }
        Shape::Matrix(columns) => {
            for (index, column) in bytes.chunks_exact_mut(layout.size / columns as usize).enumerate() {
                changed |= numbers::<f32>(fields, &format!("{name} {index}"), column, drag);
            }
        }
        Shape::Vector(Scalar::Float, 3) => {
            changed = numbers(fields, name, bytes, |ui, color| color_button(ui, color) | drag(ui, color));
        }
        Shape::Vector(Scalar::Float, _) => changed = numbers::<f32>(fields, name, bytes, drag),
        Shape::Vector(Scalar::Uint, _) => changed = numbers::<u32>(fields, name, bytes, drag),
        Shape::Vector(Scalar::Int, _) => changed = numbers::<i32>(fields, name, bytes, drag),
        Shape::Vector(Scalar::Uint64, _) => changed = numbers::<u64>(fields, name, bytes, drag),
        Shape::Opaque => {}
    }
    changed
}

fn numbers<T: Pod + Serialize + DeserializeOwned>(
    fields: &mut Fields,
    name: &str,
    bytes: &mut [u8],
    widget: impl FnOnce(&mut Ui, &mut [T]) -> bool,
) -> bool {
    let mut numbers: Vec<T> = pod_collect_to_vec(bytes);
    let count = numbers.len();
    let changed = match &mut numbers[..] {
        [only] => fields.value(name, only, |ui, only| widget(ui, std::slice::from_mut(only))),
        _ => fields.value(name, &mut numbers, |ui, numbers| widget(ui, numbers)),
    };
    if numbers.len() != count {
        fields.refuse(name, format!("expected {count} numbers"));
    } else if changed {
        bytes.copy_from_slice(cast_slice(&numbers));
    }
    changed
}

fn drag<T: Numeric>(ui: &mut Ui, numbers: &mut [T]) -> bool {
    let speed = if T::INTEGRAL { INTEGER_SPEED } else { FLOAT_SPEED };
    let mut changed = false;
    for number in numbers {
        changed |= ui.add(DragValue::new(number).speed(speed)).changed();
    }
    changed
}

/// Three numbers may be a direction or a size too, so the button works only while they could be a colour.
fn color_button(ui: &mut Ui, numbers: &mut [f32]) -> bool {
    let Ok(color) = <&mut [f32; 3]>::try_from(numbers) else { return false };
    let is_color = color.iter().all(|channel| (0.0..=1.0).contains(channel));
    ui.add_enabled_ui(is_color, |ui| ui.color_edit_button_rgb(color).changed()).inner
}

#[cfg(test)]
mod tests {
    use egui::{Context, Event, Key, RawInput};
    use glam::Vec3;
    use lucerna_framegraph::{GpuType, gpu_struct};

    use super::*;
    use crate::editing::fields::Purpose;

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
                changed |= list(
                    &mut Fields::new(Purpose::Show(ui), 1.0),
                    "",
                    Edited::LAYOUT,
                    bytemuck::bytes_of_mut(&mut value),
                );
            });
            output.textures_delta.clear();
        }
        assert!(changed);
        assert_eq!(value, Edited { sizes: [1.0, 7.5, 3.0], ..before });
    }
}
