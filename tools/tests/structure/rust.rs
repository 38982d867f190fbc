//! What the files of a crate import and declare.
//!
//! A path counts as an import of the file that declares its item, through any re-exports. The files of a folder are
//! parts of its `mod.rs`, so what they take from there is no import. Nor is anything in a `#[cfg(test)]` module.

use std::collections::BTreeMap;
use std::path::PathBuf;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::{Declarations, Imports};

/// The names along a path, such as `["crate", "device", "Device"]`.
type Names = Vec<String>;

/// Re-exports are followed this far, so that globs which lead to one another end.
const MOST_HOPS: u32 = 8;

#[derive(Default)]
struct Module {
    file: PathBuf,
    types: Vec<String>,
    /// Functions, constants and the like.
    values: Vec<String>,
    /// What each `use` brings in, with the name that it gets. A glob's name is `*`.
    uses: Vec<(String, Names)>,
    /// The paths that are spelt out in the code.
    paths: Vec<Names>,
}

/// Each module, by its path from the crate's root.
pub struct Crate(BTreeMap<Names, Module>);

impl Crate {
    pub fn new(files: BTreeMap<PathBuf, String>) -> Self {
        let module = |(file, text): (PathBuf, String)| {
            let stem = file.with_extension("");
            let names = stem.iter().skip(2).map(|name| name.to_str().unwrap().to_owned());
            let mut module = Module { file, ..Module::default() };
            module.scan(text.parse().unwrap());
            (names.filter(|name| name != "mod" && name != "lib").collect(), module)
        };
        Self(files.into_iter().map(module).collect())
    }

    pub fn types(&self) -> Declarations {
        self.0.values().flat_map(|module| module.types.iter().map(|name| (name.clone(), module.file.clone()))).collect()
    }

    pub fn imports(&self) -> Imports {
        let of_module = |(place, module): (&Names, &Module)| {
            let paths = module.uses.iter().map(|(_, path)| path).chain(&module.paths);
            let owners = paths.filter_map(|path| self.owner(place.clone(), path, 0));
            let others = owners.filter(|owner| !place.starts_with(owner));
            (module.file.clone(), others.map(|owner| self.0[&owner].file.clone()).collect())
        };
        self.0.iter().map(of_module).collect()
    }

    /// The module that declares what `path` means in the module at `place`, unless that is in another crate.
    fn owner(&self, mut place: Names, path: &[String], hops: u32) -> Option<Names> {
        let Some((name, rest)) = path.split_first() else { return Some(place) };
        let module = self.0.get(&place).filter(|_| hops < MOST_HOPS)?;
        let child = [&place[..], &path[..1]].concat();
        match name.as_str() {
            "crate" => place.clear(),
            "super" => _ = place.pop(),
            "self" | "*" => {}
            _ if self.0.contains_key(&child) => place = child,
            _ if module.types.contains(name) || module.values.contains(name) => return Some(place),
            _ => {
                return module.uses.iter().find_map(|(alias, source)| {
                    let longer = match alias.as_str() {
                        "*" => [&source[..source.len() - 1], path].concat(),
                        _ if alias == name => [source, rest].concat(),
                        _ => return None,
                    };
                    self.owner(place.clone(), &longer, hops + 1)
                });
            }
        }
        self.owner(place, rest, hops)
    }
}

impl Module {
    fn scan(&mut self, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        let text = |index: usize| match tokens.get(index) {
            None | Some(TokenTree::Group(_)) => String::new(),
            Some(token) => token.to_string(),
        };
        let is_name = |index: usize| matches!(tokens.get(index), Some(TokenTree::Ident(_)));
        let mut index = 0;
        while let Some(token) = tokens.get(index) {
            let (word, next) = (text(index), text(index + 1));
            match (token, word.as_str()) {
                (TokenTree::Group(group), _) => self.scan(group.stream()),
                (_, "mod") if next == "tests" => index += 2,
                (_, "use") if is_name(index + 1) || next.is_empty() => {
                    let end = (index..tokens.len()).find(|&end| text(end) == ";").unwrap();
                    self.add_uses(Names::new(), &tokens[index + 1..end]);
                    index = end;
                }
                (_, "struct" | "enum" | "trait") if is_name(index + 1) => self.types.push(next),
                // Without `pub`, this may be a trait's associated type.
                (_, "type") if index > 0 && (1..=2).any(|back| text(index.saturating_sub(back)) == "pub") => {
                    self.types.push(next);
                }
                (_, "fn" | "const" | "static" | "type") => self.values.push(next),
                (TokenTree::Ident(_), _) => {
                    let mut path = vec![word];
                    while text(index + 1) == ":" && text(index + 2) == ":" && is_name(index + 3) {
                        index += 3;
                        path.push(text(index));
                    }
                    self.paths.extend((path.len() > 1).then_some(path));
                }
                _ => {}
            }
            index += 1;
        }
    }

    /// Reads one branch of a `use`, such as `a::{b, c as d}`.
    fn add_uses(&mut self, mut path: Names, tokens: &[TokenTree]) {
        for token in tokens {
            match (token, token.to_string().as_str()) {
                (TokenTree::Group(group), _) if group.delimiter() == Delimiter::Brace => {
                    let inner = Vec::from_iter(group.stream());
                    let branches = inner.split(|token| token.to_string() == ",").filter(|branch| !branch.is_empty());
                    return branches.for_each(|branch| self.add_uses(path.clone(), branch));
                }
                (_, "as") => return self.uses.push((tokens[tokens.len() - 1].to_string(), path)),
                (_, ":") => {}
                (_, "self") if !path.is_empty() => {}
                (_, name) => path.push(name.to_owned()),
            }
        }
        self.uses.push((path[path.len() - 1].clone(), path));
    }
}
