//! The programs that Lucerna needs at run time: finding them, and fetching those that are missing.

pub(crate) mod doctor;
mod install;
pub(crate) mod setup;
