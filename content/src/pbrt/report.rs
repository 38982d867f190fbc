//! Decides what a fault in a file leads to. pbrt-v3 reports most faults and goes on, where pbrt-v4 stops.

use std::fmt::Display;

use super::Version;
use crate::Error;
use crate::diagnostics::Diagnostics;

/// What there is to say about a scene, so far.
pub struct PbrtReport {
    pub version: Version,
    pub diagnostics: Diagnostics,
}

impl PbrtReport {
    /// A fault that both versions read past. `outcome` says what is done about it.
    pub fn warn(&mut self, fault: Error, outcome: impl Display) {
        self.diagnostics.warn(fault.location, format_args!("{} ({outcome})", fault.cause));
    }

    /// A fault that is a warning in pbrt-v3, and an error in pbrt-v4.
    pub fn tolerate(&mut self, fault: Error, outcome: impl Display) -> Result<(), Error> {
        if self.version == Version::V4 {
            return Err(fault);
        }
        self.warn(fault, outcome);
        Ok(())
    }
}

/// A clause such as `; did you mean "radius"?` for the known name that is nearest to `name`, if any is near.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LEAST_LIKENESS: f64 = 0.5;
    let mut best = None;
    for candidate in known {
        let likeness = strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &candidate.to_lowercase());
        if likeness >= LEAST_LIKENESS && best.is_none_or(|(most, _)| likeness > most) {
            best = Some((likeness, candidate));
        }
    }
    best.map(|(_, candidate)| format!("; did you mean \"{candidate}\"?")).unwrap_or_default()
}
