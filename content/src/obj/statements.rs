//! Splits the text of an OBJ or MTL file into statements.

use std::borrow::Cow;

use crate::files;

/// A keyword and what follows it.
pub struct Statement<'a> {
    /// The line on which it starts, from 1.
    pub line: usize,
    pub keyword: &'a str,
    /// The rest, with any lines that continue it and any comment.
    pub rest: Cow<'a, str>,
}

impl Statement<'_> {
    /// The words before any comment.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.rest.split('#').next().unwrap_or_default().split_ascii_whitespace()
    }

    /// The rest as one name, which may hold spaces, and a `#` that no space comes before.
    pub fn name(&self) -> &str {
        self.rest.split(" #").next().unwrap_or_default().trim_ascii()
    }
}

/// A file's text, in which each line ends with a line feed.
pub fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    let text = files::text(bytes);
    if text.contains('\n') { text } else { text.replace('\r', "\n").into() }
}

/// Every statement that is not a comment. A backslash at the end of a line continues it.
pub fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let mut lines = text.lines().zip(1..);
    std::iter::from_fn(move || {
        loop {
            let (first, line) = lines.next()?;
            let first = first.trim_ascii_start();
            let (keyword, rest) = first.split_once([' ', '\t', '\r']).unwrap_or((first, ""));
            let mut rest = Cow::Borrowed(rest);
            while rest.ends_with('\\') {
                rest.to_mut().pop();
                rest.to_mut().extend([" ", lines.next().map_or("", |(next, _)| next)]);
            }
            // ZBrush ends a file with a zero byte.
            if !keyword.is_empty() && !keyword.starts_with(['#', '\0']) {
                return Some(Statement { line, keyword, rest });
            }
        }
    })
}

/// The start of a word from a file, for a message.
pub fn excerpt(word: &str) -> String {
    const LETTERS: usize = 40;
    format!("{:?}", word.chars().take(LETTERS).collect::<String>())
}
