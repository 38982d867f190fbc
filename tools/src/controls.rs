//! `--disable` and `--set`: from the command line to the passes' controls.

use anyhow::{Result, bail};
use lucerna_passes::{Controls, Setting};

use crate::SceneOptions;
use crate::usage_error::UsageError;

pub(crate) fn set_controls(controls: &mut Controls, options: &SceneOptions) {
    options.disable.iter().for_each(|name| controls.switch(name, false));
    for (name, values) in &options.set {
        match values[..] {
            [value] => controls.set(name, value),
            _ => "xyzw".chars().zip(values).for_each(|(axis, &v)| controls.set(&format!("{name}.{axis}"), v)),
        }
    }
}

pub(crate) fn check_controls(controls: &Controls) -> Result<()> {
    if let Some(name) = controls.unknown_switches().next() {
        bail!(UsageError::unknown("pass to disable", name, controls.switches().iter().map(|(name, _)| &**name)));
    }
    if let Some(name) = controls.unknown_settings().next() {
        bail!(UsageError::unknown("setting", name, controls.settings().iter().map(|setting| &*setting.name)));
    }
    if let Some((Setting { name, limits, .. }, value)) = controls.settings_out_of_range().next() {
        bail!(UsageError(format!(
            "`{name}` must be from {} to {}, and is set to {value}",
            limits.start(),
            limits.end()
        )));
    }
    Ok(())
}
