//! One list of a component's fields serves its widgets, undo and the saved file.

use std::ops::RangeInclusive;

use egui::{Slider, SliderClamping, Ui};
use glam::Vec3;
use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::Value;

use crate::ui::widgets::{bright_color, row, vector};

/// A component's fields by name.
pub(crate) type Values = toml::Table;

/// Why the fields are being listed.
pub(super) enum Purpose<'a> {
    /// To add a row for each to a table.
    Show(&'a mut Ui),
    /// To collect their values.
    Read(&'a mut Values),
    /// To give them values. Each that is used is taken out.
    Write(&'a mut Values),
}

/// What an [inspector](crate::App::inspector) lists a component's fields to.
///
/// Each field gets a widget, and its edits are undone and saved under its name. The methods say whether it changed.
pub struct Fields<'a> {
    purpose: Purpose<'a>,
    /// A length that is typical of the view, in world units.
    pub(super) length: f32,
    /// What the names start with.
    prefix: String,
    pub(super) has_changed: bool,
    /// What is wrong with the values that were written.
    pub(super) faults: Vec<String>,
}

impl<'a> Fields<'a> {
    pub(super) fn new(purpose: Purpose<'a>, length: f32) -> Self {
        Self { purpose, length, prefix: String::new(), has_changed: false, faults: Vec::new() }
    }

    /// A slider.
    pub fn number(&mut self, name: &str, number: &mut f32, range: RangeInclusive<f32>) -> bool {
        let changed = self.value(name, number, |ui, number| {
            ui.add(Slider::new(number, range.clone()).clamping(SliderClamping::Edits)).changed()
        });
        if changed {
            self.require_within(name, *number, &range);
        }
        changed
    }

    /// A checkbox.
    pub fn flag(&mut self, name: &str, flag: &mut bool) -> bool {
        self.value(name, flag, |ui, flag| ui.checkbox(flag, "").changed())
    }

    /// Three numbers that change by `step` for each point that they are dragged.
    pub fn vector(&mut self, name: &str, value: &mut Vec3, step: f32) -> bool {
        self.three(name, value, |ui, value| vector(ui, value, step))
    }

    /// A linear colour of any brightness.
    pub fn color(&mut self, name: &str, color: &mut Vec3) -> bool {
        self.color_with(name, color, bright_color)
    }

    /// A value of any type that serde knows, such as a string, with a widget of your own that says whether it changed.
    pub fn value<T: Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
        value: &mut T,
        widget: impl FnOnce(&mut Ui, &mut T) -> bool,
    ) -> bool {
        self.widget(name, |ui| widget(ui, value)) | self.hidden(name, value)
    }

    /// A row with no field of its own, such as a button. It says whether it changed the component. What it does to
    /// listed fields is undone and saved.
    pub fn widget(&mut self, name: &str, widget: impl FnOnce(&mut Ui) -> bool) -> bool {
        let Purpose::Show(ui) = &mut self.purpose else { return false };
        let changed = row(ui, format!("{}{name}", self.prefix), widget);
        self.has_changed |= changed;
        changed
    }

    /// A field with no row.
    pub fn hidden<T: Serialize + DeserializeOwned>(&mut self, name: &str, value: &mut T) -> bool {
        let key = format!("{}{name}", self.prefix);
        let written = match &mut self.purpose {
            Purpose::Show(_) => None,
            Purpose::Read(values) => {
                values.extend(Value::try_from(&*value).map(|value| (key, shortened(value))));
                None
            }
            Purpose::Write(values) => values.remove(&key),
        };
        match written.map(convert) {
            Some(Ok(new)) => (*value, self.has_changed) = (new, true),
            Some(Err(problem)) => {
                self.refuse(name, problem);
                return false;
            }
            None => return false,
        }
        true
    }

    /// Whether the user is at work, so that one field may follow another.
    pub(super) fn is_shown(&self) -> bool {
        matches!(self.purpose, Purpose::Show(_))
    }

    pub(super) fn three(
        &mut self,
        name: &str,
        value: &mut Vec3,
        widget: impl FnOnce(&mut Ui, &mut Vec3) -> bool,
    ) -> bool {
        self.widget(name, |ui| widget(ui, value)) | self.hidden::<[f32; 3]>(name, value.as_mut())
    }

    pub(super) fn color_with(
        &mut self,
        name: &str,
        color: &mut Vec3,
        widget: impl FnOnce(&mut Ui, &mut Vec3) -> bool,
    ) -> bool {
        let changed = self.three(name, color, widget);
        if changed && color.min_element() < 0.0 {
            self.refuse(name, "it is negative".into());
        }
        changed
    }

    /// Lists fields whose names start with `name`.
    pub(super) fn group(&mut self, name: &str, list: impl FnOnce(&mut Self)) {
        let outer_length = self.prefix.len();
        self.prefix.extend([name, " "]);
        list(self);
        self.prefix.truncate(outer_length);
    }

    pub(super) fn require_within(&mut self, name: &str, number: f32, range: &RangeInclusive<f32>) {
        if !range.contains(&number) {
            self.refuse(name, format!("{number} is not from {} to {}", range.start(), range.end()));
        }
    }

    pub(super) fn refuse(&mut self, name: &str, problem: String) {
        self.faults.push(format!("`{}{name}`: {problem}", self.prefix));
    }
}

fn convert<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    if !is_finite(&value) {
        return Err("it is not a finite number".into());
    }
    value.try_into().map_err(|error: toml::de::Error| error.message().to_owned())
}

fn is_finite(value: &Value) -> bool {
    match value {
        Value::Float(number) => (*number as f32).is_finite(),
        Value::Array(values) => values.iter().all(is_finite),
        _ => true,
    }
}

/// Gives each single-precision number the fewest digits that lead back to it: 0.3, and not 0.30000001192092896.
pub(crate) fn shortened(value: Value) -> Value {
    match value {
        Value::Float(number) if f64::from(number as f32) == number => {
            Value::Float((number as f32).to_string().parse().unwrap_or(number))
        }
        Value::Array(values) => Value::Array(values.into_iter().map(shortened).collect()),
        Value::Table(table) => Value::Table(table.into_iter().map(|(key, value)| (key, shortened(value))).collect()),
        other => other,
    }
}
