//! Looks up the types and parameters that each version of pbrt knows.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Version;
use super::syntax::{Keyword, Parameter, ParameterKind};
use super::vocabulary_table::ROWS;

/// The types of one directive, such as `Shape`, in one version.
#[derive(Default)]
pub struct Family {
    /// The parameters of each type.
    pub types: BTreeMap<&'static str, Vec<Known>>,
    /// The parameters of all the types.
    pub all: Vec<Known>,
}

/// A parameter that pbrt looks for.
#[derive(Clone, Copy, PartialEq)]
pub struct Known {
    pub name: &'static str,
    pub takes: Takes,
}

/// The values that a parameter takes.
#[derive(Clone, Copy, PartialEq)]
pub struct Takes {
    kinds: &'static [ParameterKind],
    /// Whether it also takes what the texture that it belongs to holds: a float, or a colour.
    own_value: bool,
    pub count: Count,
}

/// How many values a parameter takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    Exactly(usize),
    /// One. Any more are passed over.
    First,
    Any,
}

impl Takes {
    /// What a word in the table stands for. A plural takes any number of values.
    fn named(word: &str) -> Self {
        use Count::*;
        let (kinds, count): (&[ParameterKind], _) = match word {
            "integer" => (&[ParameterKind::Integer], Exactly(1)),
            "four-integers" => (&[ParameterKind::Integer], Exactly(4)),
            "integers" => (&[ParameterKind::Integer], Any),
            "float" => (&[ParameterKind::Float], Exactly(1)),
            "four-floats" => (&[ParameterKind::Float], Exactly(4)),
            "floats" => (&[ParameterKind::Float], Any),
            "bool" => (&[ParameterKind::Bool], Exactly(1)),
            "string" => (&[ParameterKind::String], Exactly(1)),
            "strings" => (&[ParameterKind::String], Any),
            "point" => (&[ParameterKind::Point], Exactly(1)),
            "points" => (&[ParameterKind::Point], Any),
            "vector" => (&[ParameterKind::Vector], Exactly(1)),
            "vectors" => (&[ParameterKind::Vector], Any),
            "normals" => (&[ParameterKind::Normal], Any),
            "uvs" => (&[ParameterKind::Pair, ParameterKind::Float], Any),
            "color" => (&ParameterKind::COLORS, Exactly(1)),
            "colors" => (&ParameterKind::COLORS, Any),
            "texture" => (&[ParameterKind::Texture], Exactly(1)),
            "float-texture" => (&ParameterKind::FLOAT_OR_TEXTURE, First),
            "color-texture" => (&ParameterKind::COLOR_OR_TEXTURE, First),
            "value" => (&[], Exactly(1)),
            "value-texture" => (&[ParameterKind::Texture], First),
            _ => unreachable!("the table of parameters has no word `{word}`"),
        };
        Self { kinds, own_value: word.starts_with("value"), count }
    }

    /// The types that it may be given as. `own_kinds` are those of the texture that it belongs to, if any.
    pub fn kinds(self, own_kinds: &'static [ParameterKind]) -> impl Iterator<Item = ParameterKind> {
        let own_kinds = if self.own_value { own_kinds } else { &[] };
        own_kinds.iter().chain(self.kinds).copied()
    }
}

impl Known {
    /// Whether pbrt finds this parameter when it looks for the known one. pbrt-v4 would stop at a point that is
    /// called a vector, so there its meaning is taken.
    pub fn matches(&self, parameter: &Parameter, own_kinds: &'static [ParameterKind], version: Version) -> bool {
        let is_alike = |kind: ParameterKind| version == Version::V4 && kind.is_triple() && parameter.kind.is_triple();
        *self.name == *parameter.name
            && self.takes.kinds(own_kinds).any(|kind| kind == parameter.kind || is_alike(kind))
    }
}

static FAMILIES: LazyLock<FxHashMap<(Version, Keyword), Family>> = LazyLock::new(|| {
    let mut families = FxHashMap::<_, Family>::default();
    let (general, special): (Vec<_>, Vec<_>) = ROWS.iter().partition(|row| row.2 == "*");
    for &(versions, keyword, types, parameters) in special.into_iter().chain(general) {
        for &version in versions {
            families.entry((version, keyword)).or_default().add(types, parameters);
        }
    }
    families
});

impl Family {
    fn add(&mut self, types: &'static str, parameters: &'static str) {
        let mut known = Vec::new();
        for (word, names) in parameters.split("; ").filter_map(|group| group.split_once(' ')) {
            known.extend(names.split(' ').map(|name| Known { name, takes: Takes::named(word) }));
        }
        match types {
            "*" => self.types.values_mut().for_each(|list| list.extend(&known)),
            _ => types.split(' ').for_each(|name| self.types.entry(name).or_default().extend(&known)),
        }
        known.retain(|new| !self.all.contains(new));
        self.all.extend(known);
    }
}

/// The types of a directive, if it has types.
pub fn family(version: Version, keyword: Keyword) -> Option<&'static Family> {
    let keyword = if keyword == Keyword::MakeNamedMaterial { Keyword::Material } else { keyword };
    FAMILIES.get(&(version, keyword))
}

/// The parameters of a type, if this version knows it.
pub fn parameters_of(version: Version, keyword: Keyword, kind: &str) -> Option<&'static [Known]> {
    family(version, keyword)?.types.get(kind).map(Vec::as_slice)
}
