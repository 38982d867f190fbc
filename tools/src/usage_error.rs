//! The error for a command line that asks for something that cannot be done.

use lucerna_framegraph::suggestion;

/// A mistake in the command line that only running it could find. The exit status is 2, as for the others.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);

impl UsageError {
    /// For a name that is none of the `known` ones.
    pub(crate) fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.collect();
        let nearest = suggestion(name, known.iter().copied());
        Self(format!("there is no {kind} called `{name}`{nearest}\nThe choices are: {}", known.join(", ")))
    }
}
