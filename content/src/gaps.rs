//! Collects the features of a file that cannot be rendered.

use std::fmt::Display;

use rustc_hash::FxHashMap;

use crate::Unsupported;

/// Places listed for one feature. A head of hair is a million curves.
const PLACES_FOR_EACH_FEATURE: usize = 8;

/// A list of unsupported features in the making.
#[derive(Default)]
pub struct Gaps {
    listed: Vec<Unsupported>,
    /// For each feature, its entries in `listed` and the number of places left out.
    features: FxHashMap<String, (Vec<usize>, usize)>,
}

impl Gaps {
    pub fn add(&mut self, location: impl Display, feature: impl Display) {
        let (entries, left_out) = self.features.entry(feature.to_string()).or_default();
        if entries.len() == PLACES_FOR_EACH_FEATURE {
            *left_out += 1;
            return;
        }
        let location = location.to_string();
        if entries.iter().all(|&entry| self.listed[entry].location != location) {
            entries.push(self.listed.len());
            self.listed.push(Unsupported { location, feature: feature.to_string() });
        }
    }

    pub fn finish(mut self) -> Vec<Unsupported> {
        for (entries, left_out) in self.features.into_values().filter(|(_, left_out)| *left_out > 0) {
            self.listed[entries[PLACES_FOR_EACH_FEATURE - 1]].feature += &format!(", and in {left_out} more places");
        }
        self.listed
    }
}
