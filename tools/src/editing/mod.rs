//! Editing entities: the fields that each component offers, and the changes that have been made to them.

pub(crate) mod directory;
pub(crate) mod edits;
pub(crate) mod fields;
mod gpu_fields;
pub(crate) mod history;
pub(crate) mod inspector;
mod material;
pub(crate) mod stock;
