//! What tells one render from another, so that parts of different renders are never mixed.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::console::one_line;

/// The entry for the hash of the scene's own file. In release 0.1.0 it stood for all of the scene's files.
pub(super) const SCENE: &str = "scene";
/// Before a file's name, in the entry for its hash.
pub(super) const FILE_PREFIX: &str = "file ";

/// The values of [`Lineage::identity_version`].
const FIRST_RELEASE: u32 = 1;
const CURRENT: u32 = 2;

/// How many differences an error names.
const MOST_NAMED: usize = 12;

/// Everything that decides which image a render converges to, by the name that a user knows it by.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Identity(pub BTreeMap<String, String>);

impl Identity {
    pub fn note(&mut self, name: &str, value: impl ToString) {
        self.0.insert(name.into(), value.to_string());
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Fails with each way in which this differs from `expected`.
    ///
    /// Scene files that are equal name the same other files. So if only one render has a hash for some file, that is
    /// because its release reads more of them, and it is no difference.
    pub fn check_against(&self, expected: &Self) -> Result<()> {
        let names: BTreeSet<_> = self.0.keys().chain(expected.0.keys()).collect();
        let difference = |name: &String| match (self.get(name), expected.get(name)) {
            (own, other) if own == other => None,
            (None, _) | (_, None) if name.starts_with(FILE_PREFIX) => None,
            (own, other) => {
                Some(format!("its {name} is {}, not {}", own.unwrap_or("absent"), other.unwrap_or("absent")))
            }
        };
        let differences: Vec<_> = names.into_iter().filter_map(difference).take(MOST_NAMED).collect();
        ensure!(differences.is_empty(), "{}", one_line(differences.join("; ")));
        Ok(())
    }
}

/// The render that a part belongs to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lineage {
    pub identity: Identity,
    /// The rules by which that was made.
    #[serde(default = "first_release")]
    identity_version: u32,
    /// For a shard, its identity by the first release's rules too, so that it merges with that release's parts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    first_release_identity: Option<Identity>,
}

fn first_release() -> u32 {
    FIRST_RELEASE
}

impl Lineage {
    pub fn new(identity: Identity, first_release_identity: Option<Identity>) -> Self {
        Self { identity, identity_version: CURRENT, first_release_identity }
    }

    pub fn is_of_first_release(&self) -> bool {
        self.identity_version == FIRST_RELEASE
    }

    /// The identity by the first release's rules, if it is known.
    pub fn by_first_release(&self) -> Option<Identity> {
        if !self.is_of_first_release() {
            return self.first_release_identity.clone();
        }
        // It also listed the path tracer's settings, all of which converged to the same image.
        let mut identity = self.identity.clone();
        identity.0.retain(|name, _| name.starts_with("--") || name == SCENE || name == "look");
        Some(identity)
    }

    /// Compares by the newest rules that both know.
    pub fn check_against(&self, expected: &Self, assume_same_scene: bool) -> Result<()> {
        let is_old = self.is_of_first_release() || expected.is_of_first_release();
        match self.by_first_release().zip(expected.by_first_release()).filter(|_| is_old) {
            Some((mut own, mut other)) => {
                if assume_same_scene && self.is_of_first_release() != expected.is_of_first_release() {
                    own.0.remove(SCENE);
                    other.0.remove(SCENE);
                }
                own.check_against(&other)
            }
            None => self.identity.check_against(&expected.identity),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_counts_where_both_renders_read_it() {
        let identity =
            |entries: &[(&str, &str)]| Identity(entries.iter().map(|&(k, v)| (k.into(), v.into())).collect());
        let own = identity(&[(SCENE, "1"), ("file a.png", "2")]);
        own.check_against(&identity(&[(SCENE, "1"), ("file b.png", "3")])).unwrap();
        let error = own.check_against(&identity(&[("file a.png", "3")])).unwrap_err();
        assert_eq!(error.to_string(), "its file a.png is 2, not 3; its scene is 1, not absent");
    }
}
