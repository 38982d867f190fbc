//! Reads HLSL as plain text, for what the compiler does not report.

/// Whether a character can be part of a name.
pub(crate) fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Each line, without its `//` comment.
pub(crate) fn code_lines(source: &str) -> impl Iterator<Item = &str> {
    source.lines().filter_map(|line| line.split("//").next())
}
