//! The first release's hash of a scene: that of the sorted SHA-256s of the files that its loaders used.
//!
//! Today's loaders may use more files or fewer. But each file that was used is named in the scene's text, so this
//! looks among those for a set that gives the stored hash.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::Session;
use crate::files::{sha256, short_hash_of};
use crate::render::RenderArguments;

/// The search ends after it has looked at this many files' hashes, which takes a few seconds. That is enough for every
/// set of 19 files, or for two differences among 250.
const MOST_STEPS: usize = 1 << 24;
const LONGEST_NAME: usize = 4096;

pub(in crate::render) struct SceneFiles {
    scene: Option<PathBuf>,
    /// Those that the command line names, which always counted.
    given: Vec<PathBuf>,
    /// The others that today's loader used.
    used: BTreeSet<PathBuf>,
}

/// A file's hash, and its place in a set that is tried.
struct HashedFile {
    hash: String,
    is_in: bool,
    is_fixed: bool,
}

impl SceneFiles {
    pub fn of(arguments: &RenderArguments, session: &Session) -> Self {
        let options = &arguments.scene;
        let posts = options.post.iter().filter(|_| arguments.fps.is_some());
        let given = options.scene.iter().chain(&options.env).chain(posts).cloned().collect();
        let named = session.reads.names.values().filter(|path| path.is_file());
        let others = session.files.iter().filter(|&path| Some(path) != options.env.as_ref());
        let used = named.chain(others).filter(|&path| Some(path) != options.scene.as_ref()).cloned().collect();
        Self { scene: options.scene.clone(), given, used }
    }

    /// The hash, if the first release used the same files as this one.
    pub fn hash(&self) -> String {
        hash_of_set(&self.candidates(&self.used))
    }

    /// Whether the files that were given, with some of those that the scene names, have this hash.
    pub fn could_have(&self, hash: &str) -> bool {
        if self.hash() == hash {
            return true;
        }
        let mut named = self.used.clone();
        if let Some(scene) = &self.scene {
            add_named_files(scene, scene.parent().unwrap_or(scene), &mut named);
        }
        let mut candidates = self.candidates(&named);
        [false, true].into_iter().any(|starts_with_all| {
            candidates.iter_mut().for_each(|candidate| candidate.is_in |= starts_with_all);
            let mut steps_left = MOST_STEPS;
            (0..=named.len()).any(|changes| search(&mut candidates, 0, changes, hash, &mut steps_left))
        })
    }

    fn candidates(&self, others: &BTreeSet<PathBuf>) -> Vec<HashedFile> {
        let hash = |path: &PathBuf| sha256(path).unwrap_or_default();
        let given: Vec<_> = self.given.iter().map(hash).collect();
        let other = |path: &PathBuf| {
            let (hash, is_in) = (hash(path), self.used.contains(path));
            // If such a file could be left out, an `--env` that was not there then would pass for it.
            HashedFile { is_fixed: is_in && given.contains(&hash), hash, is_in }
        };
        let mut candidates: Vec<_> = others.iter().map(other).collect();
        candidates.extend(given.into_iter().map(|hash| HashedFile { hash, is_in: true, is_fixed: true }));
        candidates.sort_by(|a, b| a.hash.cmp(&b.hash));
        candidates
    }
}

fn hash_of_set(candidates: &[HashedFile]) -> String {
    short_hash_of(String::from_iter(candidates.iter().filter(|it| it.is_in).map(|it| &*it.hash)))
}

/// Tries each way to put in or take out exactly `changes` of the candidates from `first` on.
fn search(candidates: &mut [HashedFile], first: usize, changes: usize, hash: &str, steps_left: &mut usize) -> bool {
    if changes == 0 {
        *steps_left = steps_left.saturating_sub(candidates.len());
        return hash_of_set(candidates) == hash;
    }
    (first..(candidates.len() + 1).saturating_sub(changes)).any(|index| {
        if candidates[index].is_fixed || *steps_left == 0 {
            return false;
        }
        candidates[index].is_in ^= true;
        let is_found = search(candidates, index + 1, changes - 1, hash, steps_left);
        candidates[index].is_in ^= true;
        is_found
    })
}

/// Adds each file whose name stands in quotes in `file`, or in a file that it includes. This serves pbrt and glTF alike.
fn add_named_files(file: &Path, folder: &Path, named: &mut BTreeSet<PathBuf>) {
    let (mut queue, mut scanned) = (vec![file.to_owned()], BTreeSet::new());
    while let Some(file) = queue.pop() {
        let Ok(stored) = std::fs::read(&file) else { continue };
        let mut inflated = Vec::new();
        let decoder = flate2::read::MultiGzDecoder::new(&stored[..]);
        let is_gzip = decoder.take(lucerna_content::limits::FILE_BYTES).read_to_end(&mut inflated).is_ok();
        let mut before: &[u8] = b"";
        for piece in if is_gzip { &inflated } else { &stored }.split(|&byte| byte == b'"') {
            let directive = std::mem::replace(&mut before, piece).trim_ascii_end();
            let Some(name) = str::from_utf8(piece).ok().filter(|name| name.len() <= LONGEST_NAME) else { continue };
            let uri: String = serde_json::from_str(&format!("\"{name}\"")).unwrap_or_default();
            for name in [name, &percent_encoding::percent_decode_str(&uri).decode_utf8_lossy()] {
                let path = folder.join(name.replace('\\', "/"));
                if path.is_file() {
                    let is_included = directive.ends_with(b"Include") || directive.ends_with(b"Import");
                    queue.extend((is_included && scanned.insert(path.clone())).then(|| path.clone()));
                    named.insert(path);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scene_is_recognised_whichever_of_its_files_are_used_now() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let scene = [
            ("s.pbrt", "# \"\nInclude \"i.pbrt\" \"c%20d\""),
            ("i.pbrt", "\"a\" \"b\""),
            ("a", "1"),
            ("b", "2"),
            ("c d", "3"),
        ];
        scene.iter().for_each(|(name, text)| std::fs::write(path(name), text).unwrap());
        let using = |names: &[&str]| SceneFiles {
            scene: Some(path("s.pbrt")),
            given: vec![path("s.pbrt")],
            used: names.iter().map(|name| path(name)).collect(),
        };
        let stored = using(&["i.pbrt", "a", "c d"]).hash();
        for names in [&[][..], &["i.pbrt", "b"], &["i.pbrt", "a", "b", "c d"]] {
            assert!(using(names).could_have(&stored), "{names:?}");
        }
        std::fs::write(path("a"), "edited").unwrap();
        assert!(!using(&["i.pbrt", "a", "c d"]).could_have(&stored));
    }
}
