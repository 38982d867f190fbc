//! Reads the Rust and HLSL sources, and finds files that import one another and types that share a name.

mod hlsl;
mod rust;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Each file, with the files that it imports.
type Imports = BTreeMap<PathBuf, BTreeSet<PathBuf>>;

/// The name of each type, with the file that declares it.
type Declarations = Vec<(String, PathBuf)>;

const CRATES: [&str; 6] = ["hlsl", "content", "framegraph", "engine", "passes", "tools"];

/// Each of these may be declared once in a crate. By Rust's custom a crate has an `Error` and a `Result` of its own, and
/// its `Manual` holds the doctests. The components `Material` and `Mesh` wrap the scene data of the same name.
const ONCE_IN_EACH_CRATE: [&str; 5] = ["Error", "Result", "Manual", "Material", "Mesh"];

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The text of each file under `folder` that has this extension, by its path from the top of the repository.
fn sources(folder: &Path, extension: &str) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    for entry in std::fs::read_dir(repository().join(folder)).unwrap().map(Result::unwrap) {
        let path = folder.join(entry.file_name());
        if entry.path().is_dir() {
            found.extend(sources(&path, extension));
        } else if path.extension().is_some_and(|found| found == extension) {
            found.insert(path, std::fs::read_to_string(entry.path()).unwrap());
        }
    }
    found
}

fn rust_crates() -> [rust::Crate; 6] {
    CRATES.map(|name| rust::Crate::new(sources(&Path::new(name).join("src"), "rs")))
}

/// The shortest circle through each file that is in one.
fn circles(imports: &Imports) -> BTreeSet<String> {
    let mut circles = BTreeSet::new();
    for start in imports.keys() {
        let (mut trails, mut seen) = (std::collections::VecDeque::from([vec![start]]), BTreeSet::new());
        while let Some(mut trail) = trails.pop_front() {
            let next = imports.get(trail[trail.len() - 1]).into_iter().flatten();
            if next.clone().any(|file| file == start) {
                let first = (0..trail.len()).min_by_key(|&place| trail[place]).unwrap();
                trail.rotate_left(first);
                circles.insert(Vec::from_iter(trail.iter().map(|file| file.display().to_string())).join(" -> "));
                break;
            }
            trails.extend(next.filter(|file| seen.insert(*file)).map(|file| [&trail[..], &[file]].concat()));
        }
    }
    circles
}

fn shared_names(declarations: Declarations) -> BTreeSet<String> {
    let mut files = BTreeMap::<_, BTreeSet<_>>::new();
    for (name, file) in declarations {
        let owner = file.iter().next().filter(|_| ONCE_IN_EACH_CRATE.contains(&&*name)).map(ToOwned::to_owned);
        files.entry((name, owner)).or_default().insert(file);
    }
    files.retain(|_, files| files.len() > 1);
    files.into_iter().map(|((name, _), files)| format!("{name}: {files:?}")).collect()
}

#[track_caller]
fn assert_none(found: impl IntoIterator<Item = String>) {
    let found = Vec::from_iter(found);
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn no_rust_files_import_one_another() {
    assert_none(rust_crates().iter().flat_map(|library| circles(&library.imports())));
}

#[test]
fn no_rust_types_share_a_name() {
    assert_none(shared_names(rust_crates().iter().flat_map(rust::Crate::types).collect()));
}

#[test]
fn no_shaders_include_one_another() {
    assert_none(circles(&hlsl::includes(&sources(Path::new("hlsl"), "hlsl"))));
}

#[test]
fn no_shader_types_share_a_name() {
    assert_none(shared_names(hlsl::types(&sources(Path::new("hlsl"), "hlsl"))));
}

#[test]
fn planted_faults_are_found() {
    let files = |files: &[(&str, &str)]| files.iter().map(|&(path, text)| (path.into(), text.into())).collect();
    let library = rust::Crate::new(files(&[
        ("x/src/lib.rs", "mod a; mod b; pub use a::A; pub use b::*;"),
        ("x/src/a.rs", "use crate::{B as Other}; pub struct A; // struct Own;\n gpu_struct! { struct Twice {} }"),
        ("x/src/b/mod.rs", "mod c; use self::c::f; pub struct B; struct Own; enum Twice {}"),
        ("x/src/b/c.rs", "use super::Own; pub fn f() -> crate::A { crate::A }"),
    ]));
    assert_eq!(Vec::from_iter(circles(&library.imports())), ["x/src/a.rs -> x/src/b/mod.rs -> x/src/b/c.rs"]);
    assert_eq!(Vec::from_iter(shared_names(library.types())), [r#"Twice: {"x/src/a.rs", "x/src/b/mod.rs"}"#]);

    let shaders = files(&[
        ("hlsl/lib/a.hlsl", "#include \"b.hlsl\"\nstruct Twice {};"),
        ("hlsl/lib/b.hlsl", "#include \"lib/a.hlsl\"\nstruct Twice {\n};"),
    ]);
    assert_eq!((circles(&hlsl::includes(&shaders)).len(), shared_names(hlsl::types(&shaders)).len()), (1, 1));
}
