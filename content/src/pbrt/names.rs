//! Finds what a name means at a place in a scene.
//!
//! pbrt-v3 scopes names to attribute blocks and lets them be defined again. pbrt-v4 has one global definition,
//! which may come after its use. So a name means the latest definition in scope, or in pbrt-v4 else any other.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::Version;

/// The kinds of named things. Each has its own names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Namespace {
    FloatTexture,
    SpectrumTexture,
    Material,
    Medium,
    Object,
}

impl Namespace {
    pub fn noun(self) -> &'static str {
        match self {
            Self::FloatTexture => "float texture",
            Self::SpectrumTexture => "spectrum texture",
            Self::Material => "material",
            Self::Medium => "medium",
            Self::Object => "object",
        }
    }

    /// What to say of a name that is not found.
    pub fn undefined(self, name: &str) -> String {
        format!("no {} is named \"{name}\"", self.noun())
    }
}

struct Definition {
    /// The order of the directive that made it.
    start: usize,
    /// The order of the directive that closed its block.
    end: usize,
    /// The definition of the same name that is in scope again once this one's block is closed.
    shadows: Option<usize>,
    value: usize,
}

/// All the definitions in a scene.
#[derive(Default)]
pub struct Names<'a> {
    definitions: Vec<Definition>,
    by_name: FxHashMap<(Namespace, Cow<'a, str>), Vec<usize>>,
    in_scope: Vec<usize>,
}

/// An accent may be saved as part of its letter or after it.
fn normalized(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { name.nfc().collect() }
}

impl<'a> Names<'a> {
    pub fn define(&mut self, namespace: Namespace, name: &'a str, order: usize, value: usize) {
        let index = self.definitions.len();
        let shadows = self.visible(self.all(namespace, name), order);
        self.by_name.entry((namespace, normalized(name))).or_default().push(index);
        self.definitions.push(Definition { start: order, end: usize::MAX, shadows, value });
        if !matches!(namespace, Namespace::Medium | Namespace::Object) {
            self.in_scope.push(index);
        }
    }

    /// Ends, at `end`, the scope of what was defined since `start`.
    pub fn close_block(&mut self, start: usize, end: usize) {
        let first = self.in_scope.partition_point(|&index| self.definitions[index].start < start);
        for index in self.in_scope.drain(first..) {
            self.definitions[index].end = end;
            if let Some(earlier) = self.definitions[index].shadows.filter(|&it| self.definitions[it].end == end) {
                self.definitions[index].shadows = self.definitions[earlier].shadows;
            }
        }
    }

    /// The value of a name, for the directive at `order`.
    pub fn find(&self, namespace: Namespace, name: &str, order: usize, version: Version) -> Option<usize> {
        let all = self.all(namespace, name);
        let index = self.visible(all, order).or(version.pick(None, all.first().copied()))?;
        Some(self.definitions[index].value)
    }

    fn all<'b>(&'b self, namespace: Namespace, name: &'b str) -> &'b [usize] {
        let by_name: &FxHashMap<(Namespace, Cow<'b, str>), _> = &self.by_name;
        by_name.get(&(namespace, normalized(name))).map_or(&[], Vec::as_slice)
    }

    fn visible(&self, all: &[usize], order: usize) -> Option<usize> {
        let latest = all[..all.partition_point(|&index| self.definitions[index].start < order)].last().copied();
        std::iter::successors(latest, |&index| self.definitions[index].shadows)
            .find(|&index| self.definitions[index].end > order)
    }
}
