//! Collects what a loader has to say about a file: the features that cannot be rendered, and the warnings.

use std::fmt::Display;

use rustc_hash::FxHashMap;

use crate::{Scene, Unsupported, Warning};

/// Places listed for one feature or warning. A head of hair is a million curves.
const PLACES_FOR_EACH_TEXT: usize = 8;
/// Places listed for all the texts that differ only in their names and numbers.
const PLACES_FOR_EACH_KIND: usize = 32;

/// A scene's lists of unsupported features and of warnings, in the making.
#[derive(Default)]
pub struct Diagnostics {
    features: CappedList,
    hybrid_features: CappedList,
    warnings: CappedList,
}

impl Diagnostics {
    /// Notes a feature that would change the image, and that is replaced with a stand-in or left out.
    pub fn add(&mut self, location: impl Display, feature: impl Display) {
        self.features.add(location, feature.to_string());
    }

    /// Notes such a feature that the path tracer renders, and only the hybrid pipeline cannot.
    pub fn add_for_hybrid(&mut self, location: impl Display, feature: impl Display) {
        self.hybrid_features.add(location, feature.to_string());
    }

    /// Notes a fault of the file that does not keep it from being rendered right. Names in `text` go in double quotes.
    pub fn warn(&mut self, location: impl Display, text: impl Display) {
        self.warnings.add(location, text.to_string());
    }

    /// Gives the lists to the scene.
    pub fn finish(self, scene: &mut Scene) {
        let unsupported = |(location, feature)| Unsupported { location, feature };
        scene.unsupported = self.features.finish().map(unsupported).collect();
        scene.unsupported_in_hybrid = self.hybrid_features.finish().map(unsupported).collect();
        scene.warnings = self.warnings.finish().map(|(location, text)| Warning { location, text }).collect();
    }
}

/// Texts with their places. Past a limit, more of the same are only counted.
#[derive(Default)]
struct CappedList {
    entries: Vec<Remark>,
    /// For each [`kind_of`] text, its indices in `entries`.
    kinds: FxHashMap<String, Vec<usize>>,
}

struct Remark {
    location: String,
    text: String,
    /// The places after this one that are not listed.
    left_out: usize,
}

impl CappedList {
    fn add(&mut self, location: impl Display, text: String) {
        let location = location.to_string();
        let of_kind = self.kinds.entry(kind_of(&text)).or_default();
        let same: Vec<usize> = of_kind.iter().copied().filter(|&index| self.entries[index].text == text).collect();
        if same.iter().any(|&index| self.entries[index].location == location) {
            return;
        }
        let is_full = same.len() == PLACES_FOR_EACH_TEXT || of_kind.len() == PLACES_FOR_EACH_KIND;
        match same.last().or(of_kind.last()) {
            Some(&last) if is_full => self.entries[last].left_out += 1,
            _ => {
                of_kind.push(self.entries.len());
                self.entries.push(Remark { location, text, left_out: 0 });
            }
        }
    }

    /// Each place and its text.
    fn finish(self) -> impl Iterator<Item = (String, String)> {
        self.entries.into_iter().map(|Remark { location, text, left_out }| match left_out {
            0 => (location, text),
            _ => (location, format!("{text}, and in {left_out} more places")),
        })
    }
}

/// A text without its digits and without what it quotes.
fn kind_of(text: &str) -> String {
    let outside_quotes = text.split('"').step_by(2);
    outside_quotes.flat_map(str::chars).filter(|letter| !letter.is_ascii_digit()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_one_kind_is_counted_and_hides_no_other_kind() {
        let (mut diagnostics, mut scene) = (Diagnostics::default(), Scene::default());
        (0..100).for_each(|line| diagnostics.warn(line, format!("no material is named \"m{line}\"")));
        (0..100).for_each(|line| diagnostics.warn(line, "a block is never closed"));
        diagnostics.finish(&mut scene);
        assert_eq!(scene.warnings.len(), PLACES_FOR_EACH_KIND + PLACES_FOR_EACH_TEXT);
        assert_eq!(scene.warnings[31].text, "no material is named \"m31\", and in 68 more places");
        assert_eq!(scene.warnings[39].text, "a block is never closed, and in 92 more places");
    }
}
