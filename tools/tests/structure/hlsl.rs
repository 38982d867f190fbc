//! What shaders include and declare.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::{Declarations, Imports};

/// An include is looked up beside its file, and then from the top of `hlsl`. Generated ones are in neither place.
pub fn includes(files: &BTreeMap<PathBuf, String>) -> Imports {
    let included = |file: &Path, line: &str| {
        let name = line.trim().strip_prefix("#include")?.split('"').nth(1)?;
        let places = [file.parent()?, Path::new("hlsl")].map(|folder| joined(folder, name));
        places.into_iter().find(|place| files.contains_key(place))
    };
    let of_file = |(file, text): (&PathBuf, &String)| {
        (file.clone(), text.lines().filter_map(|line| included(file, line)).collect())
    };
    files.iter().map(of_file).collect()
}

fn joined(folder: &Path, name: &str) -> PathBuf {
    let mut path = folder.to_owned();
    for part in name.split('/') {
        if part == ".." { _ = path.pop() } else { path.push(part) }
    }
    path
}

pub fn types(files: &BTreeMap<PathBuf, String>) -> Declarations {
    let declared = |line: &str| {
        let rest = ["struct ", "class ", "enum "].iter().find_map(|keyword| line.trim().strip_prefix(keyword))?;
        rest.split([' ', '{', ':']).next().map(str::to_owned)
    };
    files.iter().flat_map(|(file, text)| text.lines().filter_map(declared).map(|name| (name, file.clone()))).collect()
}
