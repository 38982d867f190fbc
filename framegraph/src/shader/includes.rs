//! Gathers a shader and everything that it may include, before the compiler sees any of it.
//!
//! The text gathered is then the whole input of a compile, so it can key the cache, and it lists the files to watch.

use std::fmt::Write;
use std::path::Path;

use rustc_hash::FxHashSet;

use super::sources::{ShaderSources, SourceFile};
use super::text::{code_lines, is_word};
use super::watched::Watched;
use super::{cache, printf};
use crate::declare::bindings::Variant;
use crate::layout::hlsl::generated_include;

/// One file of a [`Unit`].
pub(crate) struct File {
    /// Its path among the sources.
    pub path: String,
    /// What messages call it: its path on disk if it has one.
    pub name: String,
    /// As written.
    pub text: String,
    /// With each `#include` naming its file as [`alias`] does. So a file has one name however it is reached, which
    /// `#pragma once` needs, and DXC never sees a user's path.
    pub linked: String,
    /// Whether a shader that has this file in it has its buffer indices checked.
    pub is_checked: bool,
    pub is_on_disk: bool,
}

/// A shader with its defines and includes. The shader itself is the first file.
pub(crate) struct Unit {
    pub defines: String,
    /// What makes `printf` work, if any file calls it.
    pub prelude: String,
    pub files: Vec<File>,
}

/// The name under which DXC asks for the file at `index`.
pub(crate) fn alias(index: usize) -> String {
    format!("include{index}.hlsl")
}

struct Gatherer<'a> {
    sources: &'a ShaderSources,
    variant: &'a Variant,
    watched: &'a mut Watched,
    files: Vec<File>,
}

impl Unit {
    /// Fails only if the shader itself is missing. A missing include becomes an `#error`, which a condition may skip.
    pub fn gather(
        sources: &ShaderSources,
        file: &str,
        variant: &Variant,
        watched: &mut Watched,
    ) -> Result<Self, String> {
        let mut gatherer = Gatherer { sources, variant, watched, files: Vec::new() };
        gatherer
            .open(normalize(file))
            .map_err(|_| format!("there is no such file{}", sources.describe_search(file)))?;
        let mut next = 0;
        while next < gatherer.files.len() {
            gatherer.files[next].linked = gatherer.link(next);
            next += 1;
        }
        let defines =
            variant.defines.iter().map(|(name, value)| format!("#undef {name}\n#define {name} {value}\n")).collect();
        let prints = gatherer.files.iter().any(|file| printf::calls_printf(&file.text));
        let prelude = if prints { printf::prelude() } else { String::new() };
        Ok(Self { defines, prelude, files: gatherer.files })
    }

    /// What DXC compiles for the file at `index`.
    pub fn input(&self, index: usize) -> String {
        let prelude = if index == 0 { &self.prelude } else { "" };
        format!("{prelude}{}", self.input_without_prelude(index))
    }

    /// The same, for text that is to be made into another shader, which gets a prelude of its own.
    pub fn input_without_prelude(&self, index: usize) -> String {
        let File { name, linked, .. } = &self.files[index];
        let defines = if index == 0 { &self.defines } else { "" };
        format!("{defines}#line 1 \"{name}\"\n{linked}")
    }

    /// Its defines, and then each file's linked text.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&*self.defines).chain(self.files.iter().map(|file| &*file.linked))
    }

    /// Whether anything in it comes from a place that has not promised to keep within its buffers.
    pub fn is_checked(&self) -> bool {
        self.files.iter().any(|file| file.is_checked)
    }

    /// A hash of the text of those files that are on disk and not stock shaders, if there are any.
    pub fn own_text_hash(&self) -> Option<String> {
        let mut own = self.files.iter().filter(|file| file.is_checked && file.is_on_disk).peekable();
        own.peek().is_some().then(|| cache::key(own.map(|file| file.text.as_bytes())))
    }

    /// The names that are declared as resources anywhere in the text, even where a condition or the optimiser drops them.
    pub fn declared_resources<'a>(&'a self) -> FxHashSet<String> {
        let is_resource_type = |word: &str| {
            let word = word.trim_start_matches("RW");
            word.starts_with("Texture")
                || word.ends_with("Buffer")
                || matches!(word, "cbuffer" | "RaytracingAccelerationStructure")
        };
        let lines = self.files.iter().flat_map(|file| code_lines(&file.text));
        let words = |text: &'a str| text.split(|character| !is_word(character)).filter(|word| !word.is_empty());
        let names = |statement: &'a str| {
            let kind = words(statement).find(|word| is_resource_type(word))?;
            // What follows the type may list several names.
            let (_, declarators) = statement.rsplit_once('>').or_else(|| statement.split_once(kind))?;
            Some(declarators.split(',').filter_map(move |declarator| words(declarator).next().map(str::to_owned)))
        };
        lines.flat_map(|line| line.split(';')).filter_map(names).flatten().collect()
    }
}

