//! Makes `docs/shader-library.md` from the comments in `lib/`, and checks that the page is current.

mod outline;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use outline::Outline;

const HLSL: &str = env!("CARGO_MANIFEST_DIR");
const COMMAND: &str = "LUCERNA_REWRITE_DOCS=1 cargo test --test reference";

/// Each shader under `folder`, by the path that includes it.
fn outlines(folder: &str) -> BTreeMap<String, Outline> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(Path::new(HLSL).join(folder)).unwrap().map(Result::unwrap) {
        let path = format!("{folder}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            found.extend(outlines(&path));
        } else if path.ends_with(".hlsl") {
            found.insert(path, Outline::of(&fs::read_to_string(entry.path()).unwrap()));
        }
    }
    found
}

fn link(path: &str) -> String {
    format!("[`{path}`](#{})", path.replace(['/', '.'], ""))
}

fn index_row(path: &str, outline: &Outline) -> String {
    assert!(!outline.summary.is_empty(), "hlsl/{path} must open with a comment that says what it holds");
    let text = outline.summary.join(" ");
    let first_sentence = text.split(". ").next().unwrap_or_default().trim_end_matches('.');
    format!("| {} | {} |\n", link(path), first_sentence.replace('|', "\\|"))
}

fn section(path: &str, outline: &Outline) -> String {
    let mut text = format!("\n## {path}\n\n");
    for line in &outline.summary {
        // What a comment indents is code.
        text += &if line.starts_with(' ') { format!("    {}\n", line.trim_start()) } else { format!("{line}\n") };
    }
    if !outline.includes.is_empty() {
        let name = |path: &String| if path.starts_with("lib/") { link(path) } else { format!("`{path}`") };
        text += &format!("\nIncludes {}.\n", Vec::from_iter(outline.includes.iter().map(name)).join(", "));
    }
    if !outline.declarations.is_empty() {
        text += &format!("\n```hlsl\n{}\n```\n", outline.declarations.join("\n"));
    }
    text
}

fn page() -> String {
    let mut text = format!(
        "# The shader library\n\n\
        Any pass can `#include` these files. Each section has a file's structs, constants, bindings and functions.\n\
        The files under `gpu/` are [made from Rust declarations](gpu-structs.md).\n\n\
        This page is generated from the comments in `hlsl/lib`. After a change there, rewrite it:\n\n\
        ```sh\n{COMMAND}\n```\n\n\
        | File | Holds |\n|---|---|\n"
    );
    let outlines = outlines("lib");
    text.extend(outlines.iter().map(|(path, outline)| index_row(path, outline)));
    text.extend(outlines.iter().map(|(path, outline)| section(path, outline)));
    text
}

#[test]
fn the_page_is_current() {
    let (file, page) = (Path::new(HLSL).join("../docs/shader-library.md"), page());
    if std::env::var_os("LUCERNA_REWRITE_DOCS").is_some() {
        fs::write(&file, &page).unwrap();
    }
    let stored = fs::read_to_string(file).unwrap();
    assert!(stored.lines().eq(page.lines()), "docs/shader-library.md is stale. Rewrite it with `{COMMAND}`");
}
