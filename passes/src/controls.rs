//! The switches and settings that passes offer to the command line and the viewer.

use std::borrow::Cow;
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
    /// What a slider spans.
    pub range: RangeInclusive<f32>,
    /// What may be set: `range`, unless that is only a guess. For any other value, the pass gets the nearest of these.
    pub limits: RangeInclusive<f32>,
}

/// How one view names its switches and settings, and what they are in it unless the user chooses.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ViewControls {
    prefix: String,
    pub disabled: Vec<String>,
    pub defaults: Vec<(String, f32)>,
}

impl ViewControls {
    /// The controls of a view called `name` inside this one.
    pub fn child(&self, name: &str, own: &Self) -> Self {
        Self { prefix: format!("{}{name}/", self.prefix), ..own.clone() }
    }

    /// These controls, with more defaults that come first.
    pub fn with(&self, more: &Self) -> Self {
        Self {
            prefix: self.prefix.clone(),
            disabled: [&*more.disabled, &self.disabled].concat(),
            defaults: [&*more.defaults, &self.defaults].concat(),
        }
    }
}

/// What the user had chosen for a name when a pass asked for it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct UserChoice {
    name: String,
    chosen: Chosen,
}

/// A switch, and the bits of a value, so that NaN equals itself.
type Chosen = (Option<bool>, Option<u32>);

impl UserChoice {
    /// The name without its view's.
    pub fn own_name(&self) -> &str {
        self.name.rsplit_once('/').map_or(&self.name, |(_, own)| own)
    }
}

/// What users have chosen, and what the last frame's passes asked for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Controls {
    chosen_switches: Vec<(String, bool)>,
    chosen_values: Vec<(String, f32)>,
    switches: Vec<(String, bool)>,
    settings: Vec<Setting>,
    /// Those of the view that is being declared.
    view: ViewControls,
    /// What passes have asked for, while that is being watched.
    asked: Option<Vec<UserChoice>>,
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

    /// Takes back the choice of a switch or a setting.
    pub fn forget(&mut self, name: &str) {
        self.chosen_switches.retain(|(known, _)| known != name);
        self.chosen_values.retain(|(known, _)| known != name);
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

    /// The last frame's settings that were set outside their limits, each with that value.
    pub fn settings_out_of_range(&self) -> impl Iterator<Item = (&Setting, f32)> {
        let chosen =
            self.settings.iter().filter_map(|setting| Some((setting, find(&self.chosen_values, &setting.name)?)));
        chosen.filter(|(setting, value)| *value != setting.value)
    }

    pub(crate) fn begin_frame(&mut self) {
        self.switches.clear();
        self.settings.clear();
    }

    pub(crate) fn view(&self) -> &ViewControls {
        &self.view
    }

    /// Returns those of the view that was being declared.
    pub(crate) fn enter_view(&mut self, view: ViewControls) -> ViewControls {
        std::mem::replace(&mut self.view, view)
    }

    /// Starts a list of what passes ask for. Give the result to [`stop_watching`](Self::stop_watching).
    pub(crate) fn start_watching(&mut self) -> Option<Vec<UserChoice>> {
        self.asked.replace(Vec::new())
    }

    pub(crate) fn stop_watching(&mut self, outer: Option<Vec<UserChoice>>) -> Vec<UserChoice> {
        let asked = self.asked.take().unwrap_or_default();
        self.asked = outer.map(|outer| [outer, asked.clone()].concat());
        asked
    }

    /// Whether the user's choice is as it was.
    pub(crate) fn still_has(&self, choice: &UserChoice) -> bool {
        self.chosen(&choice.name) == choice.chosen
    }

    fn chosen(&self, name: &str) -> Chosen {
        (find(&self.chosen_switches, name), find(&self.chosen_values, name).map(f32::to_bits))
    }

    /// The name by which users know a control that a pass asks for.
    fn ask<'a>(&mut self, name: &'a str) -> Cow<'a, str> {
        let name =
            if self.view.prefix.is_empty() { Cow::from(name) } else { Cow::from(self.view.prefix.clone() + name) };
        if let Some(mut asked) = self.asked.take() {
            asked.push(UserChoice { name: name.to_string(), chosen: self.chosen(&name) });
            self.asked = Some(asked);
        }
        name
    }

    pub(crate) fn offer_switch(&mut self, name: &str) -> bool {
        let default = self.view.disabled.iter().all(|disabled| disabled != name);
        let name = &*self.ask(name);
        let on = find(&self.chosen_switches, name).unwrap_or(default);
        put(&mut self.switches, name, on);
        on
    }

    pub(crate) fn offer_setting(
        &mut self,
        name: &str,
        default: f32,
        range: RangeInclusive<f32>,
        limits: RangeInclusive<f32>,
    ) -> f32 {
        let default = find(&self.view.defaults, name).unwrap_or(default);
        let name = &*self.ask(name);
        let value = match find(&self.chosen_values, name) {
            Some(chosen) if chosen != default => chosen.max(*limits.start()).min(*limits.end()),
            _ => default,
        };
        if self.settings.iter().all(|setting| setting.name != name) {
            self.settings.push(Setting { name: name.to_owned(), value, default, range, limits });
        }
        value
    }
}