impl Gatherer<'_> {
    fn link(&mut self, index: usize) -> String {
        let text = self.files[index].text.clone();
        let mut linked = String::with_capacity(text.len());
        for line in text.lines() {
            let _ = match included_path(line).map(|path| self.resolve(index, path)) {
                Some(Ok(included)) => writeln!(linked, "#include \"{}\"", alias(included)),
                Some(Err(problem)) => writeln!(linked, "#error {problem}"),
                None => writeln!(linked, "{line}"),
            };
        }
        linked
    }

    fn resolve(&mut self, from: usize, path: &str) -> Result<usize, String> {
        let beside = Path::new(&self.files[from].path).with_file_name("").join(path);
        self.open(normalize(&beside.to_string_lossy())).or_else(|_| self.open(normalize(path)))
    }

    /// The index of the file at `path`, which is read if it is new.
    fn open(&mut self, path: String) -> Result<usize, String> {
        if let Some(index) = self.files.iter().position(|known| known.path == path) {
            return Ok(index);
        }
        let given = self.variant.includes.iter().rev().find(|(name, _)| *name == path);
        let given = given.map(|(_, text)| {
            // A list of includes has no code of its own, so the files that it names decide, unless it replaces one.
            let is_list = text.lines().all(|line| included_path(line).is_some());
            let is_checked = !is_list || self.sources.read(&path, &mut Watched::default()).is_some();
            SourceFile { text: text.to_string(), path: None, is_checked }
        });
        let source = match given.or_else(|| self.sources.read(&path, self.watched)) {
            Some(source) => source,
            None => {
                let generated = path.strip_prefix("gpu/").and_then(|name| name.strip_suffix(".hlsl"));
                let name = generated
                    .filter(|name| !name.contains('/'))
                    .ok_or(format!("cannot find the include \"{path}\""))?;
                // It holds only types and constants.
                SourceFile { text: generated_include(name)?, path: None, is_checked: false }
            }
        };
        let (is_checked, is_on_disk) = (source.is_checked, source.path.is_some());
        let name = source.path.map_or_else(|| path.clone(), |path| path.to_string_lossy().into_owned());
        let name = name.replace('\\', "/").replace(['"', '\n'], "_");
        self.files.push(File { path, name, text: source.text, linked: String::new(), is_checked, is_on_disk });
        Ok(self.files.len() - 1)
    }
}

fn included_path(line: &str) -> Option<&str> {
    let quoted = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
    Some(quoted.strip_prefix(['"', '<'])?.split_once(['"', '>'])?.0)
}

/// The path with forward slashes, and without `.` and `..`.
fn normalize(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "." => {}
            ".." if parts.last().is_some_and(|last| !matches!(*last, ".." | "")) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_generated_list_of_includes_is_checked_only_if_a_file_in_it_is() {
        let stock = ShaderSources::new().file("main.hlsl", "#include \"list.hlsl\"").file("stock.hlsl", "int a;");
        // SAFETY: nothing is compiled.
        let sources = ShaderSources::new().file("own.hlsl", "int b;").and(unsafe { stock.unchecked() });
        let is_checked = |includes: &[(&str, &str)]| {
            let mut variant = Variant::default();
            includes.iter().for_each(|&(path, text)| variant.include(path, text.into()));
            Unit::gather(&sources, "main.hlsl", &variant, &mut Watched::default()).unwrap().is_checked()
        };
        assert!(!is_checked(&[("list.hlsl", "")]));
        assert!(!is_checked(&[("list.hlsl", "#include \"stock.hlsl\"\n")]));
        assert!(is_checked(&[("list.hlsl", "#include \"stock.hlsl\"\n#include \"own.hlsl\"\n")]));
        assert!(is_checked(&[("list.hlsl", "#include \"stock.hlsl\"\nint c;\n")]));
        assert!(is_checked(&[("list.hlsl", "#include \"stock.hlsl\"\n"), ("stock.hlsl", "")]));
    }
}
