//! Names a place in a JSON document.

use std::fmt::{self, Display, Formatter};

/// The way from a document's root to a value. It costs nothing until it is shown, as in `nodes[2].scale`.
#[derive(Clone, Copy)]
pub enum JsonPath<'a> {
    Root,
    Member(&'a JsonPath<'a>, &'a str),
    Item(&'a JsonPath<'a>, usize),
}

impl JsonPath<'_> {
    /// The name of the nearest member: its own, or that of the list that it is in.
    pub fn key(&self) -> &str {
        match self {
            Self::Root => "",
            Self::Member(_, key) => key,
            Self::Item(list, _) => list.key(),
        }
    }
}

impl Display for JsonPath<'_> {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Member(Self::Root, key) => write!(formatter, "{key}"),
            Self::Member(object, key) => write!(formatter, "{object}.{key}"),
            Self::Item(list, index) => write!(formatter, "{list}[{index}]"),
        }
    }
}
