//! The switches and settings that passes offer to the command line and the viewer.

use std::ops::RangeInclusive;

/// A number that a pass lets users change.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// The pass's name, a dot, and the number's name.
    pub name: String,
    /// What the pass gets.
    pub value: f32,
    /// What it gets if nobody sets it.
    pub default: f32,
    /// What a slider spans. Values outside it may still be set.
    pub range: RangeInclusive<f32>,
}

/// What users have chosen, and what the last frame's passes asked for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Controls {
    chosen_switches: Vec<(String, bool)>,
    chosen_values: Vec<(String, f32)>,
    switches: Vec<(String, bool)>,
    settings: Vec<Setting>,
}

fn find<T: Copy>(list: &[(String, T)], name: &str) -> Option<T> {
    list.iter().find(|(known, _)| known == name).map(|&(_, value)| value)
}

fn put<T>(list: &mut Vec<(String, T)>, name: &str, value: T) {
    match list.iter_mut().find(|(known, _)| known == name) {
        Some(entry) => entry.1 = value,
        None => list.push((name.to_owned(), value)),
    }
}

impl Controls {
    /// Turns a pass on or off, from the next frame.
    pub fn switch(&mut self, name: &str, on: bool) {
        put(&mut self.chosen_switches, name, on);
    }

    /// Changes a setting, from the next frame.
    pub fn set(&mut self, name: &str, value: f32) {
        put(&mut self.chosen_values, name, value);
    }

    /// The last frame's switches, in the order of its passes, and whether each was on.
    pub fn switches(&self) -> &[(String, bool)] {
        &self.switches
    }

    /// The last frame's settings, in the order of its passes.
    pub fn settings(&self) -> &[Setting] {
        &self.settings
    }

    /// The switches that were chosen, and that no pass of the last frame has.
    pub fn unknown_switches(&self) -> impl Iterator<Item = &str> {
        self.chosen_switches.iter().map(|(name, _)| name.as_str()).filter(|name| find(&self.switches, name).is_none())
    }

    /// The settings that were chosen, and that no pass of the last frame has.
    pub fn unknown_settings(&self) -> impl Iterator<Item = &str> {
        let is_known = |name: &str| self.settings.iter().any(|setting| setting.name == name);
        self.chosen_values.iter().map(|(name, _)| name.as_str()).filter(move |name| !is_known(name))
    }

    pub(crate) fn begin_frame(&mut self) {
        self.switches.clear();
        self.settings.clear();
    }

    pub(crate) fn offer_switch(&mut self, name: &str) -> bool {
        let on = find(&self.chosen_switches, name).unwrap_or(true);
        put(&mut self.switches, name, on);
        on
    }

    pub(crate) fn offer_setting(&mut self, name: &str, default: f32, range: RangeInclusive<f32>) -> f32 {
        let value = find(&self.chosen_values, name).unwrap_or(default);
        if self.settings.iter().all(|setting| setting.name != name) {
            self.settings.push(Setting { name: name.to_owned(), value, default, range });
        }
        value
    }
}
